"""Reads a document, or an earlier version of it, from the disk. None of this needs the index."""

from contextlib import suppress

from ..errors import not_found
from ..models import Shown, Version
from . import replies
from .history import History, Kept, rev_of
from .shelf import SUFFIXES, Shelf, Unreadable, decode


def file(shelf: Shelf, path: str, suffixes: tuple[str, ...] = SUFFIXES) -> tuple[bytes, int]:
    """Its bytes and when it was modified. Raises FileNotFoundError or `Unreadable`."""
    if not (stamp := shelf.stamp(path, suffixes)):
        raise FileNotFoundError(path)
    return shelf.read_bytes(path), stamp[1]


def document(shelf: Shelf, path: str, section: str, rev: str) -> Shown:
    data, modified = _revision(shelf, path, rev) if rev else file(shelf, path)
    facts = replies.version(rev_of(data), modified, len(data))
    return replies.document(path, decode(data), facts, section)


def versions(shelf: Shelf, path: str) -> list[Version]:
    kept = [replies.version(v.rev, v.modified, v.size) for v in _kept(shelf, path)]
    with suppress(FileNotFoundError, Unreadable):
        data, modified = file(shelf, path)
        current = replies.version(rev_of(data), modified, len(data))
        return [{**current, "current": True}, *(v for v in kept if v["rev"] != current["rev"])]
    return kept


def deleted(shelf: Shelf) -> list[Version]:
    notes = History(shelf.root).notes()
    gone = [(kept, path) for path, kept in notes if not shelf.exists(path) and shelf.admits(path)]
    return [
        {**replies.version(kept.rev, kept.removed, kept.size), "path": path}
        for kept, path in sorted(gone, reverse=True)
    ]


def _kept(shelf: Shelf, path: str) -> list[Kept]:
    """What `.docsignore` hides has no history to show either."""
    return History(shelf.root).versions(path) if shelf.admits(path) else []


def _revision(shelf: Shelf, path: str, rev: str) -> tuple[bytes, int]:
    with suppress(FileNotFoundError, Unreadable):
        if rev_of((current := file(shelf, path))[0]) == rev:
            return current
    for kept in _kept(shelf, path):
        if kept.rev == rev:
            with suppress(FileNotFoundError), open(kept.file, "rb") as stored:
                return stored.read(), kept.modified
    raise not_found("That revision is not kept. History lists the ones that are.")
