import io

import numpy as np
import pytest
from PIL import Image, ImageCms

from photojury.decoding import decode
from tests.decoding.files import (
    CAT,
    STORED,
    difference,
    icc_profile,
    oriented,
    pixels,
    saved,
    sixteen_bit,
)
from tests.support.data import shared

GREY = CAT.convert("L")
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
LOSSLESS = {
    "PNG": lambda image: saved(image, "PNG"),
    "16-bit PNG": lambda image: sixteen_bit(image, ".png"),
    "TIFF": lambda image: saved(image, "TIFF"),
    "LZW TIFF": lambda image: saved(image, "TIFF", compression="tiff_lzw"),
    "BigTIFF": lambda image: saved(image, "TIFF", big_tiff=True),
    "16-bit TIFF": lambda image: sixteen_bit(image, ".tiff"),
    "WebP": lambda image: saved(image, "WEBP", lossless=True, method=0),
    "BMP": lambda image: saved(image, "BMP"),
    "opaque alpha": lambda image: saved(image.convert(f"{image.mode}A"), "PNG"),
    "sRGB profile": lambda image: saved(image.convert("RGB"), "PNG", icc_profile=SRGB),
}


@pytest.mark.parametrize("container", LOSSLESS)
@pytest.mark.parametrize("image", [CAT, GREY], ids=["colour", "grey"])
@pytest.mark.parametrize("long_side", [640, 45])
def test_a_lossless_copy_of_a_jpeg_has_its_pixels(container, image, long_side):
    original = saved(image, "JPEG")
    copy = LOSSLESS[container](Image.open(io.BytesIO(original)))
    assert np.array_equal(pixels(copy, long_side), pixels(original, long_side))


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_a_large_jpeg_decoded_at_reduced_size_is_close_to_its_lossless_copy(orientation):
    original = oriented(CAT.resize((2605, 1733)), orientation, "JPEG", quality=90)
    stored = Image.open(io.BytesIO(original))
    copy = saved(stored, "TIFF", exif=stored.getexif())
    assert difference(pixels(original, 300), pixels(copy, 300)) < 0.7


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "CMYK", {}),
        ("MPO", "RGB", {"save_all": True, "append_images": [Image.new("RGB", (64, 48))]}),
        ("GIF", "RGB", {"save_all": True, "append_images": [Image.new("RGB", CAT.size)]}),
        ("WEBP", "RGB", {"save_all": True, "append_images": [Image.new("RGB", CAT.size)]}),
        ("PNG", "P", {}),
        ("AVIF", "RGB", {"speed": 10}),
        ("TIFF", "CMYK", {}),
        ("TIFF", "LAB", {}),
        ("TIFF", "RGB", {"compression": "jpeg"}),
    ],
)
def test_lossy_and_unusual_files_show_their_first_picture(kind, mode, options):
    image = CAT.quantize() if mode == "P" else CAT.convert(mode)
    assert difference(pixels(saved(image, kind, **options)), CAT) < 4


def test_grey_in_floats_or_32_bits_keeps_its_tones():
    levels = np.asarray(GREY)
    for values in (levels / np.float32(255), levels.astype(np.int32) * 257):
        assert difference(pixels(saved(Image.fromarray(values), "TIFF")), GREY.convert("RGB")) == 0


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize(
    ("kind", "options", "tolerance"),
    [
        ("PNG", {}, 0),
        ("TIFF", {}, 0),
        ("TIFF", {"compression": "tiff_lzw"}, 0),
        ("WEBP", {"lossless": True, "method": 0}, 0),
        ("JPEG", {"quality": 95}, 1),
        ("AVIF", {"speed": 10}, 2),
    ],
)
def test_orientation_is_applied_once(orientation, kind, options, tolerance):
    picture = decode(oriented(CAT, orientation, kind, **options), long_side=45)
    assert (picture.width, picture.height) == CAT.size
    assert difference(picture.image, pixels(saved(CAT, "PNG"), 45)) <= tolerance


def test_heic_is_turned_once_whether_its_container_or_its_exif_says_so():
    in_both = (shared("formats") / "heif" / "arrow.heic").read_bytes()
    in_exif = in_both.replace(b"irot\x03", b"irot\x00")
    assert in_exif != in_both
    upright = pixels(in_both, 100)
    assert upright.shape == (100, 75, 3)
    assert np.array_equal(pixels(in_exif, 100), upright)


