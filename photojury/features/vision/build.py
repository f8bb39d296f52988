"""The process that `prepare` starts: build.py GRAPH [WEIGHTS].

It reports progress on standard error and, if it fails, what the user can do on standard output.
"""

import os
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from photojury.errors import EngineUnavailable
from photojury.features.vision import weights
from photojury.features.vision.backbone import Backbone


def build_once(file: Path, source: str | None) -> None:
    """Of the processes that start together, one builds and the others wait for it."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(file.with_suffix(".lock"))
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            _say("Waiting for another process, which is preparing the vision engine.")
            held = lock.acquire()
        with held:
            if not file.exists():
                _say(f"Preparing the vision engine from {source or weights.REPOSITORY}, once only.")
                if source is None:  # the hub draws its progress bar only on a terminal
                    _say("Downloading 813 MB, unless the Hugging Face cache has them.")
                _write(file, _int8_graph(weights.fetch(source)))
                _say(f"The vision engine is ready: {file}")
    except OSError as error:
        raise EngineUnavailable(
            f"Cannot write the vision engine's graph to {file.parent}: {error.strerror}. "
            "Make room for 120 MB there, or set PHOTOJURY_CACHE to a folder that you can write."
        ) from error


def _int8_graph(folder: Path) -> bytes:
    # Imported here, so that a process that only waits stays small.
    from photojury.features.vision import calibration
    from photojury.features.vision.parameters import Parameters
    from photojury.features.vision.products import IntegerProducts
    from photojury.features.vision.tower import Tower

    backbone = Backbone.read(folder / weights.CONFIG)
    parameters = Parameters(folder / weights.TENSORS, backbone.layer_norm_eps)
    _say("Measuring the backbone's activations (1 of 2).")
    try:
        moments = calibration.measure(backbone, parameters)
    except Exception as error:  # safetensors, numpy or ONNX Runtime: whichever meets the flaw first
        raise EngineUnavailable(
            f"{folder / weights.TENSORS} is not the SigLIP model that the {weights.CONFIG} beside "
            f"it describes. Copy both files again, whole. Cause: {error}"
        ) from error
    _say("Rounding its weights to 8 bits (2 of 2).")
    products = IntegerProducts(moments)
    products.graph.output(Tower(backbone, parameters, products).vector())
    return products.graph.serialised()


def _write(file: Path, content: bytes) -> None:
    """The file appears whole or not at all, even if the power fails."""
    draft = file.with_suffix(".part")
    try:
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        build_once(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else None)
    except EngineUnavailable as error:
        print(error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
