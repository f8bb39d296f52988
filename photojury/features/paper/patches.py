"""Composition, from the 4-connected patches of the colour regions (f24, f26-f52, f56)."""

import math
from dataclasses import dataclass
from itertools import combinations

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


def measure(segments: Segments) -> Composition:
    patch_of = label(segments.clusters, background=-1, connectivity=1)
    areas = np.bincount(patch_of.ravel())[1:]
    by_size = np.argsort(-areas, kind="stable")
    shapes = np.count_nonzero(areas >= _SHAPE_SHARE * patch_of.size)
    patch_of = patch_of.astype(np.int32)

    pixels = cv2.merge(hsv_planes(segments.rgb))
    hsv, shares = np.zeros((3, _LARGEST)), np.zeros(_LARGEST)
    positions = np.full(_LARGEST, _CENTRE)
    convex_area = 0
    for rank, patch in enumerate(by_size[: max(shapes, _LARGEST)].tolist()):
        mask = (patch_of == patch + 1).view(np.uint8)
        if rank < _LARGEST:
            hsv[:, rank] = cv2.mean(pixels, mask)[:3]
            shares[rank] = areas[patch] / mask.size
            positions[rank] = _position(mask)
        if rank < shapes and areas[patch] >= _CONVEX_FILL * _hull_pixels(mask):
            convex_area += areas[patch]

    gaps = [abs(one - other) for one, other in combinations(hsv[0, shares > 0].tolist(), 2)]
    return Composition(
        sizeable=int(np.count_nonzero(shares >= _SIZEABLE_SHARE)),
        hsv=hsv,
        shares=shares,
        hue_differences=(sum(gaps), sum(min(gap, 1 - gap) for gap in gaps)),
        positions=positions,
        convex_share=convex_area / patch_of.size,
    )


def _position(mask: Pixels) -> int:
    """10 * row + column of the centroid on a 3x3 grid, counted from 1."""
    moments = cv2.moments(mask)
    height, width = mask.shape
    row = int(3 * (moments["m01"] / moments["m00"] + 0.5) / height) + 1
    column = int(3 * (moments["m10"] / moments["m00"] + 0.5) / width) + 1
    return 10 * row + column


def _hull_pixels(mask: Pixels) -> float:
    """How many pixels the patch's convex hull holds, by Pick's theorem."""
    (outline,), _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(outline)
    corners = hull.reshape(-1, 2).tolist()
    edges = zip(corners, corners[1:] + corners[:1], strict=True)
    on_boundary = sum(math.gcd(x1 - x0, y1 - y0) for (x0, y0), (x1, y1) in edges)
    return cv2.contourArea(hull) + on_boundary / 2 + 1
