"""The `paper` engine's vector: 54 features of Datta et al. (2006), then the region signature.

The other two features, f8 and f9, compare a photo with a model's anchors, so models add them.
"""

import cv2
import numpy as np

from photojury.decoding import Picture
from photojury.features.paper import colour, patches, segmentation, texture
from photojury.features.paper.layout import named, pack
from photojury.photos import Floats

__all__ = ["RECIPE", "PaperExtractor", "named"]

RECIPE = "paper-2"


class PaperExtractor:
    long_side = 640
    short_side = 0

    def __init__(self) -> None:
        cv2.setNumThreads(1)
        # glibc keeps free memory up to twice the largest block freed so far (see mallopt(3)).
        # Without this one it gives the planes back after each photo, and faults them in again.
        np.empty(16_000_000, np.uint8)

    def vector(self, picture: Picture) -> Floats:
        channels = colour.channels_of(picture.image)
        (hue, saturation, value), middle, energy, depth_of_field = zip(
            *map(_measure_plane, colour.hsv_planes(channels)), strict=True
        )
        segments = segmentation.segment(picture.image)
        layout = patches.measure(segments)
        features = np.hstack(
            [
                value,  # f1
                colour.colourfulness(channels),  # f2
                saturation,  # f3
                hue,  # f4
                middle,  # f5-f7
                np.ravel(energy),  # f10-f18
                np.sum(energy, axis=1),  # f19-f21
                picture.width + picture.height,  # f22
                picture.width / picture.height,  # f23
                layout.sizeable,  # f24
                len(segments.shares),  # f25
                layout.hsv.ravel(),  # f26-f40
                layout.shares,  # f41-f45
                layout.hue_differences,  # f46, f47
                layout.positions,  # f48-f52
                depth_of_field,  # f53-f55
                layout.convex_share,  # f56
            ]
        )
        return pack(features, segments.shares, segments.centres)


def _measure_plane(plane: colour.Pixels) -> tuple[float, float, list[float], float]:
    return colour.mean(plane), colour.mean(colour.middle_ninth(plane)), *texture.measure(plane)
