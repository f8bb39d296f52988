"""Small generated pictures whose simulated rating is their brightness."""

import numpy as np
from PIL import Image


def draw(path, seed, brightness=0.5):
    random = np.random.default_rng(seed)
    patches = np.clip(brightness + random.normal(0, 0.12, (6, 8, 3)), 0, 1)
    image = Image.fromarray((255 * patches).astype(np.uint8))
    path.parent.mkdir(parents=True, exist_ok=True)
    image.resize((240, 180), Image.Resampling.BICUBIC).save(path, "JPEG", quality=92)
    return path
