"""The ways in which a check, or the whole run, ends without a pass."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docs_search_contract.reply import Reply

EXIT_RULE_FAILED = 1
EXIT_CANNOT_RUN = 2


class CannotRun(Exception):
    """The flags are wrong, or no usable server is at the URL."""


class Broken(AssertionError):
    """The server breaks the rule under test, as `reply` shows."""

    def __init__(self, expected: str, reply: Reply) -> None:
        super().__init__(expected)
        self.reply = reply


class NotSupported(Exception):
    """The server lacks something that the contract leaves optional."""


class NotRun(Exception):
    """This run cannot tell whether the server keeps the rule."""
