"""Every error that the producer raises on purpose."""


class ProducerError(Exception):
    """The root of them all."""


class InvalidEvent(ProducerError, ValueError):
    """An event that cannot be taken. The message names the field and the cause."""


class TooLarge(InvalidEvent):
    """A body past the size limit."""


class InvalidWebhook(ProducerError, ValueError):
    """A request that PhotoJury did not sign, or not lately."""


class Unavailable(ProducerError):
    """The service cannot be reached, or is busy. The same call may work later."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Refused(ProducerError):
    """The service said no, and would say so again: a wrong token, URL or argument."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class NotFound(Refused):
    """There is no such photo or list, or none yet."""


class Undelivered(ProducerError):
    """Some events were not taken. The message says why, and where they are."""
