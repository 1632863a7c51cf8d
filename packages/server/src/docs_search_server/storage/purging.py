"""Erases one note: its file, and all that history has of it."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ..errors import DocsSearchError
from . import planning
from .edits import Announce, Purge
from .files import retry_if_locked, sync_folder
from .history import forgetting, format1
from .history.catching_up import note_of, notes_at, text_on_disk
from .history.log import Change, Log
from .tree import DocumentTree

# Given the note's path, it erases the copies of the note that are kept elsewhere.
EraseCopies = Callable[[str], None]


class Purged(NamedTuple):
    path: str
    # How many other notes of that path history still has.
    namesakes: int


def purge(
    tree: DocumentTree, log: Log, edit: Purge, announce: Announce, erase_copies: EraseCopies
) -> Purged:
    """It needs no free space.

    The file goes first and history last. So a kill leaves at worst a deleted note, which can be
    purged again.
    """
    path = edit.path
    if not tree.admits(path):
        raise planning.no_note()
    has_file = planning.is_note(tree, path)
    notes = notes_at(log, tree, path)
    present = _note_of_file(tree, log, path) if has_file else None
    if edit.rev:  # A deleted note is meant, so the file at its path stays.
        change = log.version((each for each in notes if each != present), edit.rev)
        if not change:
            raise planning.no_note("No deleted note has that path and rev. History lists them.")
        has_file, copies = False, []
    else:
        change = present if has_file else next(iter(notes), None)
        copies = format1.copies(log.folder, path)
    if not (has_file or change or copies):
        raise planning.no_note(planning.advice_if_gone(log, tree, path))
    planning.check_rev(tree, path, edit.if_rev)
    if has_file:
        announce(path, None)
        retry_if_locked(os.unlink, tree.full(path))
        sync_folder(os.path.dirname(tree.full(path)))
    try:
        erase_copies(path)
    finally:
        format1.remove(log.folder, path, copies)
        if change:
            forgetting.purge(log, change.note)
    return Purged(path, len(notes_at(log, tree, path)))


def _note_of_file(tree: DocumentTree, log: Log, path: str) -> Change | None:
    text = None
    with suppress(OSError, DocsSearchError):  # A file that cannot be read can still be purged.
        text = text_on_disk(tree, path)
    # To `note_of`, None means that there is no file. "" means a file that matches no version.
    return note_of(log, tree, path, text.rev if text else "")
