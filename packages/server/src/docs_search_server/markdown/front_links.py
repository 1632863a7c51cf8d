"""Finds the links in front matter: a quoted `"[[Name]]"`, and the note in `superseded_by`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .front_matter import MAX_CHARS, FrontMatter

_NAME = r"""([^\[\]|#"\n]{1,300})"""
# The anchor and the label, if there are any, up to the closing brackets.
_REST = r"([^\[\]\n]{0,300})\]\]"
_SUCCESSOR = r"""^[ \t"']*+superseded[_-]by["']?[ \t]*+[:=][ \t"']*+"""
_LINKS = (
    # Without quotes, `[[a]]` is as likely a list in a list, or a table in TOML.
    re.compile(rf"""(?:["']|{_SUCCESSOR})\[\[{_NAME}{_REST}""", re.I),
    # A successor may also be a plain path. The empty group stands in for that of `_REST`.
    re.compile(rf"""{_SUCCESSOR}(?!\w+://){_NAME}(?<=\.md)()(?=["' \t,]*+(?:#|$))""", re.I),
)


class FrontLink(NamedTuple):
    """Such a link is resolved as a wiki link is."""

    name: str
    anchor: str  # With its `#`, or empty.
    line: int
    column: int  # Where `name` starts.


def links_of(front: FrontMatter | None) -> Iterator[FrontLink]:
    if not front or ("[[" not in front.text and ".md" not in front.text):
        return
    for number, line in enumerate(front.text[:MAX_CHARS].split("\n"), front.line):
        for pattern in _LINKS:
            for found in pattern.finditer(line):
                yield FrontLink(found[1], found[2].partition("|")[0], number, found.start(1))
