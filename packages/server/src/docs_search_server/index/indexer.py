"""Brings the index up to date with the files before a request reads it.

Locks, in the order in which they are taken:

1. A `Tracker`'s turn, while one workspace's changes are found and indexed.
2. The save lock, while the saved index changes. A search waits for it only briefly, unless its
   holder is indexing what that search reads.
3. The store's and then the overlay's own, while a new snapshot is put together.
4. `Indexer._lock`, which every request takes, and no one holds for long.
"""

import math
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from ..errors import DocsSearchError
from ..models import DocumentId
from ..storage.contents import Unreadable
from ..storage.edits import Announce
from ..storage.files import TEMPORARY_NAME
from ..storage.settings import Settings
from ..storage.tree import DocumentTree
from .catalog import Catalog, Refusal, stamp_in
from .changes import SMALL_FILES, WHOLE_TREE, FileChange, Progress, diff_paths, is_large
from .folder import IndexFolder, folders_holding
from .logs import Failures, log_rebuild, log_skipped
from .reader import Reader
from .save_lock import NO_WAIT, UNLIMITED, Patience
from .saving import Saver, TreeOf
from .snapshot import Snapshot
from .store import NOTHING_SAVED
from .tracking import Tracker
from .uploads import Uploads
from .watcher import Watcher, system_watcher

# A request waits this long for another that indexes many files, and then reads the old snapshot.
_STALE_AFTER_SECONDS = 0.25
_ROUTINE_SAVE_SECONDS = 0.5  # a search waits this long for a save that is of no use to it
_MANY_WORKSPACES = 8  # past this, their changes are indexed in one commit


