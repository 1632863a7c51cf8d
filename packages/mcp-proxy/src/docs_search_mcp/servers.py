"""Connects to the server that the settings name: a remote one, or a private child for a folder."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from .client.api import Abilities, Api
from .client.route import Route
from .deadline import Watchdog
from .errors import Failure, UsageError
from .settings import Settings


class Server(NamedTuple):
    api: Callable[[], Api]
    """A function, because a child that died comes back on another port."""
    abilities: Abilities


@contextmanager
def connect(settings: Settings, watchdog: Watchdog) -> Iterator[Server]:
    if isinstance(settings.library, Route):
        yield _probe(settings.library, settings.workspace, watchdog)
        return
    from .child import Child  # Slow to import.

    with closing(Child(settings.library, settings.timeout)) as child:
        yield Server(child.api, child.start())


def _probe(route: Route, workspace: str | None, watchdog: Watchdog) -> Server:
    api = Api(route)
    try:
        stats = api.probe(workspace, watchdog.start())
    except Failure as failure:
        if route.proxy and route.proxy.inherited and not isinstance(failure, UsageError):
            raise Failure(
                f"{failure}\nThe request went through the environment's proxy, "
                f"{route.proxy.address}. If the server needs none, pass --proxy direct."
            ) from None
        raise
    return Server(lambda: api, Abilities.of(stats))
