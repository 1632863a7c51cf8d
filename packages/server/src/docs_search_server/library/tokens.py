"""Named tokens, kept hashed in one JSON file.

Format 1: `{"format": 1, "tokens": [{name, sha256, read_only, workspaces, created}]}`, where
`workspaces` is null for no limit, and "" in it is the default library.
"""

import hashlib
import json
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

from ..errors import DocsSearchError, storage_errors
from ..models import Access
from .files import make_folder, write_whole
from .names import workspace_name
from .replies import iso

_FORMAT = 1


class TokenRow(TypedDict):
    name: str
    sha256: str
    read_only: bool
    workspaces: list[str] | None
    created: str


def digest(secret: bytes) -> str:
    # Tokens are 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret).hexdigest()


class TokenFile:
    def __init__(self, path: str) -> None:
        self.path = os.path.realpath(os.path.expanduser(path))
        self._cached: tuple[bytes, dict[str, Access]] = (b"", {})

    def access(self, secret: bytes) -> Access | None:
        """Reads the file each time, so a revoked token fails on its next request."""
        content, known = self._content(), self._cached
        if content != known[0]:
            known = self._cached = content, {r["sha256"]: _access(r) for r in self._parsed(content)}
        return known[1].get(digest(secret))

    def rows(self) -> list[TokenRow]:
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
        from filelock import FileLock

        with storage_errors():
            make_folder(os.path.dirname(self.path), 0o700)
            with FileLock(f"{self.path}.lock", mode=0o600):
                rows = self.rows()
                yield rows
                text = json.dumps({"format": _FORMAT, "tokens": rows}, indent=2)
                write_whole(self.path, [f"{text}\n".encode()], 0o600)

    def _content(self) -> bytes:
        with storage_errors():
            try:
                with open(self.path, "rb") as file:
                    return file.read()
            except FileNotFoundError:
                return b""

    def _parsed(self, content: bytes) -> list[TokenRow]:
        if not content:
            return []
        try:
            stored = json.loads(content)
            rows: list[TokenRow] = stored["tokens"]
            if stored["format"] == _FORMAT and all(row["sha256"] and _access(row) for row in rows):
                return rows
        except (ValueError, KeyError, TypeError):
            pass
        detail = "The tokens file is damaged, or was not made by `docs-search token add`."
        raise DocsSearchError("storage_error", detail)


def _access(row: TokenRow) -> Access:
    limit = row["workspaces"]
    return Access(row["name"], row["read_only"], None if limit is None else frozenset(limit))
