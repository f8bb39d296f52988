"""Colour spaces, mean colours and colourfulness (f1-f7)."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.color import rgb2luv

from photojury.photos import Floats

Pixels: TypeAlias = NDArray[Any]

_HSV_UNITS = (1 / 360, 1, 1 / 255)
_LEVELS = 4


def hsv_planes(rgb: Pixels) -> Sequence[Pixels]:
    """H, S and V, each in [0, 1]. In floats, since 8 bits would round the hue to 1.4 degrees."""
    planes = cv2.split(cv2.cvtColor(rgb.astype(np.float32), cv2.COLOR_RGB2HSV))
    for plane, unit in zip(planes, _HSV_UNITS, strict=True):
        plane *= np.float32(unit)
    return planes


def mean(plane: Pixels) -> float:
    return float(cv2.mean(plane)[0])


def middle_ninth(plane: Pixels) -> Pixels:
    height, width = plane.shape
    return plane[height // 3 : height - height // 3, width // 3 : width - width // 3]


@cache
def cell_colours(levels: int) -> Floats:
    """The centres, in CIE LUV, of the RGB cube cut into `levels` parts a side. Blue runs fastest."""
    rgb = (np.indices((levels,) * 3).reshape(3, -1).T + 0.5) / levels
    return np.asarray(rgb2luv(rgb))


def colourfulness(rgb: Pixels) -> float:
    """The earth mover's distance from the picture's 4x4x4 histogram to the uniform one."""
    counts = cv2.calcHist([rgb], [0, 1, 2], None, [_LEVELS] * 3, [0, 256] * 3).ravel()
    # Under a metric, the mass that both histograms share stays put: only the excess moves.
    excess = counts / counts.sum(dtype=np.float64) - 1 / len(counts)
    over, under = excess > 0, excess < 0
    if not over.any():
        return 0.0
    moved = excess[over].sum()
    cells = np.column_stack([np.abs(excess) / moved, cell_colours(_LEVELS)]).astype(np.float32)
    return float(moved * cv2.EMD(cells[over], cells[under], cv2.DIST_L2)[0])
