"""What every role holds: the settings, the database, and its connections to the outside."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

import sqlalchemy as sa

from photojury.errors import BadInput
from photojury_workers import timetable
from photojury_workers.errors import NotFound
from photojury_workers.settings import Settings
from photojury_workers.sources import Sources
from photojury_workers.store import backlog, schema
from photojury_workers.store.database import Database
from photojury_workers.store.models import ModelCache, Version

if TYPE_CHECKING:
    from celery import Celery
    from redis import Redis


class Service:
    """One for each process, made after any fork."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings.database_url)
        self.models = ModelCache()

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """The service of a store that exists. `startup.start` makes one."""
        if settings.database is None and not (settings.data / "photojury.db").exists():
            raise BadInput(
                f"{settings.data} holds no PhotoJury store. Name the service's with --data or "
                "--database, or start one with `photojury up`."
            )
        service = cls(settings)
        schema.require_current(service.database)
        return service

    @cached_property
    def sources(self) -> Sources:
        from photojury.decoding import MAX_FILE_BYTES

        return Sources(
            self.settings.roots,
            max_bytes=MAX_FILE_BYTES,
            timeout=self.settings.fetch_timeout.total_seconds(),
            s3_endpoint=self.settings.s3_endpoint,
        )

    @cached_property
    def redis(self) -> "Redis":
        from redis import Redis

        if not self.settings.redis:
            raise BadInput("This needs Redis. Pass --redis URL, or set PHOTOJURY_REDIS.")
        return Redis.from_url(
            self.settings.redis, socket_connect_timeout=2, socket_timeout=15, socket_keepalive=True
        )

    @cached_property
    def celery(self) -> "Celery":
        from photojury_workers.broker import make_celery

        return make_celery(self.settings)

    def live_model(self, connection: sa.Connection) -> Version | None:
        return self.models.live(connection)

    def require_model(self, connection: sa.Connection) -> Version:
        if live := self.live_model(connection):
            return live
        raise NotFound("There is no model yet. `photojury status` says what it waits for.")

    def prompt(self, *jobs: str) -> None:
        from photojury_workers.broker import prompt

        prompt(self.celery, *jobs)

    def prompt_workers(self, *, extraction: bool = True) -> None:
        """The sweep: prompt for all that is due. Call it after a commit, never before."""
        from photojury_workers.broker import EXTRACT

        with self.database.reading() as connection:
            waiting = backlog.next_up(connection, 2) if extraction else []
            self.prompt(*[EXTRACT] * len(waiting))
            self.prompt(*timetable.due(connection, self.settings))
