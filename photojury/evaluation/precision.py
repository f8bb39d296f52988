"""Measures lists of test photos against their consensus, as the paper does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from photojury.evaluation.levels import Level, Levels
from photojury.evaluation.results import Case, Observation
from photojury.learning.accuracy import srcc
from photojury.options import EngineName
from photojury.photos import Floats, Rows

Mask = NDArray[np.bool_]
Gate = tuple[Mask, Mask]
"""Which test photos may be picked, and which may be culled."""


@dataclass(frozen=True)
class Lists:
    consensus: Floats
    """Of the test photos."""
    levels: Levels
    picks: Sequence[int]
    culls: Sequence[int]
    """With `picks`, the sizes of the lists."""

    def ranked(
        self, engine: EngineName, method: str, predicted: Floats, gates: dict[Level, Gate] | None
    ) -> Iterator[Observation]:
        """As in the paper, a share is of the places asked for, however few the gate filled."""
        yield Case(engine, method, "srcc"), srcc(predicted, self.consensus)
        open_gate = (np.ones(len(predicted), bool),) * 2
        for high in gates or self.levels.highs:
            best, worst = in_order(predicted, gates[high] if gates else open_gate)
            for size in self.picks:
                case = Case(engine, method, "selected", size, high)
                yield case, len(best[:size])
                yield self._selection(case, high, best[:size], size)
            for size in self.culls if high == self.levels.highs[0] else ():
                case = Case(engine, method, "eliminated", size, high)
                yield case, len(worst[:size])
                yield from self._elimination(case, high, worst[:size], size)

    def unranked(
        self, engine: EngineName | None, method: str, gates: dict[Level, Gate]
    ) -> Iterator[Observation]:
        """What a random draw from the photos that pass gives on average, whatever its size.

        Where too few pass to fill the shortest list, there is no figure: it would be mere luck.
        """
        for high, gate in gates.items():
            picked, culled = map(np.flatnonzero, gate)
            is_main = high == self.levels.highs[0]
            for size in self.picks if len(picked) >= self.picks[0] else ():
                case = Case(engine, method, "selected", size, high)
                yield self._selection(case, high, picked, len(picked))
            for size in self.culls if len(culled) >= self.culls[0] and is_main else ():
                case = Case(engine, method, "eliminated", size, high)
                yield from self._elimination(case, high, culled, len(culled))

    def _selection(self, case: Case, high: Level, rows: Rows, places: int) -> Observation:
        precision = np.sum(self.consensus[rows] >= high.rating) / places
        return case._replace(measure="selection_precision"), precision

    def _elimination(
        self, case: Case, high: Level, rows: Rows, places: int
    ) -> Iterator[Observation]:
        listed = self.consensus[rows]
        yield case._replace(measure="elimination_error"), np.sum(listed >= high.rating) / places
        for low in self.levels.lows:
            precision = np.sum(listed <= low.rating) / places
            yield case._replace(measure="elimination_precision", level=low), precision


def in_order(predicted: Floats, gate: Gate) -> tuple[Rows, Rows]:
    """The photos that may be picked, best first, and those that may be culled, worst first."""
    best_first = np.argsort(-predicted, kind="stable")
    worst_first = best_first[::-1]
    return best_first[gate[0][best_first]], worst_first[gate[1][worst_first]]
