"""What the rules against near-duplicates and sameness cost a front page, and what they buy."""

from datetime import UTC, datetime

import numpy as np

from benchmarks.lists.oasis import SCALE
from photojury.evaluation.splits import draw_split, group_numbers
from photojury.learning.fitting import fit
from photojury.lists import front_page
from photojury.lists.rules import Feed

PICKS = 20
FEEDS = Feed.plain(PICKS), Feed.timeless(PICKS)


def measure(oasis, random):
    """Precision, then the number of subjects, without the rules and with them. One split."""
    photos, means = oasis.photos, oasis.votes.means
    high = {photos.ids[row] for row in np.flatnonzero(means >= np.quantile(means, 0.75))}
    train, test = draw_split(group_numbers(photos.ids, oasis.groups), random)
    unrated = oasis.with_votes(slice(0)).take(test)
    candidates, summary = oasis.judged(unrated, fit(photos.take(train), SCALE))
    pages = [front_page.choose(candidates, feed, summary, datetime.now(UTC)) for feed in FEEDS]
    picks = [{entry.id for entry in page.entries} for page in pages]
    return (
        *(len(page & high) / PICKS for page in picks),
        *(len({oasis.groups[photo] for photo in page}) for page in picks),
    )
