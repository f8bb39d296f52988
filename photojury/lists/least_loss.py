"""Which photos free enough bytes at the least expected loss: a covering knapsack."""

from collections.abc import Iterable, Sequence

import numpy as np

from photojury.lists.candidate import Candidate

_TRIED_IN_FULL = 16


def loss(photos: Iterable[Candidate]) -> float:
    """How many of them are expected to be high."""
    return sum(photo.verdict.chance_high for photo in photos)


def first_to_cover(photos: Iterable[Candidate], need: int) -> list[Candidate]:
    """The photos in their order, up to the one that covers the bytes."""
    taken = []
    for photo in photos:
        if need <= 0:
            break
        taken.append(photo)
        need -= photo.bytes
    return taken


def cover(worst_first: Sequence[Candidate], need: int) -> list[Candidate]:
    """The cheapest of four plans, in the order given. Two of them are the paper's order.

    It is the best possible for up to 16 photos, and never loses more than twice the best.
    """
    if need <= 0 or sum(photo.bytes for photo in worst_first) < need:
        return first_to_cover(worst_first, need)
    cheapest_first = sorted(
        (photo for photo in worst_first if photo.bytes),
        key=lambda photo: (photo.verdict.chance_high / photo.bytes, -photo.bytes),
    )
    plans = (
        _with_best_ending(cheapest_first, need),
        _with_best_margin(cheapest_first, need),
        first_to_cover(worst_first, need),
        first_to_cover(sorted(worst_first, key=lambda photo: photo.verdict.predicted), need),
    )
    best = min((_trimmed(plan, need) for plan in plans), key=lambda plan: (loss(plan), len(plan)))
    chosen = {photo.id for photo in best}
    return [photo for photo in worst_first if photo.id in chosen]


def _with_best_ending(cheapest_first: Sequence[Candidate], need: int) -> list[Candidate]:
    """Take each photo that leaves bytes to cover; each that does not is a possible ending."""
    taken: list[Candidate] = []
    endings, lost = [], 0.0
    for photo in cheapest_first:
        if photo.bytes >= need:
            endings.append((lost + photo.verdict.chance_high, len(taken), photo))
        else:
            taken.append(photo)
            need, lost = need - photo.bytes, lost + photo.verdict.chance_high
    _, count, last = min(endings, key=lambda ending: ending[:2])
    return [*taken[:count], last]


def _with_best_margin(cheapest_first: Sequence[Candidate], need: int) -> list[Candidate]:
    """Take the clearly cheap photos, and try every subset of those around the break-even point."""
    break_even = len(first_to_cover(cheapest_first, need))
    start = max(0, min(break_even - _TRIED_IN_FULL // 2, len(cheapest_first) - _TRIED_IN_FULL))
    sure, margin = cheapest_first[:start], cheapest_first[start : start + _TRIED_IN_FULL]
    freed, lost = np.array([float(sum(photo.bytes for photo in sure))]), np.zeros(1)
    for photo in margin:
        freed = np.concatenate([freed, freed + photo.bytes])
        lost = np.concatenate([lost, lost + photo.verdict.chance_high])
    subset = int(np.where(freed >= need, lost, np.inf).argmin())
    return [*sure, *(photo for bit, photo in enumerate(margin) if subset >> bit & 1)]


def _trimmed(plan: Sequence[Candidate], need: int) -> list[Candidate]:
    """The plan without the photos that it can spare, the likeliest to be good first."""
    spare = sum(photo.bytes for photo in plan) - need
    kept = []
    for photo in sorted(plan, key=lambda photo: (-photo.verdict.chance_high, -photo.verdict.score)):
        if photo.bytes <= spare:
            spare -= photo.bytes
        else:
            kept.append(photo)
    return kept
