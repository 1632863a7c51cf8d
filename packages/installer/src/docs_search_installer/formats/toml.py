"""TOML: `tomllib` reads it, and statements are added and removed as text."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from docs_search_installer.errors import ConfigError
from docs_search_installer.formats.brackets import Brackets, Grammar
from docs_search_installer.formats.text import (
    Node,
    add_lines,
    append_lines,
    before_newline,
    cut,
    indentation,
    line_start,
    quote,
    skip,
    splice,
)
from docs_search_installer.formats.values import Route

_STRING = r""""(?:[^"\\]|\\.)*"|'[^']*'"""
_LONG_STRING = r'''"""(?:[^\\]|\\[\s\S])*?"{3,5}''' + r"""|'''[\s\S]*?'{3,5}"""
_GAP = re.compile(r"(?:\s+|#[^\r\n]*)*+")
_KEY = re.compile(rf"(?:{_STRING}|[-\w. \t])+")
_HEADER = re.compile(rf"(\[\[?)({_KEY.pattern})\]\]?")
_SCALAR = re.compile(rf"{_LONG_STRING}|{_STRING}|[-+:.\w]+(?: \d[-+:.\w]*)?")


@dataclass
class _Statement:
    """A `key = value` line in `table`, or, with no value, that table's header."""

    route: Route
    table: Route
    start: int
    end: int
    value: Node | None = None


def load(text: str) -> Any:
    try:
        # Floats stay text, as `nan` would never equal itself in the check after an edit.
        return tomllib.loads(text, parse_float=str)
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"not valid TOML: {error}") from None


def put(text: str, route: Route, value: Any) -> str:
    statements = list(_scan(text))
    for found in statements:
        if found.value and _starts_with(route, found.route):
            return _INLINE.put(text, found.value, route[len(found.route) :], value)
    if isinstance(value, dict):
        header = f"[[{_dotted(route)}]]" if isinstance(route[-1], int) else f"[{_dotted(route)}]"
        lines = [header, *(_pair((key,), item) for key, item in value.items())]
        return append_lines(text, ["", *lines] if text else lines)
    # A new field goes after its closest relative, in a table that it can be written in.
    for depth in reversed(range(len(route))):
        for found in reversed(statements):
            if _starts_with(route, found.table) and _starts_with(found.route, route[:depth]):
                line = _pair(route[len(found.table) :], value)
                return add_lines(text, found.end, [line], indentation(text, found.start))
    return append_lines(text, [_pair(route, value)])


def drop(text: str, route: Route) -> str:
    for found in reversed(list(_scan(text))):
        if _starts_with(found.route, route):
            text = cut(text, found.start, found.end) if found.value else _cut_header(text, found)
        elif found.value and _starts_with(route, found.route):
            return _INLINE.drop(text, found.value, route[len(found.route) :])
    return text


def _cut_header(text: str, header: _Statement) -> str:
    """Removes a header and the empty line above it."""
    start = line_start(text, header.start)
    above = before_newline(text, start)
    text = cut(text, header.start, header.end)
    if start and line_start(text, above) == above:
        return splice(text, before_newline(text, above), above)
    return text


def _scan(text: str) -> Iterator[_Statement]:
    table: Route = ()
    last_item: dict[Route, int] = {}
    at = skip(_GAP, text, 0)
    while at < len(text):
        if header := _HEADER.match(text, at):
            table, keys = (), _keys(header[2])
            for depth, key in enumerate(keys, 1):
                table += (key,)
                if header[1] == "[[" and depth == len(keys):
                    last_item[table] = last_item.get(table, -1) + 1
                if table in last_item:
                    table += (last_item[table],)
            found = _Statement(table, table, at, header.end())
        else:
            equals = skip(_KEY, text, at)
            value = _GRAMMAR.scan(text, skip(_GAP, text, equals + 1))
            found = _Statement((*table, *_keys(text[at:equals])), table, at, value.end, value)
        yield found
        at = skip(_GAP, text, found.end)


def _keys(dotted: str) -> list[str]:
    keys, level = [], tomllib.loads(f"{dotted} = 0")
    while level:
        ((key, level),) = level.items()
        keys.append(key)
    return keys


def _dotted(route: Route) -> str:
    keys = (key for key in route if isinstance(key, str))
    return ".".join(key if re.fullmatch(r"[-\w]+", key, re.ASCII) else quote(key) for key in keys)


def _pair(route: Route, value: Any) -> str:
    return f"{_dotted(route)} = {_INLINE.spell(value)}"


def _starts_with(route: Route, start: Route) -> bool:
    return route[: len(start)] == start


_GRAMMAR = Grammar(_GAP, _KEY, _SCALAR, lambda dotted: ".".join(_keys(dotted)))
_INLINE = Brackets(_GAP, lambda key: _dotted((key,)) + " = ")
