"""Rewrites links so that they lead where they did before a document moved."""

import posixpath
import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple
from urllib.parse import quote

from .document import Document, parse
from .front_links import links_of
from .links import (
    WIKI_ANCHOR_MARK,
    Known,
    Resolver,
    is_outside,
    keys_of,
    link_key,
    split_target,
    without_suffix,
)
from .source import PARSER, with_lf
from .values import LinkKind

# An address in angle brackets, or a bare one, which may hold escapes and pairs of parentheses.
_ADDRESS = rb"\s*+(?:<([^<>\n]*+)>|((?:[^\s()\\]|\\.|\([^\s()]*+\))++))"
_INLINE_ADDRESS = re.compile(rb"\]\((?=%b)" % _ADDRESS)
_DEFINED_ADDRESS = re.compile(rb"\]:(?=%b)" % _ADDRESS)
_WIKI_NAME = re.compile(rb"!?\[\[\s*+([^|]*?)\s*+(?:\\?\||\]\])")
# A backslash before ASCII punctuation.
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_NEEDS_QUOTING = re.compile(r"""[\s%#?()<>\[\]"'&\\|`:$]""")
# A name with one of these could break the front matter, so its link there is left as it is.
_BREAKS_FRONT_MATTER = re.compile(r"""["'\\]|: |^[^\w/]""")
_NOT_IN_WIKI_NAMES = re.compile(r"[|\[\]]")
# The `#` of an entity such as `&#32;` starts no anchor.
_AFTER_PATH = re.compile(r"(?<!&)#|\?")


class _Span(NamedTuple):
    """A range of bytes in `Source.utf8`."""

    start: int
    end: int


class _Written(NamedTuple):
    """A link's target, and the bytes of `Source.utf8` that spell its path or name."""

    start: int
    end: int
    target: str
    kind: LinkKind


class _Change(NamedTuple):
    written: _Written
    new_name: str


class _LineChange(NamedTuple):
    """The characters from `start` up to `end` in a line of the file become `new_name`."""

    start: int
    end: int
    new_name: str


class Move:
    """A document's move from `old` to `new`. `before` knows the library as it was until then."""

    def __init__(self, old: str, new: str, before: Resolver) -> None:
        self._old, self._new, self._before = old, new, before
        key = link_key(f"/{quote(old)}")
        known = (each for each in before.documents(key) if each.path == old)
        _, aliases, title = next(known, Known(old))
        # A title that was only the file's name does not move with it.
        self._moved = Known(new, aliases, "" if title == posixpath.basename(old) else title)
        self._lost_keys = keys_of(Known(old)) - keys_of(Known(new))
        self._after = before._replace(documents=self._documents_after)

    def relinked(self, text: str, source: str) -> str:
        """The text of the document that was at `source`, with each link leading where it did."""
        document = parse(text, source)
        changes = [
            _Change(written, name)
            for written in sorted(set(_written_targets(document)), key=lambda each: each.start)
            if (name := self._new_name(written.target, written.kind, source))
        ]
        text = _replaced(document, changes) if changes else text
        # From the last to the first, so that no change shifts the place of the next.
        front = links_of(document.source.front_matter)
        for link in sorted(front, key=lambda each: (each.line, each.column), reverse=True):
            name = self._new_name(link.name, LinkKind.WIKI, source)
            start = document.offset(link.line) + link.column
            if name and not _BREAKS_FRONT_MATTER.search(name) and text.startswith(link.name, start):
                text = text[:start] + name + text[start + len(link.name) :]
        return text

    def points_at_old(self, text: str, source: str) -> bool:
        """Whether the text has a link that led to the moved document, and no longer does."""
        targets = {(link.target, link.kind) for link in parse(text, source).links}
        return any(
            _path(self._before, target, kind, source) == self._old
            and _path(self._after, target, kind, self._now(source)) != self._new
            for target, kind in targets
        )

    def _now(self, path: str) -> str:
        return self._new if path == self._old else path

    def _documents_after(self, key: str) -> list[Known]:
        others = [each for each in self._before.documents(key) if each.path != self._old]
        return [*others, self._moved] if key in keys_of(self._moved) else others

    def _new_name(self, target: str, kind: LinkKind, source: str) -> str | None:
        """What the target's path or name must become, or None if it can stay."""
        name, _ = split_target(target, kind)
        if not name or (kind is LinkKind.PATH and is_outside(target)):
            return None
        led_to = _path(self._before, target, kind, source)
        if kind is LinkKind.WIKI:
            return self._wiki_name(name, self._now(led_to), self._now(source)) if led_to else None
        folder, new_folder = posixpath.dirname(source), posixpath.dirname(self._now(source))
        # A link to anything else changes only if it is relative, and its document changes folder.
        if led_to != self._old and (name.startswith("/") or folder == new_folder):
            return None
        # A link that leads nowhere today, or out of the library, still names the same place.
        path = self._now(led_to or posixpath.normpath(posixpath.join(folder, name)))
        address = f"/{path}" if name.startswith("/") else _relative(path, new_folder)
        if name.startswith("./") and not address.startswith("../"):
            address = f"./{address}"
        if not led_to and name.endswith("/"):
            address += "/"
        # A link that had no `.md` stays without one, if it still leads there.
        short = without_suffix(address)
        if (
            without_suffix(name) == name
            and _path(self._after, quote(short), kind, self._now(source)) == path
        ):
            address = short
        return None if address == name else _NEEDS_QUOTING.sub(lambda odd: quote(odd[0]), address)

    def _wiki_name(self, name: str, path: str, source: str) -> str | None:
        """The shortest name in the old one's style that leads to `path`."""
        # The old file name may still fit the title, but other programs go by file names alone.
        is_old_name = path == self._new and link_key(name, LinkKind.WIKI) in self._lost_keys
        if not is_old_name and _path(self._after, name, LinkKind.WIKI, source) == path:
            return None
        full = without_suffix(path) if without_suffix(name) == name else path
        names = [full, f"/{path}"] if "/" in name else [posixpath.basename(full), full, f"/{path}"]
        for each in names:
            is_usable = not _NOT_IN_WIKI_NAMES.search(each)
            if is_usable and _path(self._after, each, LinkKind.WIKI, source) == path:
                return each
        return None


