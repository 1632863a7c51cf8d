"""The server's API as its clients see it, whatever carries the requests."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from .errors import NoAnswer, Refused
from .text import one_line, to_json

Json = dict[str, Any]

EVERY_WORKSPACE = "all"
# No workspace can have this name, so it is free to mean the default library.
DEFAULT_LIBRARY = "."
MAX_NOTE_BYTES = 10 * 2**20
# The longest reply or message: it holds one note, and JSON can spend six bytes on each byte.
MAX_MESSAGE_MIB = 64
MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 2**20
NOT_FOUND = "文档不存在"
# For servers that send no `code`. Agents' prompts match on the same texts.
_CODES = {NOT_FOUND: "not_found", "文件已存在": "exists"}


class ApiRequest(NamedTuple):
    endpoint: str
    """What follows /api/."""
    query: list[tuple[str, str]]
    body: bytes | None = None
    """None for a read."""
    content_type: str = "text/markdown; charset=utf-8"

    @classmethod
    def of(
        cls, endpoint: str, params: Mapping[str, object], body: bytes | Json | None = None
    ) -> "ApiRequest":
        """Leaves out None, "" and False. A list repeats its parameter, and True is sent as 1."""
        query = [
            (name, "1" if each is True else str(each))
            for name, value in params.items()
            for each in (value if isinstance(value, list | tuple) else [value])
            if each is not False and each not in (None, "")
            if (name, each) != ("ws", DEFAULT_LIBRARY)
        ]
        if isinstance(body, dict):
            return cls(endpoint, query, to_json(body).encode(), "application/json")
        return cls(endpoint, query, body)

    @property
    def method(self) -> str:
        return "GET" if self.body is None else "POST"

    @property
    def target(self) -> str:
        query = urlencode(self.query, quote_via=quote, errors="surrogateescape")
        return f"/api/{self.endpoint}?{query}" if query else f"/api/{self.endpoint}"


Send = Callable[[ApiRequest], Json]
"""Gives the reply to a request that succeeded, and raises a `Failure` for any other."""


class Abilities(NamedTuple):
    """What a server says about itself."""

    version: str | None
    features: frozenset[str]
    read_only: bool
    fixed: bool = False
    """The server is our own child or host, so it cannot be swapped for another while we run."""

    @classmethod
    def of(cls, stats: Json) -> "Abilities":
        listed = stats.get("features")
        features = frozenset(map(str, listed)) if isinstance(listed, list) else frozenset()
        return cls(stats.get("version"), features, stats.get("read_only") is True)


def refusal(reply: Json, status: int = 0, shown: Callable[[object], str] = one_line) -> Refused:
    """The failure that a reply with an `error` reports. `shown` makes its texts safe to print."""
    texts = {name: shown(reply[name]) for name in ("error", "code", "detail") if reply.get(name)}
    error = texts["error"]
    implied = "not_found" if status == HTTPStatus.NOT_FOUND else _CODES.get(error.split(":")[0], "")
    code = texts.get("code", implied)
    lines = [f"{error} [{code}]" if code else error, texts.get("detail")]
    return Refused("\n".join(filter(None, lines)), code, reply | texts, status)


def rows_of(reply: Json, key: str, needs: str = "path") -> list[Json]:
    """The list under `key`, each of whose rows has the text field `needs`."""
    rows = reply.get(key)
    if not isinstance(rows, list) or not all(
        isinstance(row, dict) and isinstance(row.get(needs), str) for row in rows
    ):
        raise off_contract(key)
    return rows


def off_contract(key: str) -> NoAnswer:
    return NoAnswer(
        f"The reply has no valid `{key}`. Check that --url names a docs-search server.",
        delivered=True,
    )


def send_write(send: Send, request: ApiRequest) -> Json:
    """Sends a write once. If no answer comes, says whether it can have happened."""
    try:
        reply = send(request)
        if reply.get("ok") is not True:
            raise off_contract("ok")
    except NoAnswer as failure:
        if not failure.delivered:
            raise NoAnswer(f"Nothing was changed. {failure}") from None
        raise NoAnswer(
            "The reply was lost, so the change may have happened. It was not sent again: "
            f"read the note before you repeat it.\n{failure}"
        ) from None
    return reply
