"""Works out the steps that an edit takes, or why it cannot be made. It changes no note."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count
from posixpath import basename, dirname
from typing import NamedTuple

from ..errors import DocsSearchError, not_found
from ..markdown.edits import appended, with_section
from . import note_paths
from .commit import READ_AND_WRITE, Step
from .contents import Unreadable, decode
from .edits import Delete, Edit, Move, Replace, Restore, Upload, checked_text
from .history import format1, rev_of
from .history.catching_up import catch_up, is_spelled_so, notes_at, take_in_format_1, text_on_disk
from .history.log import Change, Log, Text, name_key
from .names import bad_filename
from .replacing import replaced
from .tree import DocumentTree

_OWNER_MAY_EDIT = 0o600


class _AtPath(NamedTuple):
    """What is at a note's path, once the log has caught up with it."""

    path: str
    exists: bool
    # The file and its note's last change. A link has neither.
    text: Text | None
    last: Change | None
    # The permissions of a file that is written here while there is no `text`.
    mode: int

    def step(self, action: str, data: bytes | None) -> Step:
        return Step(action, self.path, self.last, self.text, data, mode=self.mode)


class Planner:
    """Works inside a transaction of the log, to which it adds what has changed on disk."""

    def __init__(self, tree: DocumentTree, log: Log) -> None:
        self._tree, self._log = tree, log

    def steps(self, edit: Edit) -> list[Step]:
        """The main step is the last."""
        match edit:
            case Upload():
                return [self._upload(edit)]
            case Replace():
                note = self._existing(edit.path, edit.if_rev)
                data = self._edited(note, lambda text: replaced(text, edit.old, edit.new))
                return [note.step("replace", data)]
            case Move():
                return self._move(edit)
            case Restore():
                return self._restore(edit)
            case Delete():
                return [self._existing(edit.path, edit.if_rev).step("delete", None)]

    def _upload(self, edit: Upload) -> Step:
        path = edit.destination.within(self._tree)
        if edit.if_exists == "keep" and self._tree.exists(path):
            path = self._numbered(path)
        if not self._tree.exists(path):
            check_creatable(self._tree, edit, path)
            return self._at(path).step("create", edit.body)
        note_paths.check_usable(self._tree, path)
        if edit.if_exists == "error" or os.path.isdir(self._tree.full(path)):
            detail = "That name is taken. Use if_exists=append, overwrite or keep."
            raise DocsSearchError("exists", detail, subject=path)
        note = self._at(path)
        check_rev(self._tree, path, edit.if_rev)
        appends, addition = edit.if_exists == "append", decode(edit.body)

        def merged(text: str) -> str:
            if edit.section:
                return with_section(text, edit.section, addition, append=appends, file_name=path)
            return appended(text, addition)

        if edit.section or appends:
            return note.step(edit.if_exists, self._edited(note, merged))
        # Show leaves out a BOM, and writing back what it gave must change nothing.
        if not edit.verbatim and note.text and note.text.data == BOM_UTF8 + edit.body:
            return note.step("overwrite", note.text.data)
        return note.step("overwrite", edit.body)

    def _move(self, edit: Move) -> list[Step]:
        note = self._existing(edit.path, edit.if_rev)
        if not note.text:
            raise bad_filename("That note is a link, which a move could break. Move it on disk.")
        path = edit.destination.within(self._tree)
        if path == note.path:  # At most the spelling of the name changes.
            new_name = basename(edit.destination.cleaned)
            if basename(path) in (new_name, basename(edit.destination.as_given)):
                return [note.step("move", note.text.data)]
            path = f"{dirname(path)}/{new_name}"
        if is_spelled_so(self._tree, path):
            detail = "That name is taken. Choose another, or first move or delete that note."
            raise DocsSearchError("exists", detail, subject=path)
        note_paths.check_new(self._tree, path)
        if name_key(path) != name_key(note.path):
            self._at(path)  # A note whose file has gone from there is logged as deleted.
        links = edit.plan_links(note.path, path)

        def relinked(each: _AtPath) -> bytes | None:
            with suppress(DocsSearchError):  # A note that cannot be edited keeps its links.
                return self._edited(each, lambda text: links.relinked(text, each.path))
            return None

        steps = []
        for other in self._notes_among(links.linking, apart_from=note.path):
            if other.text and (data := relinked(other)) and data != other.text.data:
                steps.append(other.step("replace", data))
        moved = note.step("move", relinked(note) or note.text.data)
        return [*steps, moved._replace(path=path, moved_from=note.path)]

    def _restore(self, edit: Restore) -> list[Step]:
        path = self._tree.spelled(edit.path, any_case=True)
        note_paths.check_usable(self._tree, path)
        present = self._at(path)
        notes = notes_at(self._log, self._tree, path)
        if not (version := self._log.version(notes, edit.rev)):
            raise self._no_version(path, edit.rev)
        check_rev(self._tree, path, edit.if_rev)
        last = next(each for each in notes if each.note == version.note)
        data = self._log.read(version)
        if present.last == last:
            return [present.step("restore", data)]
        restored = Step("restore", path, last, None, data, mode=version.mode | _OWNER_MAY_EDIT)
        if not present.exists:  # The name comes back as it was spelled.
            return [restored._replace(path=f"{dirname(path)}/{basename(last.path)}")]
        if not edit.if_rev:
            detail = (
                "Another note has that path now. Move it first, or give its rev as if_rev to "
                "delete it and put this one in its place."
            )
            rev = present.text.rev if present.text else None
            raise DocsSearchError("exists", detail, subject=path, rev=rev)
        return [present.step("delete", None), restored]

    def _existing(self, path: str, if_rev: str) -> _AtPath:
        path = self._tree.spelled(path, any_case=True)
        if not is_note(self._tree, path):
            raise no_note(advice_if_gone(self._log, self._tree, path))
        check_rev(self._tree, path, if_rev)
        return self._at(path)

    def _at(self, path: str) -> _AtPath:
        if format1.copies(self._log.folder, path):  # Version 2.0.0 has changed this note.
            # Its copies are removed once they are logged, so that must outlast a refused edit.
            self._log.database.commit()
            take_in_format_1(self._log, self._tree, path)
            self._log.database.execute("BEGIN")
        text = text_on_disk(self._tree, path)
        last = catch_up(self._log, self._tree, path, text)
        mode = READ_AND_WRITE
        if not text:
            # An edit turns a link into a file with its target's text, which may be private.
            with suppress(OSError):
                mode = os.stat(self._tree.full(path)).st_mode | _OWNER_MAY_EDIT
        return _AtPath(path, self._tree.exists(path), text, last, mode)

    def _notes_among(self, paths: Iterable[str], apart_from: str) -> Iterator[_AtPath]:
        for path in paths:
            with suppress(PermissionError):
                if path != apart_from and is_note(self._tree, path):
                    yield self._at(path)

    def _edited(self, note: _AtPath, change: Callable[[str], str]) -> bytes:
        """The note's bytes after a change to its text. A BOM stays."""
        try:
            old = note.text.data if note.text else self._tree.read_bytes(note.path)
            text = decode(old)
        except (Unreadable, FileNotFoundError) as reason:
            detail = f"The note cannot be edited: {reason}. It can be overwritten as a whole."
            raise DocsSearchError("unreadable", detail) from None
        bom = BOM_UTF8 if old.startswith(BOM_UTF8) else b""
        return checked_text(bom + change(text).encode())

    def _numbered(self, path: str) -> str:
        """For `a.md`, the first of `a-1.md`, `a-2.md` and so on that is free, whatever its case."""
        stem, suffix = os.path.splitext(path)
        numbered = (f"{stem}-{number}{suffix}" for number in count(1))
        unused = (each for each in numbered if not self._tree.exists(each))
        return next(each for each in unused if self._tree.spelled(each, any_case=True) == each)

    def _no_version(self, path: str, rev: str) -> DocsSearchError:
        for last in self._log.last_changes_once_at(path):
            if self._log.version([last], rev) and self._tree.admits(last.path):
                return not_found(f"That note has moved to {last.path}. Restore it at that path.")
        return no_version()


