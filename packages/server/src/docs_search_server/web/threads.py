"""The threads that answer a worker's requests."""

import logging
import threading
from collections import deque
from queue import SimpleQueue

from .connection import Connection

log = logging.getLogger(__name__)

_Inbox = SimpleQueue[Connection]


def answer(connection: Connection) -> None:
    """Answers the connection's next request in this thread."""
    try:
        connection.service()
    except BaseException:  # The thread must live on for the next request.
        log.exception("A request failed")


class Threads:
    """Starts requests in the order of their arrival, each on the thread that was busy last.

    Waitress's own pool wakes the thread that has slept longest, whose memory has left the
    processor's caches. That makes a read a tenth slower.
    """

    def __init__(self, count: int) -> None:
        self._lock = threading.Lock()  # Guards the next two, of which one is always empty.
        self._idle = [_Inbox() for _ in range(count)]
        self._waiting: deque[Connection] = deque()
        for inbox in self._idle:
            threading.Thread(target=self._run, args=[inbox], name="request", daemon=True).start()

    def add_task(self, connection: Connection) -> None:
        """Has the connection's next request answered."""
        with self._lock:
            if self._idle:
                self._idle.pop().put(connection)
            else:
                self._waiting.append(connection)

    def _run(self, inbox: _Inbox) -> None:
        connection = inbox.get()
        while True:
            answer(connection)
            connection = self._next(inbox)

    def _next(self, inbox: _Inbox) -> Connection:
        with self._lock:
            if self._waiting:
                return self._waiting.popleft()
            self._idle.append(inbox)
        return inbox.get()
