"""Which copies are found, which files are called surplus, and which strangers are mixed up."""

from dataclasses import dataclass

from PIL import Image, ImageEnhance, ImageFilter

from photojury import decoding
from photojury.features import traits
from photojury.features.engines import content_digest
from photojury.features.vision import VisionExtractor
from photojury.lists import duplicates
from photojury.lists.reencoding import supersedes
from tests.lists.builders import saved


@dataclass(frozen=True)
class File:
    id: str
    content: str
    bytes: int
    traits: traits.Traits
    from_preview: bool = False


def _scaled(image, scale, resampling=Image.Resampling.LANCZOS):
    return image.resize((round(image.width * scale), round(image.height * scale)), resampling)


def _trimmed(image, left, right):
    """Without these shares of its width and height at the top left and the bottom right."""
    width, height = image.size
    return image.crop((left * width, left * height, (1 - right) * width, (1 - right) * height))


COPIES = {
    "JPEG quality 60": lambda image: saved(image, quality=60),
    "JPEG quality 20": lambda image: saved(image, quality=20),
    "WebP quality 70": lambda image: saved(image, "WEBP", quality=70, method=0),
    "75% size, bicubic": lambda image: saved(_scaled(image, 0.75, Image.Resampling.BICUBIC)),
    "50% size, Lanczos": lambda image: saved(_scaled(image, 0.5), quality=85),
    "25% size, bilinear": lambda image: saved(_scaled(image, 0.25, Image.Resampling.BILINEAR)),
    "200% size": lambda image: saved(_scaled(image, 2), quality=90),
}
EDITS = {
    "black and white": lambda image: saved(image.convert("L"), quality=60),
    "10% brighter": lambda image: saved(ImageEnhance.Brightness(image).enhance(1.1), quality=60),
    "blurred": lambda image: saved(image.filter(ImageFilter.GaussianBlur(2)), quality=60),
    "cropped by 4%": lambda image: saved(_trimmed(image, 0.02, 0.02), quality=60),
    "reframed by 2%": lambda image: saved(_trimmed(image, 0.02, 0), quality=60),
}


def originals(oasis):
    return [File(name, file.content, file.bytes, file.traits) for name, file in oasis.files.items()]


def false_pairs(photos):
    """OASIS holds no photo twice, so every pair is false."""
    return sum(map(len, duplicates.Thumbnails(photos).earlier_alike().values()))


def measure(oasis, rows, change):
    """Shares of the changed files: grouped with the original, superseded by it, superseding it."""
    photos, extractor = originals(oasis), VisionExtractor(oasis.photos.engine)
    changed = []
    for row in rows:
        with Image.open(oasis.files[photos[row].id].path) as image:
            data = change(image.convert("RGB"))
        picture = decoding.decode(data, long_side=0, short_side=extractor.short_side)
        changed.append(File("changed", content_digest(data), len(data), traits.measure(picture)))
    leaders = duplicates.leaders(photos + changed)[len(photos) :]
    pairs = [(photos[row], file) for row, file in zip(rows, changed, strict=True)]
    return (
        sum(leaders == rows) / len(rows),
        sum(supersedes(original, file) for original, file in pairs) / len(rows),
        sum(supersedes(file, original) for original, file in pairs) / len(rows),
    )
