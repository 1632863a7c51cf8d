"""Where in a config our entry goes, and what it looks like there."""

import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from docs_search_installer.endpoint import TOKEN_VARIABLE, Endpoint, server_address
from docs_search_installer.formats.document import Document
from docs_search_installer.formats.values import Route, lookup, nested, replaced
from docs_search_installer.launch import Launch

NAME = "docs-search"

# Each transport's fields, in all the agents' spellings. Those of the other transport would make an
# agent reject or misread the entry, and those of another address may hold that server's secrets.
_URL_FIELDS = ("url", "uri", "httpUrl", "serverUrl", "tcp")
_REMOTE_FIELDS = {
    *_URL_FIELDS,
    *("headers", "headersHelper", "http_headers", "env_http_headers", "socket"),
    *(
        "http_headers_helper",
        "http_headers_helper_env_vars",
        "bearer_token",
        "bearer_token_env_var",
    ),
    *("auth", "authProviderType", "targetAudience", "targetServiceAccount", "scopes"),
}
_COMMAND_FIELDS = {
    *("command", "cmd", "args", "cwd", "dev", "sandbox", "sandboxEnabled"),
    *("env", "envs", "environment", "envFile", "env_vars", "env_keys"),
}
_TRANSPORT_NAMING_FIELDS = {"type", "transport", "transportType"}
# The proxy sends these to whichever server its command line names.
_CREDENTIAL_VARIABLES = {TOKEN_VARIABLE, "DOCS_SEARCH_USER", "DOCS_SEARCH_PASSWORD"}


@dataclass(frozen=True)
class Http:
    """How an agent's entry names a server that speaks Streamable HTTP."""

    fixed: Mapping[str, Any] = field(default_factory=dict)
    token: Mapping[str, Any] = field(default_factory=dict)
    """The fields that send the token in TOKEN_VARIABLE. Empty if the agent cannot read one."""
    url: str = "url"
    """The name of the field that holds the address."""


@dataclass(frozen=True)
class Keyed:
    """An entry under its name in a mapping of servers."""

    container: Route = ("mcpServers",)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Fields that an entry with a command needs."""
    initial: Mapping[str, Any] = field(default_factory=dict)
    """Fields that a new entry gets, and that are the user's from then on."""
    command: str = "command"
    """This, `args` and `env` are the agent's names for those fields."""
    args: str | None = "args"
    """None if the command is a list that includes its arguments."""
    env: str = "env"
    former: Route = ()
    """Where docs-search 1.x put the entry, if some versions of the agent reject that."""
    http: Http | None = None
    """None if the file takes only commands."""

    nesting: ClassVar[str] = "transport"
    """The field that holds the command or address, where it is not in the entry itself."""

    def mend(self, text: str) -> str:
        """Undoes any damage that docs-search 1.x did to this kind of file."""
        return text

    def find(self, data: Any) -> list[Route]:
        routes = [(*container, NAME) for container in (self.container, self.former) if container]
        return [route for route in routes if lookup(data, route) is not None]

    def is_misplaced(self, route: Route) -> bool:
        return route[:-1] == self.former

    def add(self, document: Document, entry: dict[str, Any]) -> None:
        document.put((*self.container, NAME), entry)

    def remove(self, document: Document, route: Route) -> None:
        alone = len(lookup(document.data, route[:-1])) == 1
        document.drop(route[:-1] if alone and self.is_misplaced(route) else route)

    def read(self, entry: Any) -> Launch | Endpoint:
        body = self._body(entry)
        if url := next(filter(None, map(body.get, _URL_FIELDS)), None):
            return Endpoint(str(url), reads_token=TOKEN_VARIABLE in str(body))
        command, args = body.get(self.command), body.get(self.args or "")
        words = command if isinstance(command, list) else [command] if command else []
        argv = [*words, *(args if isinstance(args, list) else [])]
        return Launch(tuple(map(str, argv)), self._env(body))

    def matches(self, entry: Any, wanted: Launch | Endpoint) -> bool:
        """Whether `entry` does what `wanted` does, give or take what the user added."""
        if isinstance(wanted, Endpoint):
            return bool(self.pointed_at(wanted, entry) == entry)
        found = self.read(entry)
        return isinstance(found, Launch) and found.does_the_same_as(wanted)

    def is_switched_off(self, entry: Any) -> bool:
        return lookup(entry, ("enabled",)) is False or lookup(entry, ("disabled",)) is True

    def new(self, wanted: Launch | Endpoint) -> dict[str, Any]:
        entry = self.pointed_at(wanted, self._blank())
        left_out = entry.keys() | (_COMMAND_FIELDS if isinstance(wanted, Endpoint) else set())
        return entry | {k: copy.deepcopy(v) for k, v in self.initial.items() if k not in left_out}

    def pointed_at(self, wanted: Launch | Endpoint, entry: Any) -> dict[str, Any]:
        """`entry` with our command or address. The user's own fields, such as approvals, stay."""
        if not isinstance(entry, dict):
            return self.new(wanted)
        found, body = self.read(entry), self._body(entry)
        leaves_server = _server_of(found) not in (None, _server_of(wanted))
        if leaves_server and (env := self._env(body)):
            body = body | {self.env: _without(env, _CREDENTIAL_VARIABLES)}
        stays_on_http = isinstance(found, Endpoint) and isinstance(wanted, Endpoint)
        if leaves_server or not stays_on_http:
            entry, body = _without_remote_fields(entry), _without_remote_fields(body)
            if isinstance(wanted, Endpoint):
                body = _without(body, _COMMAND_FIELDS)
            elif isinstance(found, Endpoint):
                body = _without(body, {"env_keys"})  # Goose's list of what the headers use.
        if isinstance(wanted, Endpoint):
            body = self._with_address(wanted, body)
        else:
            body = self._with_command(wanted, body)
        pointed: dict[str, Any] = replaced(entry, self._body_route(entry), body)
        return pointed

    def _with_command(self, wanted: Launch, body: dict[str, Any]) -> dict[str, Any]:
        wanted = wanted.despite(self._env(body))
        body = body | dict.fromkeys(body.keys() & _TRANSPORT_NAMING_FIELDS, "stdio")
        body |= self.fixed
        if self.args:
            body |= {self.command: wanted.argv[0], self.args: list(wanted.argv[1:])}
        else:
            body[self.command] = list(wanted.argv)
        return _merged(body, {self.env: dict(wanted.env)}) if wanted.env else body

    def _with_address(self, wanted: Endpoint, body: dict[str, Any]) -> dict[str, Any]:
        assert self.http
        needed = {**self.http.fixed, self.http.url: wanted.url}
        body = _without(body, {*_URL_FIELDS, *_TRANSPORT_NAMING_FIELDS} - needed.keys()) | needed
        return _merged(body, self.http.token) if wanted.reads_token else body

    def _env(self, body: dict[str, Any]) -> dict[str, Any]:
        env = body.get(self.env)
        return env if isinstance(env, dict) else {}

    def _blank(self) -> dict[str, Any]:
        return {}

    def _body_route(self, entry: Any) -> Route:
        return (self.nesting,) if isinstance(lookup(entry, (self.nesting,)), dict) else ()

    def _body(self, entry: Any) -> dict[str, Any]:
        body = lookup(entry, self._body_route(entry))
        if not isinstance(body, dict):
            return {}
        # Zed once kept {path, args, env} in the command's place.
        if isinstance(old := body.get(self.command), dict):
            kept = {key: old[key] for key in ("args", "env") if old.get(key)}
            return {**body, **kept, self.command: old.get("path")}
        return body


