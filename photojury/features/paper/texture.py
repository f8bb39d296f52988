"""Wavelet texture (f10-f21) and depth of field (f53-f55).

The transform gives the coefficients of `pywt.wavedec2(plane, "db2", "symmetric", level=3)`,
several times faster, as small matrix products.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided

from photojury.features.paper.colour import Pixels

_LEVELS = 3
_LOW = (np.array([1, 3, 3, 1]) + np.sqrt(3) * np.array([1, 1, -1, -1])) / np.sqrt(32)
_FILTERS = np.array([_LOW, _LOW[::-1] * [1, -1, 1, -1]], dtype=np.float32)
_NO_DETAIL = 1e-5  # rounding leaves less than this in the coefficients of a flat plane


def measure(plane: Pixels) -> tuple[list[float], float]:
    """The mean absolute detail of each level, finest first, and the last level's central share."""
    energies = []
    for _ in range(_LEVELS):
        plane, details = _transform(plane)
        energies.append(sum(cv2.norm(band, cv2.NORM_L1) for band in details) / (3 * plane.size))
    if energies[-1] < _NO_DETAIL:
        return energies, 0.25
    mass = np.abs(details).sum(axis=0)
    central = _central_half(mass.shape[0]) @ mass @ _central_half(mass.shape[1])
    return energies, float(central / mass.sum())


def _transform(plane: Pixels) -> tuple[Pixels, list[Pixels]]:
    """One level: the approximation and three detail bands. All come out transposed."""
    low, high = _halve(plane)
    approximation, across = _halve(cv2.transpose(low))
    return approximation, [across, *_halve(cv2.transpose(high))]


def _halve(plane: Pixels) -> tuple[Pixels, Pixels]:
    """Filter down the columns and keep every second row: the low band and the high band."""
    padded = cv2.copyMakeBorder(plane, 2, 3, 0, 0, cv2.BORDER_REFLECT)
    height, width = (len(plane) + 3) // 2, plane.shape[1]
    row, pixel = padded.strides
    bands = _FILTERS @ as_strided(padded, (height, 4, width), (2 * row, row, pixel))
    return bands[:, 0], bands[:, 1]


def _central_half(length: int) -> Pixels:
    """How much of each of `length` cells lies in the middle two quarters."""
    return np.diff(np.clip(np.arange(length + 1), length / 4, 3 * length / 4))
