"""The folder of a library's saved index. Nothing else removes files from it.

    vN.journal          names the current index, and lists its commits
    vN.<16 hex>/        a tantivy index; a rebuild makes a new one, as others may map the old
    save.lock, .status  see save_lock.py
    upload.*            see uploads.py

N is the schema's version, so that two releases can run side by side. 2.0.0's names have none.
`--db` can put the folder anywhere, so only regular files with our own names are ever removed, and
never through a link.
"""

import errno
import os
import re
import time
from contextlib import suppress

from ..models import DocumentId
from ..storage.files import (
    TEMPORARY_NAME,
    is_plain_folder,
    make_folder,
    open_plain,
    plain_file,
    remove_file,
    sync_folder,
)
from ..storage.settings import Settings
from . import journal, segment_files
from .schema import SCHEMA_VERSION

_VERSION = f"v{SCHEMA_VERSION}."
_JOURNAL = re.compile(r"(?P<version>(v\d+\.)?)journal(\.new)?")
_INDEX = re.compile(r"(?P<version>(v\d+\.)?)[0-9a-f]{16}")
_LIBRARY = re.compile(r"[0-9a-f]{16}")
_UNUSED_SECONDS = 7 * 24 * 3600  # after which another version's index is removed


class IndexFolder:
    def __init__(self, path: str) -> None:
        self.path = path
        self.journal = self.inside(f"{_VERSION}journal")

    def inside(self, name: str) -> str:
        return os.path.join(self.path, name)

    def make(self) -> None:
        make_folder(self.path, 0o700)
        if not is_plain_folder(self.path):
            raise OSError(errno.ELOOP, "the index's folder is a link")

    def names(self) -> list[str]:
        with suppress(FileNotFoundError):
            if is_plain_folder(self.path):
                return os.listdir(self.path)
        return []

    def new_index(self) -> str:
        """Makes an empty folder, and returns its name."""
        name = _new_name()
        os.mkdir(self.inside(name), 0o700)
        return name

    def has_index(self, name: str) -> bool:
        return bool(_INDEX.fullmatch(name)) and is_plain_folder(self.inside(name))

    def leftovers(self, current: str) -> list[str]:
        """The names of what rebuilds, killed processes and other versions have left."""
        found = []
        for name in self.names():
            if ours := _INDEX.fullmatch(name) or _JOURNAL.fullmatch(name):
                if ours["version"] == _VERSION:
                    is_leftover = name != current and self.inside(name) != self.journal
                else:
                    is_leftover = self._is_unused(ours["version"])
            else:
                is_leftover = bool(TEMPORARY_NAME.fullmatch(name))
            if is_leftover:
                found.append(name)
        return found

    def remove(self, name: str) -> None:
        """What is in use on Windows stays, and is among the leftovers later."""
        path = self.inside(name)
        with suppress(OSError):
            if not is_plain_folder(self.path):
                return
            if not self.has_index(name):
                remove_file(path)
                return
            for each in filter(segment_files.NAME.fullmatch, os.listdir(path)):
                with suppress(OSError):
                    if plain_file(os.path.join(path, each)):
                        os.unlink(os.path.join(path, each))
            os.rmdir(path)

    def erase(self) -> None:
        """Removes every version's index for good. It needs no lock, so nothing can delay it.

        A save that is under way loses its folder, and so fails. It cannot leave a journal, since
        it looks for its folder after writing one, and here the journals go last.
        """
        for name in filter(self.has_index, self.names()):
            # Once the folder has another name, its writer can add no more files.
            with suppress(OSError):
                if all(map(segment_files.NAME.fullmatch, os.listdir(self.inside(name)))):
                    os.rename(self.inside(name), self.inside(renamed := _new_name()))
                    name = renamed  # noqa: PLW2901
            self.remove(name)
        for name in self.names():
            if _JOURNAL.fullmatch(name) or TEMPORARY_NAME.fullmatch(name):
                self._remove_or_empty(self.inside(name))
        if is_plain_folder(self.path):
            sync_folder(self.path)

    def may_hold(self, note: DocumentId) -> bool:
        for name in filter(_JOURNAL.fullmatch, self.names()):
            with suppress(OSError), open(self.inside(name), "rb", opener=open_plain) as file:
                data = file.read()
                has_workspace = note.workspace and journal.mentions(data, note.workspace)
                if has_workspace or note.path.encode() in data:
                    return True
        return False

    def _is_unused(self, version: str) -> bool:
        status = plain_file(self.inside(f"{version}journal"))
        if not status:  # Its first index may be under way.
            status = os.stat(self.path)
        return time.time() - status.st_mtime > _UNUSED_SECONDS

    @staticmethod
    def _remove_or_empty(path: str) -> None:
        try:
            remove_file(path)
        except FileNotFoundError:
            pass
        except PermissionError:  # On Windows, another program holds it open.
            with open(path, "r+b", opener=open_plain) as file:
                file.truncate()


def folders_holding(note: DocumentId, settings: Settings) -> list[IndexFolder]:
    """The indexes that may have a note. Servers of other folders index the same workspaces."""
    views = [
        settings._replace(db=db, follow_links=follow_links)
        for db in {settings.db, None}
        for follow_links in (False, True)
    ]
    certain = {view.index_folder for view in views}
    others = {
        os.path.join(parent, name)
        for parent in map(os.path.dirname, certain)
        if os.path.isdir(parent)
        for name in filter(_LIBRARY.fullmatch, os.listdir(parent))
    }
    possible = (IndexFolder(path) for path in others - certain)
    return [*map(IndexFolder, certain), *(each for each in possible if each.may_hold(note))]


def _new_name() -> str:
    return _VERSION + os.urandom(8).hex()
