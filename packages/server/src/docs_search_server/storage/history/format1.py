"""Reads and removes history in format 1, which version 2.0.0 writes.

`.docs-search-history/<hash of the path>/` holds `path`, and one plain copy of each version named
`<removed, ns>-<modified, ns>-<rev>.version`. Only regular files with those names are ours.
"""

import hashlib
import os
import re
from contextlib import suppress
from typing import NamedTuple

from ..files import is_plain_folder, open_plain, plain_file, remove_file, sync_folder
from .folder import HistoryFolder

_LABEL = "path"  # the file that says which note a folder is for
_MAX_LABEL_BYTES = 4096
_TEMPORARY = ".docs-search.tmp"  # what a write of 2.0.0 leaves if it is killed
_HASH_DIGITS = 24
_FOLDER_NAME = re.compile(rf"[0-9a-f]{{{_HASH_DIGITS}}}")
_VERSION_NAME = re.compile(r"([0-9]+)-([0-9]+)-([0-9a-f]{12})\.version")


class Copy(NamedTuple):
    """One version of a note. Times are in nanoseconds."""

    removed: int  # when this version was replaced or deleted
    modified: int
    rev: str
    size: int
    mode: int
    file: str

    def read(self) -> bytes:
        with open(self.file, "rb", opener=open_plain) as file:
            return file.read()


def copies(history: HistoryFolder, path: str) -> list[Copy]:
    """Oldest first."""
    folder, found = _folder_of(history, path), []
    with suppress(FileNotFoundError):  # A writer has just moved them into the log.
        for name in os.listdir(folder) if is_plain_folder(folder) else ():
            file = os.path.join(folder, name)
            if (named := _VERSION_NAME.fullmatch(name)) and (status := plain_file(file)):
                # A copy got its folder's permissions, less those that the note lacked.
                mode = 0o666 & ~(os.stat(folder).st_mode & ~status.st_mode)
                removed, modified, rev = int(named[1]), int(named[2]), named[3]
                found.append(Copy(removed, modified, rev, status.st_size, mode, file))
    return sorted(found)


def paths(history: HistoryFolder) -> list[str]:
    """The paths that have a folder, in the order of their last changes."""
    found = []
    for name in filter(_FOLDER_NAME.fullmatch, os.listdir(history.path)):
        label = os.path.join(folder := history.file(name), _LABEL)
        if is_plain_folder(folder) and plain_file(label):
            with suppress(FileNotFoundError), open(label, "rb", opener=open_plain) as file:
                path = file.read(_MAX_LABEL_BYTES).decode(errors="replace")
                if _folder_of(history, path) == folder:
                    found.append(path)
    return sorted(found, key=lambda path: copies(history, path)[-1:])


def remove(history: HistoryFolder, path: str, unwanted: list[Copy]) -> None:
    """The folder goes with its last copy, unless it holds something that is not ours."""
    if not is_plain_folder(folder := _folder_of(history, path)):
        return
    for copy in unwanted:
        remove_file(copy.file)
    if not copies(history, path):
        for name in (_TEMPORARY, _LABEL):
            remove_file(os.path.join(folder, name))
    sync_folder(folder)
    with suppress(OSError):
        os.rmdir(folder)


def _folder_of(history: HistoryFolder, path: str) -> str:
    return history.file(hashlib.sha256(path.encode()).hexdigest()[:_HASH_DIGITS])
