"""A config's text and data. Each edit is parsed again, and refused if anything else changed."""

from typing import Any, Protocol

from docs_search_installer.errors import ConfigError
from docs_search_installer.formats.values import Route, lookup, pruned, removed, replaced

_BOM = "\ufeff"


class Format(Protocol):
    """What each of the format modules provides."""

    def load(self, text: str) -> Any: ...

    def put(self, text: str, route: Route, value: Any) -> str: ...

    def drop(self, text: str, route: Route) -> str: ...


class Document:
    def __init__(self, syntax: Format, text: str) -> None:
        self._syntax = syntax
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._text = text.removeprefix(_BOM)
        self.data = syntax.load(self._text)
        self.is_edited = False

    @property
    def text(self) -> str:
        return self._bom + self._text

    def put(self, route: Route, value: Any) -> None:
        """Sets a value, making the containers on the way. A list's length appends to it."""
        for depth, key in enumerate(route):
            kind, noun = (list, "a list") if isinstance(key, int) else (dict, "a mapping")
            if not isinstance(lookup(self.data, route[:depth]), kind | None):
                name = ".".join(map(str, route[:depth])) or "its top level"
                raise ConfigError(f"{name} should be {noun}")
        text = self._syntax.put(self._text, route, value)
        self._accept(text, replaced(self.data, route, value), ())

    def drop(self, route: Route) -> None:
        # In TOML, a table with no header of its own goes with its last member.
        self._accept(self._syntax.drop(self._text, route), removed(self.data, route), route[:-1])

    def update(self, route: Route, wanted: Any) -> None:
        """Makes the value at `route` equal `wanted`, touching only the fields that differ."""
        current = lookup(self.data, route)
        if not (isinstance(current, dict) and isinstance(wanted, dict)):
            if current != wanted:
                self.put(route, wanted)
            return
        for key, value in wanted.items():
            self.update((*route, key), value)
        for key in current.keys() - wanted.keys():
            self.drop((*route, key))

    def _accept(self, text: str, expected: Any, may_vanish: Route) -> None:
        try:
            data = self._syntax.load(text)
            safe = pruned(data, may_vanish) == pruned(expected, may_vanish)
        except ConfigError:
            safe = False
        if not safe:
            raise ConfigError("its layout cannot be edited without changing other settings")
        self._text, self.data, self.is_edited = text, data, True
