"""A two-class naive Bayes classifier on any matrix, with a Gaussian or a mixture per column."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from photojury.errors import CannotFit
from photojury.learning.paper.columns import in_chunks
from photojury.photos import Floats, Rows, Vectors

VARIANCE_FLOOR = 1e-3
"""As a share of the column's variance over both classes. It keeps one column from a veto."""

_MIXTURE_SAMPLE = 2000
_MIXTURE_ROUNDS = 25


@dataclass(frozen=True)
class NaiveBayes:
    prior_log_odds: float
    gaussians: Floats
    """Indexed by class (false, true), parameter (share, mean, variance), component and column."""

    @classmethod
    def fit(
        cls,
        matrix: Vectors,
        labels: NDArray[np.bool_],
        weights: Floats | None = None,
        components: int = 1,
    ) -> Self:
        if labels.all() or not labels.any():
            raise CannotFit("A classifier needs photos of both classes, but all are in one.")
        weights = np.ones(len(labels)) if weights is None else weights
        classes = np.flatnonzero(~labels), np.flatnonzero(labels)
        priors = np.array([weights[rows].sum() for rows in classes]) / weights.sum()
        means, variances = np.stack([_moments(matrix, weights, rows) for rows in classes], axis=1)
        overall = priors @ (variances + (means - priors @ means) ** 2)
        # A column that never varies says nothing. Its variance is rounding, and must not count.
        floor = np.where(overall > (1e-10 * means[0]) ** 2, VARIANCE_FLOOR * overall, 1)
        if components == 1:
            single = [np.ones_like(means), means, np.maximum(variances, floor)]
            gaussians = np.stack(single, axis=1)[:, :, None]
        else:
            samples = (rows[:: -(-len(rows) // _MIXTURE_SAMPLE)] for rows in classes)
            gaussians = np.stack(
                [_mixture(matrix[rows], weights[rows], components, floor) for rows in samples]
            )
        return cls(float(np.log(priors[1] / priors[0])), gaussians)

    def log_odds(self, matrix: Floats) -> Floats:
        """The log of each row's odds of being in the true class."""
        false, true = (
            np.logaddexp.reduce([_log_density(matrix, *one) for one in mixture.swapaxes(0, 1)])
            for mixture in self.gaussians
        )
        return np.asarray(self.prior_log_odds + (true - false).sum(axis=1))


def _log_density(x: Floats, share: Floats, mean: Floats, variance: Floats) -> Floats:
    height = np.log(share / np.sqrt(2 * np.pi * variance))
    return np.asarray(height - (x - mean) ** 2 / (2 * variance))


def _moments(matrix: Vectors, weights: Floats, rows: Rows) -> Floats:
    """Each column's weighted mean and variance over these rows."""
    shares = weights.astype(float) / weights[rows].sum(dtype=float)
    mean = sum(shares[chunk] @ matrix[chunk] for chunk in in_chunks(rows))
    variance = sum(shares[chunk] @ (matrix[chunk] - mean) ** 2 for chunk in in_chunks(rows))
    return np.array([mean, variance])


def _mixture(x: Floats, weights: Floats, components: int, floor: Floats) -> Floats:
    """Expectation-maximisation in every column at once, starting from its quantiles."""
    x = x.astype(float)
    mean = np.quantile(x, (np.arange(components) + 0.5) / components, axis=0)[:, None]
    variance = np.broadcast_to(np.maximum(x.var(axis=0), floor), mean.shape)
    share = np.full(mean.shape, 1 / components)
    for _ in range(_MIXTURE_ROUNDS):
        log_density = _log_density(x, share, mean, variance)
        density = np.exp(log_density - log_density.max(axis=0))
        responsibility = weights[:, None] * density / density.sum(axis=0) + 1e-300
        mass = responsibility.sum(axis=1, keepdims=True)
        share = mass / weights.sum()
        mean = (responsibility * x).sum(axis=1, keepdims=True) / mass
        spread = (responsibility * (x - mean) ** 2).sum(axis=1, keepdims=True) / mass
        variance = np.maximum(spread, floor)
    return np.array([share, mean, variance])[:, :, 0]
