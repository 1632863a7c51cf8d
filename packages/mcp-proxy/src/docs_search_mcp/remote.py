"""Public: a client of a server's API, with the proxy's own routes, credentials and errors."""

from typing import Self

from .client.api import Api
from .client.deadline import Deadline
from .client.options import REMOTE_TIMEOUT, RouteOptions, choose_route
from .client.saved import with_saved
from .contract import ApiRequest, Json, send_write
from .errors import Failure, Refused, UsageError

__all__ = ["Failure", "Refused", "Remote", "UsageError"]


class Remote:
    """A server at a URL.

    `options` are the fields of `RouteOptions`: the proxy's flags, such as `token_file`. One that
    is absent or empty comes from its variable, or else from what the installer saved for this URL.

    A server's own error is raised as `Refused`, a wrong option as `UsageError`, and any other
    trouble as their base, `Failure`. No message holds a secret.
    """

    def __init__(self, url: str, *, timeout: float | None = None, **options: str | None) -> None:
        self._api = Api(choose_route(url, with_saved(url, RouteOptions(**options))))
        self._timeout = timeout or REMOTE_TIMEOUT

    def get(self, endpoint: str, /, **params: object) -> Json:
        return self._send(ApiRequest.of(endpoint, params))

    def post(self, endpoint: str, body: bytes | Json = b"", /, **params: object) -> Json:
        return send_write(self._send, ApiRequest.of(endpoint, params, body))

    def features(self) -> frozenset[str]:
        return self._api.abilities(None, Deadline(self._timeout)).features

    def close(self) -> None:
        self._api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, request: ApiRequest) -> Json:
        return self._api.send(request, Deadline(self._timeout))
