"""Splitting the scatter of mean ratings into what is real and what is the noise of votes."""

from dataclasses import dataclass

import numpy as np

from photojury.photos import Floats, Rows

_RATIOS = np.logspace(-1, 2, 121)
_RATIO_DOUBT = 0.6  # the standard deviation of its logarithm, before any rating is seen
_GUESS_WEIGHT = 5


@dataclass(frozen=True)
class Scatter:
    """How far single votes stray from the mean of their group."""

    squares: float
    freedom: int

    @classmethod
    def within(cls, groups: Rows, values: Floats) -> "Scatter":
        sizes = np.bincount(groups)
        means = np.bincount(groups, values) / np.maximum(sizes, 1)
        squares = float(np.sum((values - means[groups]) ** 2))
        return cls(squares, len(values) - int(np.count_nonzero(sizes)))


@dataclass(frozen=True)
class Variances:
    """A mean of n votes strays from what was expected with variance `real + vote / n`."""

    real: float
    vote: float

    @property
    def ratio(self) -> float:
        return self.vote / self.real

    def learnt(
        self, misses: Floats, counts: Floats, scatter: Scatter, doubts: Floats | float = 1.0
    ) -> "Variances":
        """The most probable variances, starting from these as a guess.

        Each miss is a mean of `counts` votes less its expectation, and `doubts` multiplies its real
        variance. Where the votes cannot tell the two apart (one vote a photo, or equal tallies),
        the guessed ratio stands.
        """
        shapes = doubts + _RATIOS[:, None] / counts
        squares = np.sum(misses**2 / shapes, axis=1) + scatter.squares / _RATIOS
        freedom = len(misses) + scatter.freedom
        deviance = (
            freedom * np.log(squares + 1e-9 * self.real)
            + np.sum(np.log(shapes), axis=1)
            + scatter.freedom * np.log(_RATIOS)
            + (np.log(_RATIOS / self.ratio) / _RATIO_DOUBT) ** 2
        )
        best = np.argmin(deviance)
        real = float(squares[best] + _GUESS_WEIGHT * self.real) / (freedom + _GUESS_WEIGHT)
        return Variances(real, float(_RATIOS[best]) * real)
