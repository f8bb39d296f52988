"""f8 and f9: a photo's mean distance to its 20 and its 100 nearest anchor photos."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from photojury.features.paper.layout import all_features, signatures
from photojury.learning.paper.matching import DistanceTable, digests
from photojury.learning.sampling import sample_rows
from photojury.photos import Floats, Keys, Photos

MAX_ANCHORS = 1000
NEIGHBOURS = (20, 100)
_CHUNK = 512
_distances = DistanceTable(capacity=2048)


@dataclass(frozen=True)
class Familiarity:
    """The anchors, and f8 and f9 of the training photos, in the order of their keys."""

    anchor_keys: Keys
    anchors: Floats
    keys: Keys = field(default_factory=lambda: np.empty(0, np.uint64))
    digests: Keys = field(default_factory=lambda: np.empty(0, np.uint64))
    values: Floats = field(default_factory=lambda: np.empty((0, 2), np.float32))

    @classmethod
    def anchored_in(cls, photos: Photos, previous: Self | None = None) -> Self:
        """A full set of anchors stays frozen, with its values, while all its photos are there."""
        if previous is not None and previous._is_frozen_in(photos):
            return previous
        rows = sample_rows(photos, MAX_ANCHORS, rated=True)
        return cls(photos.keys[rows], signatures(photos.vectors[rows]).astype(np.float32))

    def features(self, keys: Keys, vectors: Floats) -> Floats:
        """All 56 features of the photos with these keys and stored vectors."""
        regions = signatures(vectors)
        values = np.empty((len(keys), 2), np.float32)
        cached = np.zeros(len(keys), bool)
        if len(self.keys):
            at = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
            cached = (self.keys[at] == keys) & (self.digests[at] == digests(regions))
            values[cached] = self.values[at[cached]]
        missing = np.flatnonzero(~cached)
        for start in range(0, len(missing), _CHUNK):
            rows = missing[start : start + _CHUNK]
            values[rows] = self._measure(keys[rows], regions[rows])
        return all_features(vectors, values)

    def remembering(self, keys: Keys, digests: Keys, values: Floats) -> Self:
        order = np.argsort(keys)
        return replace(self, keys=keys[order], digests=digests[order], values=values[order])

    def without(self, keys: Keys) -> Self:
        stays, kept = ~np.isin(self.anchor_keys, keys), ~np.isin(self.keys, keys)
        fewer = replace(self, anchor_keys=self.anchor_keys[stays], anchors=self.anchors[stays])
        return fewer.remembering(self.keys[kept], self.digests[kept], self.values[kept])

    def _measure(self, keys: Keys, regions: Floats) -> Floats:
        distances = _distances.between(regions, self.anchors).astype(float)
        distances[keys[:, None] == self.anchor_keys] = np.inf  # never its own neighbour
        nearest = np.sort(distances, axis=1)
        means = [np.ma.masked_invalid(nearest[:, :count]).mean(axis=1) for count in NEIGHBOURS]
        return np.column_stack([np.ma.filled(mean, 0) for mean in means])

    def _is_frozen_in(self, photos: Photos) -> bool:
        rows = np.flatnonzero(np.isin(photos.keys, self.anchor_keys))
        rows = rows[np.argsort(photos.keys[rows])]
        return len(rows) == MAX_ANCHORS and np.array_equal(
            signatures(photos.vectors[rows]), self.anchors
        )
