"""The secrets that a server accepts, and the rights that each one gives."""

import hmac
from collections.abc import Iterator
from typing import NamedTuple

from ..models import Access
from .tokens import TokenFile, digest


class Grant(NamedTuple):
    """The rights of one secret. `digest` stands for that secret, and changes with it."""

    digest: str
    access: Access


class Credentials(NamedTuple):
    """A single token or a user with a password, and named tokens. With none, there is no auth."""

    token: str | None = None
    user: str | None = None
    password: str | None = None
    named: TokenFile | None = None
    # What the single token gives. Its name is the author of that token's changes.
    token_access: Access = Access("token")

    @property
    def required(self) -> bool:
        return self.takes_tokens or self.user is not None

    @property
    def takes_tokens(self) -> bool:
        return self.token is not None or self.named is not None

    def for_token(self, secret: bytes) -> Grant | None:
        given = digest(secret)
        if (single := self._single_token()) and hmac.compare_digest(given, single.digest):
            return single
        if self.named and (access := self.named.grants().get(given)):
            return Grant(given, access)
        return None

    def for_password(self, user: str, password: str) -> Grant | None:
        """A token serves as the password of any user name."""
        given = digest(_encoded(f"{user}:{password}"))
        if (own := self._own_user()) and hmac.compare_digest(given, own.digest):
            return own
        return self.for_token(_encoded(password))

    def grants(self) -> Iterator[Grant]:
        """All that hold now. The tokens file comes last, so that its damage stops no other."""
        yield from filter(None, (self._single_token(), self._own_user()))
        if self.named:
            yield from map(Grant._make, self.named.grants().items())

    def _single_token(self) -> Grant | None:
        if self.token is None:
            return None
        return Grant(digest(_encoded(self.token)), self.token_access)

    def _own_user(self) -> Grant | None:
        if self.user is None:
            return None
        return Grant(digest(_encoded(f"{self.user}:{self.password}")), Access(self.user))


def _encoded(text: str) -> bytes:
    # A flag's bytes that are not UTF-8 reach Python as surrogates.
    return text.encode(errors="surrogateescape")
