"""Reads one file of a library, and says why a file cannot be used."""

import os
import stat
import sys
import time

from ..models import MAX_NOTE_BYTES, FileStamp
from .files import NO_FOLLOW, NO_WAIT

_SECOND = 10**9  # in nanoseconds
# A file that changed more recently than this can change again and keep its time. FAT is coarsest.
COARSEST_TICK_NANOSECONDS = 2 * _SECOND
# Without NO_WAIT, opening a named pipe would wait for its writer.
_READ_FLAGS = os.O_RDONLY | NO_WAIT | getattr(os, "O_BINARY", 0)


class Unreadable(Exception):
    """A file that is there but cannot be used. The text says why."""


def read_file(file: str, start: int = 0, most: int = MAX_NOTE_BYTES, *, follow_link: bool) -> bytes:
    """Raises OSError, or `Unreadable` for what is too large or not a regular file."""
    descriptor = os.open(file, _READ_FLAGS if follow_link else _READ_FLAGS | NO_FOLLOW)
    try:
        size = max(min(usable(os.fstat(descriptor)).st_size - start, most), 0)
        if start:
            os.lseek(descriptor, start, os.SEEK_SET)
        data = os.read(descriptor, size)
        while len(data) < size and (more := os.read(descriptor, size - len(data))):
            data += more
        return data
    finally:
        os.close(descriptor)


def usable(status: os.stat_result) -> os.stat_result:
    """Returns the status of a file that may be read, and raises `Unreadable` for any other."""
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("it is not a regular file")
    if status.st_size > MAX_NOTE_BYTES:
        raise Unreadable("it is larger than 10 MB")
    return status


def decode(data: bytes) -> str:
    try:
        # Without a BOM, UTF-16 is valid UTF-8 as long as the text is English.
        if b"\0" not in data[:2]:
            return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    raise Unreadable("it is not UTF-8 text (GBK or UTF-16?); save it as UTF-8")


def stamp_of(status: os.stat_result) -> FileStamp:
    # On Windows, st_ctime is when the file was made.
    changed = status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns
    # Where times are whole seconds, a file this new can still change under the same stamp. It
    # gets a stamp that no later look will match.
    if not changed % _SECOND and abs(time.time_ns() - changed) < COARSEST_TICK_NANOSECONDS:
        changed = time.time_ns()
    # Half the cost of FileStamp(...), which counts since a walk does this for every file.
    return tuple.__new__(FileStamp, (status.st_size, status.st_mtime_ns, changed))
