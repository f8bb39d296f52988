"""Elimination lists for the owners who are over quota."""

from datetime import UTC, datetime

import sqlalchemy as sa

from photojury.lists import elimination
from photojury.units import counted
from photojury_workers.candidates import Judge
from photojury_workers.jobs.runs import Run
from photojury_workers.lists import publishing, reading, versions
from photojury_workers.store import rows
from photojury_workers.store.changeset import changing
from photojury_workers.store.records import User
from photojury_workers.store.site import Site
from photojury_workers.store.tables import photos, users


def list_all_owners(run: Run) -> str:
    """A new list for everyone over quota. Those within it cost nothing."""
    _adopt_default_quota(run)
    return _list_each(run, users.c.over.is_not(None), if_changed=False)


def list_marked_owners(run: Run) -> str:
    """Between periods: owners whose quota changed, or from whose list a photo was withdrawn."""
    return _list_each(run, users.c.needs_list == sa.true(), if_changed=True)


def _list_each(run: Run, which: sa.ColumnElement[bool], *, if_changed: bool) -> str:
    with run.service.database.reading() as connection:
        if run.service.live_model(connection) is None:
            return "Waiting for the first model."
        owners = connection.scalars(sa.select(users.c.key).where(which)).all()
    published = sum(_list_one(run, owner, if_changed) for owner in owners)
    return f"Published {counted(published, 'elimination list')}."


def _list_one(run: Run, key: int, if_changed: bool) -> bool:
    service, subject, period = run.service, str(key), run.period
    with service.database.reading() as connection:
        owner = rows.by_key(connection, User, users, [key])[key]
        if period and versions.has_period(connection, "elimination", subject, period):
            if not run.requested:
                return False
            period = None
        judge = Judge(connection, service.require_model(connection))
        waits = bool(owner.over and owner.backfill_pending)
        theirs = sa.select(photos.c.key).where(photos.c.owner == key)
        keys = connection.scalars(theirs).all() if owner.over and not waits else []
        chosen = elimination.choose(
            list(judge.candidates(keys, to_cull=True)),
            service.settings.elimination,
            judge.summary,
            datetime.now(UTC),
            bytes_over=owner.over or 0,
        )
        old = versions.current(connection, "elimination", subject)
        if old is None:
            wanted = bool(owner.over) and not waits
        else:
            standing = reading.deletable(connection, service.settings, old)
            intact = len(standing) == old.size and old.bytes_over == chosen.bytes_over
            same = [place.photo.id for place in standing] == [each.id for each in chosen.entries]
            wanted = not (waits or (if_changed and intact and same))

    with run.writing() as connection:
        now = rows.by_key(connection, User, users, [key])[key]
        outdated = (now.over, now.backfill_pending == 0) != (
            owner.over,
            owner.backfill_pending == 0,
        )
        connection.execute(users.update().where(users.c.key == key), {"needs_list": outdated})
        if not wanted or now.gone:
            return False
        new = publishing.write(connection, "elimination", subject, chosen, judge, period)
        publishing.publish(connection, service.settings, new)
    return True


def _adopt_default_quota(run: Run) -> None:
    """When the `quota` setting has changed, work out again who is over it."""
    quota = run.service.settings.quota
    with run.writing() as connection:
        site = Site.read(connection)
        if site.default_quota == quota:
            return
        site.write(connection, default_quota=quota)
        affected: list[sa.ColumnElement[bool]] = [users.c.over.is_not(None)]
        if quota is not None:
            affected.append(sa.func.coalesce(users.c.used, 0) + users.c.usage > quota)
        with changing(connection) as changes:
            for owner in changes.users.where(sa.or_(*affected)):
                owner.over = owner.bytes_over(quota)
