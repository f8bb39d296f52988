"""Each feature, on pictures whose value is known by construction or from a plain reference."""

import colorsys

import numpy as np
import pytest
import pywt
from PIL import Image
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from skimage import data
from skimage.color import rgb2hsv, rgb2luv

from photojury.decoding import Picture
from photojury.features.paper import PaperExtractor, named
from photojury.features.paper.layout import signatures
from photojury.features.paper.segmentation import MAX_DISTORTION, segment

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
YELLOW, MAGENTA, WHITE, BLACK = (255, 255, 0), (255, 0, 255), (255, 255, 255), (0, 0, 0)
PHOTO = data.coffee()[:301, :402]


def vector(pixels):
    image = Image.fromarray(np.asarray(pixels, np.uint8))
    return PaperExtractor().vector(Picture(image, *image.size))


def features(pixels, first, last=None):
    values = named(vector(pixels))
    chosen = [values[f"f{number}"] for number in range(first, (last or first) + 1)]
    return chosen if last else chosen[0]


def flat(colour, height=120, width=150):
    return np.full((height, width, 3), colour, np.uint8)


def test_a_vector_holds_54_features_and_is_the_same_each_time():
    first = vector(PHOTO)
    assert list(named(first)) == [f"f{n}" for n in range(1, 57) if n not in (8, 9)]
    assert first.dtype == np.float32
    assert np.array_equal(first, vector(PHOTO))


@pytest.mark.parametrize("shape", [(1, 1), (1, 640), (640, 1), (2, 3), (200, 200)])
def test_any_shape_gives_a_finite_vector_of_the_same_length(shape):
    noise = vector(np.random.default_rng(0).integers(0, 256, (*shape, 3)))
    assert np.isfinite(noise).all()
    assert noise.shape == vector(flat(BLACK)).shape
    assert signatures(noise[None])[0, :, 0].sum() == pytest.approx(1)


@pytest.mark.parametrize("colour", [RED, BLACK, WHITE, (30, 200, 90), (90, 30, 200), (200, 30, 31)])
def test_mean_hue_saturation_and_value(colour):
    hue, saturation, value = colorsys.rgb_to_hsv(*np.divide(colour, 255))
    values = named(vector(flat(colour)))
    assert [values[f] for f in ("f4", "f3", "f1")] == pytest.approx([hue, saturation, value])


def test_the_middle_ninth():
    pixels = flat(BLACK)
    pixels[40:80, 50:100] = BLUE
    assert features(pixels, 5, 7) == pytest.approx([2 / 3, 1, 1])
    assert features(pixels, 1) == pytest.approx(1 / 9)


@pytest.mark.parametrize(
    ("colour", "expected"), [(BLACK, 87.118), (WHITE, 81.191), (RED, 153.708), (159, 75.008)]
)
def test_colourfulness_of_one_colour(colour, expected):
    assert features(flat(colour, 7, 9), 2) == pytest.approx(expected, abs=1e-3)


def test_colourfulness_of_all_cells_equally_filled_is_zero():
    assert features(np.indices((4, 4, 4)).reshape(3, 8, 8).T * 64 + 32, 2) == 0


def test_colourfulness_is_the_cheapest_transport():
    histogram = np.histogramdd(PHOTO.reshape(-1, 3), 4, [(0, 256)] * 3)[0].ravel()
    centres = rgb2luv((np.indices((4, 4, 4)).reshape(3, -1).T + 0.5) / 4)
    sums = np.vstack([np.kron(np.eye(64), np.ones(64)), np.kron(np.ones(64), np.eye(64))])
    masses = np.concatenate([histogram / histogram.sum(), np.full(64, 1 / 64)])
    cheapest = linprog(cdist(centres, centres).ravel(), A_eq=sums, b_eq=masses).fun
    assert features(PHOTO, 2) == pytest.approx(cheapest, abs=1e-2)


@pytest.mark.filterwarnings("ignore:Level value")
@pytest.mark.parametrize("pixels", [PHOTO, PHOTO[:64, :37], PHOTO[:2, :5]])
def test_texture_is_that_of_pywavelets(pixels):
    planes = np.moveaxis(rgb2hsv(pixels), 2, 0)
    energies = np.array(
        [
            [np.abs(bands).mean() for bands in pywt.wavedec2(plane, "db2", level=3)[:0:-1]]
            for plane in planes
        ]
    )
    expected = [*energies.ravel(), *energies.sum(axis=1)]
    assert features(pixels, 10, 21) == pytest.approx(expected, rel=1e-4, abs=1e-6)


