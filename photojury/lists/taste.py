"""One rater's own taste: how their votes depart from the consensus, learnt from the pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from photojury.errors import BadInput
from photojury.lists.candidate import Candidate
from photojury.photos import Floats

MOST_VOTES = 1000
"""Only the last this many of a rater's votes are used."""


@dataclass(frozen=True)
class Taste:
    """A kernel ridge regression, which shrinks to the consensus when the votes are few."""

    rated: Sequence[Candidate]
    spread: float
    """The size of a difference in this person's ratings, so that any scale behaves alike."""
    pulls: Floats
    """How each rated photo moves the scores of those like it."""

    @classmethod
    def learn(cls, rated: Sequence[Candidate], ratings: Sequence[float]) -> Self:
        if len(rated) != len(ratings):
            raise BadInput(f"There are {len(ratings)} ratings for {len(rated)} photos.")
        if not rated:
            return cls([], 1, np.zeros(0))
        rated, ratings = rated[-MOST_VOTES:], ratings[-MOST_VOTES:]
        consensus = _scores(rated)
        spread = float(np.sqrt(2 * np.append(ratings, consensus).var())) or 1
        covariance = _kinship(rated, rated, spread) + np.eye(len(rated))
        return cls(rated, spread, np.linalg.solve(covariance, np.subtract(ratings, consensus)))

    def scores(self, candidates: Sequence[Candidate]) -> list[float]:
        """The rating that this person is expected to give each photo."""
        scores = _scores(candidates)
        if candidates and self.rated:
            scores = scores + _kinship(candidates, self.rated, self.spread) @ self.pulls
        return [float(score) for score in scores]


def _kinship(photos: Sequence[Candidate], rated: Sequence[Candidate], spread: float) -> Floats:
    """How far one person's departures on two photos go together, in units of a vote's noise.

    The terms are their generosity, their liking for kinds of photo, and how closely they follow
    the consensus.
    """
    likeness = np.array([p.embedding for p in photos]) @ np.array([p.embedding for p in rated]).T
    middle = _scores(rated).mean()
    leads = np.outer(_scores(photos) - middle, _scores(rated) - middle) / spread**2
    kinship: Floats = 2 + (3 * likeness + likeness**2) / 2 + leads / 8
    return kinship


def _scores(photos: Sequence[Candidate]) -> Floats:
    return np.array([photo.verdict.score for photo in photos], float)
