"""Carries out a caller's write: checks its rights, has the notes changed, and words the reply."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from .. import models
from ..access.authors import author_of
from ..errors import DocsSearchError
from ..index.engine import DamagedIndex
from ..index.snapshot import Snapshot
from ..models import Scope
from ..search.similar import similar
from ..storage import edits, note_paths
from ..storage.edits import Announce
from ..storage.notes import Notes, Outcome
from ..storage.tree import DocumentTree
from ..storage.workspaces import Workspaces
from .links import Linker
from .relinking import Relinker


class IndexCalls(NamedTuple):
    """What a write needs from the index."""

    # A block to write in. The files that are announced in it are indexed when it ends.
    writing: Callable[[DocumentTree], AbstractContextManager[Announce]]
    count: Callable[[DocumentTree], int]
    linker: Callable[[Scope], Linker]
    # Takes a purged note's words and name out of the index's files.
    erase: Callable[[models.DocumentId], None]
    # Erases its vectors. Called once the index has let go of it, or they would be made again.
    erase_vectors: Callable[[models.DocumentId], None]
    # The newest state of the index, without waiting.
    latest: Callable[[], Snapshot]


class NoteWriter:
    def __init__(self, workspaces: Workspaces, index: IndexCalls, *, read_only: bool) -> None:
        self._workspaces, self._index, self._read_only = workspaces, index, read_only
        self._notes: dict[str, Notes] = {}

    def tree_for(self, scope: Scope) -> DocumentTree:
        """Fails unless the caller may write there. This comes before any other check."""
        if self._read_only:
            scope = scope._replace(access=scope.access._replace(read_only=True))
        return self._workspaces.to_write(scope)

    def write(self, scope: Scope, checked: Callable[[], edits.Edit]) -> models.Written:
        """`checked` gives the edit, or raises what is wrong with it."""
        tree, edit = self.tree_for(scope), checked()
        self._workspaces.check_room(tree)
        makes_workspace = bool(tree.name) and not tree.exists("")
        with self._index.writing(tree) as announce:
            outcome = self._notes_of(tree).apply(edit, author_of(scope), announce)
        written = self._written(tree, outcome)
        if written["action"] == "create" and (alike := self._notes_like(tree, outcome)):
            written["similar"] = alike
        if makes_workspace:
            written["new_workspace"] = True
            written["similar_workspaces"] = self._workspaces.similar(tree.name, scope.access)
        return written

    def move(self, scope: Scope, path: str, to: str, if_rev: str) -> models.Written:
        tree = self.tree_for(scope)
        path, destination = note_paths.of_note(path), note_paths.for_move(to)
        relinker = Relinker(tree, lambda: self._index.linker(scope))
        edit = edits.Move(path, destination, if_rev, relinker.plan)
        with self._index.writing(tree) as announce:
            outcome = self._notes_of(tree).apply(edit, author_of(scope), announce)
            unfixed = relinker.unfixed()
        written = self._written(tree, outcome)
        written["from"] = outcome.changes[-1].moved_from if outcome.changes else outcome.path
        written["updated_links"] = [change.path for change in outcome.changes[:-1]]
        written["unfixed"] = unfixed
        return written

    def delete(
        self, scope: Scope, path: str, if_rev: str, rev: str, *, purge: bool
    ) -> models.Deleted:
        tree, path = self.tree_for(scope), note_paths.of_note(path, "not_deletable")
        if rev and not purge:
            detail = "`rev` picks a deleted note to purge. To guard a delete, give if_rev."
            raise DocsSearchError("bad_parameter", detail)
        notes, kept_rev, namesakes = self._notes_of(tree), None, 0
        with self._index.writing(tree) as announce:
            if purge:
                path, namesakes = notes.purge(
                    edits.Purge(path, if_rev, rev),
                    announce,
                    lambda stored: self._index.erase(models.DocumentId(tree.name, stored)),
                )
            else:
                outcome = notes.apply(edits.Delete(path, if_rev), author_of(scope), announce)
                path, kept_rev = outcome.path, outcome.changes[-1].previous_rev
        if purge:
            self._index.erase_vectors(models.DocumentId(tree.name, path))
        count = self._index.count(tree)
        deleted = models.Deleted(ok=True, deleted=path, count=count, recoverable=bool(kept_rev))
        if kept_rev:
            deleted["rev"] = kept_rev
        if namesakes:
            deleted["namesakes"] = namesakes
        return deleted

    def recover(self, tree: DocumentTree) -> None:
        self._notes_of(tree).recover()

    def keep_up(self, tree: DocumentTree) -> None:
        if not self._read_only:
            self._notes_of(tree).keep_up()

    def _written(self, tree: DocumentTree, outcome: Outcome) -> models.Written:
        change = outcome.changes[-1] if outcome.changes else None
        return {
            "ok": True,
            "path": outcome.path,
            "count": self._index.count(tree),
            "rev": outcome.rev or "",
            "action": change.action if change else "unchanged",
            "previous_rev": change.previous_rev if change else outcome.rev,
            "added": change.added if change else 0,
            "removed": change.removed if change else 0,
        }

    def _notes_like(self, tree: DocumentTree, new: Outcome) -> list[models.Linked]:
        """The notes that a new one may repeat. One that has moved away from its path comes first.

        A writer that uses the old name of a note has most likely not heard of its move.
        """
        snapshot, titles = self._index.latest(), {}
        if new.predecessor and (entry := snapshot.entries(tree.name).get(new.predecessor)):
            titles[new.predecessor] = entry.title
        with suppress(DamagedIndex):  # The note is written, and this is only a hint.
            for record in similar(snapshot, tree.name, new.path):
                titles[record.path] = record.entry.title
        return [{"path": path, "title": title} for path, title in titles.items()]

    def _notes_of(self, tree: DocumentTree) -> Notes:
        """Not remembered unless the library exists, since a request can name any workspace."""
        if not tree.exists(""):
            return Notes(tree)
        return self._notes.get(tree.name) or self._notes.setdefault(tree.name, Notes(tree))
