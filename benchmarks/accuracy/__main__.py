"""Print every accuracy figure as a Markdown table, beside its target."""

import argparse
import math
from collections import defaultdict

import numpy as np
from rich.console import Console
from rich.progress import track

from benchmarks.accuracy import measures
from benchmarks.accuracy.sets import SCALES, RatedSet, unrated
from benchmarks.accuracy.spoiling import STRENGTHS
from photojury.learning.accuracy import srcc
from photojury.learning.fitting import fit

INTERVALS = "90% intervals that hold the consensus"
TARGETS = {  # the least and the most
    ("SRCC from pixels alone", "oasis"): (0.87, None),
    ("SRCC from pixels alone", "biq"): (0.83, None),
    ("Precision of 20 picks", "oasis"): (0.95, None),
    ("Good photos among 50 eliminated", "oasis"): (None, 0.005),
    ("SRCC with 1 vote a photo", "oasis"): (0.84, None),
    ("SRCC with 3 votes a photo", "oasis"): (0.90, None),
    ("SRCC with 0 rated photos", "oasis"): (0.63, None),
    ("SRCC with 30 rated photos", "oasis"): (0.74, None),
    (INTERVALS, "oasis"): (0.86, 0.94),
    (INTERVALS, "biq"): (0.86, 0.94),
}
SPOILED_TARGET = 0.98


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=50, help="random splits (default: 50)")
    splits = parser.parse_args().splits
    if splits < 2:
        parser.error("a standard error takes at least 2 splits")

    figures, spoiled = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for name in SCALES:
        _measure(RatedSet.read(name), splits, figures, spoiled)
    _print_figures(figures)
    print()
    _print_spoiled(spoiled)


def _measure(rated, splits, figures, spoiled):
    copies = rated.spoiled_copies()
    votes = rated.single_votes() if rated.name == "oasis" else None
    starter = fit(unrated(rated.photos), rated.scale)
    for seed in track(range(splits), rated.name, console=Console(stderr=True)):
        train, test = rated.split(seed)
        few = measures.model_of_few(rated, train, seed)
        full = fit(rated.photos.take(train), rated.scale)
        found = list(measures.from_pixels(full, rated, test))
        for count, model in ((0, starter), (measures.FEW_RATED, few)):
            scores = measures.column(model, unrated(rated.photos.take(test)))
            found.append((f"SRCC with {count} rated photos", srcc(scores, rated.consensus[test])))
        if votes is not None:
            found += measures.with_few_votes(rated, votes, seed)
        for measure, value in found:
            figures[measure, rated.name].append(value)

        for ratings, model in (("none", starter), (measures.FEW_RATED, few), ("all", full)):
            for kind, share in measures.spoiled_under_original(model, rated, test, copies):
                spoiled[rated.name, ratings][kind].append(share)


def _print_figures(figures):
    print("| Measure | Data | Result | Target |\n| --- | --- | --- | --- |")
    for (measure, data), values in figures.items():
        mean, error = np.mean(values), np.std(values, ddof=1) / math.sqrt(len(values))
        least, most = TARGETS.get((measure, data), (None, None))
        bounds = [f"{word} {x:g}" for word, x in (("at least", least), ("at most", most)) if x]
        missed = [] if (least or -math.inf) <= mean <= (most or math.inf) else ["**missed**"]
        print(f"| {measure} | {data} | {mean:.3f} ± {error:.3f} | {', '.join(bounds + missed)} |")


def _print_spoiled(spoiled):
    print(f"| Data | Rated photos | {' | '.join(STRENGTHS)} |")
    print(f"|{' --- |' * (2 + len(STRENGTHS))}")
    for (data, ratings), shares in spoiled.items():
        means = [np.mean(shares[kind]) for kind in STRENGTHS]
        cells = [f"{mean:.1%}" if mean >= SPOILED_TARGET else f"**{mean:.1%}**" for mean in means]
        print(f"| {data} | {ratings} | {' | '.join(cells)} |")
    print(f"\nBold is under the target of {SPOILED_TARGET:.0%}.")


if __name__ == "__main__":
    main()
