"""One comparison, and a fair way to time its sides."""

import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    beside: str
    ours: float  # seconds
    theirs: float
    at_least: float | None = None  # target: this many times as fast
    at_most: float | None = None  # target: this many times the time
    note: str = ""

    @property
    def met(self):
        if self.at_least is not None:
            return self.theirs / self.ours >= self.at_least
        return self.at_most is None or self.ours / self.theirs <= self.at_most

    def __str__(self):
        if self.at_least is not None:
            ratio, target = f"{self.theirs / self.ours:.2f}x as fast", f"{self.at_least:g}x"
        else:
            ratio = f"{self.ours / self.theirs:.2f}x the time"
            target = "" if self.at_most is None else f"at most {self.at_most:g}x"
        target += "" if self.met else ", missed"
        times = f"{_time(self.ours)} / {_time(self.theirs)}"
        return f"| {self.work} | {self.beside} | {times} | {ratio} | {target} | {self.note} |"


def side_by_side(*sides, rounds=5, clock=time.perf_counter):
    """Each side's median seconds. They take turns, so that a busy moment hits them all."""
    times = [[] for _ in sides]
    for _ in range(rounds):
        for side, taken in zip(sides, times, strict=True):
            start = clock()
            side()
            taken.append(clock() - start)
    return [statistics.median(taken) for taken in times]


def _time(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"
