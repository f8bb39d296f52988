"""The 8-bit products are exact on every processor, and survive outliers."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from photojury.features import vision
from photojury.features.vision import runtime
from photojury.features.vision.graph import Graph
from photojury.features.vision.parameters import Dense, Norm
from photojury.features.vision.products import IntegerProducts, Moments, quantised
from tests.support.backbone import real_backbone, tiny_backbone


def hardest_inputs(rows):
    """All 255, then 255 on every other row of the weights, then anything."""
    alternate = np.arange(rows) % 2
    mixed = np.random.default_rng(0).integers(0, 256, (5, rows))
    return np.vstack([np.full(rows, 255), 255 * alternate, 255 - 255 * alternate, mixed])


def with_vnni(inputs, levels):
    return inputs.astype(float) @ levels  # exact: the sums are far below 2**53


def without_vnni(inputs, levels):
    """As VPMADDUBSW computes: adjacent products are added in 16 bits, with saturation."""
    pairs = (row[::2, None] * levels[::2] + row[1::2, None] * levels[1::2] for row in inputs)
    return np.array([pair.clip(-(2**15), 2**15 - 1).sum(axis=0) for pair in pairs])


def on_this_processor(inputs, levels):
    graph = Graph()
    x = graph.input("x", np.float32, inputs.shape)  # from 0 to 255, so it is quantised as it is
    graph.output(graph("DynamicQuantizeMatMul", x, levels, np.ones(levels.shape[1])))
    return runtime.load(graph.serialised()).run(None, {"x": inputs.astype(np.float32)})[0]


def test_plain_eight_bit_weights_would_saturate_and_ours_do_not():
    weight = np.random.default_rng(0).normal(size=(768, 64))
    plain = np.rint(127 * weight / np.abs(weight).max(axis=0)).astype(np.int8)
    ours, step = quantised(weight)
    inputs = hardest_inputs(768)
    assert not np.array_equal(without_vnni(inputs, plain), with_vnni(inputs, plain))
    assert np.array_equal(without_vnni(inputs, ours), with_vnni(inputs, ours))
    assert (np.abs(ours * step - weight) <= step / 2 + 1e-12).all()


@pytest.mark.parametrize("engine", ["tiny", "real"])
def test_every_product_in_the_graph_is_exact_with_and_without_vnni(engine, tmp_path):
    engine = tiny_backbone(tmp_path) if engine == "tiny" else real_backbone()
    constants = onnx.load(vision.prepare(engine)).graph.initializer
    matrices = [numpy_helper.to_array(c) for c in constants if c.data_type == onnx.TensorProto.INT8]
    assert len(matrices) >= 18
    for levels in matrices:
        inputs = hardest_inputs(len(levels))
        exact = with_vnni(inputs, levels)
        assert np.array_equal(without_vnni(inputs[:3], levels), exact[:3])
        assert np.array_equal(on_this_processor(inputs, levels), exact.astype(np.float32))


def test_a_column_of_zeros_and_an_odd_height_are_quantised():
    levels, step = quantised(np.array([[0.0, 1], [0, 1], [0, -2]]))
    np.testing.assert_allclose(levels * step, [[0, 1], [0, 1], [0, -2]], atol=0.01)


def relative_errors(x, entering, weight, **options):
    """Each token's error in an 8-bit layer that is given x, and whose weights see `entering`."""
    products = IntegerProducts({"layer": Moments(entering.mean(0), np.square(entering).mean(0))})
    layer = Dense("layer", weight, np.zeros(weight.shape[1]))
    graph = products.graph
    graph.output(products.dense(graph.input("x", np.float32, x.shape), layer, **options))
    (result,) = runtime.load(graph.serialised()).run(None, {"x": x.astype(np.float32)})
    exact = entering @ weight
    return np.linalg.norm(result - exact, axis=1) / np.linalg.norm(exact, axis=1)


def test_a_huge_channel_does_not_drown_the_others():
    random = np.random.default_rng(0)
    x, weight = random.normal(size=(100, 64)), random.normal(size=(64, 32))
    x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
    gain, bias = np.ones(64), np.zeros(64)
    gain[0], bias[0], weight[0] = 100, 300, weight[0] / 100
    assert relative_errors(x, x * gain + bias, weight, norm=Norm(gain, bias, 1e-6)).max() < 0.03


def test_a_huge_token_does_not_drown_the_others():
    random = np.random.default_rng(0)
    x, weight = random.uniform(size=(100, 64)), random.normal(size=(64, 32))
    x[0] *= 200
    assert np.median(relative_errors(x, x, weight, spiky=True)) < 0.05
    assert np.median(relative_errors(x, x, weight)) > 0.2
