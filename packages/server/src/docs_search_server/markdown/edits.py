"""Adds to a note, or changes one section of it, without disturbing the rest."""

import re

from ..errors import DocsSearchError
from .document import Document, skim
from .limits import is_too_dense
from .sections import Section, find, plain_name
from .source import PARSER, with_lf
from .values import Heading

_RULE = re.compile(r"(?:---+|\*\*\*+|___+)[ \t\r]*")
_UNDERLINE = re.compile(r"(?:--+|==+)[ \t\r]*$", re.M)
# An anchor, or the opening tags that wrap a heading, on the line above it.
_LEAD_IN = re.compile(
    r"(?:\s*+<(?:a\s[^<>]*+>\s*+</a|(?:a|div|details|summary|section)\b[^<>]*+)>)++\s*+"
)
# Whatever may be the label of a link or footnote. CommonMark allows 999 characters.
_LABEL = re.compile(r"\[([^][]{1,999}+)\]")
_HTML_HEADING_END = re.compile(r"</h[1-6]>", re.I)
_PROBE = "\n\n# end"


def appended(text: str, addition: str) -> str:
    newline = line_ending(text) or line_ending(addition) or "\n"
    return _joined(text, with_line_ending(addition, newline), newline)


def with_section(
    text: str, wanted: str, addition: str, *, append: bool, file_name: str = ""
) -> str:
    """`text` with one section's body replaced by, or extended with, `addition`."""
    document = skim(text, file_name)
    section = find(document, wanted)
    if not append and addition == text[section.start : section.end]:
        return text
    newline = line_ending(text) or "\n"
    addition = with_line_ending(_without_heading(addition, section.heading), newline)
    if not append and (definitions := _definitions_in_use(text, section, addition)):
        addition = _joined(addition, "", newline) + with_line_ending(f"\n{definitions}", newline)
    if section.end == len(text):
        if not append and not _is_closed(text, file_name):
            raise _refusal(
                "A code fence or comment in that section is never closed, so its end is unknown."
            )
        return _joined(_kept_before(text, section, len(text), append, newline), addition, newline)
    if any(each.level < section.heading.level for each in skim(addition).headings):
        raise _refusal("That text has a higher heading, which would take over later sections.")
    gap = _gap(text[section.body : section.end])
    before = _kept_before(text, section, section.end - len(gap), append, newline)
    edited = _joined(before, _ending_in(gap, _joined(addition, "", newline)), newline)
    # Text right above the next heading can swallow it, and a blank line may prevent that.
    for separator in ("", newline):
        result = edited + separator + text[section.end :]
        if _keeps_later_headings(document, section, result):
            return result
    raise _refusal("That text leaves a code fence or comment open, which would hide the rest.")


def line_ending(text: str) -> str:
    """How most of the text's lines end, or "" if none has an end."""
    if "\n" not in text:
        return "\r" if "\r" in text else ""
    return "\r\n" if 2 * text.count("\r\n") >= text.count("\n") else "\n"


def with_line_ending(text: str, newline: str) -> str:
    return with_lf(text).replace("\r\n", "\n").replace("\n", newline)


def _definitions_in_use(text: str, section: Section, addition: str) -> str:
    """The section's link and footnote definitions that the rest of the note would miss."""
    body = with_line_ending(text[section.body : section.end], "\n")
    if "]:" not in body:
        return ""
    rest = _LABEL.findall(f"{text[: section.body]}\n{text[section.end :]}")
    missed = set(map(plain_name, rest)) - _definitions(with_lf(addition)).keys()
    return "".join(f"{each}\n" for label, each in _definitions(body).items() if label in missed)


def _definitions(markdown: str) -> dict[str, str]:
    """Each link definition and footnote as written, by its label."""
    utf8 = markdown.encode()
    if b"]:" not in utf8 or is_too_dense(utf8):
        return {}
    spans = {label: each["span"] for label, each in PARSER.reference_definitions(markdown).items()}
    for event, span in PARSER.events_with_range(markdown) if b"[^" in utf8 else ():
        match event:
            case {"Start": {"FootnoteDefinition": label}}:
                spans[f"^{label}"] = span
    return {
        plain_name(label): utf8[span["start"] : span["end"]].decode().rstrip()
        for label, span in spans.items()
    }


def _kept_before(text: str, section: Section, end: int, append: bool, newline: str) -> str:
    """What stays above the addition: all up to `end` for an append, else up to the body."""
    kept = text[: end if append else section.body]
    if len(kept) == section.body and _HTML_HEADING_END.search(text, section.start, section.body):
        # Markdown is read again only after a blank line.
        return _joined(kept, newline, newline)
    return kept


def _keeps_later_headings(document: Document, section: Section, result: str) -> bool:
    added_lines = with_lf(result).count("\n") - with_lf(document.text).count("\n")
    last_line = section.heading.end_line
    later = {
        (h.level, h.title, h.line + added_lines) for h in document.headings if h.line > last_line
    }
    return later <= {(h.level, h.title, h.line) for h in skim(result, document.file_name).headings}


def _without_heading(addition: str, heading: Heading) -> str:
    """Writers often start with the section's own heading, and not always at its level."""
    document = skim(addition)
    if not document.headings:
        return addition
    first = document.headings[0]
    is_same = first.level <= heading.level and plain_name(first.title) == plain_name(heading.title)
    if is_same and not addition[: document.offset(first.line)].strip():
        return addition[document.offset(first.body_line) :]
    return addition


def _gap(body: str) -> str:
    """The end of a section's body that belongs to the next: blank lines, a rule, an anchor."""
    lines = with_lf(body).split("\n")[:-1]
    kept = len(lines)
    while kept and (not lines[kept - 1].strip() or _LEAD_IN.fullmatch(lines[kept - 1])):
        kept -= 1
    if kept and _RULE.fullmatch(lines[kept - 1]) and (kept == 1 or not lines[kept - 2].strip()):
        kept -= 1
        while kept and not lines[kept - 1].strip():
            kept -= 1
    return body[sum(len(line) + 1 for line in lines[:kept]) :]


def _ending_in(gap: str, addition: str) -> str:
    """The addition with the section's gap after it, once.

    A writer who read the section may send its gap back, whole or in part.
    """
    own_gap = _gap(addition)
    if gap and set(own_gap.split()) <= set(gap.split()):
        return addition.removesuffix(own_gap) + gap
    return addition + gap if gap.strip() else addition


def _is_closed(text: str, file_name: str) -> bool:
    """Whether a heading after the text would be one, and not part of a code block or comment."""
    probed = with_lf(text) + _PROBE
    return probed.count("\n") + 1 in skim(probed, file_name).anchors


def _joined(text: str, addition: str, newline: str) -> str:
    if text and not text.endswith(newline[-1]):
        text += newline
    # Right under a line of text, `---` would make that line a heading.
    if _UNDERLINE.match(with_lf(addition)) and text[:-1].rpartition(newline[-1])[2].strip():
        text += newline
    return text + addition


def _refusal(cause: str) -> DocsSearchError:
    return DocsSearchError("bad_parameter", f"{cause} Correct it, or overwrite the whole note.")
