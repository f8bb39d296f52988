"""Integrated region matching: how unlike two photos' colour regions are."""

import hashlib
from itertools import accumulate, pairwise
from threading import Lock

import numpy as np
from scipy.spatial.distance import cdist

from photojury.photos import Floats, Keys, Rows


def digests(signatures: Floats) -> Keys:
    """A hash of each signature, which tells a photo from the one that it replaced."""
    hashes = (hashlib.blake2b(one.tobytes(), digest_size=8).digest() for one in signatures)
    return np.frombuffer(b"".join(hashes), dtype="<u8")


class Matcher:
    """Matches one signature with many. They advance together, a pair of regions a step."""

    def __init__(self, signatures: Floats) -> None:
        sizes = np.count_nonzero(signatures[:, :, 0], axis=1)
        # With the most regions first, those that have pairs left at a step are the first so many.
        self._order = np.argsort(-sizes, kind="stable")
        self._sizes = sizes[self._order]
        ordered = signatures[self._order].astype(float)
        regions = ordered[ordered[:, :, 0] > 0]
        self._areas, self._colours = regions[:, 0].copy(), regions[:, 1:].copy()
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._owners = np.repeat(np.arange(len(sizes)), self._sizes)
        self._bounds = np.flatnonzero(np.diff(self._sizes, prepend=-1, append=-1)).tolist()

    def distances(self, signature: Floats) -> Floats:
        """Match the closest pair of regions first, weighted by area, until all area is used."""
        regions = signature[signature[:, 0] > 0].astype(float)
        size, count = len(regions), len(self._sizes)
        gaps = cdist(regions[:, 1:], self._colours).T.astype(np.float32, order="C").ravel()
        steps = self._closest_first(gaps, size)
        pairs = np.concatenate(steps)
        their = pairs // size
        owner = self._owners.take(their)
        our = pairs + size * (owner - their)
        their_area, our_area = self._areas.copy(), np.tile(regions[:, 0], count)
        matched = []
        for first, end in pairwise(accumulate(map(len, steps), initial=0)):
            theirs, ours = their[first:end], our[first:end]
            left, right = their_area.take(theirs), our_area.take(ours)
            matched.append(area := np.minimum(left, right))
            their_area[theirs], our_area[ours] = left - area, right - area
        totals = np.bincount(owner, np.concatenate(matched) * gaps.take(pairs))
        distances = np.empty(count, np.float32)
        distances[self._order] = totals
        return distances

    def _closest_first(self, gaps: Floats, size: int) -> list[Rows]:
        """For each step, the index in `gaps` of the next pair of every signature that has one."""
        # Positive floats sort like their bits. With a pair's number (under 256) in the last byte,
        # a plain sort gives the order: faster than argsort, and ties fall alike on every processor.
        leading_bits = gaps.view(np.int32) & ~0xFF
        pairs = np.empty((size * self._sizes[0], len(self._sizes)), np.intp)
        for first, end in pairwise(self._bounds):
            length, starts = size * self._sizes[first], size * self._starts[first:end]
            group = leading_bits[starts[0] : starts[-1] + length].reshape(-1, length)
            numbers = np.sort(group | np.arange(length, dtype=np.int32)) & 0xFF
            np.add(numbers.T, starts, out=pairs[:length, first:end])
        active = np.searchsorted(-size * self._sizes, -np.arange(len(pairs)))
        return [step[:count] for step, count in zip(pairs, active.tolist(), strict=True)]


class DistanceTable:
    """Remembers distances, since refits of a small site, and evaluations, ask for the same ones.

    It knows signatures by their digests only, and starts afresh when it is full.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._slots: dict[int, int] = {}
        self._table = np.empty((capacity, capacity), np.float32)
        self._lock = Lock()

    def between(self, signatures: Floats, anchors: Floats) -> Floats:
        """A row for each signature and a column for each anchor. Together they must fit."""
        with self._lock:
            rows, columns = np.split(
                self._find(np.concatenate([digests(signatures), digests(anchors)])),
                [len(signatures)],
            )
            distances = self._table[np.ix_(rows, columns)]
            matchers: dict[bytes, Matcher] = {}
            for row, signature in zip(distances, signatures, strict=True):
                unknown = np.isnan(row)
                if unknown.any():
                    if (which := unknown.tobytes()) not in matchers:
                        matchers[which] = Matcher(anchors[unknown])
                    row[unknown] = matchers[which].distances(signature)
            self._table[np.ix_(rows, columns)] = distances
            return distances

    def _find(self, wanted: Keys) -> Rows:
        if len(self._slots.keys() | wanted.tolist()) > self._capacity:
            self._slots.clear()
        known = len(self._slots)
        slots = [self._slots.setdefault(digest, len(self._slots)) for digest in wanted.tolist()]
        self._table[known : len(self._slots)] = np.nan
        return np.array(slots)