def advice_if_gone(log: Log, tree: DocumentTree, path: str) -> str | None:
    """What became of the note that was last at `path`, and what to do about it."""
    notes = log.last_changes_once_at(path) if tree.admits(path) else []
    if not notes or not (last := notes[0]).last_rev or not tree.admits(last.path):
        return None
    if _has_moved(tree, last, path):
        return f"That note has moved to {last.path}. Use that path."
    where = "" if last.path == path else f" after it moved to {last.path}"
    return f"That note was deleted{where}. Restore or read rev {last.last_rev}."


def moved_to(log: Log, tree: DocumentTree, path: str) -> str | None:
    """Where the note that was last at `path` is now, if it has moved."""
    notes = log.last_changes_once_at(path)
    return notes[0].path if notes and _has_moved(tree, notes[0], path) else None


def _has_moved(tree: DocumentTree, last: Change, path: str) -> bool:
    is_elsewhere = bool(last.rev) and last.path != path
    return is_elsewhere and tree.admits(last.path) and is_spelled_so(tree, last.path)


def check_creatable(tree: DocumentTree, edit: Upload, path: str) -> None:
    note_paths.check_ending(path, note_paths.NEW_SUFFIXES)
    note_paths.check_new(tree, path)
    check_rev(tree, path, edit.if_rev)
    if edit.section:
        raise not_found("That note does not exist yet. Write it without `section`.")


def check_rev(tree: DocumentTree, path: str, expected: str) -> None:
    if not expected:
        return
    rev = None
    with suppress(FileNotFoundError, Unreadable):
        rev = rev_of(tree.read_bytes(path))
    if rev != expected:
        detail = (
            "The note has changed since that revision. Read it again, then redo your change."
            if rev
            else "The note is gone since that revision. Its history tells what became of it."
        )
        raise DocsSearchError("stale_rev", detail, rev=rev)


def is_note(tree: DocumentTree, path: str) -> bool:
    """Whether there is a file at `path` that may be changed."""
    is_there = note_paths.is_note_path(path) and tree.reaches(path) and tree.exists(path)
    return is_there and tree.admits(path) and not os.path.isdir(tree.full(path))


def no_note(advice: str | None = None) -> DocsSearchError:
    return not_found(advice or "No note has that path. List uploads/ to see them.")


def no_version() -> DocsSearchError:
    return not_found("That revision is not kept. History lists the ones that are.")
