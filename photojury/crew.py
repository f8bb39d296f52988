"""Analysis on all cores: threads fetch and hash the files, and processes analyse the new ones."""

import os
import queue
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from photojury.analysis_process import AnalysisProcess, ProcessLost
from photojury.errors import BadInput, UnreadablePhoto
from photojury.feature_cache import FeatureCache, Outcome
from photojury.features.engines import content_digest
from photojury.options import Engine

Progress = Callable[[int, int], None]
"""Called with how many are done, and of how many."""

_Item = TypeVar("_Item", bound=Hashable)
_Result = TypeVar("_Result")


class Crew:
    """Good for one run. A process starts only when it is needed."""

    def __init__(self, engine: Engine, cache: FeatureCache, processes: int | None = None) -> None:
        if processes is not None and processes < 1:
            raise BadInput(f"processes is {processes}, but must be at least 1.")
        if engine.name == "vision":
            from photojury.features import vision

            vision.prepare(engine)
        self._cache = cache
        self._processes = [AnalysisProcess(engine) for _ in range(processes or usable_cores())]
        self._idle: queue.LifoQueue[AnalysisProcess] = queue.LifoQueue()
        for process in self._processes:
            self._idle.put(process)

    def run(
        self, work: Callable[[_Item], _Result], items: Sequence[_Item], progress: Progress | None
    ) -> dict[_Item, _Result]:
        """The result of `work`, which may call `analyse`, for each item."""
        results = {}
        threads = ThreadPoolExecutor(len(self._processes))
        try:
            futures = {threads.submit(work, item): item for item in items}
            for done, future in enumerate(as_completed(futures), start=1):
                results[futures[future]] = future.result()
                if progress:
                    progress(done, len(items))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for process in self._processes:
                process.stop()
            threads.shutdown()
            for process in self._processes:
                process.close()
        return results

    def analyse(self, data: bytes) -> tuple[str, Outcome]:
        """A file's digest and its outcome. The digest is empty if another try might do better."""
        content = content_digest(data)
        [outcome] = self._cache.outcomes([content])
        if outcome:
            return content, outcome
        process = self._idle.get()
        try:
            outcome = process(data)
        except ProcessLost as error:
            return "", str(error)
        except UnreadablePhoto as error:
            outcome = str(error)
        finally:
            self._idle.put(process)
        self._cache.keep_outcome(content, outcome)
        return content, outcome


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
