"""Reads the YAML, TOML or JSON at the top of a document.

Values stay as their writer sees them: `no`, `1.10` and dates are text. Front matter that does
not parse still gives each of its entries that can be made out.
"""

import json
import re
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from .values import Value

MAX_CHARS = 100_000  # Entries past this are not read.
MAX_DEPTH = 20
MAX_SALVAGED_ENTRIES = 200
# YAML's `<<` copies a mapping each time, so a larger one could cost far more than its text.
_MAX_MERGED_KEYS = 200

# An unindented fence, which may name its language, or the `{"` of JSON that has no fence.
_OPENER = re.compile(r"\s*+(?<![ \t])(?:(---|\+\+\+|;;;)[ \t]*(yaml|toml|json)?[ \t]*\n|\{\s*\")")
_CLOSERS = {
    "---": re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.M),
    "+++": re.compile(r"^\+\+\+[ \t]*$", re.M),
    ";;;": re.compile(r"^;;;[ \t]*$", re.M),
}
_LANGUAGES = {"---": "yaml", "+++": "toml", ";;;": "json"}
_KEY = re.compile(r"""^[ \t{]*+[\w"'][^\n:=]*+[:=]""", re.M)
_LOWER_CASE_KEY = re.compile(r"""^[ \t{]*+["']?(?:[a-z_][\w-]*+|Title)["']?[ \t]*[:=]""", re.M)
# A key, and its value with the indented or list lines that continue it.
_ENTRY = re.compile(r"""^["']?(\w[^\n:="']*+)["']?[ \t]*[:=](.*(?:\n[ \t\]-].*)*+)""", re.M)
_WORDS: dict[str, Value] = {"true": True, "false": False, "null": None, "~": None, "": None}
# Every integer of up to 15 digits is exact in a client that reads JSON's numbers as floats.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]{1,14})?")


class FrontMatter(NamedTuple):
    language: str  # "yaml", "toml" or "json".
    text: str  # Without the lines that fence it.
    line: int  # Where `text` starts.
    end: int  # The offset at which its last line ends, closing fence included.


def find(text: str) -> FrontMatter | None:
    """The front matter of a text whose lines end in LF."""
    if not (opener := _OPENER.match(text)):
        return None
    fence, language = opener.groups()
    if not fence:
        return _bare_json(text, text.index("{"))
    if not (closer := _CLOSERS[fence].search(text, opener.end())):
        return None
    inside = text[opener.end() : closer.start()]
    # A document may also open with a rule, then a blank line, prose, and another rule.
    may_be_prose = fence == "---" and inside.lstrip(" \t").startswith("\n")
    if inside.strip() and not (_LOWER_CASE_KEY if may_be_prose else _KEY).search(inside):
        return None
    line = text.count("\n", 0, opener.end()) + 1
    return FrontMatter(language or _LANGUAGES[fence], inside, line, closer.end())


def properties(front: FrontMatter) -> dict[str, Value]:
    text = front.text[:MAX_CHARS]
    load = _LOADERS[front.language]
    with suppress(ValueError):
        return _mapping(load, text)
    salvaged: dict[str, Value] = {}
    entries = text.strip("{}\n") if front.language == "json" else text
    for number, entry in enumerate(_ENTRY.finditer(textwrap.dedent(entries))):
        if number == MAX_SALVAGED_ENTRIES:
            break
        try:
            loaded = _mapping(load, entry[0].strip().removesuffix(",").replace("\n\t", "\n "))
        except ValueError:
            loaded = {entry[1].strip(): _unquoted(entry[2].partition("\n")[0].strip())}
        # Of two entries with one key, the first counts.
        salvaged = loaded | salvaged if loaded.keys() & salvaged.keys() else salvaged | loaded
    return salvaged


def values_at(properties: dict[str, Value], *keys: str) -> list[str]:
    """As text, the value or the list's values at each of these lower-case keys, in any case."""
    if not properties:
        return []
    found = [value for key, value in properties.items() if key.lower() in keys]
    return list(_texts(found))


def _texts(values: list[Value]) -> Iterator[str]:
    """YAML reads `[[Name]]` without quotes as a list in a list."""
    for value in values:
        if isinstance(value, list):
            yield from _texts(value)
        elif isinstance(value, str | int | float):
            yield as_text(value)


def names_at(properties: dict[str, Value], *keys: str) -> list[str]:
    """Like `values_at`, but a lone string is a list with commas."""
    listed: dict[str, Value] = {
        key: [*value.split(",")] if isinstance(value, str) else value
        for key, value in properties.items()
        if key.lower() in keys
    }
    return values_at(listed, *keys)


