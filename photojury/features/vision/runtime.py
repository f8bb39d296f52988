"""How a graph is loaded and fed."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image


def load(graph: Path | bytes) -> onnxruntime.InferenceSession:
    """A session that computes on the calling thread alone."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def pixels(image: Image.Image, side: int) -> NDArray[np.uint8]:
    """The whole picture squeezed into a square, as SigLIP was trained."""
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC))
