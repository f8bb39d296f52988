"""Running a job if it is due, on one worker at a time, and recording how it went."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from photojury.errors import PhotoJuryError
from photojury_workers import timetable
from photojury_workers.errors import Conflict
from photojury_workers.jobs import leases
from photojury_workers.service import Service
from photojury_workers.store import agenda
from photojury_workers.store.tables import jobs

_PAUSE_AFTER_FAILURE = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    service: Service
    name: str
    lease: str
    period: int | None
    """The start of the period that it is the scheduled run of."""
    requested: bool

    @property
    def subject(self) -> str:
        """The feed or the channel."""
        return self.name.partition(":")[2]

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A write that a worker which has stalled and been replaced can no longer make."""
        with self.service.database.writing() as connection:
            if not self.note(connection, busy_until=leases.lease_end()):
                raise Conflict(f"Another worker has taken over {self.name}.")
            yield connection

    def note(self, connection: sa.Connection, **values: Any) -> bool:
        ours = (jobs.c.name == self.name) & (jobs.c.lease == self.lease)
        return bool(connection.execute(jobs.update().where(ours), values).rowcount)


def run_if_due(service: Service, name: str, work: Callable[[Run], str]) -> str | None:
    """Gives the outcome in words. A job that fails stays due, and is tried again shortly."""
    with service.database.writing() as connection:
        due = timetable.due(connection, service.settings).get(name)
        if due is None:
            return None
        run = Run(service, name, leases.new_lease(), due.period, due.requested)
        agenda.enter(connection, name)
        claim = {"lease": run.lease, "busy_until": leases.lease_end()}
        connection.execute(jobs.update().where(jobs.c.name == name), claim)

    result: dict[str, Any] = {"failed": False, "busy_until": 0}
    try:
        with leases.renewed(service.database, lambda c: run.note(c, busy_until=leases.lease_end())):
            outcome = work(run)
    except Exception as error:
        expected = isinstance(error, PhotoJuryError)
        outcome = str(error) if expected else f"It failed with {type(error).__name__}. See the log."
        log.error("%s", outcome, exc_info=not expected, extra={"job": name})
        result = {"failed": True, "busy_until": time.time() + _PAUSE_AFTER_FAILURE}
    else:
        log.info("%s", outcome, extra={"job": name})
        result["period"] = due.period or due.turn.period
        result["answered"] = due.turn.asked if due.requested else due.turn.answered
    with service.database.writing() as connection:
        run.note(connection, lease=None, finished_at=time.time(), outcome=outcome, **result)
    service.prompt_workers(extraction=False)
    return outcome
