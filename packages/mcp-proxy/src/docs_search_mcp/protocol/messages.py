"""JSON-RPC's replies and error codes."""

from typing import Any

Message = dict[str, Any]

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
UNSUPPORTED_VERSION = -32022


class RpcError(Exception):
    def __init__(self, code: int, message: str, data: Message | None = None) -> None:
        super().__init__(message)
        self._error = {"code": code, "message": message} | ({"data": data} if data else {})

    def reply(self, request_id: object = None) -> Message:
        # MCP has no null ids: one that could not be read is left out.
        addressed = {"id": request_id} if is_id(request_id) else {}
        return {"jsonrpc": "2.0", **addressed, "error": self._error}


def is_id(value: object) -> bool:
    return type(value) in (str, int)
