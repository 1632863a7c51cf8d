"""The one facade that the server and the command line call."""

import threading
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Self

from .. import FEATURES, VERSION, memory, models
from ..errors import DocsSearchError, not_found, storage_errors
from ..models import ALL, Scope
from ..search import finder
from ..search.engine import DamagedIndex
from ..search.fields import Record
from ..search.index import Index, Snapshot
from . import listing, reading, replies
from .edits import checked_edit
from .files import make_folder
from .freshness import Freshness, Progress
from .names import UPLOADS, inner_path
from .settings import Settings
from .shelf import Shelf, Unreadable
from .watching import Watcher
from .workspaces import Workspaces

if TYPE_CHECKING:
    from .notes import Notes

DEFAULT_RESULTS = 20
MAX_RESULTS = 50
_MAX_SKIPPED = 100


class Library:
    """A folder of documents with its workspaces. Safe across threads and processes.

    Every method raises only `DocsSearchError`. `watch` suits a process that keeps running.
    """

    def __init__(
        self, settings: Settings, *, watch: bool = False, progress: Progress | None = None
    ) -> None:
        self.settings = settings
        self._workspaces = Workspaces(settings)
        self._index = Index(settings.index_folder)
        self._notes: dict[str, Notes] = {}
        self._summaries: dict[str, tuple[int, listing.Summary]] = {}
        self._closing = threading.Event()
        with storage_errors():
            make_folder(settings.index_folder, 0o700)
        watcher = Watcher()
        if watch:
            from .watchers import system_watcher

            watcher = system_watcher([settings.docs, settings.workspaces])
        self._freshness = Freshness(self._index, watcher, progress)
        if watch:
            threading.Thread(target=self._patrol, name="patrol", daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        self._freshness.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def search(
        self,
        scope: Scope,
        query: str,
        *,
        cat: str = "",
        prefix: str = "",
        limit: int = DEFAULT_RESULTS,
        offset: int = 0,
    ) -> models.Found:
        keywords = finder.keywords_of(query)
        with _errors():
            shelves = {shelf.name: shelf for shelf in self._shelves(scope)}
            limit = min(max(limit, 1), MAX_RESULTS)
            request = finder.Request(
                keywords, list(shelves), _folders(cat, prefix), limit, max(offset, 0)
            )

            def read(record: Record) -> bytes:
                try:
                    return shelves[record.workspace].read_bytes(record.path).removeprefix(BOM_UTF8)
                except (FileNotFoundError, Unreadable):  # changed since this request began
                    return b""

            snapshot = self._freshness.refresh(list(shelves.values()))
            try:
                matches = finder.search(snapshot, request, read)
            except DamagedIndex:
                matches = finder.search(self._rebuilt(snapshot, [*shelves.values()]), request, read)
        return {
            "results": [replies.hit(match, scope.spanning) for match in matches.exact],
            "total": matches.total,
            "closest": [replies.hit(match, scope.spanning) for match in matches.near],
            **_spanning(scope),
        }

    def list_documents(
        self,
        scope: Scope,
        *,
        cat: str = "",
        prefix: str = "",
        sort: str = "title",
        limit: int | None = None,
        offset: int = 0,
    ) -> models.Listing:
        catalogs = {shelf.name: self._catalog(shelf) for shelf in self._fresh_shelves(scope)}
        rows, total = listing.page(catalogs, _folders(cat, prefix), sort, max(offset, 0), limit)
        docs = [replies.placed(row, workspace, scope.spanning) for workspace, row in rows]
        return {"docs": docs, "total": total, **_spanning(scope)}

    def stats(self, scope: Scope) -> models.Stats:
        shelves = self._fresh_shelves(scope)
        summary = listing.total([self._summary(shelf) for shelf in shelves])
        skipped = sorted(
            (shelf.name, path.encode(errors="backslashreplace").decode(), reason)
            for shelf in shelves
            for path, reason in self._freshness.skipped(shelf.name).items()
        )
        with _errors():
            workspaces = self._workspaces.names(scope.access)
        return {
            "count": summary.documents,
            "updated": replies.iso(summary.changed),
            "categories": sorted(summary.categories),
            "version": VERSION,
            "features": list(FEATURES),
            "workspaces": workspaces,
            "skipped": [
                replies.placed(models.Skipped(path=path, reason=why), name, scope.spanning)
                for name, path, why in skipped[:_MAX_SKIPPED]
            ],
            "skipped_count": len(skipped),
            "read_only": scope.access.read_only,
            **_spanning(scope),
        }

    def show(self, scope: Scope, path: str, *, section: str = "", rev: str = "") -> models.Shown:
        with _errors():
            shelf = self._workspaces.one(scope)
            try:
                return reading.document(shelf, inner_path(path) or "", section, rev)
            except FileNotFoundError:
                raise self._missing(scope, shelf, path) from None

    def read_file(self, scope: Scope, path: str, suffixes: tuple[str, ...]) -> bytes:
        """A file with one of these endings, such as an image, under the rules for documents."""
        with _errors():
            shelf = self._workspaces.one(scope)
            try:
                return reading.file(shelf, inner_path(path) or "", suffixes)[0]
            except FileNotFoundError:
                raise not_found("The library has no such file.") from None

    def locate(self, scope: Scope, path: str) -> str:
        """Where a document is on this machine."""
        return self._workspaces.one(scope).full(self.show(scope, path)["path"])

    def folder(self, scope: Scope) -> str:
        return self._workspaces.one(scope).root

    def upload(
        self,
        scope: Scope,
        filename: str,
        body: bytes,
        *,
        if_exists: str = "error",
        section: str = "",
        if_rev: str = "",
    ) -> models.Written:
        with _errors():
            shelf = self._workspaces.to_write(scope)
            edit = checked_edit(filename, body, if_exists, section, if_rev)
            self._workspaces.check_room(shelf)
            path, rev = self._notes_of(shelf).write(edit)
        return {"ok": True, "path": path, "count": self._count_after(scope, path), "rev": rev}

    def delete(
        self, scope: Scope, path: str, *, if_rev: str = "", purge: bool = False
    ) -> models.Deleted:
        with _errors():
            shelf, inner = self._workspaces.to_write(scope), inner_path(path)
            if not inner or not inner.startswith(f"{UPLOADS}/"):
                detail = "Only notes under uploads/ can be deleted. Change other files on disk."
                raise DocsSearchError("not_deletable", detail)
            path, rev = self._notes_of(shelf).delete(inner, if_rev, purge=purge)
        count = self._count_after(scope, path)
        deleted = models.Deleted(ok=True, deleted=path, count=count, recoverable=bool(rev))
        if rev:
            deleted["rev"] = rev
        return deleted

    def history(self, scope: Scope, path: str = "") -> models.History:
        """A note's versions or, without a path, the deleted notes. Both newest first."""
        with _errors():
            shelf = self._workspaces.one(scope)
            if not path:
                return {"deleted": reading.deleted(shelf)}
            inner = inner_path(path) or ""
            if not (versions := reading.versions(shelf, inner)):
                raise self._missing(scope, shelf, path)
            return {"path": inner, "versions": versions}

    def rebuild(self, scope: Scope) -> int:
        """Throws the index away and builds it again. Returns the number of documents."""
        with _errors():
            shelves = self._shelves(scope)
            self._rebuilt(self._freshness.refresh([]), shelves)
            return sum(len(self._catalog(shelf)) for shelf in shelves)

    def _shelves(self, scope: Scope) -> list[Shelf]:
        snapshot = self._index.snapshot
        return self._workspaces.to_read(scope, snapshot.workspaces if snapshot else ())

    def _fresh_shelves(self, scope: Scope, written: str | None = None) -> list[Shelf]:
        with _errors():
            shelves = self._shelves(scope)
            self._freshness.refresh(shelves, written)
            return shelves

    def _summary(self, shelf: Shelf) -> listing.Summary:
        edition = self._index.edition
        if (known := self._summaries.get(shelf.name)) is None or known[0] != edition:
            known = self._summaries[shelf.name] = edition, listing.Summary.of(self._catalog(shelf))
        return known[1]

    def _catalog(self, shelf: Shelf) -> listing.Catalog:
        return self._index.catalog.get(shelf.name, {})

    def _rebuilt(self, damaged: Snapshot, shelves: list[Shelf]) -> Snapshot:
        self._freshness.condemn(damaged)
        return self._freshness.refresh(shelves)

    def _count_after(self, scope: Scope, written: str) -> int:
        # The note is safe, so the write has succeeded. The next search retries, and reports.
        with suppress(DocsSearchError):
            self._fresh_shelves(scope, written)
        return len(self._catalog(self._workspaces.one(scope)))

    def _notes_of(self, shelf: Shelf) -> "Notes":
        from .notes import Notes  # filelock takes longer to import than a search takes

        if not shelf.exists(""):
            return Notes(shelf)
        return self._notes.get(shelf.name) or self._notes.setdefault(shelf.name, Notes(shelf))

    def _missing(self, scope: Scope, shelf: Shelf, path: str) -> DocsSearchError:
        detail = "No document has that path. Search or list to find it."
        with suppress(DocsSearchError, OSError):  # these only add hints
            if kept := reading.versions(shelf, inner_path(path) or ""):
                detail = f"That note was deleted. Read rev {kept[0]['rev']} to recover it."
        with suppress(DocsSearchError):
            self._fresh_shelves(scope)
        return not_found(detail, suggestions=replies.nearest_paths(path, self._catalog(shelf)))

    def _patrol(self) -> None:
        while not self._closing.wait(self._freshness.patrol_pause):
            self._freshness.patrol()
            memory.return_freed()
            with suppress(DocsSearchError), _errors():
                for shelf in self._shelves(Scope(ALL)):
                    with suppress(OSError):
                        self._notes_of(shelf).expire_history()


@contextmanager
def _errors() -> Iterator[None]:
    try:
        with storage_errors():
            yield
    except Unreadable as reason:
        raise DocsSearchError("unreadable", f"That file is skipped: {reason}.") from None
    except DamagedIndex as error:
        detail = "The index cannot be built. Check its folder, or delete it."
        raise DocsSearchError("storage_error", detail) from error


def _folders(cat: str, prefix: str) -> list[str]:
    return [folder for each in (cat, prefix.removeprefix("./")) if (folder := each.strip("/"))]


def _spanning(scope: Scope) -> models.Spanning:
    return {"workspace": ALL} if scope.spanning else {}
