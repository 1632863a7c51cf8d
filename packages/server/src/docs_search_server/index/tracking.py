"""Works out how one workspace's files differ from the index, looking only where they may."""

import math
import os
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from ..models import UPLOADS, FileStamp
from ..storage.ignoring import DOCSIGNORE, GITIGNORE
from ..storage.tree import DocumentTree
from ..storage.walk import Scan
from .catalog import Catalog
from .changes import SMALL_FILES, WHOLE_TREE, FileChange, diff, diff_whole, scanned
from .watcher import Watcher, WorkspacePath

_MANY_PATHS = 2000  # past this, dirty paths are not kept one by one
_FEW_PATHS = 10  # this many are looked at one by one, however small the library is
_WALKED_PER_LOOK = 20  # a look at one path takes as long as a walk takes for this many files
# What no event covers is looked at on every request if that takes less than this. Otherwise it is
# looked at seldom enough to take about a tenth of the time.
_CHEAP_SECONDS = 0.02
_POLL_PAUSE_FACTOR = 10
_TURN_RETRY_SECONDS = 0.02  # how often a waiting request checks whether it may go on without


class DirtyPaths:
    """Where a workspace's files may differ from the index. The indexer's lock guards this.

    A path stands for everything under it too. A mark is numbered, and a check covers every mark
    made before it began, so a request can tell when the changes that it must see are in.
    """

    def __init__(self) -> None:
        self._paths = {WHOLE_TREE}
        self.marked = 1
        self.checked = 0
        self._doubted = 1

    @property
    def is_behind(self) -> bool:
        return self.checked < self.marked

    @property
    def in_doubt(self) -> bool:
        """Whether the index may show what it must not, which is worse than being behind."""
        return self.checked < self._doubted

    def mark(self, paths: Iterable[str]) -> None:
        self.marked += 1
        self._paths.update(paths)
        if WHOLE_TREE in self._paths or len(self._paths) > _MANY_PATHS:
            self._paths = {WHOLE_TREE}

    def doubt(self, paths: Iterable[str]) -> None:
        self.mark(paths)
        self._doubted = self.marked

    def take(self) -> set[str]:
        paths, self._paths = self._paths, set()
        return paths


class _Region:
    """Some paths of a tree, with everything under those that are known to be folders."""

    def __init__(self, paths: set[str], folders: set[str]) -> None:
        self.whole = WHOLE_TREE in paths
        self.tops = {WHOLE_TREE} if self.whole else {p for p in paths if not _is_under(p, paths)}
        self._paths = paths
        self._prefixes = tuple(f"{path}/" for path in paths & folders)

    def among(self, paths: Collection[str]) -> set[str]:
        if self.whole:
            return set(paths)
        named = {path for path in self._paths if path in paths}
        if not self._prefixes:
            return named
        return named.union([path for path in paths if path.startswith(self._prefixes)])


