"""What is known before the first rating. `scripts/build_starter.py` makes the numbers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from photojury.features import vision
from photojury.options import Engine
from photojury.photos import Floats

FILE = Path(__file__).with_name("starter.npz")

AGREEMENT = 0.6


@dataclass(frozen=True)
class Starter:
    """Typical vectors, and linear readings of a vector: its appeal, then each kind of damage."""

    centre: Floats
    spread: Floats
    directions: Floats
    intercepts: Floats
    spoilings: Floats
    """How each kind of damage moves a vector, on average."""
    agreement: float = AGREEMENT
    """The correlation that the appeal is assumed to have with a community's consensus."""

    @classmethod
    def shipped(cls, engine: Engine, width: int | None = None) -> Self | None:
        """None for weights that the numbers were not made with. A width may settle that sooner."""
        with np.load(FILE) as saved:
            if width in (None, len(saved["centre"])) and saved["recipe"] == vision.recipe(engine):
                return cls(**{name: saved[name] for name in saved if name != "recipe"})
        return None

    @classmethod
    def blank(cls, vectors: Floats) -> Self:
        """One with no opinion, to which these vectors are typical and all columns alike."""
        centre = vectors.mean(axis=0)
        spread = np.sqrt(vectors.var(axis=0).mean()) or vectors.std() or 1
        zeros = np.zeros((1, len(centre)), np.float32)
        return cls(centre, np.full_like(centre, spread), zeros, zeros[:, 0], zeros[:0], agreement=0)

    def opinions(self, vectors: Floats) -> tuple[Floats, Floats]:
        """Each photo's appeal, and its merit: the part of the appeal that holds, less any damage.

        Both are in standard deviations, and 0 for a middling photo.
        """
        readings = vectors @ self.directions.T + self.intercepts
        appeal, damage = readings[:, 0], np.maximum(readings[:, 1:], 0).sum(axis=1)
        return appeal, self.agreement * appeal.astype(np.float64) - damage
