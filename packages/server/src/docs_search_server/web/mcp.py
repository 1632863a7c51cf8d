"""Serves the proxy's five tools at /mcp, as the caller.

A tool's requests go straight to the API's views in the caller's own thread. They take no second
place among the running requests, so a server full of MCP calls does not wait on itself.
"""

from functools import partial
from io import BytesIO
from typing import Any

import orjson
from flask import Blueprint, Response, current_app, request
from werkzeug.exceptions import UnsupportedMediaType

from ..errors import DocsSearchError
from ..models import Access
from ..proxy_package import ApiCall, answer_mcp
from .context import MCP_PATH, current_call, library, scope, texts
from .failures import explained

mcp = Blueprint("mcp", __name__)

# With no charset, since some clients compare the whole header.
_JSON = "application/json"


@mcp.post(MCP_PATH)
def answer() -> Response:
    # A mistyped `ws`, if ignored, would send an agent's notes to the wrong library.
    if request.args.keys() - {"ws", "also"}:
        raise DocsSearchError("bad_parameter", "The address takes only ws=NAME and also=NAME.")
    if request.mimetype != _JSON:
        raise UnsupportedMediaType(f"Send the message with Content-Type: {_JSON}.")
    caller = scope()
    status, body = answer_mcp(
        request.get_data(),
        request.headers,
        partial(_call_api, caller.access),
        features=library().features,
        read_only=caller.access.read_only,
        workspace=caller.workspace,
        also=texts("also"),
    )
    return Response(body, status, content_type=_JSON)


def _call_api(access: Access, call: ApiCall) -> dict[str, Any]:
    """The reply's JSON, be it a success or a failure. The gate has admitted the caller already."""
    path, _, query = call.target.partition("?")
    body = call.body or b""
    environ = {
        "REQUEST_METHOD": call.method,
        "PATH_INFO": path,
        "QUERY_STRING": query,
        "CONTENT_TYPE": call.content_type,
        "CONTENT_LENGTH": str(len(body)),
        "HTTP_HOST": "localhost",
        "wsgi.url_scheme": "http",
        "wsgi.input": BytesIO(body),
    }
    with current_app.request_context(environ):
        current_call().access = access
        try:
            response = current_app.make_response(current_app.dispatch_request())
        except Exception as error:
            return explained(error).reply()
    reply: dict[str, Any] = orjson.loads(response.get_data())
    return reply
