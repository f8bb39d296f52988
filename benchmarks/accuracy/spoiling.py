"""Fixed ways to spoil a photo. They share no code with those that the starter is built from."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

STRENGTHS = {
    "dark": 0.3,  # times the brightness
    "blown out": 2.5,  # likewise, which can mend a photo that was too dark
    "clipped": 0.33,  # brightened, at least twice, until this share of the pixels is clipped
    "blurred": 3,  # pixels of Gaussian blur
    "noisy": 25,  # grey levels of Gaussian noise
    "compressed": 8,  # JPEG quality
}


def spoiled(path, kind, strength):
    """The file of a spoiled copy."""
    picture, file = Image.open(path).convert("RGB"), io.BytesIO()
    if kind in ("dark", "blown out"):
        picture = ImageEnhance.Brightness(picture).enhance(strength)
    elif kind == "clipped":
        white = max(1, np.quantile(picture.convert("L"), 1 - strength))
        picture = ImageEnhance.Brightness(picture).enhance(max(2, 255 / white))
    elif kind == "blurred":
        picture = picture.filter(ImageFilter.GaussianBlur(strength))
    elif kind == "noisy":
        pixels = np.random.default_rng(0).normal(np.asarray(picture), strength)
        picture = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    picture.save(file, "JPEG", quality=strength if kind == "compressed" else 92)
    return file.getvalue()