def test_every_sample_file_is_read_and_is_not_blank():
    paths = [path for path in shared("formats").rglob("*") if path.is_file()]
    assert len(paths) > 30
    for path in paths:
        picture = decode(path.read_bytes(), long_side=100)
        assert (picture.image.mode, picture.image.info) == ("RGB", {}), path
        assert np.asarray(picture.image).std() > 10, path


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP", "GIF"])
def test_colours_under_transparent_pixels_do_not_show(kind):
    image = Image.new("RGBA", (8, 8), (255, 0, 0, 0))
    image.paste((0, 0, 255, 255), (0, 0, 4, 8))
    shown = pixels(saved(image, kind, lossless=True, exact=True))
    assert shown[0, [0, -1]].tolist() == [[0, 0, 255], [255, 255, 255]]


def test_an_rgb_profile_is_applied():
    swapped = SRGB.replace(b"rXYZ", b"????").replace(b"gXYZ", b"rXYZ").replace(b"????", b"gXYZ")
    shown = pixels(saved(CAT, "PNG", icc_profile=swapped))
    assert difference(shown, np.asarray(CAT)[..., [1, 0, 2]]) < 0.5


def test_a_grey_profile_is_applied():
    linear = icc_profile(b"mntr", b"GRAY", b"XYZ ", {b"kTRC": b"curv" + bytes(8)})
    shown = pixels(saved(Image.new("L", (8, 8), 128), "PNG", icc_profile=linear))
    assert shown == pytest.approx(188, abs=1)  # half the light, in sRGB


def test_a_cmyk_profile_is_applied():
    # A press on which only the black ink prints.
    identity = (65536 * np.eye(3)).astype(">i4").tobytes()
    ramp, corners = bytes(range(256)), bytes([255, 128, 128, 0, 128, 128]) * 8
    table = b"mft1" + bytes(4) + bytes([4, 3, 2, 0]) + identity + ramp * 4 + corners + ramp * 3
    press = icc_profile(b"prtr", b"CMYK", b"Lab ", {b"A2B0": table})
    cyan = Image.new("CMYK", (8, 8), (255, 0, 0, 0))
    assert pixels(saved(cyan, "JPEG", icc_profile=press)).min() > 245
    assert pixels(saved(cyan, "JPEG"))[0, 0].tolist() == [0, 255, 255]


@pytest.mark.parametrize(("image", "profile"), [(CAT, b"damaged" * 40), (GREY, SRGB)])
def test_a_damaged_or_unfitting_profile_is_ignored(image, profile):
    assert difference(pixels(saved(image, "PNG", icc_profile=profile)), image.convert("RGB")) == 0


@pytest.mark.parametrize(
    ("size", "long_side", "short_side", "expected"),
    [
        ((1000, 500), 640, 0, (640, 320)),
        ((500, 1000), 100, 200, (200, 400)),
        ((100, 50), 640, 200, (100, 50)),
        ((1, 1), 640, 200, (1, 1)),
        ((60_000, 1), 640, 0, (640, 1)),
    ],
)
def test_a_picture_shrinks_as_far_as_both_sides_allow(size, long_side, short_side, expected):
    file = saved(Image.new("RGB", size, "teal"), "JPEG")
    picture = decode(file, long_side=long_side, short_side=short_side)
    assert (picture.image.size, (picture.width, picture.height)) == (expected, size)


@pytest.mark.parametrize("quality", [30, 50, 75, 95])
def test_jpeg_quality_is_estimated(quality):
    picture = decode(saved(CAT, "JPEG", quality=quality), long_side=64)
    assert picture.jpeg_quality == pytest.approx(quality, abs=1)


def test_the_time_of_capture_and_a_closeup_survive_shrinking():
    exif = Image.Exif()
    exif.get_ifd(0x8769).update({0x9003: "2024:05:01 10:00:00", 0x9291: "25"})
    image = GREY.resize((600, 400))
    picture = decode(saved(image, "PNG", exif=exif.tobytes()), long_side=64)
    assert picture.taken_at == "2024:05:01 10:00:00.25"
    assert np.array_equal(picture.closeup, np.asarray(image)[64:320, 160:416])
