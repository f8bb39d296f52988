"""What a user may choose about extraction and learning. Light enough for `--help` to import."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from photojury.errors import BadInput

EngineName = Literal["paper", "vision"]
DEFAULT_ENGINE: EngineName = "vision"


def cache_folder() -> Path:
    """Where features and the backbone's graph are kept. All of it can be made again."""
    return Path(os.environ.get("PHOTOJURY_CACHE") or user_cache_path("photojury"))


@dataclass(frozen=True)
class Engine:
    """What turns a photo into a vector."""

    name: EngineName = DEFAULT_ENGINE
    weights: str | None = None
    """A folder with the `vision` backbone's weights, in place of the Hugging Face hub."""

    def __post_init__(self) -> None:
        if self.name not in ("paper", "vision"):
            raise BadInput(f"There is no engine {self.name!r}. Choose paper or vision.")


@dataclass(frozen=True)
class Learning:
    """How a model is fitted and how strict its gate is. Fixed for each model version."""

    high: float | None = None
    """A consensus from here up is high. Unless set, the upper quartile."""
    low: float | None = None
    """A consensus from here down is low. Unless set, the lower quartile."""
    weighted: bool = True
    """Weight each photo n/(n+1) in the regression. Off, it is the paper's baseline."""

    pick_chance: float = 0.5
    """`vision`: a pick's chance of being high must exceed this."""
    cull_chance: float = 0.1
    """`vision`: a culled photo's chance of being high is at most this."""

    theta: float = 5.0
    """`paper`: the odds that the classifier must give for a pick or a cull."""
    weighted_classifier: bool = False
    """`paper`: weight the classifier's estimates n/(n+1) too."""
    mixture_components: int = 1
    """`paper`: Gaussians per class and column."""

    def __post_init__(self) -> None:
        if self.high is not None and self.low is not None and self.low >= self.high:
            raise BadInput(f"low ({self.low:g}) must be below high ({self.high:g}).")
        for name in ("pick_chance", "cull_chance"):
            if not 0 <= getattr(self, name) <= 1:
                raise BadInput(f"{name} is {getattr(self, name)}, but must lie from 0 to 1.")
        if not self.theta > 0:
            raise BadInput(f"theta is {self.theta}, but odds must be above 0.")
        if not 1 <= self.mixture_components <= 16:
            raise BadInput(f"mixture_components is {self.mixture_components}, but must be 1 to 16.")
