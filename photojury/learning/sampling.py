"""Bounded samples that depend on the photos' ids alone, not on their order or on chance."""

import numpy as np

from photojury.photos import Photos, Rows


def sample_rows(photos: Photos, size: int, *, rated: bool = False) -> Rows:
    """The rows of up to `size` photos, those with the smallest keys, in the order of their keys."""
    rows = np.flatnonzero(photos.votes.counts) if rated else np.arange(len(photos))
    if len(rows) > size:
        rows = rows[np.argpartition(photos.keys[rows], size)[:size]]
    return rows[np.argsort(photos.keys[rows])]
