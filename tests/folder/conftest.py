import shutil

import pytest

from tests.folder.pictures import draw


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """40 rated pictures, 8 unrated ones, a copy and an empty file, with simulated votes."""
    site = tmp_path_factory.mktemp("site")
    votes = ["photo,rater,rating"]
    for number in range(40):
        draw(site / "photos" / "rated" / f"{number}.jpg", number, 0.15 + 0.7 * number / 39)
        rating = 1 + 6 * number / 39
        votes += [f"rated/{number}.jpg,{rater},{rating:.2f}" for rater in ("ann", "bob", "eve")]
        votes += [f"rated/{number}.jpg,contrary,{8 - rating:.2f}"]
    for number in range(8):
        draw(site / "photos" / "new" / f"{number}.jpg", 100 + number, 0.15 + 0.1 * number)
    shutil.copy(site / "photos" / "rated" / "39.jpg", site / "photos" / "=<b>[red]copy.jpg")
    (site / "photos" / "empty.jpg").touch()
    (site / "votes.csv").write_text("\n".join([*votes, "gone.jpg,ann,3", "rated/1.jpg,joe,x"]))
    return site
