"""Where in a config our entry goes, and what it looks like there."""

import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from docs_search_installer.formats.document import Document
from docs_search_installer.formats.values import Route, lookup, nested, replaced
from docs_search_installer.launch import Launch

NAME = "docs-search"
# Left beside a command, these would make the agent treat the entry as a remote server.
_REMOTE_FIELDS = {
    *("url", "uri", "httpUrl", "serverUrl"),
    *("headers", "http_headers", "env_http_headers", "bearer_token_env_var"),
}


@dataclass(frozen=True)
class Keyed:
    """An entry under its name in a mapping of servers."""

    container: Route = ("mcpServers",)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Fields that the entry needs."""
    initial: Mapping[str, Any] = field(default_factory=dict)
    """Fields that a new entry gets, and that are the user's from then on."""
    command: str = "command"
    args: str | None = "args"
    """None if the command is a list that includes its arguments."""
    env: str = "env"
    former: Route = ()
    """Where docs-search 1.x put the entry, if some versions of the agent reject that."""

    nesting: ClassVar[str] = "transport"
    """The field that holds the command line, where it is not in the entry itself."""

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

    def read(self, entry: Any) -> Launch:
        body = self._body(entry)
        command, args = body.get(self.command), body.get(self.args or "")
        words = command if isinstance(command, list) else [command] if command else []
        env = body.get(self.env)
        return Launch(
            tuple(map(str, [*words, *(args if isinstance(args, list) else [])])),
            env if isinstance(env, dict) else {},
        )

    def is_switched_off(self, entry: Any) -> bool:
        return lookup(entry, ("enabled",)) is False or lookup(entry, ("disabled",)) is True

    def new(self, launch: Launch) -> dict[str, Any]:
        entry = self.pointed_at(launch, self._blank())
        return entry | {k: copy.deepcopy(v) for k, v in self.initial.items() if k not in entry}

    def pointed_at(self, launch: Launch, entry: Any) -> dict[str, Any]:
        """`entry` with our command line. The user's own fields, such as approvals, stay."""
        if not isinstance(entry, dict):
            return self.new(launch)
        body = {k: v for k, v in self._body(entry).items() if k not in _REMOTE_FIELDS}
        body |= self.fixed
        if "type" in body and "type" not in self.fixed:
            body["type"] = "stdio"
        if self.args:
            body |= {self.command: launch.argv[0], self.args: list(launch.argv[1:])}
        else:
            body[self.command] = list(launch.argv)
        if launch.env:
            body[self.env] = {**self.read(entry).env, **launch.env}
        pointed: dict[str, Any] = replaced(entry, self._body_route(entry), body)
        return pointed

    def _blank(self) -> dict[str, Any]:
        return {}

    def _body_route(self, entry: Any) -> Route:
        return (self.nesting,) if isinstance(lookup(entry, (self.nesting,)), dict) else ()

    def _body(self, entry: Any) -> dict[str, Any]:
        body = lookup(entry, self._body_route(entry))
        if not isinstance(body, dict):
            return {}
        if isinstance(old := body.get(self.command), dict):  # Zed's {path, args, env}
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


def _positions(data: Any, route: Route) -> list[Route]:
    items = lookup(data, route)
    return [(*route, index) for index in range(len(items))] if isinstance(items, list) else []
