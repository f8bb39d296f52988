"""A checkpoint's tensors, read one layer at a time."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open

from photojury.photos import Floats


@dataclass(frozen=True)
class Dense:
    """x @ weight + bias."""

    name: str
    weight: Floats
    bias: Floats


@dataclass(frozen=True)
class Norm:
    """standardised(x) * gain + bias."""

    gain: Floats
    bias: Floats
    epsilon: float


class Parameters:
    """The image tower of a whole SigLIP checkpoint, or of one that holds nothing else."""

    def __init__(self, file: Path, epsilon: float) -> None:
        self._file = file
        self._epsilon = epsilon

    def __getitem__(self, name: str) -> Floats:
        # Opened anew each time, since the pages that were read stay resident while it is open.
        with safe_open(self._file, framework="numpy") as tensors:
            if f"vision_model.{name}" in tensors.keys():  # noqa: SIM118 (it is no dict)
                name = f"vision_model.{name}"
            tensor = np.asarray(tensors.get_tensor(name), dtype=np.float32)
        if not np.isfinite(tensor).all():
            raise ValueError(f"{name} holds values that are not finite")
        return tensor

    def dense(self, *names: str) -> Dense:
        """One layer, or several that read the same input, side by side."""
        weight = np.concatenate([self[f"{name}.weight"] for name in names])
        return Dense(names[0], weight.T, np.concatenate([self[f"{name}.bias"] for name in names]))

    def norm(self, name: str) -> Norm:
        return Norm(self[f"{name}.weight"], self[f"{name}.bias"], self._epsilon)
