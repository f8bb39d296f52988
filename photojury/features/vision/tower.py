"""SigLIP's image tower, written into a graph: one picture's pixels in, its vector out."""

from dataclasses import dataclass, replace

import numpy as np
from onnx import TensorProto

from photojury.features.vision.backbone import MERGE_DEPTHS, MOSAIC_DEPTH, TAP_DEPTHS, Backbone
from photojury.features.vision.graph import Value
from photojury.features.vision.parameters import Parameters
from photojury.features.vision.products import Products, normalised
from photojury.features.vision.tokens import Tokens


@dataclass(frozen=True)
class Tower:
    backbone: Backbone
    parameters: Parameters
    products: Products

    def vector(self) -> Value:
        """Writes the whole tower."""
        graph, backbone = self.products.graph, self.backbone
        whole = self._layers(self._patches("pixels", backbone.grid), depth=1)
        mosaic = self._layers(self._patches("mosaic", backbone.mosaic_grid), MOSAIC_DEPTH)
        taps = [whole[backbone.layer_at(depth)].mean() for depth in TAP_DEPTHS]
        blocks = self._pooled(whole[-1]), *taps, mosaic[-1].mean()
        return graph("Reshape", graph("Concat", *blocks, axis=1), [-1])

    def _layers(self, patches: Tokens, depth: float) -> list[Tokens]:
        """The patches, then the tokens after each layer down to this depth."""
        graph, backbone = self.products.graph, self.backbone
        merging = {backbone.layer_at(share) for share in MERGE_DEPTHS}
        layers = [patches]
        for index in range(backbone.layer_at(depth)):
            name = f"encoder.layers.{index}"
            tokens, keys = self._attended(layers[-1], name)
            if index + 1 in merging:
                by_head = graph("Reshape", keys, [tokens.count, backbone.num_attention_heads, -1])
                tokens = tokens.merged(graph("ReduceMean", by_head, [1], keepdims=0))
            layers.append(replace(tokens, values=self._fed(tokens.values, name, "layer_norm2")))
        return layers

    def _patches(self, name: str, grid: int) -> Tokens:
        """The embedding stays in floats, since noise and blur show in the pixels' last bits."""
        graph, backbone = self.products.graph, self.backbone
        patch, width = backbone.patch_size, backbone.hidden_size
        pixels = graph.input(name, np.uint8, [grid * patch, grid * patch, 3])
        x = graph("Reshape", pixels, [grid, patch, grid, patch * 3])
        x = graph("Reshape", graph("Transpose", x, perm=[0, 2, 1, 3]), [grid**2, -1])
        x = graph("Sub", graph("Cast", x, to=TensorProto.FLOAT), 127.5)
        kernel = self.parameters["embeddings.patch_embedding.weight"].transpose(2, 3, 1, 0)
        x = graph("MatMul", x, kernel.reshape(-1, width) / 127.5)

        table = self.parameters["embeddings.position_embedding.weight"]
        table = table + self.parameters["embeddings.patch_embedding.bias"]
        planes = table.T.reshape(1, width, backbone.trained_grid, backbone.trained_grid)
        positions = graph("Resize", planes, "", "", [1, width, grid, grid], mode="cubic")
        positions = graph("Transpose", graph("Reshape", positions, [width, -1]))
        return Tokens(graph, graph("Add", x, positions), grid**2)

    def _attended(self, tokens: Tokens, name: str) -> tuple[Tokens, Value]:
        """The tokens after a layer's self-attention, and their keys."""
        graph, parameters = self.products.graph, self.parameters
        projections = parameters.dense(*(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        x = self.products.dense(tokens.values, projections, parameters.norm(f"{name}.layer_norm1"))
        x = graph("Unsqueeze", x, [0])
        queries, keys, values = graph.several(3, "Split", x, axis=2, num_outputs=3)
        bias = []
        if tokens.sizes:
            bias = ["", "", graph("Expand", tokens.log_sizes(), [1, 1, tokens.count, tokens.count])]
        heads = self.backbone.num_attention_heads
        x = graph("MultiHeadAttention", queries, keys, values, *bias, num_heads=heads)
        out = parameters.dense(f"{name}.self_attn.out_proj")
        x = self.products.dense(graph("Squeeze", x, [0]), out)
        return replace(tokens, values=graph("Add", tokens.values, x)), keys

    def _fed(self, x: Value, name: str, norm: str) -> Value:
        """x after a feed-forward block."""
        graph, dense, parameters = self.products.graph, self.products.dense, self.parameters
        up = dense(x, parameters.dense(f"{name}.mlp.fc1"), parameters.norm(f"{name}.{norm}"))
        down = dense(graph("FastGelu", up), parameters.dense(f"{name}.mlp.fc2"), spiky=True)
        return graph("Add", x, down)

    def _pooled(self, tokens: Tokens) -> Value:
        """The head attends with one fixed query, so no token needs a key or a value of its own."""
        graph, parameters = self.products.graph, self.parameters
        heads, width = self.backbone.num_attention_heads, self.backbone.hidden_size
        weights = parameters["head.attention.in_proj_weight"].reshape(3, heads, -1, width)
        biases = parameters["head.attention.in_proj_bias"].reshape(3, heads, -1)
        query = weights[0] @ parameters["head.probe"].reshape(width) + biases[0]
        # The keys' bias adds the same to every token's logit, which the softmax ignores.
        probes = np.einsum("hd,hdw->hw", query, weights[1]) / np.sqrt(width / heads)

        x = normalised(graph, tokens.values, parameters.norm("post_layernorm"))
        logits = graph("Gemm", probes, x, *([tokens.log_sizes()] if tokens.sizes else []), transB=1)
        x = graph("Unsqueeze", graph("MatMul", graph("Softmax", logits), x), [1])
        x = graph("Reshape", graph("MatMul", x, weights[2].transpose(0, 2, 1)), [1, width])
        out = parameters.dense("head.attention.out_proj")
        x = graph("Gemm", x, out.weight, out.bias + biases[2].reshape(width) @ out.weight)
        return self._fed(x, "head", "layernorm")