def _path(resolver: Resolver, target: str, kind: LinkKind, source: str) -> str | None:
    destination = resolver.resolve(target, kind, source)
    return destination.path if destination else None


def _relative(path: str, folder: str) -> str:
    """`posixpath.relpath` would consult the working directory."""
    parts, base = path.split("/"), folder.split("/") if folder else []
    while base and len(parts) > 1 and parts[0] == base[0]:
        del parts[0], base[0]
    return "/".join([".."] * len(base) + parts)


def _written_targets(document: Document) -> Iterator[_Written]:
    utf8 = document.source.utf8
    for link in document.links:
        if link.kind is LinkKind.WIKI:
            name = _WIKI_NAME.match(utf8, link.start, link.end)
            spans = [_Span(*name.span(1))] if name else []
        else:  # The target of an HTML tag is all of the link's bytes.
            spans = [
                _Span(link.start, link.end),
                *_addresses(_INLINE_ADDRESS, utf8, link.start, link.end),
            ]
        yield from _spelling(link.target, link.kind, utf8, spans)
    for definition in PARSER.reference_definitions(document.source.markdown).values():
        start, end = definition["span"]["start"], definition["span"]["end"]
        spans = _addresses(_DEFINED_ADDRESS, utf8, start, end)
        yield from _spelling(definition["dest"], LinkKind.PATH, utf8, spans)


def _addresses(pattern: re.Pattern[bytes], utf8: bytes, start: int, end: int) -> list[_Span]:
    return [_Span(*each.span(each.lastindex or 0)) for each in pattern.finditer(utf8, start, end)]


def _spelling(target: str, kind: LinkKind, utf8: bytes, spans: list[_Span]) -> Iterator[_Written]:
    """The last of the spans that spells the target, up to its anchor or query."""
    for start, end in reversed(spans):
        written = utf8[start:end].decode()
        if target in (written, unescape(_ESCAPE.sub(r"\1", written))):
            name = (WIKI_ANCHOR_MARK if kind is LinkKind.WIKI else _AFTER_PATH).split(written)[0]
            yield _Written(start, start + len(name.encode()), target, kind)
            return


def _replaced(document: Document, changes: list[_Change]) -> str:
    """Makes the changes in the file, where each is as far from its line's end as in the source."""
    utf8 = document.source.utf8
    newline = "\n" if with_lf(document.text) == document.text else "\r"
    lines = document.text.split(newline)
    plain_lines = document.source.markdown.split("\n")
    number, offset, column = 0, 0, 0  # How far the source is read: line, byte and character.
    by_line: dict[int, list[_LineChange]] = {}
    for written, name in changes:
        passed = utf8[offset : written.start].decode()
        number += passed.count("\n")
        column = len(passed.rpartition("\n")[2]) + (0 if "\n" in passed else column)
        offset = written.start
        is_last = number == len(lines) - 1
        width = len(lines[number] if is_last else lines[number].removesuffix("\r"))
        start = width - (len(plain_lines[number]) - column)
        old = utf8[written.start : written.end].decode()
        if lines[number].startswith(old, start):
            by_line.setdefault(number, []).append(_LineChange(start, start + len(old), name))
    for number, spans in by_line.items():
        pieces, kept_from = [], 0
        for start, end, name in spans:
            pieces += [lines[number][kept_from:start], name]
            kept_from = end
        lines[number] = "".join(pieces) + lines[number][kept_from:]
    return newline.join(lines)
