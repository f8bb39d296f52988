"""SigLIP's image tower, written into a graph: one picture's pixels in, its vector out."""

from dataclasses import dataclass

import numpy as np
from onnx import TensorProto

from photojury.features.vision.backbone import MOSAIC_DEPTH, TAP_DEPTHS, Backbone
from photojury.features.vision.graph import Value
from photojury.features.vision.parameters import Parameters
from photojury.features.vision.products import Products, normalised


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
        tapped = *(whole[backbone.layer_at(depth)] for depth in TAP_DEPTHS), mosaic[-1]
        means = [graph("ReduceMean", tokens, [0]) for tokens in tapped]
        return graph("Reshape", graph("Concat", self._pooled(whole[-1]), *means, axis=1), [-1])

    def _layers(self, patches: Value, depth: float) -> list[Value]:
        """The patches, then the tokens after each layer down to this depth."""
        layers = [patches]
        for index in range(self.backbone.layer_at(depth)):
            name = f"encoder.layers.{index}"
            layers.append(self._fed(self._attended(layers[-1], name), name, "layer_norm2"))
        return layers

    def _patches(self, name: str, grid: int) -> Value:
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
        return graph("Add", x, positions)

    def _attended(self, tokens: Value, name: str) -> Value:
        """The tokens after a layer's self-attention."""
        graph, parameters = self.products.graph, self.parameters
        projections = parameters.dense(*(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        x = self.products.dense(tokens, projections, parameters.norm(f"{name}.layer_norm1"))
        x = graph("Unsqueeze", x, [0])
        queries, keys, values = graph.several(3, "Split", x, axis=2, num_outputs=3)
        heads = self.backbone.num_attention_heads
        x = graph("MultiHeadAttention", queries, keys, values, num_heads=heads)
        out = parameters.dense(f"{name}.self_attn.out_proj")
        x = self.products.dense(graph("Squeeze", x, [0]), out)
        return graph("Add", tokens, x)

    def _fed(self, x: Value, name: str, norm: str) -> Value:
        """x after a feed-forward block."""
        graph, dense, parameters = self.products.graph, self.products.dense, self.parameters
        up = dense(x, parameters.dense(f"{name}.mlp.fc1"), parameters.norm(f"{name}.{norm}"))
        down = dense(graph("FastGelu", up), parameters.dense(f"{name}.mlp.fc2"), spiky=True)
        return graph("Add", x, down)

    def _pooled(self, tokens: Value) -> Value:
        """The head attends with one fixed query, so no token needs a key or a value of its own."""
        graph, parameters = self.products.graph, self.parameters
        heads, width = self.backbone.num_attention_heads, self.backbone.hidden_size
        weights = parameters["head.attention.in_proj_weight"].reshape(3, heads, -1, width)
        biases = parameters["head.attention.in_proj_bias"].reshape(3, heads, -1)
        query = weights[0] @ parameters["head.probe"].reshape(width) + biases[0]
        # The keys' bias adds the same to every token's logit, which the softmax ignores.
        probes = np.einsum("hd,hdw->hw", query, weights[1]) / np.sqrt(width / heads)

        x = normalised(graph, tokens, parameters.norm("post_layernorm"))
        logits = graph("Gemm", probes, x, transB=1)
        x = graph("Unsqueeze", graph("MatMul", graph("Softmax", logits), x), [1])
        x = graph("Reshape", graph("MatMul", x, weights[2].transpose(0, 2, 1)), [1, width])
        out = parameters.dense("head.attention.out_proj")
        x = graph("Gemm", x, out.weight, out.bias + biases[2].reshape(width) @ out.weight)
        return self._fed(x, "head", "layernorm")
