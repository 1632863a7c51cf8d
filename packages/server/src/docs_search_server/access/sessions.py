"""Remembers who has signed in, for every process of a server and across restarts.

A session is an empty file, and the browser holds a ticket for it: the holder's name and a random
key. The file's name is a hash of the holder's name, and then a hash, under that key, of the
credential and the client. So a ticket stops working when its credential is revoked, and neither a
ticket nor a file tells anything of a secret.
"""

import hmac
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from ..errors import storage_errors
from ..models import Access
from ..storage.files import make_folder, sync_folder
from .credentials import Credentials, Grant
from .tokens import digest

LIFETIME_SECONDS = 30 * 24 * 60 * 60
# Past this many sessions of one holder, the oldest ends.
MAX_SESSIONS = 100

_FILE_NAME = re.compile(r"(?P<holder>[0-9a-f]{64})\.[0-9a-f]{64}")


class _Candidate(NamedTuple):
    """The rights that a ticket gives if this file exists."""

    access: Access
    file: str


class Sessions:
    """`client` is any text that must be the same whenever the ticket is shown."""

    def __init__(self, home: str, credentials: Credentials) -> None:
        self._folder = os.path.join(home, "sign-ins")
        self._credentials = credentials

    def begin(self, grant: Grant, client: str) -> str:
        """Returns the ticket."""
        key = secrets.token_urlsafe()
        with storage_errors():
            make_folder(self._folder, 0o700)
            self._make_room(_holder(grant))
            os.close(os.open(self._file(grant, key, client), os.O_CREAT | os.O_EXCL, 0o600))
        return f"{key}.{quote(grant.access.name)}"

    def find(self, ticket: str, client: str) -> Access | None:
        for access, file in self._candidates(ticket, client):
            with suppress(OSError):
                if _is_current(os.stat(file).st_mtime):
                    return access
        return None

    def end(self, ticket: str, client: str) -> None:
        for _, file in self._candidates(ticket, client):
            with storage_errors(), suppress(FileNotFoundError):
                os.unlink(file)
                sync_folder(self._folder)

    def _candidates(self, ticket: str, client: str) -> Iterator[_Candidate]:
        """There can be two, since a named token may have the name of the server's user."""
        key, _, name = ticket.partition(".")
        for grant in self._credentials.grants():
            if quote(grant.access.name) == name:
                yield _Candidate(grant.access, self._file(grant, key, client))

    def _file(self, grant: Grant, key: str, client: str) -> str:
        proof = hmac.digest(key.encode(), f"{grant.digest} {client}".encode(), "sha256")
        return os.path.join(self._folder, f"{_holder(grant)}.{proof.hex()}")

    def _make_room(self, holder: str) -> None:
        """Removes the sessions that have expired, and the holder's oldest until one more fits."""
        held = []
        for name in os.listdir(self._folder):
            if ours := _FILE_NAME.fullmatch(name):
                file = os.path.join(self._folder, name)
                with suppress(FileNotFoundError):  # Another process may be doing the same.
                    if not _is_current(began := os.lstat(file).st_mtime):
                        os.unlink(file)
                    elif ours["holder"] == holder:
                        held.append((began, file))
        for _, file in sorted(held, reverse=True)[MAX_SESSIONS - 1 :]:
            with suppress(FileNotFoundError):
                os.unlink(file)


def _holder(grant: Grant) -> str:
    return digest(grant.access.name.encode())


def _is_current(began: float) -> bool:
    return time.time() - began < LIFETIME_SECONDS
