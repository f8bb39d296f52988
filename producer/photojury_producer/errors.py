"""Every error that the producer raises on purpose."""


class ProducerError(Exception):
    """The root of them all."""


class InvalidEvent(ProducerError, ValueError):
    """An event that cannot be taken. The message names the field and the cause."""


class TooLarge(InvalidEvent):
    """A body past the size limit."""


class InvalidWebhook(ProducerError, ValueError):
    """A request that PhotoJury did not sign, or not lately."""
