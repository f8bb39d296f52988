"""The paper's thresholds, carried over to other ratings by quantile."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from photojury.learning.thresholds import thresholds
from photojury.options import Learning
from photojury.photos import Floats
from photojury.units import Scale

# From the mean ratings of the 20,278 Photo.net photos that Datta, Li and Wang published:
# the share of photos under each HIGH, and the share at or under each LOW.
_SHARE_UNDER_HIGH = {
    4.8: 0.242, 4.9: 0.298, 5.0: 0.357, 5.1: 0.457, 5.2: 0.524, 5.3: 0.596, 5.4: 0.660,
    5.5: 0.717, 5.6: 0.777, 5.7: 0.828, 5.8: 0.866, 5.9: 0.901, 6.0: 0.925,
}  # fmt: skip
_SHARE_UP_TO_LOW = {
    3.8: 0.015, 3.9: 0.022, 4.0: 0.033, 4.1: 0.044, 4.2: 0.060, 4.3: 0.078, 4.4: 0.103,
    4.5: 0.134, 4.6: 0.170, 4.7: 0.214, 4.8: 0.265, 4.9: 0.322, 5.0: 0.414,
}  # fmt: skip


@dataclass(frozen=True)
class Level:
    rating: float
    """On the site's scale."""
    quantile: float | None
    """None where the user set the rating."""
    in_paper: float | None = None
    """The paper's threshold that it stands for. None for the main HIGH and LOW."""


@dataclass(frozen=True)
class Levels:
    """The main HIGH and LOW come first, and then the paper's."""

    highs: list[Level]
    lows: list[Level]

    @classmethod
    def of(cls, consensus: Floats, learning: Learning, scale: Scale) -> Self:
        def carried_over(shares: dict[float, float]) -> list[Level]:
            return [
                Level(float(np.quantile(consensus, share)), share, in_paper)
                for in_paper, share in shares.items()
            ]

        high, low = thresholds(consensus, learning, scale)
        return cls(
            [
                Level(high, 0.75 if learning.high is None else None),
                *carried_over(_SHARE_UNDER_HIGH),
            ],
            [Level(low, 0.25 if learning.low is None else None), *carried_over(_SHARE_UP_TO_LOW)],
        )
