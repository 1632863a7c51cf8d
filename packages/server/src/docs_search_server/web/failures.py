"""Turns an exception into a reply: JSON for programs, and a page for a browser that was refused."""

import logging
from html import escape
from http import HTTPStatus

from flask import Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from ..access.credentials import Credentials
from ..errors import DocsSearchError, internal
from .context import MCP_PATH, options, reply
from .guards import is_from_own_page

log = logging.getLogger(__name__)

_REALM = 'realm="docs-search"'
_INVALID_REQUEST, _INTERNAL_ERROR = -32600, -32603  # From JSON-RPC 2.0.
# The gate's refusals and a wrong method read the same on every route, /mcp too.
_BEFORE_MCP = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.METHOD_NOT_ALLOWED)
_PAGE = """<!doctype html>
<html lang="{language}">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>docs-search</title>
<style>
  body {{ font: 1rem/1.6 system-ui; max-width: 36rem; margin: 15vh auto; padding: 1rem }}
</style>
<h1>docs-search</h1>
<p>{cause}</p>
</html>
"""
_PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
# The keys are the languages that the page of a refusal comes in.
_SIGN_IN = {"en": '<a href="{}">Sign in</a> to see this.', "zh": '请先<a href="{}">登录</a>。'}
# The other refusals that a browser gets as a page. In English, it shows the error's own detail.
_IN_CHINESE = {
    "foreign_host": "未启用认证时，此服务器只接受 localhost 地址。请在启动时配置令牌。",
    "foreign_user": "未启用认证时，此服务器只响应启动它的用户。"
    "请用 --tokens 启动并为每位用户发放令牌，或用 --no-auth 允许本机的所有用户访问。",
}


def unauthorized(credentials: Credentials) -> DocsSearchError:
    """`methods` tells the page which fields its form needs."""
    offered = {"token": credentials.takes_tokens, "password": credentials.user is not None}
    methods = [method for method, is_offered in offered.items() if is_offered]
    wanted = "the user and password (Basic)" if credentials.user else "a valid token (Bearer)"
    detail = f"Authentication failed. Send {wanted}."
    return DocsSearchError("unauthorized", detail, methods=methods)


def explained(error: Exception) -> DocsSearchError:
    """What the client is told. The server's own failures also go to the log, with their cause."""
    known = _known(error)
    if known.code == "internal":
        log.error("%s failed", request.endpoint, exc_info=error)
    elif _is_our_fault(known):
        log.error("%s failed: %s", request.endpoint, error.__cause__ or error)
    return known


def body_for(known: DocsSearchError, path: str) -> dict[str, object]:
    if path != MCP_PATH or known.status in _BEFORE_MCP:
        return known.reply()
    number = _INTERNAL_ERROR if _is_our_fault(known) else _INVALID_REQUEST
    error = {"code": number, "message": known.detail}
    return {**known.reply(), "jsonrpc": "2.0", "id": None, "error": error}


def respond(error: Exception) -> Response:
    known = explained(error)
    is_refusal = known.code == "unauthorized" or known.code in _IN_CHINESE
    if is_refusal and _wants_a_page():
        response = _page(known)
    else:
        response = reply(body_for(known, request.path), known.status)
    if known.code == "unauthorized":
        response.headers.setlist("WWW-Authenticate", _challenges())
    if isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or ())
    return response


def _is_our_fault(known: DocsSearchError) -> bool:
    return known.status >= HTTPStatus.INTERNAL_SERVER_ERROR


def _known(error: Exception) -> DocsSearchError:
    if isinstance(error, DocsSearchError):
        return error
    if not isinstance(error, HTTPException):
        return internal()
    if isinstance(error, NotFound):
        return DocsSearchError("no_route", "There is no such route. /openapi.json lists them.")
    if isinstance(error, MethodNotAllowed):
        advice = "Use GET to read, and POST to write."
        if request.path == MCP_PATH:
            advice = "This address is for MCP clients, which POST to it. It has no event stream."
        return DocsSearchError("method_not_allowed", advice)
    invalid = DocsSearchError("bad_request", f"The request is not valid: {error.description}")
    invalid.status = error.code or invalid.status
    return invalid


def _challenges() -> list[str]:
    # A Basic challenge would open the browser's own prompt over our form, or over another site.
    is_our_page = request.blueprint in ("page", "sign_in") or "X-Requested-With" in request.headers
    if is_our_page or not is_from_own_page():
        return [f"Cookie {_REALM}"]
    basic = f'Basic {_REALM}, charset="UTF-8"'
    return [f"Bearer {_REALM}", basic] if options().credentials.takes_tokens else [basic]


def _wants_a_page() -> bool:
    """The API answers in JSON whoever asks, as the contract says."""
    is_api = request.path.startswith("/api/")
    return request.method == "GET" and not is_api and request.accept_mimetypes.best == "text/html"


def _page(refusal: DocsSearchError) -> Response:
    language = request.accept_languages.best_match(_SIGN_IN) or "en"
    if refusal.code == "unauthorized":
        # The link is relative, since a proxy may have put a prefix in front.
        cause = _SIGN_IN[language].format("../" * (request.path.count("/") - 1) or "./")
    else:
        cause = escape(_IN_CHINESE[refusal.code] if language == "zh" else refusal.detail)
    headers = {"Content-Security-Policy": _PAGE_POLICY}
    return Response(_PAGE.format(language=language, cause=cause), refusal.status, headers)
