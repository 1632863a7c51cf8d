"""Respells what people write and the parser does not know, as something that it does.

Every line stays on its line, and code stays as it is.
"""

import re
from collections.abc import Callable
from hashlib import sha256
from typing import Any

import pyromark

from ...markdown.source import OPTIONS

# `\(...\)` on one line, or `\[...\]`. The limits keep an unclosed mark from costing much.
_BRACKETED = re.compile(rb"(?<!\\)\\(?:\([^\n$\0]{1,1000}?\\\)|\[[^$\0]{1,5000}?\\\])")
# A command, a power, a subscript, one letter, or an opening mark that ends its line.
_LATEX = re.compile(r"\\[a-zA-Z]{2}|\^|_\{|\A *[a-zA-Z] *\Z|\A *\n")
_INLINE_FOOTNOTE = re.compile(
    rb"""(?<![\\\[]) \^\[
    (?: [^\[\]\n] | \[\[ [^\[\]\n]*+ \]\] | \[ [^\[\]\n]*+ \] )++  # It may hold links.
    \] (?! [(\[{*+?$] )  # With one of these, it is a link or a regular expression.
    """,
    re.VERBOSE,
)
# As in `^[a-z]`, `^[\w.]` and `^[^#]`.
_CHARACTER_CLASS = re.compile(r"(?=\S*(?:a-[fz]|0-9|\\|\^))[!-~]+", re.I)
_BOLD = re.compile(rb"(?<![\\*])\*\*(?![\s*])[^*\n]++(?<![\s\\])\*\*(?!\*)")
_CJK_LETTER = "[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
# The parser takes no `**` for bold that has punctuation inside it and a letter outside.
_CRAMPED_MARKS = re.compile(
    rf"\*\*(?:(?<=[^\w\s]..){_CJK_LETTER}|(?<=[：，。！？）]..)\w|(?<={_CJK_LETTER}..)[^\w\s])"
)


def with_bold_tags(markdown: str) -> str:
    """Chinese puts no space after `**注意：**`, and CommonMark would show those stars."""
    if not _CRAMPED_MARKS.search(markdown):
        return markdown
    return _replaced(markdown, _BOLD, lambda bold: f"<strong>{bold[2:-2]}</strong>")


def with_dollars(markdown: str) -> str:
    r"""MkDocs and agents write `\(...\)` and `\[...\]`.

    Plain Markdown reads the same marks as escaped brackets, so only what looks like LaTeX counts.
    """
    if r"\(" not in markdown and r"\[" not in markdown:
        return markdown
    return _replaced(markdown, _BRACKETED, _formula)


def with_footnote_references(markdown: str) -> tuple[str, list[str]]:
    """Each of Obsidian's `^[text]` becomes a reference. Their definitions are given too."""
    definitions: list[str] = []

    def reference(footnote: str) -> str:
        text = footnote.removeprefix("^[").removesuffix("]").strip()
        if not text or _CHARACTER_CLASS.fullmatch(text):
            return footnote
        # No label of the document's own will be this one.
        label = f"[^{sha256(text.encode()).hexdigest()}]"
        definitions.append(f"{label}: {text}")
        return label

    if "^[" in markdown:
        markdown = _replaced(markdown, _INLINE_FOOTNOTE, reference)
    return markdown, definitions


def _formula(bracketed: str) -> str:
    latex = bracketed[2:-2]
    if not _LATEX.search(latex):
        return bracketed
    return f"${latex.strip()}$" if bracketed.endswith(")") else f"$${latex}$$"


def _replaced(markdown: str, pattern: re.Pattern[bytes], replace: Callable[[str], str]) -> str:
    """The pattern sees code, HTML and formulas as runs of NUL. `replace` gets the real text."""
    utf8 = markdown.encode()
    masked = bytearray(utf8)
    events: Any = pyromark.events_with_range(markdown, options=OPTIONS)
    for event, span in events:
        if _is_verbatim(event):
            masked[span["start"] : span["end"]] = bytes(span["end"] - span["start"])
    pieces, done = [], 0
    for found in pattern.finditer(masked):
        start, end = found.span()
        pieces += [utf8[done:start].decode(), replace(utf8[start:end].decode())]
        done = end
    return "".join(pieces) + utf8[done:].decode()


def _is_verbatim(event: Any) -> bool:
    match event:
        case {"Code": _} | {"Html": _} | {"InlineMath": _} | {"DisplayMath": _}:
            return True
        case {"Start": {"CodeBlock": _}}:
            return True
    return False
