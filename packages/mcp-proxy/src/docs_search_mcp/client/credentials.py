"""Builds Authorization headers, and remembers which strings must never be shown."""

from binascii import b2a_base64
from typing import NamedTuple

from ..errors import UsageError


class Credentials(NamedTuple):
    scheme: str
    value: str
    """What follows the scheme, one character for each byte on the wire."""
    secret: str

    @property
    def header(self) -> str:
        return f"{self.scheme} {self.value}"


def bearer(token: str) -> Credentials:
    token = token.strip()
    if not token:
        raise UsageError("The token is empty. Give one, or leave it out for an open server.")
    if any(character < " " for character in token):
        raise UsageError("The token holds a line break or a control character. Give one line.")
    return Credentials("Bearer", _utf8(token).decode("latin-1"), token)


def basic(user: str, password: str) -> Credentials:
    if ":" in user:
        raise UsageError("A Basic user name cannot hold a colon.")
    pair = b2a_base64(_utf8(f"{user}:{password}"), newline=False)
    return Credentials("Basic", pair.decode("ascii"), password)


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
