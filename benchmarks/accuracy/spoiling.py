"""Fixed ways to spoil a photo. They share no code with those that the starter is built from."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

STRENGTHS = {
    "plain": {"dark": 0.3, "blown out": 2.5, "blurred": 3, "noisy": 25, "compressed": 8},
    "mild": {"dark": 0.5, "blown out": 1.7, "blurred": 1.5, "noisy": 15, "compressed": 15},
}


def spoiled(path, kind, strength):
    """The file of a spoiled copy."""
    picture, file = Image.open(path).convert("RGB"), io.BytesIO()
    if kind in ("dark", "blown out"):
        picture = ImageEnhance.Brightness(picture).enhance(strength)
    elif kind == "blurred":
        picture = picture.filter(ImageFilter.GaussianBlur(strength))
    elif kind == "noisy":
        pixels = np.random.default_rng(0).normal(np.asarray(picture), strength)
        picture = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    picture.save(file, "JPEG", quality=strength if kind == "compressed" else 92)
    return file.getvalue()