class Indexer:
    """Safe across threads.

    With `keeps_running`, it watches the files and leaves small changes for `background.py` to save.
    Without, it looks at the files on each request, and saves what it finds at once.
    """

    def __init__(
        self, settings: Settings, tree_of: TreeOf, *, keeps_running: bool, progress: Progress | None
    ) -> None:
        self._settings, self._keeps_running = settings, keeps_running
        self._lock = threading.Lock()  # guards `latest`, `_trackers` and their dirty paths
        # The newest snapshot, which may be behind the files. `refresh` gives one that is not.
        self.latest = Snapshot(Reader([]), NOTHING_SAVED.vocabulary, {}, "")
        self._trackers: dict[str, Tracker] = {}
        self._is_open = False  # whether the saved index has been looked for
        self._has_erased = False
        self._write_failures = Failures("index a note")
        self._rescan_failures = Failures("look for changes")
        folder = IndexFolder(settings.index_folder)
        self.saver = Saver(folder, self._publish, tree_of, progress)
        self._uploads = Uploads(folder)
        trees = [settings.docs, settings.workspaces]
        self._watcher = system_watcher(trees) if keeps_running else Watcher()

    def refresh(self, trees: Sequence[DocumentTree]) -> Snapshot:
        """Returns an index with every change to these trees so far, with two exceptions.

        A write that has not been answered may be missing. And when another request is taking long
        to index many files, this one gets the index from just before that.
        """
        return self._refresh(trees, _STALE_AFTER_SECONDS)

    @contextmanager
    def writing(self, tree: DocumentTree) -> Iterator[Announce]:
        """The files that the block announces are searchable when it ends."""
        paths: set[str] = set()

        def announce(path: str, size: int | None) -> None:
            paths.add(path)
            with suppress(OSError, Unreadable, DocsSearchError):
                document, replaces = DocumentId(tree.name, path), tree.stamp(path)
                announcements.enter_context(self._uploads.announced(document, replaces, size))

        try:
            with ExitStack() as announcements:
                yield announce
                # The note is safe, so the write has succeeded even if this fails.
                with self._write_failures.logged():
                    self._index_written(tree, paths)
        finally:
            self._mark(tree, paths)
        with self._write_failures.logged():
            self.refresh([tree])

    def skipped(self, workspace: str) -> dict[str, str]:
        """The files of a refreshed workspace that are not indexed, with the reasons."""
        refused = self._catalog(workspace).refused
        reasons = {path: refusal.reason for path, refusal in refused.items()}
        return reasons | self._trackers[workspace].skipped

    def mark_corrupt(self, snapshot: Snapshot, cause: Exception) -> None:
        """Has the next refresh build the index again, unless that has begun since `snapshot`."""
        if snapshot.saved_name == self.latest.saved_name:
            log_rebuild(f"it is damaged ({cause})")
            self.saver.start_again()

    def start_again(self) -> None:
        """Has the next refresh build the index again."""
        self._open()
        self.saver.start_again()

    def erase(self, note: DocumentId) -> None:
        """Takes a removed note's words and name out of every index file, before it returns.

        Tantivy cannot be told to drop deleted rows, so the saved index goes whole. Running
        processes go on from what they have loaded, and one of them builds it again.
        """
        self._open()  # A command, too, goes on from the old index, and so need not build it now.
        self._has_erased = True
        for folder in folders_holding(note, self._settings):
            folder.erase()

    def follow(self) -> None:
        """Takes in others' saves. Also empties the queue of events, which would overflow."""
        self.saver.follow()
        with self._lock:
            self._take_events()

    def rescan(self) -> float:
        """Finds what events miss, as on a network mount. Returns the seconds spent walking."""
        walking = 0.0
        for tracker in list(self._trackers.values()):
            # Requests report a folder that has gone, or rules that cannot be read.
            with self._rescan_failures.logged(), suppress(DocsSearchError):
                tracker.tree.check_present()
                started = time.monotonic()
                strays = tracker.strays(self._catalog(tracker.tree.name))
                walking += time.monotonic() - started
                if strays:
                    self._mark(tracker.tree, strays)
                    # No request has found these changes, so the first that must see them waits.
                    self._refresh([tracker.tree], stale_after=math.inf)
        return walking

    def close(self) -> None:
        self.saver.close()
        self._watcher.close()
        if self._has_erased:
            self.saver.sweep()  # On Windows, the purge had to leave the files that we had mapped.

    def _open(self) -> None:
        if not self._is_open:
            self.saver.follow()
            self._is_open = True

    def _catalog(self, workspace: str) -> Catalog:
        return self.latest.state(workspace).catalog

    def _refresh(self, trees: Sequence[DocumentTree], stale_after: float) -> Snapshot:
        self._open()
        trackers = [self._polled_tracker(tree) for tree in trees]
        with self._lock:
            self._take_events()
            behind = {each: each.dirty.marked for each in trackers if each.dirty.is_behind}
            if not behind:
                return self.latest
        patience = Patience(_ROUTINE_SAVE_SECONDS, frozenset(tree.name for tree in trees))
        if len(behind) > _MANY_WORKSPACES:
            self._index_together(behind, patience)
        while True:
            for tracker, marked in behind.items():
                with tracker.turn() as has_turn:
                    if has_turn and tracker.dirty.checked < marked:
                        self._catch_up(tracker, patience, stale_after)
            with self._lock:
                behind = {each: each.dirty.marked for each in trackers if each.dirty.in_doubt}
                if not behind:
                    return self.latest

    def _polled_tracker(self, tree: DocumentTree) -> Tracker:
        """Marks what no event would tell of."""
        if not (tracker := self._trackers.get(tree.name)):
            with self._lock:
                return self._trackers.setdefault(tree.name, Tracker(tree, self._watcher))
        # A workspace's first note comes with a tree from before the workspace existed.
        if tracker.tree is not tree or tracker.was_replaced():
            with self._lock:
                tracker.tree = tree
                tracker.dirty.doubt([WHOLE_TREE])
        elif due := tracker.due_for_polling():
            self._mark(tree, due)
        return tracker

    def _mark(self, tree: DocumentTree, paths: Collection[str]) -> None:
        with self._lock:
            if paths and (tracker := self._trackers.get(tree.name)):
                tracker.dirty.mark(paths)

    def _take_events(self) -> None:
        """Under the lock, so that no request finds both the queue and the dirty paths empty."""
        places = self._watcher.changes()
        if places is None:
            for each in self._trackers.values():
                each.dirty.doubt([WHOLE_TREE])
        for workspace, path in places or ():
            tracker, known = self._trackers[workspace], self._catalog(workspace).get(path)
            is_temporary = TEMPORARY_NAME.fullmatch(path.rpartition("/")[2])
            if (affected := tracker.tree.affected_by(path)) != path:
                tracker.dirty.doubt([affected])  # The rules may hide more now.
            elif not (
                is_temporary or self._uploads.is_under_way(DocumentId(workspace, path), known)
            ):
                tracker.dirty.mark([path])

    def _publish(self, snapshot: Snapshot, unverified: Mapping[str, Collection[str]]) -> None:
        """Another process may have saved a file that has gone again, with no event left to tell."""
        with self._lock:
            self.latest = snapshot
            for workspace, paths in unverified.items():
                if tracker := self._trackers.get(workspace):
                    catalog = self._catalog(workspace)
                    saved = ((path, stamp_in(catalog.get(path))) for path in paths)
                    expected = tracker.expected.items()
                    if unexpected := [
                        path for path, stamp in saved if (path, stamp) not in expected
                    ]:
                        tracker.dirty.doubt(unexpected)

    def _catch_up(self, tracker: Tracker, patience: Patience, stale_after: float) -> None:
        with self._checking(tracker) as changes:
            if len(changes) > SMALL_FILES:
                tracker.serve_stale_after = time.monotonic() + stale_after
            self._index(changes, patience, frozenset([tracker.tree.name]))

    def _index_together(self, trackers: Iterable[Tracker], patience: Patience) -> None:
        """Holds no turn while it indexes, so a search in one workspace need not wait for the rest.

        The workspaces that had changes are left in doubt, to be checked again.
        """
        changes = []
        for tracker in trackers:
            with tracker.turn() as has_turn:
                if not has_turn:
                    continue
                with self._checking(tracker) as found, self._lock:
                    changes += found
                    if found:
                        tracker.dirty.doubt(change.path for change in found)
        self._index(changes, patience, frozenset(change.tree.name for change in changes))

    @contextmanager
    def _checking(self, tracker: Tracker) -> Iterator[list[FileChange]]:
        """With the turn: yields the changes that the block must index, or mark dirty again."""
        with self._lock:
            marked, paths = tracker.dirty.marked, tracker.dirty.take()
            catalog = self._catalog(tracker.tree.name)
        try:
            skipped = tracker.skipped
            changes = tracker.diff(paths, catalog)
            self._log_skipped(why for path, why in tracker.skipped.items() if path not in skipped)
            yield self._left_to_index(tracker.tree, changes)
        except BaseException:
            self._mark(tracker.tree, paths)
            raise
        tracker.dirty.checked = marked

    def _left_to_index(self, tree: DocumentTree, changes: list[FileChange]) -> list[FileChange]:
        """Leaves out the writes that are not answered yet, and what others have indexed by now."""
        changes = self._neither_indexed_nor_under_way(tree, changes)
        if not is_large(changes):
            return changes
        self.saver.follow()
        changes = self._neither_indexed_nor_under_way(tree, changes)
        elsewhere = self._uploads.elsewhere(changes, self._catalog(tree.name))
        self._mark(tree, elsewhere)  # The other process may be killed before it has indexed them.
        return [change for change in changes if change.path not in elsewhere]

    def _neither_indexed_nor_under_way(
        self, tree: DocumentTree, changes: list[FileChange]
    ) -> list[FileChange]:
        catalog = self._catalog(tree.name)
        return [
            change
            for change in changes
            if not change.is_in(catalog)
            and not self._uploads.is_under_way(change.document, catalog.get(change.path))
        ]

    def _index_written(self, tree: DocumentTree, paths: Collection[str]) -> None:
        if tree.name not in self._trackers:
            self.refresh([tree])
        self._index(diff_paths(tree, paths, self._catalog(tree.name)), UNLIMITED, frozenset())

    def _index(
        self, changes: list[FileChange], patience: Patience, indexing: frozenset[str]
    ) -> None:
        if not changes:
            return
        if is_large(changes):
            self.saver.save_or_hold(changes, patience, indexing)
        elif self._keeps_running:
            self.saver.hold(changes)
        else:
            self.saver.save_or_hold(changes, NO_WAIT, frozenset())
        outcomes = (self._catalog(change.tree.name).get(change.path) for change in changes)
        self._log_skipped(each.reason for each in outcomes if isinstance(each, Refusal))

    def _log_skipped(self, reasons: Iterable[str]) -> None:
        # A command has no log, and would repeat this on each run. Its output tells instead.
        if self._keeps_running:
            log_skipped(reasons)
