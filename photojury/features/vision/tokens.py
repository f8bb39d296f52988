"""A picture's tokens inside the graph, and the merging of those that say the same."""

from dataclasses import dataclass

import numpy as np

from photojury.features.vision.backbone import MERGE_SHARE
from photojury.features.vision.graph import Graph, Value


@dataclass(frozen=True)
class Tokens:
    graph: Graph
    values: Value
    count: int
    sizes: Value | None = None
    """A row that says how many patches each token stands for. None until some are merged."""

    def log_sizes(self) -> Value:
        """Added to attention's logits, this makes a token count once for each of its patches."""
        return self.graph("Log", self._sizes())

    def mean(self) -> Value:
        """The mean over the patches, as a row."""
        return self.graph("MatMul", self.graph("LpNormalization", self._sizes(), p=1), self.values)

    def merged(self, keys: Value) -> "Tokens":
        """Token merging (ToMe): the even tokens that best match an odd one are averaged into it."""
        graph, leaving = self.graph, int(self.count * MERGE_SHARE)
        if not leaving:
            return self
        even, odd = np.arange(0, self.count, 2), np.arange(1, self.count, 2)
        keys = graph("LpNormalization", keys)
        cosines = graph("Gemm", graph("Gather", keys, even), graph("Gather", keys, odd), transB=1)
        # A merge costs more the more patches it moves, so that large tokens do not keep growing.
        even_sizes, odd_sizes = (graph("Gather", self._sizes(), at, axis=1) for at in (even, odd))
        patches = graph("Add", graph("Transpose", even_sizes), odd_sizes)
        costs = graph("Mul", graph("Sub", 1.0, cosines), patches)
        partners = graph("ArgMin", costs, axis=1, keepdims=0)
        least = graph("ReduceMin", costs, [1], keepdims=0)
        _, order = graph.several(2, "TopK", least, [len(even)], largest=0)
        movers, stayers = graph.several(2, "Split", order, [leaving, len(even) - leaving])

        # members[i, j] is 1 where the old token j goes into the new token i.
        identity = np.eye(self.count)
        joins = graph("Gather", np.eye(len(odd)), graph("Gather", partners, movers))
        joined = graph(
            "Gemm", joins, graph("Gather", identity[even], movers), identity[odd], transA=1
        )
        members = graph("Concat", graph("Gather", identity[even], stayers), joined, axis=0)
        shares = graph("LpNormalization", graph("Mul", members, self._sizes()), p=1)
        sizes = graph("Gemm", self._sizes(), members, transB=1)
        return Tokens(graph, graph("MatMul", shares, self.values), self.count - leaving, sizes)

    def _sizes(self) -> Value:
        return self.sizes or self.graph("Identity", np.ones((1, self.count)))
