"""The design matrix: each feature scaled to [0, 1], with its square, cube and square root."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from photojury.photos import Floats, Rows

_CHUNK = 4096


@dataclass(frozen=True)
class Scaling:
    """The range of each feature over the training photos."""

    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, features: Floats) -> Self:
        return cls(features.min(axis=0).astype(float), features.max(axis=0).astype(float))

    def scale(self, features: Floats) -> Floats:
        """New values are clipped to the range, so a feature that never varied stays 0."""
        span = self.highest - self.lowest
        clipped = np.clip(features, self.lowest, self.highest)
        return (clipped - self.lowest) / np.where(span > 0, span, 1)

    def columns(self, features: Floats) -> Floats:
        x = self.scale(features)
        return np.hstack([x, x * x, x * x * x, np.sqrt(x)])


@dataclass(frozen=True)
class Columns:
    """The design matrix, with only the rows that are asked for in memory."""

    scaling: Scaling
    features: Floats

    def __getitem__(self, rows: Rows, /) -> Floats:
        return self.scaling.columns(self.features[rows])


def in_chunks(rows: Rows) -> Iterator[Rows]:
    for start in range(0, len(rows), _CHUNK):
        yield rows[start : start + _CHUNK]
