"""Turns the names in a request into the path of a note, which is always inside `uploads/`."""

import re
import sys
from typing import NamedTuple

from ..errors import DocsSearchError
from ..models import UPLOADS, is_utf8
from .names import bad_filename, clean, inner_path, objection_to_new
from .tree import SUFFIXES, DocumentTree

# The contract lets an upload create no other kind of file.
NEW_SUFFIXES = (".md",)
_SEPARATOR = re.compile(r"[/\\]")
# On Windows, a backslash or a colon could lead out of the folder.
_NOT_IN_PATHS = re.compile(r"[\0\\:]" if sys.platform == "win32" else r"\0")
_MAX_FOLDERS = 20
_MAX_PATH_BYTES = 1000
_ONLY_NOTES = (
    "Only notes under uploads/ can be changed here. Other documents are changed in their own "
    "files, so tell their owner what is wrong. A copy in uploads/ would not correct them."
)


class Destination(NamedTuple):
    """Where a request wants a note to be."""

    cleaned: str
    # A note or folder that was made by hand, as `10:30.md`, keeps its unclean name.
    as_given: str

    def within(self, tree: DocumentTree) -> str:
        """The path with each part that exists spelled as on the disk, whatever its case."""
        if self.as_given == self.cleaned:
            return tree.spelled(self.cleaned, any_case=True)
        path = UPLOADS
        parts = zip(self.as_given.split("/")[1:], self.cleaned.split("/")[1:], strict=True)
        for given, cleaned in parts:
            by_hand = tree.spelled(f"{path}/{given}", any_case=True)
            is_there = is_note_path(by_hand) and tree.reaches(by_hand) and tree.exists(by_hand)
            # A hidden name such as `.git` is cleaned even if it exists.
            is_meant = is_there and not given.startswith(".")
            path = by_hand if is_meant else tree.spelled(f"{path}/{cleaned}", any_case=True)
        return path


def for_upload(filename: str, folder: str, *, changes_a_note: bool) -> Destination:
    """The folders in `filename` are dropped for a new note that is given no `folder`.

    Otherwise any but `uploads/` are refused, since dropping them could reach the wrong note.
    """
    *dropped, name = _SEPARATOR.split(filename)
    dropped = [each for each in dropped if each != "."]
    if dropped not in ([], [UPLOADS]) and (changes_a_note or folder):
        if dropped[0] != UPLOADS and not folder:
            raise bad_filename(f"{_ONLY_NOTES} For a note in a folder of uploads/, give `folder`.")
        raise bad_filename(
            "Give just the name as `filename`, and the folders below uploads/ as `folder`."
        )
    # A note that was moved, or made by hand, may have any document's ending.
    check_ending(clean(name), SUFFIXES if changes_a_note else NEW_SUFFIXES)
    destination = _destination(_SEPARATOR.split(folder) if folder else [], name)
    if not changes_a_note:  # A new note may go into a folder made by hand, but gets a clean name.
        given_folder = destination.as_given.rpartition("/")[0]
        return destination._replace(as_given=f"{given_folder}/{clean(name)}")
    return destination


def check_ending(name: str, suffixes: tuple[str, ...]) -> None:
    if not name.lower().endswith(suffixes):
        raise bad_filename("A note's name ends in .md, as in notes.md.")


def for_move(to: str) -> Destination:
    *folders, name = _SEPARATOR.split(to.removeprefix("./"))
    if not to:
        raise DocsSearchError("bad_parameter", "Give the new path as `to`, as in uploads/a/b.md.")
    if folders and folders[0] != UPLOADS:
        raise bad_filename("A note moves within uploads/. Give its new path, as in uploads/a/b.md.")
    if not clean(name).lower().endswith(SUFFIXES):
        raise bad_filename("A note's name ends in .md. Give all of the new path, with the name.")
    return _destination(folders[1:], name)


def of_note(given: str, refusal: str = "not_editable") -> str:
    """The path of a note, which need not exist. Any other path fails with the code `refusal`."""
    if not is_note_path(path := inner_path(given) or ""):
        raise DocsSearchError(refusal, f"{_ONLY_NOTES} A note's path starts with uploads/.")
    return path


def is_note_path(path: str) -> bool:
    top, *below = path.split("/")
    is_plain = is_utf8(path) and not _NOT_IN_PATHS.search(path)
    return top == UPLOADS and bool(below) and is_plain and {"", ".", ".."}.isdisjoint(below)


def is_upload_path(path: str) -> bool:
    """Whether an upload under this name would reach this very file."""
    top, *below = path.split("/")
    is_note = top == UPLOADS and path.lower().endswith(NEW_SUFFIXES)
    return is_note and all(clean(name) == name for name in below)


def check_new(tree: DocumentTree, path: str) -> None:
    """Fails if a note cannot be made at `path`, with the folders that it lacks."""
    existing, *missing = path.split("/")
    while missing and tree.exists(f"{existing}/{missing[0]}"):
        existing += f"/{missing.pop(0)}"
    if objection := next(filter(None, map(objection_to_new, missing)), None):
        raise bad_filename(objection)
    check_usable(tree, path)


def check_usable(tree: DocumentTree, path: str) -> None:
    """Fails unless a file at `path` would be a document of the library."""
    if not is_within_reach(tree, path):
        raise bad_filename(
            "A folder in that path is a file, or a link that is not followed. Use another folder, "
            "or start the server with --follow-links."
        )
    if not tree.admits(path):
        raise bad_filename(
            "Search would never find that note. The library leaves out node_modules, and what "
            "its .docsignore names."
        )


def is_within_reach(tree: DocumentTree, path: str) -> bool:
    """Whether those folders above `path` that exist are ones that the library enters."""
    while "/" in path and not tree.exists(path.rpartition("/")[0]):
        path = path.rpartition("/")[0]
    return "/" not in path or tree.reaches(path)


def _destination(folders: list[str], name: str) -> Destination:
    is_rooted = folders[:1] == [""]
    folders = [each for each in folders if each not in ("", ".")]
    if is_rooted or not all(map(clean, folders)):
        raise bad_filename("A note's folder is a path below uploads/, as in team/plans.")
    given = "/".join([UPLOADS, *folders, name])
    if not is_utf8(given):
        raise bad_filename("That name is not UTF-8 text.")
    if len(folders) > _MAX_FOLDERS or (folders and len(given.encode()) > _MAX_PATH_BYTES):
        raise bad_filename(
            f"A note's path has at most {_MAX_FOLDERS} folders and {_MAX_PATH_BYTES:,} bytes."
        )
    cleaned = "/".join([UPLOADS, *map(clean, folders), clean(name)])
    return Destination(cleaned, given if "\0" not in given else cleaned)
