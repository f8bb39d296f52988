"""The rated photo sets, with their vectors, which are cached."""

import csv
import functools
from dataclasses import dataclass, replace

import numpy as np
from rich.console import Console
from rich.progress import track

from benchmarks.accuracy.spoiling import STRENGTHS, spoiled
from photojury.features.engines import Analyser, fingerprint
from photojury.learning.sampling import sample_rows
from photojury.options import Engine, cache_folder
from photojury.photos import Photos, Votes
from photojury.units import Scale
from tests.support.data import shared

ENGINE = Engine()
SCALES = {"oasis": Scale(1, 7), "biq": Scale(1, 5)}
TEST_SHARE = 0.28
SPOILED_PHOTOS = 100


@dataclass(frozen=True)
class RatedSet:
    name: str
    scale: Scale
    photos: Photos
    groups: np.ndarray

    @classmethod
    def read(cls, name):
        rows = _table(name, "ratings.csv")
        ids = [row["photo"] for row in rows]
        tallies = [(row["photo"], float(row["mean"]), int(row["count"])) for row in rows]
        vectors = _vectors(name, ids, lambda photo: _path(name, photo).read_bytes())
        photos = Photos(ENGINE, fingerprint(ENGINE), ids, vectors, Votes.of(ids, tallies=tallies))
        groups = np.array([row.get("group", row["photo"]) for row in rows])
        return cls(name, SCALES[name], photos, groups)

    @property
    def consensus(self):
        return self.photos.votes.means

    def split(self, seed):
        """Training rows and test rows, with no group on both sides."""
        names, group = np.unique(self.groups, return_inverse=True)
        order = np.random.default_rng(seed).permutation(len(names))
        taken = np.cumsum(np.bincount(group)[order]) <= TEST_SHARE * len(group)
        is_test = np.isin(group, order[taken])
        return np.flatnonzero(~is_test), np.flatnonzero(is_test)

    def single_votes(self):
        rows = _table(self.name, "votes.csv")
        single = ((row["photo"], row["rater"], float(row["rating"])) for row in rows)
        return Votes.of(self.photos.ids, single)

    def spoiled_copies(self):
        """The rows of some photos, and their unrated copies by kind of damage."""
        rows = sample_rows(self.photos, SPOILED_PHOTOS)
        originals, copies = unrated(self.photos.take(rows)), {}
        for kind, strength in STRENGTHS.items():
            vectors = _vectors(
                f"{self.name}-{kind}-{strength}",
                originals.ids,
                lambda photo, how=(kind, strength): spoiled(_path(self.name, photo), *how),
            )
            ids = [f"{kind}/{photo}" for photo in originals.ids]
            copies[kind] = replace(originals, ids=ids, vectors=vectors)
        return rows, copies


def unrated(photos):
    return replace(photos, votes=Votes.of(photos.ids))


def _table(name, file):
    with (shared(name) / file).open(newline="") as lines:
        return list(csv.DictReader(lines))


def _path(name, photo):
    return shared(name) / "photos" / photo


@functools.cache
def _analyser():
    return Analyser(ENGINE)


def _vectors(name, ids, file_of):
    cached = cache_folder() / "accuracy" / fingerprint(ENGINE) / f"{name}-{len(ids)}.npy"
    if not cached.exists():
        analyse, photos = _analyser(), track(ids, name, console=Console(stderr=True))
        vectors = [analyse(file_of(photo)).vector for photo in photos]
        cached.parent.mkdir(parents=True, exist_ok=True)
        np.save(cached, vectors)
    return np.load(cached)
