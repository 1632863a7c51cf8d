"""Connects to the server that the settings name: a remote one, or a private child for a folder."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from .child import Child
from .client.api import Api
from .client.deadline import Deadline
from .client.route import Route
from .contract import Abilities, Send
from .errors import Failure, UsageError
from .settings import Settings


class Server(NamedTuple):
    api: Callable[[], Api]
    """A function, because a child that died comes back on another port."""
    abilities: Abilities

    def sender(self, deadline: Deadline) -> Send:
        """Sends the requests of one call, which share its time."""
        return lambda request: self.api().send(request, deadline)


@contextmanager
def connect(settings: Settings) -> Iterator[Server]:
    if isinstance(settings.library, Route):
        with closing(Api(settings.library)) as api:
            yield Server(lambda: api, _abilities(api, settings))
    else:
        with closing(Child(settings.library, settings.timeout)) as child:
            yield Server(child.api, child.start())


def _abilities(api: Api, settings: Settings) -> Abilities:
    try:
        return api.abilities(settings.workspace, Deadline(settings.timeout))
    except Failure as failure:
        proxy = api.route.proxy
        if proxy and proxy.inherited and not isinstance(failure, UsageError):
            raise Failure(
                f"{failure}\nThe request went through the environment's proxy, "
                f"{proxy.address}. If the server needs none, pass --proxy direct."
            ) from None
        raise
