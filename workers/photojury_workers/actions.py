"""What an editor or an operator does that is no event. The API, dashboard and commands share it."""

from collections.abc import Collection, Sequence
from pathlib import Path

import sqlalchemy as sa

from photojury_producer.answers import FrontPage, JobName
from photojury_workers.errors import Conflict
from photojury_workers.lists import publishing, reading
from photojury_workers.queries import lookup
from photojury_workers.service import Service
from photojury_workers.store import agenda, bulk, models
from photojury_workers.store.changeset import changing
from photojury_workers.store.site import Site
from photojury_workers.store.tables import photos

_PHOTOS_A_TRANSACTION = 2_000


def request_job(
    service: Service, job: JobName, *, feed: str | None = None, full: bool = False
) -> list[str]:
    """Without a feed, every front page. `full` makes a retrain start from nothing."""
    names: list[str] = [job]
    if job == agenda.FRONT_PAGE:
        feeds = [lookup.feed(service.settings, feed)[0]] if feed else service.settings.feeds
        names = [agenda.front_page(name) for name in feeds]
    with service.database.writing() as connection:
        if job == agenda.RETRAIN and full:
            Site.read(connection).demand_refit(connection)
        agenda.request(connection, *names)
    service.prompt_workers()
    return names


def refresh(service: Service) -> None:
    """Retrain, and then make all lists with the new model."""
    with service.database.writing() as connection:
        agenda.request(connection, agenda.RETRAIN)
        agenda.request_lists(connection)
    service.prompt_workers()


def approve(service: Service, version: int) -> FrontPage:
    with service.database.writing() as connection:
        page = publishing.approve(connection, service.settings, version)
        answer = reading.front_page(connection, service.settings, page)
    service.prompt_workers()
    return answer


def retry(service: Service, names: Sequence[str] = ()) -> int:
    """Try these failed photos again, or all of them. Says how many that is."""
    with service.database.reading() as connection:
        named = [lookup.photo(connection, name) for name in names]
        if sound := [photo for photo in named if photo.state != "failed"]:
            raise Conflict(f"Photo {sound[0].id!r} has not failed: it is {sound[0].state}.")
        failed = sa.select(photos.c.key).where(photos.c.state == "failed")
        keys = [photo.key for photo in named] or list(connection.scalars(failed))
    for start in range(0, len(keys), _PHOTOS_A_TRANSACTION):
        with service.database.writing() as connection, changing(connection) as changes:
            some = bulk.among(connection, photos.c.key, keys[start : start + _PHOTOS_A_TRANSACTION])
            for photo in changes.photos.where(some):
                if photo.state == "failed":
                    changes.extract(photo)
    service.prompt_workers()
    return len(keys)


def note_vanished(service: Service, folder: Path, present: Collection[str]) -> int:
    """Fail the photos that were imported from this folder and are no longer in it.

    Else a copy would stay surplus to a keeper that is gone. Their votes are kept for a return.
    """
    below = photos.c.uri.startswith(folder.as_uri().removesuffix("/") + "/", autoescape=True)
    imported = sa.select(photos.c.key, photos.c.id).where(
        photos.c.imported, photos.c.revision.is_not(None), below
    )
    with service.database.reading() as connection:
        keys = [key for key, name in connection.execute(imported) if name not in present]
    with service.database.writing() as connection, changing(connection) as changes:
        for photo in changes.photos.where(bulk.among(connection, photos.c.key, keys)):
            if photo.present:
                photo.state, photo.reason = "failed", "it is no longer in the folder"
                photo.bytes, photo.revision = 0, None
    return len(keys)


def roll_back(service: Service, version: int | None = None) -> int:
    with service.database.writing() as connection:
        version = models.roll_back(connection, version)
    service.prompt_workers()
    return version


def release(service: Service) -> None:
    with service.database.writing() as connection:
        models.release(connection)
    service.prompt_workers()
