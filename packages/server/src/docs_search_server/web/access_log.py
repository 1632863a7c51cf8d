"""Writes the access log from a thread of its own, so that a stalled reader stalls no request."""

import os
import select
import threading
import time
from collections import deque
from contextlib import suppress

from ..times import iso

_STANDARD_ERROR = 2
# Lines gather for this long, so that a busy server does not switch threads for each.
_PAUSE_SECONDS = 0.05
_CLOSING_SECONDS = 1
# While the reader is stalled, older lines than these are dropped.
_MAX_WAITING_LINES = 50_000
# A pipe takes this much in one piece, so that the lines of two workers do not mix.
_WHOLE_WRITE_BYTES = getattr(select, "PIPE_BUF", 512)


class AccessLog:
    def __init__(self) -> None:
        self._lines: deque[tuple[int, str]] = deque(maxlen=_MAX_WAITING_LINES)
        self._closed = threading.Event()
        self._stirred = threading.Event()  # It lets the thread sleep while there are no lines.
        self._thread = threading.Thread(target=self._run, name="access-log", daemon=True)
        self._thread.start()

    def add(self, line: str) -> None:
        self._lines.append((time.time_ns(), line))
        if not self._stirred.is_set():  # Asking takes no lock, and setting does.
            self._stirred.set()

    def close(self) -> None:
        self._closed.set()
        self._stirred.set()
        self._thread.join(_CLOSING_SECONDS)

    def _run(self) -> None:
        while not self._closed.is_set():
            self._stirred.wait()
            self._closed.wait(_PAUSE_SECONDS)
            self._stirred.clear()
            self._write_waiting()
        self._write_waiting()

    def _write_waiting(self) -> None:
        batch = b""
        while self._lines:
            when, text = self._lines.popleft()
            line = f"{iso(when)} {text}\n".encode(errors="replace")
            if len(batch) + len(line) > _WHOLE_WRITE_BYTES:
                _write(batch)
                batch = b""
            batch += line
        _write(batch)


def _write(batch: bytes) -> None:
    with suppress(OSError):  # A closed log must not stop the server.
        while batch:
            batch = batch[os.write(_STANDARD_ERROR, batch) :]
