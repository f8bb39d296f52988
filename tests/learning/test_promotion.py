from dataclasses import replace

import numpy as np
import pytest

from photojury.learning.fitting import fit
from photojury.learning.promotion import compare
from photojury.units import Scale
from tests.learning.simulation import SCALE, Site, paper_site

OLD, NEW, ALL = range(700), range(700, 1000), range(1000)


@pytest.fixture(scope="module", params=["vision", "paper"])
def site(request):
    return Site(1000) if request.param == "vision" else paper_site(1000)


def rated(site, rows, taste=None):
    return site.photos(tallies=site.tallies(rows, taste=taste))


@pytest.fixture(scope="module")
def live(site):
    return fit(rated(site, OLD), SCALE)


def test_more_of_the_same_ratings_go_live(site, live):
    photos = rated(site, ALL)
    comparison = compare(fit(photos, SCALE), live, photos)
    assert not comparison.clearly_worse
    assert comparison.figures["photos"] == 1000
    assert comparison.words.startswith("Not clearly worse")


def test_a_model_of_scrambled_ratings_is_held_back(site, live):
    scrambled = fit(rated(site, ALL, site.random.permutation(site.consensus)), SCALE)
    comparison = compare(scrambled, live, rated(site, ALL))
    assert comparison.clearly_worse
    assert comparison.figures["new_srcc"] < 0.4 < comparison.figures["live_srcc"]
    assert comparison.words.startswith("Clearly worse")


def test_a_model_that_ranks_well_but_misplaces_every_score_is_held_back(site, live):
    shifted = fit(rated(site, OLD, site.consensus - 1.5), SCALE)
    assert compare(shifted, live, rated(site, ALL)).clearly_worse


@pytest.mark.parametrize("change", ["other subjects", "reversed", "harsher", "no pattern"])
def test_a_real_change_of_taste_goes_live(site, live, change):
    taste = {
        "other subjects": site.other_taste,
        "reversed": 8 - site.consensus,
        "harsher": site.consensus - 1.5,
        "no pattern": np.random.default_rng(1).uniform(1, 7, 1000),
    }[change]
    photos = rated(site, ALL, taste)
    assert not compare(fit(photos, SCALE), live, photos).clearly_worse


def test_memorising_noise_earns_a_model_nothing():
    site = Site(300, width=700)
    live = fit(rated(site, range(300)), SCALE)
    photos = rated(site, range(300), site.consensus + site.random.normal(0, 2.5, 300))
    figures = compare(fit(photos, SCALE), live, photos).figures
    assert figures["new_srcc"] < figures["live_srcc"]


def test_chance_seldom_holds_a_good_model_back():
    held = 0
    for seed in range(30):
        site = Site(90, seed=seed)
        ballots = site.ballots(range(90), each=1)
        live, photos = fit(site.photos(ballots[:60]), SCALE), site.photos(ballots)
        held += compare(fit(photos, SCALE), live, photos).clearly_worse
    assert held <= 1


def test_where_there_is_no_fair_test_the_live_model_gives_way():
    site = Site(300)
    photos = rated(site, range(300))
    good, bad = fit(photos, SCALE), fit(rated(site, range(300), site.other_taste), SCALE)
    assert compare(bad, good, photos).clearly_worse
    for live, tested, reason in [
        (fit(rated(site, range(20)), SCALE), photos, "knows only 20 rated photos"),
        (good, rated(site, range(5)), "only 5 rated photos"),
        (fit(replace(photos, fingerprint="other"), SCALE), photos, "different vectors"),
        (fit(photos, Scale(0, 10)), photos, "scale has changed"),
    ]:
        comparison = compare(bad, live, tested)
        assert not comparison.clearly_worse
        assert reason in comparison.words