@dataclass(frozen=True)
class Listed(Keyed):
    """An entry in a list of servers, which carries its own name."""

    def find(self, data: Any) -> list[Route]:
        rows = _positions(data, self.container)
        return [route for route in rows if lookup(data, (*route, "name")) == NAME]

    def add(self, document: Document, entry: dict[str, Any]) -> None:
        document.put((*self.container, len(_positions(document.data, self.container))), entry)

    def _blank(self) -> dict[str, Any]:
        return {"name": NAME}


@dataclass(frozen=True)
class Patched(Listed):
    """DSH's list of patches, where an `insert` holds one or more plugins."""

    container: Route = ()
    nesting: ClassVar[str] = "config"

    def mend(self, text: str) -> str:
        # 1.x appends its patch below the `[]` of a new file, which is not YAML.
        return re.sub(r"(?m)^\[\][ \t]*\r?\n(?=\s*- insert:\s*- id: mcp-docs-search\s)", "", text)

    def find(self, data: Any) -> list[Route]:
        return [
            route
            for patch in _positions(data, ())
            for route in _positions(data, (*patch, "insert"))
            if lookup(data, (*route, "id")) == f"mcp-{NAME}"
            or lookup(data, (*route, "config", "serverName")) == NAME
        ]

    def add(self, document: Document, entry: dict[str, Any]) -> None:
        super().add(document, nested(("insert", 0), entry))

    def remove(self, document: Document, route: Route) -> None:
        alone = lookup(document.data, route[:1]) == {"insert": [lookup(document.data, route)]}
        document.drop(route[:1] if alone else route)

    def _blank(self) -> dict[str, Any]:
        plugin = "@deepseek-ai/dsh-mcp-client"
        return {"id": f"mcp-{NAME}", "name": plugin, "config": {"serverName": NAME}}


def _server_of(entry: Launch | Endpoint) -> str | None:
    if isinstance(entry, Endpoint):
        return entry.server
    return server_address(entry.url) if entry.url else None


def _positions(data: Any, route: Route) -> list[Route]:
    items = lookup(data, route)
    return [(*route, index) for index in range(len(items))] if isinstance(items, list) else []


def _without_remote_fields(body: dict[str, Any]) -> dict[str, Any]:
    # OAuth's settings come as one field or as several, such as oauthClientId.
    return _without(body, _REMOTE_FIELDS | {key for key in body if str(key).startswith("oauth")})


def _without(body: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    return {key: value for key, value in body.items() if key not in keys}


def _merged(body: dict[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    """`body` with `fields`. A mapping among them, such as the headers, joins the one there."""
    merged = dict(body)
    for key, value in fields.items():
        both_mappings = isinstance(value, dict) and isinstance(body.get(key), dict)
        merged[key] = body[key] | value if both_mappings else value
    return merged
