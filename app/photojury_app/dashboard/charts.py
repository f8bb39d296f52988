"""The geometry of the charts. `charts.html` draws it as SVG."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

import numpy as np

from photojury.photos import Floats
from photojury.units import Scale

_MOST_STEPS = 11


class Mark(NamedTuple):
    x: float
    y: float
    words: str = ""
    radius: float = 2.2


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Mapping[float, str]

    @classmethod
    def over(
        cls,
        title: str,
        low: float,
        high: float,
        label: Callable[[float], str] = "{:,g}".format,
        finest: float = 0,
    ) -> Self:
        """Widened to the nearest round ticks."""
        rough = max((high - low) / 6, finest) or 1
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first, last = math.floor(low / step), math.ceil(high / step)
        ticks = [round(step * n, 10) for n in range(first, max(last, first + 1) + 1)]
        return cls(title, ticks[0], ticks[-1], {tick: label(tick) for tick in ticks})

    def share(self, value: float) -> float:
        return min(1, max(0, (value - self.low) / (self.high - self.low)))


@dataclass(frozen=True)
class Chart:
    across: Axis
    up: Axis
    dots: Sequence[Mark] = ()
    bars: Sequence[Mark] = ()
    joined: bool = False
    diagonal: bool = False
    """Draw the line on which a perfect model's dots would lie."""
    height: int = 250

    WIDTH: ClassVar = 400
    LEFT: ClassVar = 44
    RIGHT: ClassVar = 384
    TOP: ClassVar = 28

    @property
    def bottom(self) -> int:
        return self.height - 42

    def x(self, value: float) -> float:
        return round(self.LEFT + (self.RIGHT - self.LEFT) * self.across.share(value), 1)

    def y(self, value: float) -> float:
        return round(self.bottom - (self.bottom - self.TOP) * self.up.share(value), 1)

    @property
    def bar_width(self) -> float:
        return round(min(44, 0.8 * (self.RIGHT - self.LEFT) / len(self.bars)), 1)


def bar_chart(across: str, up: str, counts: Mapping[str, int], height: int = 250) -> Chart:
    labelled = list(enumerate(counts))[:: math.ceil(len(counts) / _MOST_STEPS)]
    return Chart(
        Axis(across, -0.5, len(counts) - 0.5, dict(labelled)),
        _count_axis(up, max(counts.values())),
        bars=[Mark(at, n, f"{label}: {n:,}") for at, (label, n) in enumerate(counts.items())],
        height=height,
    )


def histogram(across: Axis, up: str, values: Floats) -> Chart:
    """Two bars between each tick and the next."""
    edges = np.linspace(across.low, across.high, 2 * len(across.ticks) - 1)
    counts, _ = np.histogram(np.clip(values, across.low, across.high), edges)
    bars = [
        Mark((low + high) / 2, n, f"{low:g} to {high:g}: {n:,}")
        for (low, high), n in zip(pairwise(edges.tolist()), counts.tolist(), strict=True)
    ]
    return Chart(across, _count_axis(up, int(counts.max())), bars=bars)


def _count_axis(title: str, most: int) -> Axis:
    return Axis.over(title, 0, most, "{:,.0f}".format, finest=max(1, most / 4))


def steps(scale: Scale) -> list[float]:
    """The whole ratings of a short scale; else five that are evenly spaced."""
    span = scale.high - scale.low
    whole = scale.low % 1 == span % 1 == 0 and span < _MOST_STEPS
    gaps = int(span) if whole else 4
    return [min(scale.high, scale.low + span * step / gaps) for step in range(gaps + 1)]


def by_step(scale: Scale, ratings: Iterable[tuple[float, int]]) -> dict[str, int]:
    """How many of these ratings, each with its count, lie nearest to each step."""
    counts = dict.fromkeys(steps(scale), 0)
    for rating, count in ratings:
        counts[min(counts, key=lambda step: abs(step - rating))] += count
    return {f"{step:g}": count for step, count in counts.items()}
