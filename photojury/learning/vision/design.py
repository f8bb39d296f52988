"""From vectors to the regression's rows, and to the guess that the regression corrects."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from photojury.learning.vision.starter import Starter
from photojury.photos import Floats

_TYPICAL_PHOTOS = 30
"""The starter's centre and spread count as this many of the site's photos."""

# Under one penalty, a larger column is a freer coefficient. The pixel columns together have size 1.
_APPEAL_SIZE = 0.5
_LEVEL_SIZE = 3.0


@dataclass(frozen=True)
class Design:
    starter: Starter
    centre: Floats
    spread: Floats
    level: float
    """The middle of the rating scale."""
    unit: float
    """The standard deviation of the consensus between photos."""

    @classmethod
    def of(cls, starter: Starter, vectors: Floats, level: float, unit: float) -> Self:
        """Scaled to these vectors of the site, or to typical ones while it has few."""
        total = len(vectors) + _TYPICAL_PHOTOS
        centre = (vectors.sum(axis=0) + _TYPICAL_PHOTOS * starter.centre) / total
        squares = np.square(vectors - centre).sum(axis=0) + _TYPICAL_PHOTOS * starter.spread**2
        return cls(starter, centre, np.sqrt(squares / total), level, unit)

    @property
    def width(self) -> int:
        return len(self.centre) + 2

    def rows(self, vectors: Floats) -> tuple[Floats, Floats]:
        """The design matrix (pixels, appeal, a constant), and the starter's guess at each score."""
        matrix = np.empty((len(vectors), self.width), np.float32)
        pixels = pixel_columns(matrix)
        pixels[:] = vectors
        appeal, damage = self.starter.opinions(pixels)
        pixels -= self.centre
        pixels /= self.spread * len(self.spread) ** 0.5
        matrix[:, -2], matrix[:, -1] = _APPEAL_SIZE * appeal, _LEVEL_SIZE
        merit = self.starter.agreement * appeal.astype(np.float64) - damage
        return matrix, self.level + self.unit * merit


def pixel_columns(matrix: Floats) -> Floats:
    return matrix[:, :-2]
