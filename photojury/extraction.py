"""Analyses a folder's files on all cores, or takes their analyses from the cache."""

import os
import queue
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from photojury.analysis_process import AnalysisProcess, ProcessLost
from photojury.decoding import formats
from photojury.errors import BadInput, UnreadablePhoto
from photojury.feature_cache import FeatureCache, Outcome
from photojury.features.engines import content_digest
from photojury.options import Engine
from photojury.scanning import Found
from photojury.units import format_size

Progress = Callable[[int, int], None]
"""Called with how many are done, and of how many."""

_SECONDS_TO_SETTLE = 1.0
_MOST_READS = 10
_HEAD_BYTES = 4096
_SECOND_NS = 10**9


@dataclass(frozen=True, slots=True)
class Extracted:
    file: Found
    content: str
    """The file's digest; empty if it could not be read."""
    outcome: Outcome


def extract(
    files: Sequence[Found],
    engine: Engine,
    *,
    processes: int | None = None,
    progress: Progress | None = None,
) -> list[Extracted]:
    """A result for each file, in order. A file that has not changed is not opened."""
    if processes is not None and processes < 1:
        raise BadInput(f"processes is {processes}, but must be at least 1.")
    with FeatureCache(engine) as cache:
        contents = cache.contents(files)
        results = {
            file.id: Extracted(file, content, outcome)
            for file, content, outcome in zip(
                files, contents, cache.outcomes(contents), strict=True
            )
            if content and outcome
        }
        if new := [file for file in files if file.id not in results]:
            crew = _Crew(engine, cache, min(processes or _cores(), len(new)))
            results |= crew.run(new, progress or (lambda done, total: None))
    return [results[file.id] for file in files]


class _Crew:
    """Each thread reads and hashes files, and hands the new ones to a process."""

    def __init__(self, engine: Engine, cache: FeatureCache, size: int) -> None:
        if engine.name == "vision":
            from photojury.features import vision

            vision.prepare(engine)
        self._cache = cache
        self._processes = [AnalysisProcess(engine) for _ in range(size)]
        self._idle: queue.LifoQueue[AnalysisProcess] = queue.LifoQueue()
        for process in self._processes:
            self._idle.put(process)

    def run(self, files: Sequence[Found], progress: Progress) -> dict[str, Extracted]:
        results: dict[str, Extracted] = {}
        threads = ThreadPoolExecutor(len(self._processes))
        try:
            progress(0, len(files))
            for future in as_completed([threads.submit(self._settled, file) for file in files]):
                result = future.result()
                results[result.file.id] = result
                progress(len(results), len(files))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for process in self._processes:
                process.stop()
            threads.shutdown()
            for process in self._processes:
                process.close()
        return results

    def _settled(self, file: Found) -> Extracted:
        """Reads the file again for as long as something is writing to it."""
        try:
            for _ in range(_MOST_READS):
                file = file.again()
                result = self._read(file)
                if isinstance(result.outcome, str):
                    age = (time.time_ns() - file.modified_ns) / _SECOND_NS
                    time.sleep(max(0, _SECONDS_TO_SETTLE - abs(age)))
                if file.again() == file:
                    return result
        except OSError as error:
            return Extracted(file, "", f"it cannot be opened ({error.strerror})")
        return Extracted(file, "", "the file is still being written; run again when it is whole")

    def _read(self, file: Found) -> Extracted:
        stamp_is_final = _stamp_is_final(file)
        with file.path.open("rb") as opened:
            data = opened.read(_HEAD_BYTES)
            if cause := _refusal(data, file.bytes):
                return Extracted(file, "", cause)
            data += opened.read()
        content = content_digest(data)
        if stamp_is_final:
            self._cache.keep_content(file, content)
        [outcome] = self._cache.outcomes([content])
        return Extracted(file, content, outcome or self._analyse(data, content))

    def _analyse(self, data: bytes, content: str) -> Outcome:
        process = self._idle.get()
        outcome: Outcome
        try:
            outcome = process(data)
        except ProcessLost as error:
            return str(error)
        except UnreadablePhoto as error:
            outcome = str(error)
        finally:
            self._idle.put(process)
        self._cache.keep_outcome(content, outcome)
        return outcome


def _refusal(head: bytes, size: int) -> str | None:
    """What the start of a file is enough to tell, so that no video is read to its end."""
    try:
        formats.identify(head)
    except UnreadablePhoto as error:
        return str(error)
    if size > formats.MAX_FILE_BYTES:
        return f"the file is over the limit of {format_size(formats.MAX_FILE_BYTES)}"
    return None


def _stamp_is_final(file: Found) -> bool:
    """A second write within one tick of the file system's clock would leave the same stamp."""
    tick_ns = 2 * _SECOND_NS if file.changed_ns % _SECOND_NS == 0 else _SECOND_NS // 50
    return abs(time.time_ns() - file.changed_ns) > tick_ns


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
