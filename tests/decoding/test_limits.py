import struct
import subprocess
import sys
import zlib

import pytest
from PIL import Image

from photojury.decoding import MAX_FILE_BYTES, decode
from photojury.errors import UnreadablePhoto
from tests.decoding.files import CAT, saved

CAPPED = """
import pathlib, resource, sys
from photojury.decoding import decode
from photojury.errors import UnreadablePhoto

used = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 100_000_000,) * 2)
for name in sys.argv[1:]:
    try:
        picture = decode(pathlib.Path(name).read_bytes(), long_side=640)
        print(picture.width, picture.height, *picture.image.getpixel((0, 0)))
    except UnreadablePhoto as refusal:
        print(refusal)
"""


def flat_jpeg(width, height):
    """A whole mid-grey JPEG of any size, made without its pixels: a 16x16 unit is four bytes."""
    small = saved(Image.new("RGB", (16, 16), (128, 128, 128)), "JPEG")
    size = small.index(b"\xff\xc0") + 5
    units = -(-width // 16) * -(-height // 16)
    header = small[:size] + struct.pack(">HH", height, width) + small[size + 4 : -6]
    return header + small[-6:-2] * min(units, 1_000_000) + small[-2:]


def png_claiming(width, height):
    file = saved(CAT, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + file[24:29]
    return file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:]


def within_100_megabytes(folder, *files):
    if sys.platform != "linux":
        pytest.skip("the memory cap needs Linux")
    paths = [folder / str(number) for number in range(len(files))]
    for path, file in zip(paths, files, strict=True):
        path.write_bytes(file)
    command = [sys.executable, "-c", CAPPED, *paths]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def test_a_200_megapixel_jpeg_is_read_in_little_memory(tmp_path):
    file = flat_jpeg(16320, 12240)
    assert within_100_megabytes(tmp_path, file, file[:-2]) == ["16320 12240 128 128 128"] * 2


def test_pictures_past_the_limits_are_refused_from_their_headers(tmp_path):
    gif = saved(CAT, "GIF")
    answers = within_100_megabytes(
        tmp_path,
        flat_jpeg(65000, 65000),
        png_claiming(30_000, 30_000),
        png_claiming(100_001, 1),
        gif[:6] + b"\xff" * 4 + gif[10:],
    )
    assert ["over the limit" in answer for answer in answers] == [True] * 4
    assert "30,000 x 30,000" in answers[1]


def test_running_out_of_memory_is_a_cause_and_no_crash(tmp_path):
    (answer,) = within_100_megabytes(tmp_path, png_claiming(10_000, 10_000))
    assert "not enough memory" in answer


def test_a_file_past_the_size_limit_is_refused():
    with pytest.raises(UnreadablePhoto, match=r"over the limit of 500\.0 MB"):
        decode(bytes(MAX_FILE_BYTES + 1), long_side=640)


def test_a_jpeg_of_endless_scans_or_segments_is_refused():
    file = saved(CAT, "JPEG", progressive=True)
    last_scan = file[file.rindex(b"\xff\xda") : -2]
    with pytest.raises(UnreadablePhoto, match="over 100 scans"):
        decode(file[:-2] + last_scan * 100 + file[-2:], long_side=640)
    with pytest.raises(UnreadablePhoto, match="segments"):
        decode(file[:2] + b"\xff\xfe\0\x02" * 20_000 + file[2:], long_side=640)


def test_pillows_own_guard_is_left_as_it_was():
    assert Image.MAX_IMAGE_PIXELS == 1024**3 // 4 // 3
