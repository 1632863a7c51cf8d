"""Cuts a long document into parts that are each quick to render and to lay out."""

import re
from bisect import bisect_right
from itertools import islice
from typing import NamedTuple

import pyromark

from ...markdown.document import Document
from ...markdown.source import OPTIONS, with_lf
from .addresses import Addresses

PART_CHARS = 250_000
_FOOTNOTE = re.compile(r"^\[\^[^\]\n]{1,200}\]:.*", re.M)
_MAX_FOOTNOTES = 2000
_COMMON_LANGUAGES = ("sh", "yaml", "json", "toml", "sql", "python", "go", "rust", "js")


class Part(NamedTuple):
    line: int
    text: str


class Job(NamedTuple):
    """A part, with all that rendering it needs to know of the whole document."""

    part: Part
    workspace: str
    path: str
    anchors: dict[int, str]  # Those of its headings, by line.
    tags: set[str]  # These are folded, as are the labels of `definitions`.
    # The addresses of `[label]: address` lines, and the first lines of footnotes, in any part.
    definitions: dict[str, str]
    footnotes: list[str]
    # Obsidian shows each line end in a paragraph, and plain Markdown does not.
    keeps_line_ends: bool = False

    def render(self) -> "Rendered | None":
        """Runs in the rendering process, so the server never loads the libraries that it needs."""
        from .markup import render

        return render(self)


class Rendered(NamedTuple):
    """Clean HTML, whose addresses inside the library are yet to be filled in."""

    html: str
    addresses: Addresses


def split(document: Document) -> list[Part]:
    text = with_lf(document.text)
    heading_lines = [heading.line for heading in document.headings]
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
    # A very long line is cut, and then several parts start on it.
    while number > 1 and parts[number - 1].line == line and parts[number - 2].text[-1] != "\n":
        number -= 1
    return number


def job_for(part: Part, document: Document, workspace: str, path: str) -> Job:
    lines = range(part.line, part.line + part.text.count("\n") + 1)
    anchors = {line: anchor for line, anchor in document.anchors.items() if line in lines}
    tags = {tag.casefold() for tag in document.tags}
    is_whole = len(part.text) == len(document.text)
    if is_whole or document.is_too_dense:
        return Job(part, workspace, path, anchors, tags, {}, [])
    whole = document.source.markdown
    defined = pyromark.reference_definitions(whole, options=OPTIONS)
    definitions = {label.casefold(): definition["dest"] for label, definition in defined.items()}
    footnotes = [each[0] for each in islice(_FOOTNOTE.finditer(whole), _MAX_FOOTNOTES)]
    return Job(part, workspace, path, anchors, tags, definitions, footnotes)


def render_sample() -> None:
    """Loads what most documents need."""
    text = "".join(f"```{language}\nx\n```\n" for language in _COMMON_LANGUAGES)
    job_for(Part(1, text), Document(text), "", "").render()


def _up_to_a_break(piece: str, first_line: int, heading_lines: list[int]) -> str:
    """Cuts in the piece's second half: before a heading, else after a blank line, else any line.

    A heading is best, since it is never inside code or a table.
    """
    lines = piece.split("\n")
    within = heading_lines[: bisect_right(heading_lines, first_line + len(lines) - 1)]
    lines_above = max(within[-1] - first_line, 0) if within else 0
    before_heading = sum(len(line) + 1 for line in lines[:lines_above])
    after_gaps = [piece.rfind(gap) + len(gap) for gap in ("\n\n", "\n\r\n", "\n")]
    ends = [end for end in (before_heading, *after_gaps) if end > PART_CHARS // 2]
    return piece[: ends[0]] if ends else piece
