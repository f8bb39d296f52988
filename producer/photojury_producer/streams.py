"""Events into a Redis Stream, and lists out of one."""

from collections.abc import Callable, Sequence
from typing import Any

from photojury_producer.answers import Message, Rejection
from photojury_producer.errors import ProducerError, Refused, Unavailable
from photojury_producer.retries import patiently
from photojury_producer.transport import Batch, Transport

EVENTS, EVENT_FIELD = "photojury:events", "event"
DEAD_LETTERS = "photojury:events:dead"
LISTS, MESSAGE_FIELD = "photojury:lists", "message"

_LONGEST_WAIT = 20.0


class Stream(Transport):
    """The service by way of its Redis.

    An event counts as delivered once Redis holds it. What the service then rejects is not
    reported here, but goes to the dead-letter stream.
    """

    def __init__(self, url: str, *, patience: float = 10) -> None:
        try:
            import redis
            from redis.backoff import NoBackoff
            from redis.retry import Retry
        except ImportError:
            raise ProducerError("A Stream needs redis-py: pip install redis") from None
        self.patience = patience
        self._redis = redis.Redis.from_url(
            url,
            socket_connect_timeout=5,
            socket_timeout=_LONGEST_WAIT + 10,
            retry=Retry(NoBackoff(), 0),
        )

    def deliver(self, batch: Batch) -> Sequence[Rejection]:
        self._attempt(lambda: self._redis.xadd(EVENTS, {EVENT_FIELD: batch.body}))
        return ()

    def lists(self, after: str = "0", wait: float = 0) -> list[tuple[str, Message]]:
        """Up to 100 published lists, oldest first. Pass the last one's position as `after`.

        If there is none, this waits up to `wait` seconds for one, and 20 at most.
        """
        block = round(min(wait, _LONGEST_WAIT) * 1000) or None
        found = self._call(lambda: self._redis.xread({LISTS: after}, count=100, block=block))
        return [
            (position.decode(), Message.model_validate_json(fields[MESSAGE_FIELD.encode()]))
            for _, entries in found
            for position, fields in entries
        ]

    def dead_letters(self, after: str = "0") -> list[tuple[str, dict[str, str]]]:
        """Up to 100 rejections, oldest first, each with its position and its fields."""
        entries = self._call(lambda: self._redis.xrange(DEAD_LETTERS, f"({after}", count=100))
        return [
            (position.decode(), {k.decode(): v.decode(errors="replace") for k, v in fields.items()})
            for position, fields in entries
        ]

    def close(self) -> None:
        self._redis.close()

    def _call(self, command: Callable[[], Any]) -> Any:
        return patiently(lambda: self._attempt(command), self.patience)

    @staticmethod
    def _attempt(command: Callable[[], Any]) -> Any:
        from redis import exceptions as faults

        try:
            return command()
        except faults.RedisError as error:
            passing = isinstance(
                error,
                faults.ConnectionError
                | faults.TimeoutError
                | faults.OutOfMemoryError
                | faults.ReadOnlyError,
            ) or str(error).startswith("MISCONF")  # its disk is full
            if passing and not isinstance(error, faults.AuthenticationError):
                raise Unavailable(f"Redis cannot take the call: {error}") from None
            raise Refused(f"Redis refused: {error}") from None
