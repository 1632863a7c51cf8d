"""Writes a file whole or not at all, and gets it onto the disk.

Nothing here follows a link at the last part of a path, or removes a file that it did not name.
"""

import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

TEMPORARY_NAME = re.compile(r"\.docs-search-[0-9a-f]{16}\.tmp")
NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
NO_WAIT = getattr(os, "O_NONBLOCK", 0)
_JUNCTION_TAG = 0xA0000003  # marks Windows' other kind of link to a folder
_LOCKED_RETRIES = 200
_LOCKED_PAUSE_SECONDS = 0.01


def temporary_name() -> str:
    """Random, so that it is no one else's, and a leftover is in no later write's way."""
    return f".docs-search-{os.urandom(8).hex()}.tmp"


def write_whole(
    path: str, chunks: Iterable[bytes], mode: int = 0o666, kept_bits: int = 0o7777
) -> None:
    """Replaces a link, never its target. `mode` and `kept_bits` are as for `stage`."""
    folder = os.path.dirname(path)
    temporary = os.path.join(folder, temporary_name())
    try:
        stage(temporary, plain_file(path), chunks, mode, kept_bits)
        retry_if_locked(os.replace, temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    sync_folder(folder)


def stage(
    temporary: str,
    old: os.stat_result | None,
    chunks: Iterable[bytes],
    mode: int,
    kept_bits: int = 0o7777,
) -> os.stat_result:
    """Writes and syncs a new file that is to replace the one whose status is `old`.

    It takes that file's owner, and those bits of its mode that are in `kept_bits`. Without `old`,
    it gets `mode`, less the umask.
    """
    # The text must not be open to more people than the old file was, even for a moment.
    first_mode = 0o600 if old else mode
    with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
        if old:
            own_as(file.fileno(), old, stat.S_IMODE(old.st_mode) & kept_bits)
        file.writelines(chunks)
        file.flush()
        sync_file(file.fileno())
        return os.fstat(file.fileno())


def clear_temporaries(folder: str) -> None:
    """Removes what killed writers left. The caller holds the lock of everyone who writes there."""
    for name in os.listdir(folder):
        if TEMPORARY_NAME.fullmatch(name):
            remove_file(os.path.join(folder, name))


def remove_file(path: str) -> None:
    """Removes a regular file. A link, a folder or nothing at that name is left as it is."""
    if plain_file(path):
        retry_if_locked(os.unlink, path)


def plain_file(path: str) -> os.stat_result | None:
    """The status of a regular file that is no link, or None."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def is_plain_folder(path: str) -> bool:
    """Whether it is a folder, and neither a link nor a Windows junction."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return stat.S_ISDIR(status.st_mode) and not is_link(status)


def is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG


def open_plain(path: str, flags: int) -> int:
    """An opener for `open` that follows no link, and does not hang on a pipe."""
    return os.open(path, flags | NO_FOLLOW | NO_WAIT, 0o600)


def make_folder(path: str, mode: int = 0o777) -> None:
    if not os.path.isdir(path):
        if (parent := os.path.dirname(path)) != path:
            make_folder(parent, mode)
        os.makedirs(path, mode, exist_ok=True)
        sync_folder(parent)


def sync_folder(path: str) -> None:
    if sys.platform != "win32":  # Windows cannot open a folder.
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def own_as(descriptor: int, model: os.stat_result, mode: int) -> None:
    """Gives an open file this mode and, as far as this user may, the model's group and owner."""
    # The only mode on Windows is read-only, and such a temporary file could not be removed.
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.fchown(descriptor, -1, model.st_gid)
        with suppress(PermissionError):
            os.fchmod(descriptor, mode)
            os.fchown(descriptor, model.st_uid, -1)


def retry_if_locked(change: Callable[..., None], *paths: str) -> None:
    """Windows cannot replace or remove a file while a search has it open."""
    for _ in range(_LOCKED_RETRIES if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return change(*paths)
        time.sleep(_LOCKED_PAUSE_SECONDS)
    return change(*paths)


def sync_file(descriptor: int) -> None:
    """Gets a file onto the disk. What is still in Python's own buffer must be flushed first."""
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There, fsync stops at the drive's cache.
        import fcntl

        with suppress(OSError):  # Network mounts do not have this call.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
