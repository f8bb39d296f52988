"""A small made-up community, from the pictures that come with scikit-image."""

import csv
import random
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageEnhance, ImageFilter

NOTICE = (
    "This is a demonstration: the pictures come with scikit-image, and their owners and votes "
    "are simulated."
)
QUOTA = 500_000
"""Bytes for each owner: less than they use, so that there are elimination lists to see."""

# Each owner's pictures, with the rating from 1 to 7 around which the simulated votes fall.
_ALBUMS = {
    "home": {"chelsea.png": 6.3, "coffee.png": 6.1, "clock_motion.png": 2.2, "page.png": 2.0},
    "space": {"astronaut.png": 6.0, "rocket.jpg": 6.2, "hubble_deep_field.jpg": 5.6, "moon.png": 3},
    "street": {"motorcycle_left.png": 5.7, "camera.png": 5.2, "brick.png": 3.3, "text.png": 2.1},
    "studies": {"coins.png": 4.2, "grass.png": 3.6, "gravel.png": 3.4, "ihc.png": 4.0},
}
_DETAILS = {"left": (0, 0.2, 0.6, 0.8), "right": (0.4, 0.1, 1, 0.7), "low": (0.2, 0.4, 0.8, 1)}
_FAULTS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(picture.width / 70)),
    "dark": lambda picture: ImageEnhance.Brightness(picture).enhance(0.15),
    "overexposed": lambda picture: ImageEnhance.Brightness(picture).enhance(3.5),
}
_RATERS = [f"rater-{number}" for number in range(1, 25)]
_SOUND = 5
_UNRATED_SHARE = 0.15


class _Shot(NamedTuple):
    name: str
    picture: Image.Image
    merit: float


def make(folder: Path) -> tuple[Path, Path]:
    """Write the photos and their ratings, the same each time, and return where they are."""
    photos, ratings = folder / "photos", folder / "simulated-votes.csv"
    if ratings.exists():  # it is written last
        return photos, ratings
    chance = random.Random(0)
    votes: list[tuple[str, str, int]] = []
    for owner, album in _ALBUMS.items():
        (photos / owner).mkdir(parents=True, exist_ok=True)
        for file, merit in album.items():
            for shot in _shots(file, merit):
                photo = f"{owner}/{shot.name}.jpg"
                shot.picture.save(photos / photo, quality=90)
                votes += ((photo, *vote) for vote in _votes(shot.merit, chance))
    with ratings.open("w", newline="") as table:
        csv.writer(table).writerows([("photo", "rater", "rating"), *votes])
    return photos, ratings


def _shots(file: str, merit: float) -> Iterator[_Shot]:
    """The picture and details of it; of a sound one, also a duplicate and spoiled copies."""
    with files("skimage.data").joinpath(file).open("rb") as source:
        picture = Image.open(source).convert("RGB")
    name, (width, height) = Path(file).stem, picture.size
    yield _Shot(name, picture, merit)
    for part, (left, top, right, bottom) in _DETAILS.items():
        detail = picture.crop((left * width, top * height, right * width, bottom * height))
        yield _Shot(f"{name}-{part}", detail, merit - 0.6)
    if merit >= _SOUND:
        yield _Shot(f"{name}-copy", picture, merit)
        for fault, spoil in _FAULTS.items():
            yield _Shot(f"{name}-{fault}", spoil(picture), merit - 4)


def _votes(merit: float, chance: random.Random) -> Iterator[tuple[str, int]]:
    if chance.random() >= _UNRATED_SHARE:
        for rater in chance.sample(_RATERS, chance.randint(2, 12)):
            yield rater, min(7, max(1, round(chance.gauss(merit, 0.9))))
