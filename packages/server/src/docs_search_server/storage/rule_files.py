"""Reads a library's `.docsignore` and `.gitignore` files so that nothing hidden slips out.

A rule file that cannot be read is an error, since going on without it would publish what it hides.

A rule file that is being replaced looks absent or empty for a moment, and `git checkout` may move
a rule from one file to another. So a reading in a folder that has just changed counts only once
git has finished, and once a file that seems to have lost its rules has had time to come back.
"""

import os
import time
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ..errors import DocsSearchError
from .contents import Unreadable, decode, read_file
from .ignoring import DOCSIGNORE, GITIGNORE, FolderRules, RuleFile, is_in_uploads
from .spelling import is_present

_CHECKOUT_SECONDS = 10.0  # an older lock of git's was left by a crash, or waits for an editor
_REWRITE_SECONDS = 0.5  # the time that a program gets between emptying a file and filling it
_RETRY_SECONDS = 0.001
# Every walk reads the rule files again, and compiling is slow. This is room for all of a large
# repository's, and a limit on the old versions that a long-running server keeps.
_COMPILED_FILES = 4096


def is_recent(modified: float) -> bool:
    """Whether a checkout may still be at work in a folder that was modified then."""
    return abs(time.time() - modified) < _CHECKOUT_SECONDS


class RuleFiles:
    def __init__(self, root: str, workspaces: str) -> None:
        self._root = root
        self._workspaces = workspaces
        self._had_rules: set[str] = set()  # the rule files that were not empty when last read

    def inside(self, folder: str) -> FolderRules | None:
        """The rules for the names in a folder, or None if the folder itself is left out.

        Ask after looking at the folder: then a checkout in between cannot add a file and its rule
        unnoticed. Raises `Unreadable` for a `.gitignore` below the root that cannot be read.
        """
        sources: dict[str, bytes | None] = {}
        rules = self._read_down_to(folder, sources)
        if is_recent(self._last_change(sources)):
            rules = self._read_when_steady(folder, sources)
        for file, source in sources.items():
            if source:
                self._had_rules.add(file)
            else:
                self._had_rules.discard(file)
        return rules

    def version(self) -> tuple[bytes | None, ...]:
        """Changes when the root's rules do, even if they are behind a link and cause no event."""
        return self._source(DOCSIGNORE), self._source(GITIGNORE)

    def _read_down_to(self, folder: str, sources: dict[str, bytes | None]) -> FolderRules | None:
        """Fills `sources` with the content of each rule file on the way; None if it is absent."""

        def read(file: str) -> RuleFile | None:
            source = sources[file] = self._source(file)
            return _compiled(file, source) if source else None

        sources.clear()
        rules = FolderRules(self._workspaces, read(DOCSIGNORE))
        above = ""
        for name in folder.split("/") if folder else ():
            rules = _with(rules, None if is_in_uploads(above) else read(above + GITIGNORE))
            if rules.excluding(above + name, name, is_folder=True):
                return None
            above += f"{name}/"
        return _with(rules, None if is_in_uploads(above) else read(above + GITIGNORE))

    def _read_when_steady(
        self, folder: str, sources: dict[str, bytes | None]
    ) -> FolderRules | None:
        repositories = _repositories_above(os.path.join(self._root, folder))
        started = time.monotonic()
        # Twice the age of a lock that counts, so only one checkout after another gets this far.
        while (waited := time.monotonic() - started) < 2 * _CHECKOUT_SECONDS:
            before = [_GitState.of(each) for each in repositories]
            rules = self._read_down_to(folder, sources)
            changed = self._last_change(sources)
            after = [_GitState.of(each) for each in repositories]
            git_is_idle = before == after and not any(git.may_have_made(changed) for git in after)
            if git_is_idle and (waited > _REWRITE_SECONDS or not self._awaits_rewrite(sources)):
                return rules
            time.sleep(_RETRY_SECONDS)
        detail = "git keeps changing the library, so its ignore rules cannot be read. Try again."
        raise DocsSearchError("storage_error", detail)

    def _awaits_rewrite(self, sources: dict[str, bytes | None]) -> bool:
        """Whether a rule file has only just been emptied or removed."""
        lost = {
            file: source
            for file, source in sources.items()
            if source == b"" or (source is None and file in self._had_rules)
        }
        return abs(time.time() - self._last_change(lost)) < _REWRITE_SECONDS

    def _last_change(self, sources: dict[str, bytes | None]) -> float:
        """When one of these rule files, or the list of names in its folder, last changed."""
        paths = {file.rpartition("/")[0] for file in sources}
        paths.update(file for file in sources if sources[file] is not None)
        return max([_modified(f"{self._root}/{path}") for path in paths], default=0.0)

    def _source(self, file: str) -> bytes | None:
        if not is_present(full := f"{self._root}/{file}"):
            return None
        try:
            return read_file(full, follow_link=True)
        except (FileNotFoundError, NotADirectoryError):
            if os.path.islink(full):
                raise _unusable(file, "it is a broken link") from None
            return None
        except OSError as error:
            raise _unusable(file, error.strerror) from error
        except Unreadable as reason:
            raise _unusable(file, reason) from None


class _GitState(NamedTuple):
    """git holds `index.lock` during a checkout, and ends it by making that file its index."""

    locked_at: float  # 0 if there is no lock
    # Two states differ in this if a whole checkout came between them, whose lock neither saw.
    index_written_at: float

    @classmethod
    def of(cls, repository: str) -> "_GitState":
        return cls(_modified(f"{repository}/index.lock"), _modified(f"{repository}/index"))

    def may_have_made(self, change: float) -> bool:
        return is_recent(self.locked_at) and change >= self.locked_at


def _repositories_above(folder: str) -> list[str]:
    """The `.git` folder of each working tree that holds `folder`."""
    holders = [os.path.realpath(folder)]
    while (parent := os.path.dirname(holders[-1])) != holders[-1]:
        holders.append(parent)
    return [_repository_of(each) for each in holders if is_present(f"{each}/.git")]


def _repository_of(working_tree: str) -> str:
    """In a submodule or a second working tree, `.git` is a file that names the folder."""
    marker = os.path.join(working_tree, ".git")
    with suppress(OSError, Unreadable):
        target = decode(read_file(marker, follow_link=True)).removeprefix("gitdir:").strip()
        return os.path.join(working_tree, target)
    return marker


def _modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):  # A damaged `.git` file can name a path with a NUL in it.
        return 0.0


def _with(rules: FolderRules, gitignore: RuleFile | None) -> FolderRules:
    return rules._replace(gitignores=(gitignore, *rules.gitignores)) if gitignore else rules


@lru_cache(maxsize=_COMPILED_FILES)
def _compiled(file: str, source: bytes) -> RuleFile:
    if file == DOCSIGNORE:
        try:
            return RuleFile(file, decode(source))
        except Unreadable as reason:
            raise _unusable(file, reason) from None
    # git takes any bytes, so a comment in another encoding must not stop us. UTF-16 is what
    # PowerShell's `>` writes.
    encoding = "utf-16" if source.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    return RuleFile(file, source.decode(encoding, errors="replace"))


def _unusable(file: str, cause: object) -> Exception:
    """Below the root, only that folder has to be left out."""
    if "/" in file:
        return Unreadable(f"the folder cannot be read: {file} cannot be used: {cause}")
    detail = f"{file} cannot be used: {cause}. Nothing is served until it is fixed."
    return DocsSearchError("storage_error", detail)
