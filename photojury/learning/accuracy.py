"""How well predictions agree with ratings."""

import numpy as np

from photojury.photos import Floats

FEWEST_PHOTOS = 20
"""Below this, a figure would be mostly chance."""


def ranks(values: Floats) -> Floats:
    """Each value's rank, from 1. Equal values share their mean rank."""
    _, position, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - (ties - 1) / 2)[position]


def standard_ranks(values: Floats) -> Floats:
    """Ranks with mean 0 and variance 1, or all 0 where the values are all equal."""
    centred = ranks(values) - (len(values) + 1) / 2
    return centred / (float(centred.std()) or 1.0)


def srcc(predicted: Floats, consensus: Floats) -> float:
    """Spearman's rank correlation; 0 where either side is constant."""
    return float(np.mean(standard_ranks(predicted) * standard_ranks(consensus)))


def rmse(predicted: Floats, consensus: Floats) -> float:
    return float(np.sqrt(np.mean((predicted - consensus) ** 2)))


def figures(predicted: Floats, consensus: Floats) -> dict[str, float]:
    """A model's `Summary.figures`, from predictions that left each photo's own votes out."""
    if len(consensus) < FEWEST_PHOTOS:
        return {}
    return {"srcc": srcc(predicted, consensus), "rmse": rmse(predicted, consensus)}
