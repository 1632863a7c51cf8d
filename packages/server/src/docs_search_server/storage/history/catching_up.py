"""Relates the log to the files, and logs what happened to them without us.

The files are the truth. People edit and remove them directly, and version 2.0.0 changes them and
keeps a history of its own. Both are logged before the next change that we make to the same note.
"""

import os
import stat
import time
from contextlib import suppress

from ...errors import DocsSearchError
from ...models import Author
from ..files import open_plain, plain_file
from ..tree import DocumentTree
from . import format1, rev_of
from .database import transaction
from .log import BEFORE_THE_LOG, ON_DISK, Change, Event, Log, Text
from .texts import MAX_TEXT_BYTES


def text_on_disk(tree: DocumentTree, path: str) -> Text | None:
    """None unless it is a regular file. A link's text stays in its target, and is not kept."""
    if not (status := plain_file(tree.full(path))):
        return None
    if status.st_size > MAX_TEXT_BYTES:
        detail = "That file is too large for history to keep. Change it on disk, or purge it."
        raise DocsSearchError("too_large", detail, subject=path)
    with open(tree.full(path), "rb", opener=open_plain) as file:
        status, data = os.fstat(file.fileno()), file.read()
    return Text(data, rev_of(data), status.st_mtime_ns, stat.S_IMODE(status.st_mode))


def notes_at(log: Log, tree: DocumentTree, path: str) -> list[Change]:
    """The last changes of the notes at `path`: the one that is not deleted, then newest first.

    Another spelling of the path counts, unless that is a file of its own.
    """
    found = [
        last
        for last in log.last_changes_at(path)
        if last.path == path or not is_spelled_so(tree, last.path)
    ]
    # Among those that are not deleted, this very spelling comes first.
    live = sorted((last for last in found if last.rev), key=lambda last: last.path != path)
    return live + [last for last in found if not last.rev]


def is_spelled_so(tree: DocumentTree, path: str) -> bool:
    """Whether the file exists under exactly this name, also where the disk ignores case."""
    return tree.exists(path) and tree.spelled(path, any_case=True) == path


def note_of(log: Log, tree: DocumentTree, path: str, rev: str | None) -> Change | None:
    """The last change of the note that the file at `path`, whose rev this is, belongs to.

    A file that appears after a delete is a new note, unless it is the deleted one come back.
    Without a file, it is the note that was there last.
    """
    last = next((each for each in notes_at(log, tree, path) if each.last_rev), None)
    return last if last and (last.rev or rev in (None, last.previous_rev)) else None


def catch_up(
    log: Log,
    tree: DocumentTree,
    path: str,
    text: Text | None,
    author: Author = ON_DISK,
    when: int | None = None,
) -> Change | None:
    """Makes the log say that `path` holds `text`, or with None that it holds nothing.

    Returns the last change of that text's note.
    """
    last = note_of(log, tree, path, text.rev if text else None)
    if (last.rev if last else None) != (text.rev if text else None):
        if not last:
            action, author = "create", BEFORE_THE_LOG
        elif not text:
            action = "delete"
        else:
            action = "overwrite" if last.rev else "restore"
        event = Event(action, path, author, time.time_ns() if when is None else when)
        last = log.append(event, last, _text_left_by(log, last), text)
    return last if text else None


def notice_removed_files(log: Log, tree: DocumentTree) -> None:
    """Logs a delete for each note whose file is gone, so that its text can expire in its turn."""
    for last in log.last_changes():
        if last.rev and not tree.exists(last.path):
            event = Event("delete", last.path, ON_DISK, time.time_ns())
            log.append(event, last, _text_left_by(log, last), None)


def unlogged_copies(
    log: Log, tree: DocumentTree, path: str, copies: list[format1.Copy]
) -> list[format1.Copy]:
    """Leaves out what the log has, from our own write or an unfinished `take_in_format_1`."""
    notes = notes_at(log, tree, path) if copies else []
    known = {(each.rev, each.modified) for last in notes for each in log.changes_of(last.note)}
    return [copy for copy in copies if (copy.rev, copy.modified) not in known]


def take_in_format_1(log: Log, tree: DocumentTree, path: str) -> None:
    """Moves a note's copies into the log. They are removed only once the log is on disk."""
    copies = [
        copy
        for copy in format1.copies(log.folder, path)
        # Another user's private copy waits for that user's next write.
        if copy.size <= MAX_TEXT_BYTES and os.access(copy.file, os.R_OK)
    ]
    if unlogged := unlogged_copies(log, tree, path, copies):
        author = ON_DISK if notes_at(log, tree, path) else BEFORE_THE_LOG
        with transaction(log.database):
            for copy in unlogged:
                data = copy.read()
                text = Text(data, rev_of(data), copy.modified, copy.mode)
                catch_up(log, tree, path, text, author, copy.modified)
            current = text_on_disk(tree, path) if tree.reaches(path) else None
            catch_up(log, tree, path, current, author, copies[-1].removed)
    format1.remove(log.folder, path, copies)


def _text_left_by(log: Log, last: Change | None) -> bytes:
    """It serves only to count the changed bytes, so damage to it need not stop a write."""
    with suppress(OSError, DocsSearchError):
        return log.read(last) if last and last.rev else b""
    return b""
