"""Cleans and checks the names that users give: notes, workspaces and paths."""

import re

from ..errors import DocsSearchError
from ..models import ALL, UPLOADS

_MAX_EXISTING_NAME_BYTES = 255  # what most file systems allow
MAX_NAME_BYTES = 200  # for a new name; leaves room for the number that `if_exists=keep` adds
_MAX_PART_BYTES = 3 * 255  # macOS and Windows allow 255 characters, of up to three bytes each
_MAX_PATH_BYTES = 4096  # Linux's PATH_MAX
_UNSAFE = re.compile(r'[:*?"<>|/\\\x00-\x1f]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)", re.I)


def workspace_name(given: str) -> str:
    """The name of the workspace's folder. "" stays, and means the default library."""
    name = clean(given)
    if given and (not name or name == ALL or _length(name) > _MAX_EXISTING_NAME_BYTES):
        raise DocsSearchError("bad_workspace", "Give a workspace a short name, such as team-a.")
    return name


def objection_to_new(name: str) -> str | None:
    """Why a name cannot be given to something new. What exists already keeps working."""
    if _length(name) > MAX_NAME_BYTES:
        return f"A name holds at most {MAX_NAME_BYTES} bytes of UTF-8. Use a shorter one."
    if _DEVICE.match(name):
        return "Windows reserves that name for a device. Use another."
    return None


def inner_path(given: str) -> str | None:
    """The path relative to a library, or None if it points outside."""
    if not given:
        raise DocsSearchError("bad_parameter", "Give the document's `path`, as search shows it.")
    if given.startswith(f"{UPLOADS}\\"):  # as a Windows script joins it
        given = given.replace("\\", "/")
    parts = [part for part in given.split("/") if part not in ("", ".")]
    has_long_part = any(_length(part) > _MAX_PART_BYTES for part in parts)
    if "\0" in given or has_long_part or _length(given) > _MAX_PATH_BYTES:
        raise DocsSearchError("bad_path", "That path is too long, or holds a NUL character.")
    return None if given[0] == "/" or not parts or ".." in parts else "/".join(parts)


def bad_filename(detail: str) -> DocsSearchError:
    return DocsSearchError("bad_filename", detail, subject="only a plain .md name in uploads/")


def clean(name: str) -> str:
    """The name without what some system's disk cannot hold."""
    return _UNSAFE.sub("_", name).strip(". ")


def _length(name: str) -> int:
    return len(name.encode(errors="replace"))
