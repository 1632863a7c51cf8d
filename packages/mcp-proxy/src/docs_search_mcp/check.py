"""`--check`: a diagnosis of the connection, for a person."""

import statistics
import time
from collections.abc import Iterator

from .client.route import Route
from .deadline import Watchdog
from .servers import connect
from .settings import Settings
from .text import one_line

SAMPLES = 3


def diagnose(settings: Settings, watchdog: Watchdog) -> Iterator[tuple[str, str]]:
    """Yields each finding when it is known, so that those before a failure are seen."""
    if isinstance(settings.library, Route):
        yield from _describe(settings.library)
    else:
        yield "folder", settings.library.path
        yield "route", "a private docs-search-web on loopback, with a one-time token"
    with connect(settings, watchdog) as server:
        api, abilities = server.api(), server.abilities
        api.transport()
        times = []
        for _ in range(SAMPLES):
            began = time.perf_counter()
            stats = api.probe(settings.workspace, watchdog.start())
            times.append(time.perf_counter() - began)
    yield "version", one_line(abilities.version or "not stated")
    yield "features", one_line(", ".join(sorted(abilities.features)) or "core only")
    yield "workspace", settings.workspace or "the default library"
    yield "documents", f"{stats['count']}{' (read-only)' if abilities.read_only else ''}"
    yield "latency", f"{statistics.median(times) * 1000:.1f} ms (median of {SAMPLES} stats calls)"
    yield "result", "OK"


def _describe(route: Route) -> Iterator[tuple[str, str]]:
    yield "server", str(route.server)
    if proxy := route.proxy:
        origin = "the environment or system" if proxy.inherited else "a flag or DOCS_SEARCH_PROXY"
        yield "route", f"through {proxy.address} (from {origin})"
    else:
        yield "route", "direct"
    if route.server.scheme == "https":
        extra = f" and {route.ca_bundle}" if route.ca_bundle else ""
        yield "TLS", f"on, trusting the system's certificates{extra}"
    elif route.credentials and not route.server.is_loopback:
        yield "TLS", "off: the credentials cross the network unencrypted"
    else:
        yield "TLS", "off"
    yield "auth", route.credentials.scheme if route.credentials else "none"
