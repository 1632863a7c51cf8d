"""Sends one request over a kept-alive connection. The only module that uses requests.

It calls the adapter, not a Session. A Session would add ~/.netrc, the environment's proxies,
cookies and redirects, none of which may apply here, and would double the cost of a call.
"""

import os
import socket
import ssl
import time
from typing import Any

import truststore
from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict
from urllib3.contrib.socks import SOCKSProxyManager
from urllib3.exceptions import HTTPError

from ..contract import MAX_MESSAGE_BYTES, MAX_MESSAGE_MIB, ApiRequest
from ..errors import NoAnswer, UsageError
from ..text import one_line
from .deadline import Deadline
from .diagnosis import explain, timed_out
from .replies import Response
from .route import Route

CHUNK_BYTES = 2**16
CONNECT_SECONDS = 10
# Firewalls forget idle connections silently, and a write sent into one could not be retried.
IDLE_SECONDS = 60


class Transport:
    """Lends each request a connection of its own, the most recently used first."""

    def __init__(self, route: Route) -> None:
        self._route = route
        self._idle = [Connection(route)]

    def exchange(self, request: ApiRequest, deadline: Deadline) -> Response:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = Connection(self._route)
        try:
            return connection.exchange(request, deadline)
        finally:
            self._idle.append(connection)

    def close(self) -> None:
        for connection in self._idle:
            connection.close()


class Connection(HTTPAdapter):
    """One socket at a time along a fixed route, which a deadline can cut at any stage."""

    def __init__(self, route: Route) -> None:
        super().__init__(pool_connections=1, pool_maxsize=1)
        self._route = route
        self._headers = route.headers()
        # Not shared between connections: truststore lets a context do one handshake at a time.
        self._tls = {"ssl_context": _tls_context(route.ca_bundle)} if route.uses_tls else {}
        # An HTTP proxy forwards plain HTTP by its whole URL. Any other request has only a path.
        has_http_proxy = route.proxy and route.proxy.address.scheme in ("http", "https")
        is_forwarded = has_http_proxy and route.server.scheme == "http"
        self._base = str(route.server) if is_forwarded else route.server.prefix
        self._pool: Any = None
        self._socket: socket.socket | None = None
        self._deadline = Deadline(0)
        self._connecting = False
        """A connection is being made, so a failure now cannot have delivered the request."""
        self._last_used = time.monotonic()

    def exchange(self, request: ApiRequest, deadline: Deadline) -> Response:
        if not (seconds := deadline.remaining()):
            raise timed_out(self._route, deadline, delivered=False)
        self._deadline, self._connecting = deadline, False
        if time.monotonic() - self._last_used > IDLE_SECONDS:
            self.close()
        deadline.watch(self._socket)
        try:
            with deadline.enforced():
                return self._fetch(self._prepare(request), seconds)
        except (OSError, HTTPError, ValueError) as error:
            self.close()
            raise explain(error, self._route, deadline, self._connecting) from None
        finally:
            self._last_used = time.monotonic()

    def _prepare(self, request: ApiRequest) -> PreparedRequest:
        prepared = PreparedRequest()
        prepared.method, prepared.url = request.method, self._base + request.target
        prepared.body, prepared.headers = request.body, CaseInsensitiveDict(self._headers)
        if request.body is not None:
            prepared.headers["Content-Type"] = request.content_type
            prepared.headers["Content-Length"] = str(len(request.body))
        return prepared

    def _fetch(self, request: PreparedRequest, seconds: float) -> Response:
        # urllib3 also sends the body under the connect timeout, and an upload may need it all.
        connect = seconds if request.body else min(seconds, CONNECT_SECONDS)
        raw: Any = self.send(request, stream=True, timeout=(connect, seconds))
        chunks, size = [], 0
        with raw:
            for chunk in raw.stream(CHUNK_BYTES):
                chunks.append(chunk)
                size += len(chunk)
                if size > MAX_MESSAGE_BYTES:
                    self.close()
                    raise NoAnswer(
                        f"The reply from {self._route.server} is over {MAX_MESSAGE_MIB} MiB. "
                        "Ask for less, or check that --url names a docs-search server.",
                        delivered=True,
                    )
        if not self._deadline.remaining():
            # Without a Content-Length, a body that was cut off looks complete.
            raise TimeoutError
        return Response(raw.status, raw.headers.get("Location", ""), b"".join(chunks))

    def _open_pool(self) -> Any:
        server, proxy = self._route.server, self._route.proxy
        manager: Any = self.poolmanager
        if proxy and proxy.address.scheme.startswith("socks"):
            # Not through the adapter, which wants the password inside a URL.
            manager = SOCKSProxyManager(
                str(proxy.address), proxy.user or None, proxy.password or None
            )
        elif proxy:
            tls = self._tls.get("ssl_context")
            manager = self.proxy_manager_for(str(proxy.address), proxy_ssl_context=tls)
        pool = manager.connection_from_url(str(server), pool_kwargs=self._tls)
        pool.ConnectionCls = self._watched(pool.ConnectionCls)
        return pool

    def _watched(self, base: Any) -> Any:
        """urllib3's connection class, made to hand each new socket to the call's deadline."""
        owner = self

        class Watched(base):  # type: ignore[misc]
            def _new_conn(self) -> socket.socket:
                owner._connecting = True
                sock: socket.socket = super()._new_conn()
                # A duplicate, because TLS takes the original over.
                owner._hold(socket.fromfd(sock.fileno(), sock.family, sock.type))
                owner._deadline.watch(owner._socket)
                return sock

            def connect(self) -> None:
                super().connect()
                owner._connecting = False

        return Watched

    def _hold(self, sock: socket.socket | None) -> None:
        if self._socket is not None:
            self._deadline.watch(None)
            self._socket.close()
        self._socket = sock

    # The adapter's hooks. The route never changes, so nothing is worked out for each request.

    def get_connection_with_tls_context(self, *_: Any, **__: Any) -> Any:
        if self._pool is None:
            self._pool = self._open_pool()
        return self._pool

    def cert_verify(self, *_: Any, **__: Any) -> None:
        """The TLS context always verifies. The default hook would add certifi's roots to it."""

    def request_url(self, request: PreparedRequest, proxies: object) -> str:
        return str(request.url)

    def proxy_headers(self, proxy: str) -> dict[str, str]:
        credentials = self._route.proxy and self._route.proxy.credentials
        return {"Proxy-Authorization": credentials.header} if credentials else {}

    def build_response(self, req: PreparedRequest, resp: Any) -> Any:
        return resp

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()
        self._pool = None
        self._hold(None)
        super().close()


def _tls_context(bundle: str | None) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if bundle:
        try:
            if os.path.isdir(bundle):
                context.load_verify_locations(capath=bundle)
            else:
                context.load_verify_locations(cafile=bundle)
        except OSError as error:
            raise UsageError(
                f"Cannot load the CA bundle {one_line(bundle)}: {error.strerror}. "
                "Give --ca-bundle a file of PEM certificates."
            ) from None
    return context
