"""Simulated sites: random `paper` vectors, with ratings that follow the first feature."""

import numpy as np

from photojury.features.paper.layout import MAX_REGIONS, STORED_NAMES, pack
from photojury.options import Engine
from photojury.photos import Photos, Votes
from photojury.units import Scale

SCALE = Scale(1, 7)


def random_vectors(count, seed=0, most_regions=4):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, min(most_regions, MAX_REGIONS) + 1, count)
    return np.array(
        [
            pack(
                random.random(len(STORED_NAMES)),
                random.dirichlet(np.ones(size)),
                random.normal(0, 30, (size, 3)),
            )
            for size in sizes
        ]
    )


def photos_of(vectors, means=(), counts=None, single=(), prefix="photo"):
    ids = [f"{prefix}-{number}" for number in range(len(vectors))]
    tallies = zip(ids, means, np.ones(len(ids)) if counts is None else counts, strict=False)
    return Photos(Engine("paper"), "paper-test", ids, vectors, Votes.of(ids, single, tallies))


def site(count, seed=0, prefix="photo"):
    vectors = random_vectors(count, seed)
    random = np.random.default_rng([seed, 1])
    means = 2 + 4 * vectors[:, 0] + random.normal(0, 0.2, count)
    return photos_of(vectors, means, random.integers(1, 20, count), prefix=prefix)
