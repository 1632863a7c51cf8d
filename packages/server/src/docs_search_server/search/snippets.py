"""Finds a document's best match, and quotes the text around it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from stringzilla import count, find

from ..index.records import Record
from ..markdown.inline import has_inline_markup, without_inline_markup
from ..text.folding import fold, fold_ascii, unfolded_offset
from .marks import Marked, Span, keyword_marks
from .pieces import Piece, Read

SNIPPET_CHARS = 200
# A snippet starts at least this far before its match.
_LEAD_CHARS = 60
# Keywords this close to each other fit in one snippet.
_NEAR_BYTES = 130
# This much of the file each side of a match is enough for a snippet, also in Chinese or in markup.
_REACH_BYTES = 3 * SNIPPET_CHARS
_MAX_FRONT_MATTER_BYTES = 5000
_MAX_KEYWORDS = 24
# The matches of the rarest keywords are tried in turn. Once one has every keyword near it, only a
# few more are tried for a nicer place.
_ANCHOR_KEYWORDS = 3
_MAX_TRIES = 200
_TRIES_FOR_NICER = 12
# What a place scores. Each outweighs all that follow it.
_NEAR_KEYWORD, _WHOLE_WORD, _IN_PROSE = 4, 2, 1
_NICEST = _WHOLE_WORD + _IN_PROSE
_PADDING = re.compile("   *")  # `re` looks for a literal start faster than for ` {2,}`.
# A character for private use carries the match's place through the parser.
_PLACE = "\ue000"


class Quote(NamedTuple):
    line: int
    snippet: Marked


class _Stretch(NamedTuple):
    text: str
    starts_cut: bool
    ends_cut: bool


class _Merit(NamedTuple):
    """Ranks the best places of a file's pieces. Each field outweighs those that follow it."""

    # How many keywords stand there together.
    near: int
    # How many the piece has. Common ones are in every piece, so one with more has a rarer one.
    present: int
    # False if the piece ends too soon after a match, which the next piece then shows better.
    has_room: bool


class _Place(NamedTuple):
    piece: Piece
    # The piece's folded text, and the offset in that.
    haystack: bytes
    at: int
    merit: _Merit


_NOWHERE = _Place(Piece(b"", 1, is_last=True), b"", 0, _Merit(-1, 0, has_room=False))


class Quoter:
    """Quotes documents for one query's folded keywords."""

    def __init__(self, keywords: Iterable[str], read: Read) -> None:
        self.keywords = sorted(keywords, key=len, reverse=True)[:_MAX_KEYWORDS]
        self._read = read
        self._needles = [keyword.encode() for keyword in self.keywords]
        self._has_other_case = any(map(_has_other_case, self.keywords))

    def quote(self, record: Record) -> Quote:
        """The line of the best match, and a snippet with the keywords marked."""
        piece, line, at = self._best_place(record)
        utf8, start, end = piece.utf8, max(0, at - _REACH_BYTES), at + _REACH_BYTES
        before = utf8[start:at].decode(errors="ignore")
        after = utf8[at:end].decode(errors="ignore")
        stretch, marks = self._readable(before, after)
        starts_cut = stretch.starts_cut or start > 0 or piece.first_line > 1
        ends_cut = stretch.ends_cut or end < len(utf8) or not piece.is_last
        snippet = _with_ellipses(stretch.text, marks, starts_cut, ends_cut)
        return Quote(piece.first_line - 1 + line, snippet)

    def _readable(self, before: str, after: str) -> tuple[_Stretch, list[Span]]:
        keywords = self.keywords
        written = _around(before, after, keywords)
        if has_inline_markup(written.text):
            head, found, tail = without_inline_markup(before + _PLACE + after).partition(_PLACE)
            # A match in a link's target is gone with the markup, so it is shown as written.
            if found:
                plain = _around(head, tail, keywords)
                marks = keyword_marks(plain.text, keywords)
                if marks or not keyword_marks(written.text, keywords):
                    return plain, marks
        return written, keyword_marks(written.text, keywords)

    def _best_place(self, record: Record) -> tuple[Piece, int, int]:
        """The piece with the best match, and the match's line and offset in it."""
        if not self._has_other_case:
            # Folding only A to Z is cheaper, and usually enough.
            (piece, haystack, at, _), has_seen_all = self._search(record, fold_ascii)
            if has_seen_all:
                return piece, _line_at(haystack, at), at
        (piece, haystack, at, _), _ = self._search(record, fold)
        line = _line_at(haystack, at)
        return piece, line, _offset_as_written(piece.utf8, haystack, line, at)

    def _search(self, record: Record, folded: Callable[[bytes], bytes]) -> tuple[_Place, bool]:
        """The best place, and whether every keyword was seen on the way."""
        best, unseen = _NOWHERE, set(self._needles)
        for piece in self._read(record):
            haystack = folded(piece.utf8)
            present = self._rarest_first(haystack)
            unseen.difference_update(present)
            if len(present) >= best.merit.near:
                at, near = _best_match(haystack, present)
                has_room = piece.is_last or not present or at + _REACH_BYTES < len(haystack)
                if (merit := _Merit(near, len(present), has_room)) > best.merit:
                    best = _Place(piece, haystack, at, merit)
            if best.merit.near == len(self._needles) and best.merit.has_room:
                break
        return best, not unseen

    def _rarest_first(self, haystack: bytes) -> list[bytes]:
        """The keywords that occur in it."""
        if len(self._needles) == 1:
            return self._needles if find(haystack, self._needles[0]) >= 0 else []
        counts = {needle: count(haystack, needle) for needle in self._needles}
        return sorted(filter(counts.get, counts), key=counts.__getitem__)


