"""How large each dense layer's inputs run, measured on pictures that are drawn from a seed."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from photojury.features.vision import runtime
from photojury.features.vision.backbone import Backbone
from photojury.features.vision.parameters import Parameters
from photojury.features.vision.products import FloatProducts, Moments
from photojury.features.vision.tower import Tower

_PICTURES = 8


def measure(backbone: Backbone, parameters: Parameters) -> dict[str, Moments]:
    products = FloatProducts()
    Tower(backbone, parameters, products).vector()
    for value in products.moments.values():
        products.graph.output(value)
    session = runtime.load(products.graph.serialised())
    runs = [
        session.run(None, {**runtime.inputs(picture, backbone), **products.weights})
        for picture in _dead_leaves()
    ]
    return {
        name: Moments(*np.mean(by_picture, axis=0))
        for name, *by_picture in zip(products.moments, *runs, strict=True)
    }


def _dead_leaves(side: int = 384) -> Iterator[Image.Image]:
    """Overlapping shapes of every size, which have the edges and the spectrum of photographs."""
    random = np.random.RandomState(0)  # whose stream, unlike Generator's, is the same for good
    for _ in range(_PICTURES):
        picture = Image.new("RGB", (side, side))
        draw = ImageDraw.Draw(picture)
        tone = random.uniform(60, 190, 3)
        for radius in side / np.arange(1, random.randint(20, 2000)) ** 0.7:
            colour = np.clip(tone + random.normal(0, 50) + random.normal(0, 20, 3), 0, 255)
            corners = random.uniform(0, side, 2) + random.normal(0, radius, (5, 2))
            draw.polygon(corners.ravel().tolist(), fill=tuple(colour.astype(int).tolist()))
        yield picture.filter(ImageFilter.GaussianBlur(random.uniform(0, 3)))
