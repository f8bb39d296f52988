"""Weighted least squares, `beta = pinv(V X) V q` with `V = diag(sqrt(w))`, on any matrix."""

from collections.abc import Iterable

import numpy as np

from photojury.learning.paper.columns import in_chunks
from photojury.photos import Floats, Rows, Vectors

CUTOFF = float(np.finfo(np.float32).eps)
"""Features are stored in single precision, so smaller singular values are only their rounding."""


def least_squares(matrix: Vectors, targets: Floats, weights: Floats) -> Floats:
    """The intercept, then a coefficient for each column."""
    return solve([triangle(matrix, targets, weights, np.arange(len(targets)))])


def predict(matrix: Floats, beta: Floats) -> Floats:
    return np.asarray(beta[0] + matrix @ beta[1:])


def triangle(matrix: Vectors, targets: Floats, weights: Floats, rows: Rows) -> Floats:
    """The R of `V [1 X q] = Q R` for these rows: the same problem in a few hundred rows.

    The normal equations would be as small, but would square the condition number, which powers
    of one feature make large.
    """
    reduced: list[Floats] = []
    for chunk in in_chunks(rows):
        block = np.column_stack([np.ones(len(chunk)), matrix[chunk], targets[chunk]])
        weighted = np.sqrt(weights[chunk])[:, None] * block
        reduced = [np.asarray(np.linalg.qr(np.vstack([*reduced, weighted]), mode="r"))]
    return reduced[0]


def solve(triangles: Iterable[Floats]) -> Floats:
    """The shortest `beta` that best fits the rows of all these triangles."""
    system = np.vstack(list(triangles))
    return np.linalg.lstsq(system[:, :-1], system[:, -1], rcond=CUTOFF)[0]