def shortened(passage: Marked) -> Marked:
    """A snippet of a passage: the stretch of it with the most marks, on one line."""
    text, marks = passage
    starts = [mark.start for mark in marks]
    reach = SNIPPET_CHARS - _LEAD_CHARS
    at = max(starts, key=lambda s: bisect_right(starts, s + reach) - starts.index(s), default=0)
    start = max(0, min(at - _LEAD_CHARS, len(text) - SNIPPET_CHARS))
    end = start + SNIPPET_CHARS
    kept = [Span(a - start, z - start) for a, z in marks if start <= a and z <= end]
    line = text[start:end].replace("\n", " ").replace("\r", " ")
    return _with_ellipses(line, kept, starts_cut=start > 0, ends_cut=end < len(text))


def _with_ellipses(text: str, marks: list[Span], starts_cut: bool, ends_cut: bool) -> Marked:
    if ends_cut:
        text += "…"
    if not starts_cut:
        return Marked(text, marks)
    return Marked("…" + text, [Span(start + 1, end + 1) for start, end in marks])


def _line_at(text: bytes, at: int) -> int:
    return count(text, b"\n", 0, at) + 1 if at else 1


def _offset_as_written(utf8: bytes, folded: bytes, line: int, at: int) -> int:
    """Folding keeps lines apart, so only this line, which has the offset, is mapped back."""
    rest = utf8.split(b"\n", line - 1)[-1]
    source = rest.partition(b"\n")[0].decode(errors="replace")
    column = len(folded[folded.rfind(b"\n", 0, at) + 1 : at].decode(errors="replace"))
    return len(utf8) - len(rest) + len(source[: unfolded_offset(source, column)].encode())


def _has_other_case(word: str) -> bool:
    return not word.isascii() and word.upper().encode() != word.encode().upper()


def _best_match(haystack: bytes, needles: list[bytes]) -> tuple[int, int]:
    """Where most keywords stand close together, and how many do.

    Among such places a whole word is best, and then one in the prose.
    """
    has_front_matter = haystack.startswith(b"---")
    prose_start = haystack.find(b"\n---", 3, _MAX_FRONT_MATTER_BYTES) if has_front_matter else 0
    best, best_score = 0, -1
    for rank, anchor in enumerate(needles[:_ANCHOR_KEYWORDS]):
        others = needles[rank + 1 :]
        all_near = _NEAR_KEYWORD * len(others)
        if best_score >= all_near:
            break
        # Other scripts may have no spaces between words, so any match in them counts as whole.
        end, has_spaces = 0, anchor[:1].isascii()
        for tried in range(_MAX_TRIES):
            if (at := find(haystack, anchor, end)) < 0:
                break
            end = at + len(anchor)
            start, stop = at - _NEAR_BYTES if at > _NEAR_BYTES else 0, end + _NEAR_BYTES
            score = 0
            for other in others:
                if haystack.find(other, start, stop) >= 0:
                    score += _NEAR_KEYWORD
            if score + _NICEST > best_score:
                is_joined = haystack[at - 1 : at].isalnum() or haystack[end : end + 1].isalnum()
                if not (is_joined and has_spaces):
                    score += _WHOLE_WORD
                # A link to an anchor is most likely in a table of contents.
                may_win = score + _IN_PROSE > best_score
                if may_win and at >= prose_start and haystack.find(b"](#", start, stop) < 0:
                    score += _IN_PROSE
                if score > best_score:
                    best, best_score = at, score
            if best_score >= all_near + (_NICEST if tried < _TRIES_FOR_NICER else 0):
                break
    return best, best_score // _NEAR_KEYWORD + 1


def _around(before: str, after: str, keywords: Sequence[str]) -> _Stretch:
    """One line from the text before a match and the text from the match on."""
    if "   " in before[-SNIPPET_CHARS:] or "   " in after[:SNIPPET_CHARS]:
        # Padding in a table, or indented code, would use up the snippet.
        before, after = _PADDING.sub(" ", before), _PADDING.sub(" ", after)
    lead = max(_LEAD_CHARS, SNIPPET_CHARS - len(after), _lead_to_cover(before, keywords))
    length = SNIPPET_CHARS - min(len(before), lead)
    text = " ".join((before[-lead:] + after[:length]).split())
    return _Stretch(text, len(before) > lead, bool(after[length:].strip()))


def _lead_to_cover(before: str, keywords: Sequence[str]) -> int:
    """How far back the snippet must start to show the keywords that precede the match."""
    if len(keywords) == 1:
        return 0
    near = before[-(SNIPPET_CHARS - _LEAD_CHARS) :].lower()
    return max((len(near) - at for word in keywords if (at := near.rfind(word)) >= 0), default=0)
