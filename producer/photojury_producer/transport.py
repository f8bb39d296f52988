"""What HTTP and the Redis Stream have in common: events go in batches, and are tried again."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self

from photojury_producer.answers import Rejection
from photojury_producer.errors import Undelivered
from photojury_producer.events import Event
from photojury_producer.retries import patiently

BATCH_EVENTS = 1000
BATCH_BYTES = 900_000
"""Below the 1 MiB that nginx allows a request by default."""

_to_text = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Batch(NamedTuple):
    events: list[Event]
    body: bytes
    """Encoded once, so every attempt carries the same ids and times."""


class Rejected(NamedTuple):
    position: int
    """Among all the events of the call."""
    event: Event
    reason: str


def encoded(event: Event) -> bytes:
    return _to_text(event.to_json()).encode()


def batches(events: Iterable[Event]) -> Iterator[Batch]:
    held: list[Event] = []
    lines: list[bytes] = []
    size = 0
    for event in events:
        line = encoded(event)
        if held and (len(held) == BATCH_EVENTS or size + len(line) > BATCH_BYTES):
            yield Batch(held, b"[%b]" % b",".join(lines))
            held, lines, size = [], [], 0
        held.append(event)
        lines.append(line)
        size += len(line) + 1
    if held:
        yield Batch(held, b"[%b]" % b",".join(lines))


class Transport(ABC):
    """A way to reach the service. A call is tried again for `patience` seconds."""

    patience: float

    @abstractmethod
    def deliver(self, batch: Batch) -> Sequence[Rejection]:
        """One attempt. Raises Unavailable or Refused if the batch as a whole was not taken."""

    @abstractmethod
    def close(self) -> None: ...

    def sending(self, events: Iterable[Event]) -> Iterator[tuple[int, list[Rejected]]]:
        """Send any number of events. After each batch, give the count so far and its rejections."""
        sent = 0
        for batch in batches(events):
            rejections = patiently(partial(self.deliver, batch), self.patience)
            rejected = [
                Rejected(sent + r.index, batch.events[r.index], r.reason) for r in rejections
            ]
            sent += len(batch.events)
            yield sent, rejected

    def send(self, events: Iterable[Event]) -> None:
        """Send events and wait for the answer. After an error, all may be sent again."""
        rejected = [one for _, some in self.sending(events) for one in some]
        if rejected:
            raise EventsRejected(rejected)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class EventsRejected(Undelivered):
    """The service took every event but these."""

    def __init__(self, rejected: list[Rejected]) -> None:
        _, event, reason = rejected[0]
        super().__init__(f"{len(rejected):,} rejected. The first, a {event.type}: {reason}")
        self.rejected = rejected
