"""TIFF files, which may be camera RAWs behind a small preview."""

import io
from typing import Any

from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from photojury.decoding.causes import CUT_OFF, RAW
from photojury.errors import IncompletePhoto, UnreadablePhoto

_SENSOR_COLOURS = (32803, 34892)  # colour filter array, linear raw
_MAKERS_COMPRESSIONS = (32767, 32769, 32770, 32772, 34713, 65000, 65535)
_MOST_PARTS = 8


def read(stream: io.BytesIO) -> TiffImageFile:
    data = stream.getvalue()
    if _is_raw(data):
        raise UnreadablePhoto(RAW)
    if is_cut_off(data):
        raise IncompletePhoto(CUT_OFF)
    return TiffImageFile(stream)


def is_cut_off(data: bytes) -> bool:
    try:
        tags = directory(data)
        starts = _numbers(tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets))
        lengths = _numbers(tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts))
    except Exception:  # as in `decode`: a damaged directory raises errors of every class
        return len(data) < 16
    return not starts or any(sum(strip) > len(data) for strip in zip(starts, lengths, strict=False))


def _is_raw(data: bytes) -> bool:
    first = directory(data)
    offsets = _numbers(first.get(Tag.SubIFDs))[:_MOST_PARTS]
    return Tag.DNGVersion in first or any(
        tags.get(Tag.PhotometricInterpretation) in _SENSOR_COLOURS
        or tags.get(Tag.Compression) in _MAKERS_COMPRESSIONS
        for tags in (first, *(directory(data, offset) for offset in offsets))
    )


def directory(data: bytes, offset: int | None = None) -> ImageFileDirectory_v2:
    """The tags at this offset, or the first ones: as many as the file holds."""
    is_big = b"+" in data[2:4]
    tags = ImageFileDirectory_v2(data[: 16 if is_big else 8])
    stream = io.BytesIO(data)
    stream.seek(tags.next if offset is None else offset)
    tags.load(stream)
    return tags


def _numbers(value: Any) -> list[int]:
    return [one for one in (value if isinstance(value, tuple) else [value]) if isinstance(one, int)]
