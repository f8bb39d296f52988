"""From vectors to the regression's rows, and to the guess that the regression corrects."""

from dataclasses import dataclass
from functools import cached_property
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
        appeal, merit = self.starter.opinions(pixels)
        pixels -= self.centre
        pixels /= self._divisor
        matrix[:, -2], matrix[:, -1] = _APPEAL_SIZE * appeal, _LEVEL_SIZE
        matrix -= (matrix @ self._spoilings) @ self._spoilings.T
        return matrix, self.level + self.unit * merit

    @cached_property
    def _divisor(self) -> Floats:
        return self.spread * float(np.sqrt(len(self.spread)))

    @cached_property
    def _spoilings(self) -> Floats:
        """Orthonormal columns along which damage moves a row.

        The regression is kept blind to them. Few rated photos are truly spoiled, so it would only
        learn that sunsets are dark and portraits soft, and undo what the starter knows.
        """
        moves = self.starter.spoilings
        appeal = _APPEAL_SIZE * moves @ self.starter.directions[0]
        rows = np.column_stack([moves / self._divisor, appeal, np.zeros_like(appeal)])
        return np.linalg.qr(rows.T).Q


def pixel_columns(matrix: Floats) -> Floats:
    return matrix[:, :-2]


def without_level(matrix: Floats) -> Floats:
    return matrix[:, :-1]
