import csv
from statistics import mean

from photojury_app import demo


def test_the_demonstration_has_something_for_every_list(tmp_path):
    photos, ratings = demo.make(tmp_path)
    with ratings.open() as table:
        votes = list(csv.DictReader(table))

    def mean_rating(ending):
        return mean(int(vote["rating"]) for vote in votes if vote["photo"].endswith(ending))

    names = {path.relative_to(photos).as_posix() for path in photos.rglob("*.jpg")}
    assert {vote["photo"] for vote in votes} < names
    assert mean_rating("-copy.jpg") > mean_rating("-blurred.jpg") + 3
    for owner in photos.iterdir():
        assert sum(photo.stat().st_size for photo in owner.iterdir()) > demo.QUOTA


def test_making_it_again_changes_no_file(tmp_path):
    def times():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    made, before = demo.make(tmp_path), times()
    assert (demo.make(tmp_path), times()) == (made, before)
