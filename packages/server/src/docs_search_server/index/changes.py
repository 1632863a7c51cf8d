"""Compares files with a catalog, to find what must be indexed."""

import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from ..models import DocumentId, FileStamp
from ..storage.contents import Unreadable
from ..storage.tree import DocumentTree
from ..storage.walk import Scan
from .catalog import Catalog, Outcome, Refusal, stamp_in

WHOLE_TREE = ""  # as a path

# More than either of these is too much for the overlay, and for describing in this process.
SMALL_BYTES = 512 * 1024
SMALL_FILES = 200

# Told how many of how many files are done, while many are being indexed.
Progress = Callable[[int, int], None]


class FileChange(NamedTuple):
    """A file that is not as a catalog has it."""

    tree: DocumentTree
    path: str
    stamp: FileStamp | None  # None if the file is gone
    known: Outcome  # what that catalog has

    @property
    def document(self) -> DocumentId:
        return DocumentId(self.tree.name, self.path)

    @property
    def size(self) -> int:
        return self.stamp.size if self.stamp else 0

    def is_in(self, catalog: Catalog) -> bool:
        """Whether a later catalog has this change, as far as its stamp can tell."""
        return stamp_in(self.known) != self.stamp == stamp_in(catalog.get(self.path))


def size_of(changes: Iterable[FileChange]) -> int:
    return sum([change.size for change in changes])


def is_large(changes: Sequence[FileChange]) -> bool:
    return len(changes) > SMALL_FILES or size_of(changes) > SMALL_BYTES


def diff(
    tree: DocumentTree,
    files: Mapping[str, FileStamp],
    catalog: Catalog,
    paths: Collection[str],
    recheck: Collection[str] = (),
) -> list[FileChange]:
    """The changes among `paths`, given the `files` that a scan found.

    Two edits within a tick of the clock can leave one stamp, so the files in `recheck` are read
    as well.
    """
    changes = []
    for path in paths:
        stamp, known = files.get(path), catalog.get(path)
        if stamp != stamp_in(known) or (path in recheck and _reads_otherwise(tree, path, known)):
            changes.append(FileChange(tree, path, stamp, known))
    return sorted(changes, key=attrgetter("path"))


def diff_whole(
    tree: DocumentTree,
    files: Mapping[str, FileStamp],
    catalog: Catalog,
    recheck: Collection[str] = (),
) -> list[FileChange]:
    """As `diff` of all paths, for a scan of the whole tree. Also retries what could not be read."""
    entries = catalog.entries
    paths = {p for p, stamp in files.items() if p not in entries or entries[p].stamp != stamp}
    paths.update(entries.keys() - files.keys(), catalog.refused, recheck)
    unread = [path for path, refusal in catalog.refused.items() if not refusal.lasting]
    return diff(tree, files, catalog, paths, {*recheck, *unread})


def diff_paths(tree: DocumentTree, paths: Collection[str], catalog: Catalog) -> list[FileChange]:
    """Looks at just these files. Needs no lock."""
    if len(paths) > SMALL_FILES:
        return diff(tree, scanned(tree, [WHOLE_TREE]).files, catalog, paths)
    return diff(tree, scanned(tree, paths).files, catalog, paths, recheck=paths)


def scanned(tree: DocumentTree, tops: Iterable[str]) -> Scan:
    found = Scan.empty()
    for top in tops:
        tree.scan(top, found, lambda _: None)
    return found


def _reads_otherwise(tree: DocumentTree, path: str, known: Outcome) -> bool:
    if known is None or (isinstance(known, Refusal) and known.lasting):
        return False
    try:
        data = tree.read_bytes(path)
    except (FileNotFoundError, Unreadable):
        return not isinstance(known, Refusal)
    return isinstance(known, Refusal) or zlib.crc32(data.removeprefix(BOM_UTF8)) != known.checksum
