"""What a model was told of each photo, so that it can take that back."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from photojury.photos import Floats, Keys, Rows

Checksums: TypeAlias = NDArray[np.uint32]

_CHECKED_COLUMNS = 64


def checksums(vectors: Floats) -> Checksums:
    """Tells a photo from another that took over its id. A new picture changes most columns."""
    step = max(1, vectors.shape[1] // _CHECKED_COLUMNS)
    bits = vectors[:, ::step].astype(np.float32).view(np.uint32)
    multipliers = np.cumprod(np.full(bits.shape[1], 0x9E3779B1), dtype=np.uint32)
    sums: Checksums = ((bits ^ (bits >> 13)) * multipliers).sum(axis=1, dtype=np.uint32)
    return sums


def look_up(sorted_keys: Keys, keys: Keys) -> tuple[NDArray[np.bool_], Rows]:
    """Which of `keys` are among `sorted_keys`, and where those are."""
    places = np.searchsorted(sorted_keys, keys)
    found = places < len(sorted_keys)
    found[found] = sorted_keys[places[found]] == keys[found]
    return found, places[found]


@dataclass(frozen=True)
class Ledger:
    """One entry for each fitted photo, sorted by key."""

    keys: Keys
    checksums: Checksums
    means: Floats
    counts: Floats

    @classmethod
    def of(cls, keys: Keys, checksums: Checksums, means: Floats, counts: Floats) -> Self:
        """The entries of those photos that have votes."""
        rows = np.flatnonzero(counts)
        rows = rows[np.argsort(keys[rows])]
        return cls(keys[rows], checksums[rows], means[rows], counts[rows].astype(np.float32))

    def find(self, keys: Keys, checksums: Checksums) -> tuple[Floats, Floats]:
        """The mean and count that were fitted for each photo; 0 where that picture was not."""
        found, places = look_up(self.keys, keys)
        means, counts = np.zeros((2, len(keys)))
        same = self.checksums[places] == checksums[found]
        means[found], counts[found] = self.means[places] * same, self.counts[places] * same
        return means, counts

    def conflicts(self, keys: Keys, checksums: Checksums) -> bool:
        """Whether any of these ids was fitted with another picture."""
        found, places = look_up(self.keys, keys)
        return bool(np.any(self.checksums[places] != checksums[found]))

    def without(self, keys: Keys) -> "Ledger":
        _, places = look_up(self.keys, keys)
        return Ledger(*(np.delete(column, places) for column in self.arrays().values()))

    def joined(self, other: "Ledger") -> "Ledger":
        """With these entries too, whose keys must be new."""
        places = np.searchsorted(self.keys, other.keys)
        columns = zip(self.arrays().values(), other.arrays().values(), strict=True)
        return Ledger(*(np.insert(ours, places, theirs) for ours, theirs in columns))

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {f"ledger.{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return cls(*(arrays[f"ledger.{field.name}"] for field in fields(cls)))
