"""Runs rendering, diffs and merges in a child process, under a time and a memory limit.

Some texts make a highlighter or a diff run for hours, and a thread cannot be stopped. A child
can, and it takes no turns from searches. It starts when the page is first used, and ends with
the server.
"""

import faulthandler
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from typing import TypeVar

log = logging.getLogger(__name__)

Result = TypeVar("Result")
_MAX_JOB_SECONDS = 5
# A job may wait this long behind others, or for the child to start on a busy machine.
_MAX_WAIT_SECONDS = 20
_MAX_MEMORY_BYTES = 2**30
_CHILD_ENVIRONMENT = {
    # A new Python would otherwise import from the current folder, which may be the library.
    "PYTHONSAFEPATH": "1",
    # The server exits without closing the pool. Python then tidies up, and would warn of it.
    "PYTHONWARNINGS": "ignore:resource_tracker",
}


class Jobs:
    """`prepare` runs once in each new child, outside the time limit, to load its libraries."""

    def __init__(self, prepare: Callable[[], object], seconds: float = _MAX_JOB_SECONDS) -> None:
        self._prepare, self._seconds = prepare, seconds
        # Jobs wait here and not in the pool, where one that overruns would fail them all.
        self._turn = threading.Lock()
        self._pool: ProcessPoolExecutor | None = None

    def run(self, job: Callable[[], Result]) -> Result | None:
        """None if the job was too much, or had to wait too long behind others."""
        if not self._turn.acquire(timeout=_MAX_WAIT_SECONDS):
            return None
        try:
            return self._started().submit(partial(_within, self._seconds, job)).result()
        except Exception as error:
            # The page then shows the plain text. The error's own words might quote it.
            log.warning("A text could not be rendered or compared (%s).", type(error).__name__)
            if isinstance(error, BrokenExecutor):
                self.close()
            return None
        finally:
            self._turn.release()

    def warm_up(self) -> None:
        """Starts the child before anyone waits for it."""
        self.run(os.getpid)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    def _started(self) -> ProcessPoolExecutor:
        if not self._pool:
            os.environ.update(_CHILD_ENVIRONMENT)
            # Forking is not safe in a process that has threads.
            spawning = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(1, spawning, _start_child, (self._prepare,))
        return self._pool


def _start_child(prepare: Callable[[], object]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends the child without a traceback.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, hard))
    prepare()
    gc.freeze()  # What is loaded by now stays, and need not be looked through during a job.


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)


def _within(seconds: float, job: Callable[[], Result]) -> Result:
    # This watchdog needs no interpreter lock, so it also ends a runaway regular expression.
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        return job()
    finally:
        faulthandler.cancel_dump_traceback_later()
