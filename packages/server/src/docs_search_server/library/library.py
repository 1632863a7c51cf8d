"""The one facade that the server and the command line call. The work is in its neighbours.

A command runs once, and imports are most of its time. So what a search does not need is imported
where it is first used.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, wraps
from typing import TYPE_CHECKING, ParamSpec, Self, TypeVar

from .. import VERSION, features, models
from ..errors import DocsSearchError, storage_failure
from ..index.background import Background
from ..index.changes import Progress
from ..index.engine import DamagedIndex
from ..index.indexer import Indexer
from ..models import ALL, EVERYTHING, Filter, LinkTarget, Scope
from ..storage import edits, note_paths
from ..storage.contents import Unreadable
from ..storage.files import make_folder
from ..storage.history.folder import HistoryFolder
from ..storage.settings import Settings
from ..storage.tree import DocumentTree
from ..storage.workspaces import Workspaces
from . import finding, replies
from .catalogs import Catalogs
from .meaning import MeaningSearch, erase_vectors

if TYPE_CHECKING:
    from ..meaning.options import MeaningOptions
    from .browsing import Browser
    from .changes import Feed
    from .reading import DocumentReader
    from .writing import NoteWriter


_Given = ParamSpec("_Given")
_Answer = TypeVar("_Answer")


def _explained(method: Callable[_Given, _Answer]) -> Callable[_Given, _Answer]:
    """Turns the failures of the layers below into the one kind that front ends report."""

    @wraps(method)
    def explaining(*arguments: _Given.args, **named: _Given.kwargs) -> _Answer:
        try:
            return method(*arguments, **named)
        except OSError as error:
            raise storage_failure(error) from error
        except Unreadable as reason:
            raise DocsSearchError("unreadable", f"That file is skipped: {reason}.") from None
        except DamagedIndex as error:
            detail = "The index cannot be built. Check its folder, or delete it."
            raise DocsSearchError("storage_error", detail) from error

    return explaining


class Library:
    """A folder of documents with its workspaces. Safe across threads and processes.

    Every method raises only `DocsSearchError`. `watch` suits a process that keeps running.
    With `read_only`, nothing in a library's folder is ever changed.
    """

    @_explained
    def __init__(
        self,
        settings: Settings,
        *,
        watch: bool = False,
        progress: Progress | None = None,
        read_only: bool = False,
        meaning: "MeaningOptions | None" = None,
    ) -> None:
        self.settings, self._read_only = settings, read_only
        self.features = features(meaning=meaning is not None)
        make_folder(settings.index_folder, 0o700)
        workspaces = self._workspaces = Workspaces(settings)
        indexer = self._indexer = Indexer(
            settings,
            lambda name: workspaces.one(Scope(name)),
            keeps_running=watch,
            progress=progress,
        )
        self._catalogs = Catalogs(workspaces, indexer)
        with suppress(DocsSearchError, OSError):  # The first request reports it.
            self._recovered(Scope(ALL if watch else ""))
        self._background = Background(indexer, self.tidy) if watch else None
        self._meaning = MeaningSearch(meaning, settings, indexer, workspaces) if meaning else None

    def close(self) -> None:
        if self._meaning:
            self._meaning.close()
        if self._background:
            self._background.close()
        self._indexer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Many documents.

    @_explained
    def search(
        self,
        scope: Scope,
        query: str,
        filter: Filter = EVERYTHING,
        options: models.SearchOptions = models.EXACT_SEARCH,
    ) -> models.Found:
        search = finding.Search(
            query, filter, options, self._meaning.vectors if self._meaning else None
        )
        found = self._catalogs.consult(
            scope, lambda fresh: search.run(fresh.snapshot, fresh.trees, widened=scope.widened)
        )
        return {**found, **replies.spanning(scope)}

    @_explained
    def list_documents(
        self,
        scope: Scope,
        filter: Filter = EVERYTHING,
        *,
        sort: str = "title",
        limit: int | None = None,
        offset: int = 0,
    ) -> models.Listing:
        from .listing import Paging

        return self._browser.list_documents(scope, filter, Paging(sort, offset, limit))

    @_explained
    def tree(
        self,
        scope: Scope,
        prefix: str = "",
        *,
        sort: str = "title",
        limit: int | None = None,
        offset: int = 0,
    ) -> models.Tree:
        """The folders and documents directly in a folder."""
        from .listing import Paging

        return self._browser.tree(scope, prefix, Paging(sort, offset, limit))

    @_explained
    def stats(self, scope: Scope) -> models.Stats:
        stats = self._browser.stats(scope)
        if self._meaning:
            stats["features"] = list(self.features)
            stats["meaning"] = self._meaning.stats(self._catalogs.trees(scope))
        return stats

    @_explained
    def about(self, scope: Scope) -> models.About:
        """Unlike `stats`, it does not wait for the index."""
        self._catalogs.trees(scope)  # This refuses a workspace that the caller cannot use.
        read_only = scope.access.read_only
        return {"version": VERSION, "features": list(self.features), "read_only": read_only}

    # One document.

    @_explained
    def show(
        self, scope: Scope, path: str, *, section: str = "", rev: str = "", suggest: bool = True
    ) -> models.Shown:
        """Without `suggest` a miss names no near paths, which take long in a large library."""
        return self._reader.show(scope, path, section, rev, suggest)

    @_explained
    def read_bytes(self, scope: Scope, path: str, rev: str = "") -> bytes:
        """A document or an earlier version exactly as it is stored, even if it is not UTF-8."""
        self._recovered(scope)
        return self._reader.exact_bytes(scope, path, rev)

    @_explained
    def read_file(self, scope: Scope, path: str, suffixes: tuple[str, ...]) -> bytes:
        """A file with one of these endings, such as an image, under the rules for documents."""
        return self._reader.file(scope, path, suffixes)

    @_explained
    def links(self, scope: Scope, path: str) -> models.Links:
        """Where a document's links lead, and which documents link to it."""
        return self._reader.links(scope, path)

    @_explained
    def resolve_links(
        self, scope: Scope, path: str, targets: Iterable[LinkTarget]
    ) -> dict[LinkTarget, models.Resolved | None]:
        """Where links would lead from a document at `path`, which need not exist."""
        linker = self._catalogs.linker(scope)
        return {target: linker.resolve(target, path) for target in set(targets)}

    @_explained
    def in_vault(self, scope: Scope, path: str) -> bool:
        """Whether a document at `path` is in an Obsidian vault."""
        return self._catalogs.linker(scope).resolver.in_vault(path)

    @_explained
    def locate(self, scope: Scope, path: str) -> str:
        """Where a document is on this machine."""
        return self._workspaces.one(scope).full(self.show(scope, path)["path"])

    @_explained
    def folder(self, scope: Scope) -> str:
        return self._workspaces.one(scope).root

    # Writing notes.

    def is_editable(self, path: str) -> bool:
        """Whether a document can be saved again under its own path, rights aside."""
        return note_paths.is_upload_path(path)

    @_explained
    def check_may_write(self, scope: Scope) -> None:
        self._writer.tree_for(scope)

    @_explained
    def upload(
        self,
        scope: Scope,
        filename: str,
        body: bytes,
        *,
        if_exists: str = "error",
        section: str = "",
        if_rev: str = "",
        folder: str = "",
        verbatim: bool = False,
    ) -> models.Written:
        def checked() -> edits.Upload:
            return edits.upload(
                filename,
                body,
                folder=folder,
                if_exists=if_exists,
                section=section,
                if_rev=if_rev,
                verbatim=verbatim,
            )

        return self._writer.write(scope, checked)

    @_explained
    def replace(
        self, scope: Scope, path: str, old: str, new: str, *, if_rev: str = ""
    ) -> models.Written:
        """Replaces the one place where `old` occurs in a note."""
        return self._writer.write(scope, lambda: edits.replace(path, old, new, if_rev))

    @_explained
    def restore(self, scope: Scope, path: str, rev: str, *, if_rev: str = "") -> models.Written:
        return self._writer.write(scope, lambda: edits.restore(path, rev, if_rev))

    @_explained
    def move(self, scope: Scope, path: str, to: str, *, if_rev: str = "") -> models.Written:
        """Renames a note with its history, and corrects the links to it in other notes."""
        return self._writer.move(scope, path, to, if_rev)

    @_explained
    def delete(
        self, scope: Scope, path: str, *, if_rev: str = "", purge: bool = False, rev: str = ""
    ) -> models.Deleted:
        """With `purge`, `rev` picks one of the deleted notes that have had this path."""
        return self._writer.delete(scope, path, if_rev, rev, purge=purge)

    # The notes' past.

    @_explained
    def history(self, scope: Scope, path: str = "") -> models.History:
        """A note's versions or, without a path, the deleted notes. Both newest first."""
        self._recovered(scope)
        return self._reader.versions(scope, path)

    @_explained
    def changes(
        self,
        scope: Scope,
        *,
        since: str = "",
        prefix: str = "",
        path: str = "",
        author: str = "",
        limit: int | None = None,
        offset: int = 0,
    ) -> models.Changes:
        """What was done to the notes, and by whom. Newest first."""
        from .changes import Query

        query = Query(since, prefix, path, author, limit, offset)
        return self._feed.page(self._recovered(scope), query, spanning=scope.spanning)

    @_explained
    def diff(self, scope: Scope, path: str, old_rev: str = "", new_rev: str = "") -> models.Diff:
        """From `old_rev` or nothing, to `new_rev` or the current text."""
        self._recovered(scope)
        return self._reader.diff(scope, path, old_rev, new_rev)

    # Upkeep.

    @_explained
    def rebuild(self, scope: Scope) -> int:
        """Throws the index away and builds it again. Returns the number of documents."""
        return self._catalogs.rebuild(scope)

    def tidy(self) -> None:
        """Does the upkeep of every library's history that is due."""
        with suppress(DocsSearchError, OSError, Unreadable):
            for tree in self._recovered(Scope(ALL)):
                self._writer.keep_up(tree)

    @cached_property
    def _reader(self) -> "DocumentReader":
        from .reading import DocumentReader

        return DocumentReader(self._workspaces, self._catalogs)

    @cached_property
    def _browser(self) -> "Browser":
        from .browsing import Browser

        return Browser(self._workspaces, self._catalogs)

    @cached_property
    def _feed(self) -> "Feed":
        from .changes import Feed

        return Feed()

    @cached_property
    def _writer(self) -> "NoteWriter":
        from .writing import IndexCalls, NoteWriter

        indexer, catalogs = self._indexer, self._catalogs
        calls = IndexCalls(
            writing=indexer.writing,
            count=catalogs.count,
            linker=catalogs.linker,
            erase=indexer.erase,
            erase_vectors=self._erase_vectors,
            latest=lambda: indexer.latest,
        )
        return NoteWriter(self._workspaces, calls, read_only=self._read_only)

    def _erase_vectors(self, note: models.DocumentId) -> None:
        tree, snapshot = self._workspaces.one(Scope(note.workspace)), self._indexer.latest
        erase_vectors(self.settings, tree, note.path, snapshot)

    def _recovered(self, scope: Scope) -> list[DocumentTree]:
        """The scope's trees, once any write in them that a kill cut short has been settled."""
        trees = self._catalogs.trees(scope)
        for tree in trees:
            with suppress(OSError, DocsSearchError):  # The next write tells why this fails.
                if not self._read_only and HistoryFolder(tree.root).has_unfinished_write():
                    self._writer.recover(tree)
        return trees
