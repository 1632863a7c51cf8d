"""Joins what the log knows of authors to what the index finds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from ..errors import DocsSearchError
from ..index.records import Entry
from ..index.snapshot import Snapshot
from ..models import UPLOADS, Author, DocumentId, FileStamp, Filter, Hit, Listed
from ..search.request import Selection
from ..storage.contents import Unreadable, stamp_of
from ..storage.files import plain_file
from ..storage.history import rev_of
from ..storage.note_paths import is_note_path
from ..storage.spelling import caseless
from ..storage.tree import DocumentTree

if TYPE_CHECKING:
    from ..storage.history.authorship import LastChanges
    from ..storage.history.log import Change
    from .inventory import Inventory

Trees = Mapping[str, DocumentTree]  # by workspace
_NOTES = f"{UPLOADS}/"


class _Rev(NamedTuple):
    stamp: FileStamp
    rev: str


_last_changes: WeakKeyDictionary[DocumentTree, "LastChanges"] = WeakKeyDictionary()
_revs: WeakKeyDictionary[DocumentTree, dict[str, _Rev]] = WeakKeyDictionary()  # by path


def selection(snapshot: Snapshot, trees: Trees, wanted: Filter) -> Selection:
    """The index has no authors, so for a filter by author this lists that author's notes."""
    authored = [
        DocumentId(name, path)
        for name, tree in trees.items()
        if wanted.author
        for path in last_changed_by(tree, wanted.author, snapshot.entries(name))
    ]
    return Selection(list(trees), wanted, authored)


def sign(snapshot: Snapshot, trees: Trees, rows: Iterable[Hit | Listed]) -> None:
    """Adds `author` to each row that has one. Rows of a single library need no `ws`."""
    by_workspace: defaultdict[str, dict[str, Hit | Listed]] = defaultdict(dict)
    for row in rows:
        if row["path"].startswith(_NOTES):
            by_workspace[row.get("ws", next(iter(trees)))][row["path"]] = row
    for name, by_path in by_workspace.items():
        for path, author in authors(trees[name], by_path, snapshot.entries(name)).items():
            by_path[path]["author"] = author.name


def count(
    snapshot: Snapshot, tree: DocumentTree, inventory: "Inventory", folder: str
) -> Counter[str]:
    """How many of the notes under a folder each author changed last."""
    if folder.partition("/")[0] not in ("", UPLOADS):
        return Counter()
    notes = inventory.paths_under(folder or UPLOADS)
    by_path = authors(tree, notes, snapshot.entries(tree.name))
    return Counter(author.name for author in by_path.values())


def authors(
    tree: DocumentTree, paths: Iterable[str], catalog: Mapping[str, Entry] | None = None
) -> dict[str, Author]:
    """Who last changed each of the notes whose file is still as they left it. It never raises.

    A fresh `catalog` of the library saves a look at each file.
    """
    if not (notes := [path for path in paths if path.startswith(_NOTES)]):
        return {}
    known = _last_changes_of(tree)
    with suppress(OSError, DocsSearchError):
        known.refresh()
    return {
        last.path: last.made_by
        for last in map(known.by_path.get, notes)
        if last and last.made_by and _is_as_left(tree, last, catalog)
    }


def last_changed_by(
    tree: DocumentTree, author: str, catalog: Mapping[str, Entry] | None = None
) -> set[str]:
    """Unlike `authors`, it raises if the log cannot be read, since a filter must be exact."""
    known = _last_changes_of(tree)
    known.refresh()
    changes = known.by_path.values()
    names = {last.author for last in changes}
    meant = {name for name in names if caseless(name) == caseless(author)}
    return {
        last.path for last in changes if last.author in meant and _is_as_left(tree, last, catalog)
    }


def _last_changes_of(tree: DocumentTree) -> "LastChanges":
    from ..storage.history.authorship import LastChanges  # SQLite is loaded only for notes.

    return _last_changes.get(tree) or _last_changes.setdefault(tree, LastChanges(tree.root))


def _is_as_left(tree: DocumentTree, last: "Change", catalog: Mapping[str, Entry] | None) -> bool:
    if not last.rev:
        return False
    with suppress(OSError, Unreadable):
        if catalog is not None:
            stamp = entry.stamp if (entry := catalog.get(last.path)) else None
        else:
            status = plain_file(tree.full(last.path)) if is_note_path(last.path) else None
            stamp = stamp_of(status) if status else None
        if stamp and stamp.size == last.size:
            # A copy of the library, or a checkout, has other times. Then the text decides.
            return stamp.modified == last.modified or _rev_at(tree, last.path, stamp) == last.rev
    return False


def _rev_at(tree: DocumentTree, path: str, stamp: FileStamp) -> str:
    """Reads a file once, and not for every search that finds it."""
    known = _revs.setdefault(tree, {})
    if not (found := known.get(path)) or found.stamp != stamp:
        found = known[path] = _Rev(stamp, rev_of(tree.read_bytes(path)))
    return found.rev
