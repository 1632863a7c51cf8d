"""The ways to change a note, each checked as far as it can be before anything is touched."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..errors import DocsSearchError
from ..models import IF_EXISTS, MAX_NOTE_BYTES, too_large
from . import note_paths
from .contents import Unreadable, decode
from .note_paths import Destination

# Hears of each file just before it changes: its path, and its new size or None if it goes.
Announce = Callable[[str, int | None], None]


class Upload(NamedTuple):
    destination: Destination
    body: bytes
    if_exists: str
    section: str
    if_rev: str
    # The body is a file's own bytes, not a text that show gave without its BOM.
    verbatim: bool


class Replace(NamedTuple):
    path: str
    old: str
    new: str
    if_rev: str


class Relinking(NamedTuple):
    # The documents that link to the note that moves.
    linking: Sequence[str]
    # Takes a note's text and its path before the move, and gives the text with its links corrected.
    relinked: Callable[[str, str], str]


class Move(NamedTuple):
    path: str
    destination: Destination
    if_rev: str
    # Takes the note's old and new path, as they are spelled on disk.
    plan_links: Callable[[str, str], Relinking]


class Restore(NamedTuple):
    path: str
    rev: str
    if_rev: str


class Delete(NamedTuple):
    path: str
    if_rev: str


class Purge(NamedTuple):
    path: str
    if_rev: str
    # Picks, among the deleted notes of this path, the one that has had this rev.
    rev: str


Edit = Upload | Replace | Move | Restore | Delete


def upload(
    filename: str,
    body: bytes,
    *,
    folder: str,
    if_exists: str,
    section: str,
    if_rev: str,
    verbatim: bool = False,
) -> Upload:
    if if_exists not in IF_EXISTS:
        raise DocsSearchError("bad_parameter", f"if_exists is one of {', '.join(IF_EXISTS)}.")
    changes_a_note = if_exists in ("overwrite", "append")
    if (section or if_rev) and not changes_a_note:
        detail = "section and if_rev need if_exists=overwrite or if_exists=append."
        raise DocsSearchError("bad_parameter", detail)
    destination = note_paths.for_upload(filename, folder, changes_a_note=changes_a_note)
    if not body:
        raise DocsSearchError("empty_body", "Send the note's text as the request's body.")
    return Upload(destination, checked_text(body), if_exists, section, if_rev, verbatim)


def replace(path: str, old: str, new: str, if_rev: str) -> Replace:
    path = note_paths.of_note(path)
    if not old:
        raise DocsSearchError("bad_parameter", "Give the text to replace as `old`.")
    checked_text(new.encode(errors="surrogatepass"))
    return Replace(path, old, new, if_rev)


def restore(path: str, rev: str, if_rev: str) -> Restore:
    path = note_paths.of_note(path)
    if not rev:
        raise DocsSearchError("bad_parameter", "Give the version as `rev`. History lists them.")
    return Restore(path, rev, if_rev)


def checked_text(data: bytes) -> bytes:
    """Returns bytes that a note may hold."""
    if len(data) > MAX_NOTE_BYTES:
        raise too_large()
    try:
        decode(data)
    except Unreadable as reason:
        raise DocsSearchError("not_utf8", f"The note was not written: {reason}.") from None
    return data
