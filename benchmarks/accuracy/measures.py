"""The measures. Each function runs one random split, and yields (measure, value) pairs."""

from dataclasses import replace

import numpy as np

from benchmarks.accuracy.sets import unrated
from photojury.learning.accuracy import srcc
from photojury.learning.fitting import fit
from photojury.photos import Votes

PICKS, CULLS, FEW_RATED = 20, 50, 30


def column(model, photos, name="score"):
    return np.array([getattr(verdict, name) for verdict in model.judge(photos)])


def from_pixels(model, rated, test):
    """Ranking, both lists and the intervals, for test photos whose votes are hidden."""
    verdicts = model.judge(unrated(rated.photos.take(test)))
    pairs = list(zip(verdicts, rated.consensus[test], strict=True))
    yield (
        "SRCC from pixels alone",
        srcc(np.array([v.score for v, _ in pairs]), rated.consensus[test]),
    )
    yield (
        "90% intervals that hold the consensus",
        np.mean([v.lower <= q <= v.upper for v, q in pairs]),
    )

    high = np.quantile(rated.consensus, 0.75)
    pairs.sort(key=lambda pair: pair[0].score)
    picks = np.array([q for v, q in reversed(pairs) if v.may_pick][:PICKS])
    culls = np.array([q for v, q in pairs if v.may_cull][:CULLS])
    yield f"Precision of {PICKS} picks", np.sum(picks >= high) / PICKS
    yield f"Good photos among {CULLS} eliminated", np.sum(culls >= high) / CULLS
    yield "Places filled in both lists", (len(picks) + len(culls)) / (PICKS + CULLS)


def spoiled_under_original(model, rated, test, spoiled):
    rows, copies_by_kind = spoiled
    tested = np.isin(rows, test)
    originals = column(model, unrated(rated.photos.take(rows[tested])))
    for kind, copies in copies_by_kind.items():
        yield kind, np.mean(column(model, copies.take(np.flatnonzero(tested))) < originals)


def model_of_few(rated, train, seed):
    few = np.random.default_rng(seed).choice(train, FEW_RATED, replace=False)
    return fit(rated.photos.take(few), rated.scale)


def with_few_votes(rated, votes, seed):
    """Half of the raters give each photo a few votes; the other half's mean is the consensus."""
    random = np.random.default_rng(seed)
    raters = np.unique(votes.rater)
    voting = np.isin(votes.rater, random.choice(raters, len(raters) // 2, replace=False))
    consensus = _some(votes, np.flatnonzero(~voting)).means
    offered = random.permutation(np.flatnonzero(voting))
    offered = offered[np.argsort(votes.row[offered], kind="stable")]
    turn = np.arange(len(offered)) - np.searchsorted(votes.row[offered], votes.row[offered])

    train, test = rated.split(seed)
    for count, words in ((1, "1 vote"), (3, "3 votes")):
        photos = replace(rated.photos, votes=_some(votes, offered[turn < count]))
        scores = column(fit(photos, rated.scale), photos)
        yield f"SRCC with {words} a photo", srcc(scores, consensus)
        scores = column(fit(photos.take(train), rated.scale), photos.take(test))
        yield f"SRCC with {words} a photo, whole group left out", srcc(scores, consensus[test])
        yield f"SRCC of the plain mean of {words}", srcc(photos.votes.means, consensus)


def _some(votes, chosen):
    single = votes.row[chosen], votes.rater[chosen], votes.rating[chosen]
    return Votes(*single, votes.tally_mean, votes.tally_count)
