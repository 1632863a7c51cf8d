"""A document's title and headings.

A full CommonMark parse is a hundred times slower than indexing allows, so this looks only at
the lines that can open a heading or hide one. A test holds it to a real parser.
"""

import re
from functools import lru_cache
from typing import NamedTuple

MAX_TITLE_CHARS = 200
MAX_HEADINGS = 100_000

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\r?\n(?=[\w\"'#]|\s+[a-z_]+:)(.*?\n)\1[ \t]*(?:\r?\n|\Z)", re.S
)
_LINK = re.compile(r"!\[[^][]*\]\([^()]*\)|\[([^][]*)\]\([^()]*\)")
_FRONT_KEY = re.compile(r"^[\w\"'][^\n:=]*[:=]", re.M)
_FRONT_TITLE = re.compile(r"^title[ \t]*[:=][ \t]*(?:[>|][-+]?)?(.*(?:\n[ \t]+\S.*)*)", re.M | re.I)
_MARKER = re.compile(
    r"\n(?=[-#=<`~ *+\d])(?:"
    r" {0,3}(?:(#{1,6})(?![^ \t\r\n])([^\r\n]*)|(=+|-{2,})[ \t]*(?=\r?\n)|(<!--))"
    r"|(?: {0,3}(?:[-*+]|\d{1,9}[.)]) {1,4}| {0,3})(`{3,}(?=[^`\n]*\n)|~{3,}))"
)
_NOT_PARAGRAPH = re.compile(r" {4}|\s*(?:$|[#>|<]|[-*+]\s|\d+[.)]\s|```|~~~|[-*_=]{3})")


class Heading(NamedTuple):
    level: int
    title: str
    line: int
    start: int  # offset of the heading's line
    body: int  # offset of the text under it


def with_lf(text: str) -> str:
    """A text with no line feed may end its lines in CR, as old Macs did. Offsets are kept."""
    return text if "\n" in text else text.replace("\r", "\n")


def headings(text: str) -> list[Heading]:
    text = with_lf(text)
    found: list[Heading] = []
    padded = f"\n{text}\n"  # so a newline's offset here is its next line's offset in `text`
    front = front_matter(text)
    position = floor = front.end() if front else 0
    line = counted = 0
    while len(found) < MAX_HEADINGS and (marker := _MARKER.search(padded, position)):
        hashes, words, underline, comment, fence = marker.groups()
        start, position = marker.span()
        if fence or comment:
            before = padded[start + 1 : marker.start(5)] if fence else ""
            closer = _block_closer(fence, len(before), bool(before.strip())).search(
                padded, position
            )
            position = floor = closer.end() if closer else len(padded)
            continue
        if underline:
            above = padded.rfind("\n", 0, start)
            words = padded[above + 1 : start]
            # Only a lone line: under a longer paragraph, writers mean `---` as a rule.
            alone = above == floor or not padded[padded.rfind("\n", 0, above) + 1 : above].strip()
            if above < floor or not alone or _NOT_PARAGRAPH.match(words):
                continue
            start, level = above, 1 if underline[0] == "=" else 2
        else:
            level, words = len(hashes), _without_closing_hashes(words)
        line += padded.count("\n", counted, start + 1)
        counted, floor = start + 1, padded.find("\n", position)
        found.append(Heading(level, _tidy(words), line, start, min(floor, len(text))))
    return found


def title(text: str, outline: list[Heading], file_name: str) -> str:
    if (front := front_matter(with_lf(text))) and (given := _FRONT_TITLE.search(front[2])):
        words = given[1].strip()
        if len(words) > 1 and words[0] == words[-1] and words[0] in "\"'":
            words = words[1:-1].replace("''" if words[0] == "'" else '\\"', words[0])
        if words := _tidy(words):
            return words
    first = next((each.title for each in outline if each.level == 1 and each.title), "")
    # Twice, for a badge: an image inside a link.
    return _tidy(_LINK.sub(r"\1", _LINK.sub(r"\1", first))) or file_name


def front_matter(text: str) -> re.Match[str] | None:
    block = _FRONT_MATTER.match(text)
    return block if block and _FRONT_KEY.search(block[2]) else None


@lru_cache
def _block_closer(fence: str | None, indent: int, in_list: bool) -> re.Pattern[str]:
    """Matches up to the newline that ends a fenced block or, without a fence, an HTML comment."""
    if not fence:
        return re.compile(r"-->.*")
    next_item = r"|(?=\n\S)" * in_list
    return re.compile(rf"\n {{0,{indent + 3}}}{fence}+[ \t\r]*(?=\n){next_item}")


def _without_closing_hashes(words: str) -> str:
    bare = words.rstrip().rstrip("#")
    return bare if bare[-1:] in " \t" else words


def _tidy(words: str) -> str:
    return " ".join(words.split())[:MAX_TITLE_CHARS].rstrip()
