"""JPEG files: telling a whole one from a half, with or without its end marker."""

import hashlib
import io
import re
from collections.abc import Iterator

from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile

from photojury.decoding.causes import CUT_OFF
from photojury.errors import IncompletePhoto, UnreadablePhoto

MAX_SCANS = 100
MAX_SEGMENTS = 10_000

_END = b"\xff\xd9"
_SCAN = 0xDA
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")  # all that are not within a scan
_UNWRITTEN = bytes(512)
_NOISE = b"".join(
    hashlib.shake_128(restart).digest(1024).replace(b"\xff", b"\x7f") + restart
    for restart in (bytes([0xFF, 0xD0 + number % 8]) for number in range(9))
)
_STANDARD_LUMA_SUM = 3688  # of the table in annex K of the standard, which is quality 50


def read(stream: io.BytesIO) -> JpegImageFile:
    """The first picture in the file. One that lacks only its end marker is given it."""
    data = stream.getvalue()
    if is_cut_off(data):
        if next(_scans(data), None) is None:
            raise IncompletePhoto(CUT_OFF)
        stream = io.BytesIO(data + _END)
    return JpegImageFile(stream)


def load(file: ImageFile, data: bytes, step: int) -> None:
    """Decode at a `step`th of the size, unless a part of the picture is missing."""
    if file.info.get("progressive") and sum(1 for _ in _scans(data)) > MAX_SCANS:
        raise UnreadablePhoto(f"the JPEG has over {MAX_SCANS} scans; export it again")
    _load(file, step)
    # libjpeg paints what is missing mid-grey, and says nothing that Pillow passes on.
    ends_grey = file.getpixel((-1, -1)) in (128, (128, 128, 128))
    if (ends_grey or is_cut_off(data)) and not _is_whole(data):
        raise IncompletePhoto(CUT_OFF)


def is_cut_off(data: bytes) -> bool:
    """Whether no end marker follows the first scan. The picture may be whole all the same."""
    first = next(_scans(data), None)
    return first is None or data.rfind(_END, first) < 0


def quality(file: ImageFile) -> int | None:
    """The libjpeg quality whose luma table is as coarse as this file's."""
    if not isinstance(file, JpegImageFile) or not file.quantization:
        return None
    percent = 100 * sum(file.quantization[min(file.quantization)]) / _STANDARD_LUMA_SUM
    return max(1, round(100 - percent / 2 if percent <= 100 else 5000 / percent))


def _load(file: ImageFile, step: int) -> None:
    if step > 1:
        file.draft(None, (max(1, file.width // step), max(1, file.height // step)))
    file.load()


def _is_whole(data: bytes) -> bool:
    """A whole picture has all its scans, and noise after the last one changes no pixel."""
    body = data[: next((at for marker, at in _segments(data) if marker == _END[1]), len(data))]
    if body.endswith(_UNWRITTEN) and len(body) == len(data):  # room set aside by a download
        body = body.rstrip(b"\0")
    plain, noisy = (JpegImageFile(io.BytesIO(body + tail + _END)) for tail in (b"", _NOISE))
    if _finished_coefficients(body) < 64 * plain.layers:
        return False
    step = 4 if min(plain.size) > 2048 else 1
    _load(plain, step)
    _load(noisy, step)
    return plain.tobytes() == noisy.tobytes()


def _finished_coefficients(data: bytes) -> int:
    """How many of each component's 64 coefficients some scan gives to the last bit."""
    finished: set[tuple[int, int]] = set()
    progressive = any(marker in (0xC2, 0xCA) for marker, _ in _segments(data))
    for at in _scans(data):
        header = data[at + 5 : at + 2 + int.from_bytes(data[at + 2 : at + 4])]
        first, last, bits = header[-3:] if progressive else (0, 63, 0)
        if not bits & 0x0F:
            finished |= {(part, k) for part in header[:-3:2] for k in range(first, last + 1)}
    return len(finished)


def _scans(data: bytes) -> Iterator[int]:
    return (at for marker, at in _segments(data) if marker == _SCAN)


def _segments(data: bytes) -> Iterator[tuple[int, int]]:
    """The marker and offset of each segment of the first picture, thumbnails aside."""
    position = 2
    for _ in range(MAX_SEGMENTS):
        found = _MARKER.search(data, position)
        if not found:
            return
        yield found[0][1], found.start()
        if found[0] == _END:
            return
        position = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
    raise UnreadablePhoto(f"the JPEG has over {MAX_SEGMENTS:,} segments; export it again")
