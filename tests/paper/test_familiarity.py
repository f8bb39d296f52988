from dataclasses import replace

import numpy as np
import pytest

from photojury.features.paper.layout import signatures
from photojury.learning.paper import familiarity, fit
from photojury.learning.paper.matching import DistanceTable, Matcher
from photojury.options import Learning
from tests.paper.sites import SCALE, random_vectors, site


def plain_matching(one, other):
    left, right = one[:, 0].astype(float), other[:, 0].astype(float)
    gaps = np.linalg.norm(one[:, None, 1:] - other[None, :, 1:], axis=2)
    total = 0
    for i, j in sorted(np.ndindex(gaps.shape), key=gaps.__getitem__):
        matched = min(left[i], right[j])
        left[i] -= matched
        right[j] -= matched
        total += matched * gaps[i, j]
    return total


def f8_f9(model, photos):
    return np.array([[values["f8"], values["f9"]] for values in model.features(photos)])


def anchor_keys(model):
    return model.familiarity.anchor_keys.tolist()


@pytest.fixture
def few_anchors(monkeypatch):
    monkeypatch.setattr(familiarity, "MAX_ANCHORS", 30)


def test_the_closest_regions_are_matched_first_even_where_that_costs_more():
    one = np.array([[0.5, 0, 0, 0], [0.5, 3, 0, 0]])
    other = np.array([[0.25, 2, 0, 0], [0.75, 7, 0, 0]])
    assert Matcher(other[None]).distances(one) == pytest.approx([0.25 * 1 + 0.25 * 4 + 0.5 * 7])


def test_matching_many_at_once_is_matching_each():
    regions = signatures(random_vectors(40, most_regions=16))
    for one in regions[:8]:
        expected = [plain_matching(one, other) for other in regions]
        assert Matcher(regions).distances(one) == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_remembered_distances_are_the_fresh_ones_also_after_the_table_fills():
    regions, table = signatures(random_vectors(60)), DistanceTable(capacity=40)
    random = np.random.default_rng(0)
    for pool in (30, 30, 40, 60, 60, 60):
        photos, anchors = regions[random.choice(pool, 10)], regions[random.choice(pool, 25)]
        fresh = [Matcher(anchors).distances(one) for one in photos]
        assert np.array_equal(table.between(photos, anchors), fresh)


@pytest.mark.parametrize("count", [12, 130])
def test_f8_and_f9_are_mean_distances_to_the_nearest_other_photos(count):
    photos = site(count)
    own, *others = signatures(photos.vectors)
    nearest = sorted(plain_matching(own, other) for other in others)
    model = fit(photos, SCALE, Learning())
    expected = [np.mean(nearest[:20]), np.mean(nearest[:100])]
    assert f8_f9(model, photos)[0] == pytest.approx(expected, rel=1e-4)


@pytest.mark.usefixtures("few_anchors")
def test_anchors_are_chosen_by_the_hash_of_their_ids():
    photos = site(80)
    model = fit(photos.take(np.arange(80)[::-1]), SCALE, Learning())
    assert anchor_keys(model) == sorted(photos.keys.tolist())[:30]


@pytest.mark.usefixtures("few_anchors")
def test_a_full_set_is_frozen_and_only_new_photos_are_measured(monkeypatch):
    photos = site(80)
    first = fit(photos.take(np.arange(40)), SCALE, Learning())
    asked, between = [], DistanceTable.between

    def counting(table, regions, anchors):
        asked.append(len(regions))
        return between(table, regions, anchors)

    monkeypatch.setattr(DistanceTable, "between", counting)
    second = fit(photos, SCALE, Learning(), previous=first)
    assert sum(asked) == 40
    assert anchor_keys(second) == anchor_keys(first)
    assert np.array_equal(f8_f9(second, photos), f8_f9(first, photos))


@pytest.mark.usefixtures("few_anchors")
def test_a_set_that_is_not_full_or_has_lost_a_photo_is_chosen_anew():
    photos = site(80)
    small, full = (fit(photos.take(np.arange(count)), SCALE, Learning()) for count in (20, 40))
    rest = photos.take(np.flatnonzero(photos.keys != anchor_keys(full)[0]))
    fresh = fit(rest, SCALE, Learning())
    for previous in (small, full):
        assert fit(rest, SCALE, Learning(), previous).judge(rest) == fresh.judge(rest)


def test_a_replaced_photo_is_measured_again():
    photos = site(30)
    model = fit(photos, SCALE, Learning())
    replaced = replace(photos, vectors=random_vectors(30, seed=5))
    assert (f8_f9(model, replaced) != f8_f9(model, photos)).all()


def test_a_forgotten_photo_leaves_no_key_and_no_signature():
    photos = site(30)
    model = fit(photos, SCALE, Learning())
    traces = photos.keys[3].tobytes(), signatures(photos.vectors)[3].tobytes()

    def held(model):
        return [any(trace in a.tobytes() for a in model.arrays().values()) for trace in traces]

    assert held(model) == [True, True]
    assert held(model.forget([photos.ids[3]], ["a rater"])) == [False, False]
    assert all(np.isfinite(v.score) for v in model.forget(photos.ids, []).judge(photos))
