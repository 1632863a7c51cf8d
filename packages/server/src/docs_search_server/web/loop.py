"""A worker's loop, which watches the sockets and answers quick requests itself.

Handing a request to another thread takes a fifth of a read's time. And threads that compute at once
only trade the interpreter's lock, which costs more and lets a late search pass an early one. So
quick requests run here, in the order of their arrival. If one turns out slow, as when it waits for
an index, a second thread stands in for the loop until it ends.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable

from .connection import Connection
from .threads import Threads, answer

# The stand-in looks this often, and steps in for a request that has taken longer.
_PATIENCE_SECONDS = 0.03
# With nothing to do, both threads still wake this often, to notice signals and idle connections.
_IDLE_SECONDS = 1


class Loop:
    """`poll` handles the sockets' events, and waits at most so many seconds for one."""

    def __init__(self, poll: Callable[[float], None], threads: Threads) -> None:
        self.stopping = False
        self._poll, self._threads = poll, threads
        self._polling = threading.Lock()  # Its holder alone polls, and takes from `_waiting`.
        self._waiting: deque[Connection] = deque()
        # When the request that the loop is answering turns slow. With none, that is never.
        self._is_slow_after = math.inf
        self._stirred = threading.Event()  # It lets the stand-in sleep while there is no work.

    def add_task(self, connection: Connection) -> None:
        """Has the connection's next request answered. Any thread may call this."""
        self._waiting.append(connection)

    def run(self) -> None:
        """Serves until `stopping` is set. The caller is the stand-in, so no request holds it up."""
        threading.Thread(target=self._serve, name="loop", daemon=True).start()
        while not self.stopping:
            # By a coarse clock, as on Windows, a request may not be slow yet after one pause.
            if self._is_slow_after < math.inf or self._stirred.wait(_IDLE_SECONDS):
                self._stirred.clear()
                time.sleep(_PATIENCE_SECONDS)
            while time.monotonic() > self._is_slow_after and not self.stopping:
                self.stand_in()
        with self._polling:
            return  # The loop has had its last turn.

    def stand_in(self) -> None:
        """One short turn of the loop, which leaves every request to the other threads."""
        with self._polling:
            while self._waiting:
                self._threads.add_task(self._waiting.popleft())
            self._poll(_PATIENCE_SECONDS)

    def _serve(self) -> None:
        try:
            while True:
                with self._polling:
                    if self.stopping:
                        return
                    self._poll(0 if self._waiting else _IDLE_SECONDS)
                    connection = self._waiting.popleft() if self._waiting else None
                if connection:
                    self._answer(connection)
        finally:
            self._is_slow_after = 0  # Should this thread fail, the stand-in takes over for good.
            self._stirred.set()

    def _answer(self, connection: Connection) -> None:
        self._is_slow_after = time.monotonic() + _PATIENCE_SECONDS
        if not self._stirred.is_set():  # Asking takes no lock, and setting does.
            self._stirred.set()
        answer(connection)
        self._is_slow_after = math.inf
