"""A picture's colour regions: k-means in CIE LUV, with as many clusters as it needs (f25)."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from photojury.features.paper.colour import Pixels, cell_colours
from photojury.features.paper.layout import MAX_REGIONS
from photojury.photos import Floats, Rows

LONG_SIDE = 160
MAX_DISTORTION = 15.0**2
"""The mean squared LUV distance from a pixel to its cluster's centre at which K stops growing."""

_BITS = 5
_SETTLED = 0.02
_MAX_ROUNDS = 20


@dataclass(frozen=True)
class Segments:
    rgb: Pixels
    """The reduced picture that was segmented."""
    clusters: Pixels
    """The cluster of each of its pixels."""
    centres: Floats
    shares: Floats


def segment(image: Image.Image) -> Segments:
    rgb = np.asarray(image.reduce(max(1, round(max(image.size) / LONG_SIDE))))
    # Pixels of one colour, to five bits a channel, are clustered as one weighted point.
    coarse = (rgb >> (8 - _BITS)).astype(np.uint16)
    cells = (coarse[..., 0] << 2 * _BITS | coarse[..., 1] << _BITS | coarse[..., 2]).astype(np.intp)
    counts = np.bincount(cells.ravel())
    used = np.flatnonzero(counts > 0)
    nearest, centres, shares = _grow(cell_colours(2**_BITS)[used], counts[used] / cells.size)
    cluster_of = np.zeros(len(counts), np.uint8)
    cluster_of[used] = nearest
    return Segments(rgb, cluster_of.take(cells), centres, shares)


def _grow(colours: Floats, weights: Floats) -> tuple[Rows, Floats, Floats]:
    """Seed a new centre at the farthest colour and settle, until the distortion is low enough."""
    points = np.column_stack([colours, np.ones(len(colours))])
    moments = points * weights[:, None]
    norms = (colours**2).sum(axis=1)
    total = weights @ norms
    centres = (weights @ colours)[None]
    nearest, shares = np.zeros(len(colours), np.intp), np.ones(1)
    distortion = total - (centres**2).sum()
    for _ in range(MAX_REGIONS - 1):
        if distortion < MAX_DISTORTION:
            break
        farthest = ((colours - centres[nearest]) ** 2).sum(axis=1).argmax()
        centres = np.vstack([centres, colours[farthest]])
        for _ in range(_MAX_ROUNDS):
            squares = (centres**2).sum(axis=1)
            nearest = (points @ np.vstack([-2 * centres.T, squares])).argmin(axis=1)
            sums = np.eye(len(centres)).take(nearest, axis=0).T @ moments
            shares = sums[:, 3]
            if not shares.all():
                sums = sums[shares > 0]
                nearest = (np.cumsum(shares > 0) - 1)[nearest]
                shares = sums[:, 3]
            centres = sums[:, :3] / shares[:, None]
            before, distortion = distortion, total - np.vdot(centres, sums[:, :3])
            if distortion >= before * (1 - _SETTLED):
                break
    return nearest, centres, shares
