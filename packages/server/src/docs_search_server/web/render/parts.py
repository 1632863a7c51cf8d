"""Cuts a long document into parts that are each quick to render and to lay out."""

import re
from bisect import bisect_right
from itertools import islice
from typing import NamedTuple

from ...models import OutlineRow
from .addresses import anchor_of

PART_CHARS = 250_000
_DEFINITION = re.compile(r"^\[[^\]\n]{1,200}\]:.{1,1000}$", re.M)
_MAX_DEFINITIONS = 2000


class Part(NamedTuple):
    line: int
    text: str


def split(text: str, outline: list[OutlineRow]) -> list[Part]:
    heading_lines = [row["line"] for row in outline]
    parts: list[Part] = []
    start, line = 0, 1
    while len(text) - start > PART_CHARS:
        piece = _up_to_a_break(text[start : start + PART_CHARS], line, heading_lines)
        parts.append(Part(line, piece))
        start, line = start + len(piece), line + piece.count("\n")
    return [*parts, Part(line, text[start:])]


def holding(parts: list[Part], line: int) -> int:
    """The number, from 1, of the part in which a line begins."""
    number = max(bisect_right(parts, line, key=lambda part: part.line), 1)
    while number > 1 and parts[number - 1].line == line and parts[number - 2].text[-1] != "\n":
        number -= 1
    return number


def line_of(anchor: str, outline: list[OutlineRow]) -> int:
    return next((row["line"] for row in outline if anchor_of(row["title"]) == anchor), 1)


def link_definitions(text: str) -> str:
    """Lines such as `[name]: address`, which a link in any part may use."""
    return "\n".join(each[0] for each in islice(_DEFINITION.finditer(text), _MAX_DEFINITIONS))


def _up_to_a_break(piece: str, line: int, heading_lines: list[int]) -> str:
    """Before a heading if possible, since a heading is never inside code or a table."""
    last = line + piece.count("\n")
    ends = []
    if number := bisect_right(heading_lines, last):
        lines_after = last - max(heading_lines[number - 1], line) + 1
        ends.append(
            len(piece.rsplit("\n", lines_after)[0]) + 1 if lines_after <= last - line else 0
        )
    ends += [piece.rfind(gap) + len(gap) for gap in ("\n\n", "\n\r\n", "\n")]
    return piece[: next((end for end in ends if end > PART_CHARS // 2), PART_CHARS)]
