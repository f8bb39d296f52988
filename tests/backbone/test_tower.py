"""The graph computes SigLIP."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cosine as cosine_distance

from photojury.decoding import Picture
from photojury.features import vision
from photojury.features.engines import Analyser
from photojury.features.vision import runtime, tower, weights
from photojury.features.vision.backbone import Backbone
from photojury.features.vision.parameters import Parameters
from photojury.features.vision.products import FloatProducts
from tests.backbone.plain_siglip import plain_blocks
from tests.support.backbone import real_backbone, tiny_backbone, tiny_tensors
from tests.support.data import shared


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_backbone(tmp_path_factory.mktemp("tiny"))


def noise(seed, size=(90, 60)):
    coarse = np.random.default_rng(seed).integers(0, 256, (9, 9, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize(size)


def vector_of(extractor, image):
    return extractor.vector(Picture(image, *image.size))


def cosines(vector, expected):
    blocks = [vector[block] for block in vision.blocks(len(vector))]
    return [1 - cosine_distance(*pair) for pair in zip(blocks, expected, strict=True)]


def test_in_floats_the_graph_is_exactly_siglip(tiny):
    backbone = Backbone.read(Path(tiny.weights, "config.json"))
    products = FloatProducts()
    parameters = Parameters(Path(tiny.weights, "model.safetensors"), backbone.layer_norm_eps)
    products.graph.output(tower.Tower(backbone, parameters, products).vector())
    inputs = runtime.inputs(noise(0), backbone)

    session = runtime.load(products.graph.serialised())
    (vector,) = session.run(None, inputs | products.weights)

    expected = np.concatenate(plain_blocks(backbone, tiny_tensors(), **inputs))
    np.testing.assert_allclose(vector, expected, atol=1e-4)


def test_the_tiny_graph_as_built_stays_close_to_siglip(tiny):
    backbone = Backbone.read(Path(tiny.weights, "config.json"))
    expected = plain_blocks(backbone, tiny_tensors(), **runtime.inputs(noise(1), backbone))
    assert min(cosines(vector_of(vision.VisionExtractor(tiny), noise(1)), expected)) > 0.99


def test_the_real_graph_as_built_stays_close_to_siglip():
    extractor, backbone = vision.VisionExtractor(real_backbone()), weights.PINNED.backbone
    parameters = Parameters(weights.fetch(None) / weights.TENSORS, backbone.layer_norm_eps)
    by_photo = []
    for file in sorted((shared("oasis") / "photos").iterdir())[::120]:
        image = Image.open(file).convert("RGB")
        expected = plain_blocks(backbone, parameters, **runtime.inputs(image, backbone))
        by_photo.append(cosines(vector_of(extractor, image), expected))
    assert np.median(by_photo, axis=0).min() >= 0.99


def test_a_vector_does_not_depend_on_the_photos_before_it(tiny):
    alone = vector_of(vision.VisionExtractor(tiny), noise(2))
    extractor = vision.VisionExtractor(tiny)
    other = vector_of(extractor, Image.new("RGB", (64, 64), "white"))
    assert np.array_equal(vector_of(extractor, noise(2)), alone)
    assert not np.allclose(other, alone)


@pytest.mark.parametrize("engine", ["tiny", "real"])
def test_flat_and_odd_pictures_get_finite_half_precision_vectors(engine, tiny):
    analyse = Analyser(tiny if engine == "tiny" else real_backbone())
    for image in (Image.new("L", (1, 1)), Image.new("L", (300, 300), 255), noise(3, (3000, 2))):
        image.save(file := io.BytesIO(), "PNG")
        vector = analyse(file.getvalue()).vector
        assert vector.dtype == np.float16
        assert np.isfinite(vector).all()


def test_the_mosaic_is_unshrunk_patches_from_all_over_the_picture():
    picture = np.random.default_rng(0).integers(0, 256, (360, 600, 3), dtype=np.uint8)
    mosaic = runtime.inputs(Image.fromarray(picture), Backbone())["mosaic"]
    assert mosaic.shape == (96, 96, 3)
    assert np.array_equal(mosaic[:16, :16], picture[22:38, 42:58])
    assert np.array_equal(mosaic[-16:, -16:], picture[-38:-22, -58:-42])
