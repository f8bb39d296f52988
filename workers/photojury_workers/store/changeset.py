"""The one way to change photos, users and votes, which keeps all that derives from them true."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from photojury_workers.store import bulk, consequences, tables
from photojury_workers.store.records import Photo, User, Vote
from photojury_workers.store.rows import Rows
from photojury_workers.store.site import Site

_VOTE_COLUMNS = [field.name for field in fields(Vote)]
_vote_values = attrgetter(*_VOTE_COLUMNS)


class Changeset:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.site = site = Site.read(connection)
        self.photos = Rows(connection, site, Photo, tables.photos, site.last_photo)
        self.users = Rows(connection, site, User, tables.users, site.last_user)
        self.to_extract: set[int] = set()
        """Photos whose file is to be fetched and analysed, from a clean slate."""
        self.made_work = False
        """Once it is saved: whether workers have something new to do."""
        self._votes: dict[tuple[int, int], Vote] = {}
        self._stored_votes: dict[tuple[int, int], tuple[Any, ...]] = {}

    def open_votes(self, pairs: Collection[tuple[int, int]]) -> None:
        if pairs:
            self._load_votes(bulk.among_pairs(self.connection, tables.votes, pairs))

    def vote(self, photo: Photo, rater: User, rating: float | None, stamp: str) -> None:
        """The latest wins. The pair must have been given to `open_votes`."""
        known = self._votes.get((photo.key, rater.key))
        if known is None:
            self._votes[photo.key, rater.key] = Vote(photo.key, rater.key, rating, stamp)
        elif stamp >= known.stamp:
            known.rating, known.stamp = rating, stamp

    def photos_of(self, owner: User) -> list[Photo]:
        self.photos.where(tables.photos.c.owner == owner.key)
        return [photo for photo in self.photos if photo.owner == owner.key]

    def extract(self, photo: Photo) -> None:
        photo.state, photo.reason = "pending", None
        self.to_extract.add(photo.key)

    def save(self) -> None:
        site = replace(self.site)
        tick = site.changes + 1
        rerated = self._settle_votes()
        photos = self.photos.changes()
        for before, photo in photos:
            site.votes += photo.votes - before.votes
            for state, step in ((before.state, -1), (photo.state, 1)):
                if state != "absent":
                    setattr(site, state, getattr(site, state) + step)
            if _learnt(before) != _learnt(photo):
                photo.changed, site.changes = tick, tick
        for key in rerated:
            if self.photos[key].state == "ready":
                self.photos[key].changed, site.changes = tick, tick
        self._settle_usage(photos)
        users = self.users.changes()
        for was, user in users:
            if was.voided != user.voided:
                site.changes = site.refit_since = site.erased_since = tick
            if was.ignore_votes != user.ignore_votes:
                site.changes = site.refit_since = tick
        site.last_photo, site.last_user = self.photos.last_key, self.users.last_key
        self.photos.write()
        self.users.write()
        if site != self.site:
            self.site.write(self.connection, **vars(site))
        self.made_work = consequences.draw(self.connection, photos, users, rerated, self.to_extract)

    def _load_votes(self, condition: sa.ColumnElement[bool]) -> None:
        query = sa.select(*(tables.votes.c[name] for name in _VOTE_COLUMNS)).where(condition)
        for row in self.connection.execute(query).all():
            if (pair := (row[0], row[1])) not in self._stored_votes:
                self._stored_votes[pair], self._votes[pair] = tuple(row), Vote(*row)

    def _settle_votes(self) -> set[int]:
        """Decide anew which votes count, and write them. Gives the photos whose votes changed."""
        photos = [now.key for was, now in self.photos.changes() if _rateable(was) != _rateable(now)]
        raters = [now.key for was, now in self.users.changes() if _heard(was) != _heard(now)]
        for column, keys in ((tables.votes.c.photo, photos), (tables.votes.c.rater, raters)):
            if keys:
                self._load_votes(bulk.among(self.connection, column, keys))
        self.photos.load(photo for photo, _ in self._votes)
        self.users.load(rater for _, rater in self._votes)

        rerated, written, erased = set(), [], []
        for pair, vote in self._votes.items():
            photo, rater = self.photos[vote.photo], self.users[vote.rater]
            survives, counted_before = vote.survives(photo, rater), vote.counted
            vote.counted = survives and vote.counts(photo, rater)
            photo.single_votes += vote.counted - counted_before
            stored = self._stored_votes.get(pair)
            if not survives:
                erased.append(pair)
            elif (values := _vote_values(vote)) != stored:
                written.append(values)
            if (Vote(*stored).rating if stored and counted_before else None) != (
                vote.rating if vote.counted else None
            ):
                rerated.add(vote.photo)
        bulk.upsert(self.connection, tables.votes, _VOTE_COLUMNS, written)
        if erased:
            gone = bulk.among_pairs(self.connection, tables.votes, erased)
            self.connection.execute(tables.votes.delete().where(gone))
        return rerated

    def _settle_usage(self, photos: list[tuple[Photo, Photo]]) -> None:
        """Bring each owner's bytes, backfill and need for a list up to date."""
        moved = [(was, now) for was, now in photos if _stored(was) != _stored(now)]
        self.users.load(photo.owner for pair in moved for photo in pair)
        for before, after in moved:
            for photo, sign in ((before, -1), (after, 1)):
                if photo.owner is not None:
                    owner = self.users[photo.owner]
                    owner.usage += sign * photo.usage(owner)
                    owner.backfill_pending += sign * photo.backfill_pending
        refigured = {now.key for was, now in self.users.changes() if _figure(was) != _figure(now)}
        if refigured:
            self.photos.where(bulk.among(self.connection, tables.photos.c.owner, refigured))
            usage: Counter[int] = Counter()
            for photo in self.photos:
                if photo.owner in refigured:
                    usage[photo.owner] += photo.usage(self.users[photo.owner])
            for key in refigured:
                self.users[key].usage = usage[key]
        for was, user in self.users.changes():
            user.over = user.bytes_over(self.site.default_quota)
            backfill_done = was.backfill_pending and not user.backfill_pending
            quota_changed = was.stamp("quota") != user.stamp("quota")
            if (was.over and not user.over) or (user.over and (backfill_done or quota_changed)):
                user.needs_list = True


@contextmanager
def changing(connection: sa.Connection) -> Iterator[Changeset]:
    changeset = Changeset(connection)
    yield changeset
    changeset.save()


def _learnt(photo: Photo) -> object:
    return photo.state == "ready" and (photo.content, photo.tally_mean, photo.tally_count)


def _rateable(photo: Photo) -> object:
    return photo.present, photo.owner, photo.voided, photo.stamp("tally")


def _heard(rater: User) -> object:
    return rater.ignore_votes, rater.voided, rater.gone


def _figure(owner: User) -> object:
    return owner.used, owner.stamp("used")


_stored = attrgetter("owner", "bytes", "state", "backfill", "first_uploaded_at", "voided")
