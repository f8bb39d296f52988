"""Choosing one feed's page."""

import time
from datetime import UTC, datetime

import sqlalchemy as sa

from photojury.lists import front_page
from photojury.lists.rules import Feed
from photojury.units import counted
from photojury_workers.candidates import Judge, best_keys, is_ready
from photojury_workers.jobs.runs import Run
from photojury_workers.lists import publishing, reading, versions
from photojury_workers.settings import Settings
from photojury_workers.store.tables import photos, showings

MOST_RECENT = 10_000
_RESERVES_A_PLACE = 25


def choose_front_page(run: Run) -> str:
    service, name = run.service, run.subject
    feed, period = service.settings.feeds[name], run.period
    with service.database.reading() as connection:
        if (live := service.live_model(connection)) is None:
            return "Waiting for the first model."
        if period and versions.has_period(connection, "front_page", name, period):
            if not run.requested:
                return "This period has its page already."
            period = None
        judge = Judge(connection, live, feed=name)
        candidates = judge.candidates(_contenders(connection, name, feed))
        chosen = front_page.choose(candidates, feed, judge.summary, datetime.now(UTC))

    with run.writing() as connection:
        if feed.approval:
            _withdraw_at_once(connection, service.settings, name)
        page = publishing.write(connection, "front_page", name, chosen, judge, period)
        if not feed.approval:
            publishing.publish(connection, service.settings, page)
    state = "waits for approval" if feed.approval else "is published"
    words = f"Version {page.version}, with {counted(page.size, 'photo')}, {state}."
    return f"{words} {page.shortfall or ''}".strip()


def _contenders(connection: sa.Connection, name: str, feed: Feed) -> list[int]:
    """The window, the pins, the present page, and the best of all time to fill a quiet one."""
    in_album = [] if feed.album is None else [photos.c.album == feed.album]
    recent = [is_ready, *in_album]
    if feed.window:
        recent.append(photos.c.uploaded_at >= time.time() - feed.window.total_seconds())
    newest = sa.select(photos.c.key).where(*recent).order_by(photos.c.uploaded_at.desc())
    keys = list(connection.scalars(newest.limit(MOST_RECENT)))

    showable = [photos.c.public, ~photos.c.blocked, *in_album]
    showable.append(is_ready if in_album else photos.c.state == "ready")
    if len(keys) == MOST_RECENT:
        keys += best_keys(connection, MOST_RECENT, *recent, *showable)
    keys += best_keys(connection, _RESERVES_A_PLACE * feed.size, *showable, unscored=MOST_RECENT)
    on_page = (showings.c.feed == name) & showings.c.until.is_(None)
    keys += connection.scalars(sa.select(showings.c.photo).where(on_page))
    keys += connection.scalars(sa.select(photos.c.key).where(photos.c.pinned == sa.true()))
    return keys


def _withdraw_at_once(connection: sa.Connection, settings: Settings, name: str) -> None:
    """Taking a photo off an approved page cannot wait for the next approval."""
    if page := versions.current(connection, "front_page", name):
        kept = [place.photo.key for place in reading.shown(connection, settings, page)]
        if len(kept) < page.size:
            publishing.publish(connection, settings, publishing.rewrite(connection, page, kept))