def test_a_fine_grey_pattern_has_texture_in_the_finest_level_of_value_only():
    chequer = np.indices((128, 128)).sum(axis=0) % 2 * 255
    values = features(np.dstack([chequer] * 3), 10, 18)
    assert values[:6] == [0] * 6
    assert values[6] == pytest.approx(1 / 3, abs=0.02)  # one band of three, with coefficients of 1
    assert max(values[7:]) < 0.02


def test_size_and_shape_are_the_originals():
    values = named(PaperExtractor().vector(Picture(Image.new("RGB", (640, 480)), 4000, 3000)))
    assert (values["f22"], values["f23"]) == pytest.approx((7000, 4 / 3))


def test_a_flat_picture_is_one_patch_without_detail():
    pixels = flat(BLUE)
    assert features(pixels, 10, 21) == pytest.approx([0] * 12, abs=1e-5)
    assert features(pixels, 24, 25) == [1, 1]
    assert features(pixels, 26, 45) == pytest.approx([2 / 3, 0, 0, 0, 0, *[1, 0, 0, 0, 0] * 3])
    assert features(pixels, 46, 56) == [0, 0, 22, 22, 22, 22, 22, 0.25, 0.25, 0.25, 1]


@pytest.mark.parametrize("enlargement", [1, 3])
def test_patches_of_four_blocks(enlargement):
    pixels = flat(RED)
    pixels[:80, 100:], pixels[80:, :90], pixels[80:, 90:] = GREEN, MAGENTA, (0, 0, 204)
    pixels = pixels.repeat(enlargement, axis=0).repeat(enlargement, axis=1)
    assert features(pixels, 24, 25) == [4, 4]
    assert features(pixels, 26, 30) == pytest.approx([0, 1 / 3, 5 / 6, 2 / 3, 0], abs=1e-5)
    assert features(pixels, 31, 40) == pytest.approx([1, 1, 1, 1, 0, 1, 1, 1, 0.8, 0], abs=1e-5)
    assert features(pixels, 41, 45) == pytest.approx(np.array([8000, 4000, 3600, 2400, 0]) / 18000)
    assert features(pixels, 46, 47) == pytest.approx([17 / 6, 11 / 6], abs=1e-5)


def test_positions_count_rows_and_columns_from_one():
    pixels = flat(WHITE)
    pixels[:30, 120:], pixels[95:, :25], pixels[50:70, :20] = RED, BLUE, GREEN
    assert features(pixels, 48, 52) == [22, 13, 31, 21, 22]


def test_patches_that_touch_at_a_corner_are_separate_and_small_ones_do_not_count():
    pixels = flat(WHITE)
    pixels[:60, :75] = pixels[60:, 75:] = BLACK
    pixels[10:20, 10:20] = WHITE
    assert features(pixels, 24, 25) == [4, 2]
    assert features(pixels, 45) == pytest.approx(100 / 18000)


def test_only_convex_patches_of_some_size_count_as_shapes():
    rows, columns = np.indices((120, 150))
    disc = np.hypot(rows - 60, columns - 60) < 45
    pixels = flat(YELLOW)
    pixels[disc] = BLUE
    pixels[:8, 140:148] = BLUE  # convex, but under 0.5%
    pixels[40:100, 120:125] = pixels[95:100, 120:145] = BLUE  # an L
    assert features(pixels, 56) == pytest.approx(disc.mean())


def test_clusters_are_added_until_the_distortion_is_low_enough():
    segments = segment(Image.fromarray(PHOTO))
    luv = rgb2luv(np.dstack(segments.channels))
    errors = ((luv - segments.centres[segments.clusters]) ** 2).sum(axis=2)
    assert 0.6 * MAX_DISTORTION < errors.mean() < 1.1 * MAX_DISTORTION
    assert np.bincount(segments.clusters.ravel()) / errors.size == pytest.approx(segments.shares)


def test_depth_of_field_is_the_central_share_of_the_detail():
    noise = np.random.default_rng(0).integers(0, 256, (480, 480, 3))
    centre, border = flat(128, 480, 480), noise.copy()
    centre[160:320, 160:320], border[80:400, 80:400] = noise[:160, :160], 128
    assert features(centre, 53, 55) == pytest.approx([1] * 3, abs=1e-3)
    assert features(border, 53, 55) == pytest.approx([0] * 3, abs=1e-3)
    assert features(noise, 53, 55) == pytest.approx([0.25] * 3, abs=0.02)
