"""Owners and how far over quota they are."""

from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from photojury_workers.queries import lookup, published
from photojury_workers.service import Service
from photojury_workers.store import rows
from photojury_workers.store.records import User
from photojury_workers.store.site import Site
from photojury_workers.store.tables import users


@dataclass(frozen=True)
class Account:
    key: int
    owner: str
    used: int
    quota: int | None
    over: int
    list_due: bool
    why_no_list: str

    @classmethod
    def of(cls, user: User, site: Site) -> Self:
        return cls(
            key=user.key,
            owner=user.id or "",
            used=(user.used or 0) + user.usage,
            quota=user.quota if user.has_quota else site.default_quota,
            over=user.over or 0,
            list_due=user.needs_list,
            why_no_list=published.why_no_list(user),
        )


def account(service: Service, owner: str) -> Account:
    with service.database.reading() as connection:
        return Account.of(lookup.owner(connection, owner), Site.read(connection))


def over_quota(service: Service, most: int, after: tuple[int, int] | None = None) -> list[Account]:
    """The furthest over first. `after` is the `over` and `key` of the last page's last."""
    query = rows.select(User, users).where(users.c.over.is_not(None))
    if after:
        query = query.where(sa.tuple_(users.c.over, users.c.key) < after)
    query = query.order_by(users.c.over.desc(), users.c.key.desc()).limit(most)
    with service.database.reading() as connection:
        site = Site.read(connection)
        return [Account.of(User(*row), site) for row in connection.execute(query)]
