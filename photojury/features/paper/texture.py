"""Wavelet texture (f10-f21) and depth of field (f53-f55).

The transform gives the coefficients of `pywt.wavedec2(plane, "db2", "symmetric", level=3)`,
several times faster.
"""

import cv2
import numpy as np

from photojury.features.paper.colour import Pixels

_LEVELS = 3
_ROOT3 = 3**0.5
_FIRST_TAP, _LAST_TAP = (1 + _ROOT3) / 32**0.5, (1 - _ROOT3) / 32**0.5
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
    height, width = plane.shape
    padded = cv2.copyMakeBorder(plane, 2, 2 + height % 2, 2, 2 + width % 2, cv2.BORDER_REFLECT)
    low, high = map(cv2.transpose, _halve(padded))
    approximation, across = _halve(low)
    return approximation, [across, *_halve(high)]


def _halve(rows: Pixels) -> tuple[Pixels, Pixels]:
    """Filter down the columns and keep every second row: the low band and the high band.

    The four taps of both db2 filters factor into two rotations of a pair of rows.
    """
    first = cv2.addWeighted(rows[:-2:2], 1, rows[1:-2:2], _ROOT3, 0)
    last = cv2.addWeighted(rows[2::2], -_ROOT3, rows[3::2], 1, 0)
    low = cv2.addWeighted(first, _FIRST_TAP, last, _LAST_TAP, 0)
    return low, cv2.addWeighted(first, _LAST_TAP, last, -_FIRST_TAP, 0, dst=first)


def _central_half(length: int) -> Pixels:
    """How much of each of `length` cells lies in the middle two quarters."""
    return np.diff(np.clip(np.arange(length + 1), length / 4, 3 * length / 4))
