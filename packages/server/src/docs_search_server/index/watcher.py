"""Turns the system's file events into changed paths."""

import errno
import os
import sys
import threading
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

from .logs import logger


class WorkspacePath(NamedTuple):
    """A file or folder of a workspace."""

    workspace: str
    path: str


class _Event(NamedTuple):
    handle: Hashable  # of the watched folder
    name: str  # of what changed in it, or "" for the folder itself


class Watcher:
    """Watches nothing, which suits a process that asks once. Subclasses watch.

    Safe across threads.
    """

    # Whether a change is reported from the moment that it is made.
    immediate = False

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._handles: dict[WorkspacePath, Hashable] = {}
        self._places: dict[Hashable, set[WorkspacePath]] = {}  # links can give one folder several

    def watch(self, place: WorkspacePath, folder: str) -> bool:
        with self._lock:
            handle = self._add(folder)
            if handle != self._handles.get(place):
                self.unwatch(place)
            if handle is not None:
                self._handles[place] = handle
                self._places.setdefault(handle, set()).add(place)
            return handle is not None

    def unwatch(self, place: WorkspacePath) -> None:
        with self._lock:
            if (handle := self._handles.pop(place, None)) is not None:
                self._places[handle].discard(place)
                if not self._places[handle]:
                    del self._places[handle]
                    self._remove(handle)

    def changes(self) -> set[WorkspacePath] | None:
        """What changed since the last call, or None if events were lost."""
        changed = set()
        with self._lock:
            for event in set(self._events()):
                if event is None:
                    return None
                for workspace, folder in self._places.get(event.handle, ()):
                    changed.add(WorkspacePath(workspace, f"{folder}/{event.name}".strip("/")))
        return changed

    def close(self) -> None:
        pass

    def _add(self, folder: str) -> Hashable | None:
        return None

    def _remove(self, handle: Hashable) -> None:
        pass

    def _events(self) -> Iterator[_Event | None]:
        """None stands for events that were lost."""
        return iter(())


class InotifyWatcher(Watcher):
    """Reads the kernel's queue in the asking thread, so no event can be on its way."""

    immediate = True

    def __init__(self) -> None:
        from inotify_simple import INotify, flags

        super().__init__()
        self._queue = INotify()
        self._mask = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.CREATE | flags.DELETE
        self._mask |= flags.MOVED_FROM | flags.MOVED_TO | flags.DELETE_SELF | flags.MOVE_SELF
        self._warned = False

    def close(self) -> None:
        self._queue.close()

    def _add(self, folder: str) -> Hashable | None:
        try:
            return int(self._queue.add_watch(folder, self._mask))
        except OSError as error:
            if error.errno == errno.ENOSPC and not self._warned:
                self._warned = True
                logger().warning("Out of file watches; raise fs.inotify.max_user_watches. Polling.")
            return None

    def _remove(self, handle: Hashable) -> None:
        with suppress(OSError):  # The watch has gone with its folder.
            self._queue.rm_watch(handle)

    def _events(self) -> Iterator[_Event | None]:
        for event in self._queue.read(timeout=0):
            # The kernel tells of an overflow with an event that belongs to no watch.
            yield _Event(event.wd, event.name) if event.wd >= 0 else None


class WatchdogWatcher(Watcher):
    """For macOS and Windows, where events come a moment late, through a thread for each tree."""

    def __init__(self, trees: list[str]) -> None:
        from watchdog.observers import Observer

        super().__init__()
        self._trees = [os.path.realpath(tree) for tree in trees]
        self._scheduled: set[str] = set()
        self._seen: deque[str | None] = deque()
        self._observer = Observer()
        self._observer.start()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def dispatch(self, event: object) -> None:
        kind, is_folder = getattr(event, "event_type", ""), getattr(event, "is_directory", False)
        is_edit = kind in ("modified", "attrib") and not is_folder
        if kind == "events_lost":
            self._seen.append(None)
        elif kind in ("created", "deleted", "moved") or is_edit:
            old, new = getattr(event, "src_path", ""), getattr(event, "dest_path", "")
            # After a change of case both names still open the file; only a listing tells.
            recased = old.lower() == new.lower()
            self._seen.extend(
                [os.path.join(os.path.dirname(old), "")] if recased else [old, new or old]
            )

    def _add(self, folder: str) -> Hashable | None:
        folder = os.path.realpath(folder)
        within = (
            t for t in self._trees if os.path.join(folder, "").startswith(os.path.join(t, ""))
        )
        tree = next(within, folder)
        if not os.path.isdir(folder):
            return None
        if tree not in self._scheduled:
            try:
                self._observer.schedule(self, tree, recursive=True)  # type: ignore[arg-type]
            except OSError:
                return None
            self._scheduled.add(tree)
            self._trees.append(tree)
        return folder

    def _events(self) -> Iterator[_Event | None]:
        while self._seen:
            path = self._seen.popleft()
            yield None if path is None else _Event(*os.path.split(path))


def system_watcher(trees: list[str]) -> Watcher:
    try:
        return InotifyWatcher() if sys.platform == "linux" else WatchdogWatcher(trees)
    except OSError as error:
        logger().warning("Cannot watch files (%s). Polling.", error.strerror)
        return Watcher()
