"""Colour spaces, mean colours and colourfulness (f1-f7)."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage.color.colorconv import rgb2luv

from photojury.photos import Floats

Pixels: TypeAlias = NDArray[Any]

_LEVELS = 4


def channels_of(image: Image.Image) -> list[Pixels]:
    return [
        np.frombuffer(image.tobytes("raw", name), np.uint8).reshape(image.height, image.width)
        for name in "RGB"
    ]


def hsv_planes(channels: Sequence[Pixels]) -> Iterator[Pixels]:
    """H, S and V in [0, 1], one at a time, from 8-bit R, G and B. Grey has the hue 0.

    OpenCV's own conversion either rounds the hue to 8 bits or takes twice as long.
    """
    red, green, blue = channels
    value = np.maximum(np.maximum(red, green), blue)
    least = np.minimum(np.minimum(red, green), blue)
    chroma = value - least
    # In these whole numbers the colour circle is 6 * chroma long.
    circle = 6 * chroma.astype(np.int16)
    from_red = (value - red).astype(np.int16) + (green - least) + (blue - least)
    yield _ratio(np.abs(from_red - circle * (green < blue)), circle)
    yield _ratio(chroma, value)
    yield np.divide(value, 255, dtype=np.float32)


def _ratio(part: Pixels, whole: Pixels) -> Pixels:
    return cv2.divide(part, whole + (whole == 0), dtype=cv2.CV_32F)


def mean(plane: Pixels) -> float:
    return float(cv2.mean(plane)[0])


def middle_ninth(plane: Pixels) -> Pixels:
    height, width = plane.shape
    return plane[height // 3 : height - height // 3, width // 3 : width - width // 3]


@cache
def cell_colours(levels: int) -> Floats:
    """In CIE LUV, the cell centres of an RGB cube with `levels` a side. Blue runs fastest."""
    rgb = (np.indices((levels,) * 3).reshape(3, -1).T + 0.5) / levels
    return np.asarray(rgb2luv(rgb))


def colourfulness(channels: Sequence[Pixels]) -> float:
    """The earth mover's distance from the picture's 4x4x4 histogram to the uniform one."""
    red, green, blue = (channel // (256 // _LEVELS) for channel in channels)
    cell = (red * _LEVELS + green) * _LEVELS + blue
    counts = _histogram(cell)[: _LEVELS**3]
    # Under a metric, the mass that both histograms share stays put: only the excess moves.
    excess = counts / cell.size - 1 / len(counts)
    over, under = excess > 0, excess < 0
    if not over.any():
        return 0.0
    moved = excess[over].sum()
    cells = np.column_stack([np.abs(excess) / moved, cell_colours(_LEVELS)]).astype(np.float32)
    return float(moved * cv2.EMD(cells[over], cells[under], cv2.DIST_L2)[0])


def _histogram(plane: Pixels) -> Pixels:
    """Counts of the values below 255.

    Neighbours are mostly equal, so one tally would wait on itself. Read as RGBA, there are four.
    """
    values = plane.tobytes() + b"\xff" * (-plane.size % 4)
    tallies = Image.frombuffer("RGBA", (len(values) // 4, 1), values).histogram()
    return np.asarray(np.fromiter(tallies, int).reshape(4, 256).sum(axis=0))
