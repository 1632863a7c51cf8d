"""Naming, finding and editing the part of a document under a heading."""

import re
from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from ..errors import DocsSearchError
from ..models import OutlineRow
from .folding import fold_text
from .markdown import MAX_HEADINGS, Heading, with_lf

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
            for part in titles[number].split(">", 3):  # `a > b` reads the same as b under a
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
    last = with_lf(text).count("\n", 0, -1) + 1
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
    plain = [plain_name(title) for title in titles]
    key = plain_name(wanted)
    numbered = re.sub(r" \(\d+\)$", "", key)
    near = [n for n, title in enumerate(plain) if key.endswith(title) or numbered.endswith(title)]
    matches = [n for n in near if plain_name(names.name(n, titles)) == key]
    matches = matches or [n for n in near if _leads_to(key, names.path(n, plain))]
    matches = matches or [n for n, title in enumerate(plain) if _undecorated(title) == key]
    if len(matches) != 1:
        listed = matches[:_MAX_CANDIDATES] or _nearest(key, plain)
        code = "ambiguous_section" if matches else "no_section"
        count = f"{len(matches)} headings match" if matches else "No heading matches"
        detail = f"{count} that section name. Give one of the candidates."
        raise DocsSearchError(code, detail, candidates=[names.name(n, titles) for n in listed])
    heading = outline[matches[0]]
    later = (each.start for each in outline[matches[0] + 1 :] if each.level <= heading.level)
    return Section(names.name(matches[0], titles), heading, next(later, len(text)))


def plain_name(name: str) -> str:
    parts = (" ".join(part.split()) for part in fold_text(name).split(">"))
    return _SEPARATOR.join(re.sub(r"^#+ ", "", part) for part in parts)


def _nearest(key: str, titles: list[str]) -> list[int]:
    from rapidfuzz import fuzz, process  # slow to import, and seldom needed

    last = key.rpartition(_SEPARATOR)[2]
    return sorted(each[2] for each in process.extract(last, titles, scorer=fuzz.ratio, limit=15))


def _undecorated(title: str) -> str:
    """`📝 Todo` and `**Todo**` are what a writer calls `Todo`."""
    return re.sub(r"^[^\w.]+|[*`]", "", title)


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
