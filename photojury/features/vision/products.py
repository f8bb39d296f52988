"""The dense layers, where nearly all the time goes: in floats to calibrate, then in 8 bits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from photojury.features.vision.graph import Graph, Value
from photojury.features.vision.parameters import Dense, Norm
from photojury.photos import Floats


class Products(Protocol):
    """Writes dense layers into a graph."""

    graph: Graph

    def dense(
        self, x: Value, layer: Dense, norm: Norm | None = None, *, spiky: bool = False
    ) -> Value:
        """layer(norm(x)). An input is spiky if some tokens are far larger than the rest."""


@dataclass(frozen=True)
class Moments:
    """The mean and the mean square of each channel that enters a dense layer."""

    mean: Floats
    square: Floats


def normalised(graph: Graph, x: Value, norm: Norm) -> Value:
    return graph("LayerNormalization", x, norm.gain, norm.bias, epsilon=norm.epsilon)


class FloatProducts:
    """Exact products. The weights are fed at each run, which saves the runtime's copies of them."""

    def __init__(self) -> None:
        self.graph = Graph()
        self.weights: dict[str, Floats] = {}
        self.moments: dict[str, Value] = {}

    def dense(
        self, x: Value, layer: Dense, norm: Norm | None = None, *, spiky: bool = False
    ) -> Value:
        graph = self.graph
        if norm:
            x = normalised(graph, x, norm)
        if layer.name not in self.weights:  # the whole picture comes first, and is the measure
            means = [graph("ReduceMean", power, [0]) for power in (x, graph("Mul", x, x))]
            self.moments[layer.name] = graph("Concat", *means, axis=0)
            self.weights[layer.name] = layer.weight.T
            graph.input(layer.name, np.float32, layer.weight.T.shape)
        return graph("Gemm", x, layer.name, layer.bias, transB=1)


class IntegerProducts:
    """Signed 8-bit weights times unsigned 8-bit inputs, whose range is found photo by photo."""

    def __init__(self, moments: Mapping[str, Moments]) -> None:
        self.graph = Graph()
        self._moments = moments

    def dense(
        self, x: Value, layer: Dense, norm: Norm | None = None, *, spiky: bool = False
    ) -> Value:
        graph, moments = self.graph, self._moments[layer.name]

        # x @ W = ((x - centre) / scale) @ (scale * W) + centre @ W. A few channels of x are huge,
        # and would leave the others no levels. The scale shares that burden with W (SmoothQuant).
        centre = moments.mean if norm else np.zeros_like(moments.mean)
        input_power = moments.square - centre**2
        weight_power = np.mean(layer.weight**2, axis=1)
        scale = (_floored(input_power) / _floored(weight_power)) ** 0.25
        if norm:
            folded = replace(norm, gain=norm.gain / scale, bias=(norm.bias - centre) / scale)
            x = normalised(graph, x, folded)
        else:
            x = graph("Mul", x, 1 / scale)

        levels, step = quantised(scale[:, None] * layer.weight)
        # This bias also takes back what rounding the weights does to the mean input.
        rounded_mean = ((moments.mean - centre) / scale) @ levels * step
        bias = layer.bias + moments.mean @ layer.weight - rounded_mean
        if not spiky:
            return graph("DynamicQuantizeMatMul", x, levels, step, "", bias)
        peak = graph("Max", graph("ReduceMax", x, [1]), 0.1)
        product = graph(
            "DynamicQuantizeMatMul", graph("Mul", x, graph("Reciprocal", peak)), levels, step
        )
        return graph("Add", graph("Mul", product, peak), bias)


def quantised(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Levels, and a step for each column, whose products are exact on every processor.

    Without VNNI, x86 adds the products of rows 2i and 2i + 1 in 16 bits, and clips the sum. Inputs
    reach 255 and 255 * 128 < 2**15, so it is enough that no such pair of levels adds up to more
    than 128. That keeps more of the precision than halving every level would.
    """
    pairs = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    reach = np.maximum(np.abs(weight).max(axis=0), np.abs(pairs).max(axis=0))
    step = np.where(reach > 0, reach / 127, 1)  # rounding adds at most 1 to a pair
    return np.rint(weight / step).astype(np.int8), step


def _floored(power: Floats) -> Floats:
    """A channel that was silent in calibration may not be in a photo, so do not blow it up."""
    floored: Floats = np.maximum(power, np.median(power) / 100 + 1e-12)
    return floored
