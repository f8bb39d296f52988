"""Events from a Redis Stream, read by a consumer group and acknowledged after their commit."""

import json
import logging
import os
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any, cast

from redis.exceptions import RedisError, ResponseError

from photojury_producer import events
from photojury_producer.streams import DEAD_LETTERS, EVENT_FIELD, EVENTS
from photojury_workers.errors import StoreUnavailable
from photojury_workers.intake import batches
from photojury_workers.service import Service

GROUP = "photojury"
MOST_DEAD_LETTERS = 100_000
_ENTRIES_A_READ = 1_000
_ABANDONED_MS = 10_000
_BLOCK_MS = 1_000

log = logging.getLogger(__name__)

Entry = tuple[bytes, dict[bytes, bytes]]


def consume(service: Service, stop: threading.Event) -> None:
    """Runs until it is stopped, through any outage of Redis or the database."""
    consumer = f"{socket.gethostname()}-{os.getpid()}"
    while not stop.is_set():
        try:
            take(service, consumer)
        except (RedisError, StoreUnavailable) as error:
            log.warning("Intake waits: %s", error)
            time.sleep(1)


def take(service: Service, consumer: str) -> int:
    """Commit one read's worth of entries, and say how many there were."""
    entries = _read(service, consumer)
    for group, items, letters in _batches(entries):
        receipt = batches.accept(service, [item for _, item in items])
        for rejection in receipt.rejected:
            entry, item = items[rejection.index]
            letters.append(_dead_letter(entry, json.dumps(item), rejection.reason))
        with service.redis.pipeline() as atomically:
            for letter in letters:
                log.warning("An event went to %s: %s", DEAD_LETTERS, letter["reason"])
                atomically.xadd(DEAD_LETTERS, letter, maxlen=MOST_DEAD_LETTERS)
            atomically.xack(EVENTS, GROUP, *group)
            atomically.xdel(EVENTS, *group)
            atomically.execute()
    return len(entries)


def _read(service: Service, consumer: str) -> list[Entry]:
    """What a dead consumer, or a failed commit, left unacknowledged comes before what is new."""
    redis = cast(Any, service.redis)
    try:
        abandoned = redis.xautoclaim(EVENTS, GROUP, consumer, _ABANDONED_MS, count=_ENTRIES_A_READ)
        if abandoned[1]:
            return cast(list[Entry], abandoned[1])
        new = redis.xreadgroup(GROUP, consumer, {EVENTS: ">"}, _ENTRIES_A_READ, _BLOCK_MS)
    except ResponseError as error:
        if "NOGROUP" not in str(error):
            raise
        redis.xgroup_create(EVENTS, GROUP, id="0", mkstream=True)
        return _read(service, consumer)
    return cast(list[Entry], new[0][1] if new else [])


def _batches(
    entries: Sequence[Entry],
) -> Iterator[tuple[list[bytes], list[tuple[bytes, object]], list[dict[Any, Any]]]]:
    """Entries, their events, and the dead letters of those that hold none: a transaction each."""
    group: list[bytes] = []
    items: list[tuple[bytes, object]] = []
    letters: list[dict[Any, Any]] = []
    for at, (entry, fields) in enumerate(entries, start=1):
        group.append(entry)
        body = fields.get(EVENT_FIELD.encode())
        try:
            if body is None:
                body = b" ".join(fields.values())
                raise events.InvalidEvent(f"The entry has no field named {EVENT_FIELD!r}.")
            items += [(entry, item) for item in events.parse_batch(body)]
        except events.InvalidEvent as error:
            letters.append(_dead_letter(entry, body or b"", str(error)))
        if len(items) >= events.MAX_BATCH_EVENTS or at == len(entries):
            yield group, items, letters
            group, items, letters = [], [], []


def _dead_letter(entry: bytes, event: str | bytes, reason: str) -> dict[Any, Any]:
    """It holds the event whole, so that it can be mended and sent again."""
    return {EVENT_FIELD: event, "reason": reason, "entry": entry}
