"""The one way in which notes change: on disk and in the log together, or not at all.

1. The file `pending` is told what is about to happen.
2. Each new text is written and synced beside its note, under a temporary name.
3. The changes are added to the log, in one transaction.
4. The files are renamed or removed, and their folders synced.
5. `pending` is emptied.

A commit has happened once its first file has changed. If the writer is killed, `recover` takes the
changes out of the log again before that moment, and changes the remaining files after it.
"""

import json
import os
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ..errors import DocsSearchError
from ..models import Author
from . import files
from .history import rev_of
from .history.catching_up import is_spelled_so, text_on_disk
from .history.database import transaction
from .history.folder import PENDING
from .history.log import Change, Event, Log, Text
from .note_paths import is_note_path, is_within_reach
from .tree import DocumentTree

READ_AND_WRITE = 0o666


class Step(NamedTuple):
    """One change to one note."""

    action: str
    path: str
    # The note's last change, or None for a new note.
    last: Change | None
    # The file as it is now, if it is a regular one.
    old: Text | None
    # The new text, or None for a delete.
    data: bytes | None
    moved_from: str | None = None
    # The permissions of the new file, if there is no `old` to take them from.
    mode: int = READ_AND_WRITE


class _FileChange(NamedTuple):
    """Renames `source` to `path`. Without a source, it removes `path`."""

    path: str
    source: str | None
    # The rev that `path` is expected to have until then.
    old_rev: str | None

    @property
    def is_staged(self) -> bool:
        """Whether the source is a new text under a temporary name, and not a note that moves."""
        return bool(files.TEMPORARY_NAME.fullmatch((self.source or "").rpartition("/")[2]))


class _Pending(NamedTuple):
    """The commit's changes are those in the log that come after `after` and have this `time`.

    The file `pending` holds it as JSON lists, so the order of these fields and of `_FileChange`'s
    is part of the stored format.
    """

    after: int
    time: int
    file_changes: list[_FileChange]


