"""Chooses the entry for each config: the server's own address, or a command line of the proxy."""

from collections.abc import Sequence
from dataclasses import dataclass

from docs_search_installer import pi, windows
from docs_search_installer.connection import Connection, find_proxy
from docs_search_installer.endpoint import TOKEN_VARIABLE, Endpoint
from docs_search_installer.errors import UsageError
from docs_search_installer.host import Host
from docs_search_installer.launch import PROXY, Launch
from docs_search_installer.models import Agent, Config, Slot
from docs_search_installer.settings import Settings

_OPTIONS_OVER_HTTP = {"url", "workspace", "token-file"}


@dataclass(frozen=True)
class Choice:
    entry: Launch | Endpoint
    to_check: Launch | Endpoint
    """The entry itself, unless it depends on the PATH of whoever opens the project."""
    needs_variable: bool = False
    """Whether the token must be in the agent's environment."""
    note: str | None = None


class Entries:
    """The entries of one connection, for the configs of one run."""

    def __init__(
        self, connection: Connection, slots: Sequence[Slot], settings: Settings, host: Host
    ) -> None:
        self.connection = connection
        self._slots, self._settings, self._host = slots, settings, host
        self._obstacle = _obstacle_to_http(connection, host) if settings.http else None
        if self._obstacle and settings.project:
            raise UsageError(
                f"there is no entry that can be committed, as {self._obstacle}. "
                "Without --http, --project writes one for this machine."
            )

    def choose(self, agent: Agent, config: Config) -> Choice:
        if not self._settings.http:
            return self._through_proxy(config)
        endpoint = self.connection.endpoint()
        reason = self._obstacle or self._obstacle_in(agent, config, endpoint)
        if not reason:
            return Choice(endpoint, to_check=endpoint, needs_variable=endpoint.reads_token)
        if not self._settings.project:
            return self._through_proxy(config, f"uses {PROXY}, not HTTP, as {reason}")
        # The proxy finds the token in the environment that it inherits from the agent.
        portable = self.connection.without("token-file").launch(PROXY)
        note = f"uses the {PROXY} on each user's PATH, not HTTP, as {reason}"
        return Choice(portable, to_check=endpoint, needs_variable=endpoint.reads_token, note=note)

    def _obstacle_in(self, agent: Agent, config: Config, endpoint: Endpoint) -> str | None:
        """Why this agent cannot use the endpoint, in words that follow "as"."""
        http = config.shape.http
        if not http:
            return "its config takes no URL"
        if endpoint.reads_token and not http.token:
            return "it would need the token in its config"
        if agent.has_pi_extension and not pi.has_built_in_mcp(self._host):
            return "this pi has no built-in MCP"
        return None

    def _through_proxy(self, config: Config, note: str | None = None) -> Choice:
        launch = self.connection.launch(find_proxy(self._host)).despite(self._host.env)
        if self._goes_through_cmd(config):
            launch = windows.without_need_of_quotes(launch)
        return Choice(launch, to_check=launch, note=note)

    def _goes_through_cmd(self, config: Config) -> bool:
        """Agents that share a project's file share its entry, which must suit them all."""
        host = self._host
        return host.system == "windows" and any(
            agent.joins_command and other and other.files(host)[0] == config.files(host)[0]
            for agent, other in self._slots
        )


def _obstacle_to_http(connection: Connection, host: Host) -> str | None:
    """Why no agent can make this connection by itself, in words that follow "as"."""
    if "user" in connection.options:
        return "an agent would need the password in its config"
    if others := sorted(connection.options.keys() - _OPTIONS_OVER_HTTP):
        return f"only {PROXY} takes --{others[0]}"
    token = connection.token()
    if token and not token.isascii():
        return "agents cannot send a token that is not ASCII"
    if token and host.env.get(TOKEN_VARIABLE, "") not in ("", token):
        return f"{TOKEN_VARIABLE} holds another token here, which the entry would send"
    return None
