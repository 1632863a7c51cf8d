"""The `docs-search` command: runs one command, prints its answer, and picks the exit code."""

import errno
import gc
import json
import os
import sys
from argparse import Namespace
from collections.abc import Mapping
from typing import NoReturn

from ..errors import DocsSearchError
from ..terminal import Screen, complain, exit_code, inert, use_utf8
from .arguments import PROGRAM, parse
from .render import Answer, failure


def main() -> NoReturn:
    # Collecting and then freeing a big library's catalog would be a tenth of a search's time.
    gc.set_threshold(200_000)
    use_utf8()
    code = _answer(parse(sys.argv[1:]))
    os._exit(code)  # the library is closed and the output flushed


def _answer(given: Namespace) -> int:
    try:
        answer = _run(given)
        _print(_as_json(answer.reply) if given.json else answer.text)
    except DocsSearchError as error:
        if given.json:
            print(_as_json(error.reply()), end="", file=sys.stderr, flush=True)
        else:
            complain(PROGRAM, *failure(error, given))
        return exit_code(error)
    except KeyboardInterrupt:
        return 130
    return 0


def _run(given: Namespace) -> Answer:
    # Imported here, so that each kind of command loads only what it needs.
    if given.command == "token":
        from . import access

        return access.run(given)
    from . import documents

    return documents.run(given, Screen())


def _as_json(reply: Mapping[str, object]) -> str:
    return inert(json.dumps(reply, ensure_ascii=False)) + "\n"


def _print(text: str) -> None:
    try:
        print(text, end="", flush=True)
    except OSError as error:
        # The reader has all that it wants, as with `| head`. Windows says EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            detail = f"Cannot write the output: {error.strerror}."
            raise DocsSearchError("storage_error", detail) from error