class Committer:
    """The caller holds the folder's lock, and calls `recover` before anything else."""

    def __init__(self, tree: DocumentTree, log: Log) -> None:
        self._tree, self._folder, self._log = tree, log.folder, log

    def commit(self, steps: Sequence[Step], author: Author) -> list[Change]:
        """Ends the caller's transaction, and returns the changes that were made.

        The last step is the main one, and its file changes first. Another step is left out if its
        file cannot be replaced.
        """
        newest = self._log.newest()
        temporaries = {step.path: _temporary_beside(step.path) for step in steps if _writes(step)}
        pending = _Pending(
            newest.id if newest else 0, time.time_ns(), _file_changes(steps, temporaries)
        )
        try:
            self._write_pending(pending)
            for step in steps:
                new = self._stage(step, temporaries)
                event = Event(step.action, step.path, author, pending.time, step.moved_from)
                self._log.append(event, step.last, step.old.data if step.old else b"", new)
            self._log.database.commit()
            self._apply(pending.file_changes[0])
        except BaseException:
            with suppress(Exception):  # The next writer tries again.
                self._log.database.rollback()
                self.recover()
            raise
        self._finish(pending)
        return self._changes_of(pending)

    def recover(self) -> None:
        """Finishes or undoes a commit that was cut short."""
        if not self._folder.has_pending():
            return
        if not (pending := self._read_pending()):
            self._clear_pending()
        elif (changes := self._changes_of(pending)) and self._is_done(pending.file_changes[0]):
            self._finish(pending)
        else:
            self._retract(changes)
            self._clean_up(pending)

    def _stage(self, step: Step, temporaries: dict[str, str]) -> Text | None:
        """Writes the step's temporary file, if it needs one. Returns the text that it leaves."""
        if step.data is None:
            return None
        files.make_folder(os.path.dirname(self._tree.full(step.path)))
        if not _writes(step):
            return step.old
        # Without `old`, a file at the path is another note's, and must not lend its permissions.
        old = files.plain_file(self._tree.full(step.moved_from or step.path)) if step.old else None
        temporary = self._tree.full(temporaries[step.path])
        status = files.stage(temporary, old, [step.data], step.mode & READ_AND_WRITE)
        return Text(step.data, rev_of(step.data), status.st_mtime_ns, stat.S_IMODE(status.st_mode))

    def _apply(self, change: _FileChange) -> None:
        if change.source:
            source = self._tree.full(change.source)
            files.retry_if_locked(os.replace, source, self._tree.full(change.path))
        else:
            files.retry_if_locked(os.unlink, self._tree.full(change.path))
        for folder in {os.path.dirname(each) for each in (change.path, change.source) if each}:
            files.sync_folder(self._tree.full(folder))

    def _is_done(self, change: _FileChange) -> bool:
        # After a move that changes only the case, the old name may still open the file.
        if change.source and not change.is_staged:
            return is_spelled_so(self._tree, change.path)
        return not self._tree.exists(change.source or change.path)

    def _finish(self, pending: _Pending) -> None:
        """Replaces the files after the first, except those that someone has changed meanwhile."""
        left_out = set()
        for change in pending.file_changes[1:]:
            if change.is_staged and not self._is_done(change):
                with suppress(OSError, DocsSearchError):
                    if (now := text_on_disk(self._tree, change.path)) and now.rev == change.old_rev:
                        self._apply(change)
                if not self._is_done(change):
                    left_out.add(change.path)
        if left_out:
            others = self._changes_of(pending)[:-1]
            self._retract([change for change in others if change.path in left_out])
        self._clean_up(pending)

    def _retract(self, changes: list[Change]) -> None:
        with transaction(self._log.database):
            for change in reversed(changes):
                self._log.drop(change.note, [change.id])

    def _clean_up(self, pending: _Pending) -> None:
        for change in pending.file_changes:
            if change.source and change.is_staged:
                files.remove_file(self._tree.full(change.source))
        self._clear_pending()

    def _changes_of(self, pending: _Pending) -> list[Change]:
        """A power cut can bring back an old `pending`. Later changes show that it is over."""
        changes = self._log.select("changes WHERE id > ? ORDER BY id", [pending.after])
        return changes if all(change.time == pending.time for change in changes) else []

    def _write_pending(self, pending: _Pending) -> None:
        with open(self._folder.ensure(PENDING), "r+b", opener=files.open_plain) as file:
            file.write(json.dumps(pending).encode())
            # If a power cut loses this for a single file, the next write finds the file as it is.
            if len(pending.file_changes) > 1:
                file.flush()
                files.sync_file(file.fileno())

    def _clear_pending(self) -> None:
        with open(self._folder.ensure(PENDING), "r+b", opener=files.open_plain) as file:
            file.truncate()

    def _read_pending(self) -> _Pending | None:
        """None if it is cut short or is not ours. It can name only this library's own notes."""
        with open(self._folder.file(PENDING), "rb", opener=files.open_plain) as file:
            content = file.read()
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            after, when, rows = json.loads(content)
            changes = [_FileChange(*row) for row in rows]
            paths = [path for each in changes for path in (each.path, each.source) if path]
            safe = all(is_note_path(path) and is_within_reach(self._tree, path) for path in paths)
            if changes and safe and all(each.path for each in changes):
                return _Pending(int(after), int(when), changes)
        return None


def _writes(step: Step) -> bool:
    """Whether it needs a new file. A plain move keeps the one that there is."""
    return step.data is not None and not (
        step.moved_from and step.old and step.old.data == step.data
    )


def _temporary_beside(path: str) -> str:
    return f"{path.rpartition('/')[0]}/{files.temporary_name()}"


def _file_changes(steps: Sequence[Step], temporaries: dict[str, str]) -> list[_FileChange]:
    """In the order in which they are made, which puts the main step's first."""
    changes = []
    for step in reversed(steps):
        old_rev = step.old.rev if step.old else None
        if step.moved_from:
            changes.append(_FileChange(step.path, step.moved_from, None))
        if _writes(step):
            changes.append(_FileChange(step.path, temporaries[step.path], old_rev))
        # A restore over another note deletes that one, and its own file takes the path.
        elif step.data is None and step.path not in temporaries:
            changes.append(_FileChange(step.path, None, old_rev))
    return changes
