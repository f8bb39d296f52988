"""Engines for tests: a tiny random backbone, and the real one."""

import json
import os
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from safetensors.numpy import save_file

from photojury.errors import EngineUnavailable
from photojury.features import vision
from photojury.options import Engine
from tests.support.data import PROJECT

TINY = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 4,
    "num_attention_heads": 2,
    "image_size": 56,
    "patch_size": 8,
}


def tiny_backbone(folder, seed=0):
    """Writes random weights into the folder. The same seed gives the same fingerprint."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps({"model_type": "siglip", "vision_config": TINY}))
    tensors = {f"vision_model.{name}": tensor for name, tensor in tiny_tensors(seed).items()}
    save_file(tensors, folder / "model.safetensors")
    return Engine("vision", weights=str(folder))


def tiny_tensors(seed=0):
    random = np.random.default_rng(seed)
    width, inner, patch = TINY["hidden_size"], TINY["intermediate_size"], TINY["patch_size"]
    matrices = {
        "embeddings.patch_embedding.": (width, 3, patch, patch),
        "head.attention.in_proj_": (3 * width, width),
        "head.attention.out_proj.": (width, width),
    }
    norms = ["post_layernorm", "head.layernorm"]
    layers = [f"encoder.layers.{index}" for index in range(TINY["num_hidden_layers"])]
    for name in layers:
        norms += [f"{name}.layer_norm1", f"{name}.layer_norm2"]
        for part in ("q", "k", "v", "out"):
            matrices[f"{name}.self_attn.{part}_proj."] = (width, width)
    for name in [*layers, "head"]:
        matrices |= {f"{name}.mlp.fc1.": (inner, width), f"{name}.mlp.fc2.": (width, inner)}

    positions = (TINY["image_size"] // patch) ** 2
    tensors = {
        "embeddings.position_embedding.weight": random.normal(0, 0.3, (positions, width)),
        "head.probe": random.normal(0, 1, (1, 1, width)),
    }
    for name, shape in matrices.items():
        tensors[f"{name}weight"] = random.normal(0, np.prod(shape[1:]) ** -0.5, shape)
        tensors[f"{name}bias"] = random.normal(0, 0.1, shape[0])
    for name in norms:
        tensors[f"{name}.weight"] = random.normal(1, 0.1, width)
        tensors[f"{name}.bias"] = random.normal(0, 0.1, width)
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def real_backbone():
    """The default engine. Its graph is built once per checkout and linked into the test's cache."""
    engine = Engine("vision")
    with mock.patch.dict(os.environ, PHOTOJURY_CACHE=str(PROJECT / ".test_cache")):
        try:
            kept = vision.prepare(engine)
        except EngineUnavailable as error:
            if not str(error).startswith("Cannot download"):
                raise
            pytest.skip(str(error))
    link = vision.graph_file(engine)
    if not link.exists():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(kept)
    return engine
