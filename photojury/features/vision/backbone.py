"""The shape of a SigLIP image tower, and how PhotoJury runs it and reads it out."""

import json
import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

from photojury.errors import EngineUnavailable

TAP_DEPTHS = (11 / 12, 7 / 12, 4 / 12)
"""After the pooled output come the mean tokens at these shares of the depth."""
MOSAIC_DEPTH = 2 / 12
"""Last comes the mean token of the mosaic, which needs only the first layers."""
GRID_SHARE = 12 / 14
"""Patches to a side, as a share of those the backbone was trained with: 192 px for 224."""


@dataclass(frozen=True)
class Backbone:
    """Names and defaults are those of config.json, which lists only what differs from them."""

    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    image_size: int = 224
    patch_size: int = 16
    layer_norm_eps: float = 1e-6

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            config = json.loads(path.read_bytes())
            tower = config.get("vision_config", config)
            if config.get("model_type") not in ("siglip", "siglip_vision_model"):
                raise ValueError(f"its model_type is {config.get('model_type')!r}")
            if tower.get("hidden_act", "gelu_pytorch_tanh") != "gelu_pytorch_tanh":
                raise ValueError(f"its hidden_act is {tower['hidden_act']!r}")
            sizes = {field.name: tower[field.name] for field in fields(cls) if field.name in tower}
            for name, size in sizes.items():
                if not isinstance(size, type(getattr(cls, name))) or size <= 0:
                    raise ValueError(f"its {name} is {size!r}")
        except (OSError, ValueError, AttributeError) as error:
            raise EngineUnavailable(
                f"{path} does not describe a SigLIP model ({error}). "
                "Use the config.json that came with the weights."
            ) from error
        return cls(**sizes)

    @property
    def trained_grid(self) -> int:
        return self.image_size // self.patch_size

    @property
    def grid(self) -> int:
        return round(self.trained_grid * GRID_SHARE)

    @property
    def side(self) -> int:
        """Every picture is squeezed into a square of this many pixels."""
        return self.grid * self.patch_size

    @property
    def mosaic_grid(self) -> int:
        return math.ceil(self.grid / 2)

    def layer_at(self, depth: float) -> int:
        """The layer at a share of the depth, counted from 1."""
        return max(1, round(depth * self.num_hidden_layers))
