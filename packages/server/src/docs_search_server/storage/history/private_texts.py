"""Keeps a version in a file of its own when the log is open to more people than the note is.

That happens only in a library that a group can write to, with a note that the group cannot read.
"""

import os
import re
import sqlite3
import stat

from ..files import open_plain, remove_file, sync_file, sync_folder
from .folder import LOG, HistoryFolder

# What the table `texts` has for such a version, in place of a list of pieces.
MARK = "null"
_FILE_NAME = re.compile(r"private-([0-9]{1,18})\.version")
_READ_BY_OTHERS = stat.S_IRGRP | stat.S_IROTH


def is_private(folder: HistoryFolder, mode: int) -> bool:
    return bool(os.lstat(folder.file(LOG)).st_mode & _READ_BY_OTHERS & ~mode)


def store(folder: HistoryFolder, change: int, data: bytes, mode: int) -> None:
    """The file is on disk before the log names it."""
    name = _name(change)
    remove_file(folder.file(name))  # A write that failed has left it, and its number is free again.
    with open(folder.ensure(name, allowed_bits=mode | 0o600), "wb", opener=open_plain) as file:
        file.write(data)
        file.flush()
        sync_file(file.fileno())
    sync_folder(folder.path)


def load(folder: HistoryFolder, change: int, max_bytes: int) -> bytes:
    folder.holds(_name(change))  # This raises if a link or a folder has the name.
    with open(folder.file(_name(change)), "rb", opener=open_plain) as file:
        return file.read(max_bytes)


def remove_unused(folder: HistoryFolder, database: sqlite3.Connection) -> None:
    """Call it between transactions, since a removal cannot be rolled back."""
    in_use = "SELECT 1 FROM texts WHERE change = ? AND pieces = ?"
    for named in filter(None, map(_FILE_NAME.fullmatch, os.listdir(folder.path))):
        if not database.execute(in_use, (int(named[1]), MARK)).fetchone():
            remove_file(folder.file(named[0]))
            sync_folder(folder.path)


def _name(change: int) -> str:
    return f"private-{int(change)}.version"
