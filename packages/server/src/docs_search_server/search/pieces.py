"""Reads a document a piece at a time, so that a search stops once it has found what it wants.

Nearly every file is one piece. Taking a huge one whole would cost each search that finds it 10 ms.
"""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from typing import NamedTuple

from stringzilla import count

from ..index.records import Record
from ..models import MAX_NOTE_BYTES

PIECE_BYTES = 2**20
# A piece repeats the last lines of the one before, so that one of the two has all the text around
# a match. This is more than a snippet takes from both sides together.
_OVERLAP_BYTES = 2000


class Piece(NamedTuple):
    """Whole lines. No keyword holds white space, so the end of a piece cuts none."""

    utf8: bytes
    first_line: int
    is_last: bool


# Gives a document's pieces. There is at least one, which is empty if the file can't be read now.
Read = Callable[[Record], Iterator[Piece]]


def pieces_of(bytes_at: Callable[[int, int], bytes]) -> Iterator[Piece]:
    """`bytes_at` takes an offset in the file, and the most bytes to give."""
    start, line = 0, 1
    while len(data := bytes_at(start, PIECE_BYTES)) == PIECE_BYTES:
        if not (end := data.rfind(b"\n") + 1):
            data = bytes_at(start, MAX_NOTE_BYTES)  # One endless line cannot be cut.
            break
        yield Piece(data[:end] if start else data[:end].removeprefix(BOM_UTF8), line, is_last=False)
        step = data.rfind(b"\n", 0, max(end - _OVERLAP_BYTES, 0)) + 1 or end
        start, line = start + step, line + count(data, b"\n", 0, step)
    if not start:
        data = data.removeprefix(BOM_UTF8)
        if b"\n" not in data:
            data = data.replace(b"\r", b"\n")  # Old Macs ended their lines so.
    yield Piece(data, line, is_last=True)
