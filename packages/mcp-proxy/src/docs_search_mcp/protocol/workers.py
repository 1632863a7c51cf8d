"""A small thread pool: concurrent.futures costs more, both to import and for each job."""

import threading
from collections.abc import Callable
from queue import SimpleQueue


class Workers:
    """Starts jobs in order, on up to `most` threads. One thread submits, and jobs do not raise."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._unfinished: list[None] = []

    def submit(self, job: Callable[[], None]) -> None:
        self._unfinished.append(None)
        self._jobs.put(job)
        if len(self._threads) < min(self._most, len(self._unfinished)):
            self._threads.append(threading.Thread(target=self._work, daemon=True))
            self._threads[-1].start()

    def drain(self) -> None:
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while job := self._jobs.get():
            job()
            del job  # It may hold a 10 MB note.
            self._unfinished.pop()
