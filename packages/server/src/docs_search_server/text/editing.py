"""Adds to a note, or changes one section of it, without disturbing the rest."""

import re

from ..errors import DocsSearchError
from .markdown import Heading, headings, with_lf
from .sections import find, plain_name

_RULES = ("---", "***", "___")


def appended(text: str, addition: str) -> str:
    return _joined(with_lf(text), addition, _line_ending(text))


def with_section(text: str, wanted: str, addition: str, *, append: bool) -> str:
    """`text` with one section's body replaced by, or extended with, `addition`."""
    outline, newline = headings(text), _line_ending(text)
    _, heading, end = find(text, outline, wanted)
    if not append and addition == text[heading.start : end]:
        return text
    text = with_lf(text)  # or the edit's own line feed would run the old lines together
    if not append and end == len(text) and not _is_closed(text):
        raise _refusal(
            "A code fence or comment in that section is never closed, so its end is unknown."
        )
    addition = _without_heading(addition, heading)
    gap = _gap(text[heading.body : end]) if end < len(text) else ""
    before = text[: end - len(gap) if append else heading.body]
    if end < len(text):
        if any(each.level < heading.level for each in headings(addition)):
            raise _refusal("That text has a higher heading, which would take over later sections.")
        addition = _joined(addition, "", newline)
        if not (_gap(addition) if gap.strip() else addition.endswith(("\n\n", "\n\r\n"))):
            # A line of text right above an underlined heading would become part of it.
            addition += gap or ("" if text[end:].lstrip(" ").startswith("#") else newline)
    edited = _joined(before, addition, newline)
    if end < len(text) and not _is_closed(edited):
        raise _refusal("That text leaves a code fence or comment open, which would hide the rest.")
    return edited + text[end:]


def _without_heading(addition: str, heading: Heading) -> str:
    """Writers often start with the section's own heading, and not always at its level."""
    first = next(iter(headings(addition)), None)
    repeated = first and first.level <= heading.level and not addition[: first.start].strip()
    if first and repeated and plain_name(first.title) == plain_name(heading.title):
        return addition[first.body :]
    return addition


def _gap(body: str) -> str:
    """The blank lines, and any rule, that set a section apart from the next."""
    content = body.rstrip()
    above, _, last = content.rpartition("\n")
    if last in _RULES and not above.rpartition("\n")[2].strip():
        content = above.rstrip()
    return body[len(content) :].partition("\n")[2] if content else body


def _is_closed(text: str) -> bool:
    return any(each.start > len(text) for each in headings(f"{text}\n\n# end")[-1:])


def _joined(text: str, addition: str, newline: str) -> str:
    if text and not text.endswith("\n"):
        text += newline
    # Right under a line of text, `---` would make that line a heading.
    if re.match(r"(---+|===+)[ \t]*\r?$", addition, re.M) and text[:-1].rpartition("\n")[2].strip():
        text += newline
    return text + addition


def _line_ending(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _refusal(cause: str) -> DocsSearchError:
    return DocsSearchError("bad_parameter", f"{cause} Correct it, or overwrite the whole note.")