class Tracker:
    """One workspace. Only the holder of the turn calls `diff`."""

    def __init__(self, tree: DocumentTree, watcher: Watcher) -> None:
        self.tree = tree
        self.dirty = DirtyPaths()
        self._turn = threading.Lock()
        # The stamps of the changes that the holder of the turn has found, by path.
        self.expected: dict[str, FileStamp | None] = {}
        # From this time on, requests do not wait for the turn.
        self.serve_stale_after = math.inf
        # With the reasons. It is replaced whole, since requests read it with no lock.
        self.skipped: dict[str, str] = {}
        self._watcher = watcher
        self._folders: set[str] = set()
        self._unwatched: set[str] = set()
        self._links: set[str] = set()
        # The paths that no event covers in time, which requests look at instead.
        self._polled: frozenset[str] = frozenset()
        self._next_poll = 0.0
        self._root_id = -1  # The root's inode at the last whole scan, or 0 if it was missing.
        # None where an event tells of each change to the root's rules.
        self._rules_version: object = None

    @contextmanager
    def turn(self) -> Iterator[bool]:
        """Yields False, without the turn, if the request is to go on with the index as it is."""
        while self.dirty.in_doubt or time.monotonic() < self.serve_stale_after:
            if self._turn.acquire(timeout=_TURN_RETRY_SECONDS):
                try:
                    yield True
                finally:
                    self.expected, self.serve_stale_after = {}, math.inf
                    self._turn.release()
                return
        yield False

    def was_replaced(self) -> bool:
        """Whether the root is another folder now, or has other rules. No event may tell."""
        if self._current_root_id() != self._root_id:
            return True
        return self._rules_version is not None and self._rules_version != self.tree.rules.version()

    def due_for_polling(self) -> frozenset[str]:
        return self._polled if time.monotonic() >= self._next_poll else frozenset()

    def diff(self, paths: set[str], catalog: Catalog) -> list[FileChange]:
        """Scans the paths. Also watches each folder that it finds, and notes what it skips."""
        started = time.monotonic()
        is_faster_to_walk = len(paths) > _FEW_PATHS + len(catalog.entries) / _WALKED_PER_LOOK
        region = _Region({WHOLE_TREE} if is_faster_to_walk else paths, self._folders)
        found = self._scan_whole(region) if region.whole else self._scan(region)
        self._links = (self._links - region.among(self._links)) | found.links
        if (gone := region.among(self.skipped)) or found.skipped:
            kept = {path: reason for path, reason in self.skipped.items() if path not in gone}
            self.skipped = kept | found.skipped
        self._plan_polling(region, time.monotonic() - started)
        recheck: Collection[str]
        # Reading the files again is left out when there are many, as after a checkout.
        if region.whole:
            recheck = paths if len(paths) <= SMALL_FILES else ()
            changes = diff_whole(self.tree, found.files, catalog, recheck)
        else:
            named = region.among(catalog.entries).union(region.among(catalog.refused), found.files)
            recheck = found.files if len(found.files) <= SMALL_FILES else ()
            changes = diff(self.tree, found.files, catalog, named, recheck)
        self.expected = {change.path: change.stamp for change in changes}
        return changes

    def strays(self, catalog: Catalog) -> list[str]:
        """Walks the whole tree for paths that are not as we have them. Needs no turn."""
        found = scanned(self.tree, [WHOLE_TREE])
        changes = diff_whole(self.tree, found.files, catalog)
        differing = (path for path, _ in found.skipped.items() ^ self.skipped.items())
        # A walk lists the root as "." when it cannot be read.
        skipped = [WHOLE_TREE if path == "." else path for path in differing]
        return [change.path for change in changes] + skipped

    def _scan_whole(self, region: _Region) -> Scan:
        self._root_id = self._current_root_id()
        version = self.tree.rules.version()
        found = self._scan(region)
        has_link = any(os.path.islink(self.tree.full(name)) for name in (DOCSIGNORE, GITIGNORE))
        has_events = self._watcher.immediate and WHOLE_TREE not in self._unwatched
        self._rules_version = None if has_events and not has_link else version
        return found

    def _scan(self, region: _Region) -> Scan:
        found, gone = Scan.empty(), region.among(self._folders)
        self._unwatched -= gone

        def entering(folder: str) -> None:
            gone.discard(folder)
            self._folders.add(folder)
            if not self._watcher.watch(
                WorkspacePath(self.tree.name, folder), self.tree.full(folder)
            ):
                self._unwatched.add(folder)

        for top in region.tops:
            self.tree.scan(top, found, entering)
        self._folders -= gone
        for folder in gone:
            self._watcher.unwatch(WorkspacePath(self.tree.name, folder))
        return found

    def _plan_polling(self, region: _Region, spent: float) -> None:
        is_cheap = spent < _CHEAP_SECONDS
        if region.whole and is_cheap and not self._watcher.immediate:
            self._unwatched.add(WHOLE_TREE)
        # Where events come late, another process may have answered a write before they do.
        late = () if self._watcher.immediate else (UPLOADS,)
        self._polled = frozenset([*self._unwatched, *self._links, *late])
        if region.whole or region.tops & self._polled:
            self._next_poll = 0 if is_cheap else time.monotonic() + _POLL_PAUSE_FACTOR * spent

    def _current_root_id(self) -> int:
        try:
            return os.stat(self.tree.root).st_ino
        except OSError:
            return 0


def _is_under(path: str, folders: set[str]) -> bool:
    while path := path.rpartition("/")[0]:
        if path in folders:
            return True
    return False
