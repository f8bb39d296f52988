"""One photo with its verdict and its standing on each list, and pages of all of them."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from photojury.lists import elimination, front_page, reasons
from photojury.lists.places import OUTRANKED
from photojury.lists.results import Exclusion
from photojury_producer import answers
from photojury_producer.answers import ListedPhoto, PhotoPage, PhotoState, Standing, StoredPhoto
from photojury_workers.candidates import Judge
from photojury_workers.lists import reading, versions
from photojury_workers.lists.versions import ListVersion
from photojury_workers.queries import lookup, published
from photojury_workers.service import Service
from photojury_workers.settings import Settings
from photojury_workers.store import bulk, rows, tables
from photojury_workers.store.records import Photo, User


def explain(service: Service, name: str) -> answers.Photo:
    settings = service.settings
    with service.database.reading() as connection:
        photo = lookup.photo(connection, name)
        owner = lookup.owner_of(connection, photo)
        facts: dict[str, Any] = {"id": name, "owner": owner.id, "public": photo.public}
        facts |= {"state": photo.state, "votes": photo.votes, "reason": photo.reason}
        live = service.live_model(connection)
        if live is None or not (judged := list(Judge(connection, live).candidates([photo.key]))):
            why = "There is no model yet." if photo.state == "ready" else "It has no score."
            unjudged = Standing(listed=False, reason=why)
            front_pages = dict.fromkeys(settings.feeds, unjudged)
            return answers.Photo(**facts, front_pages=front_pages, elimination=unjudged)

        candidate, summary, now = judged[0], live.model.summary, datetime.now(UTC)
        front_pages = {}
        for feed_name, feed in settings.feeds.items():
            on_feed = Judge(connection, live, feed_name).with_showings(photo.key, candidate)
            barred = front_page.why_not(on_feed, feed, now)
            front_pages[feed_name] = _on_front_page(connection, settings, feed_name, photo, barred)
        spared = elimination.why_not(candidate, settings.elimination, summary, now)
        return answers.Photo(
            **facts | asdict(candidate.verdict) | {"reason": reasons.describe(candidate, summary)},
            model=live.number,
            calibrated=summary.calibrated,
            front_pages=front_pages,
            elimination=_on_elimination(connection, settings, owner, photo, spared),
        )


def _on_front_page(
    connection: sa.Connection, settings: Settings, feed: str, photo: Photo, barred: Exclusion | None
) -> Standing:
    if (page := versions.current(connection, "front_page", feed)) is None:
        return Standing(listed=False, reason=barred.words if barred else "There is no page yet.")
    listed = _has_entry(connection, page, photo)
    entries = reading.front_page(connection, settings, page).photos if listed else []
    late = (photo.uploaded_at or 0) > page.created_at
    otherwise = "It came after the page was chosen." if late else OUTRANKED.words
    return _standing(connection, page, entries, photo, barred, otherwise)


def _on_elimination(
    connection: sa.Connection,
    settings: Settings,
    owner: User,
    photo: Photo,
    spared: Exclusion | None,
) -> Standing:
    stored = versions.current(connection, "elimination", str(owner.key))
    if stored is None or not owner.over:
        return Standing(listed=False, reason=published.why_no_list(owner))
    listed = _has_entry(connection, stored, photo)
    entries = reading.elimination(connection, settings, stored).photos if listed else []
    return _standing(connection, stored, entries, photo, spared, elimination.NOT_NEEDED.words)


def _has_entry(connection: sa.Connection, stored: ListVersion, photo: Photo) -> bool:
    entry = (tables.entries.c.list == stored.version) & (tables.entries.c.photo == photo.key)
    return bool(connection.scalar(sa.select(sa.exists().where(entry))))


def _standing(
    connection: sa.Connection,
    stored: ListVersion,
    entries: Iterable[ListedPhoto],
    photo: Photo,
    own_rule: Exclusion | None,
    otherwise: str,
) -> Standing:
    for entry in entries:
        if entry.id == photo.id:
            return Standing(listed=True, reason=entry.reason)
    exclusions = tables.exclusions
    query = sa.select(exclusions.c.words).where(
        exclusions.c.list == stored.version, exclusions.c.photo == photo.key
    )
    passed_over = connection.scalar(query)
    return Standing(listed=False, reason=own_rule.words if own_rule else passed_over or otherwise)


def page(
    service: Service, after: int = 0, limit: int = 1000, state: PhotoState | None = None
) -> PhotoPage:
    photos = tables.photos
    in_state = photos.c.state != "absent"
    if state:
        in_state = (bulk.unindexed(photos.c.state) if state == "ready" else photos.c.state) == state
    query = rows.select(Photo, photos).where(photos.c.key > after, in_state).order_by(photos.c.key)
    with service.database.reading() as connection:
        found = [Photo(*row) for row in connection.execute(query.limit(limit))]
        owners = rows.by_key(connection, User, tables.users, {photo.owner for photo in found})
    told = [field for field in StoredPhoto.model_fields if field != "owner"]
    return PhotoPage(
        photos=[
            StoredPhoto(
                owner=owners[photo.owner or 0].id,
                **{field: getattr(photo, field) for field in told},
            )
            for photo in found
        ],
        next=found[-1].key if len(found) == limit else None,
    )
