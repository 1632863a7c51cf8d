"""Named tokens, kept hashed in one JSON file.

Format 1: `{"format": 1, "tokens": [{name, sha256, read_only, workspaces, created}]}`, where
`workspaces` is null for no limit, and "" in it is the default library.
"""

import hashlib
import json
import os
import re
import secrets
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypedDict

from ..errors import DocsSearchError
from ..models import Access
from ..storage.files import clear_temporaries, make_folder, plain_file, write_whole
from ..storage.names import workspace_name
from ..times import iso

_FORMAT = 1
_LOCK_FILE = ".docs-search.lock"


class TokenRow(TypedDict):
    name: str
    sha256: str
    read_only: bool
    workspaces: list[str] | None
    created: str


class _Reading(NamedTuple):
    content: bytes
    grants: dict[str, Access]


def digest(secret: bytes) -> str:
    # Tokens are 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret).hexdigest()


class TokenFile:
    def __init__(self, path: str) -> None:
        self.path = os.path.realpath(os.path.expanduser(path))
        self._last = _Reading(b"", {})

    def grants(self) -> Mapping[str, Access]:
        """By digest. Reads the file each time, so a revoked token fails on its next request."""
        content, reading = self._content(), self._last
        if content != reading.content:
            grants = {row["sha256"]: _access(row) for row in self._parsed(content)}
            reading = self._last = _Reading(content, grants)
        return reading.grants

    def rows(self) -> list[TokenRow]:
        """For a file that must be there: a mistyped path is not an empty list."""
        if not os.path.isfile(self.path):
            detail = f"No tokens file at {self.path}. Make it with `docs-search token add`."
            raise DocsSearchError("bad_parameter", detail)
        return self._parsed(self._content())

    def add(self, name: str, *, read_only: bool, workspaces: list[str] | None) -> str:
        """Returns the new token, which cannot be shown again."""
        if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
            detail = "A token's name is up to 64 letters, digits and . @ _ -, as in ci-bot."
            raise DocsSearchError("bad_parameter", detail)
        if workspaces is not None:
            workspaces = sorted({workspace_name(each) for each in workspaces})
        secret = f"ds_{secrets.token_urlsafe(32)}"
        with self._editing() as rows:
            if any(row["name"] == name for row in rows):
                detail = f"A token is named {name} already. Revoke it, or use another name."
                raise DocsSearchError("bad_parameter", detail)
            hashed, now = digest(secret.encode()), iso(time.time_ns())
            rows.append(
                TokenRow(
                    name=name,
                    sha256=hashed,
                    read_only=read_only,
                    workspaces=workspaces,
                    created=now,
                )
            )
        return secret

    def revoke(self, name: str) -> None:
        with self._editing() as rows:
            if not any(row["name"] == name for row in rows):
                raise DocsSearchError("bad_parameter", "No token has that name. List them to see.")
            rows[:] = [row for row in rows if row["name"] != name]

    @contextmanager
    def _editing(self) -> Iterator[list[TokenRow]]:
        """Gives the rows under a lock, and saves them as the block leaves them."""
        from filelock import FileLock

        try:
            folder = os.path.dirname(self.path)
            make_folder(folder, 0o700)
            # One lock for the folder, as `clear_temporaries` needs.
            with FileLock(_lock_file(folder)):
                rows = self._parsed(self._content())
                yield rows
                clear_temporaries(folder)
                # A file keeps its mode, which may be a group's by choice but never everyone's.
                old = plain_file(self.path)
                kept_bits = 0o600 if old and old.st_mode & stat.S_IRWXO else 0o770
                text = json.dumps({"format": _FORMAT, "tokens": rows}, indent=2)
                write_whole(self.path, [f"{text}\n".encode()], 0o600, kept_bits)
        except OSError as error:
            raise _failure("written", error) from error

    def _content(self) -> bytes:
        try:
            with open(self.path, "rb", buffering=0) as file:
                return file.readall()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise _failure("read", error) from error

    def _parsed(self, content: bytes) -> list[TokenRow]:
        if not content:
            return []
        try:
            stored = json.loads(content)
            rows: list[TokenRow] = stored["tokens"]
            if stored["format"] == _FORMAT and isinstance(rows, list) and all(map(_is_valid, rows)):
                return rows
        except (ValueError, KeyError, TypeError):
            pass
        detail = "The tokens file is damaged, or was not made by `docs-search token add`."
        raise DocsSearchError("storage_error", detail)


def _lock_file(folder: str) -> str:
    """Made here, since `FileLock(mode=...)` would also change the mode of a file that exists."""
    path = os.path.join(folder, _LOCK_FILE)
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    if not plain_file(path):
        detail = f"{path} is a link or a folder, where the tokens file's lock belongs. Remove it."
        raise DocsSearchError("storage_error", detail)
    return path


def _failure(verb: str, error: OSError) -> DocsSearchError:
    return DocsSearchError("storage_error", f"The tokens file cannot be {verb}: {error.strerror}.")


def _is_valid(row: TokenRow) -> bool:
    """A slip in a file edited by hand must not widen a token's rights."""
    limit = [] if row["workspaces"] is None else row["workspaces"]
    texts = [row["name"], row["sha256"], row["created"], *limit]
    typed = isinstance(row["read_only"], bool) and isinstance(limit, list)
    return typed and all(isinstance(text, str) for text in texts)


def _access(row: TokenRow) -> Access:
    limit = row["workspaces"]
    return Access(row["name"], row["read_only"], None if limit is None else frozenset(limit))
