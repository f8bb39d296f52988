"""Emptying the outbox to the Redis Stream or the webhook, by one worker for each at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import sqlalchemy as sa
from redis.exceptions import RedisError

from photojury.errors import PhotoJuryError
from photojury.units import counted
from photojury_producer import streams, webhooks
from photojury_producer.answers import Message
from photojury_workers.jobs.pruning import MESSAGE_DAYS
from photojury_workers.jobs.runs import Run
from photojury_workers.lists import reading, versions
from photojury_workers.service import Service
from photojury_workers.store.site import Site
from photojury_workers.store.tables import outbox

RETRY_SECONDS = 86_400
_LONGEST_PAUSE = 15
_WEBHOOK_TIMEOUT = 15

Send = Callable[[str, bytes], None]


class Undelivered(PhotoJuryError):
    """The channel did not take a message."""


def deliver(run: Run) -> str:
    """Stops at the first failure, so a receiver that is down gets one call at a time."""
    waiting = (outbox.c.channel == run.subject) & (outbox.c.state == "waiting")
    with run.writing() as connection:
        expired = outbox.c.queued_at < time.time() - RETRY_SECONDS
        tried = outbox.update().where(waiting, expired, outbox.c.attempts > 0)
        connection.execute(tried, {"state": "abandoned"})

    delivered = 0
    with _CHANNELS[run.subject](run.service) as send:
        while following := _next(run.service, waiting):
            version, attempts, message_id, body = following
            values: dict[str, Any] = {"attempts": attempts + 1}
            try:
                send(message_id, body)
                values |= {"state": "delivered", "error": None}
            except Undelivered as error:
                pause = min(2 ** min(attempts, 8), _LONGEST_PAUSE)
                values |= {"due": time.time() + pause, "error": str(error)}
                raise
            finally:
                with run.writing() as connection:
                    connection.execute(
                        outbox.update().where(waiting, outbox.c.list == version), values
                    )
            delivered += 1
    return f"Delivered {counted(delivered, 'list')}."


def _next(service: Service, waiting: sa.ColumnElement[bool]) -> tuple[int, int, str, bytes] | None:
    """The message is made now, not when it was queued, so it holds no withdrawn photo."""
    with service.database.reading() as connection:
        query = sa.select(outbox.c.list, outbox.c.attempts).where(
            waiting, outbox.c.due <= time.time()
        )
        row = connection.execute(query.order_by(outbox.c.due).limit(1)).first()
        if row is None or (stored := versions.numbered(connection, row.list)) is None:
            return None
        read = reading.front_page if stored.kind == "front_page" else reading.elimination
        data = read(connection, service.settings, stored)
        message = Message(type=f"{stored.kind}.published", timestamp=data.created_at, data=data)
        # The same at each try, and unlike that of any other store's list.
        message_id = f"msg_{Site.read(connection).hash(f'list {stored.version}')}"
    return stored.version, row.attempts, message_id, message.model_dump_json().encode()


@contextmanager
def _stream(service: Service) -> Iterator[Send]:
    def send(message_id: str, body: bytes) -> None:
        oldest = int((time.time() - MESSAGE_DAYS * 86_400) * 1000)
        try:
            fields: dict[Any, Any] = {"id": message_id, streams.MESSAGE_FIELD: body}
            service.redis.xadd(streams.LISTS, fields, minid=oldest)
        except RedisError as error:
            raise Undelivered(f"Redis did not take the list: {error}") from None

    yield send


@contextmanager
def _webhook(service: Service) -> Iterator[Send]:
    url, secret = service.settings.webhook, service.settings.webhook_secret
    assert url
    assert secret

    def send(message_id: str, body: bytes) -> None:
        headers = webhooks.signed_headers(secret.get_secret_value(), message_id, time.time(), body)
        # httpx's own messages quote the URL, which may hold a secret.
        try:
            with client.stream("POST", url, content=body, headers=headers) as answer:
                if not answer.is_success:
                    raise Undelivered(f"The webhook's receiver answered {answer.status_code}.")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Undelivered(f"The webhook's receiver failed: {type(error).__name__}.") from None

    as_json = {"content-type": "application/json"}
    with httpx.Client(timeout=_WEBHOOK_TIMEOUT, headers=as_json) as client:
        yield send


_CHANNELS = {"stream": _stream, "webhook": _webhook}
