from photojury.lists import votes_wanted
from tests.lists.builders import VISION, ids, photo, verdict


def test_doubt_at_the_border_of_the_top_is_asked_about_first():
    photos = [
        photo("safely in", 7),
        photo("settled", verdict=verdict(5.55, votes=200, deviation=0.1)),
        photo("open", 5.4),
        photo("hopeless", 1),
        photo("private", 5.5, public=False),
    ]
    wanted = votes_wanted.choose(iter(photos), 2, VISION, top=2)
    assert ids(wanted)[0] == "open"
    assert wanted.entries[0].reason.endswith("from 4.6 to 6.2. The best 2 start at 5.5.")
    assert wanted.left_out == {"outranked": 2, "private": 1}


def test_many_votes_settle_a_photo_even_where_its_interval_ignores_them():
    photos = [photo("a", 5, votes=300), photo("b", 5.2, votes=1)]
    assert ids(votes_wanted.choose(photos, 1, VISION)) == ["b"]


def test_an_empty_site_wants_nothing():
    assert votes_wanted.choose([], 5, VISION).entries == []
