"""A long document's table of contents, in a bounded size."""

import re
from collections.abc import Iterator

from ..contract import Json, rows_of
from ..text import fit_rows, one_line
from .render import PATH_WIDTH

# Kept free for the outline's own first line.
HEADING_BYTES = 120
DEEPEST_LEVEL = 6
_HEADING_OR_FENCE = re.compile(
    r" {0,3}(?:(?P<marks>#{1,6})[ \t]+(?P<title>.+)|(?P<fence>`{3,}|~{3,}))"
)


def outline(reply: Json, first_line: int, last_line: int, room: int) -> list[str]:
    """The headings between two lines. The deepest levels give way first."""
    if reply.get("outline") is None:
        headings = list(scan_headings(reply["body"]))
    else:
        headings = rows_of(reply, "outline", needs="title")
    headings = [h for h in headings if first_line <= h.get("line", 0) <= last_line]
    levels = sorted({heading.get("level", 1) for heading in headings})
    rows: list[str] = []
    # A lone top heading is the title: an outline of just that would tell nothing.
    for depth in reversed(levels):
        kept = [heading for heading in headings if heading.get("level", 1) <= depth]
        if rows and len(kept) < 2:
            break
        rows = fit_rows(map(_row, kept), room - HEADING_BYTES)
        if len(rows) == len(kept):
            break
    if not rows:
        return []
    share = ""
    if len(rows) < len(headings):
        share = f", {len(rows)} of {len(headings)} headings; for more, pass outline=true "
        share += "with section or from_line"
    return [f"Outline (with line numbers{share}):", *rows]


def _row(heading: Json) -> str:
    end = f"-{heading['end_line']}" if "end_line" in heading else ""
    marks = "#" * min(heading.get("level", 1), DEEPEST_LEVEL)
    return f"{marks} {one_line(heading['title'], PATH_WIDTH)} ({heading['line']}{end})"


def scan_headings(body: str) -> Iterator[Json]:
    """The `#` headings outside fenced code, for a text that the server gave no outline of."""
    fence = ""
    for number, line in enumerate(body.split("\n"), 1):
        if not (found := _HEADING_OR_FENCE.match(line)):
            continue
        if fence:
            fence = "" if (found["fence"] or "").startswith(fence) else fence
        elif found["fence"]:
            fence = found["fence"]
        else:
            yield {"level": len(found["marks"]), "title": found["title"].strip(), "line": number}
