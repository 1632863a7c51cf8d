"""Answers MCP requests, in the revisions that start with `initialize` and in the stateless one."""

import threading
from collections.abc import Callable

from .. import __version__
from ..deadline import Deadline, Watchdog
from ..text import one_line
from ..tools.catalog import TOOLS, Tool
from ..tools.toolbox import Toolbox
from .messages import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    UNSUPPORTED_VERSION,
    Message,
    RpcError,
    is_id,
)
from .workers import Workers

HANDSHAKE_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
STATELESS_VERSIONS = ("2026-07-28",)
META = "io.modelcontextprotocol/"
SERVER_INFO = {"name": "docs-search", "version": __version__}
# The tool list depends on the server and the credentials, and costs nothing to ask for again.
UNCACHED = {"ttlMs": 0, "cacheScope": "private"}
# Each costs about a megabyte over TLS.
PARALLEL_READS = 8

Respond = Callable[[Message | None], None]
"""Called exactly once for each message, with None if it gets no reply."""


class Call:
    """A tool call that has not been answered yet."""

    def __init__(self, tool: Tool, arguments: Message, deadline: Deadline) -> None:
        self.tool, self.arguments, self.deadline = tool, arguments, deadline
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True
        # A write under way is left to finish: some servers would store half of it.
        if self.tool.read_only:
            self.deadline.expire()


class Session:
    def __init__(self, toolbox: Toolbox, watchdog: Watchdog) -> None:
        self._toolbox = toolbox
        self._watchdog = watchdog
        self._calls: dict[object, Call] = {}
        self._readers = Workers(PARALLEL_READS)
        # One at a time, so that an agent's appends land in the order that it sent them.
        self._writer = Workers(1)

    def handle(self, message: object, respond: Respond) -> None:
        if not isinstance(message, dict):
            respond(RpcError(INVALID_REQUEST, "A message must be a JSON object").reply())
            return
        try:
            self._dispatch(message, respond)
        except RpcError as error:
            respond(error.reply(message.get("id")))

    def drain(self) -> None:
        self._readers.drain()
        self._writer.drain()

    def _dispatch(self, message: Message, respond: Respond) -> None:
        method, params = message.get("method"), message.get("params")
        if method is None and ("result" in message or "error" in message):
            respond(None)  # Answering a reply could start a loop.
            return
        if message.get("jsonrpc") != "2.0" or not isinstance(method, str):
            raise RpcError(INVALID_REQUEST, 'A request needs "jsonrpc": "2.0" and a method')
        if "id" not in message:
            if method == "notifications/cancelled" and isinstance(params, dict):
                self._cancel(params.get("requestId"))
            respond(None)
            return
        request_id = message["id"]
        if not is_id(request_id) or request_id in self._calls:
            raise RpcError(INVALID_REQUEST, "An id must be a string or an integer not in use")
        params = _object(params, "params")
        stateless = _is_stateless(method, params)
        if method == "tools/call":
            self._start(request_id, params, stateless, respond)
            return
        respond(_success(request_id, self._describe(method, params, stateless), stateless))
        if method == "tools/list":
            # The agent is now ready, and its model will think for a while before the first call.
            threading.Thread(target=self._toolbox.warm_up, daemon=True).start()

    def _describe(self, method: str, params: Message, stateless: bool) -> Message:
        about = {"capabilities": {"tools": {}}, "instructions": self._toolbox.instructions}
        if method == "tools/list":
            return {"tools": self._toolbox.schemas, **(UNCACHED if stateless else {})}
        if method == "server/discover":
            return {"supportedVersions": STATELESS_VERSIONS, **about, **UNCACHED}
        if method == "initialize":
            wanted = params.get("protocolVersion")
            version = wanted if wanted in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[0]
            return {"protocolVersion": version, "serverInfo": SERVER_INFO, **about}
        if method == "ping" and not stateless:
            return {}
        raise RpcError(METHOD_NOT_FOUND, f"Unknown method: {one_line(method, 100)}")

    def _start(
        self, request_id: object, params: Message, stateless: bool, respond: Respond
    ) -> None:
        name = params.get("name")
        if not isinstance(name, str) or name not in TOOLS:
            raise RpcError(
                INVALID_PARAMS, f"Unknown tool: {one_line(name, 100)}. Use {', '.join(TOOLS)}"
            )
        arguments = _object(params.get("arguments"), "arguments")
        call = self._calls[request_id] = Call(TOOLS[name], arguments, self._watchdog.start())
        workers = self._readers if call.tool.read_only else self._writer
        workers.submit(lambda: respond(self._finish(request_id, call, stateless)))

    def _finish(self, request_id: object, call: Call, stateless: bool) -> Message | None:
        reply = None
        try:
            if not call.cancelled:
                result = self._toolbox.call(call.tool, call.arguments, call.deadline)
                reply = _success(request_id, result, stateless)
        except Exception as error:
            import traceback  # Slow to import.

            # Only the frames: an exception's own text could quote a header.
            traceback.print_tb(error.__traceback__)
            fault = f"Internal error in docs-search-mcp ({type(error).__name__})"
            reply = RpcError(INTERNAL_ERROR, fault).reply(request_id)
        self._watchdog.finish(call.deadline)
        del self._calls[request_id]
        return None if call.cancelled else reply

    def _cancel(self, request_id: object) -> None:
        if is_id(request_id) and (call := self._calls.get(request_id)):
            call.cancel()


def _object(value: object, name: str) -> Message:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise RpcError(INVALID_PARAMS, f"{name} must be an object")
    return value


def _is_stateless(method: str, params: Message) -> bool:
    """Each request tells its own era. `_meta` alone does not: older clients send that too."""
    meta = _object(params.get("_meta"), "_meta")
    version = meta.get(META + "protocolVersion")
    if method == "initialize" or (version is None and method != "server/discover"):
        return False
    if isinstance(version, str) and version not in STATELESS_VERSIONS:
        data = {"supported": STATELESS_VERSIONS, "requested": one_line(version, 100)}
        raise RpcError(UNSUPPORTED_VERSION, "Unsupported protocol version", data)
    if not isinstance(version, str) or not isinstance(meta.get(META + "clientCapabilities"), dict):
        raise RpcError(
            INVALID_PARAMS, f"_meta needs {META}protocolVersion and {META}clientCapabilities"
        )
    return True


def _success(request_id: object, result: Message, stateless: bool) -> Message:
    if stateless:
        result = {**result, "resultType": "complete", "_meta": {META + "serverInfo": SERVER_INFO}}
    return {"jsonrpc": "2.0", "id": request_id, "result": result}
