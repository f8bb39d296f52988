"""A new site that gathers votes, where `votes-wanted` asks for them or at random."""

import numpy as np

from photojury.lists import votes_wanted

TOP = 50
ROUND = 50
"""Votes between one retrain and the next. The first round is random on both sides."""
BUDGETS = 400, 800, 1600
"""For random votes. Those that are asked for get half."""


def measure(oasis, random):
    """The share of the true top found with each budget at random, then with half of it as asked.

    The truth is the mean of one half of the raters, and every vote is drawn from the other half.
    """
    votes, voters = oasis.votes, oasis.half_of_the_raters(random)
    truth = set(np.argsort(-oasis.with_votes(~voters).votes.means)[:TOP])
    row_of = {photo: row for row, photo in enumerate(oasis.photos.ids)}
    pool = random.permutation(np.flatnonzero(voters))

    def judged(cast):
        return oasis.judged(oasis.with_votes(np.array(cast, np.intp)))

    def precision(candidates):
        scores = np.array([photo.verdict.score for photo in candidates])
        return len(truth.intersection(np.argsort(-scores)[:TOP])) / TOP

    at_random = [precision(judged(pool[:budget])[0]) for budget in BUDGETS]

    cast, rest, as_asked = list(pool[:ROUND]), pool[ROUND:], []
    waiting = [list(rest[votes.row[rest] == row]) for row in range(len(row_of))]
    candidates, summary = judged(cast)
    while len(as_asked) < len(BUDGETS):
        wanted = votes_wanted.choose(candidates, ROUND, summary, top=TOP)
        cast += [waiting[row_of[entry.id]].pop() for entry in wanted.entries]
        candidates, summary = judged(cast)
        if 2 * len(cast) in BUDGETS:
            as_asked.append(precision(candidates))
    return *at_random, *as_asked
