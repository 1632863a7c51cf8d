"""Puts boxes round admonitions and tabs, which the parser's `Source` has made plain prose.

The boxes are lines of HTML among the Markdown, so each line carries its number in the file.
"""

import re
from html import escape
from typing import NamedTuple

from ...markdown.source import Source, with_lf

_BODY_INDENT = 4
# A link definition shows as nothing, and a `---` below it cannot be taken for front matter.
_INVISIBLE_OPENING = "[//]: #\n\n"
_TAB = re.compile(r'===[!+]? +"(?P<title>.*)"')
_ADMONITION = re.compile(
    r'(?P<marks>!!!|\?\?\?\+?) *(?P<kind>[\w-]*)[^"]*(?:"(?P<title>.*)")?',
)
_DIRECTIVE = re.compile(r":{3,} *\{?(?P<kind>[\w-]*)\}? *\[?(?P<title>[^\]]*)")
_TONES = {
    "good": ("tip", "hint", "success", "check", "done"),
    "warning": ("warning", "attention", "important", "question", "help", "faq"),
    "danger": ("danger", "caution", "error", "failure", "fail", "missing", "bug"),
    "quiet": ("quote", "cite", "example"),
}


class Line(NamedTuple):
    number: int
    text: str


class Callout(NamedTuple):
    """A titled box. `fold` is "-" if it starts folded, "+" if open, and "" if it cannot fold."""

    kind: str
    fold: str = ""

    def opening(self) -> str:
        """Up to where the title's HTML goes. The page names a callout that has no title."""
        kind = self.kind.lower()
        tone = next((tone for tone, kinds in _TONES.items() if kind in kinds), "info")
        facts = f'class="callout" data-kind="{escape(kind)}" data-tone="{tone}"'
        if not self.fold:
            return f'<div {facts}><div class="callout-title">'
        state = " open" if self.fold == "+" else ""
        return f'<details {facts}{state}><summary class="callout-title">'

    def after_title(self) -> str:
        return "</summary>" if self.fold else "</div>"

    def closing(self) -> str:
        return "</details>" if self.fold else "</div>"


class _Box(NamedTuple):
    # The box ends at a line that is indented less than this. If it is 0, at a line of colons.
    body_indent: int
    closing: str


def boxed(text: str, file_name: str, *, is_top: bool) -> list[Line]:
    """Only at a document's top may the text open with front matter."""
    above = "" if is_top else _INVISIBLE_OPENING
    text = above + text
    source = Source(text, file_name)
    written_lines = with_lf(text).removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    front = source.front_matter
    front_matter_lines = front.line + front.text.count("\n") if front else 0
    lines: list[Line] = []
    boxes: list[_Box] = []

    def add_blocks(*blocks: str) -> None:
        for block in blocks:
            lines.extend(Line(number, each) for each in ("", block, ""))

    plain_lines = source.markdown.split("\n")
    pairs = zip(written_lines, plain_lines, strict=True)
    for number, (written, plain) in enumerate(pairs, 1 - above.count("\n")):
        content = written.lstrip()
        indent = _indent(written.expandtabs(_BODY_INDENT))
        while content and boxes and indent < boxes[-1].body_indent:
            add_blocks(boxes.pop().closing)
        margin = " " * _indent(plain)
        # A line that `Source` left alone is prose or code, whatever it looks like.
        if content == plain.lstrip() or 0 < number <= front_matter_lines:
            lines.append(Line(number, plain))
        elif tab := _TAB.match(content):
            label = plain.replace("`", "").strip()  # The title is all that `Source` keeps.
            add_blocks(f'{margin}<div label="{escape(label or tab["title"])}">')
            boxes.append(_Box(indent + _BODY_INDENT, f"{margin}</div>"))
        elif set(content.rstrip()) == {":"}:
            add_blocks(boxes.pop().closing if boxes and not boxes[-1].body_indent else "")
        elif opener := _ADMONITION.match(content) or _DIRECTIVE.match(content):
            marks = opener.groupdict().get("marks", "")
            callout = Callout(opener["kind"], {"???": "-", "???+": "+"}.get(marks, ""))
            # The empty span keeps a title such as "1. Install" from being a list.
            title = f"<span></span>{_title(opener, plain)}" if opener["title"] else ""
            add_blocks(
                *(margin + each for each in (callout.opening(), title, callout.after_title()))
            )
            boxes.append(_Box(indent + _BODY_INDENT if marks else 0, margin + callout.closing()))
        elif plain.strip():
            lines.append(Line(number, plain))
        else:
            # The line is all template or MDX syntax. Agents read it, so people may too.
            add_blocks(f'{margin}<p class="markup">{escape(content)}</p>')
    add_blocks(*(box.closing for box in reversed(boxes)))
    return lines


def _title(opener: re.Match[str], plain: str) -> str:
    """The title without its icons: `Source` keeps text as far from the line's end as it was."""
    start, end = (at - len(opener.string) for at in opener.span("title"))
    return plain[start : end or None]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
