"""File to score with the vision engine, beside the usual ways to run the same backbone."""

import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.speed.rows import Row, side_by_side

SIZES = {"500x400": (500, 400), "12-megapixel": (4000, 3000)}
STOCK = "Pillow and `transformers` fp32"


def measure(quick):
    from benchmarks.fidelity import stock_pixels
    from photojury.features.engines import Analyser
    from photojury.options import Engine

    analyse = Analyser(Engine())
    with tempfile.TemporaryDirectory() as name:
        files = {label: _jpeg(Path(name, f"{label}.jpg"), size) for label, size in SIZES.items()}
        peers = _peers(Path(name, "stock.onnx"), stock_pixels(files["500x400"]))

        def ours(file):
            return _score(analyse(file.read_bytes()).vector)

        def theirs(run, file):
            return _score(run(stock_pixels(file)))

        sides = [ours, *(partial(theirs, run) for run in peers.values())]
        for side in sides:
            side(files["500x400"])  # warms it up
        for label, file in files.items():
            calls = [partial(side, file) for side in sides]
            our_time, *times = side_by_side(
                *calls, rounds=3 if quick else 7, clock=time.process_time
            )
            taken = dict(zip(peers, times, strict=True))
            work = f"File to score, `vision`, {label} JPEG"
            yield Row(work, STOCK, our_time, taken.pop(STOCK), at_least=8)
            fastest = min(taken, key=taken.get)
            note = ", ".join(f"{peer} {seconds * 1000:.0f} ms" for peer, seconds in taken.items())
            beside = f"the fastest peer, {fastest}"
            yield Row(work, beside, our_time, taken[fastest], at_least=2, note=note)


def _score(vector):
    """A fitted model's score is one dot product, whichever side made the vector."""
    return np.ravel(vector) @ np.ones(np.size(vector), dtype=np.float32)


def _peers(onnx_file, example):
    """Each takes the processor's pixels and gives the pooled output, on one thread."""
    sys.modules["openvino.tools.ovc"] = None  # its optional converter reports each import home
    import openvino
    import torch

    from benchmarks.fidelity import stock_model
    from photojury.features.vision import runtime

    fp32, bf16 = stock_model(), stock_model(dtype=torch.bfloat16)
    with warnings.catch_warnings(action="ignore"):  # the tracer's, about fixed shapes
        torch.onnx.export(fp32, (example,), onnx_file, input_names=["pixels"], dynamo=False)
    session = runtime.load(onnx_file)
    compiled = openvino.Core().compile_model(onnx_file, "CPU", {"INFERENCE_NUM_THREADS": 1})
    return {
        STOCK: lambda pixels: fp32(pixels).pooler_output.numpy(),
        "`transformers` bf16": lambda pixels: bf16(pixels.bfloat16()).pooler_output.float().numpy(),
        "ONNX Runtime fp32": lambda pixels: session.run(None, {"pixels": pixels.numpy()})[1],
        "OpenVINO": lambda pixels: compiled(pixels.numpy())[1],
    }


def _jpeg(file, size):
    """A photo enlarged and given a sensor's grain, so that it weighs what a camera's file does."""
    from skimage.data import coffee

    picture = np.asarray(Image.fromarray(coffee()).resize(size), dtype=np.int16)
    grain = np.random.default_rng(0).integers(-6, 7, (*size[::-1], 1), dtype=np.int16)
    Image.fromarray((picture + grain).clip(0, 255).astype(np.uint8)).save(file, quality=90)
    return file
