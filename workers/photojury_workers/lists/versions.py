"""Finding the versions of a list."""

from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from photojury_workers.store.tables import entries, lists

Kind = Literal["front_page", "elimination"]


@dataclass(frozen=True)
class ListVersion:
    version: int
    kind: Kind
    subject: str
    """A feed's name, or an owner's key."""
    model: int
    size: int
    """How many entries it was made with."""
    created_at: float
    calibrated: bool
    approved: bool
    current: bool
    left_out: dict[str, int]
    period: int | None
    bytes_over: int | None
    shortfall: str | None


def of(kind: Kind, subject: str) -> sa.ColumnElement[bool]:
    return (lists.c.kind == kind) & (lists.c.subject == subject)


def newest(
    connection: sa.Connection, *where: sa.ColumnElement[bool], most: int = 1
) -> list[ListVersion]:
    query = sa.select(lists).where(*where).order_by(lists.c.version.desc()).limit(most)
    return [ListVersion(**row) for row in connection.execute(query).mappings()]


def find(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> ListVersion | None:
    """The one version that meets these conditions."""
    row = connection.execute(sa.select(lists).where(*where)).mappings().one_or_none()
    return ListVersion(**row) if row else None


def numbered(connection: sa.Connection, version: int) -> ListVersion | None:
    return find(connection, lists.c.version == version)


def current(connection: sa.Connection, kind: Kind, subject: str) -> ListVersion | None:
    return find(connection, of(kind, subject), lists.c.current == sa.true())


def draft(connection: sa.Connection, feed: str) -> ListVersion | None:
    """The page that waits for an editor."""
    waiting = [each for each in newest(connection, of("front_page", feed)) if not each.approved]
    return waiting[0] if waiting else None


def has_period(connection: sa.Connection, kind: Kind, subject: str, period: int) -> bool:
    return find(connection, of(kind, subject), lists.c.period == period) is not None


def photo_keys(connection: sa.Connection, version: int) -> list[int]:
    query = sa.select(entries.c.photo).where(entries.c.list == version)
    return list(connection.scalars(query.order_by(entries.c.position)))
