"""Finding a photo, an owner or a feed by name, or saying that there is none."""

import sqlalchemy as sa

from photojury.lists.rules import Feed
from photojury_workers.errors import NotFound
from photojury_workers.settings import Settings, suggestion
from photojury_workers.store import rows
from photojury_workers.store.records import Photo, User
from photojury_workers.store.tables import photos, users


def photo(connection: sa.Connection, name: str) -> Photo:
    found = rows.by_id(connection, Photo, photos, [name]).get(name)
    if found is None or not found.present:
        raise NotFound(f"There is no photo {name!r}.")
    return found


def owner(connection: sa.Connection, name: str) -> User:
    found = rows.by_id(connection, User, users, [name]).get(name)
    if found is None or found.id is None:
        raise NotFound(f"There is no owner {name!r}.")
    return found


def owner_of(connection: sa.Connection, photo: Photo) -> User:
    (found,) = rows.by_key(connection, User, users, [photo.owner]).values()
    return found


def rater_key(connection: sa.Connection, name: str | None) -> int | None:
    found = rows.by_id(connection, User, users, [name]).get(name) if name else None
    return found.key if found else None


def feed(settings: Settings, name: str | None) -> tuple[str, Feed]:
    name = name or settings.default_feed
    if name not in settings.feeds:
        raise NotFound(f"There is no feed {name!r}. {suggestion(name, settings.feeds)}")
    return name, settings.feeds[name]
