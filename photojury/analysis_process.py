"""An analyser in a process of its own, where a crash or a hang costs only one photo.

It is a plain subprocess: `multiprocessing` would run the caller's script again in each child.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from typing import IO, Any

from photojury.errors import EngineUnavailable, PhotoJuryError, UnreadablePhoto
from photojury.features.engines import Analyser, Analysis
from photojury.options import Engine

SECONDS_PER_PHOTO = 120.0
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class ProcessLost(UnreadablePhoto):
    """The photo ended its process. The machine may be to blame, so this is never cached."""


class AnalysisProcess:
    """Starts with the first photo, and again after each loss. For one thread, but for `stop`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def __call__(self, data: bytes) -> Analysis:
        """Raises UnreadablePhoto, with the cause."""
        for _ in range(2):  # a process is also killed when others use up the memory
            self._start()
            started = time.monotonic()
            if analysis := self._ask(data):
                assert isinstance(analysis, Analysis)
                return analysis
            if time.monotonic() - started >= SECONDS_PER_PHOTO:
                raise ProcessLost(f"it hung the decoder for {SECONDS_PER_PHOTO:g} seconds")
        raise ProcessLost("it crashed the decoder")

    def stop(self) -> None:
        self._stopped = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()
            process.wait()

    def _start(self) -> None:
        if self._process:
            return
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # C decoders write their complaints there
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        if self._stopped or not self._ask((self._engine, SECONDS_PER_PHOTO)):
            raise EngineUnavailable(
                f"The process for the {self._engine.name} engine ended as it started. "
                "Check that there is free memory, and that the installation is whole."
            )

    def _ask(self, question: object) -> object:
        """The answer, or None if the process is gone."""
        process = self._process
        assert process and process.stdin and process.stdout  # noqa: PT018
        try:
            _send(question, process.stdin)
            answer = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            return None
        if isinstance(answer, PhotoJuryError):
            raise answer
        return answer


def serve() -> None:
    """The child's side. It ends when its input does."""
    questions, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's stray print must not garble the answers
    engine, seconds = pickle.load(questions)
    try:
        analyse = Analyser(engine)
    except Exception as error:
        _send(EngineUnavailable(f"The {engine.name} engine cannot start: {error}"), answers)
        return
    _send("ready", answers)
    while True:
        data = pickle.load(questions)
        # This watchdog is a C thread, so it fires even while a decoder holds the interpreter.
        faulthandler.dump_traceback_later(seconds, exit=True)
        answer: Analysis | PhotoJuryError
        try:
            answer = analyse(data)
        except PhotoJuryError as error:
            answer = error
        except Exception as error:
            answer = ProcessLost(f"its analysis failed ({type(error).__name__}: {error})")
        faulthandler.cancel_dump_traceback_later()
        _send(answer, answers)


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, protocol=pickle.HIGHEST_PROTOCOL)
    pipe.flush()
