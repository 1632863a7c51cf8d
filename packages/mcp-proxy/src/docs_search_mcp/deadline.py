"""Ends a call at its time limit, or on demand, by shutting down the socket that it waits on.

A socket's own timeout applies to each read, so a reply that drips would never reach it.
"""

import socket
import threading
import time
from contextlib import suppress


class Deadline:
    """The time that one call has, across all of its requests."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._ends = time.monotonic() + seconds
        self._socket: socket.socket | None = None
        self._lock = threading.Lock()

    def remaining(self) -> float:
        return max(0.0, self._ends - time.monotonic())

    def watch(self, sock: socket.socket | None) -> None:
        """Names the socket that the call now waits on, if any."""
        with self._lock:
            self._socket = sock
        if not self.remaining():
            self.expire()

    def expire(self) -> None:
        with self._lock, suppress(OSError):
            self._ends = float("-inf")
            if self._socket is not None:
                self._socket.shutdown(socket.SHUT_RDWR)


class Watchdog:
    """Hands out deadlines of one length, and enforces them from a single thread."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._running: set[Deadline] = set()
        threading.Thread(target=self._patrol, daemon=True).start()

    def start(self) -> Deadline:
        deadline = Deadline(self._seconds)
        self._running.add(deadline)
        return deadline

    def finish(self, deadline: Deadline) -> None:
        self._running.discard(deadline)

    def _patrol(self) -> None:
        # A call that starts during a sleep ends after it, so no call pays to wake this thread.
        while True:
            pause = self._seconds
            for deadline in self._running.copy():
                if left := deadline.remaining():
                    pause = min(pause, left)
                else:
                    deadline.expire()
                    self.finish(deadline)
            time.sleep(pause)
