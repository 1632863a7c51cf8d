"""Calls a server's endpoints: reads are retried once, writes never."""

import time

from ..contract import EVERY_WORKSPACE, Abilities, ApiRequest, Json, off_contract
from ..errors import Failure, NoAnswer, Refused
from .deadline import Deadline
from .replies import read_reply
from .route import Route
from .transport import Transport

RETRY_PAUSE_SECONDS = 0.2


class Api:
    def __init__(self, route: Route) -> None:
        self.route = route
        self._transport = Transport(route)

    def send(self, request: ApiRequest, deadline: Deadline) -> Json:
        try:
            return self._send_once(request, deadline)
        except NoAnswer as failure:
            # The second try must have at least as long as the pause before it.
            has_time = deadline.remaining() >= 2 * RETRY_PAUSE_SECONDS
            if not (request.method == "GET" and failure.transient and has_time):
                raise
        time.sleep(RETRY_PAUSE_SECONDS)
        return self._send_once(request, deadline)

    def abilities(self, workspace: str | None, deadline: Deadline) -> Abilities:
        """Asks `about` first, since stats waits for the index."""
        return Abilities.of(self._about(workspace, deadline) or self.probe(workspace, deadline))

    def probe(self, workspace: str | None, deadline: Deadline) -> Json:
        """The server's stats, proving that it is there and takes our credentials."""
        try:
            stats = self.send(ApiRequest.of("stats", {"ws": workspace}), deadline)
        except Refused as refusal:
            if not _lacks_default_library(refusal, workspace):
                raise
            return self.probe(EVERY_WORKSPACE, deadline)
        if not isinstance(stats.get("count"), int):
            raise off_contract("count")
        return stats

    def close(self) -> None:
        self._transport.close()

    def _about(self, workspace: str | None, deadline: Deadline) -> Json | None:
        """The reply to `about`, or None if stats must be asked: not every server has the route."""
        request = ApiRequest.of("about", {"ws": workspace})
        try:
            response = self._transport.exchange(request, deadline)
        except NoAnswer as failure:
            if failure.transient:
                return None
            raise  # The server is out of reach, and stats would only wait for it a second time.
        try:
            about = read_reply(response, self.route, request)
        except Failure as failure:
            if _lacks_default_library(failure, workspace):
                return self._about(EVERY_WORKSPACE, deadline)
            return None  # A server may refuse an unknown route in any way, even with a 401.
        return about if isinstance(about.get("features"), list) else None

    def _send_once(self, request: ApiRequest, deadline: Deadline) -> Json:
        return read_reply(self._transport.exchange(request, deadline), self.route, request)


def _lacks_default_library(failure: Failure, workspace: str | None) -> bool:
    """A token kept out of the default library can still serve calls that name a workspace."""
    return isinstance(failure, Refused) and failure.code == "forbidden_workspace" and not workspace
