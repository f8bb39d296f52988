"""Weighted ridge regression: minimise sum(w (y - x.b)^2) + penalty |b|^2.

With A = X'WX + penalty I, the coefficients are inv(A) X'Wy and a row's leverage is x' inv(A) x.
`DualRidge` keeps inv(A) as a few rows, for small sites; `PrimalRidge` keeps the sums, for large.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from photojury.photos import Floats

Batch: TypeAlias = tuple[Floats, Floats, Floats]
"""Rows of the design matrix, their targets and their weights."""

_PENALTY_DOUBT = 1.5  # the standard deviation of its logarithm, before any rating is seen
_PENALTY_FACTORS = np.logspace(-2, 2, 33)


@dataclass(frozen=True)
class DualRidge:
    penalty: float
    coefficients: Floats
    explained: Floats
    """F, where inv(A) = (I - F'F) / penalty. It has as many rows as were fitted."""

    def leverages(self, matrix: Floats) -> Floats:
        return (squared_lengths(matrix) - squared_lengths(matrix @ self.explained.T)) / self.penalty


@dataclass(frozen=True)
class PrimalRidge:
    penalty: float
    coefficients: Floats
    gram: Floats
    """The lower triangle of X'WX, packed."""
    moment: Floats
    """X'Wy."""

    @classmethod
    def fit(cls, penalty: float, width: int, batches: Iterable[Batch]) -> Self:
        gram, moment = _sums(width, batches)
        return cls._solved(penalty, gram, moment)

    def revised(self, added: Batch, removed: Batch) -> Self:
        """The fit with some rows added, and some that were fitted taken back."""
        gram_added, moment_added = _sums(len(self.moment), [added])
        gram_removed, moment_removed = _sums(len(self.moment), [removed])
        gram = self.gram + gram_added - gram_removed
        return self._solved(self.penalty, gram, self.moment + moment_added - moment_removed)

    def leverages(self, matrix: Floats) -> Floats:
        return squared_lengths(blas.strsm(1.0, self._root, matrix.T, lower=True).T)

    @cached_property
    def _root(self) -> Floats:
        return _cholesky(self.gram, self.penalty, len(self.moment)).astype(np.float32)

    @classmethod
    def _solved(cls, penalty: float, gram: Floats, moment: Floats) -> Self:
        gram = gram.astype(np.float32)
        root = _cholesky(gram, penalty, len(moment))
        coefficients = linalg.cho_solve((root, True), moment, check_finite=False)
        ridge = cls(penalty, coefficients, gram, moment)
        vars(ridge)["_root"] = root.astype(np.float32)  # Its leverages are wanted next.
        return ridge


Ridge: TypeAlias = DualRidge | PrimalRidge


class RidgePath:
    """The fits of a few thousand rows under every penalty, from one eigendecomposition."""

    def __init__(self, matrix: Floats, targets: Floats, weights: Floats) -> None:
        self._rows = matrix * np.sqrt(weights)[:, None]
        self._targets = targets * np.sqrt(weights)
        self._values, self._vectors = np.linalg.eigh(self._rows @ self._rows.T)

    def best_penalty(self, usual: float) -> float:
        """The one with the least leave-one-out error. While rows are few, it is near `usual`."""
        penalties = usual * _PENALTY_FACTORS
        inverse = 1 / (self._values[:, None] + penalties)
        duals = self._vectors @ (inverse * (self._targets @ self._vectors)[:, None])
        left_out_errors = duals / (self._vectors**2 @ inverse)
        squares = np.sum(left_out_errors**2, axis=0) + np.finfo(float).tiny
        surprise = (np.log(_PENALTY_FACTORS) / _PENALTY_DOUBT) ** 2
        return float(penalties[np.argmin(len(self._targets) * np.log(squares) + surprise)])

    def ridge(self, penalty: float) -> DualRidge:
        whitening = (self._vectors / np.sqrt(self._values + penalty)).T
        explained = whitening @ self._rows
        coefficients = (whitening @ self._targets) @ explained
        return DualRidge(penalty, coefficients, explained.astype(np.float32))


def left_out(
    ridge: Ridge, matrix: Floats, targets: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Each row's prediction and leverage, had it not been fitted with this target and weight."""
    predictions, leverages = matrix @ ridge.coefficients, ridge.leverages(matrix)
    own_share = weights * leverages
    return (predictions - own_share * targets) / (1 - own_share), leverages / (1 - own_share)


def squared_lengths(matrix: Floats) -> Floats:
    lengths: Floats = np.einsum("ij,ij->i", matrix, matrix).astype(np.float64)
    return lengths


def _sums(width: int, batches: Iterable[Batch]) -> tuple[Floats, Floats]:
    """Products are in single precision for speed, and their sums in double."""
    gram, moment = np.zeros(width * (width + 1) // 2), np.zeros(width)
    for matrix, targets, weights in batches:
        roots = np.sqrt(weights)
        rows = matrix * roots.astype(np.float32)[:, None]
        if len(rows):
            gram += lapack.strttp(blas.ssyrk(1.0, rows.T, lower=True), uplo="L")[0]
            moment += (roots * targets).astype(np.float32) @ rows
    return gram, moment


def _cholesky(gram: Floats, penalty: float, width: int) -> Floats:
    """The lower triangular L, where A = LL'."""
    system = lapack.dtpttr(width, gram, uplo="L")[0]
    system[np.diag_indices(width)] += penalty
    return linalg.cholesky(system, lower=True, overwrite_a=True, check_finite=False)
