"""The `vision` engine: SigLIP's image tower as an int8 ONNX graph. See docs/backbone.md."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from photojury.errors import EngineUnavailable
from photojury.features.vision import backbone, weights
from photojury.options import Engine, cache_folder

if TYPE_CHECKING:
    from photojury.decoding import Picture
    from photojury.photos import Floats

# ONNX Runtime reports to its maker unless this is set before it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_VERSION = 2  # raise it with any change to the graph or its input that changes a vector
_OVERSAMPLING = 375 / 192
"""Shrinking in two steps softens a picture, unless the first stops at about twice the final side.
Just under twice, so that a 12-megapixel JPEG can still be decoded at an eighth of its size."""


def recipe(engine: Engine) -> str:
    """Names all that changes a vector. It loads no model and needs no network."""
    method = backbone.GRID_SHARE, backbone.TAP_DEPTHS, backbone.MOSAIC_DEPTH
    return f"vision-{_VERSION} {weights.identify(engine.weights)} {method}"


def blocks(length: int) -> list[slice]:
    """The blocks of a vector of this length: the pooled output, then ever earlier layers."""
    width = length // (len(backbone.TAP_DEPTHS) + 2)
    return [slice(start, start + width) for start in range(0, length, width)]


def graph_file(engine: Engine) -> Path:
    """Where this engine's graph is kept, once it is built."""
    name = hashlib.sha256(recipe(engine).encode()).hexdigest()[:16]
    return cache_folder() / "backbone" / f"{name}.onnx"


def prepare(engine: Engine) -> Path:
    """The graph's file, downloaded and built unless it is cached. Raises EngineUnavailable."""
    file = graph_file(engine)
    if file.exists():
        return file
    # A process of its own gives the build's memory back, and a daemonic worker may start one.
    folder = [] if engine.weights is None else [engine.weights]
    command = [sys.executable, "-P", "-m", f"{__name__}.build", str(file), *folder]
    build = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if build.returncode:
        raise EngineUnavailable(
            build.stdout.strip()
            or f"The build of the vision engine's graph stopped with status {build.returncode}. "
            "It needs about 1 GB of free memory. See standard error for more, and try again."
        )
    return file


class VisionExtractor:
    """Runs the graph on one photo at a time, so that no vector depends on another photo."""

    long_side = 0

    def __init__(self, engine: Engine) -> None:
        from photojury.features.vision import runtime

        file = prepare(engine)
        try:
            self._session = runtime.load(file)
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise EngineUnavailable(
                f"Cannot load the vision engine's graph, {file}. Delete that file, and it will be "
                f"built again. Cause: {error}"
            ) from error
        self._backbone = weights.identify(engine.weights).backbone
        self.short_side = round(self._backbone.side * _OVERSAMPLING)

    def vector(self, picture: "Picture") -> "Floats":
        from photojury.features.vision import runtime

        vector: Floats = self._session.run(None, runtime.inputs(picture.image, self._backbone))[0]
        return vector
