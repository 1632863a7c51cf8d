"""Decides once, at start, where requests go and through which proxy."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import SplitResult, quote, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from .. import __version__
from ..errors import UsageError
from ..text import one_line
from .credentials import Credentials, basic

DIRECT = ("direct", "none", "off")
# A secret of fewer characters is hidden only as a whole word: `dev` also occurs in `device`.
SHORT_SECRET = 8
SERVER_PORTS = {"http": 80, "https": 443}
PROXY_PORTS = SERVER_PORTS | dict.fromkeys(("socks4", "socks4a", "socks5", "socks5h"), 1080)


class Address(NamedTuple):
    scheme: str
    host: str
    port: int
    prefix: str = ""

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == SERVER_PORTS.get(self.scheme) else f":{self.port}"
        return f"{self.scheme}://{host}{port}{self.prefix}"

    @property
    def is_loopback(self) -> bool:
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host.rstrip(".").rpartition(".")[2] == "localhost"
        return address.is_loopback or address.is_unspecified


class Proxy(NamedTuple):
    address: Address
    user: str
    password: str
    inherited: bool
    """It came from the environment or the system, so the user may not know of it."""

    @property
    def credentials(self) -> Credentials | None:
        return basic(self.user, self.password) if self.user else None


class Route(NamedTuple):
    server: Address
    credentials: Credentials | None = None
    proxy: Proxy | None = None
    ca_bundle: str | None = None

    @property
    def uses_tls(self) -> bool:
        return "https" in (self.server.scheme, self.proxy and self.proxy.address.scheme)

    def headers(self) -> dict[str, str]:
        headers = {"User-Agent": f"docs-search-mcp/{__version__}"}
        if self.credentials:
            headers["Authorization"] = self.credentials.header
        return headers

    def quote_peer(self, value: object) -> str:
        """Text from a server, a proxy or a library, less any secret that it echoes."""
        text = str(value)
        for credentials in (self.credentials, self.proxy and self.proxy.credentials):
            if credentials and credentials.secret:
                text = _hidden(_hidden(text, credentials.value), credentials.secret)
        return one_line(text)


def _hidden(text: str, secret: str) -> str:
    if len(secret) >= SHORT_SECRET:
        return text.replace(secret, "***")
    return re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text, flags=re.ASCII)


def parse_server_url(url: str) -> Address:
    parts, address = _split(url, "server", SERVER_PORTS)
    if parts.username is not None:
        raise UsageError(
            "The server URL holds credentials. Give them with --user and --password-file."
        )
    if parts.query:
        raise UsageError("The server URL has a query string. Leave out the ? and what follows.")
    return address._replace(prefix=quote(parts.path.rstrip("/"), "/%:@", errors="surrogateescape"))


def choose_proxy(server: Address, choice: str | None) -> Proxy | None:
    if choice is not None:
        return None if choice.strip().lower() in DIRECT else _parse_proxy(choice, inherited=False)
    if server.is_loopback:
        return None
    proxies = getproxies()
    url = proxies.get(server.scheme) or proxies.get("all")
    if not url or _exempt(server, proxies.get("no", "")) or proxy_bypass(server.host):
        return None
    try:
        return _parse_proxy(url, inherited=True)
    except UsageError as error:
        raise UsageError(f"{error} It comes from the environment: try --proxy direct.") from None


def _parse_proxy(url: str, *, inherited: bool) -> Proxy:
    # Desktops write socks://. Names are left to the proxy, which is often the one that knows them.
    parts, address = _split(url.replace("socks://", "socks5h://", 1), "proxy", PROXY_PORTS)
    return Proxy(address, unquote(parts.username or ""), unquote(parts.password or ""), inherited)


def _split(url: str, role: str, ports: dict[str, int]) -> tuple[SplitResult, Address]:
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        host = parts.hostname or ""
        if not host.isascii():
            host = host.encode("idna").decode("ascii")
        # An @ further on means that a password held a delimiter, and its start passed for a port.
        if not host or min(host) <= " " or "@" in parts.path + parts.query + parts.fragment:
            raise ValueError
        return parts, Address(parts.scheme, host, parts.port or ports[parts.scheme])
    except (ValueError, KeyError):
        # The URL is left out: it may hold a password.
        raise UsageError(
            f"The {role} URL is not valid. Write host:port, [IPv6]:port or SCHEME://host:port, "
            f"with SCHEME one of {', '.join(ports)}, and percent-encode special characters."
        ) from None


def _exempt(server: Address, no_proxy: str) -> bool:
    """Reads no_proxy with its common forms; the libraries miss ports, wildcards or ranges."""
    for entry in no_proxy.lower().replace(",", " ").split():
        bare_ipv6 = entry.count(":") > 1 and "]" not in entry
        name = entry if bare_ipv6 else entry.removesuffix(f":{server.port}").strip("[]")
        try:
            if ipaddress.ip_address(server.host) in ipaddress.ip_network(name, strict=False):
                return True
        except ValueError:
            if name == "*" or f".{server.host}".endswith("." + name.lstrip("*.")):
                return True
    return False
