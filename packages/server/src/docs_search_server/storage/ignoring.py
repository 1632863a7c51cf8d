"""The one rule for what is left out of a library. `rule_files` reads its inputs from the disk.

For each name on the way to a file, the first of these that has an opinion decides:

1. Our own folders and `.git` are always left out.
2. `.docsignore`, at the library's root.
3. Names that start with a dot, and `node_modules`, are left out.
4. The `.gitignore` files of the folders above, the deepest first. They do not reach `uploads/`.

As in git, nothing inside a folder that is left out can be brought back.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..models import UPLOADS
from .spelling import composed

DOCSIGNORE = ".docsignore"
GITIGNORE = ".gitignore"
_OUR_FOLDERS = ".docs-search"  # how their names start
# As git does by default, patterns ignore case on the systems whose disks do.
_IGNORES_CASE = sys.platform != "linux"


class Rule(NamedTuple):
    """One line of a rule file."""

    file: str  # its path in the library
    text: str
    regex: bytes = b""
    brings_back: bool = False  # it starts with `!`
    folders_only: bool = False  # it ends in a slash
    is_anchored: bool = False  # it matches the path below the file's folder, and not just a name


BUILT_IN = Rule(file="", text="")


class RuleFile:
    """The patterns of a `.gitignore` or `.docsignore`. They match bytes, as git's do."""

    def __init__(self, path: str, text: str) -> None:
        self._depth = path.count("/")
        rules = list(_parse(path, text))[::-1]  # The last line that matches decides.
        self._for_folders = _Matcher(rules)
        self._for_files = _Matcher([rule for rule in rules if not rule.folders_only])

    def deciding(self, path: bytes, is_folder: bool) -> Rule | None:
        below = path.split(b"/", self._depth)[-1]
        return (self._for_folders if is_folder else self._for_files).first(below)


class FolderRules(NamedTuple):
    """All that decides about the names directly in one folder."""

    workspaces: str  # where they are in this library, if it holds our home folder
    docsignore: RuleFile | None = None
    gitignores: tuple[RuleFile, ...] = ()  # the deepest first

    def excluding(self, path: str, name: str, is_folder: bool) -> Rule | None:
        """The rule that leaves out `path`, whose last part is `name`, or None if it belongs."""
        if is_folder and (_is_reserved(name) or path == self.workspaces):
            return BUILT_IN
        if self.docsignore and (rule := self.docsignore.deciding(_encoded(path), is_folder)):
            return None if rule.brings_back else rule
        if name[0] == "." or (is_folder and _folded(name) == "node_modules"):
            return BUILT_IN
        if self.gitignores and not is_in_uploads(path):
            encoded = _encoded(path)
            for file in self.gitignores:
                if rule := file.deciding(encoded, is_folder):
                    return None if rule.brings_back else rule
        return None


def is_in_uploads(path: str) -> bool:
    return _folded(path.partition("/")[0]) == UPLOADS


class _Matcher:
    """Finds the first of some rules that matches a path."""

    def __init__(self, rules: list[Rule]) -> None:
        self._rules = rules
        # Most paths match no rule, which these two tell without a loop in Python.
        self._any_name = _any_of(rule.regex for rule in rules if not rule.is_anchored)
        self._any_path = _any_of(rule.regex for rule in rules if rule.is_anchored)

    def first(self, path: bytes) -> Rule | None:
        name = path.rpartition(b"/")[2]
        if self._any_name.fullmatch(name) or self._any_path.fullmatch(path):
            for rule in self._rules:
                if re.fullmatch(rule.regex, path if rule.is_anchored else name, re.DOTALL):
                    return rule
        return None


def _any_of(regexes: Iterable[bytes]) -> re.Pattern[bytes]:
    return re.compile(b"|".join(regexes), re.DOTALL)


def _parse(file: str, text: str) -> Iterator[Rule]:
    from dulwich import wildmatch  # Most libraries have no rule file, and never need it.

    for line in map(_without_trailing_spaces, re.split(r"\r?\n", text)):
        body = line.removeprefix("!").removesuffix("/")
        ends_in_escape = (len(body) - len(body.rstrip("\\"))) % 2
        if not body or line.startswith("#") or ends_in_escape:
            continue
        # git takes `***` for `**`, which crosses folders. dulwich would take it for `*`.
        pattern = re.sub(rb"(?<![^/])\*{3,}", b"**", _encoded(body.removeprefix("/")))
        try:
            regex = wildmatch.translate(pattern)
        except wildmatch.MalformedPattern:  # In git too, such a line matches nothing.
            continue
        yield Rule(
            file,
            line,
            regex,
            brings_back=line.startswith("!"),
            folders_only=line.endswith("/"),
            is_anchored="/" in body,
        )


def _without_trailing_spaces(line: str) -> str:
    """A space after a backslash stays."""
    return re.sub(r"(\\.)| +$", lambda found: found[1] or "", line)


def _is_reserved(name: str) -> bool:
    name = name.lower()
    return name == ".git" or name.startswith(_OUR_FOLDERS)


def _folded(text: str) -> str:
    return text.lower() if _IGNORES_CASE else text


def _encoded(text: str) -> bytes:
    """The form in which patterns and paths are compared."""
    return _folded(composed(text)).encode(errors="replace")
