"""Naming, finding and editing the part of a document under a heading."""

import re
from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from ..errors import DocsSearchError
from ..models import OutlineRow
from .folding import fold_text
from .markdown import MAX_HEADINGS, Heading, headings

_SEPARATOR = " > "
_MAX_CANDIDATES = 50


class SectionNames(NamedTuple):
    """Every heading's unique name, in a form small enough to keep in the index."""

    lines: list[int]
    parents: list[int]
    titles: str
    ordinals: dict[int, int]  # for headings whose path alone is not unique

    @classmethod
    def of(cls, outline: list[Heading]) -> "SectionNames":
        parents: list[int] = []
        paths: list[int] = []
        path_ids: dict[tuple[int, str], int] = {}
        titles = fold_text("\n".join(each.title for each in outline)).split("\n")
        for number, heading in enumerate(outline):
            parent = number - 1
            while parent >= 0 and outline[parent].level >= heading.level:
                parent = parents[parent]
            parents.append(parent)
            path = paths[parent] if parent >= 0 else -1
            for part in titles[number].split(">"):  # `a > b` reads the same as b under a
                path = path_ids.setdefault((path, part.strip()), len(path_ids))
            paths.append(path)
        ordinals: dict[int, int] = {}
        if min(len(set(titles)), len(set(paths))) < len(paths):
            uses, title_uses, seen = Counter(paths), Counter(titles), Counter[int]()
            for number, path in enumerate(paths):
                if uses[path] > 1 or (parents[number] < 0 and title_uses[titles[number]] > 1):
                    seen[path] += 1
                    ordinals[number] = seen[path]
        lines = [each.line for each in outline]
        return cls(lines, parents, "\n".join(each.title for each in outline), ordinals)

    def at_line(self, line: int) -> str:
        number = bisect_right(self.lines, line) - 1
        return self.name(number, self.titles.split("\n", number + 1)) if number >= 0 else ""

    def name(self, number: int, titles: list[str]) -> str:
        suffix = f" ({self.ordinals[number]})" if number in self.ordinals else ""
        return _SEPARATOR.join(self.path(number, titles)) + suffix

    def path(self, number: int, titles: list[str]) -> list[str]:
        parts = []
        while number >= 0:
            parts.append(titles[number])
            number = self.parents[number]
        return parts[::-1]


class Section(NamedTuple):
    name: str
    heading: Heading
    end: int


def outline_rows(text: str, outline: list[Heading]) -> list[OutlineRow]:
    last = text.count("\n") + (not text.endswith("\n"))
    rows: list[OutlineRow] = []
    unfinished: list[OutlineRow] = []
    for level, title, line, _, _ in outline:
        while unfinished and unfinished[-1]["level"] >= level:
            unfinished.pop()["end_line"] = line - 1
        rows.append({"level": level, "title": title, "line": line, "end_line": last})
        unfinished.append(rows[-1])
    return rows


def find(text: str, outline: list[Heading], wanted: str) -> Section:
    """The one section that `wanted` names: a heading, or headings joined by `>`."""
    if len(outline) == MAX_HEADINGS:  # the outline may be cut short, and with it a section
        detail = f"Sections need a document with under {MAX_HEADINGS:,} headings. Split it."
        raise DocsSearchError("bad_parameter", detail)
    names = SectionNames.of(outline)
    titles = [each.title for each in outline]
    plain = [_plain(title) for title in titles]
    key = _plain(wanted)
    numbered = re.sub(r" \(\d+\)$", "", key)
    near = [n for n, title in enumerate(plain) if key.endswith(title) or numbered.endswith(title)]
    matches = [n for n in near if _plain(names.name(n, titles)) == key]
    matches = matches or [n for n in near if _leads_to(key, names.path(n, plain))]
    if len(matches) != 1:
        listed = (matches or range(len(outline)))[:_MAX_CANDIDATES]
        code = "ambiguous_section" if matches else "no_section"
        count = f"{len(matches)} headings match" if matches else "No heading matches"
        detail = f"{count} that section name. Give one of the candidates."
        raise DocsSearchError(code, detail, candidates=[names.name(n, titles) for n in listed])
    heading = outline[matches[0]]
    later = (each.start for each in outline[matches[0] + 1 :] if each.level <= heading.level)
    return Section(names.name(matches[0], titles), heading, next(later, len(text)))


def edited(text: str, wanted: str, addition: str, *, append: bool) -> str:
    """`text` with one section's body replaced by, or extended with, `addition`."""
    _, heading, end = find(text, headings(text), wanted)
    newline = line_ending(text)
    body = text[heading.body : end]
    content = body.rstrip("\r\n")
    gap = body[len(content) :].partition("\n")[2] if content else body
    own = headings(addition)[:1]
    repeats_heading = own and own[0][:2] == heading[:2] and not addition[: own[0].start].strip()
    if append:
        before = text[: end - len(gap)]
        addition = addition[own[0].body :] if repeats_heading else addition
    elif repeats_heading:
        before = text[: heading.start]
        if addition == text[heading.start : end]:
            return text
    else:
        before = text[: heading.body]
    if end < len(text):
        addition = on_new_line(addition, "", newline)
        if not addition.endswith(("\n\n", "\n\r\n")):
            # A line of text right above an underlined heading would become part of it.
            addition += gap or ("" if text[end:].lstrip(" ").startswith("#") else newline)
    return on_new_line(before, addition, newline) + text[end:]


def on_new_line(text: str, addition: str, newline: str) -> str:
    return text + (newline if text and not text.endswith("\n") else "") + addition


def line_ending(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _plain(name: str) -> str:
    parts = (" ".join(part.split()) for part in fold_text(name).split(">"))
    return _SEPARATOR.join(re.sub(r"^#+ ", "", part) for part in parts)


def _leads_to(key: str, path: list[str]) -> bool:
    """Whether `key` is the path's last heading, after any of the ones above it."""
    for depth, title in enumerate(reversed(path)):
        if key == title:
            return True
        if key.endswith(_SEPARATOR + title):
            key = key.removesuffix(_SEPARATOR + title)
        elif depth == 0:
            break
    return False
