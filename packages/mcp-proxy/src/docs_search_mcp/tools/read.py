"""docs_read: facts in one block, and the document's own text, a page at a time, in another."""

from contextlib import suppress
from typing import NamedTuple

from ..contract import DEFAULT_LIBRARY, Json, off_contract, rows_of
from ..errors import Failure, UsageError
from ..text import clip, counted, fit_rows, fit_text, one_line, wire_size
from .arguments import Arguments, pick
from .library import Library
from .outline import outline
from .render import NAMES_SHOWN, PATH_WIDTH, byline, file_size, label, next_call, some, standing

# Kept free for the lines that depend on where the page ends, beside the call that they quote.
POSITION_BYTES = 200
# With `outline` there is no text, so there is room for more links.
LINKS_IN_OUTLINE = 40


class Text(NamedTuple):
    """A document or a section. Line numbers are the file's."""

    body: str
    first_line: int
    lined: str
    """The body, with line feeds where its lines end in a lone CR. Positions in both are alike."""

    @classmethod
    def of(cls, shown: Json) -> "Text":
        body = shown.get("body")
        if not isinstance(body, str):
            raise off_contract("body")
        first_line = shown.get("line", 1) if shown.get("section") else 1
        return cls(body, first_line, body if "\n" in body else body.replace("\r", "\n"))

    @property
    def last_line(self) -> int:
        return self.line_at(len(self.body) - 1)

    def line_at(self, position: int) -> int:
        return self.first_line + self.lined.count("\n", 0, position)

    def skip_lines(self, position: int, count: int) -> int:
        for _ in range(count):
            position = self.lined.find("\n", position) + 1
            if not position:
                return len(self.body)
        return position


def read(library: Library, arguments: Arguments, room: int) -> list[str]:
    source, reply = library.show_anywhere(**pick(arguments, "path", "section", "rev"))
    shown = pick(arguments, "path", "section") | reply
    if source.workspace != library.workspace:
        shown["ws"] = source.workspace or DEFAULT_LIBRARY
    text = Text.of(shown)
    # The facts take at most a third of a page, and a first page's outline a quarter.
    facts = _facts(shown) + _links(source, shown["path"], arguments)
    facts = fit_rows((clip(fact, room // 4) for fact in facts), room // 3)
    if not text.body:
        return ["\n".join([*facts, "The document is empty."])]
    room -= wire_size(facts)
    if arguments.get("outline"):
        first = max(arguments.get("from_line", 1), text.first_line)
        headings = outline(shown, first, text.last_line, room) or ["There are no headings."]
        return ["\n".join([*facts, *headings])]
    return _page(shown, text, facts, arguments, room)


def _page(shown: Json, text: Text, facts: list[str], arguments: Arguments, room: int) -> list[str]:
    offset = arguments.get("offset", 0)
    start, stop = _window(text, arguments)
    rest = text.body[start:stop]
    # However long the call to quote, the text keeps a quarter of the room.
    room -= min(POSITION_BYTES + wire_size(next_call("docs_read", arguments)), room * 3 // 4)
    page, headings = fit_text(rest, room), []
    if len(page) < len(rest):
        if start == 0:
            headings = outline(shown, text.first_line, text.last_line, room // 4)
        page = _whole_lines(fit_text(page, room - wire_size(headings)))

    top, bottom, last = text.line_at(start), text.line_at(start + len(page) - 1), text.last_line
    scope = f"the section's {text.first_line}-{last}" if shown.get("section") else last
    lines = [*facts, f"lines {top}-{bottom} of {scope}", *headings]
    if len(page) < len(rest):
        onward = next_call("docs_read", arguments, offset=offset + len(page))
        left = counted(len(rest) - len(page), "more character")
        lines.insert(0, f"Cut to fit, with {left} to read. To go on: {onward}")
    elif bottom < last:
        onward = next_call("docs_read", arguments | {"offset": 0}, from_line=bottom + 1)
        lines.insert(0, f"Cut at max_lines. To go on: {onward}")
    # Some clients join the blocks with nothing between them.
    return ["\n".join([*lines, "The text follows.\n"]), page]


def _facts(shown: Json) -> list[str]:
    named = pick(shown, "rev", "updated", "section")
    if "updated" in named:
        named["updated"] = f"{shown['updated']} {byline(shown)}".strip()
    facts = [f"{name}: {one_line(value, PATH_WIDTH)}" for name, value in named.items() if value]
    return [
        f"{label(shown)} ({file_size(shown.get('size'))})",
        *facts,
        *filter(None, [standing(shown)]),
    ]


def _links(library: Library, path: str, arguments: Arguments) -> list[str]:
    """What links here. A read that goes on from an earlier one has been told already."""
    in_outline = arguments.get("outline")
    if "links" not in library.features or pick(arguments, "rev", "offset", "from_line"):
        return []
    with suppress(Failure):  # The text matters more.
        reply = library.get("links", path=path)
        lists = {"linked from": [row["path"] for row in rows_of(reply, "backlinks")]}
        if in_outline:
            lists["links to"] = [row["path"] for row in rows_of(reply, "links")]
            lists["broken links"] = reply.get("broken") or []
        most = LINKS_IN_OUTLINE if in_outline else NAMES_SHOWN
        return [f"{name}: {some(paths, most)}" for name, paths in lists.items() if paths]
    return []


def _window(text: Text, arguments: Arguments) -> tuple[int, int]:
    """The range of characters that from_line, max_lines and offset choose."""
    from_line = max(arguments.get("from_line", 1), text.first_line)
    if from_line > text.last_line:
        raise UsageError(f"from_line={from_line} is past the last line, {text.last_line}.")
    start, stop = text.skip_lines(0, from_line - text.first_line), len(text.body)
    if "max_lines" in arguments:
        stop = text.skip_lines(start, arguments["max_lines"])
    offset = arguments.get("offset", 0)
    if start + offset >= stop:
        raise UsageError(
            f"offset={offset} is past the end: the text has {stop - start} characters."
        )
    return start + offset, stop


def _whole_lines(page: str) -> str:
    """Ends the page at a line's end, unless that would waste half of it."""
    end = page.rfind("\n", len(page) // 2) + 1
    return page[:end] if end else page
