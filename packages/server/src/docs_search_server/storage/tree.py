"""One folder of documents: which files belong to it, and reading them.

Paths here are relative to the root, with forward slashes; "" is the root itself. A file belongs if
the ignore rules let it and each folder above it in, under the names that they really have, and if
each link on the way is allowed. A walk and a look at one path both end in `Walk.judge`.
"""

import os
import stat
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from ..errors import DocsSearchError
from ..models import MAX_NOTE_BYTES, FileStamp
from .contents import Unreadable, read_file
from .files import is_link, make_folder
from .ignoring import DOCSIGNORE, GITIGNORE, Rule
from .rule_files import RuleFiles
from .spelling import real_name
from .walk import PendingFolder, Scan, Walk

SUFFIXES = (".md", ".markdown", ".mdx")


class _Names(NamedTuple):
    """The parts of a path that exist, as the disk spells them, and the parts after those."""

    existing: list[str]
    missing: list[str]

    @property
    def path(self) -> str:
        return "/".join(self.existing + self.missing)


class DocumentTree:
    def __init__(self, name: str, root: str, workspaces: str, *, follow_links: bool) -> None:
        self.name, self.root = name, root
        self._prefix = os.path.join(root, "")
        self._follow_links = follow_links
        # A library that holds our home folder must not serve the workspaces inside it.
        inside = os.path.realpath(workspaces).removeprefix(_real_prefix(root))
        self.rules = RuleFiles(root, workspaces=inside.replace(os.sep, "/"))
        # It is replaced whole, since it is read with no lock.
        self._gitignored: dict[str, Rule] = {}
        self._has_existed = os.path.isdir(root)

    def full(self, path: str) -> str:
        return self._prefix + path

    def exists(self, path: str) -> bool:
        return os.path.lexists(self._prefix + path)

    def check_present(self) -> None:
        """A folder that has gone is being swapped or has lost its disk. It is not empty."""
        if os.path.isdir(self.root):
            self._has_existed = True
        elif self._has_existed:
            detail = "The library's folder is gone. Put it back; until then nothing is served."
            raise DocsSearchError("storage_error", detail)

    def forget_root(self) -> None:
        """For a folder that was deleted on purpose, so that a note may make it again."""
        self._has_existed = False

    def make_root(self) -> None:
        """Makes the folder for the first note. A workspace is private to the server's user."""
        self.check_present()
        if not self._has_existed:
            make_folder(self.root, 0o700 if self.name else 0o777)
            self._has_existed = True

    def spelled(self, path: str, *, any_case: bool = False) -> str:
        """The path with each part that exists spelled as it is on the disk."""
        return self._real_names(path, any_case=any_case).path

    def admits(self, path: str) -> bool:
        """Whether a plain file at `path` would be a document, going by its name and the rules."""
        names = self._real_names(path)
        if not path.lower().endswith(SUFFIXES) or "" in names.missing:
            return False
        if names.missing and self.exists("/".join([*names.existing, names.missing[0]])):
            return False  # It opens under a name that no listing has, such as an 8.3 name.
        folder, _, name = names.path.rpartition("/")
        with suppress(Unreadable):
            rules = self.rules.inside(folder)
            return rules is not None and not rules.excluding(names.path, name, is_folder=False)
        return False

    def reaches(self, path: str) -> bool:
        """Whether each folder above `path` exists, and is no link that a walk would stop at."""
        if sys.platform == "win32" and ("\\" in path or ":" in path):
            return False
        try:
            for folder in _folders_above(path):
                if is_link(status := os.lstat(self.full(folder))):
                    self.check_link(folder, is_folder=True)
                elif not stat.S_ISDIR(status.st_mode):
                    return False
        except (OSError, Unreadable):
            return False
        return True

    def stamp(self, path: str, suffixes: tuple[str, ...] = SUFFIXES) -> FileStamp | None:
        """The stamp of a file that belongs here, or None. Raises `Unreadable` for a skipped one."""
        found = Scan.empty()
        if path.lower().endswith(suffixes):
            self._look_at(path, Walk(self, found, suffixes))
        if path in found.skipped:
            raise Unreadable(found.skipped[path])
        return found.files.get(path)

    def read_bytes(self, path: str, start: int = 0, most: int = MAX_NOTE_BYTES) -> bytes:
        """For a path that a scan or `stamp` has found. Raises FileNotFoundError or `Unreadable`."""
        try:
            try:
                return read_file(self.full(path), start, most, follow_link=False)
            except OSError:
                if not os.path.islink(self.full(path)):
                    raise
            self.check_link(path, is_folder=False)
            return read_file(self.full(path), start, most, follow_link=True)
        except (FileNotFoundError, NotADirectoryError):
            raise FileNotFoundError(path) from None
        except OSError as error:
            raise Unreadable(f"it cannot be read: {error.strerror}") from error

    def scan(
        self,
        top: str,
        into: Scan,
        entering: Callable[[str], None],
        suffixes: tuple[str, ...] = SUFFIXES,
    ) -> None:
        """Adds what is at or under `top`. `entering` is told of a folder before it is listed."""
        walk = Walk(self, into, suffixes)
        if top:
            self._look_at(top, walk)
        else:
            walk.to_enter.append(PendingFolder("", rules_above=None))
        walk.run(entering)
        if suffixes == SUFFIXES:
            self._remember_gitignored(top, walk.left_out)

    def affected_by(self, path: str) -> str:
        """What to scan again after an event for `path`."""
        folder, _, name = path.rpartition("/")
        # Windows may report a file by its 8.3 name, which only a listing resolves.
        is_short_name = sys.platform == "win32" and "~" in name
        return folder if is_short_name or name.lower() in (GITIGNORE, DOCSIGNORE) else path

    def gitignored(self) -> Counter[Rule]:
        """How many folders and documents each `.gitignore` rule left out, as last scanned."""
        return Counter(self._gitignored.values())

    def check_link(self, path: str, *, is_folder: bool) -> None:
        """Raises `Unreadable` unless this link may be followed."""
        target, root = os.path.realpath(self.full(path)), _real_prefix(self.root)
        if not os.path.exists(target):
            raise Unreadable("it is a broken link")
        if is_folder:
            target = os.path.join(target, "")
            holders = (_real_prefix(self.full(folder)) for folder in ("", *_folders_above(path)))
            if any(holder.startswith(target) for holder in holders):
                raise Unreadable("it is a link back to a folder that holds it")
        if self._follow_links:
            return
        if not target.startswith(root):
            raise Unreadable("it is a link that leaves the library; --follow-links allows that")
        if is_folder:
            raise Unreadable("it is a link to another folder of the library")
        inner = self.spelled(target.removeprefix(root).replace(os.sep, "/"))
        kinds = SUFFIXES if path.lower().endswith(SUFFIXES) else (os.path.splitext(path)[1],)
        if not self.stamp(inner, kinds):
            raise Unreadable("it is a link to a file that is left out of the library")

    def _look_at(self, path: str, walk: Walk) -> None:
        """Does for one path what a walk would do on meeting it."""
        is_there = self.reaches(path) and self._real_names(path).existing == path.split("/")
        # The rules are read even for what is not there, so that bad ones fail every request.
        with suppress(Unreadable):  # The walk of that folder reports it.
            rules = self.rules.inside(path.rpartition("/")[0] if is_there else "")
            if is_there and rules:
                walk.judge(path, rules, os.path.isdir(self.full(path)))

    def _real_names(self, path: str, *, any_case: bool = False) -> _Names:
        existing: list[str] = []
        parts = path.split("/")
        for part in parts:
            name = real_name(self.full("/".join(existing)), part, any_case=any_case)
            if name is None:
                break
            existing.append(name)
        return _Names(existing, parts[len(existing) :])

    def _remember_gitignored(self, top: str, left_out: dict[str, Rule]) -> None:
        elsewhere = {
            path: rule
            for path, rule in self._gitignored.items()
            if top and not f"{path}/".startswith(f"{top}/")
        }
        new = {path: rule for path, rule in left_out.items() if rule.file.endswith(GITIGNORE)}
        self._gitignored = elsewhere | new


def _folders_above(path: str) -> list[str]:
    """`a/b/c.md` gives `a` and `a/b`."""
    return list(accumulate(path.split("/")[:-1], "{}/{}".format))


def _real_prefix(folder: str) -> str:
    return os.path.join(os.path.realpath(folder), "")
