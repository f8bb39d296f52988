"""Whether one file is a lesser encoding of another's picture, and no crop, edit or other frame.

A wrong yes loses a photo whatever its score and a wrong no loses nothing, so every doubt is a no.
The tolerances are what JPEG, WebP and the common resampling filters do to the traits.
"""

import numpy as np

from photojury.features.traits import LUMA_SIDE, Traits
from photojury.lists.candidate import Candidate
from photojury.photos import Floats

_ASSUMED_QUALITY = 75
_FAITHFUL_QUALITY = 90
_VIEWING_SIDE = 224


def supersedes(keeper: Candidate, copy: Candidate) -> bool:
    """Whether `keeper` shows all that `copy` shows."""
    if keeper.from_preview or copy.from_preview:
        return False  # a RAW file and its JPEG may share a preview, and so may two placeholders
    if keeper.content == copy.content:
        return True
    kept, copied = keeper.traits, copy.traits
    if copied.moment and copied.moment != kept.moment:
        return False  # another frame, or the only one of the two that has the camera's metadata
    if (kept.width, kept.height) != (copied.width, copied.height):
        lesser = _is_shrunk(kept, copied)
    elif kept.pixels == copied.pixels:
        # A JPEG has nothing that a lossless save of it adds to; the bulkier JPEG has the metadata.
        lesser = kept.jpeg_quality > 0 and (not copied.jpeg_quality or copy.bytes <= keeper.bytes)
    else:
        lesser = copy.bytes < keeper.bytes and _is_coarser(kept, copied)
    return lesser and _looks_the_same(kept, copied)


def _is_shrunk(kept: Traits, copied: Traits) -> bool:
    scale = (copied.width + copied.height) / (kept.width + kept.height)
    if scale >= 1 or abs(copied.width - scale * kept.width) > 1:
        return False
    # Far below viewing size, sharpness says more of the resampling than of the picture.
    sharpest = 1.3 if min(copied.width, copied.height) >= _VIEWING_SIDE * 0.75 else 2
    if not 0.65 * kept.sharpness <= copied.sharpness <= sharpest * kept.sharpness:
        return False
    is_camera_original = bool(kept.moment and not copied.moment)
    # Enlarging by 2 about halves `resolved`, whereas shrinking by 2 hardly changes it.
    is_enlarged = 0 < kept.resolved < copied.resolved * scale**0.4
    return is_camera_original or not is_enlarged


def _is_coarser(kept: Traits, copied: Traits) -> bool:
    """At one size. A camera's frames share a quality setting, so they never pass."""
    if copied.jpeg_quality:
        is_lower = copied.jpeg_quality < (kept.jpeg_quality or 101) - 2
    else:
        is_lower = kept.jpeg_quality > 0 and not copied.moment  # else a phone's HEIC and its export
    if not (is_lower and 0.88 * kept.sharpness <= copied.sharpness <= 1.08 * kept.sharpness):
        return False
    if not (kept.resolved and copied.resolved) or 0 < kept.jpeg_quality < _FAITHFUL_QUALITY:
        return True
    # A faithful save of the smaller file would be bulkier too, but would show the same damage.
    blockier = copied.blockiness > kept.blockiness + 0.02
    return blockier or abs(copied.resolved / kept.resolved - 1) > 0.02


def _looks_the_same(kept: Traits, copied: Traits) -> bool:
    smallness = max(1, 300 / min(copied.width, copied.height)) ** 0.7
    noise = (0.45 + 22 / (copied.jpeg_quality or _ASSUMED_QUALITY)) * smallness
    luma = _levels(kept.luma).reshape(LUMA_SIDE, LUMA_SIDE)
    gaps = luma.ravel() - _levels(copied.luma)
    # Two flat pictures agree whatever they show, so the structure must stand well above the noise.
    structure = np.hypot(np.diff(luma, axis=0).std(), np.diff(luma, axis=1).std())
    return bool(
        structure >= 4 * noise
        and np.sqrt(np.mean(gaps**2)) <= noise
        and np.abs(gaps).max() <= 4 * noise
        and np.abs(_levels(kept.chroma) - _levels(copied.chroma)).max() <= 3 * noise
    )


def _levels(thumbnail: bytes) -> Floats:
    return np.frombuffer(thumbnail, np.uint8).astype(np.float32)
