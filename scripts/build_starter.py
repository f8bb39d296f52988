"""Make the starter model's numbers: `python scripts/build_starter.py FOLDER_OR_PICTURE...`

It needs the `peers` dependency group, for SigLIP's text tower, and some sound photographs, which
need no ratings. docs/vision-engine.md names those that the shipped numbers were made from.
Run it again whenever the backbone's recipe changes.
"""

import argparse
import io
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from rich.progress import track
from scipy import ndimage

from photojury.features import vision
from photojury.features.engines import Analyser
from photojury.features.vision.weights import REPOSITORY, REVISION
from photojury.learning.vision.starter import AGREEMENT, FILE, Starter
from photojury.options import Engine

# Many wordings of one contrast, so that what is peculiar to each cancels out.
OPPOSITES = {
    "beautiful": "ugly",
    "stunning": "dull",
    "gorgeous": "hideous",
    "lovely": "unpleasant",
    "excellent": "terrible",
    "good": "bad",
    "attractive": "unattractive",
    "impressive": "mediocre",
}
WORDINGS = ["{} photo", "a very {} picture", "this image is {}", "{} photography"]
CROPS = 4

DETECTOR_PENALTY = 3
TOLERANCE = 0.3  # a severity that sound photos seldom read above, and that costs nothing
COST = 3  # standard deviations of the consensus, for each unit of severity beyond that
# The same, for the whole fall from an original to its copy, for each of SPOILERS. Blowing a photo
# out also cures its darkness, so that has to cost more.
DROPS = np.array([3, 3.5, 3, 3, 3])
DROP_PENALTY = 10


def darkened(pixels, severity, random):
    if random.random() < 0.7:
        return pixels * 0.08**severity
    return 255 * (pixels / 255) ** (1 + 2 * severity) * 0.4**severity


def blown_out(pixels, severity, random):
    if random.random() < 0.7:
        return pixels * 5**severity
    return pixels * 1.5**severity + 150 * severity


def blurred(pixels, severity, random):
    radius = 0.016 * severity * min(pixels.shape[:2])
    if random.random() < 0.7:
        return np.asarray(picture_of(pixels).filter(ImageFilter.GaussianBlur(radius)))
    return ndimage.uniform_filter1d(pixels, round(5 * radius) + 1, axis=random.integers(2))


def noisy(pixels, severity, random):
    shape = (*pixels.shape[:2], random.choice([1, 3], p=[0.3, 0.7]))
    return pixels + 60 * severity * random.standard_normal(shape, np.float32)


def compressed(pixels, severity, random):
    return np.asarray(Image.open(io.BytesIO(jpeg(pixels, round(50 * 0.05**severity)))))


SPOILERS = (darkened, blown_out, blurred, noisy, compressed)


def picture_of(pixels):
    return Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8))


def jpeg(pixels, quality):
    file = io.BytesIO()
    picture_of(pixels).save(file, "JPEG", quality=int(quality))
    return file.getvalue()


def crop(picture, random):
    """A random part, at a size that sites serve."""
    size = np.array(picture.size)
    aspect = np.array([1, random.choice([2 / 3, 3 / 4, 1, 4 / 3])])
    part = aspect * min(size / aspect) * random.uniform(max(0.3, min(1, 400 / min(size))), 1)
    corner = random.uniform(0, 1, 2) * np.maximum(size - part, 0)
    shown = part * min(1, random.uniform(360, 640) / min(part))
    box = (*corner, *np.minimum(corner + part, size))
    cut = picture.resize(tuple(shown.round().astype(int)), Image.Resampling.LANCZOS, box)
    return np.asarray(ImageOps.mirror(cut) if random.random() < 0.5 else cut, dtype=np.float32)


