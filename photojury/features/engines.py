"""One way in to both engines. Each is imported only when it is asked for."""

import hashlib
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from photojury import decoding
from photojury.features import traits
from photojury.options import Engine, EngineName
from photojury.photos import Floats

VECTOR_TYPES: dict[EngineName, str] = {"paper": "<f4", "vision": "<f2"}


class Extractor(Protocol):
    """A loaded engine. It needs pictures of at least these sides, where the photo has them."""

    long_side: int
    short_side: int

    def vector(self, picture: decoding.Picture) -> Floats: ...


@dataclass(frozen=True)
class Analysis:
    vector: Floats
    traits: traits.Traits


def content_digest(data: bytes) -> str:
    """Names a file's content, so that it is analysed once however often it is stored."""
    return hashlib.sha256(data).hexdigest()


def fingerprint(engine: Engine) -> str:
    """Names all that changes an analysis. It loads no model and needs no network."""
    if engine.name == "paper":
        from photojury.features import paper

        recipe = paper.RECIPE
    else:
        from photojury.features import vision

        recipe = vision.recipe(engine)
    whole = f"{recipe}|{decoding.RECIPE}|{traits.RECIPE}"
    return f"{engine.name}-{content_digest(whole.encode())[:12]}"


class Analyser:
    """Analyses photos with one engine, on one thread. Make it after a fork, not before."""

    def __init__(self, engine: Engine) -> None:
        self._vector_type = VECTOR_TYPES[engine.name]
        self._extractor: Extractor
        if engine.name == "paper":
            from photojury.features import paper

            self._extractor = paper.PaperExtractor()
        else:
            from photojury.features import vision

            self._extractor = vision.VisionExtractor(engine)

    def __call__(self, data: bytes) -> Analysis:
        """Raises UnreadablePhoto, with the cause."""
        extractor = self._extractor
        picture = decoding.decode(
            data, long_side=extractor.long_side, short_side=extractor.short_side
        )
        vector = np.asarray(extractor.vector(picture), dtype=self._vector_type)
        return Analysis(vector, traits.measure(picture))
