"""The Celery app: `celery -A photojury_workers.tasks worker`. Each task only calls a job."""

import functools
import logging
import os
from collections.abc import Callable
from typing import Any

from celery import signals
from threadpoolctl import threadpool_limits

from photojury.errors import PhotoJuryError
from photojury_workers import broker, logs, startup
from photojury_workers.jobs import extraction, registry
from photojury_workers.service import Service
from photojury_workers.settings import load_settings
from photojury_workers.store import agenda

settings = load_settings()
app = broker.make_celery(settings)
app.set_default()

log = logging.getLogger(__name__)


@functools.cache
def _service(_process: int) -> Service:
    """Keyed by process, since connections do not survive a fork."""
    return startup.start(settings)


def _task(job: str, work: Callable[..., object]) -> None:
    def task(*subject: str) -> object:
        try:
            return work(_service(os.getpid()), *subject)
        except PhotoJuryError as error:
            # Nothing is retried here. The rows still say what is due, and the sweep reads them.
            log.error("%s", error, extra={"job": job})
            return str(error)

    app.task(name=broker.task_name(job))(task)


def _extract(service: Service) -> int:
    with threadpool_limits(1):  # There is a process for each core.
        return extraction.extract(service)


def _sweep(service: Service) -> None:
    service.prompt_workers()
    service.database.empty_log(over=32_000_000, patience=1)


def _run(kind: str, service: Service, *subject: str) -> str | None:
    return registry.run(service, ":".join((kind, *subject)))


_task(broker.EXTRACT, _extract)
_task(broker.SWEEP, _sweep)
for _kind in agenda.KINDS:
    _task(_kind, functools.partial(_run, _kind))


@signals.worker_ready.connect
def _sweep_at_once(**_: Any) -> None:
    broker.prompt(app, broker.SWEEP)


@signals.setup_logging.connect
def _log_as_json(**_: Any) -> None:
    logs.set_up(settings)
