"""JSON, with the comments and trailing commas that editors allow."""

import json
import re
from typing import Any

from docs_search_installer.errors import ConfigError
from docs_search_installer.formats.brackets import Brackets, Grammar
from docs_search_installer.formats.text import (
    Node,
    append_lines,
    indentation,
    opens_line,
    quote,
    skip,
)
from docs_search_installer.formats.values import Route

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_GAP = re.compile(rf"(?>\s+|{_COMMENT})*+")
_EXTRAS = re.compile(rf"({_STRING}|[{{\[]{_GAP.pattern},)|{_COMMENT}|,(?={_GAP.pattern}[}}\]])")
_GRAMMAR = Grammar(_GAP, re.compile(_STRING), re.compile(rf"{_STRING}|[-+.\w]+"), json.loads)


def load(text: str) -> Any:
    # Blanked, not removed, so that an error names the true line.
    plain = _EXTRAS.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    try:
        return json.loads(plain, parse_constant=str) if plain.strip() else None
    except ValueError as error:
        raise ConfigError(f"not valid JSON: {error}") from None


def put(text: str, route: Route, value: Any) -> str:
    if skip(_GAP, text, 0) == len(text):
        text = append_lines(text, ["{}"])
    editor, root = _open(text)
    return editor.put(text, root, route, value)


def drop(text: str, route: Route) -> str:
    editor, root = _open(text)
    return editor.drop(text, root, route)


def _open(text: str) -> tuple[Brackets, Node]:
    root = _GRAMMAR.scan(text, skip(_GAP, text, 0))
    indents = (indentation(text, m.start) for m in root.members or [] if opens_line(text, m.start))
    return Brackets(_GAP, lambda key: quote(key) + ": ", next(indents, "") or "  "), root
