"""How much better a rater's own taste orders their other votes than the consensus does."""

import numpy as np

from photojury.learning.accuracy import srcc
from photojury.lists.taste import Taste

VOTES = 5, 100
LEAST_TESTED = 50


def measure(oasis, random):
    """For each rater, the SRCC of the consensus and of their taste after each of VOTES.

    The consensus comes from the other half of the raters, so it holds none of the tested votes.
    """
    votes, half = oasis.votes, oasis.half_of_the_raters(random)
    for others in (half, ~half):
        candidates, _ = oasis.judged(oasis.with_votes(others))
        for rater in np.unique(votes.rater[~others]):
            cast = random.permutation(np.flatnonzero(votes.rater == rater))
            photos, ratings = [candidates[row] for row in votes.row[cast]], votes.rating[cast]
            tested, truth = photos[max(VOTES) :], ratings[max(VOTES) :]
            if len(tested) >= LEAST_TESTED and truth.std():
                tastes = (Taste.learn(photos[:n], ratings[:n].tolist()) for n in (0, *VOTES))
                yield [srcc(np.array(taste.scores(tested)), truth) for taste in tastes]
