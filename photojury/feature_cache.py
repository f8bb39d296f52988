"""What one run keeps for the next: analyses by content, contents by file, and fitted models.

All of it can be made again, so no fault of the cache ever stops a run.
"""

import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np

from photojury.features.engines import VECTOR_TYPES, Analysis, fingerprint
from photojury.features.traits import Traits
from photojury.options import Engine, cache_folder
from photojury.scanning import Found

Outcome = Analysis | str
"""A file's analysis, or the reason why it has none."""

_log = logging.getLogger(__name__)
_KEYS_PER_QUERY = 500
_SECONDS_BETWEEN_WRITES = 2
_SECONDS_PER_DAY = 86_400


class FeatureCache:
    """One engine's view of the cache. Threads may share it, and runs may overlap."""

    def __init__(self, engine: Engine) -> None:
        self.fingerprint = fingerprint(engine)
        self._vector_type = VECTOR_TYPES[engine.name]
        self._shelf = _Shelf(cache_folder() / "features.sqlite3")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._shelf.close()

    def contents(self, files: Sequence[Found]) -> list[str | None]:
        """The digest of each file that has not changed since it was read."""
        values = self._shelf.get([b"file:" + os.fsencode(file.path) for file in files])
        return [
            value.rpartition(b" ")[2].decode() if value.startswith(_stamp(file)) else None
            for file, value in zip(files, values, strict=True)
        ]

    def keep_content(self, file: Found, content: str) -> None:
        self._shelf.put(b"file:" + os.fsencode(file.path), _stamp(file) + content.encode())

    def outcomes(self, contents: Sequence[str | None]) -> list[Outcome | None]:
        values = self._shelf.get([f"{self.fingerprint}:{content}".encode() for content in contents])
        return [self._outcome(value) for value in values]

    def keep_outcome(self, content: str, outcome: Outcome) -> None:
        if isinstance(outcome, str):
            value = _failure_prefix() + outcome.encode(errors="replace")
        else:
            traits = outcome.traits.to_bytes()
            value = b"+" + len(traits).to_bytes(3) + traits + outcome.vector.tobytes()
        self._shelf.put(f"{self.fingerprint}:{content}".encode(), value)

    def model(self, folder: Path, inputs: bytes) -> bytes | None:
        """The folder's last model, if it was fitted to inputs with this digest."""
        [value] = self._shelf.get([self._model_key(folder)])
        return value.removeprefix(inputs) if value.startswith(inputs) else None

    def keep_model(self, folder: Path, inputs: bytes, model: bytes) -> None:
        self._shelf.put(self._model_key(folder), inputs + model)

    def _model_key(self, folder: Path) -> bytes:
        return f"model:{self.fingerprint}:".encode() + os.fsencode(folder)

    def _outcome(self, value: bytes) -> Outcome | None:
        if value.startswith(b"+"):
            end = 4 + int.from_bytes(value[1:4])
            vector = np.frombuffer(value, self._vector_type, offset=end)
            return Analysis(vector, Traits.from_bytes(value[4:end]))
        prefix = _failure_prefix()
        return value.removeprefix(prefix).decode() if value.startswith(prefix) else None


def _stamp(file: Found) -> bytes:
    return b"%d %d %d " % (file.bytes, file.modified_ns, file.changed_ns)


def _failure_prefix() -> bytes:
    """A refusal holds only for the day, as more memory or a newer decoder may lift it."""
    return b"-%d " % (time.time() // _SECONDS_PER_DAY)


class _Shelf:
    """Checksummed bytes by key, in one SQLite file. What it lacks or has lost comes back empty."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._unwritten: dict[bytes, bytes] = {}
        self._written_at = time.monotonic()
        self._writable = True

    def get(self, keys: Sequence[bytes]) -> list[bytes]:
        found = {}
        with self._lock:
            with self._tolerating_faults():
                for start in range(0, len(keys), _KEYS_PER_QUERY):
                    some = keys[start : start + _KEYS_PER_QUERY]
                    rows = self._connected().execute(
                        "SELECT key, CAST(value AS BLOB), checksum FROM entries "
                        f"WHERE key IN ({','.join('?' * len(some))})",
                        some,
                    )
                    found |= {k: v for k, v, checksum in rows if zlib.crc32(v or b"") == checksum}
            return [self._unwritten.get(key) or found.get(key) or b"" for key in keys]

    def put(self, key: bytes, value: bytes) -> None:
        with self._lock:
            self._unwritten[key] = value
            if time.monotonic() - self._written_at > _SECONDS_BETWEEN_WRITES:
                self._write()

    def close(self) -> None:
        with self._lock:
            self._write()
            self._disconnect()

    def _write(self) -> None:
        if self._unwritten and self._writable:
            with self._tolerating_faults(), self._connected() as connection:
                connection.executemany(
                    "INSERT OR REPLACE INTO entries VALUES (?, ?, ?)",
                    [(key, zlib.crc32(value), value) for key, value in self._unwritten.items()],
                )
        self._unwritten.clear()
        self._written_at = time.monotonic()

    def _connected(self) -> sqlite3.Connection:
        # SQLite's plain journal, unlike its write-ahead log, works on read-only and network disks.
        if self._connection is None:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(mode=0o600)  # it holds file names and tiny thumbnails
            self._connection = sqlite3.connect(self._path, timeout=30, check_same_thread=False)
            self._connection.execute(
                "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, checksum, value)"
            )
        return self._connection

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            self._disconnect()
            if self._writable:
                _log.warning(
                    f"Going on without the cache {self._path}: {error}. "
                    "Set PHOTOJURY_CACHE to a folder that can be written."
                )
            self._writable = False
        except sqlite3.DatabaseError as error:
            self._disconnect()
            with suppress(OSError):
                self._path.unlink()
                _log.warning(f"The cache {self._path} was damaged ({error}), and starts anew.")
