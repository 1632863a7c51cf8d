"""How names, places and front matter are spelled as terms, for indexing and searching alike."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping

from ..text.folding import fold_text
from ..text.spelling import respelled
from ..text.terms import name_key, terms_of_word

# Tantivy drops a very long term, so a label is cut to this length on both sides of a search.
_MAX_LABEL_CHARS = 1000
_MAX_PROPERTY_VALUES = 2000
_MAX_TAG_DEPTH = 8
_NUMBERING = re.compile(r"^\d+(?:\.\d+)*[.)、]? +")
# A date or a version does not count.
_FILING_NUMBER = re.compile(r"(?:^|/)(?:[A-Za-z]+[-_ ]?)?([0-9]++)(?![-.][0-9]+(?![0-9A-Za-z]))")
_FIRST_WORD = re.compile(r"[ *`$-]{0,6}([A-Za-z][\w.-]{2,79})", re.ASCII)


def key(workspace_name: str, path: str) -> str:
    """No workspace's name has a slash, so no two documents have the same key."""
    return f"{workspace_name}/{path}"


def number(text: str) -> int:
    """A hash of 63 bits, which fits an unsigned field and Python's signed bindings."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


def passage(document: int, ordinal: int) -> str:
    return f"{document:x}.{ordinal}"


def seconds(nanoseconds: int) -> int:
    return nanoseconds // 10**9


def spellings(path: str) -> list[str]:
    """A path may be stored with its accents composed or apart, and asked for either way."""
    forms = (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))
    return list(dict.fromkeys(forms))


def workspace(name: str) -> str:
    return f"{name}/"


def folder(path: str) -> str:
    return "/" + unicodedata.normalize("NFC", path)


def places(workspace_name: str, path: str) -> list[str]:
    names = path.split("/")
    folders = [folder("/".join(names[:depth])) for depth in range(1, len(names))]
    return [workspace(workspace_name), *folders]


def tag(name: str) -> str:
    return "#" + _folded(name).lstrip("#")


def tags(names: Iterable[str]) -> list[str]:
    """A nested tag such as `infra/db` also has each tag above it."""
    paths = (name.split("/", _MAX_TAG_DEPTH) for name in names)
    return [tag("/".join(path[: depth + 1])) for path in paths for depth in range(len(path))]


def property_value(name: str, value: str) -> str:
    return f"{_folded(name)}\n{_folded(value)}"


def properties(front_matter: Mapping[str, object]) -> list[str]:
    pairs = (pair for name, value in front_matter.items() for pair in _pairs(name, value))
    return [property_value(*pair) for pair in pairs][:_MAX_PROPERTY_VALUES]


def name(text: str) -> str:
    """The same for every way to write one name: its case, spaces and punctuation do not count."""
    return name_key(respelled(text[:_MAX_LABEL_CHARS]))


def side_by_side(term: str, following: str) -> str:
    return f"{term}/{following}"


def filed_under(number: str) -> str:
    """The label for a number that opens the name of a file or folder, as in `0007-logs.md`."""
    return f"/{number.lstrip('0')}"


def filing_numbers(path: str) -> list[str]:
    return list(map(filed_under, _FILING_NUMBER.findall(path)))


def defined_by_heading(heading: str) -> list[str]:
    """A heading defines what it says, and a name that it opens with, as in `LIMIT(n) hint`."""
    words = _NUMBERING.sub("", heading)
    return list(filter(None, {name(words), _opening_name(words)}))


def introduced(defined_name: str) -> str:
    """The label for a name that opens a list item or a row, which says less than a heading."""
    return f"- {defined_name}"


def introduced_by(text: str) -> list[str]:
    return [introduced(opening)] if (opening := _opening_name(text)) else []


def _opening_name(text: str) -> str:
    """The first word, if it is a name with parts such as `max_idle`, and not an ordinary word."""
    found = _FIRST_WORD.match(text)
    return name_key(found[1]) if found and len(terms_of_word(found[1])) > 1 else ""


def _pairs(name: str, value: object) -> Iterator[tuple[str, str]]:
    """A list stands for each of its items, and a nested key is named as in `owner.team`."""
    if isinstance(value, list):
        for item in value:
            yield from _pairs(name, item)
    elif isinstance(value, dict):
        for inner, item in value.items():
            yield from _pairs(f"{name}.{inner}", item)
    elif value is not None:
        yield name, str(value)


def _folded(text: str) -> str:
    return " ".join(fold_text(text[:_MAX_LABEL_CHARS]).split())
