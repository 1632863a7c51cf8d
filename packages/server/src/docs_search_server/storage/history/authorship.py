"""Remembers who last changed each note, so that a search need not open the log."""

import threading
import time
from collections.abc import Mapping
from typing import NamedTuple

from ..contents import COARSEST_TICK_NANOSECONDS
from ..files import plain_file
from . import database
from .folder import LOG, HistoryFolder
from .log import Change, Log

# A search or a read goes on without the newest authors, rather than wait for a stopped writer.
PATIENCE_SECONDS = 0.5


class _LogStamp(NamedTuple):
    inode: int
    size: int
    modified: int


class LastChanges:
    """The change that each path was last left by. It may outlast the file, so check that too."""

    def __init__(self, root: str) -> None:
        self._folder = HistoryFolder(root)
        self._reading = threading.Lock()
        # Replaced whole and never changed, since other threads may be going through it.
        self.by_path: Mapping[str, Change] = {}
        self._paths: dict[int, str] = {}  # Where each note was last, by its number.
        self._newest: Change | None = None
        self._stamp: _LogStamp | None = None

    def refresh(self) -> None:
        """Raises if the log cannot be read. `by_path` then stays as it was."""
        status = plain_file(self._folder.file(LOG))
        if not status:
            with self._reading:
                self.by_path, self._paths, self._newest, self._stamp = {}, {}, None, None
            return
        stamp = _LogStamp(status.st_ino, status.st_size, status.st_mtime_ns)
        if stamp == self._stamp:
            return
        # A log that has only just changed can change again under the same stamp.
        is_settled = abs(time.time_ns() - stamp.modified) > COARSEST_TICK_NANOSECONDS
        with database.reading(self._folder, PATIENCE_SECONDS) as connection, self._reading:
            self._follow(Log(connection, self._folder))
            self._stamp = stamp if is_settled else None

    def _follow(self, log: Log) -> None:
        seen, newest, notes = self._newest, log.newest(), log.count_notes()
        # If the change that was newest is gone, it was undone or purged, or this is another log.
        goes_on = seen and log.select("changes WHERE id = ?", [seen.id]) == [seen]
        if seen and goes_on and newest != seen:
            self._take_in(log.last_changes(after=seen.id), dict(self.by_path), self._paths)
        # A purge leaves no change behind, so only the number of notes tells of it.
        if not goes_on or len(self._paths) != notes:
            self._take_in(log.last_changes(), {}, {})
        self._newest = newest

    def _take_in(
        self, newest_first: list[Change], by_path: dict[str, Change], paths: dict[int, str]
    ) -> None:
        for change in reversed(newest_first):
            # A note that has moved no longer speaks for its old path.
            if (left := by_path.get(paths.get(change.note, ""))) and left.note == change.note:
                del by_path[left.path]
            by_path[change.path], paths[change.note] = change, change.path
        self.by_path, self._paths = by_path, paths
