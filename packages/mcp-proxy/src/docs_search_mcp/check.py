"""`--check`: a diagnosis of the connection, for a person."""

import statistics
import time
from collections.abc import Iterator

from .client.deadline import Deadline
from .client.route import Route
from .errors import Failure
from .servers import Server, connect
from .settings import Settings
from .text import one_line
from .tools.catalog import TOOLS
from .tools.toolbox import Toolbox

SAMPLES = 3
# What it finds does not matter, only that the server answers it.
TRIAL_SEARCH = {"query": "docs"}


def diagnose(settings: Settings) -> Iterator[tuple[str, str]]:
    """Yields each label and finding once known, so that those before a failure are seen."""
    if isinstance(settings.library, Route):
        yield from _describe(settings.library)
    else:
        yield "folder", settings.library.path
        yield "route", "a private docs-search-web on loopback, with a one-time token"
    with connect(settings) as server:
        abilities = server.abilities
        yield "version", one_line(abilities.version or "not stated")
        yield "features", one_line(", ".join(sorted(abilities.features)) or "core only")
        yield "workspace", one_line(settings.workspace or "the default library")
        stats = server.api().probe(settings.workspace, Deadline(settings.timeout))
        yield "documents", f"{stats['count']}{' (read-only)' if abilities.read_only else ''}"
        median = statistics.median(_time_search(server, settings) for _ in range(SAMPLES))
    yield "latency", f"{median * 1000:.1f} ms (median of {SAMPLES} searches)"
    yield "result", "OK"


def _time_search(server: Server, settings: Settings) -> float:
    """Searches as an agent would. Stats alone can pass where every search is refused."""
    toolbox = Toolbox(server.abilities, settings.workspace, settings.also)
    send = server.sender(Deadline(settings.timeout))
    began = time.perf_counter()
    result = toolbox.call(TOOLS["docs_search"], TRIAL_SEARCH, send, agent=None)
    if result.failed:
        raise Failure(f"A search does not work. {result.blocks[0]}")
    return time.perf_counter() - began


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
