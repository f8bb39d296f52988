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

    embeddings: Floats
    pulls: Floats
    """How each rated photo moves the scores of those like it."""

    @classmethod
    def learn(cls, rated: Sequence[Candidate], ratings: Sequence[float]) -> Self:
        if len(rated) != len(ratings):
            raise BadInput(f"There are {len(ratings)} ratings for {len(rated)} photos.")
        if not rated:
            return cls(np.zeros((0, 0)), np.zeros(0))
        rated, ratings = rated[-MOST_VOTES:], ratings[-MOST_VOTES:]
        embeddings = np.array([photo.embedding for photo in rated], np.float32)
        departures = np.subtract(ratings, [photo.verdict.score for photo in rated])
        covariance = _kinship(embeddings, embeddings) + np.eye(len(rated))
        return cls(embeddings, np.linalg.solve(covariance, departures))

    def scores(self, candidates: Sequence[Candidate]) -> list[float]:
        """The rating that this person is expected to give each photo."""
        scores = np.array([photo.verdict.score for photo in candidates], float)
        if candidates and len(self.pulls):
            embeddings = np.array([photo.embedding for photo in candidates], np.float32)
            scores += _kinship(embeddings, self.embeddings) @ self.pulls
        return [float(score) for score in scores]


def _kinship(these: Floats, those: Floats) -> Floats:
    return 1 + these @ those.T
