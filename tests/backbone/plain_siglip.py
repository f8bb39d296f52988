"""SigLIP's image tower as its paper states it, in floats and with no shortcut: the reference."""

import cv2
import numpy as np
from scipy.special import softmax

from photojury.features.vision.backbone import MOSAIC_DEPTH, TAP_DEPTHS


def plain_blocks(backbone, tensors, pixels, mosaic):
    width, heads, patch = backbone.hidden_size, backbone.num_attention_heads, backbone.patch_size

    def dense(name, x):
        return x @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return x * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    def mlp(name, x):
        x = dense(f"{name}.mlp.fc1", x)
        gelu = x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))
        return dense(f"{name}.mlp.fc2", gelu)

    def attention(*qkv):
        q, k, v = (x.reshape(len(x), heads, -1).swapaxes(0, 1) for x in qkv)
        shares = softmax(q @ k.swapaxes(1, 2) / (width / heads) ** 0.5, axis=2)
        return (shares @ v).swapaxes(0, 1).reshape(-1, width)

    def embedded(pixels):
        grid, trained = len(pixels) // patch, backbone.trained_grid
        patches = (pixels.astype(np.float32) / 127.5 - 1).reshape(grid, patch, grid, patch, 3)
        kernel = tensors["embeddings.patch_embedding.weight"]
        x = np.einsum("iyjxc,wcyx->ijw", patches, kernel, optimize=True).reshape(-1, width)
        planes = tensors["embeddings.position_embedding.weight"].T.reshape(width, trained, trained)
        table = [cv2.resize(plane, (grid, grid), interpolation=cv2.INTER_CUBIC) for plane in planes]
        return x + tensors["embeddings.patch_embedding.bias"] + np.reshape(table, (width, -1)).T

    def layers(x, depth):
        yield x
        for index in range(backbone.layer_at(depth)):
            name = f"encoder.layers.{index}"
            normed = norm(f"{name}.layer_norm1", x)
            qkv = [dense(f"{name}.self_attn.{part}_proj", normed) for part in "qkv"]
            x = x + dense(f"{name}.self_attn.out_proj", attention(*qkv))
            x = x + mlp(name, norm(f"{name}.layer_norm2", x))
            yield x

    whole = list(layers(embedded(pixels), 1))
    *_, of_mosaic = layers(embedded(mosaic), MOSAIC_DEPTH)
    x = norm("post_layernorm", whole[-1])
    weights = np.split(tensors["head.attention.in_proj_weight"], 3)
    biases = np.split(tensors["head.attention.in_proj_bias"], 3)
    inputs = tensors["head.probe"][0], x, x
    qkv = [x @ weight.T + bias for x, weight, bias in zip(inputs, weights, biases, strict=True)]
    pooled = dense("head.attention.out_proj", attention(*qkv))
    pooled = pooled + mlp("head", norm("head.layernorm", pooled))
    taps = [whole[backbone.layer_at(depth)].mean(axis=0) for depth in TAP_DEPTHS]
    return [pooled[0], *taps, of_mosaic.mean(axis=0)]
