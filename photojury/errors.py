"""Every error that PhotoJury raises on purpose. Each message says what, where and what to do."""


class PhotoJuryError(Exception):
    """The root of them all."""


class BadInput(PhotoJuryError, ValueError):
    """A file, an option or a setting that cannot be used as it stands."""


class UnreadablePhoto(PhotoJuryError):
    """A photo that cannot be analysed. The message is the cause, without the photo's name."""


class IncompletePhoto(UnreadablePhoto):
    """An empty or cut-off file, which may still be being written."""


class CannotFit(PhotoJuryError):
    """The ratings are too few, or too alike, to learn from."""


class EngineUnavailable(PhotoJuryError):
    """The engine's weights cannot be had. This is never a photo's fault."""
