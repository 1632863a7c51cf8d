"""Finds the options that docs-search-install saved for a server: where its secret is, and more."""

import json
from pathlib import Path

from ..errors import UsageError
from ..text import one_line
from .options import AUTH_VARIABLES, RouteOptions, absolute, variable
from .route import Address, parse_server_url


def with_saved(url: str, given: RouteOptions) -> RouteOptions:
    """Fills in the credentials, the proxy and the authorities, each only if nothing names it."""
    saved, options = _saved_for(parse_server_url(url)), given
    secret_given = any((given.token, given.token_file, given.password, given.password_file))
    # As everywhere, a flag turns the variables off.
    has_variables = any(map(variable, AUTH_VARIABLES))
    names_other_login = given.user != saved.user if given.user else has_variables
    if not (secret_given or names_other_login):
        options = options._replace(
            token_file=saved.token_file, user=saved.user, password_file=saved.password_file
        )
    if not (given.proxy or given.proxy_file or variable("PROXY")):
        options = options._replace(proxy=saved.proxy, proxy_file=saved.proxy_file)
    return options._replace(ca_bundle=given.ca_bundle or saved.ca_bundle)


def _saved_for(server: Address) -> RouteOptions:
    """The file maps URLs to flags without dashes. If several spell this server, the last wins."""
    path = Path(absolute(variable("HOME") or "~/.docs-search"), "servers.json")
    try:
        servers = json.loads(path.read_text(encoding="utf-8-sig"))
        rows = [row for url, row in servers.items() if _names(url, server)]
        flags = rows[-1] if rows else {}
        values = (flags.get(name.replace("_", "-")) for name in RouteOptions._fields)
        return RouteOptions(*(str(value) if value else None for value in values))
    except (FileNotFoundError, NotADirectoryError):
        return RouteOptions()
    except (OSError, ValueError, TypeError, AttributeError):
        raise UsageError(
            f"Cannot read {one_line(path)}. Delete it and run docs-search-install again."
        ) from None


def _names(url: str, server: Address) -> bool:
    try:
        return parse_server_url(url) == server
    except UsageError:
        return False
