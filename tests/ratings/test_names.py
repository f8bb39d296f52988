import pytest

from photojury.ratings import Ratings
from photojury.units import Scale


def rated(*names):
    return Ratings(Scale(1, 9), [(name, "ann", row + 1) for row, name in enumerate(names)])


@pytest.mark.parametrize(
    ("name", "photo"),
    [
        ("IMG_1.jpg", "IMG_1.JPG"),
        ("img_1", "IMG_1.JPG"),
        ("v1.2", "v1.2.png"),
        ("Café.jpg", "Cafe\u0301.jpg"),
        ("café.jpg", "caf\\xe9.jpg"),
        ("my\xa0cat.jpg", "my cat.jpg"),
        (".\\trip\\a.jpg", "trip/a.jpg"),
        ("a", "trip/a.jpg"),
        ("C:\\Photos\\trip\\a.jpg", "trip/a.jpg"),
    ],
)
def test_a_name_matches_where_that_is_unambiguous(name, photo):
    matched = rated(name).matched([photo, "other.jpg"])
    assert (matched.single, matched.problems) == ([(photo, "ann", 1)], [])


def test_the_exact_name_comes_first():
    matched = rated("A.jpg", "a.jpg").matched(["a.jpg", "A.jpg", "x/a.jpg"])
    assert matched.single == [("A.jpg", "ann", 1), ("a.jpg", "ann", 2)]


def test_an_ambiguous_name_is_never_guessed():
    matched = rated("a", "b").matched(["a.jpg", "a.png", "b.jpg"])
    assert (matched.single, matched.unmatched) == ([("b.jpg", "ann", 2)], {"a": 1})
    assert "'a' could be 'a.jpg' or 'a.png'" in matched.problems[0]


def test_another_folder_or_format_is_another_photo():
    matched = rated("ann/1.jpg", "bob/2.jpg", "3.png").matched(["ann/1.jpg", "ann/2.jpg", "3.jpg"])
    assert list(matched.unmatched) == ["bob/2.jpg", "3.png"]
    assert "no photo matches 2 ratings, for 'bob/2.jpg', '3.png'" in matched.problems[0]


def test_two_spellings_of_one_photo_leave_the_raters_last_vote():
    assert rated("a.jpg", "A").matched(["a.jpg"]).single == [("a.jpg", "ann", 2)]


def test_tallies_and_groups_follow():
    ratings = Ratings(Scale(1, 7), tallies=[("A", 3.5, 2)], groups={"A": "x"}).matched(["a.jpg"])
    assert (ratings.tallies, ratings.groups) == ([("a.jpg", 3.5, 2)], {"a.jpg": "x"})