def analysed(paths):
    """Each crop's vector, and the vector and the severity of its copy with each kind of damage."""
    analyser, random = Analyser(Engine()), np.random.default_rng(0)

    def vector(pixels):
        return analyser(jpeg(pixels, random.integers(80, 98))).vector.astype(np.float64)

    originals, copies, severities = [], [], []
    for path in track(paths, "Spoiling and analysing"):
        picture = Image.open(path)
        picture.thumbnail((1600, 1600), reducing_gap=1)
        for _ in range(CROPS):
            pixels = crop(picture.convert("RGB"), random)
            severities.append(random.uniform(0.2, 1, len(SPOILERS)).tolist())
            spoilers = zip(SPOILERS, severities[-1], strict=True)
            originals.append(vector(pixels))
            copies.append([vector(spoil(pixels, severity, random)) for spoil, severity in spoilers])
    return np.array(originals), np.array(copies), np.array(severities)


def embeddings(phrases):
    import torch
    from transformers import AutoTokenizer, SiglipTextModel

    tokenizer = AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION)
    tower = SiglipTextModel.from_pretrained(REPOSITORY, revision=REVISION)
    tokens = tokenizer(phrases, padding="max_length", max_length=64, return_tensors="pt")
    with torch.inference_mode():
        pooled = tower(input_ids=tokens["input_ids"]).pooler_output.numpy()
    return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)


def text_direction():
    """From the damning phrases to the praising ones."""
    words = [*OPPOSITES, *OPPOSITES.values()]
    phrases = [wording.format(word) for word in words for wording in WORDINGS]
    praise, blame = np.split(embeddings(phrases), 2)
    return praise.mean(axis=0) - blame.mean(axis=0)


def ridge(rows, targets, spread, penalty):
    """Coefficients for the columns as they are, penalised as if each were divided by `spread`."""
    divisor = spread * np.sqrt(len(spread))
    scaled = rows / divisor
    duals = np.linalg.solve(scaled @ scaled.T + penalty * np.eye(len(rows)), targets)
    return duals.T @ scaled / divisor


def detectors(originals, copies, severities):
    """For each kind of damage, a direction and an intercept that read its cost off a vector."""
    kinds = len(SPOILERS)
    vectors = np.vstack([originals, *copies])
    targets = np.vstack([np.zeros((len(originals), kinds)), *map(np.diag, severities)])
    centre, level = vectors.mean(axis=0), targets.mean(axis=0)
    directions = ridge(vectors - centre, targets - level, vectors.std(axis=0), DETECTOR_PENALTY)
    return COST * directions, COST * (level - directions @ centre - TOLERANCE)


def build(text, originals, copies, severities):
    centre, spread = originals.mean(axis=0), originals.std(axis=0)
    appeal = np.zeros_like(centre)
    appeal[vision.blocks(len(centre))[0]] = text
    appeal /= np.std(originals @ appeal)
    directions, intercepts = detectors(originals, copies, severities)
    moves = copies - originals[:, None]
    draft = Starter(
        centre, spread, np.vstack([appeal, directions]), np.r_[0, intercepts], moves.mean(axis=0)
    )

    # The text tower rather likes dark and blurred copies. Bend its direction until they drop.
    _, before = draft.opinions(originals)
    _, after = draft.opinions(np.vstack(copies))
    shortfalls = -DROPS * severities - (after.reshape(severities.shape) - before[:, None])
    bend = ridge(np.vstack(moves), shortfalls.ravel(), spread, DROP_PENALTY) / AGREEMENT
    return replace(
        draft,
        directions=np.vstack([appeal + bend, directions]),
        intercepts=np.r_[-bend @ centre, intercepts],
    )


def save(starter):
    arrays = {name: np.float32(value) for name, value in vars(starter).items() if np.ndim(value)}
    np.savez(FILE, recipe=vision.recipe(Engine()), **arrays)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="+", type=Path, help="JPEG or PNG files, or folders")
    paths = [
        path
        for given in parser.parse_args().pictures
        for path in (sorted(given.rglob("*")) if given.is_dir() else [given])
        if path.suffix.lower() in (".jpg", ".jpeg", ".png")
    ]
    if len(paths) < 2:
        parser.error("found fewer than two JPEG or PNG files")
    save(build(text_direction(), *analysed(paths)))
    print(f"Wrote {FILE} from {len(paths)} pictures.")


if __name__ == "__main__":
    main()
