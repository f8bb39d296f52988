"""The one place where a file's bytes become an upright sRGB picture."""

import io
from dataclasses import dataclass

import pi_heif
from PIL import Image, ImageOps

from photojury.errors import IncompletePhoto, UnreadablePhoto

RECIPE = "decoding-0"
MAX_FILE_BYTES = 500_000_000

pi_heif.register_heif_opener(decode_threads=1)


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    """Upright 8-bit sRGB, without metadata, and no larger than was asked for."""
    width: int
    height: int
    """With `width`, the size of the upright original."""


def decode(data: bytes, *, long_side: int, short_side: int = 0) -> Picture:
    """The picture, shrunk as far as both sides allow. Raises UnreadablePhoto, with the cause."""
    if not data:
        raise IncompletePhoto("the file is empty")
    try:
        image: Image.Image = Image.open(io.BytesIO(data))
        image = ImageOps.exif_transpose(image).convert("RGB")
    except Exception as error:
        raise UnreadablePhoto(f"the file is damaged ({error})") from error
    width, height = image.size
    scale = min(1, max(long_side / max(image.size), short_side / min(image.size)))
    image = image.resize((max(1, round(width * scale)), max(1, round(height * scale))))
    image.info.clear()
    return Picture(image, width, height)
