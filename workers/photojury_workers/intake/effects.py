"""What each event does. Any order of the same events, with any repeats, ends in the same state."""

import time
from collections.abc import Sequence

from pydantic import BaseModel

from photojury_producer import events
from photojury_producer.events import Event
from photojury_workers.store import consequences, stamps
from photojury_workers.store.changeset import Changeset
from photojury_workers.store.records import Photo, Record

_PHOTO_FIELDS = ("public", "album", "favourites", "protected", "pinned", "blocked")
_USER_FIELDS = ("ignore_votes", "never_feature")


def apply(changes: Changeset, batch: Sequence[Event]) -> None:
    _open_records(changes, [event.data for event in batch])
    photos, users = changes.photos, changes.users
    for event in batch:
        stamp = stamps.stamp_of(event)
        match data := event.data:
            case events.PhotoRated():
                changes.vote(photos.named(data.photo), users.named(data.rater), data.rating, stamp)
            case events.PhotoUploaded():
                _upload(changes, event, data, stamp)
            case events.PhotoUpdated():
                _update(photos.named(data.photo), data, _PHOTO_FIELDS, stamp)
            case events.PhotoDeleted():
                photos.named(data.photo).delete(stamps.moment(stamp))
            case events.PhotoTallied():
                tally = {"tally_mean": float(data.mean or 0), "tally_count": data.count}
                photos.named(data.photo).set("tally", stamp, **tally)
            case events.QuotaSet():
                _set_quota(changes, data, stamp)
            case events.UserUpdated():
                _update(users.named(data.user), data, _USER_FIELDS, stamp)
            case events.UserDeleted():
                _delete_user(changes, data.user, stamp)


def _open_records(changes: Changeset, payloads: Sequence[events.Payload]) -> None:
    """Load all that the batch names, in three queries."""
    named = [vars(payload) for payload in payloads]
    changes.photos.open({data["photo"]: None for data in named if "photo" in data})
    changes.users.open(
        {data[role]: None for role in ("owner", "rater", "user") for data in named if role in data}
    )
    changes.open_votes(
        {
            (changes.photos.named(data["photo"]).key, changes.users.named(data["rater"]).key)
            for data in named
            if "rater" in data
        }
    )


def _update(record: Record, data: BaseModel, fields: Sequence[str], stamp: str) -> None:
    for field in data.model_fields_set.intersection(fields):
        record.set(field, stamp, **{field: getattr(data, field)})


def _upload(changes: Changeset, event: Event, data: events.PhotoUploaded, stamp: str) -> None:
    photo, owner = changes.photos.named(data.photo), changes.users.named(data.owner)
    owner.take("upload", stamps.moment(stamp))
    if not owner.gone:
        owner.id = data.owner

    fields: Sequence[str] = _PHOTO_FIELDS
    if event.source == events.NOTIFICATION_SOURCE:
        # A bucket knows nothing of privacy, so its word is only a default for a new photo.
        fields = [field for field in fields if field != "public"]
        if not photo.present and photo.stamp("public") is None:
            photo.public = data.public
    _update(photo, data, fields, stamp)

    imported = stamp == stamps.IMPORTED
    uploaded_at = (data.uploaded_at or event.time).timestamp()
    photo.first_uploaded_at = min(uploaded_at, _or(photo.first_uploaded_at, uploaded_at))
    if imported and data.uploaded_at is None:
        uploaded_at = _or(photo.uploaded_at, time.time())
    repeated = photo.stamp("upload") == stamp
    if photo.take("upload", stamp):
        if not _same_file(photo, data, surely=repeated):
            photo.bytes = data.bytes
            changes.extract(photo)
        photo.id, photo.owner, photo.uploaded_at = data.photo, owner.key, uploaded_at
        photo.uri, photo.preview_uri, photo.revision = data.uri, data.preview_uri, data.revision
        photo.stated_bytes, photo.backfill, photo.imported = data.bytes, data.backfill, imported
        photo.go_with(owner)
    if photo.voided is not None:
        photo.delete(photo.voided)


def _same_file(photo: Photo, data: events.PhotoUploaded, *, surely: bool) -> bool:
    """Without a revision, a new event for the same address may mean that the file was replaced."""
    known = photo.uri, photo.preview_uri, photo.revision, photo.stated_bytes
    told = data.uri, data.preview_uri, data.revision, data.bytes
    return known == told and (surely or data.revision is not None)


def _or(seconds: float | None, otherwise: float) -> float:
    return otherwise if seconds is None else seconds


def _set_quota(changes: Changeset, data: events.QuotaSet, stamp: str) -> None:
    owner = changes.users.named(data.owner)
    owner.set("quota", stamp, quota=data.bytes, has_quota=True)
    if data.used is not None:
        owner.set("used", stamp, used=data.used)
    if not owner.gone:
        owner.id = data.owner


def _delete_user(changes: Changeset, name: str, stamp: str) -> None:
    user = changes.users.named(name)
    before = user.voided
    user.void(stamps.moment(stamp))
    if user.voided == before:
        return
    if user.gone:
        user.id = None
    for photo in changes.photos_of(user):
        photo.go_with(user)
    consequences.note_erasures(changes.connection, "user", [name])
