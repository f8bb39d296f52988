"""Runs every engine over the same splits, and gathers the figures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from photojury.errors import BadInput, CannotFit
from photojury.evaluation import curves
from photojury.evaluation.levels import Levels
from photojury.evaluation.precision import Lists
from photojury.evaluation.results import RANDOM, Evaluation, Example, Observation, summarise
from photojury.evaluation.splits import draw_split, group_numbers
from photojury.evaluation.trial import Trial
from photojury.learning.sampling import sample_rows
from photojury.lists.rules import require_count
from photojury.options import EngineName, Learning
from photojury.photos import Floats, Photos
from photojury.units import Scale, counted

PICKS = (5, 10, 20, 30)
CULLS = (25, 50)
FEWEST_PHOTOS = 30
MOST_PHOTOS = 3581
"""As many as the paper had. More would add little but time."""

_MAIN_PICKS = 20
_SPLITS_FOR_CURVES = 10
_DRAWS_OF_VOTES = 3


def evaluate(
    engines: Sequence[Photos],
    scale: Scale,
    *,
    groups: Mapping[str, str] | None = None,
    learning: Learning | None = None,
    splits: int = 50,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Evaluation:
    """Measure on photos not trained on. `engines` has the photos as each engine sees them."""
    require_count("splits", splits, most=1000)
    require_count("seed", seed, least=0, most=2**63)
    learning, random = learning or Learning(), np.random.default_rng(seed)
    engines, notes = _common_sample(engines)
    votes = engines[0].votes
    levels = Levels.of(votes.means, learning, scale)
    _require_both_classes(votes.means, levels.highs[0].rating)
    group_of = group_numbers(engines[0].ids, groups or {})
    drawn = [draw_split(group_of, random) for _ in range(splits)]
    picks, culls = (_sizes(sizes, min(len(s.test) for s in drawn)) for sizes in (PICKS, CULLS))
    main_picks = max(size for size in picks if size <= _MAIN_PICKS)

    observations: dict[EngineName | None, list[Observation]] = defaultdict(list)
    chances: dict[EngineName, list[tuple[float, bool]]] = defaultdict(list)
    examples: dict[EngineName, tuple[list[Example], list[Example]]] = {}
    failures: Counter[EngineName] = Counter()
    for number, split in enumerate(drawn):
        progress(number, splits + _DRAWS_OF_VOTES)
        test_votes = votes.take(split.test)
        lists = Lists(test_votes.means, levels, picks, culls)
        for photos in engines:
            engine, found = photos.engine.name, observations[photos.engine.name]
            try:
                trial = Trial(photos, split, scale, learning)
            except CannotFit:
                failures[engine] += 1
                if failures[engine] == splits:
                    raise
                continue
            found += trial.observations(lists)
            found += curves.by_vote_count(engine, trial.predicted, test_votes, votes.counts)
            if number < _SPLITS_FOR_CURVES:
                found += curves.by_rated_photos(photos, split, scale, learning)
            are_high = lists.consensus >= trial.model.summary.high
            chances[engine] += zip((v.chance_high for v in trial.verdicts), are_high, strict=True)
            examples.setdefault(engine, trial.examples(lists, main_picks, culls[-1]))
        everyone = (np.ones(len(split.test), bool),) * 2
        observations[None] += lists.unranked(None, RANDOM, dict.fromkeys(levels.highs, everyone))
    for number in range(_DRAWS_OF_VOTES):
        observations[None] += curves.by_votes(engines, scale, learning, random)
        progress(splits + number + 1, splits + _DRAWS_OF_VOTES)

    notes += [
        f"{engine}: {count} of the splits left too little to learn from, and do not count."
        for engine, count in failures.items()
    ]
    return Evaluation(
        photos=len(group_of),
        groups=int(group_of.max()) + 1,
        votes=round(votes.counts.sum()),
        scale=scale,
        splits=splits,
        high=levels.highs[0],
        low=levels.lows[0],
        picks=main_picks,
        culls=culls[-1],
        figures=[figure for found in observations.values() for figure in summarise(found)],
        calibration={e: curves.calibration(*np.array(pairs).T) for e, pairs in chances.items()},
        examples=examples,
        notes=notes,
    )


def _common_sample(engines: Sequence[Photos]) -> tuple[list[Photos], list[str]]:
    """The rated photos that every engine has read, in one order, with their vectors in memory."""
    rated = [photos.rated() for photos in engines]
    common = set(rated[0].ids).intersection(*(photos.ids for photos in rated[1:]))
    if len(common) < FEWEST_PHOTOS:
        raise CannotFit(
            f"Too few rated photos: there are ratings for {counted(len(common), 'photo')}, "
            f"and an evaluation needs {FEWEST_PHOTOS}. Rate more photos."
        )
    samples = []
    for photos in rated:
        shared = photos.take(np.flatnonzero([photo in common for photo in photos.ids]))
        rows = sample_rows(shared, MOST_PHOTOS)
        samples.append(replace(shared.take(rows), vectors=shared.vectors[rows]))
    if len(common) > MOST_PHOTOS:
        return samples, [f"These are a random sample of the {len(common):,} rated photos."]
    return samples, []


def _require_both_classes(consensus: Floats, high: float) -> None:
    if not consensus.min() < high <= consensus.max():
        raise BadInput(
            f"The ratings are all in one class: the means run from {consensus.min():g} to "
            f"{consensus.max():g}, and high is {high:g}. Set --high so that it parts them, "
            "or rate more photos."
        )


def _sizes(sizes: Sequence[int], test_photos: int) -> list[int]:
    """A list that took most of the test photos would score like a random draw."""
    return [size for size in sizes if 2 * size <= test_photos] or [max(1, test_photos // 4)]
