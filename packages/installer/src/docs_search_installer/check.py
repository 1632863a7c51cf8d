"""Tries an entry as an agent would: it opens a session, lists the tools and searches."""

import contextlib
import http.client
import ipaddress
import json
import re
import ssl
import subprocess
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

import truststore

from docs_search_installer import __version__
from docs_search_installer.endpoint import Endpoint
from docs_search_installer.errors import AuthError, InstallError, WorkspaceError
from docs_search_installer.formats.values import lookup
from docs_search_installer.host import Host
from docs_search_installer.launch import Launch, without_credentials

# A folder's first search waits for its first index, to which the proxy gives two minutes.
_COMMAND_SECONDS = 150
_REQUEST_SECONDS = 30
_LONGEST_REPLY = 1_000_000
_LONGEST_CAUSE = 2000
_NO_MCP_HERE = (404, 405, 501)

# All that the strictest agents pass on. If the entry works with this, it works in all of them.
_INHERITED = ("HOME", "USERPROFILE", "SYSTEMROOT", "APPDATA", "LOCALAPPDATA", "TEMP", "TMPDIR")
_NETWORK_VARIABLE = re.compile(r"(https?|all)_proxy|\w+_CA_BUNDLE|SSL_CERT_\w+", re.IGNORECASE)
_REFUSED = re.compile(r"HTTP 401|unauthorized", re.IGNORECASE)
_WORKSPACE_REFUSED = re.compile(r"forbidden_workspace|workspace not allowed")

_PROTOCOL = "2025-06-18"
_HELLO = {
    "protocolVersion": _PROTOCOL,
    "capabilities": {},
    "clientInfo": {"name": "docs-search-install", "version": __version__},
}
_SEARCH = {"name": "docs_search", "arguments": {"query": "docs", "limit": 1}}
_MESSAGES = tuple(
    json.dumps({"jsonrpc": "2.0", **message})
    for message in (
        {"id": "hello", "method": "initialize", "params": _HELLO},
        {"method": "notifications/initialized"},
        {"id": "tools", "method": "tools/list"},
        {"id": "search", "method": "tools/call", "params": _SEARCH},
    )
)


def try_command(launch: Launch, host: Host, timeout: float = _COMMAND_SECONDS) -> int:
    """The number of tools. Raises, with the command's own words, unless a search works."""
    program = launch.argv[0]
    inherited = {name: host.env[name] for name in _INHERITED if name in host.env}
    try:
        done = subprocess.run(
            launch.argv,
            input="".join(f"{message}\n" for message in _MESSAGES),
            env={**inherited, "PATH": "", **launch.env},
            cwd=host.cwd.anchor,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise InstallError(f"{program} did not answer within {timeout:g} seconds") from None
    except OSError as error:
        raise InstallError(f"cannot start {program}: {error.strerror}") from None
    replies = [_parsed(line) for line in done.stdout.split("\n")]
    if fault := _fault_in(replies):
        # A command that gave up says why on stderr, and then its silence is no news.
        said = done.stderr[-_LONGEST_CAUSE:].strip()
        cause = said if said and done.returncode else f"{fault}\n{said}".strip()
        raise _classified(cause, advice=_dropped_variables(host))
    return len(_tool_names(replies))


def try_endpoint(endpoint: Endpoint, token: str | None) -> int:
    """The number of tools. Raises, with the server's own words, unless a search works."""
    try:
        replies = [_post(endpoint.url, message, token) for message in _MESSAGES]
        if fault := _fault_in(replies):
            raise _classified(fault)
    except InstallError as error:
        # A server may repeat what it was sent.
        cause = re.sub(rf"(?<!\w){re.escape(token)}(?!\w)", "***", str(error)) if token else error
        raise type(error)(str(cause)) from None
    return len(_tool_names(replies))


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would carry the token to wherever a redirect leads."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def _post(url: str, message: str, token: str | None) -> Any:
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": _PROTOCOL,
        "User-Agent": f"docs-search-install/{__version__}",
    }
    if token:
        headers["Authorization"] = f"Bearer {token}"
    try:
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({} if _is_loopback(url) else None),
            urllib.request.HTTPSHandler(context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)),
            _NoRedirects,
        )
        request = urllib.request.Request(url, message.encode(), headers)
        with opener.open(request, timeout=_REQUEST_SECONDS) as reply:
            return _parsed(reply.read(_LONGEST_REPLY))
    except urllib.error.HTTPError as refusal:
        with refusal:
            raise _classified(f"{url} {_explain(refusal)}") from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InstallError(f"cannot reach {url}: {getattr(error, 'reason', error)}") from None


def _explain(refusal: urllib.error.HTTPError) -> str:
    answered = f"answered HTTP {refusal.code}"
    if moved := refusal.headers.get("Location"):
        target = without_credentials(moved)  # A login page's address can carry a ticket.
        return f"{answered}, and redirects to {target}. Give the server's final address."
    body = None
    with contextlib.suppress(OSError, http.client.HTTPException):
        body = _parsed(refusal.read(_LONGEST_REPLY))
    places = (("error", "message"), ("code",), ("detail",))
    said = ": ".join(str(text) for place in places if (text := lookup(body, place)))
    if refusal.code in _NO_MCP_HERE:
        return f"{answered}, so it serves no MCP. Check the address, or leave out --http. {said}"
    return f"{answered}. {said}"


def _is_loopback(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name.rpartition(".")[2] == "localhost"


def _fault_in(replies: list[Any]) -> str | None:
    """What went wrong in the conversation, or None if the search was answered."""
    if errors := [str(said) for reply in replies if (said := lookup(reply, ("error", "message")))]:
        return errors[0]
    if _SEARCH["name"] not in _tool_names(replies):
        return "it listed no docs_search tool"
    search = _result(replies, "search")
    if search is None:
        return "it did not answer a search"
    if lookup(search, ("isError",)):
        return f"a search failed. {lookup(search, ('content', 0, 'text'))}"
    return None


def _tool_names(replies: list[Any]) -> list[Any]:
    tools = lookup(_result(replies, "tools"), ("tools",))
    return [lookup(tool, ("name",)) for tool in tools] if isinstance(tools, list) else []


def _result(replies: list[Any], request_id: str) -> Any:
    answers = (reply for reply in replies if lookup(reply, ("id",)) == request_id)
    return lookup(next(answers, None), ("result",))


def _classified(cause: str, advice: str = "") -> InstallError:
    """The error for `cause`. `advice` is for faults that other credentials would not mend."""
    cause = cause.strip()[:_LONGEST_CAUSE]
    if _WORKSPACE_REFUSED.search(cause):
        return WorkspaceError(cause)
    return AuthError(cause) if _REFUSED.search(cause) else InstallError(cause + advice)


def _parsed(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _dropped_variables(host: Host) -> str:
    names = ", ".join(sorted(filter(_NETWORK_VARIABLE.fullmatch, host.env)))
    if not names:
        return ""
    return (
        f"\nThe check ran without {names}, as some agents do. If they are needed, "
        "add --mcp-arg proxy=URL or --mcp-arg ca-bundle=FILE."
    )
