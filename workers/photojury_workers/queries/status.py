"""How the service stands: its backlog, its model, its jobs and its deliveries."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from photojury_producer.answers import (
    DeliveryStatus,
    EngineChange,
    JobStatus,
    LiveModel,
    PhotoCounts,
    Status,
)
from photojury_workers import timetable
from photojury_workers.candidates import as_time
from photojury_workers.service import Service
from photojury_workers.store import models
from photojury_workers.store.site import Site, engine_of
from photojury_workers.store.tables import extractions, outbox


@dataclass(frozen=True)
class ModelVersion:
    version: int
    state: Literal["live", "held", "earlier", "not promoted"]
    stored: bool
    """Whether it can still be rolled back to."""
    created_at: datetime
    engine: str
    photos: int
    votes: int
    calibrated: bool
    figures: dict[str, float]
    verdict: str


def model_versions(service: Service, most: int) -> list[ModelVersion]:
    """The newest first, and the live one however old it is."""
    with service.database.reading() as connection:
        site, on_file = Site.read(connection), models.on_file(connection)
        records, live = models.history(connection, most), models.live_record(connection)
    if live and live not in records:
        records.append(live)
    return [
        ModelVersion(
            version=each.version,
            state=(
                ("held" if site.held else "live")
                if each == live
                else ("earlier" if each.promoted else "not promoted")
            ),
            stored=each.version in on_file and each.fingerprint == site.fingerprint,
            created_at=as_time(each.created_at),
            engine=each.engine,
            photos=each.photos,
            votes=each.votes,
            calibrated=each.calibrated,
            figures=each.figures,
            verdict=each.verdict,
        )
        for each in records
    ]


def status(service: Service) -> Status:
    settings = service.settings
    with service.database.reading() as connection:
        site, live = Site.read(connection), models.live_record(connection)
        return Status(
            photos=PhotoCounts(pending=site.pending, ready=site.ready, failed=site.failed),
            votes=site.votes,
            model=_model(live, site) if live else None,
            scale=site.scale,
            engine=engine_of(connection, site.fingerprint).name if site.fingerprint else None,
            engine_change=_engine_change(connection, site),
            feeds=list(settings.feeds),
            trial=settings.trial,
            jobs=[_job(turn) for turn in timetable.turns(connection, settings)],
            deliveries=[_delivery(connection, each) for each in timetable.channels(settings)],
        )


def _model(record: models.Record, site: Site) -> LiveModel:
    return LiveModel(**vars(record) | {"created_at": as_time(record.created_at)}, held=site.held)


def _engine_change(connection: sa.Connection, site: Site) -> EngineChange | None:
    if site.next_fingerprint is None:
        return None
    left = connection.execute(sa.select(sa.func.count()).select_from(extractions)).scalar_one()
    return EngineChange(engine=engine_of(connection, site.next_fingerprint).name, photos_left=left)


def _job(turn: timetable.Turn) -> JobStatus:
    now = time.time()
    running = turn.lease is not None and turn.busy_until > now
    waiting = turn.requested or turn.failed or turn.period_due(now) is not None
    following = turn.every and turn.period and as_time(turn.period) + turn.every
    return JobStatus(
        name=turn.name,
        state="running" if running else "waiting" if waiting else "idle",
        last_run=as_time(turn.finished_at) if turn.finished_at else None,
        next_run=following or None,
        outcome=turn.outcome,
        failed=turn.failed,
    )


def _delivery(connection: sa.Connection, channel: str) -> DeliveryStatus:
    query = sa.select(sa.func.count(), sa.func.min(outbox.c.queued_at), sa.func.max(outbox.c.error))
    waiting, oldest, error = connection.execute(
        query.where(outbox.c.channel == channel, outbox.c.state == "waiting")
    ).one()
    since = as_time(oldest) if oldest else None
    return DeliveryStatus(channel=channel, waiting=waiting, oldest=since, error=error)
