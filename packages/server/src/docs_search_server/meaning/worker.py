"""The background thread that loads the model and gives every passage a vector."""

import ctypes
import os
import sqlite3
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from . import store
from .embedder import Embedder, EmbeddingError
from .filler import Filler
from .model import embedder_for, recognised
from .service import Meaning
from .store import Store

_IDLE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 30
_LONGEST_ASKED_PAUSE_SECONDS = 600
_CLOSING_SECONDS = 5
_NICENESS = 10  # The default of the `nice` command.
_LOWEST_ON_WINDOWS = -2  # THREAD_PRIORITY_LOWEST


class Worker:
    def __init__(
        self,
        meaning: Meaning,
        path: str,
        root_of: Callable[[str], str],
        prepare: Callable[[], object],
    ) -> None:
        """`root_of` gives a workspace's folder, and `prepare` brings the index up to date."""
        self._meaning, self._path, self._root_of, self._prepare = meaning, path, root_of, prepare
        self._embedder: Embedder | None = None
        self._is_prepared = False
        self._pause = 0.0  # Before the next try. It grows while failures go on.
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="meaning", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._meaning.has_work.set()
        self._thread.join(_CLOSING_SECONDS)

    def _run(self) -> None:
        while not self._closing.wait(self._pause):
            asked = 0
            try:
                self._work()
            except Exception as error:  # The thread must outlive anything that may pass.
                if self._closing.is_set():
                    return
                self._meaning.fail(error)
                asked = error.retry_seconds if isinstance(error, EmbeddingError) else 0
                # This very class means a damaged file. Its subclasses, as for a busy one, do not.
                if type(error) is sqlite3.DatabaseError:
                    with suppress(OSError):
                        store.discard(self._path)
            longer = min(2 * self._pause or 1, _LONGEST_PAUSE_SECONDS)
            self._pause = max(longer, min(asked, _LONGEST_ASKED_PAUSE_SECONDS))

    def _work(self) -> None:
        """Returns on closing, or when a search has found that the model fails."""
        meaning = self._meaning
        if not self._is_prepared:
            self._prepare()
            self._is_prepared = True
            # Any sooner, the threads that the indexer starts would inherit the low priority.
            _lower_priority()
        self._embedder = self._embedder or embedder_for(meaning.options)
        with closing(Store(self._path)) as kept:
            model = recognised(self._embedder, meaning.options.name, kept)
            meaning.use(model)
            meaning.recover()
            filler = Filler(meaning, model, kept, self._root_of)
            while not self._closing.is_set() and not meaning.error:
                meaning.has_work.clear()
                if not filler.step():
                    meaning.has_work.wait(_IDLE_SECONDS)
                self._pause = 0


def _lower_priority() -> None:
    """Lowers that of the calling thread alone. Python has no way to do that on macOS."""
    with suppress(OSError):
        if sys.platform == "linux":
            thread = threading.get_native_id()
            niceness = max(os.getpriority(os.PRIO_PROCESS, thread), _NICENESS)
            os.setpriority(os.PRIO_PROCESS, thread, niceness)
        elif sys.platform == "win32":
            kernel = ctypes.windll.kernel32
            kernel.SetThreadPriority(ctypes.c_void_p(kernel.GetCurrentThread()), _LOWEST_ON_WINDOWS)
