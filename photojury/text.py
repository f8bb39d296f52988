"""Reads the text files that people make: ratings, settings and events."""

import math
from pathlib import Path

import charset_normalizer

from photojury.errors import BadInput


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, Windows-1252, or UTF-16 or UTF-32 with a byte-order mark."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}. Check the path.") from None
    text = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if text is None:
        raise BadInput(f"{path} is not plain text. Save it as text or CSV, in UTF-8.")
    return str(text)
