"""The scale that a file's ratings imply, which a slip of the finger must not stretch."""

import math
from collections.abc import Sequence

_FEW, _MANY = 8, 30


def plausible_range(ordered: Sequence[float]) -> tuple[float, float]:
    """The range of sorted ratings, less any rare ones that a wide gap parts from the rest."""
    rare = max(1, len(ordered) // 100)
    if len(ordered) < _FEW or ordered[rare] == ordered[-1 - rare]:
        return ordered[0], ordered[-1]
    low, high = ordered[rare], ordered[-1 - rare]
    # A short file leaves steps of its scale unused by chance.
    widest_gap = max(1, (high - low) / 4) if len(ordered) >= _MANY else max(3, 2 * (high - low))
    for rating in ordered[-rare:]:
        if rating - high <= widest_gap:
            high = rating
    for rating in reversed(ordered[:rare]):
        if low - rating <= widest_gap or 1 <= rating <= low <= 10:  # most scales start at 1
            low = rating
    return low, high


def lone_ends(ordered: Sequence[float]) -> list[float]:
    """Plausible ratings that still stand out, and widen the scale all by themselves."""
    if len(ordered) < 4:
        return []
    ends = []
    for end, neighbour, far_end in (
        (ordered[0], ordered[1], ordered[-1]),
        (ordered[-1], ordered[-2], ordered[0]),
    ):
        gap, rest = abs(end - neighbour), abs(neighbour - far_end)
        if len(ordered) >= _MANY:
            stands_out = gap >= max(1, rest / 10)
        else:
            stands_out = gap > max(1, rest / 4 if len(ordered) >= _FEW else rest)
        if stands_out and math.floor(end) != 1:
            ends.append(end)
    return ends
