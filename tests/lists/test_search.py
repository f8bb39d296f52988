import numpy as np
import pytest

from photojury.errors import BadInput
from photojury.lists.search import rerank
from photojury.lists.taste import Taste
from photojury.units import Scale
from tests.lists.builders import photo, subject

QUALITY = {"apt": 2, "both": 6, "pretty": 7}
RESULTS = [("apt", 1.0), ("unknown", 0.9), ("both", 0.8), ("pretty", 0.0)]


def order(results, weight):
    return [ranked.id for ranked in rerank(results, QUALITY, weight, Scale(1, 7))]


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (500, -900), (1e-9, 0), (1.7e308, 0)])
def test_the_weight_moves_known_photos_on_any_scale_of_relevance(factor, offset):
    results = [(name, relevance * factor + offset) for name, relevance in RESULTS]
    assert order(results, 0) == ["apt", "unknown", "both", "pretty"]
    assert order(results, 0.5) == ["both", "unknown", "apt", "pretty"]
    assert order(results, 1) == ["pretty", "unknown", "both", "apt"]


def test_equal_relevance_leaves_it_to_quality():
    assert order([("apt", 3), ("pretty", 3)], 0.1) == ["pretty", "apt"]
    assert order([], 0.5) == []


def test_bad_numbers_are_named():
    with pytest.raises(BadInput, match="weight is 2"):
        order(RESULTS, 2)
    with pytest.raises(BadInput, match="'apt' is nan"):
        order([("apt", float("nan"))], 0.5)


def cat_lovers_margin(votes, unit=1):
    """By how much a cat outdoes a dog that the consensus prefers by 1."""
    pair = [
        photo("cat", 4 * unit, embedding=subject("cat")),
        photo("dog", 5 * unit, embedding=subject("dog")),
    ]
    cat, dog = Taste.learn(pair * votes, [6 * unit, 4 * unit] * votes).scores(pair)
    return (cat - dog) / unit


def test_taste_grows_out_of_the_consensus():
    margins = [cat_lovers_margin(votes) for votes in (0, 1, 3, 30)]
    assert margins == sorted(margins)
    assert (margins[0], margins[-1]) == (-1, pytest.approx(2, abs=0.1))
    assert cat_lovers_margin(3, unit=100) == pytest.approx(margins[2])


def test_a_harsh_rater_keeps_the_order_of_the_consensus():
    photos = [photo(str(n), score) for n, score in enumerate(np.linspace(3, 7, 21))]
    taste = Taste.learn(photos[::2], [p.verdict.score - 2 for p in photos[::2]])
    assert taste.scores(photos) == pytest.approx(np.linspace(1, 5, 21), abs=0.4)
