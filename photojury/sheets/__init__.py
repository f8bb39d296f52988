"""Self-contained HTML pages: contact sheets, and the evaluation's report."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from photojury import decoding
from photojury.errors import BadInput, PhotoJuryError
from photojury.lists.results import Entry
from photojury.units import format_size

Reader = Callable[[str], bytes]
"""Gives the file of the photo with this id."""

MOST_PICTURES = 1000
"""Further tiles have only their words, so that a browser can still open the page."""

_THUMBNAIL_SIDE = 400
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Tile:
    id: str
    picture: str | None
    """A data URI."""
    score: float
    words: str
    label: str = ""
    wrong: bool = False
    keeper_picture: str | None = None


def contact_sheet(title: str, notes: Sequence[str], entries: Sequence[Entry], read: Reader) -> str:
    """A page of a list's photos with their reasons. Beside each copy is the photo that is kept."""
    tiles = [
        Tile(
            entry.id,
            thumbnail(entry.id, read) if place < MOST_PICTURES else None,
            entry.verdict.score,
            entry.reason,
            format_size(entry.bytes),
            keeper_picture=(
                thumbnail(entry.keeper, read, _THUMBNAIL_SIDE // 2)
                if entry.keeper and place < MOST_PICTURES
                else None
            ),
        )
        for place, entry in enumerate(entries)
    ]
    return render("contact_sheet.html", title=title, notes=notes, tiles=tiles)


def thumbnail(photo: str, read: Reader, side: int = _THUMBNAIL_SIDE) -> str | None:
    """None if the file has gone or changed for the worse since it was analysed."""
    try:
        picture = decoding.decode(read(photo), long_side=side)
    except (OSError, PhotoJuryError):
        return None
    jpeg = io.BytesIO()
    picture.image.save(jpeg, "JPEG", quality=80)
    return data_uri("image/jpeg", jpeg.getvalue())


def data_uri(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def write_page(page: str, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}. Choose another.") from None
