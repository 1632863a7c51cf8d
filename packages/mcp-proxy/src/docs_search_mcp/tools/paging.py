"""Shows a long list a page at a time, with the call that gives the next page."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple

from ..text import clip, fit_rows, wire_size
from .arguments import Arguments
from .render import next_call

DEFAULT_LIMIT = 200
MAX_LIMIT = 1000


class Page(NamedTuple):
    noun: str
    total: int
    rows: Iterable[str]
    """Those from the call's offset on. Only as many as fit are taken."""
    notes: list[str]

    def render(self, arguments: Arguments, room: int) -> str:
        # Where the page ends is not known yet, so room is kept for the longest heading it can get.
        whole, cut = self._heading(arguments, self.total), self._heading(arguments, self.total - 1)
        longest = max(whole, cut, key=len)
        room -= wire_size([longest, *self.notes])
        rows = iter(self.rows)
        first = list(islice(rows, 1))
        # One row is always shown, so that paging gets somewhere.
        shown = fit_rows(chain(first, rows), room) or [clip(row, room) for row in first]
        end = arguments.get("offset", 0) + len(shown)
        return "\n".join([self._heading(arguments, end), *shown, *self.notes])

    def _heading(self, arguments: Arguments, end: int) -> str:
        offset, whole = arguments.get("offset", 0), f"{self.total} {self.noun}"
        if not offset and end == self.total:
            return f"{whole}:"
        if end == offset:
            return f"{whole}: offset={offset} is past the last."
        shown = f"{whole} (showing {offset + 1}-{end})"
        if end < self.total:
            return f"{shown}, cut. To go on: {next_call('docs_info', arguments, offset=end)}"
        return f"{shown}:"


def limit_of(arguments: Arguments, default: int = DEFAULT_LIMIT) -> int:
    return min(int(arguments.get("limit", default)), MAX_LIMIT)
