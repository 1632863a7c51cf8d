"""Nests the parser's flat events into a tree, which is simpler to render."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import pyromark
from pyromark.event import BrokenLink

from ...markdown.source import OPTIONS
from .boxes import Line
from .respelling import with_bold_tags, with_dollars, with_footnote_references

# The line of a footnote that is written inline or in another part, and is shown only if used.
NO_LINE = 0
_OPTIONS = OPTIONS | pyromark.Options.ENABLE_DEFINITION_LIST


@dataclass(slots=True)
class Node:
    kind: str  # The parser's name for it, such as "Paragraph" or "Text".
    value: Any  # What the parser says of it: the text of a "Text", the address of a "Link".
    line: int
    children: list["Node"] = field(default_factory=list)

    def text(self) -> str:
        if self.kind in ("Text", "Code", "Html"):
            return str(self.value)
        return "".join(child.text() for child in self.children)


def tree_of(
    lines: list[Line], definitions: Mapping[str, str], footnotes: Sequence[str] = ()
) -> Node:
    """`definitions` and `footnotes` are those that other parts of the text have, as in `Job`."""
    markdown = with_bold_tags(with_dollars("\n".join(line.text for line in lines)))
    markdown, inline_footnotes = with_footnote_references(markdown)
    # They go first, where an unclosed block of code cannot take them in.
    above = [Line(NO_LINE, text) for each in (*footnotes, *inline_footnotes) for text in (each, "")]
    markdown = "".join(f"{line.text}\n" for line in above) + markdown
    lines = above + lines
    utf8 = markdown.encode()
    line_ends = list(accumulate(len(line) + 1 for line in utf8.split(b"\n")))

    def defined_elsewhere(link: BrokenLink) -> tuple[str, str] | None:
        address = definitions.get(link["reference"].casefold())
        return None if address is None else (address, "")

    events: Any = pyromark.events_with_range(
        markdown, options=_OPTIONS, merge_text=True, broken_link_callback=defined_elsewhere
    )
    unfinished = [Node("Document", None, 1)]
    for event, span in events:
        kind, value = _named(event)
        if kind == "End":
            unfinished.pop()
            continue
        line = lines[bisect_right(line_ends, span["start"])].number
        # In `$HOME/$USER` or `$5-$10`, the second dollar opens a word and closes no formula.
        if kind == "InlineMath" and utf8[span["end"] : span["end"] + 1].isalnum():
            kind, value = "Text", f"${value}$"
        node = Node(*_named(value), line) if kind == "Start" else Node(kind, value, line)
        unfinished[-1].children.append(node)
        if kind == "Start":
            unfinished.append(node)
    return unfinished[0]


def _named(event: Any) -> tuple[str, Any]:
    """An event or tag is a name, or a dict from one name to its details."""
    return (event, None) if isinstance(event, str) else event.popitem()
