"""The boxes that HEIC and AVIF files are made of (ISO/IEC 14496-12)."""

import re
from collections.abc import Iterator

_MOST_BOXES = 1000
_TURN = re.compile(rb"\0\0\0\x09(irot[\x01-\x03]|imir)")


def is_cut_off(data: bytes) -> bool:
    ends = {name: end for name, _, end in _boxes(data)}
    described = b"meta" in ends or b"moov" in ends
    coded = b"mdat" in ends or b"idat" in data
    overrun = any(ends.get(name, 0) > len(data) for name in (b"meta", b"moov", b"mdat"))
    return overrun or not (described and coded)


def turns_picture(data: bytes) -> bool:
    """Whether the container itself rotates or mirrors the picture."""
    return any(name == b"meta" and _TURN.search(data, *span) for name, *span in _boxes(data))


def _boxes(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """The name, start and stated end of each outer box."""
    start = 0
    for _ in range(_MOST_BOXES):
        if start + 8 > len(data):
            return
        size = int.from_bytes(data[start : start + 4])
        if size == 1:
            size = max(16, int.from_bytes(data[start + 8 : start + 16]))
        end = start + size if size else len(data)
        yield data[start + 4 : start + 8], start, end
        start = end
