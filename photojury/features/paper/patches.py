"""Composition, from the 4-connected patches of the colour regions (f24, f26-f52, f56)."""

import math
from dataclasses import dataclass
from itertools import combinations, pairwise

import cv2
import numpy as np
from skimage.measure import label

from photojury.features.paper.colour import Pixels, hsv_planes
from photojury.features.paper.segmentation import Segments
from photojury.photos import Floats

_LARGEST = 5
_SIZEABLE_SHARE = 0.01
_SHAPE_SHARE = 0.005
_CONVEX_FILL = 0.8
_CENTRE = 22.0


@dataclass(frozen=True)
class Composition:
    """The arrays describe the five largest patches, largest first."""

    sizeable: int
    hsv: Floats
    """A row each for H, S and V."""
    shares: Floats
    hue_differences: tuple[float, float]
    """Summed over pairs of patches: plain, and around the colour circle."""
    positions: Floats
    convex_share: float


class _Patches:
    """Patches as runs of pixels along the rows, of which there are far fewer than pixels."""

    def __init__(self, clusters: Pixels) -> None:
        begins = np.ones(clusters.shape, bool)
        begins[:, 1:] = clusters[:, 1:] != clusters[:, :-1]
        self._starts = np.flatnonzero(begins)
        self._patch = label(clusters, background=-1, connectivity=1).take(self._starts) - 1
        self._lengths = np.diff(self._starts, append=clusters.size)
        self._row, self._left = np.divmod(self._starts, clusters.shape[1])
        ends = [self._left, self._row, self._left + self._lengths - 1, self._row]
        self._ends = np.stack(ends, axis=1, dtype=np.int32)
        self.areas = np.bincount(self._patch, self._lengths)

    def means(self, plane: Pixels) -> Floats:
        return self._per_pixel(np.add.reduceat(plane.ravel(), self._starts))

    def centroids(self) -> tuple[Floats, Floats]:
        """How far down and how far across, in pixels from the picture's corner."""
        down = self._per_pixel(self._lengths * (self._row + 0.5))
        return down, self._per_pixel(self._lengths * (self._left + self._lengths / 2))

    def is_convex(self, patch: int) -> bool:
        """Whether it has enough of the pixels in its hull, which Pick's theorem counts."""
        hull = cv2.convexHull(self._ends.compress(self._patch == patch, axis=0).reshape(-1, 2))
        area, polygon = self.areas[patch], cv2.contourArea(hull)
        if area < _CONVEX_FILL * polygon:  # most patches, and the count can only be larger
            return False
        corners = hull.reshape(-1, 2).astype(int).tolist()
        sides = pairwise([*corners, corners[0]])
        on_boundary = sum(math.gcd(x1 - x0, y1 - y0) for (x0, y0), (x1, y1) in sides)
        return bool(area >= _CONVEX_FILL * (polygon + on_boundary / 2 + 1))

    def _per_pixel(self, run_sums: Floats) -> Floats:
        return np.bincount(self._patch, run_sums) / self.areas


def measure(segments: Segments) -> Composition:
    patches = _Patches(segments.clusters)
    height, width = segments.clusters.shape
    shares = patches.areas / (height * width)
    largest = np.argsort(-shares, kind="stable")[:_LARGEST]
    hsv = np.array([patches.means(plane)[largest] for plane in hsv_planes(segments.channels)])
    down, across = (centroid[largest] for centroid in patches.centroids())
    positions = 10 * (3 * down // height + 1) + 3 * across // width + 1
    gaps = [abs(one - other) for one, other in combinations(hsv[0].tolist(), 2)]
    shapes = np.flatnonzero(shares >= _SHAPE_SHARE).tolist()
    return Composition(
        sizeable=int(np.count_nonzero(shares[largest] >= _SIZEABLE_SHARE)),
        hsv=_padded(hsv, 0),
        shares=_padded(shares[largest], 0),
        hue_differences=(sum(gaps), sum(min(gap, 1 - gap) for gap in gaps)),
        positions=_padded(positions, _CENTRE),
        convex_share=sum(shares[patch] for patch in shapes if patches.is_convex(patch)),
    )


def _padded(values: Floats, missing: float) -> Floats:
    padded = np.full((*values.shape[:-1], _LARGEST), missing, float)
    padded[..., : values.shape[-1]] = values
    return padded
