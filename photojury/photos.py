"""A set of photos as learning sees it: ids, vectors and votes, aligned by row."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from photojury.options import Engine

Floats: TypeAlias = NDArray[np.floating[Any]]
Rows: TypeAlias = NDArray[np.intp]
Keys: TypeAlias = NDArray[np.uint64]


def keys_of(ids: Iterable[str]) -> Keys:
    """A stable 64-bit hash of each id. Models hold these, and samples are drawn by them."""
    digests = (
        hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest() for name in ids
    )
    return np.frombuffer(b"".join(digests), dtype="<u8")


def trust(vote_counts: Floats) -> Floats:
    """How far each mean rating is trusted: 1/2 for one vote, nearing 1 for many."""
    return vote_counts / (vote_counts + 1)


@dataclass(frozen=True)
class Votes:
    """The votes that count: single ones (one per photo and rater), plus a tally for each photo."""

    row: Rows
    rater: Keys
    rating: Floats
    tally_mean: Floats
    """One per photo; 0 where `tally_count` is 0."""
    tally_count: Floats

    @classmethod
    def of(
        cls,
        ids: Sequence[str],
        single: Iterable[tuple[str, str, float]] = (),
        tallies: Iterable[tuple[str, float, float]] = (),
    ) -> Self:
        """Align (photo, rater, rating) and (photo, mean, count) records with `ids`."""
        row_of = {photo: row for row, photo in enumerate(ids)}
        raters: dict[str, int] = {}
        records = np.fromiter(
            (
                (row_of[photo], raters.setdefault(rater, len(raters)), rating)
                for photo, rater, rating in single
                if photo in row_of
            ),
            dtype=[("row", np.intp), ("rater", np.int32), ("rating", np.float64)],
        )
        means, counts = np.zeros((2, len(ids)))
        for photo, mean, count in tallies:
            if photo in row_of and count:
                means[row_of[photo]], counts[row_of[photo]] = mean, count
        rater_keys = keys_of(raters)[records["rater"]]
        return cls(records["row"].copy(), rater_keys, records["rating"].copy(), means, counts)

    @cached_property
    def counts(self) -> Floats:
        return self.tally_count + np.bincount(self.row, minlength=len(self.tally_count))

    @cached_property
    def means(self) -> Floats:
        """Each photo's mean rating; 0 where it has no votes."""
        sums = np.bincount(self.row, self.rating, minlength=len(self.tally_count))
        return (sums + self.tally_mean * self.tally_count) / np.maximum(self.counts, 1)

    def ballots(self) -> list[dict[int, float]]:
        """Each photo's single votes, by rater key."""
        ballots: list[dict[int, float]] = [{} for _ in self.tally_count]
        cast = zip(self.row.tolist(), self.rater.tolist(), self.rating.tolist(), strict=True)
        for row, rater, rating in cast:
            ballots[row][rater] = rating
        return ballots

    def take(self, rows: Rows) -> "Votes":
        """The votes of these photos, which must be distinct."""
        new_row = np.full(len(self.tally_count), -1)
        new_row[rows] = np.arange(len(rows))
        kept = new_row[self.row] >= 0
        return Votes(
            new_row[self.row[kept]],
            self.rater[kept],
            self.rating[kept],
            self.tally_mean[rows],
            self.tally_count[rows],
        )


class Vectors(Protocol):
    """A matrix with a row for each photo. It may live in a database, so read it in chunks."""

    def __getitem__(self, rows: Rows, /) -> Floats: ...


@dataclass(frozen=True)
class _SomeVectors:
    whole: Vectors
    rows: Rows

    def __getitem__(self, rows: Rows, /) -> Floats:
        return self.whole[self.rows[rows]]


@dataclass(frozen=True)
class Photos:
    """Photos whose vectors all come from one engine fingerprint."""

    engine: Engine
    fingerprint: str
    ids: Sequence[str]
    vectors: Vectors
    votes: Votes

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def keys(self) -> Keys:
        return keys_of(self.ids)

    def take(self, rows: Rows) -> "Photos":
        """These photos only. No vector is read yet."""
        ids = [self.ids[row] for row in rows]
        vectors = _SomeVectors(self.vectors, rows)
        return Photos(self.engine, self.fingerprint, ids, vectors, self.votes.take(rows))

    def rated(self) -> "Photos":
        return self.take(np.flatnonzero(self.votes.counts))

    def chunks(self, size: int = 4096) -> Iterator[tuple[Rows, Floats]]:
        """Rows with their vectors, a few megabytes at a time."""
        for start in range(0, len(self), size):
            rows = np.arange(start, min(start + size, len(self)))
            yield rows, self.vectors[rows]
