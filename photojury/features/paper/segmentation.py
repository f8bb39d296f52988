"""A picture's colour regions: k-means in CIE LUV, with as many clusters as it needs (f25)."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from photojury.features.paper.colour import Pixels, cell_colours, channels_of
from photojury.features.paper.layout import MAX_REGIONS
from photojury.photos import Floats

LONG_SIDE = 160
MAX_DISTORTION = 15.0**2
"""The mean squared LUV distance from a pixel to its cluster's centre at which K stops growing."""

_BITS = 5
_SETTLED = 0.02  # a round of k-means that gains less than this share is the last
_MAX_ROUNDS = 20


@dataclass(frozen=True)
class Segments:
    channels: list[Pixels]
    """R, G and B of the reduced picture that was segmented."""
    clusters: Pixels
    """The cluster of each of its pixels."""
    centres: Floats
    shares: Floats


class _Clusters(NamedTuple):
    nearest: Pixels
    centres: Floats
    shares: Floats
    distortion: float


class _Colours:
    """Weighted colours, laid out so that a round of k-means is two matrix products."""

    def __init__(self, luv: Floats, weights: Floats) -> None:
        self._luv = luv
        self._lifted = np.vstack([luv.T, np.ones(len(luv))])
        self._moments = (self._lifted * weights).T
        self._squares = np.einsum("ij,ij->i", luv, luv)
        self._mean_square = weights @ self._squares

    def farthest(self, centres: Floats) -> Floats:
        return self._luv[None, (self._distances(centres).min(axis=0) + self._squares).argmax()]

    def gather(self, centres: Floats) -> _Clusters:
        """Give each colour to its nearest centre, then move the centres to their means."""
        nearest = cv2.reduceArgMin(self._distances(centres), 0)[0]
        members = nearest == np.arange(len(centres), dtype=nearest.dtype)[:, None]
        sums = members.astype(float) @ self._moments
        totals, shares = sums[:, :3], sums[:, 3]
        if not shares.all():
            return self.gather(centres[shares > 0])
        means = totals / shares[:, None]
        return _Clusters(nearest, means, shares, self._mean_square - np.vdot(means, totals))

    def _distances(self, centres: Floats) -> Floats:
        """|x - c|^2 - |x|^2 = |c|^2 - 2 c.x, with a row for each centre."""
        squares = (centres * centres).sum(axis=1, keepdims=True)
        return np.asarray(np.concatenate([-2 * centres, squares], axis=1) @ self._lifted)


def segment(image: Image.Image) -> Segments:
    channels = channels_of(image.reduce(max(1, round(max(image.size) / LONG_SIDE))))
    # Pixels of one colour, to five bits a channel, are clustered as one weighted point.
    red, green, blue = (channel.astype(np.uint16) >> (8 - _BITS) for channel in channels)
    cells = (red << 2 * _BITS | green << _BITS | blue).astype(np.intp)
    counts = np.bincount(cells.ravel())
    used = np.flatnonzero(counts > 0)
    luv = cell_colours(2**_BITS).take(used, axis=0)
    clusters = _grow(_Colours(luv, counts[used] / cells.size))
    cluster_of = np.zeros(len(counts), np.uint8)
    cluster_of[used] = clusters.nearest
    return Segments(channels, cluster_of.take(cells), clusters.centres, clusters.shares)


def _grow(colours: _Colours) -> _Clusters:
    """Seed a new centre at the farthest colour and settle, until the distortion is low enough."""
    clusters = colours.gather(np.zeros((1, 3)))
    for _ in range(MAX_REGIONS - 1):
        if clusters.distortion < MAX_DISTORTION:
            break
        seeds = np.concatenate([clusters.centres, colours.farthest(clusters.centres)])
        clusters = colours.gather(seeds)
        for _ in range(_MAX_ROUNDS):
            before, clusters = clusters, colours.gather(clusters.centres)
            if clusters.distortion >= (1 - _SETTLED) * before.distortion:
                break
    return clusters
