"""Surplus copies: files that can go because a kept photo shows all that they show.

A wrong call here loses a photo whatever its score, so every doubt counts against the call.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from photojury.features.traits import Traits
from photojury.lists.candidate import Candidate
from photojury.lists.duplicates import Thumbnails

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


def supersedes(keeper: Candidate, copy: Candidate) -> bool:
    """Whether `copy` is the same file as `keeper`, or a smaller re-encoding of it."""
    if keeper.from_preview or copy.from_preview:
        return False  # a RAW file and its JPEG, or two stand-ins, may share a preview
    return keeper.content == copy.content or _reencodes(keeper.traits, copy.traits)


def keepers(
    photos: Sequence[Candidate], must_stay: Callable[[Candidate], bool]
) -> dict[str, Candidate]:
    """The keeper of each surplus copy among one owner's photos. No keeper is itself surplus."""
    photos = sorted(photos, key=lambda photo: _precedence(photo, must_stay(photo)))
    keeper_of: dict[int, int] = {}
    tried_for: dict[int, list[int]] = {}
    for row, earlier in Thumbnails(photos).earlier_alike().items():
        copy = photos[row]
        around = {keeper_of.get(other, other) for other in earlier}
        around.update(kept for other in earlier for kept in tried_for.get(other, ()))
        tried_for[row] = sorted(around)[-_KEEPERS_TRIED:]
        able = [kept for kept in tried_for[row] if _stands_in(photos[kept], copy)]
        if able and not must_stay(copy):
            # Neither of two able keepers has more detail than the other, so bulk is no merit.
            keeper_of[row] = min(
                able, key=lambda kept: (photos[kept].content != copy.content, photos[kept].bytes)
            )
    return {photos[copy].id: photos[keeper] for copy, keeper in keeper_of.items()}


def _precedence(photo: Candidate, must_stay: bool) -> tuple[object, ...]:
    """Most detail first. Among equals: the one that stays anyway, is seen, voted on, older."""
    return (
        -photo.traits.width * photo.traits.height,
        -_quality(photo.traits),
        not photo.traits.moment,
        -photo.bytes,
        not must_stay,
        not photo.public,
        -photo.verdict.votes,
        photo.uploaded_at.timestamp() if photo.uploaded_at else 0,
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


def _quality(traits: Traits) -> int:
    return traits.jpeg_quality or 101


def _reencodes(keeper: Traits, copy: Traits) -> bool:
    smaller = copy.width < keeper.width or _quality(copy) < _quality(keeper)
    gap = np.frombuffer(keeper.luma, np.uint8).astype(int) - np.frombuffer(copy.luma, np.uint8)
    return bool(smaller and np.abs(gap).max() <= 2)
