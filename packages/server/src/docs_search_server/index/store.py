"""The saved index, which all processes on a library share: following it, and adding to it."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from . import journal, labels, segment_files
from .catalog import NO_FILES, Catalog, Outcome, by_workspace
from .changes import FileChange, Progress, size_of
from .engine import DamagedIndex, Searcher, Segments, Writer, translated
from .folder import IndexFolder
from .journal import Commit, Position
from .logs import log_rebuild
from .save_lock import NO_WAIT, Busy, Patience, SaveLock
from .segment_files import Checksums, Manifest
from .vocabulary import FIELDS, Vocabulary

# Past either of these, reading all terms back is faster than asking which are new.
_BULK_FILES = 2000
_BULK_BYTES = 12 * 10**6
# A load starts again when another process changes the index under it.
_LOAD_ATTEMPTS = 5


class Lost(Exception):
    """The saved index that this process reads has been removed, and no other is there yet."""


class Saved(NamedTuple):
    """The saved index as of one commit. Its files stay readable even if they are removed."""

    searcher: Searcher | None
    catalogs: Mapping[str, Catalog]  # by workspace
    vocabulary: Mapping[str, Vocabulary]  # by field
    position: Position
    manifest: Manifest | None

    def catalog(self, workspace: str) -> Catalog:
        return self.catalogs.get(workspace, NO_FILES)

    def after(self, commits: Sequence[Commit]) -> "Saved":
        """With the catalogs and vocabulary that these commits lead to."""
        base = self
        outcomes: dict[str, dict[str, Outcome]] = {}
        terms: list[Mapping[str, bytes]] = []
        for commit in commits:
            if commit.complete:
                base, outcomes, terms = NOTHING_SAVED, {}, []
            for workspace, by_path in commit.outcomes.items():
                outcomes.setdefault(workspace, {}).update(by_path)
            terms.append(commit.terms)
        vocabulary = {
            field: base.vocabulary[field].plus(b"".join([each[field] for each in terms]))
            for field in FIELDS
        }
        return self._replace(catalogs=_updated(base.catalogs, outcomes), vocabulary=vocabulary)


NOTHING_SAVED = Saved(None, {}, dict.fromkeys(FIELDS, Vocabulary()), Position(), None)


class _Opened(NamedTuple):
    index_name: str
    segments: Segments


class Store:
    """Safe across threads. `adopt` hears of each new state, in order."""

    def __init__(self, folder: IndexFolder, adopt: Callable[[Saved], None]) -> None:
        self.saved = NOTHING_SAVED
        self.is_lost = False  # whether `saved` has been removed from the disk
        self._folder, self._adopt = folder, adopt
        self._lock = SaveLock(folder)
        self._following = threading.RLock()
        self._checksums = Checksums()
        self._opened: _Opened | None = None

    def follow(self) -> bool:
        """Takes in the commits of others. Returns whether `saved` is now what the disk has."""
        with self._following:
            for _ in range(_LOAD_ATTEMPTS):
                tail = journal.read(self._folder.journal, self.saved.position)
                if not tail or not self._folder.has_index(tail.end.index_name):
                    self.is_lost = self.saved is not NOTHING_SAVED
                    return False
                try:
                    loaded = self._load(tail)
                except _Moved:
                    continue
                except DamagedIndex as cause:
                    log_rebuild(f"it is damaged ({cause})")
                    self.discard(tail.end.index_name)
                    return False
                if loaded and loaded is not self.saved:
                    self._become(loaded)
                return loaded is not None
            raise OSError("the saved index keeps changing")

    def discard(self, name: str) -> None:
        """Stops using an index and removes it. Other processes then build or follow a new one."""
        with self._following:
            self.let_go()
            if name:
                self._folder.remove(name)

    def let_go(self) -> None:
        with self._following:
            self._opened = None
            self._become(NOTHING_SAVED)

    def save(
        self,
        changes: Sequence[FileChange],
        patience: Patience,
        *,
        indexing: frozenset[str] = frozenset(),
        replace_lost: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Indexes the files as they are now. `patience` and `indexing` are for the save lock.

        A new index in place of a lost one holds only `changes`, so that needs `replace_lost`.
        """
        with self._lock.held(patience, indexing):
            # With no other writer, an index that does not match its journal never will.
            base = self.saved if self.follow() else NOTHING_SAVED
            self.is_lost = base is NOTHING_SAVED and self.saved is not NOTHING_SAVED
            if self.is_lost and not replace_lost:
                raise Lost
            changes = [each for each in changes if not each.is_in(base.catalog(each.tree.name))]
            if changes or self.is_lost:
                self._write(base, changes, progress)

    def sweep(self) -> None:
        """Removes leftovers, unless someone is saving."""
        if self._folder.leftovers(self.saved.position.index_name):
            with suppress(Busy), self._lock.held(NO_WAIT):
                self._remove_leftovers()

    def _remove_leftovers(self) -> None:
        tail = journal.read(self._folder.journal, self.saved.position)
        for name in self._folder.leftovers(tail.end.index_name if tail else ""):
            self._folder.remove(name)

    def _become(self, saved: Saved) -> None:
        self._adopt(saved)
        self.saved, self.is_lost = saved, False

    def _load(self, tail: journal.Tail) -> Saved | None:
        """None while the index has a commit that the journal does not describe."""
        name = tail.end.index_name
        path = self._folder.inside(name)
        manifest = None
        try:
            manifest = Manifest.read(path)
            if manifest.commit != tail.end.number:
                return None
            self._checksums.verify(path, manifest)
            if not tail.commits and manifest == self.saved.manifest:
                return self.saved
            searcher = self._open(name).searcher()
        except DamagedIndex:
            # A merge or a purge removes files while they are being read, and that is no damage.
            if not self._folder.has_index(name) or (manifest and Manifest.read(path) != manifest):
                raise _Moved from None
            raise
        if Manifest.read(path) != manifest:
            raise _Moved
        loaded = self.saved.after(tail.commits)
        return loaded._replace(searcher=searcher, position=tail.end, manifest=manifest)

    def _open(self, name: str) -> Segments:
        segment_files.wait_for_meta_lock(self._folder.inside(name))
        opened = self._opened
        if not opened or opened.index_name != name:
            opened = self._opened = _Opened(name, Segments.open(self._folder.inside(name)))
        return opened.segments

    def _write(self, base: Saved, changes: Sequence[FileChange], progress: Progress | None) -> None:
        name = base.position.index_name or self._new_folder()
        try:
            if base is NOTHING_SAVED:
                self._opened = _Opened(name, Segments.create(self._folder.inside(name)))
            segment_files.check_removals(self._folder.inside(name))
            with closing(self._open(name).writer(size_of(changes))) as writer:
                self._commit(writer, name, base, changes, progress)
                self.follow()
            # Closing the writer has finished its merges.
            if not self.follow():
                raise Lost
            if self.saved.position.overgrown:
                self._compact(name, self.saved.position.number, self.saved.catalogs)
                self.follow()
        except (DamagedIndex, OSError) as cause:
            if not self._folder.has_index(name):
                raise Lost from None
            if isinstance(cause, DamagedIndex):
                log_rebuild(f"it is damaged ({cause})")
                self.discard(name)
            raise
        finally:
            self._remove_leftovers()

    def _commit(
        self,
        writer: Writer,
        name: str,
        base: Saved,
        changes: Sequence[FileChange],
        progress: Progress | None,
    ) -> None:
        from . import describing, writing  # A search of an unchanged library never needs these.

        for change in changes:
            if change.path in base.catalog(change.tree.name).entries:
                writer.remove(labels.key(*change.document))
        is_bulk = len(changes) > _BULK_FILES or size_of(changes) > _BULK_BYTES
        old = None if is_bulk else base.searcher
        described = describing.describe_all(changes, with_terms=bool(old), progress=progress)
        with closing(described):
            written = writing.write_rows(writer, described)
        outcomes = by_workspace(written.outcomes)
        if old is None:
            self._compact(name, writer.commit(), _updated(base.catalogs, outcomes))
            return
        with translated:
            terms = {
                field: Vocabulary.pack(term for term in used if not old.doc_freq(field, term))
                for field, used in written.terms.items()
            }
        commit = Commit(name, writer.commit(), outcomes, terms, complete=False)
        journal.append(self._folder.journal, base.position, commit)

    def _new_folder(self) -> str:
        """Makes the empty folder of a new index, in place of any others, and returns its name."""
        leftovers = self._folder.leftovers("")
        if self.is_lost:
            log_rebuild("it was removed, as it is after a purge")
        elif any(map(self._folder.has_index, leftovers)):
            log_rebuild("the last one is unfinished, outdated or damaged")
        for name in leftovers:
            self._folder.remove(name)
        return self._folder.new_index()

    def _compact(self, name: str, number: int, catalogs: Mapping[str, Catalog]) -> None:
        """Replaces the journal by one commit that lists everything, and only terms still in use."""
        from .writing import terms_in

        size = sum(
            entry.stamp.size for each in catalogs.values() for entry in each.entries.values()
        )
        terms = terms_in(self._folder.inside(name), size)
        outcomes = {workspace: each.entries | each.refused for workspace, each in catalogs.items()}
        journal.replace(self._folder.journal, Commit(name, number, outcomes, terms, complete=True))
        if not self._folder.has_index(name):
            self._folder.erase()  # A purge came in between.


class _Moved(Exception):
    """The index changed while it was being loaded."""


def _updated(
    catalogs: Mapping[str, Catalog], outcomes: Mapping[str, Mapping[str, Outcome]]
) -> dict[str, Catalog]:
    changed = {name: catalogs.get(name, NO_FILES).updated(each) for name, each in outcomes.items()}
    return {**catalogs, **changed}
