"""Compares two versions of a note, line by line."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from string import ascii_letters, digits
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

MAX_ROWS = 3000
_WORD_CHARS = 30
_LEAD_CHARS = 300
_CHANGE_CHARS = 2000


class Row(NamedTuple):
    """A line, as the text before its changed words, those words, and the text after."""

    kind: str  # same, removed, added, or gap for lines that are left out
    old: int | None = None
    new: int | None = None
    pieces: tuple[str, str, str] = ("", "", "")


def compare(old: str, new: str) -> dict[str, object]:
    rows = list(islice(_rows(_lines(old), _lines(new)), MAX_ROWS + 1))
    return {"rows": [row._asdict() for row in rows[:MAX_ROWS]], "cut": len(rows) > MAX_ROWS}


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _rows(old: list[str], new: list[str]) -> Iterator[Row]:
    for number, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes()):
        if number:
            yield Row("gap")
        for change, old_start, old_end, new_start, new_end in group:
            olds, news = range(old_start, old_end), range(new_start, new_end)
            if change == "equal":
                for o, n in zip(olds, news, strict=True):
                    yield Row("same", o + 1, n + 1, _pieces(old[o]))
                continue
            for at, o in enumerate(olds):
                other = new[news[at]] if at < len(news) else ""
                yield Row("removed", o + 1, None, _pieces(old[o], other))
            for at, n in enumerate(news):
                other = old[olds[at]] if at < len(olds) else ""
                yield Row("added", None, n + 1, _pieces(new[n], other))


def _pieces(line: str, other: str = "") -> tuple[str, str, str]:
    start = Prefix.similarity(line, other)
    end = Postfix.similarity(line[start:], other[start:])
    if start + end < len(line) / 4:  # another line altogether
        return _clipped(line, _CHANGE_CHARS), "", ""
    start -= _letters(line[max(start - _WORD_CHARS, 0) : start][::-1])
    stop = len(line) - end
    stop += _letters(line[stop : stop + _WORD_CHARS])
    before = line[:start] if start <= _LEAD_CHARS else f"…{line[start - _LEAD_CHARS : start]}"
    return before, _clipped(line[start:stop], _CHANGE_CHARS), _clipped(line[stop:], _LEAD_CHARS)


def _letters(text: str) -> int:
    """How many Latin letters and digits it starts with: a change reads best as whole words."""
    return len(text) - len(text.lstrip(ascii_letters + digits))


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
