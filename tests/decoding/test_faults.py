import random
import struct

import numpy as np
import pytest
from PIL import Image

from photojury.decoding import decode
from photojury.errors import IncompletePhoto, UnreadablePhoto
from tests.decoding.files import CAT, oriented, pixels, saved
from tests.support.data import shared

JPEGS = {
    "baseline": saved(CAT, "JPEG"),
    "optimised": saved(CAT, "JPEG", optimize=True),
    "progressive": saved(CAT, "JPEG", progressive=True),
    "restarts": saved(CAT, "JPEG", restart_marker_blocks=2),
    "grey": saved(CAT.convert("L"), "JPEG"),
    "CMYK": saved(CAT.convert("CMYK"), "JPEG"),
}
FILES = JPEGS | {
    "LZW TIFF": saved(CAT, "TIFF", compression="tiff_lzw"),
    "AVIF": saved(CAT, "AVIF", speed=10),
    **{kind: saved(CAT, kind) for kind in ("PNG", "GIF", "WEBP", "TIFF", "BMP")},
}


def tiff(*directories):
    """A 1x1 grey TIFF with more tags; a second directory is the first one's SubIFD."""
    plain = {256: 1, 257: 1, 258: 8, 259: 1, 262: 1, 273: 8, 278: 1, 279: 1}
    file = b"II*\0" + struct.pack("<I", 16) + bytes(8)
    for number, extra in enumerate(directories):
        tags = plain | extra | ({330: 256} if number + 1 < len(directories) else {})
        entries = b"".join(struct.pack("<HHII", tag, 4, 1, tags[tag]) for tag in sorted(tags))
        file = (file + struct.pack("<H", len(tags)) + entries + bytes(4)).ljust(256, b"\0")
    return file


@pytest.mark.parametrize("name", JPEGS)
@pytest.mark.parametrize(
    "ending",
    [b"", b"\xff", bytes(4096), b"\0\0SEFH" + random.Random(0).randbytes(50_000)],
    ids=["nothing", "half a marker", "zeros", "a trailer"],
)
def test_a_whole_jpeg_needs_no_end_marker(name, ending):
    assert np.array_equal(pixels(JPEGS[name][:-2] + ending), pixels(JPEGS[name]))


def test_a_video_after_the_jpeg_is_ignored():
    motion_photo = JPEGS["baseline"] + b"\0\0\0\x18ftypmp42" + random.Random(0).randbytes(200_000)
    assert np.array_equal(pixels(motion_photo), pixels(JPEGS["baseline"]))


def test_a_jpeg_that_really_ends_in_grey_is_whole():
    assert (pixels(saved(Image.new("RGB", (64, 64), (128, 128, 128)), "JPEG")) == 128).all()


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_off_anywhere_is_incomplete(name):
    file = FILES[name]
    for length in [0, 1, 3, 9, 15, *range(20, len(file) - 40, len(file) // 23)]:
        with pytest.raises(IncompletePhoto, match=r"cut off|empty"):
            pixels(file[:length])


@pytest.mark.parametrize(("name", "marker"), [("progressive", 0xC4), ("restarts", 0xD3)])
def test_a_jpeg_cut_off_between_its_parts_is_incomplete(name, marker):
    with pytest.raises(IncompletePhoto):
        pixels(JPEGS[name][: JPEGS[name].rindex(bytes([0xFF, marker]))])


@pytest.mark.parametrize("name", ["baseline", "optimised", "progressive", "PNG"])
def test_a_download_that_has_filled_half_its_room_is_incomplete(name):
    half = len(FILES[name]) // 2
    with pytest.raises(IncompletePhoto):
        pixels(FILES[name][:half] + bytes(half))


def test_half_a_jpeg_with_an_end_marker_is_not_scored_on_its_grey_remainder():
    with pytest.raises(IncompletePhoto):
        pixels(JPEGS["baseline"][:3000] + b"\xff\xd9")


@pytest.mark.parametrize("name", ["camera/jolla.jpg", "camera/nikon-e950.jpg", "heif/pug.heic"])
def test_half_a_camera_file_is_incomplete(name):
    file = (shared("formats") / name).read_bytes()
    with pytest.raises(IncompletePhoto):
        pixels(file[: len(file) // 2])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    "block",
    [b"", b"garbage" * 9, b"II*\0\xff\xff\xff\x7f", b"MM\0*\0\0\0\x08\xff\xff" + b"\x01\x12" * 30],
)
def test_a_damaged_exif_block_does_not_fail_the_photo(kind, block):
    damaged = saved(CAT, kind, exif=b"Exif\0\0" + block)
    assert np.array_equal(pixels(damaged), pixels(saved(CAT, kind)))


def test_an_orientation_that_does_not_exist_is_ignored():
    file = oriented(CAT, 1, "JPEG").replace(b"\0\0\0\x01\0\x01\0\0", b"\0\0\0\x01\0\x63\0\0", 1)
    assert file != oriented(CAT, 1, "JPEG")
    assert np.array_equal(pixels(file), pixels(JPEGS["baseline"]))


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (b"\0\0\0\x18ftypisom\0\0\0\0isommp42", "video"),
        (b"\0\0\0\x14ftypqt  \0\0\0\0qt  ", "video"),
        (b"RIFF\0\0\0\0AVI LIST", "video"),
        (b"\x1a\x45\xdf\xa3webm", "video"),
        ((bytes(4) + b"G" + bytes(187)) * 3, "video"),
        (b"II*\0\x10\0\0\0CR\x02\0", "camera RAW"),
        (b"\0\0\0\x18ftypcrx \0\0\0\x01crx isom", "camera RAW"),
        (b"FUJIFILMCCD-RAW 0201", "camera RAW"),
        (b"IIRO\x08\0\0\0", "camera RAW"),
        (b"IIU\0\x18\0\0\0", "camera RAW"),
        pytest.param(tiff({50706: 0x0401}), "camera RAW", id="DNG"),
        pytest.param(tiff({254: 1}, {262: 32803}), "camera RAW", id="NEF"),
        pytest.param(tiff({259: 65535}), "camera RAW", id="PEF"),
        (b"%PDF-1.7", "PDF"),
        (b"\n<!DOCTYPE html><title>404</title>", "web page"),
        (b"Dear diary,", "not a picture"),
    ],
)
def test_other_files_are_named_for_what_they_are(start, cause):
    with pytest.raises(UnreadablePhoto, match=cause) as refusal:
        pixels(start + bytes(100))
    assert not isinstance(refusal.value, IncompletePhoto)


def test_a_tiff_with_a_smaller_copy_inside_is_no_raw():
    assert pixels(tiff({}, {254: 1})).shape == (1, 1, 3)


def test_a_damaged_whole_file_is_not_worth_another_try():
    file = FILES["PNG"]
    with pytest.raises(UnreadablePhoto, match="PNG is damaged") as refusal:
        pixels(file[:60] + b"\xff" * 500 + file[560:])
    assert not isinstance(refusal.value, IncompletePhoto)


@pytest.mark.parametrize("name", FILES)
def test_changed_bytes_give_a_picture_or_a_cause(name):
    chance = random.Random(name)
    for _ in range(40):
        file = bytearray(FILES[name])
        for _ in range(3):
            file[chance.randrange(chance.choice([64, 700, len(file)]))] = chance.randrange(256)
        try:
            outcome = decode(bytes(file), long_side=32).image.mode
        except UnreadablePhoto as refusal:
            outcome = str(refusal)
        assert outcome == "RGB" or outcome.startswith(("the ", "there "))
