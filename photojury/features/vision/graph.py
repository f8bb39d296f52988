"""An ONNX graph that is written like arithmetic: each call adds a node and names its result."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Value: TypeAlias = str
Operand: TypeAlias = Value | NDArray[Any] | float | list[int]

_FUSED = {"DynamicQuantizeMatMul", "FastGelu", "MultiHeadAttention"}
"""ONNX Runtime's own operators."""
_RUNTIME_DOMAIN = "com.microsoft"


class Graph:
    def __init__(self) -> None:
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        self._model = onnx.ModelProto(ir_version=10, opset_import=opsets)
        self._graph = self._model.graph
        self._graph.name = "photojury"

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> Value:
        return self.several(1, operator, *operands, **attributes)[0]

    def several(
        self, count: int, operator: str, *operands: Operand, **attributes: Any
    ) -> list[Value]:
        """The results of an operator that has more than one."""
        inputs = [self._value(operand) for operand in operands]
        results = [f"{operator}{len(self._graph.node)}.{index}" for index in range(count)]
        domain = _RUNTIME_DOMAIN if operator in _FUSED else None
        node = helper.make_node(operator, inputs, results, domain=domain, **attributes)
        self._graph.node.append(node)
        return results

    def input(self, name: str, kind: type[np.generic], shape: Sequence[int]) -> Value:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, value: Value) -> None:
        self._graph.output.append(helper.make_empty_tensor_value_info(value))

    def serialised(self) -> bytes:
        content: bytes = self._model.SerializeToString()
        return content

    def _value(self, operand: Operand) -> Value:
        if isinstance(operand, str):
            return operand
        array = np.asarray(operand)
        if array.dtype.kind == "f":
            array = array.astype(np.float32)
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name
