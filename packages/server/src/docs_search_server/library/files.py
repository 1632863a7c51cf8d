"""Writes a file whole or not at all, and gets it onto the disk."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress

_TEMPORARY = ".docs-search.tmp"


def write_whole(path: str, chunks: Iterable[bytes], mode: int = 0o666) -> None:
    """Replaces a link, never its target. Callers hold a lock on the folder.

    The temporary name is fixed, so the next write clears what a killed one left.
    """
    folder = os.path.dirname(path)
    temporary = os.path.join(folder, _TEMPORARY)
    with suppress(FileNotFoundError):
        os.unlink(temporary)
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            _copy_permissions(path, temporary)
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    sync_folder(folder)


def make_folder(path: str, mode: int = 0o777) -> None:
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path), mode)
        os.makedirs(path, mode, exist_ok=True)
        sync_folder(os.path.dirname(path))


def sync_folder(path: str) -> None:
    if sys.platform != "win32":  # which cannot open a folder
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _copy_permissions(old: str, new: str) -> None:
    with suppress(FileNotFoundError, PermissionError):
        if stat.S_ISREG((status := os.lstat(old)).st_mode):
            os.chmod(new, stat.S_IMODE(status.st_mode))
            if sys.platform != "win32":
                os.chown(new, status.st_uid, status.st_gid)
