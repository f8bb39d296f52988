"""Sends a site's events from a thread, so that no request waits for PhotoJury."""

import logging
import math
import os
import threading
import time as clock
import weakref
from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Self

from photojury_producer.errors import ProducerError, Unavailable, Undelivered
from photojury_producer.events import Event, Payload
from photojury_producer.fields import EPOCH
from photojury_producer.retries import pause_after
from photojury_producer.transport import BATCH_EVENTS, Batch, Transport, batches, encoded

_EXIT_CHECK_SECONDS = 0.1

_log = logging.getLogger(__name__)
_producers: "weakref.WeakSet[Producer]" = weakref.WeakSet()


class Producer:
    """Queues events, batches them, and tries again for as long as the process lives.

    No event is dropped. One that is rejected, finds the queue full during an outage, or still
    waits `grace` seconds after `close` or the program's end, is appended to the `unsent` file
    and logged as an error. The next `flush` or `close` then raises Undelivered.
    """

    def __init__(
        self,
        transport: Transport,
        *,
        source: str,
        unsent: Path | str = "photojury-unsent.jsonl",
        linger: float = 0.05,
        capacity: int = 100_000,
        grace: float = 5,
    ) -> None:
        self._transport, self._source = transport, source
        self._unsent = Path(unsent).absolute()
        self._linger, self._capacity, self._grace = linger, capacity, grace
        self._latest = EPOCH
        self._closed = False
        self._start_empty()
        _producers.add(self)

    def _start_empty(self) -> None:
        """Also runs in a forked child, which leaves the queued events to its parent."""
        self._changed = threading.Condition()
        self._queue: deque[Event] = deque()
        self._working = False
        self._outage = ""
        self._deadline = math.inf
        self._set_aside_count, self._last_fault = 0, ""

    def send(self, data: Payload, *, id: str | None = None, time: datetime | None = None) -> Event:
        """Queue one event. It waits only while a healthy service works off a full queue."""
        with self._changed:
            # The latest event wins, so this producer's times must rise even if the clock does not.
            self._latest = max(datetime.now(UTC), self._latest + timedelta(microseconds=1))
            event = Event.of(data, source=self._source, id=id, time=time or self._latest)
            self._changed.wait_for(lambda: len(self._queue) < self._capacity or self._outage)
            if self._closed:
                raise ProducerError("This producer is closed, and the event was not sent.")
            if len(self._queue) >= self._capacity:
                self._set_aside([event], f"The queue is full. {self._outage}")
                return event
            self._queue.append(event)
            if self._working:
                return event
            self._working = True
        self._start_work()
        return event

    def flush(self, timeout: float | None = 30) -> None:
        """Wait until every queued event is answered. After a timeout, they stay queued."""
        with self._changed:
            if not self._changed.wait_for(lambda: not self._working, timeout):
                cause = self._outage or "The service is slow."
                raise Undelivered(f"Still queued: {len(self._queue):,}. {cause}")
            count, self._set_aside_count = self._set_aside_count, 0
            if count:
                raise Undelivered(f"Not delivered: {count:,}. The last: {self._last_fault}")

    def close(self) -> None:
        with self._changed:
            self._closed = True
        self.flush(timeout=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start_work(self) -> None:
        # The thread is no daemon, and lives only while there is work. So Python waits for it at
        # exit, also in a multiprocessing child, which runs no atexit handler.
        if threading.main_thread().is_alive():
            try:
                threading.Thread(target=self._work, name="photojury", daemon=False).start()
                return
            except RuntimeError:
                _log.warning("No thread can be started, so this call sends its own event.")
        self._work()

    def _work(self) -> None:
        clock.sleep(self._linger)
        while True:
            with self._changed:
                waiting = list(islice(self._queue, BATCH_EVENTS))
                if not waiting:
                    self._working = False
                    self._changed.notify_all()
                    return
            try:
                batch = next(batches(waiting))
                waiting = batch.events
                self._deliver(batch)
            except Exception as error:
                with self._changed:
                    if isinstance(error, Unavailable):  # time is up for those behind it too
                        waiting = list(self._queue)
                    self._set_aside(waiting, str(error) or repr(error))
            with self._changed:
                for _ in waiting:
                    self._queue.popleft()
                self._changed.notify_all()

    def _deliver(self, batch: Batch) -> None:
        failures = 0
        while True:
            try:
                rejections = self._transport.deliver(batch)
                break
            except Unavailable as error:
                failures += 1
                if failures == 1:
                    _log.warning("%s Events are kept, and will be tried again.", error)
                with self._changed:
                    self._outage = str(error)
                    self._changed.notify_all()
                if not self._paused(pause_after(failures, error), at_least=error.retry_after):
                    raise
        with self._changed:
            self._outage = ""
            for rejection in rejections:
                self._set_aside([batch.events[rejection.index]], rejection.reason)

    def _paused(self, seconds: float, at_least: float) -> bool:
        """Wait before another try. False if the program is ending and has no time for one."""
        start = clock.monotonic()
        while (now := clock.monotonic()) < start + seconds:
            ending = self._closed or not threading.main_thread().is_alive()
            if ending and self._deadline == math.inf:
                self._deadline = now + self._grace
                seconds = at_least  # the service may be back, so cut a long backoff short
            if start + seconds > self._deadline:
                return False
            clock.sleep(max(0, min(_EXIT_CHECK_SECONDS, start + seconds - now)))
        return True

    def _set_aside(self, events: Sequence[Event], cause: str) -> None:
        try:
            # One unbuffered append, as other processes may share the file. It can hold signed URLs.
            with open(self._unsent, "ab", buffering=0, opener=_private) as file:
                lines = b"".join(encoded(event) + b"\n" for event in events)
                if file.write(lines) < len(lines):
                    raise OSError("the disk is full")
            fate = f"Kept in {self._unsent}: send that with `photojury send`."
        except Exception as error:
            names = ", ".join(f"{event.type} {event.id!r}" for event in events)
            fate = f"{self._unsent} cannot be written ({error}), so these are lost: {names}."
        self._set_aside_count += len(events)
        self._last_fault = f"{cause} {fate}"
        _log.error("Not delivered: %d. %s", len(events), self._last_fault)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _after_fork() -> None:
    for producer in _producers:
        producer._start_empty()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
