"""Reads the text files that people make: ratings, settings and events."""

from pathlib import Path

from photojury.errors import BadInput


def read_text(path: Path) -> str:
    """The text of a file, by its byte-order mark, else as UTF-8, else as Windows-1252."""
    # Imported late, as most runs read no settings file. It tries the encodings in order, where
    # statistical detectors misread short files of valid UTF-8.
    from bs4.dammit import UnicodeDammit

    try:
        data = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}. Check the path.") from None
    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
