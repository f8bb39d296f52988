"""python -m benchmarks.fidelity DATA... compares the vision engine with `transformers` in fp32.

Each DATA folder holds photos/ and ratings.csv. Both sides start from the file.
"""

import argparse
import csv
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from scipy.stats import spearmanr
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from photojury import decoding
from photojury.features import vision
from photojury.features.engines import Analyser
from photojury.features.vision import runtime, weights
from photojury.features.vision.backbone import MOSAIC_DEPTH, TAP_DEPTHS
from photojury.options import Engine

BACKBONE = weights.PINNED.backbone


def stock_model(**options):
    """The image tower as `transformers` runs it, on one thread."""
    import torch
    import transformers

    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()  # it lists every tensor of the unused text tower
    transformers.logging.disable_progress_bar()
    model = transformers.SiglipVisionModel.from_pretrained(weights.fetch(None), **options)
    return model.eval().requires_grad_(False)


def stock_pixels(file, side=BACKBONE.image_size):
    from transformers import SiglipImageProcessorPil

    processor = SiglipImageProcessorPil(size={"height": side, "width": side})
    return processor(
        ImageOps.exif_transpose(Image.open(file)).convert("RGB"), return_tensors="pt"
    ).pixel_values


def stock_vector(model, file, side, short_side):
    """The same blocks from the stock model. Its mosaic is cut as ours is, since it has none."""
    import torch

    run = partial(model, output_hidden_states=True, interpolate_pos_encoding=True)
    whole = run(stock_pixels(file, side))
    picture = decoding.decode(file.read_bytes(), long_side=0, short_side=short_side)
    pixels = torch.tensor(runtime.inputs(picture.image, BACKBONE)["mosaic"]).permute(2, 0, 1)
    mosaic = run(pixels[None] / 127.5 - 1)
    taps = [*((whole, depth) for depth in TAP_DEPTHS), (mosaic, MOSAIC_DEPTH)]
    means = [output.hidden_states[BACKBONE.layer_at(depth)].mean(1) for output, depth in taps]
    return torch.cat([whole.pooler_output, *means]).numpy().ravel()


def cosines(ours, theirs):
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    return np.sum(ours * theirs, axis=1) / lengths


def ridge_srcc(vectors, rows):
    """A plain ridge's mean SRCC over 20 splits by group, with 28% held out."""
    means = np.array([float(row["mean"]) for row in rows])
    groups = [row.get("group", row["photo"]) for row in rows]
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(1, 5, 17)))
    splits = GroupShuffleSplit(20, test_size=0.28, random_state=0).split(means, groups=groups)
    srccs = []
    for train, test in splits:
        predicted = ridge.fit(vectors[train], means[train]).predict(vectors[test])
        srccs.append(spearmanr(predicted, means[test]).statistic)
    return np.mean(srccs)


def compare(folder, photos, accuracy):
    """Prints the comparison, and says whether it meets the targets."""
    with (folder / "ratings.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    if not accuracy:
        rows = rows[:: max(1, len(rows) // photos)][:photos]
    files = [folder / "photos" / row["photo"] for row in rows]
    analyse, model = Analyser(Engine()), stock_model()
    ours = np.array([analyse(file.read_bytes()).vector for file in files], dtype=float)

    short_side = vision.VisionExtractor(Engine()).short_side

    def stock(side):
        return np.array(
            [stock_vector(model, file, side, short_side) for file in files], dtype=float
        )

    if accuracy:
        srcc, stock_srcc = ridge_srcc(ours, rows), ridge_srcc(stock(BACKBONE.image_size), rows)
        print(f"{folder.name}: SRCC {srcc:.3f}; stock {stock_srcc:.3f}")
        return srcc >= stock_srcc - 0.01

    pooled, medians = vision.blocks(ours.shape[1])[0], {}
    for side in (BACKBONE.side, BACKBONE.image_size):
        theirs = stock(side)
        of_pooled = cosines(ours[:, pooled], theirs[:, pooled])
        medians[side] = np.median(of_pooled)
        print(
            f"{folder.name}, {len(files)} photos, stock at {side} px: pooled output's median cosine"
            f" {medians[side]:.4f}, least {of_pooled.min():.4f};"
            f" whole vector's median {np.median(cosines(ours, theirs)):.4f}"
        )
    return medians[BACKBONE.side] >= 0.99


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--photos", type=int, default=30, help="from each folder, evenly spaced")
    parser.add_argument(
        "--accuracy", action="store_true", help="compare a ridge's SRCC instead, on all photos"
    )
    arguments = parser.parse_args()
    met = [compare(folder, arguments.photos, arguments.accuracy) for folder in arguments.data]
    raise SystemExit(0 if all(met) else "A target was missed.")
