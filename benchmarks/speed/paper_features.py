"""From a 500x400 JPEG to the `paper` engine's features, counted in plain decodes of that file."""

import io
import time

import numpy as np
from PIL import Image

from benchmarks import DATA
from benchmarks.speed.rows import Row, side_by_side


def measure(quick):
    from photojury.decoding import decode
    from photojury.features.paper import PaperExtractor
    from photojury.learning.paper.familiarity import MAX_ANCHORS

    extractor = PaperExtractor()
    paths = sorted((DATA / "oasis" / "photos").iterdir())
    files = [path.read_bytes() for path in paths[:: 32 if quick else 8]]

    def picture(data):
        return decode(data, long_side=extractor.long_side)

    rounds = 3 if quick else 7
    vectors = np.array([extractor.vector(picture(path.read_bytes())) for path in paths[::2]])
    # The time depends on how many regions the anchors have, so they are real photos', repeated.
    # Each round gets its own, or it would find its distances remembered from the one before.
    anchor_sets = iter([_anchors(vectors, MAX_ANCHORS, seed) for seed in range(rounds)])
    keys = np.arange(MAX_ANCHORS, MAX_ANCHORS + len(files), dtype=np.uint64)

    def plain():
        for data in files:
            Image.open(io.BytesIO(data)).load()

    def stored():
        return np.array([extractor.vector(picture(data)) for data in files])

    def whole():
        next(anchor_sets).features(keys, stored())

    times = side_by_side(plain, stored, whole, rounds=rounds, clock=time.process_time)
    one_decode, without, with_anchors = (seconds / len(files) for seconds in times)
    beside = "one plain Pillow decode"
    yield Row(
        "File to 56 features, `paper`, 500x400",
        beside,
        with_anchors,
        one_decode,
        at_most=7,
        note=f"f8 and f9 against {MAX_ANCHORS:,} anchors, a batch of {len(files)} at once",
    )
    yield Row("The same without f8 and f9", beside, without, one_decode, note="what is stored")


def _anchors(vectors, count, seed):
    from photojury.features.paper.layout import signatures
    from photojury.learning.paper.familiarity import Familiarity

    anchors = np.resize(signatures(vectors), (count, *signatures(vectors).shape[1:]))
    anchors[:, :, 1:] += np.random.default_rng(seed).normal(0, 0.5, anchors[:, :, 1:].shape)
    return Familiarity(np.arange(count, dtype=np.uint64), anchors)
