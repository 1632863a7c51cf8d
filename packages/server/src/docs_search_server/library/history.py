"""Reads a note's past: its versions, who made them and how they differ, and the deleted notes.

Nothing here writes. So it also shows what the log has yet to take in: the files as they are now,
and history in format 1.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from .. import models
from ..errors import DocsSearchError
from ..models import Author
from ..storage import planning
from ..storage.contents import Unreadable
from ..storage.history import catching_up, database, format1, rev_of
from ..storage.history.authorship import PATIENCE_SECONDS
from ..storage.history.folder import LOCK_SECONDS, HistoryFolder
from ..storage.history.log import BEFORE_THE_LOG, ON_DISK, Change, Log
from ..storage.note_paths import is_note_path
from ..storage.tree import DocumentTree
from ..times import iso
from . import authorship


class Content(NamedTuple):
    data: bytes
    modified: int
    author: Author | None = None


def version(tree: DocumentTree, path: str, rev: str) -> Content:
    """The text with this rev of a note that has or has had this path."""
    path = spelled(tree, path)
    if (now := current(tree, path)) and rev_of(now.data) == rev:
        return now._replace(author=authorship.authors(tree, [path]).get(path))
    if _may_have_history(tree, path):
        # Copies are looked at first, since a writer removes them only once the log has them.
        for copy in _copies(tree, path):
            if copy.rev == rev:
                with suppress(FileNotFoundError):
                    return Content(copy.read(), copy.modified)
        with opened(tree) as log:
            change = log.version(catching_up.notes_at(log, tree, path), rev) or log.version(
                (last for last in log.last_changes_once_at(path) if tree.admits(last.path)), rev
            )
            if change:
                return Content(log.read(change), change.modified, change.made_by)
    raise planning.no_version()


def versions(tree: DocumentTree, path: str) -> list[models.Version]:
    """Those of the note at `path`, or else of the one that was deleted there last. Newest first."""
    now = current(tree, path)
    rev = rev_of(now.data) if now else None
    rows = _kept_versions(tree, path, rev) if _may_have_history(tree, path) else []
    if now and rev:
        if not rows or rows[0]["rev"] != rev:
            rows.insert(0, _unlogged(rev, now.modified, len(now.data), has_past=bool(rows)))
        rows[0]["current"] = True
    return rows


def diff(tree: DocumentTree, path: str, old_rev: str, new_rev: str) -> models.Diff:
    """No `old_rev` is no text. No `new_rev` is the current text, which a deleted note lacks.

    Raises FileNotFoundError if there is nothing to compare.
    """
    from .diffs import unified  # Its library is slow to import.

    path = spelled(tree, path)
    old = version(tree, path, old_rev) if old_rev else None
    new = version(tree, path, new_rev) if new_rev else current(tree, path)
    if not old and not new:
        raise FileNotFoundError(path)
    to = rev_of(new.data) if new else None
    text = unified(
        old.data if old else b"",
        new.data if new else b"",
        f"{path}\t{old_rev}" if old else "/dev/null",
        f"{path}\t{to}" if new else "/dev/null",
    )
    return {"path": path, "from": old_rev or None, "to": to, "diff": text}


def deleted(tree: DocumentTree) -> list[models.Version]:
    """The notes that can be brought back, each with its last text. The last deleted comes first."""
    folder, rows = HistoryFolder(tree.root), []
    in_format_1 = format1.paths(folder) if folder.exists() else []
    copies = {path: _copies(tree, path) for path in in_format_1 if not tree.exists(path)}
    with opened(tree) as log:
        unlogged = {
            path: found[-1]
            for path in reversed(copies)
            if (found := catching_up.unlogged_copies(log, tree, path, copies[path]))
        }
        for path, copy in unlogged.items():
            if _may_have_history(tree, path):
                rows.append(_unlogged(copy.rev, copy.removed, copy.size) | {"path": path})
        # A file that was removed on disk is not logged as deleted until the next day's upkeep. Such
        # notes still have a rev, and come before those whose delete is logged.
        for change in sorted(log.last_changes(), key=lambda last: not last.rev):
            if change.rev and (tree.exists(change.path) or change.path in unlogged):
                continue
            if _may_have_history(tree, change.path) and (row := _deleted_row(log, tree, change)):
                rows.append(row)
    return rows


def advice(tree: DocumentTree, path: str) -> str | None:
    """What became of a note that is not at `path`, if history knows. It never raises."""
    with suppress(OSError, DocsSearchError):
        if _may_have_history(tree, path):
            if copies := _copies(tree, path):
                return f"That note was deleted. Restore or read rev {copies[-1].rev}."
            with opened(tree, PATIENCE_SECONDS) as log:
                return planning.advice_if_gone(log, tree, path)
    return None


def current(tree: DocumentTree, path: str) -> Content | None:
    with suppress(FileNotFoundError, Unreadable):
        if stamp := tree.stamp(path):
            return Content(tree.read_bytes(path), stamp.modified)
    return None


def spelled(tree: DocumentTree, path: str) -> str:
    """The path as the disk spells it. A note is found in any case, even where case counts."""
    return tree.spelled(path, any_case=is_note_path(path))


@contextmanager
def opened(tree: DocumentTree, seconds: float = LOCK_SECONDS) -> Iterator[Log]:
    folder = HistoryFolder(tree.root)
    with database.reading(folder, seconds) as connection:
        yield Log(connection, folder)


def _kept_versions(tree: DocumentTree, path: str, rev: str | None) -> list[models.Version]:
    copies = _copies(tree, path)
    rows: list[models.Version] = []
    with opened(tree) as log:
        last = catching_up.note_of(log, tree, path, rev)
        for change in reversed(log.changes_of(last.note) if last else []):
            # A move that leaves the text as it is makes no new version.
            is_repeat = change.moved_from and rows and rows[-1]["rev"] == change.rev
            if change.rev and not is_repeat:
                rows.append(_logged(change))
        for copy in catching_up.unlogged_copies(log, tree, path, copies):
            if not rows or rows[-1]["rev"] != copy.rev:
                rows.append(_unlogged(copy.rev, copy.modified, copy.size))
    return rows[::-1]


def _deleted_row(log: Log, tree: DocumentTree, last: Change) -> models.Version | None:
    if not (text := log.version([last], last.last_rev)):
        return None
    row = _logged(last) | {"rev": text.rev or "", "size": text.size, "path": last.path}
    row["updated"] = iso(last.time)
    if last.rev:  # The file was removed on disk, and the log does not know that yet.
        row |= {"action": "delete", "author": ON_DISK.name, "agent": ""}
    if tree.exists(last.path):
        now = current(tree, last.path)
        if now and catching_up.note_of(log, tree, last.path, rev_of(now.data)) == last:
            return None  # The file is this very note, put back on disk.
        row["taken"] = True
    return row


def _logged(change: Change) -> models.Version:
    return {
        "rev": change.rev or "",
        "updated": iso(change.modified),
        "size": change.size,
        "id": change.id,
        "action": change.action,
        "author": change.author,
        "agent": change.agent,
    }


def _unlogged(rev: str, modified: int, size: int, *, has_past: bool = False) -> models.Version:
    author = ON_DISK if has_past else BEFORE_THE_LOG
    return {"rev": rev, "updated": iso(modified), "size": size, "author": author.name, "agent": ""}


def _copies(tree: DocumentTree, path: str) -> list[format1.Copy]:
    folder = HistoryFolder(tree.root)
    return format1.copies(folder, path) if folder.exists() else []


def _may_have_history(tree: DocumentTree, path: str) -> bool:
    """What the ignore rules hide has no history to show either."""
    return is_note_path(path) and tree.admits(path)
