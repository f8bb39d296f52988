"""One JSON object a line, on standard error."""

import json
import logging
import warnings
from datetime import UTC, datetime

from photojury_workers.settings import Settings

_CARRIED = ("photo", "job")
# These log each task, or each URL with its signature.
_TALKATIVE = ("celery", "kombu", "alembic", "httpx", "httpcore", "botocore", "urllib3", "PIL")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        line |= {name: getattr(record, name) for name in _CARRIED if hasattr(record, name)}
        if record.exc_info:
            line["error"] = self.formatException(record.exc_info)
        return json.dumps(line)


def set_up(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=settings.log_level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    # Celery's fear of root is about pickles, and only JSON is accepted.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    logging.raiseExceptions = False  # A full disk must not turn each line into a traceback.
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(logging.WARNING)
