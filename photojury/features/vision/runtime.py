"""How a graph is loaded and fed."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image

from photojury.features.vision.backbone import Backbone


def load(graph: Path | bytes) -> onnxruntime.InferenceSession:
    """A session that computes on the calling thread alone."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def inputs(image: Image.Image, backbone: Backbone) -> dict[str, NDArray[np.uint8]]:
    """The whole picture squeezed into a square, as SigLIP was trained, and a mosaic of it.

    The mosaic is evenly spaced patches, side by side. They keep the grain and the fine blur that
    squeezing hides.
    """
    grid, patch = backbone.mosaic_grid, backbone.patch_size

    def lines(length: int) -> NDArray[np.intp]:
        starts = np.rint((np.arange(grid) + 0.5) * length / grid - patch / 2).astype(np.intp)
        return np.add.outer(starts, np.arange(patch)).ravel().clip(0, length - 1)

    square = image.resize((backbone.side, backbone.side), Image.Resampling.BICUBIC)
    mosaic = np.asarray(image).take(lines(image.height), axis=0).take(lines(image.width), axis=1)
    return {"pixels": np.asarray(square), "mosaic": mosaic}
