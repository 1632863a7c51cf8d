"""Calls a server's endpoints: reads are retried once, writes never."""

import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from ..deadline import Deadline
from ..errors import NoAnswer, Refused
from .first_request import first_request
from .replies import Json, off_contract, read_reply
from .route import Route

if TYPE_CHECKING:
    from .transport import Transport

RETRY_PAUSE = 0.2
EVERY_WORKSPACE = "all"
# No workspace can have this name, so it is free to mean the default library.
DEFAULT_LIBRARY = "."


class Abilities(NamedTuple):
    """What a server says about itself."""

    version: str | None
    features: frozenset[str]
    read_only: bool

    @classmethod
    def of(cls, stats: Json) -> "Abilities":
        listed = stats.get("features")
        features = frozenset(map(str, listed)) if isinstance(listed, list) else frozenset()
        return cls(stats.get("version"), features, stats.get("read_only") is True)


class Api:
    def __init__(self, route: Route) -> None:
        self.route = route
        self._transport: Transport | None = None
        self._loading = threading.Lock()

    def transport(self) -> "Transport":
        """Loaded on first use, so that the handshake does not wait for it."""
        with self._loading:
            if self._transport is None:
                from .transport import Transport

                self._transport = Transport(self.route)
            return self._transport

    def probe(self, workspace: str | None, deadline: Deadline) -> Json:
        """The server's stats, proving that it is there and takes our credentials."""
        params = {"ws": workspace}
        try:
            if not self._transport and (
                response := first_request(self.route, _target("stats", params), deadline)
            ):
                stats = read_reply(response, self.route, "stats")
            else:
                stats = self.get("stats", params, deadline)
        except Refused as refusal:
            if refusal.code != "forbidden_workspace" or workspace:
                raise
            # A token kept out of the default library can still serve calls that name a workspace.
            return self.probe(EVERY_WORKSPACE, deadline)
        if not isinstance(stats.get("count"), int):
            raise off_contract("count")
        return stats

    def get(self, endpoint: str, params: Mapping[str, object], deadline: Deadline) -> Json:
        try:
            return self._send(endpoint, params, None, deadline)
        except NoAnswer as failure:
            if not failure.transient or deadline.remaining() < 2 * RETRY_PAUSE:
                raise
        time.sleep(RETRY_PAUSE)
        return self._send(endpoint, params, None, deadline)

    def post(
        self, endpoint: str, params: Mapping[str, object], body: bytes, deadline: Deadline
    ) -> Json:
        reply = self._send(endpoint, params, body, deadline)
        if reply.get("ok") is not True:
            raise off_contract("ok")
        return reply

    def _send(
        self, endpoint: str, params: Mapping[str, object], body: bytes | None, deadline: Deadline
    ) -> Json:
        response = self.transport().exchange(_target(endpoint, params), body, deadline)
        return read_reply(response, self.route, endpoint)


def _target(endpoint: str, params: Mapping[str, object]) -> str:
    query = "&".join(
        f"{name}={quote(str(value), '', errors='surrogateescape')}"
        for name, value in params.items()
        if value and (name, value) != ("ws", DEFAULT_LIBRARY)
    )
    return f"/api/{endpoint}?{query}" if query else f"/api/{endpoint}"
