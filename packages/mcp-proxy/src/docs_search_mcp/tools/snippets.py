"""Shows the hits of an exact search, each with one line of text around its match."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..contract import Json
from ..text import ELLIPSIS, one_line
from .render import PATH_WIDTH, hit_row, provenance

# That a near match lacks one of a question's own words tells nothing about it.
QUESTION_WORDS = re.compile(
    "a|an|and|are|can|did|do|does|for|ha[ds]|have|how|i|in|is|it|my|of|on|or|our|should|the|to|was"
    "|we|were|what|when|where|which|who|why|with|为什么|什么|怎么|如何"
)
# The punctuation that may stand before and after a keyword in a question.
_OPENING, _CLOSING = "\"'`“‘(（", "\"'`”’)）?？!！,，.。:：;；"


class Widths(NamedTuple):
    """The most characters of each part of a hit."""

    snippet: int
    title: int
    section: int
    missing: int


WIDTHS = (
    Widths(snippet=400, title=100, section=300, missing=100),
    Widths(snippet=200, title=70, section=130, missing=70),
    Widths(snippet=160, title=60, section=110, missing=60),
    Widths(snippet=110, title=40, section=70, missing=40),
    Widths(snippet=60, title=30, section=30, missing=20),
)


def ever_shorter(hits: list[Json], first_number: int) -> Iterator[list[str]]:
    """The hits in less and less detail. Only then do the last ones give way."""
    for widths in WIDTHS:
        rows = [_hit(number, hit, widths) for number, hit in enumerate(hits, first_number)]
        yield rows
    for count in reversed(range(1, len(rows))):
        yield rows[:count]


def _hit(number: int, hit: Json, widths: Widths) -> str:
    lines = [
        hit_row(number, hit, widths.title),
        _around_match(str(hit.get("snippet") or ""), widths.snippet),
    ]
    if section := hit.get("section"):
        lines.append(f"section: {_innermost(str(section), widths.section)}")
    if origin := provenance(hit):
        lines.append(origin)
    if missing := _missing(hit):
        lines.append(f"missing: {one_line(', '.join(missing), widths.missing)}")
    return "\n   ".join(lines)


def _missing(hit: Json) -> list[str]:
    """The server's list is literal: it has `why`, and `pool?` beside a snippet with `pool`."""
    keywords = hit.get("missing")
    seen = re.sub("[【】]", "", f"{hit.get('title')} {hit.get('snippet')}").casefold()
    return [
        keyword
        for keyword in (map(str, keywords) if isinstance(keywords, list) else ())
        if (word := keyword.lstrip(_OPENING).rstrip(_CLOSING).casefold()) not in seen
        and not QUESTION_WORDS.fullmatch(word)
    ]


def _around_match(snippet: str, width: int) -> str:
    """Puts the first match a quarter of the way in, unless the snippet ends sooner."""
    start = min(snippet.find("【") - width // 4, len(snippet) - width + 1)
    return one_line(ELLIPSIS + snippet[start:] if start > 1 else snippet, width)


def _innermost(section: str, width: int) -> str:
    """Drops outer headings, which docs_read does not need, rather than cut a heading short."""
    while len(section) > width and " > " in section:
        section = section.partition(" > ")[2]
    return one_line(section, PATH_WIDTH)