def as_text(value: str | float) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _bare_json(text: str, start: int) -> FrontMatter | None:
    """Hugo's form: an object with no fence round it."""
    try:
        _, length = json.JSONDecoder().raw_decode(text[start : start + MAX_CHARS])
    except (ValueError, RecursionError):
        return None
    end = start + length
    rest_of_line = text[end : end + MAX_CHARS].partition("\n")[0]
    if rest_of_line.strip():
        return None
    return FrontMatter("json", text[start:end], text.count("\n", 0, start) + 1, end)


def _mapping(load: Callable[[str], object], text: str) -> dict[str, Value]:
    """Raises ValueError unless the text is a mapping of modest depth and size."""
    try:
        loaded = _Copier().copy(load(text))
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if not isinstance(loaded, dict):
        raise ValueError("not a mapping")
    return loaded


class _Copier:
    """Copies loaded data into JSON's types. YAML's aliases can make it far larger than its text."""

    def __init__(self) -> None:
        self._room = 2 * MAX_CHARS  # Each value takes one, and a text one more for each character.

    def copy(self, data: Any, depth: int = 0) -> Value:
        self._room -= 1 + (len(data) if isinstance(data, str) else 0)
        if self._room < 0 or depth > MAX_DEPTH:
            raise ValueError("too large or too deep")
        if isinstance(data, dict):
            return {str(self.copy(key)): self.copy(each, depth + 1) for key, each in data.items()}
        if isinstance(data, list):
            return [self.copy(each, depth + 1) for each in data]
        if isinstance(data, str):
            # An escape can spell half of a surrogate pair, which UTF-8 cannot hold.
            return data if data.isascii() else data.encode(errors="replace").decode()
        if data is None or isinstance(data, bool | float):
            return data
        return _number(str(data)) if isinstance(data, int) else str(data.isoformat())


class _Collection(NamedTuple):
    """A YAML list or mapping whose end is yet to come."""

    items: list[object]
    anchor: str | None


def _load_yaml(text: str) -> object:
    """Builds values from libyaml's events, since its own builder overflows the C stack."""
    import yaml  # Slow to import, and most commands never need it.

    anchored: dict[str | None, object] = {}
    top: list[object] = []
    unfinished = [_Collection(top, None)]
    try:
        for event in yaml.parse(text, Loader=yaml.CSafeLoader):
            value: object
            if isinstance(event, yaml.ScalarEvent):
                value = event.value if event.style else _plain_scalar(event.value)
                anchored[event.anchor] = value
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchored:
                    raise ValueError("unknown alias")
                value = anchored[event.anchor]
            elif isinstance(event, yaml.CollectionStartEvent):
                unfinished.append(_Collection([], event.anchor))
                if len(unfinished) > MAX_DEPTH:
                    raise ValueError("nested too deeply")
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                items, anchor = unfinished.pop()
                value = _paired(items) if isinstance(event, yaml.MappingEndEvent) else items
                anchored[anchor] = value
            else:
                continue
            unfinished[-1].items.append(value)
    except yaml.YAMLError as error:
        raise ValueError("not YAML") from error
    return top[0] if top else None


def _paired(items: list[object]) -> dict[str, object]:
    """A mapping from its keys and values in turn. `<<` merges another mapping in."""
    paired: dict[str, object] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str | int | float):
            raise ValueError("a key is not text")
        if key == "<<" and isinstance(value, dict) and len(value) <= _MAX_MERGED_KEYS:
            paired = value | paired
        else:
            paired[as_text(key)] = value
    return paired


def _load_toml(text: str) -> object:
    import tomllib  # Slow to import, and seldom needed.

    # tomllib takes quadratic time over the parts of one dotted key.
    if re.search(rf"""^[ \t\[]*+(?:[\w"' \t-]++\.){{{MAX_DEPTH}}}""", text, re.M):
        raise ValueError("nested too deeply")
    return tomllib.loads(text, parse_float=_number)


def _load_json(text: str) -> object:
    braced = text if text.lstrip().startswith("{") else f"{{{text}}}"
    return json.loads(braced, parse_float=_number, parse_int=_number, parse_constant=str)


def _plain_scalar(written: str) -> Value:
    return _WORDS[written] if written in _WORDS else _number(written)


def _number(written: str) -> Value:
    """A number if it would be written back the same, else the text."""
    if not (match := _NUMBER.fullmatch(written)):
        return written
    number = float(written) if match[1] else int(written)
    return number if str(number) == written else written


def _unquoted(value: str) -> str:
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1] if is_quoted else value


_LOADERS = {"yaml": _load_yaml, "toml": _load_toml, "json": _load_json}
