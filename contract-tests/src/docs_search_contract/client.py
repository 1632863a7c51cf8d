"""The one way to the server: it records each exchange and lets only the suite's own writes out."""

import secrets

from docs_search_contract import transport
from docs_search_contract.reply import Reply
from docs_search_contract.request import Request
from docs_search_contract.settings import Settings


class Client:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.tag = f"contract-test-{secrets.token_hex(5)}"
        """Part of the name of every note that this run writes."""
        self.exchanges: list[Reply] = []
        """Those of the current check."""
        self.written: list[tuple[str, str]] = []
        """The workspace and path of each note that is yet to be removed."""
        self.wrote_in: set[str] = set()

    def send(self, request: Request) -> Reply:
        workspace = str(request.params.get("ws", ""))
        if request.method != "GET":
            self._permit(request)
            self.wrote_in.add(workspace)
        reply = transport.send(self.settings, request)
        self.exchanges.append(reply)
        path = reply.data.get("path")
        if request.route == "upload" and isinstance(path, str) and self.tag in path:
            self.written.append((workspace, path))
        return reply

    def _permit(self, request: Request) -> None:
        name = request.params.get("filename") or request.params.get("path")
        if self.settings.read_only or self.tag not in str(name):
            raise PermissionError(f"the suite does not send {request.method} for {name!r}")
