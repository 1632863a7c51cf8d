"""Signing in from the page, and the cookie that keeps a sign-in.

A browser sends a cookie to every port of its host, and with requests that those ports' pages make.
So ours counts only in a request of our own page, and only from the client that it was given to.
"""

import re
from contextlib import suppress
from typing import NamedTuple, cast

import orjson
from flask import Blueprint, Response, current_app, request

from ..access.sessions import LIFETIME_SECONDS, Sessions
from ..errors import DocsSearchError
from ..models import Access
from . import guards
from .context import current_call, options, reply
from .failures import unauthorized
from .peers import PEER_USER

# The routes lie beside the page itself. A cookie that names no path then gets the page's, whatever
# prefix a proxy has put in front.
sign_in = Blueprint("sign_in", __name__)

# Browsers take a cookie with this prefix only over TLS.
_SECURE = "__Secure-"


class _Presented(NamedTuple):
    """A cookie's ticket, and the client that it must have been given to."""

    ticket: str
    client: str


@sign_in.before_request
def only_from_our_page() -> None:
    if not guards.is_from_own_page():
        raise DocsSearchError("foreign_origin", "Only this server's own page can sign in or out.")


@sign_in.post("/sign-in")
def begin() -> Response:
    credentials = options().credentials
    if not credentials.required:
        raise DocsSearchError("bad_parameter", "This server has no auth, so no sign-in is needed.")
    user, secret = _user_and_secret()
    # A token that was pasted often ends in a space or a line break.
    grant = credentials.for_password(user, secret) or credentials.for_token(secret.strip().encode())
    if grant is None:
        raise unauthorized(credentials)
    current_call().access = grant.access
    _end_sessions()
    ticket = _sessions().begin(grant, _client(_over_tls()))
    return _with_cookie(reply({"ok": True, "name": grant.access.name}), ticket, LIFETIME_SECONDS)


@sign_in.post("/sign-out")
def end() -> Response:
    _end_sessions()
    return _with_cookie(reply({"ok": True}), "", 0)


def access_by_cookie() -> Access | None:
    if guards.is_from_own_page():
        for ticket, client in _tickets():
            if access := _sessions().find(ticket, client):
                current_call().signed_in_by_cookie = True
                return access
    return None


def _user_and_secret() -> tuple[str, str]:
    # Unlike Flask's parser, this one refuses half a surrogate pair, which cannot be encoded.
    with suppress(orjson.JSONDecodeError):
        form = orjson.loads(request.get_data())
        if isinstance(form, dict):
            user, secret = form.get("user") or "", form.get("secret")
            if isinstance(user, str) and isinstance(secret, str):
                return user, secret
    raise DocsSearchError("bad_parameter", 'Send JSON with the text "secret", and maybe "user".')


def _sessions() -> Sessions:
    return cast(Sessions, current_app.extensions["sessions"])


def _end_sessions() -> None:
    for ticket, client in _tickets():
        _sessions().end(ticket, client)


def _tickets() -> list[_Presented]:
    """There may be several, since servers at `/` and at `/docs/` give cookies of the same name."""
    return [
        _Presented(ticket, _client(over_tls))
        for over_tls in (True, False)
        for ticket in request.cookies.getlist(_cookie_name(over_tls))
    ]


def _with_cookie(response: Response, ticket: str, seconds: int) -> Response:
    over_tls = _over_tls()
    response.set_cookie(
        _cookie_name(over_tls),
        ticket,
        max_age=seconds,
        path=None,
        secure=over_tls,
        httponly=True,
        samesite="Strict",
    )
    response.headers["Cache-Control"] = "no-store"
    return response


def _cookie_name(over_tls: bool) -> str:
    """It has the port, so that a sign-in to one server does not replace that to another."""
    port = re.search(r":([0-9]+)$", request.environ.get("HTTP_HOST", ""))
    name = f"docs-search-{port[1]}" if port else "docs-search"
    return _SECURE + name if over_tls else name


def _over_tls() -> bool:
    """TLS ends at a proxy, but a browser names the page's own scheme in every POST."""
    return request.headers.get("Origin", "").startswith("https://")


def _client(over_tls: bool) -> str:
    """Under TLS the caller is a proxy, perhaps one of several, and only it gets the cookie."""
    return "" if over_tls else f"{request.remote_addr} {request.environ.get(PEER_USER)}"
