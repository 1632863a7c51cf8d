"""Reads an HTTP response as the contract's JSON, or says what it is instead."""

import json
import re
from typing import Any, NamedTuple

from ..errors import NoAnswer, Refused
from .route import Route

Json = dict[str, Any]

# The largest document is 10 MiB, and JSON can spend six bytes on one.
MAX_REPLY_BYTES = 64 * 2**20
NOT_FOUND = "文档不存在"
PROXY_LOGIN = (
    "The proxy wants a valid user name and password{status}. "
    "Give SCHEME://USER:PASSWORD@HOST:PORT, with special characters percent-encoded, "
    "as --proxy or in a --proxy-file."
)
# For servers that send no `code`. Agents' prompts match on the same texts.
CODES = {NOT_FOUND: "not_found", "文件已存在": "exists"}


class Response(NamedTuple):
    status: int
    location: str
    body: bytes


def read_reply(response: Response, route: Route, endpoint: str) -> Json:
    status = response.status
    try:
        reply = json.loads(response.body.decode("utf-8"))
    except (ValueError, RecursionError):
        reply = None
    if status == 401:
        raise Refused(_unauthorized(route), "unauthorized", {})
    if status == 407:
        raise NoAnswer(PROXY_LOGIN.format(status=" (HTTP 407)"))
    if 300 <= status < 400:
        # A login page's address can carry a ticket.
        target = re.sub(r"(?<=//)[^/]*@|[?#].*", "", response.location)
        raise NoAnswer(
            f"{route.server} redirects (HTTP {status}) to {route.quote_peer(target)}. Redirects "
            "are not followed, so credentials stay put. If that is the server, give it as --url."
        )
    if status in (502, 503, 504):
        raise NoAnswer(
            f"{route.server} is unavailable: a gateway or proxy answered HTTP {status}. "
            "Check that the server behind it is running.",
            delivered=True,
            transient=True,
        )
    error = reply.get("error") if isinstance(reply, dict) else None
    if endpoint in ("upload", "delete") and _takes_no_writes(status, endpoint, error):
        raise Refused(
            f"This server is read-only: it does not accept /api/{endpoint} (HTTP {status}). "
            "Nothing was changed.",
            "read_only",
            {},
        )
    if error:
        raise _refusal(reply, status, route)
    if status in (413, 414, 431):
        raise NoAnswer(
            f"The request is too large for the server or a gateway (HTTP {status}). Send less."
        )
    if not isinstance(reply, dict) or status >= 400:
        kind = "an error with no cause" if isinstance(reply, dict) else "not a JSON object"
        raise NoAnswer(
            f"The reply from {route.server} (HTTP {status}) is {kind}. It may come from a login "
            "page, a proxy or another service: check --url, its path prefix and --proxy.",
            delivered=not 400 <= status < 500,
        )
    return reply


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


def _takes_no_writes(status: int, endpoint: str, error: object) -> bool:
    # A 404 with an error from delete is about the document, not the route.
    return status in (405, 501) or (status == 404 and (endpoint == "upload" or not error))


def _unauthorized(route: Route) -> str:
    if route.credentials is None:
        problem = "needs credentials. Pass --token-file, or --user and --password-file"
    else:
        problem = (
            f"refused the {route.credentials.scheme} credentials. They are wrong or revoked: "
            "get new ones from whoever runs it, then restart the agent"
        )
    return f"Authentication failed (HTTP 401 unauthorized): {route.server} {problem}."


def _refusal(reply: Json, status: int, route: Route) -> Refused:
    error = route.quote_peer(reply["error"])
    implied = "not_found" if status == 404 else CODES.get(error.partition(":")[0], "")
    code = route.quote_peer(reply.get("code") or implied)
    detail = f"\n{route.quote_peer(reply['detail'])}" if reply.get("detail") else ""
    return Refused(error + (f" [{code}]" if code else "") + detail, code, reply)
