"""Starts an entry's command as an agent would, and lists its tools."""

import json
import re
import subprocess
from typing import Any

from docs_search_installer import __version__
from docs_search_installer.errors import AuthError, InstallError
from docs_search_installer.formats.values import lookup
from docs_search_installer.host import Host
from docs_search_installer.launch import Launch

# All that the strictest agents pass on. If the entry works with this, it works in all of them.
_INHERITED = ("HOME", "USERPROFILE", "SYSTEMROOT", "APPDATA", "LOCALAPPDATA", "TEMP", "TMPDIR")
_NETWORK_VARIABLE = re.compile(r"(https?|all)_proxy|\w+_CA_BUNDLE|SSL_CERT_\w+", re.IGNORECASE)
_REFUSED = re.compile(r"HTTP 401|unauthorized", re.IGNORECASE)
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "docs-search-install", "version": __version__},
}
_MESSAGES = (
    {"id": 1, "method": "initialize", "params": _HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def list_tools(launch: Launch, host: Host, timeout: float = 60) -> list[str]:
    """The tools' names. Raises, with the command's own words, if it offers no search."""
    program = launch.argv[0]
    inherited = {name: host.env[name] for name in _INHERITED if name in host.env}
    try:
        done = subprocess.run(
            launch.argv,
            input="".join(json.dumps({"jsonrpc": "2.0", **sent}) + "\n" for sent in _MESSAGES),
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
    tools = [tool for reply in replies for tool in lookup(reply, ("result", "tools")) or []]
    names = [str(lookup(tool, ("name",))) for tool in tools]
    if "docs_search" in names:
        return names
    errors = [str(said) for reply in replies if (said := lookup(reply, ("error", "message")))]
    cause = "\n".join([done.stderr[-2000:], *errors]).strip()
    cause = cause or f"it listed no docs_search tool and exited with {done.returncode}"
    if _REFUSED.search(cause):
        raise AuthError(cause)
    raise InstallError(cause + _dropped_variables(host))


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        return None


def _dropped_variables(host: Host) -> str:
    names = ", ".join(sorted(filter(_NETWORK_VARIABLE.fullmatch, host.env)))
    return names and (
        f"\nThe check ran without {names}, as some agents do. If they are needed, "
        "add --mcp-arg proxy=URL or --mcp-arg ca-bundle=FILE."
    )
