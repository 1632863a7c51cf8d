"""Walks a library's folders, and decides for each name what it is to the library."""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from ..models import MAX_NOTE_BYTES, FileStamp, is_utf8
from .contents import Unreadable, stamp_of, usable
from .files import is_link
from .ignoring import GITIGNORE, FolderRules, Rule
from .rule_files import RuleFiles, is_recent

_WINDOWS_PATH_LIMIT = 260  # the lowest of any system, with the closing NUL


class Scan(NamedTuple):
    """What a walk has found, by path."""

    files: dict[str, FileStamp]
    skipped: dict[str, str]  # with the reason
    links: set[str]  # whose targets can change with no event here

    @classmethod
    def empty(cls) -> "Scan":
        return cls(files={}, skipped={}, links=set())


class PendingFolder(NamedTuple):
    path: str
    rules_above: FolderRules | None  # None for the root


class _Tree(Protocol):
    rules: RuleFiles

    def full(self, path: str) -> str: ...
    def check_link(self, path: str, *, is_folder: bool) -> None: ...


class Walk:
    """One walk, for the files with these suffixes. A look at a single path is one `judge`."""

    def __init__(self, tree: _Tree, found: Scan, suffixes: tuple[str, ...]) -> None:
        self._tree, self._found, self._suffixes = tree, found, suffixes
        self.left_out: dict[str, Rule] = {}
        self.to_enter: list[PendingFolder] = []

    def run(self, entering: Callable[[str], None]) -> None:
        """Lists the folders of `to_enter` and all below. `entering` is told of each beforehand."""
        while self.to_enter:
            folder, rules_above = self.to_enter.pop()
            entering(folder)
            try:
                self._list(folder, rules_above)
            except Unreadable as reason:
                self._found.skipped[folder] = str(reason)
            except OSError as error:
                if cause := _cause(self._tree.full(folder), error):
                    self._found.skipped[folder or "."] = f"the folder cannot be read: {cause}"

    def judge(self, path: str, rules: FolderRules, is_folder: bool) -> None:
        """Records `path` as a file, a folder to enter, skipped or left out, or as nothing."""
        name = path.rpartition("/")[2]
        if not is_folder and not name.lower().endswith(self._suffixes):
            return
        if rule := rules.excluding(path, name, is_folder):
            self.left_out[path] = rule
            return
        try:
            status = self._status(path, is_folder)
            if is_folder:
                self.to_enter.append(PendingFolder(path, rules))
            elif is_utf8(path):
                self._found.files[path] = stamp_of(usable(status))
            else:
                raise Unreadable("its name is not UTF-8")
        except Unreadable as reason:
            self._found.skipped[path] = str(reason)
        except OSError as error:
            if cause := _cause(self._tree.full(path), error):
                self._found.skipped[path] = f"it cannot be read: {cause}"

    def _status(self, path: str, is_folder: bool) -> os.stat_result:
        """Follows a link if that is allowed, and raises `Unreadable` if not."""
        status = os.lstat(self._tree.full(path))
        if not is_link(status):
            return status
        if not is_folder:
            self._found.links.add(path)
        self._tree.check_link(path, is_folder=is_folder)
        return os.stat(self._tree.full(path))

    def _list(self, folder: str, rules: FolderRules | None) -> None:
        prefix = f"{folder}/" if folder else ""
        with _opened(self._tree.full(folder)) as handle:
            entries = {entry.name: entry for entry in os.scandir(handle)}
            # A quiet folder with no rule file, which is nearly every one, inherits its rules.
            if not rules or GITIGNORE in entries or is_recent(os.stat(handle).st_mtime):
                rules = self._tree.rules.inside(folder)
            if rules:
                for entry in self._add_plain_files(prefix, entries, rules):
                    self.judge(prefix + entry.name, rules, _is_folder(entry))

    def _add_plain_files(
        self, prefix: str, entries: dict[str, os.DirEntry[str]], rules: FolderRules
    ) -> Iterator[os.DirEntry[str]]:
        """Nearly all of a walk is spent here. It yields whatever is unusual, for `judge`."""
        files, suffixes, excluding = self._found.files, self._suffixes, rules.excluding
        longest_safe_path = _WINDOWS_PATH_LIMIT - len(self._tree.full("")) - 1
        while entries:
            name, entry = entries.popitem()  # Each is then freed, with its status.
            if entry.is_file(follow_symlinks=False):
                if not name.lower().endswith(suffixes):
                    continue
                path = prefix + name
                is_plain = len(path) <= longest_safe_path and (path.isascii() or is_utf8(path))
                if is_plain and not excluding(path, name, False):
                    try:
                        if (status := entry.stat()).st_size <= MAX_NOTE_BYTES:
                            files[path] = stamp_of(status)
                            continue
                    except OSError:
                        pass
            yield entry


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """Follows a link. A listing can tell this even of a path that is too long to open."""
    try:
        return entry.is_dir()
    except OSError:
        return False


def _cause(full: str, error: OSError) -> str | None:
    """Why something that a folder lists cannot be opened, or None if it has just gone."""
    if error.errno == errno.ENAMETOOLONG or _is_past_windows_limit(full):
        return "its path is too long for this system"
    return None if isinstance(error, FileNotFoundError | NotADirectoryError) else error.strerror


def _is_past_windows_limit(full: str) -> bool:
    """Windows calls such a file missing, and finds it only under a special prefix."""
    if sys.platform != "win32":
        return False
    return not os.path.lexists(full) and os.path.lexists(f"\\\\?\\{os.path.normpath(full)}")


@contextmanager
def _opened(folder: str) -> Iterator[int | str]:
    """A descriptor where the system can list by one, so that each stat skips the path lookup."""
    if sys.platform == "win32":
        yield folder
    else:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            yield descriptor
        finally:
            os.close(descriptor)
