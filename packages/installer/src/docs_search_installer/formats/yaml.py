"""YAML: PyYAML reads it and says where each value lies, and lines are edited as text."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

import yaml
from yaml.constructor import SafeConstructor

from docs_search_installer.errors import ConfigError
from docs_search_installer.formats.brackets import Brackets, find
from docs_search_installer.formats.text import (
    Member,
    Node,
    add_lines,
    append_lines,
    before_newline,
    cut,
    descend,
    line_start,
    opens_line,
    splice,
)
from docs_search_installer.formats.values import Route, Tagged, nested

# libyaml accepts the tabs that the agents' parsers do. PyYAML's wheels all have it.
_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_UNDERSTOOD = ("map", "seq", "str", "int", "bool", "null")
_FLOW = Brackets(re.compile(r"(?:\s+|#[^\r\n]*)*+"))


class _Constructor(SafeConstructor):
    """Keeps what it has no need to understand, such as `!!js` code, as a comparable value."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        tag = node.tag.removeprefix("tag:yaml.org,2002:")
        if tag in _UNDERSTOOD:
            return super().construct_object(node, deep)
        return Tagged(tag, node.value if isinstance(node.value, str) else yaml.serialize(node))


def load(text: str) -> Any:
    try:
        root = yaml.compose(text, _LOADER)
        return root and _Constructor().construct_document(root)
    except (yaml.YAMLError, ValueError, KeyError) as error:
        # PyYAML's own message quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        place = f": line {mark.line + 1} column {mark.column + 1}" if mark else ""
        raise ConfigError(f"not valid YAML{place}") from None


def put(text: str, route: Route, value: Any) -> str:
    root = _scan(text)
    if root.start == root.end:
        return append_lines(text, _block(nested(route, value)))
    trail, missing = descend(root, route)
    node = trail[-1].value if trail else root
    parent = trail[-2].value if len(trail) > 1 else root
    new = nested(missing, value)
    # A block gets new lines. An empty file's `[]` or `{}` gives way to a block.
    if missing and node.block:
        return add_lines(text, node.end, _block(new), _margin(text, node.start))
    if not trail and not node.members and opens_line(text, node.start):
        return cut(add_lines(text, node.end, _block(new)), node.start, node.end)
    if not parent.block or (missing and node.members):
        return _FLOW.put(text, root, route, value)
    member = trail[-1]
    if not missing:
        return splice(text, member.key_end, node.end, ": " + _FLOW.spell(new))
    # The key has a null or empty value, which a block below it replaces.
    text = add_lines(text, node.end, _block(new), _margin(text, member.start) + "  ")
    return splice(text, member.key_end, node.end, ":")


def drop(text: str, route: Route) -> str:
    root = _scan(text)
    parent, member = find(root, route)
    if not parent.block:
        return _FLOW.drop(text, root, route)
    start, end = member.start, member.value.end
    others = [m for m in parent.members or [] if m is not member]
    if others and opens_line(text, start):
        return cut(text, start, end)
    if others:  # It shares its line with a list item's dash, which the next member takes over.
        return splice(text, start, others[0].start)
    # A block cannot be empty: it would read as null.
    empty = "[]" if isinstance(member.key, int) else "{}"
    if len(route) == 1 or isinstance(route[-2], int):
        return splice(text, start, end, empty)
    colon = text.index(":", find(root, route[:-1])[1].key_end) + 1
    return splice(cut(text, start, end), colon, colon, " " + empty)


def _margin(text: str, at: int) -> str:
    return " " * (at - line_start(text, at))


def _block(value: dict[str, Any] | list[Any]) -> list[str]:
    """The lines of a mapping with plain keys, or of a list of such mappings."""
    lines = []
    if isinstance(value, list):
        for first, *rest in map(_block, value):
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
        return lines
    for key, item in value.items():
        first = item[0] if item and isinstance(item, list) else item
        if first and isinstance(first, dict):
            lines += [f"{key}:", *(f"  {line}" for line in _block(item))]
        else:
            lines.append(f"{key}: {_FLOW.spell(item)}")
    return lines


def _scan(text: str) -> Node:
    """The document's spans. They come from events, where an alias has a place of its own."""
    tokens: Iterator[Any] = yaml.scan(text, _LOADER)
    # A block list's member starts at its dash, and only the tokens say where that is.
    dashes = [t.start_mark.index for t in tokens if t.id == "-"]
    events: Iterator[Any] = yaml.parse(text, _LOADER)

    def read(event: Any) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        if not isinstance(event, yaml.CollectionStartEvent):
            return Node(start, max(start, before_newline(text, end)))
        members: list[Member] = []
        while not isinstance(child := next(events), yaml.CollectionEndEvent):
            first = read(child)
            if isinstance(event, yaml.MappingStartEvent):
                key = getattr(child, "value", None)
                members.append(Member(key, first.start, read(next(events)), first.end))
            else:
                at = (
                    first.start
                    if event.flow_style
                    else dashes[bisect_left(dashes, first.start) - 1]
                )
                members.append(Member(len(members), at, first))
        if event.flow_style:
            closer: Any = child.end_mark
            return Node(start, closer.index, members)
        return Node(members[0].start, members[-1].value.end, members, block=True)

    return next((read(e) for e in events if isinstance(e, yaml.NodeEvent)), Node(0, 0))
