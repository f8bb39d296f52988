"""The two facts that are read from EXIF. A damaged block costs those facts, never the photo."""

from contextlib import suppress

from PIL import ExifTags
from PIL.Image import Transpose
from PIL.ImageFile import ImageFile

from photojury.decoding import boxes, tiff

_TURNS = {
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_270,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_90,
}
QUARTER_TURNS = [_TURNS[orientation] for orientation in (5, 6, 7, 8)]


def turn(file: ImageFile, data: bytes) -> Transpose | None:
    """What still has to be done to the loaded pixels to stand them upright."""
    if file.format == "TIFF":  # Pillow turns these as it loads them
        return None
    if file.format == "HEIF":  # libheif applies the container's turn, which EXIF then only repeats
        return None if boxes.turns_picture(data) else _TURNS.get(file.info["original_orientation"])
    with suppress(Exception):
        return _TURNS.get(file.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def taken_at(file: ImageFile, data: bytes) -> str | None:
    with suppress(Exception):
        # `get_ifd` would decode every tag, which takes a tenth as long as a small JPEG's pixels.
        block = file.info.get("exif", data).removeprefix(b"Exif\0\0")
        tags = tiff.directory(block, file.getexif()[ExifTags.IFD.Exif])
        if second := tags.get(ExifTags.Base.DateTimeOriginal):
            fraction = tags.get(ExifTags.Base.SubsecTimeOriginal)
            return f"{second}.{fraction}" if fraction else str(second)
    return None
