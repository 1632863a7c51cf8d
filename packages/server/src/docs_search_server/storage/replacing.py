"""Replaces the one place where a phrase occurs in a text."""

import unicodedata
from collections.abc import Iterator
from itertools import islice

from ..errors import DocsSearchError
from ..markdown.edits import line_ending, with_line_ending

_MAX_LINES_NAMED = 20


def replaced(text: str, old: str, new: str) -> str:
    """`old` matches with line ends in any style, and with accents composed or decomposed.

    `new` is given the text's own line ends.
    """
    plain, old = with_line_ending(text, "\n"), with_line_ending(old, "\n")
    if old not in plain:
        forms = (unicodedata.normalize("NFC", old), unicodedata.normalize("NFD", old))
        old = next((form for form in forms if form in plain), old)
    starts = list(islice(_occurrences(plain, old), _MAX_LINES_NAMED))
    if not starts:
        detail = "`old` is not in the note. Read the note again, and copy the text from it exactly."
        raise DocsSearchError("no_match", detail)
    if len(starts) > 1:
        lines = [plain.count("\n", 0, start) + 1 for start in starts]
        named = ", ".join(map(str, dict.fromkeys(lines)))
        detail = (
            f"`old` occurs more than once, at lines {named}. Add some of the text around it to "
            "both `old` and `new`."
        )
        raise DocsSearchError("ambiguous_match", detail, lines=lines)
    start, end = (_offset_in(text, plain, each) for each in (starts[0], starts[0] + len(old)))
    newline = line_ending(text[start:end] if "\n" in text[start:end] else text)
    return text[:start] + (with_line_ending(new, newline) if newline else new) + text[end:]


def _occurrences(text: str, phrase: str) -> Iterator[int]:
    """Those that overlap count too."""
    start = text.find(phrase)
    while start >= 0:
        yield start
        start = text.find(phrase, start + 1)


def _offset_in(text: str, plain: str, offset: int) -> int:
    """`plain` is `text` with LF for each line end. A place keeps its line and its column."""
    if len(text) == len(plain):
        return offset
    column = offset - (plain.rfind("\n", 0, offset) + 1)
    from_line_on = text.split("\n", plain.count("\n", 0, offset))[-1]
    return len(text) - len(from_line_on) + column
