"""What every view needs from a request, and the one way to reply with JSON."""

import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, cast
from wsgiref.types import WSGIEnvironment

import orjson
from flask import Request, Response, current_app, request

from ..library.library import Library
from ..models import Access, Scope
from .options import Options

if TYPE_CHECKING:
    from werkzeug.local import LocalProxy

JSON = "application/json; charset=utf-8"
MCP_PATH = "/mcp"
# Beyond any count or line, and small enough for native code.
_LARGEST_NUMBER = 10**9


class Call(Request):
    """A request, with what the server has found out about it."""

    # It stays None on a public route, and for a caller who is refused.
    access: Access | None = None
    signed_in_by_cookie = False
    _parameters: dict[str, str] | None = None

    def __init__(self, environ: WSGIEnvironment) -> None:
        self.started = time.perf_counter()
        super().__init__(environ)

    def text(self, name: str) -> str:
        """The first value. `args.get` would make an exception for each name that is absent."""
        if self._parameters is None:
            self._parameters = self.args.to_dict()
        return self._parameters.get(name, "")

    def texts(self, name: str) -> list[str]:
        return self.args.getlist(name) if name in self.args else []


class _JsonReply(Response):
    def get_wsgi_response(
        self, environ: WSGIEnvironment
    ) -> tuple[Iterable[bytes], str, list[tuple[str, str]]]:
        """It is whole and has its length, so Werkzeug has nothing to correct or to close."""
        body = [] if environ["REQUEST_METHOD"] == "HEAD" else cast(list[bytes], self.response)
        return body, self.status, list(self.headers)


def current_call() -> Call:
    """Flask's `request` is a proxy, which looks this up again for every attribute."""
    return cast("LocalProxy[Call]", request)._get_current_object()


def library() -> Library:
    return cast(Library, current_app.extensions["library"])


def options() -> Options:
    return cast(Options, current_app.extensions["options"])


def signed_in_by_cookie() -> bool:
    """Whether signing out can end this caller's access, as it cannot with Bearer or Basic."""
    return current_call().signed_in_by_cookie


def scope() -> Scope:
    call = current_call()
    if call.access is None:
        raise RuntimeError("A public route has asked for a library.")
    # Spaces alone stay, to be refused as a name rather than taken for the default library.
    workspace = call.text("ws")
    return Scope(workspace.strip(" ") or workspace, call.access)


def text(name: str) -> str:
    return current_call().text(name)


def texts(name: str) -> list[str]:
    return current_call().texts(name)


def number(name: str) -> int | None:
    """None for what is not a number, as 1.5.0 ignored that. All negative numbers mean the same."""
    try:
        return min(max(int(given), -1), _LARGEST_NUMBER) if (given := text(name)) else None
    except ValueError:
        return None


def reply(body: Mapping[str, object], status: int = 200) -> Response:
    return _JsonReply(orjson.dumps(body), status, content_type=JSON)
