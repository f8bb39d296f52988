"""How the service differs from a full export of the site."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from photojury_producer import events as kinds
from photojury_producer.answers import StoredPhoto
from photojury_producer.events import Event

_COMPARED = {"owner", "public", "bytes", "album", "favourites", "protected", "pinned", "blocked"}
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Difference:
    photo: str
    field: str
    site: object
    service: object


@dataclass
class Reconciliation:
    agreeing: int = 0
    missing: list[str] = field(default_factory=list)
    """On the site, and unknown to the service."""
    extra: list[str] = field(default_factory=list)
    """In the service, and not on the site."""
    different: list[Difference] = field(default_factory=list)

    @property
    def agrees(self) -> bool:
        return not (self.missing or self.extra or self.different)


def reconcile(
    export: Iterable[Event], stored: Iterable[StoredPhoto], unstated: Collection[str] = ()
) -> Reconciliation:
    """Compare the fields that the export states, less those named in `unstated`."""
    expected = _final_state(export)
    found = Reconciliation()
    for photo in stored:
        if (stated := expected.pop(photo.id, None)) is None:
            found.extra.append(photo.id)
            continue
        differences = [
            Difference(photo.id, name, value, getattr(photo, name))
            for name, value in sorted(stated.items())
            if name not in unstated and value != getattr(photo, name)
        ]
        found.different += differences
        found.agreeing += not differences
    found.missing = sorted(expected)
    found.extra.sort()
    return found


@dataclass
class _Exported:
    stated: dict[str, Any] = field(default_factory=dict)
    uploaded: datetime = _NEVER
    tallied: datetime = _NEVER
    tally: int = 0
    voted: dict[str, datetime] = field(default_factory=dict)


def _final_state(export: Iterable[Event]) -> dict[str, dict[str, Any]]:
    """What each photo should be like once the events are played in their order."""
    photos: dict[str, _Exported] = defaultdict(_Exported)
    ignored: dict[str, bool] = {}
    erased: dict[str, datetime] = {}
    for event in sorted(export, key=lambda event: (event.time, event.source, event.id)):
        match data := event.data:
            case kinds.PhotoUploaded() | kinds.PhotoUpdated():
                photo = photos[data.photo]
                photo.stated |= data.model_dump(include=_COMPARED, exclude_unset=True)
                if isinstance(data, kinds.PhotoUploaded):
                    photo.uploaded = event.time
                    if data.bytes is None:  # the service measures the file
                        photo.stated.pop("bytes", None)
            case kinds.PhotoDeleted():
                photos.pop(data.photo, None)
            case kinds.PhotoRated():
                photos[data.photo].voted[data.rater] = _NEVER if data.rating is None else event.time
            case kinds.PhotoTallied():
                photos[data.photo].tallied, photos[data.photo].tally = event.time, data.count
            case kinds.UserUpdated(ignore_votes=bool(ignore)):
                ignored[data.user] = ignore
            case kinds.UserDeleted():
                erased[data.user] = event.time

    states_votes = any(photo.voted or photo.tallied > _NEVER for photo in photos.values())
    final = {}
    for name, photo in photos.items():
        owner = photo.stated.get("owner", "")
        if photo.uploaded > erased.get(owner, _NEVER):
            votes = photo.tally + sum(
                time > max(photo.tallied, erased.get(rater, _NEVER))
                for rater, time in photo.voted.items()
                if rater != owner and not ignored.get(rater)
            )
            final[name] = photo.stated | {"votes": votes} if states_votes else photo.stated
    return final
