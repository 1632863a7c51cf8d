"""Compares two versions of a note: which lines changed, and which words in them."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from typing import Literal, NamedTuple, TypedDict

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

MAX_ROWS = 3000
# Of the unchanged text in a line, this much is kept on each side of a change.
_CONTEXT_CHARS = 60
# A browser is slow to lay out a changed piece that is longer.
_MAX_PIECE_CHARS = 20_000
# Two lines that have less in common, in percent, are different lines rather than one edited.
_MIN_LIKENESS = 50
# How far down among the added lines the edited form of a removed line is looked for.
_LOOKAHEAD_LINES = 20
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
# A very long run, such as a key, counts as several, so that the mark says where it changed.
_WORD = re.compile(r"[^\W\u3040-\u9fff]{1,40}|\s+|.")
_LINE_END = re.compile(r"\r\n?|\n")


class Row(TypedDict):
    kind: Literal["same", "removed", "added", "gap"]
    old: int | None
    new: int | None
    # The line's text. Every second piece, from the second on, is words that changed.
    pieces: list[str]


class Diff(TypedDict):
    rows: list[Row]
    # Whether some changed text is left out.
    cut: bool


class _Marked(NamedTuple):
    """The pieces of a line before and after an edit."""

    old: list[str]
    new: list[str]


class _Paired(NamedTuple):
    """The pieces of the removed and of the added lines that are edits of one another, by index."""

    old: dict[int, list[str]]
    new: dict[int, list[str]]


def compare(old: str, new: str) -> Diff:
    rows = list(islice(_rows(_lines(old), _lines(new)), MAX_ROWS + 1))
    cut = len(rows) > MAX_ROWS
    for row in rows:
        cut = cut or any(len(piece) > _MAX_PIECE_CHARS for piece in row["pieces"])
        row["pieces"] = [_shortened(piece, _MAX_PIECE_CHARS // 2) for piece in row["pieces"]]
    return Diff(rows=rows[:MAX_ROWS], cut=cut)


def _lines(text: str) -> list[str]:
    lines = _LINE_END.split(text.removeprefix("\ufeff"))
    return lines if lines[-1] else lines[:-1]


def _rows(old: list[str], new: list[str]) -> Iterator[Row]:
    for number, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes()):
        if number:
            yield Row(kind="gap", old=None, new=None, pieces=[])
        for change, old_start, old_end, new_start, new_end in group:
            removed, added = old[old_start:old_end], new[new_start:new_end]
            if change == "equal":
                for at, line in enumerate(removed, 1):
                    pieces = [_shortened(line, _CONTEXT_CHARS)]
                    yield Row(kind="same", old=old_start + at, new=new_start + at, pieces=pieces)
                continue
            old_pieces, new_pieces = _paired(removed[:MAX_ROWS], added[:MAX_ROWS])
            for at, line in enumerate(removed):
                pieces = old_pieces.get(at, [line])
                yield Row(kind="removed", old=old_start + at + 1, new=None, pieces=pieces)
            for at, line in enumerate(added):
                pieces = new_pieces.get(at, [line])
                yield Row(kind="added", old=None, new=new_start + at + 1, pieces=pieces)


def _paired(removed: list[str], added: list[str]) -> _Paired:
    old_pieces, new_pieces = {}, {}
    unpaired = 0
    for old_at, line in enumerate(removed):
        for new_at in range(unpaired, min(unpaired + _LOOKAHEAD_LINES, len(added))):
            if marked := _marked(line, added[new_at]):
                old_pieces[old_at], new_pieces[new_at] = marked
                unpaired = new_at + 1
                break
    return _Paired(old_pieces, new_pieces)


def _marked(old_line: str, new_line: str) -> _Marked | None:
    if not fuzz.ratio(old_line, new_line, score_cutoff=_MIN_LIKENESS):
        return None
    old, new = _WORD.findall(old_line), _WORD.findall(new_line)
    marked = _Marked([""], [""])
    opcodes = Indel.opcodes(old, new).as_list()
    for (change, old_start, old_end, new_start, new_end), following in zip_longest(
        opcodes, opcodes[1:]
    ):
        before, after = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        in_a_change = len(marked.old) % 2 == 0
        # A space between two changed words reads best as part of one change.
        changed = change != "equal" or (in_a_change and before.isspace() and bool(following))
        if not changed:
            before = after = _shortened(before, _CONTEXT_CHARS)
        for pieces, words in zip(marked, (before, after), strict=True):
            if changed == in_a_change:
                pieces[-1] += words
            else:
                pieces.append(words)
    return marked


def _shortened(text: str, kept_at_each_end: int) -> str:
    if len(text) <= 2 * kept_at_each_end:
        return text
    return f"{text[:kept_at_each_end]} … {text[-kept_at_each_end:]}"
