"""Names the sections of a document, and finds the one that a name or an anchor means."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from ..errors import DocsSearchError
from ..text.folding import fold_text
from .anchors import anchor_of, split_id
from .collector import MAX_HEADINGS
from .document import Document, parse
from .limits import MAX_MARKS
from .values import NO_HEADING, SEPARATOR, Heading

# An error lists so many candidates: of the headings that match, or else of those that nearly do.
_MAX_MATCHES = 50
_MAX_NEAR_MISSES = 15
_MAX_NAME_CHARS = 2000
# Symbols round a title, and marks of emphasis or code. Those of `.env`, `f()`, `C++` and `C#` stay.
_DECORATION = re.compile(r"^[^\w.]+|[*`]|(?<=[\w)+#])[^\w)+#]+$")
# A number or an emoji's code may open a heading, and a block's id, a tag or a code may end it.
_LABEL = re.compile(r"^(?:\d[\d.]*[.)、] ?|:[\w+-]+: )|(?: (?:[#^][\w/-]+|:[\w+-]+:))+$")


class Section(NamedTuple):
    """A heading and the text under it, subsections included. Offsets are into `Document.text`."""

    name: str
    heading: Heading
    start: int
    body: int  # Where the text below the heading starts.
    end: int


def names(headings: Sequence[Heading]) -> list[str]:
    """A name for each heading that `find` leads back to it: `Plan > Risks`, or `Notes (2)`."""
    titles = [plain_name(heading.title) for heading in headings]
    paths = [SEPARATOR.join(path) for path in _paths(headings, [each.title for each in headings])]
    if len(set(titles)) == len(titles) and not any(">" in title for title in titles):
        return paths
    keys = [SEPARATOR.join(path) for path in _paths(headings, titles)]
    uses, title_uses, seen = Counter(keys), Counter(titles), Counter[str]()
    for number, key in enumerate(keys):
        # A top heading's path is its bare title, which a deeper heading may have as well.
        is_top = paths[number] == headings[number].title
        if uses[key] > 1 or (is_top and title_uses[key] > 1):
            seen[key] += 1
            while f"{key} ({seen[key]})" in uses:
                seen[key] += 1
            paths[number] += f" ({seen[key]})"
    return paths


def index_at(headings: Sequence[Heading], line: int) -> int:
    """The index of the last heading at or above a line, or NO_HEADING."""
    return bisect_right(headings, line, key=lambda heading: heading.line) - 1


def find(document: Document, wanted: str) -> Section:
    """The one section that `wanted` names: a heading, headings joined by `>`, or an `#anchor`."""
    _require_every_heading(document)
    section_names = names(document.headings)
    wanted = wanted[:_MAX_NAME_CHARS]
    matches = _matches(document, section_names, wanted)
    if len(matches) == 1:
        return _section(document, section_names, matches[0])
    listed = matches[:_MAX_MATCHES] or _likeliest(document.headings, wanted)
    code = "ambiguous_section" if matches else "no_section"
    count = f"{len(matches)} headings match" if matches else "No heading matches"
    detail = f"{count} that section name. Give one of the candidates."
    raise DocsSearchError(code, detail, candidates=[section_names[number] for number in listed])


def find_anchor(document: Document, anchor: str) -> Section:
    """The section that a link's `#anchor`, or a wiki link's `#Heading`, leads to."""
    _require_every_heading(document)
    line = line_of_anchor(document, anchor)
    number = index_at(document.headings, line) if line else NO_HEADING
    if number == NO_HEADING:
        return find(document, anchor)
    return _section(document, names(document.headings), number)


def line_of_anchor(document: Document, anchor: str) -> int | None:
    """The line that a link's `#anchor`, or a wiki link's `#Heading` or `#^block`, leads to."""
    wanted = unquote(anchor[:_MAX_NAME_CHARS])
    # `[[Page#Plan#Risks]]` names a heading below another.
    if "#" in wanted:
        found = _matches(document, names(document.headings), wanted.replace("#", ">"))
        if len(found) == 1:
            return document.headings[found[0]].line
    name = re.escape(wanted)
    if wanted.startswith("^"):
        return _line_matching(document, rf" {name}[ \t]*$")
    line = _line_of_heading(document, wanted)
    return line or _line_matching(document, rf"""\s(?:id|name)=["']{name}["']""")


def plain_name(name: str) -> str:
    """The same for names that differ only in case, width, spacing or a heading's `#` marks."""
    folded = fold_text(name)
    if ">" not in folded and "#" not in folded:
        return " ".join(folded.split())
    parts = (" ".join(part.split()) for part in folded.split(">"))
    return SEPARATOR.join(re.sub(r"^#+ ", "", part) if "# " in part else part for part in parts)


def _line_of_heading(document: Document, anchor: str) -> int | None:
    lines = {each: line for line, each in document.anchors.items()}
    for spelling in (anchor, anchor_of(anchor), anchor_of(anchor.rpartition("#")[2])):
        if spelling and spelling in lines:
            return lines[spelling]
    if loose := _loose_anchor(anchor):
        for heading in document.headings:
            if _loose_anchor(heading.title) == loose:
                return heading.line
    # MkDocs numbers a repeated heading `a_1`, where GitHub has `a-1`.
    return lines.get(re.sub(r"_(?=\d+$)", "-", anchor))


def _line_matching(document: Document, pattern: str) -> int | None:
    markdown = document.source.markdown
    found = re.search(pattern, markdown, re.M)
    return markdown.count("\n", 0, found.start()) + 1 if found else None


def _loose_anchor(title: str) -> str:
    """Other generators drop repeated hyphens, and a heading's `{#id}` replaces its usual anchor."""
    return re.sub(r"[-_]+", "-", anchor_of(title)).strip("-")


def _require_every_heading(document: Document) -> None:
    if not document.has_every_heading:  # The outline is cut short, and with it maybe a section.
        detail = (
            f"Sections need a document with under {MAX_HEADINGS:,} headings "
            f"and {MAX_MARKS:,} pieces of markup. Split it."
        )
        raise DocsSearchError("bad_parameter", detail)


def _section(document: Document, section_names: list[str], number: int) -> Section:
    heading = document.headings[number]
    lines = (heading.line, heading.body_line, heading.end_line + 1)
    return Section(section_names[number], heading, *map(document.offset, lines))


def _paths(headings: Sequence[Heading], titles: list[str]) -> list[list[str]]:
    """For each heading, the titles of those above it and its own."""
    paths = []
    levels: list[int] = []
    path: list[str] = []
    for heading, title in zip(headings, titles, strict=True):
        while levels and levels[-1] >= heading.level:
            levels.pop()
        path = [*path[: len(levels)], title]
        levels.append(heading.level)
        paths.append(path)
    return paths


def _matches(document: Document, section_names: list[str], wanted: str) -> list[int]:
    """The headings that fit by the strictest rule that any fits."""
    headings = document.headings
    paths = _paths(headings, [plain_name(heading.title) for heading in headings])
    full_names = [plain_name(name) for name in section_names]
    # A caller may copy the heading from the file, markup and all.
    keys = dict.fromkeys([plain_name(wanted), plain_name(_without_markup(wanted))])
    for key in keys:
        if found := [number for number, name in enumerate(full_names) if name == key]:
            return found
        if found := [number for number, path in enumerate(paths) if _leads_to(key, path)]:
            return found
    bare_paths = [[_undecorated(title) for title in path] for path in paths]
    for key in keys:
        bare = SEPARATOR.join(map(_undecorated, key.split(SEPARATOR)))
        if found := [n for n, path in enumerate(bare_paths) if bare and _leads_to(bare, path)]:
            return found
    anchor = wanted.removeprefix("#")
    return [number for number, each in enumerate(headings) if anchor and each.anchor == anchor]


def _without_markup(name: str) -> str:
    parts = (parse(f"# {' '.join(part.split())}").title for part in name.split(SEPARATOR))
    return SEPARATOR.join(split_id(part)[0] for part in parts)


def _likeliest(headings: Sequence[Heading], wanted: str) -> list[int]:
    from rapidfuzz import fuzz, process  # Slow to import, and seldom needed.

    last = plain_name(wanted).rpartition(SEPARATOR)[2]
    titles = [plain_name(heading.title) for heading in headings]

    def likeness(one: str, other: str, **_: object) -> float:
        """By parts alone, a heading of one letter would be like any name that has the letter."""
        return fuzz.WRatio(one, other) + fuzz.ratio(one, other)

    near = process.extract(last, titles, scorer=likeness, limit=_MAX_NEAR_MISSES)
    return [number for _, _, number in near]


def _undecorated(title: str) -> str:
    """`📝 Todo`, `Todo ✅` and `Todo:` are what a writer calls `Todo`."""
    return _DECORATION.sub("", _LABEL.sub("", title))


def _leads_to(key: str, path: list[str]) -> bool:
    """Whether `key` is the path's last heading, after any of the ones above it."""
    for depth, title in enumerate(reversed(path)):
        if key == title:
            return True
        if key.endswith(SEPARATOR + title):
            key = key.removesuffix(SEPARATOR + title)
        elif depth == 0:
            break
    return False
