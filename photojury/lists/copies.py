"""Surplus copies: files that can go because a kept photo has all that they have."""

from collections.abc import Callable, Mapping, Sequence

from photojury.lists.candidate import Candidate
from photojury.lists.duplicates import Thumbnails
from photojury.lists.reencoding import supersedes

_KEEPERS_TRIED = 16


def adds_nothing(
    *,
    votes: int,
    ballots: Mapping[int, float],
    favourites: int,
    keeper_ballots: Mapping[int, float],
) -> bool:
    """Whether a copy has no votes or favourites that its keeper lacks.

    Favourites and tallied votes have no names, so none of them can be shown to be the keeper's too.
    """
    return not favourites and votes <= len(ballots) and ballots.items() <= keeper_ballots.items()


def keepers(
    photos: Sequence[Candidate], must_stay: Callable[[Candidate], bool]
) -> dict[str, Candidate]:
    """The keeper of each surplus copy among one owner's photos. No keeper is itself surplus."""
    jpegs = {photo.traits.pixels for photo in photos if photo.traits.jpeg_quality}
    photos = sorted(photos, key=lambda photo: _precedence(photo, must_stay(photo), jpegs))
    keeper_of: dict[int, int] = {}
    kept_near: dict[int, list[int]] = {}
    for row, earlier in Thumbnails(photos).earlier_alike().items():
        copy = photos[row]
        around = {kept for other in earlier for kept in kept_near.get(other, ())}
        around.update(other for other in earlier if other not in keeper_of)
        ranked = sorted(around)
        kept_near[row] = ranked[:1] + ranked[1:][-_KEEPERS_TRIED:]
        able = [kept for kept in kept_near[row] if _stands_in(photos[kept], copy)]
        if able and not must_stay(copy):
            # No able keeper was shown to have more detail than another, so bulk is no merit.
            keeper_of[row] = min(
                able, key=lambda kept: (photos[kept].content != copy.content, photos[kept].bytes)
            )
    return {photos[copy].id: photos[keeper] for copy, keeper in keeper_of.items()}


def _precedence(photo: Candidate, must_stay: bool, jpegs: set[int]) -> tuple[float | str, ...]:
    """Whatever could supersede a photo sorts before it.

    Among equal files the first is the one that stays anyway, is seen, is voted on, or came first.
    """
    traits = photo.traits
    return (
        -traits.width * traits.height,
        not traits.jpeg_quality and traits.pixels in jpegs,
        -photo.bytes,
        photo.from_preview,
        not photo.public,
        not must_stay,
        -photo.favourites,
        -photo.verdict.votes,
        photo.uploaded_at.timestamp() if photo.uploaded_at and not photo.imported else 0,
        len(photo.id),
        photo.id,
    )


def _stands_in(keeper: Candidate, copy: Candidate) -> bool:
    return (
        (keeper.public or not copy.public)
        and adds_nothing(
            votes=copy.verdict.votes,
            ballots=copy.ballots,
            favourites=copy.favourites,
            keeper_ballots=keeper.ballots,
        )
        and supersedes(keeper, copy)
    )
