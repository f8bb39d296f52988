"""Allowing for harsh and generous raters."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from photojury.learning.ledger import look_up
from photojury.learning.vision.variances import Scatter, Variances
from photojury.photos import Floats, Keys, Votes

_FEWEST_VOTES = 5
"""With fewer, a rater's offset would mostly cancel the very votes that it came from."""
_USUAL_RATIO = 4.0  # the variance of a vote over the variance of the raters' offsets
_SAMPLE_SIZE = 2000
_ROUNDS = 2


@dataclass(frozen=True)
class Raters:
    """How far above the others each rater votes. Sorted by key."""

    keys: Keys
    offsets: Floats

    @classmethod
    def of(cls, votes: Votes, photos: Variances) -> Self:
        """Each rater's mean departure from the others on the same photos, shrunk towards 0."""
        keys, rater, counts = np.unique(votes.rater, return_inverse=True, return_counts=True)
        known = counts >= _FEWEST_VOTES
        offsets = np.zeros(len(keys))
        if not known.any():
            return cls(keys[known], offsets[known])

        level = np.average(votes.means, weights=votes.counts)
        guess = Variances(photos.vote / _USUAL_RATIO, photos.vote)
        sample = np.flatnonzero(known)[:_SAMPLE_SIZE]
        others = votes.counts[votes.row] - 1 + photos.ratio
        for _ in range(_ROUNDS):
            fair = replace(votes, rating=votes.rating - offsets[rater])
            totals = fair.means * votes.counts + photos.ratio * level
            departures = votes.rating - (totals[votes.row] - fair.rating) / others
            means = np.bincount(rater, departures) / counts
            scatter = Scatter.within(rater, departures)
            ratio = guess.learnt(means[sample], counts[sample].astype(float), scatter).ratio
            offsets = known * means * counts / (counts + ratio)
            offsets -= known * np.average(offsets, weights=known * counts)
        return cls(keys[known], offsets[known])

    def corrected(self, votes: Votes) -> Votes:
        """The votes as an average rater would have cast them."""
        found, places = look_up(self.keys, votes.rater)
        ratings = votes.rating.astype(np.float64)
        ratings[found] -= self.offsets[places]
        return replace(votes, rating=ratings)

    def without(self, keys: Keys) -> "Raters":
        _, places = look_up(self.keys, keys)
        return Raters(np.delete(self.keys, places), np.delete(self.offsets, places))
