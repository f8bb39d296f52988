"""Random splits into training and test photos that never part a group."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from photojury.errors import BadInput
from photojury.photos import Rows

TEST_SHARE = 0.28
"""The paper tests on 1,000 of 3,581 photos."""


class Split(NamedTuple):
    """Both sides are in random order, so ties and prefixes favour no photo."""

    train: Rows
    test: Rows


def group_numbers(ids: Sequence[str], groups: Mapping[str, str]) -> Rows:
    """A photo without a group is a group of its own."""
    numbers: dict[tuple[bool, str], int] = {}
    names = ((photo in groups, groups.get(photo, photo)) for photo in ids)
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)


def draw_split(group_of: Rows, random: np.random.Generator) -> Split:
    """Takes groups in random order, each if it brings the test set nearer to its share."""
    sizes = np.bincount(group_of)
    wanted, taken = TEST_SHARE * len(group_of), 0
    tested = np.zeros(len(sizes), bool)
    for group in random.permutation(len(sizes)):
        if abs(taken + sizes[group] - wanted) < abs(taken - wanted):
            tested[group] = True
            taken += sizes[group]
    if taken < wanted / 2:
        raise BadInput(
            f"One group holds {sizes.max():,} of the {len(group_of):,} rated photos, so they "
            "cannot be split by group. Use smaller groups, or leave out the group column."
        )
    rows = random.permutation(len(group_of))
    return Split(rows[~tested[group_of[rows]]], rows[tested[group_of[rows]]])
