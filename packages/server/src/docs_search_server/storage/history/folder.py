"""A library's `.docs-search-history/`: the folder, who may open it, and the writers' lock.

A library can arrive by `git clone` with anything at these names. So each name is checked before it
is used, a link is never followed, and what is not ours is left alone.
"""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...errors import DocsSearchError
from ..files import is_plain_folder, open_plain, own_as, sync_folder

HISTORY_FOLDER = ".docs-search-history"
# A file and not a folder, because version 2.0.0 deletes the folders that it does not know.
LOG = "log.sqlite"
JOURNAL = f"{LOG}-journal"  # SQLite's
PENDING = "pending"  # what the write in progress is about to do; see `storage/commit.py`
# Version 2.0.0 locks the same file, so its writers and ours take turns.
_LOCK = "lock"
LOCK_SECONDS = 20  # A process that holds the lock or the log for longer is taken to be stuck.
_LOCK_POLL_SECONDS = 0.002
_GITIGNORE = ".gitignore"


class Stuck(DocsSearchError):
    """The lock was not free in time."""

    def __init__(self) -> None:
        detail = "Another process is stuck in a write to this library. Resume or end it."
        super().__init__("storage_error", detail)


class HistoryFolder:
    def __init__(self, root: str) -> None:
        self._root = root
        self.path = os.path.join(root, HISTORY_FOLDER)

    def exists(self) -> bool:
        """Raises if something other than a real folder has its name."""
        if not os.path.lexists(self.path):
            return False
        if not is_plain_folder(self.path):
            raise in_the_way(HISTORY_FOLDER, "a link or a file, not a folder")
        return True

    def file(self, name: str) -> str:
        return os.path.join(self.path, name)

    def holds(self, name: str) -> bool:
        """Raises if something other than a regular file has that name."""
        try:
            status = os.lstat(self.file(name))
        except FileNotFoundError:
            return False
        if not stat.S_ISREG(status.st_mode):
            raise in_the_way(f"{HISTORY_FOLDER}/{name}", "a link or a folder, not a file")
        return True

    def ensure(self, name: str, allowed_bits: int = 0o666) -> str:
        """Returns the path of one of our files, which is made empty if it is missing.

        A new file gets no permission that is not in `allowed_bits`.
        """
        if not self.holds(name):
            with suppress(FileExistsError), open(self.file(name), "xb", opener=open_plain) as file:
                self._share(file.fileno(), allowed_bits & 0o666)
        return self.file(name)

    def has_unfinished_write(self) -> bool:
        """Whether a write is going on, or was cut short."""
        return self.exists() and (self.has_pending() or self.is_mid_transaction())

    def has_pending(self) -> bool:
        return self.holds(PENDING) and os.path.getsize(self.file(PENDING)) > 0

    def is_mid_transaction(self) -> bool:
        """Whether a writer is changing the log's file, or was killed while it did."""
        if not self.holds(JOURNAL):
            return False
        with open(self.file(JOURNAL), "rb", opener=open_plain) as journal:
            return journal.read(1) not in (b"", b"\0")  # A commit zeroes the journal's header.

    @contextmanager
    def locked(self, seconds: float = LOCK_SECONDS) -> Iterator[None]:
        """Makes the folder if need be, and holds the library's write lock.

        The lock lives in the library, since its writers may each have another index or home.
        """
        from filelock import FileLock, Timeout  # It takes longer to import than a search takes.

        if not self.exists():
            self._make()
        # On Windows, the last holder may be removing the file just now. The lock waits for that.
        with suppress(PermissionError):
            self.ensure(_LOCK)
        lock = FileLock(self.file(_LOCK))
        try:
            lock.acquire(seconds, poll_interval=_LOCK_POLL_SECONDS)
        except Timeout:
            raise Stuck from None
        try:
            self._hide_from_git()
            yield
        finally:
            lock.release()

    def _make(self) -> None:
        with suppress(FileExistsError):
            os.mkdir(self.path, 0o700)
            if sys.platform != "win32":
                descriptor = open_plain(self.path, os.O_RDONLY)
                try:
                    self._share(descriptor, 0o777)
                finally:
                    os.close(descriptor)
        sync_folder(self._root)

    def _hide_from_git(self) -> None:
        """Deleted text must not reach a repository by `git add`."""
        path = self.ensure(_GITIGNORE)
        with open(path, "rb", opener=open_plain) as file:
            rules = file.read().splitlines()
        if rules and rules[-1] != b"*":
            raise in_the_way(f"{HISTORY_FOLDER}/{_GITIGNORE}", "letting git add the history")
        if not rules:
            try:
                with open(path, "ab", opener=open_plain) as file:
                    file.write(b"*\n")
            except OSError as error:
                # On a full disk only a purge gets further, and it must.
                if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                    raise

    def _share(self, descriptor: int, allowed_bits: int) -> None:
        """Opens a new file or folder to whoever can write to the library, and to no one else."""
        root = os.stat(self._root)
        mode = stat.S_IRWXU
        if root.st_mode & stat.S_IWGRP:
            mode |= stat.S_IRWXG
        if root.st_mode & stat.S_IWOTH:
            mode |= stat.S_IRWXO
        own_as(descriptor, root, mode & allowed_bits)


def in_the_way(name: str, what: str) -> DocsSearchError:
    detail = f"The library's {name} is {what}, so history cannot be kept. Move it away."
    return DocsSearchError("storage_error", detail)
