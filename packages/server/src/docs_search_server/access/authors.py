"""Names the author of a change."""

import getpass
import os
import sys
from contextlib import suppress
from functools import cache

from ..models import PROCESS_USER, Author, Scope

_MAX_AGENT_CHARS = 80


def author_of(scope: Scope) -> Author:
    """A caller without a name is this process's own user, as on the command line."""
    name = _login_name() if scope.access.name == PROCESS_USER else scope.access.name
    return Author(_one_line(name), _one_line(scope.agent)[:_MAX_AGENT_CHARS])


@cache
def _login_name() -> str:
    with suppress(KeyError, OSError, ImportError):
        return getpass.getuser()
    # A container's user often has only a number.
    return "anonymous" if sys.platform == "win32" else f"user-{os.getuid()}"


def _one_line(text: str) -> str:
    """A label that a client chooses must not pass for another line of a listing."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
