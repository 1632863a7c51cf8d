"""Compares two texts as `diff -u` does, in time and memory that are bounded whatever they hold."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from io import BytesIO
from itertools import islice
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

_CONTEXT_LINES = 3
# Aligning costs about the number of lines times the number of those that differ. Past a limit,
# all from the first difference to the last is shown as replaced. That is right, if not short.
_MAX_WORK = 2 * 10**9
_MAX_LINES = 500_000

# What to do, then the start and end of the old lines and of the new ones, as difflib has them.
_Opcode = tuple[Any, int, int, int, int]


class _Run(NamedTuple):
    """Whole lines that are in both texts, or else old lines and the new ones in their place."""

    is_common: bool
    old: bytes
    new: bytes


class _Hunk(NamedTuple):
    """`old_start` and `new_start` count the lines before it."""

    old_start: int
    new_start: int
    runs: list[_Run]


def unified(old: bytes, new: bytes, old_name: str, new_name: str) -> str:
    """Empty if no line differs. Bytes that are not UTF-8 come as U+FFFD."""
    # A text with no line feed may end its lines in CR, as old Macs did.
    old, new = (each if b"\n" in each else each.replace(b"\r", b"\n") for each in (old, new))
    if old == new:
        return ""
    parts = [f"--- {old_name}\n+++ {new_name}\n".encode()]
    for old_start, new_start, runs in _hunks(old, new):
        old_range = _range(old_start, sum(_line_count(run.old) for run in runs))
        new_range = _range(new_start, sum(_line_count(run.new) for run in runs))
        parts.append(b"@@ -%b +%b @@\n" % (old_range, new_range))
        for run in runs:
            if run.is_common:
                parts.append(_marked(b" ", run.old))
            else:
                parts += [_marked(b"-", run.old), _marked(b"+", run.new)]
    return b"".join(parts).decode(errors="replace")


def _hunks(old: bytes, new: bytes) -> Iterator[_Hunk]:
    """The common start and end are cut off as bytes, since most edits are small."""
    start = old.rfind(b"\n", 0, Prefix.similarity(old, new)) + 1
    common_end = old[len(old) - Postfix.similarity(old[start:], new[start:]) :].partition(b"\n")[2]
    # `before` and `after` are the lines of context around all that differs.
    before = b"\n".join(old[:start].rsplit(b"\n", _CONTEXT_LINES + 1)[-_CONTEXT_LINES - 1 :])
    after = b"".join(islice(BytesIO(common_end), _CONTEXT_LINES))
    skipped = old.count(b"\n", 0, start - len(before))
    old, new = (each[start : len(each) - len(common_end)] for each in (old, new))
    if max(_line_count(old), _line_count(new)) <= _MAX_LINES:
        old_lines, new_lines = (BytesIO(before + each + after).readlines() for each in (old, new))
        if opcodes := _aligned(old_lines, new_lines):
            for group in _Aligned(opcodes).get_grouped_opcodes(_CONTEXT_LINES):
                runs = [_run(opcode, old_lines, new_lines) for opcode in group]
                _, old_start, _, new_start, _ = group[0]
                yield _Hunk(skipped + old_start, skipped + new_start, runs)
            return
    runs = [_Run(True, before, before), _Run(False, old, new), _Run(True, after, after)]
    yield _Hunk(skipped, skipped, runs)


def _run(opcode: _Opcode, old_lines: list[bytes], new_lines: list[bytes]) -> _Run:
    kind, old_start, old_end, new_start, new_end = opcode
    old, new = b"".join(old_lines[old_start:old_end]), b"".join(new_lines[new_start:new_end])
    return _Run(kind == "equal", old, new)


def _aligned(old_lines: list[bytes], new_lines: list[bytes]) -> list[_Opcode] | None:
    """None if it is too much work. Each run of differences is one opcode."""
    numbers: dict[bytes, int] = {}
    old, new = (
        [numbers.setdefault(line, len(numbers)) for line in each] for each in (old_lines, new_lines)
    )
    most = _MAX_WORK // max(len(old), len(new))
    if (distance := Levenshtein.distance(old, new, score_cutoff=most)) > most:
        return None
    opcodes: list[_Opcode] = []
    old_at = new_at = 0
    for same in Levenshtein.editops(old, new, score_hint=distance).as_matching_blocks():
        if (same.a, same.b) != (old_at, new_at):
            opcodes.append(("replace", old_at, same.a, new_at, same.b))
        old_at, new_at = same.a + same.size, same.b + same.size
        if same.size:
            opcodes.append(("equal", same.a, old_at, same.b, new_at))
    return opcodes


class _Aligned(SequenceMatcher[str]):
    """Lends difflib's grouping into hunks to an alignment that was found faster than it could."""

    def __init__(self, opcodes: list[_Opcode]) -> None:
        super().__init__()
        self._opcodes = opcodes

    def get_opcodes(self) -> list[_Opcode]:
        return self._opcodes


def _line_count(lines: bytes) -> int:
    return lines.count(b"\n", 0, -1) + 1 if lines else 0


def _range(lines_before: int, length: int) -> bytes:
    """An empty range is named by the line before it."""
    return b"%d,%d" % (lines_before + 1 if length else lines_before, length)


def _marked(mark: bytes, lines: bytes) -> bytes:
    if not lines:
        return b""
    text = mark + lines.removesuffix(b"\n").replace(b"\n", b"\n" + mark) + b"\n"
    return text if lines.endswith(b"\n") else text + b"\\ No newline at end of file\n"
