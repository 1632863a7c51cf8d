"""Public: the five tools over MCP's Streamable HTTP, for a server that hosts them itself.

The host does the routing, auth and `Origin` check, and hands each POST to `answer`. No state is
kept and no thread is started. The tools reach the host through `send`, in the caller's own thread.
"""

import base64
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple, Protocol

from .contract import Abilities, ApiRequest, Json, refusal
from .protocol import core
from .protocol.messages import (
    HEADER_MISMATCH,
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    Message,
    RpcError,
    decode,
    encode,
)
from .tools.toolbox import Toolbox

__all__ = ["ApiRequest", "HttpReply", "answer"]

# The one revision that has batches. It is also what a request with no version header speaks.
BATCH_VERSION = "2025-03-26"
MAX_BATCH = 32


class Headers(Protocol):
    def get(self, key: str, /) -> str | None:
        """A header's value, whatever the case of its name."""


class HttpReply(NamedTuple):
    status: int
    body: bytes
    """JSON, or nothing with the status 202."""


def answer(
    body: bytes,
    headers: Headers,
    send: Callable[[ApiRequest], Json],
    *,
    features: Iterable[str],
    read_only: bool = False,
    workspace: str | None = None,
    also: Sequence[str] = (),
) -> HttpReply:
    """Answers one POST. `send` runs an API request and gives its JSON, even if that is an error."""
    abilities = Abilities(None, frozenset(features), read_only, fixed=True)
    exchange = _Exchange(Toolbox(abilities, workspace or None, tuple(also)), headers, send)
    try:
        status, reply = exchange.answer(decode(body))
    except RpcError as error:
        status, reply = HTTPStatus.BAD_REQUEST, error.reply()
    return HttpReply(status, encode(reply)) if reply else HttpReply(HTTPStatus.ACCEPTED, b"")


class _Exchange:
    def __init__(self, toolbox: Toolbox, headers: Headers, send: Callable[[ApiRequest], Json]):
        self._toolbox = toolbox
        self._headers = headers
        self._host = send
        self._version = headers.get("MCP-Protocol-Version") or BATCH_VERSION

    def answer(self, message: object) -> tuple[HTTPStatus, Message | list[Message] | None]:
        if not (message and isinstance(message, list)):
            return self._answer_one(message)
        if self._version != BATCH_VERSION or len(message) > MAX_BATCH:
            limits = f"needs MCP {BATCH_VERSION}, and holds at most {MAX_BATCH} messages"
            raise RpcError(INVALID_REQUEST, f"A batch {limits}")
        answers = map(self._answer_one, message)
        return HTTPStatus.OK, [reply for _, reply in answers if reply]

    def _answer_one(self, message: object) -> tuple[HTTPStatus, Message | None]:
        try:
            request = core.read_request(message)
            self._check(request)
        except RpcError as error:
            return HTTPStatus.BAD_REQUEST, error.reply(message)
        if request is None:
            return HTTPStatus.ACCEPTED, None
        try:
            if request.method == "tools/call":
                return HTTPStatus.OK, core.call_tool(
                    request, self._toolbox, self._send, self._product()
                )
            return HTTPStatus.OK, core.describe(request, self._toolbox)
        except RpcError as error:
            # In the older revisions a 404 would tell the client that its session has ended.
            unknown = request.stateless and error.code == METHOD_NOT_FOUND
            return HTTPStatus.NOT_FOUND if unknown else HTTPStatus.OK, error.reply(message)

    def _check(self, request: core.Request | None) -> None:
        if request and request.method == "initialize":
            return  # It is what settles the version.
        if request and (request.stateless or self._version in core.STATELESS_VERSIONS):
            if isinstance(request.version, str):
                self._match("MCP-Protocol-Version", request.version)
            core.check_meta(request)
            self._match("Mcp-Method", request.method)
            if request.method == "tools/call":
                self._match("Mcp-Name", request.params.get("name"))
        elif self._version not in (*core.HANDSHAKE_VERSIONS, *core.STATELESS_VERSIONS):
            raise core.unsupported_version(self._version)

    def _match(self, header: str, in_body: object) -> None:
        """Gateways act on these headers, so they must say what the body does."""
        value = self._headers.get(header)
        if value and (encoded := re.fullmatch(r"=\?base64\?(.*)\?=", value)):
            with suppress(ValueError):
                value = base64.b64decode(encoded[1], validate=True).decode()
        if value != in_body:
            raise RpcError(HEADER_MISMATCH, f"The {header} header must be there and match the body")

    def _send(self, request: ApiRequest) -> Json:
        reply = self._host(request)
        if reply.get("error"):
            raise refusal(reply)
        return reply

    def _product(self) -> str:
        """With no session to remember its name, an older client is known only by this header."""
        return core.agent_label(re.split("[/ ]", self._headers.get("User-Agent") or "")[0])
