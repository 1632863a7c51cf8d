"""What the index stores, to give back without opening a file."""

import binascii
import marshal
import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from ..markdown.passages import Passage
from ..markdown.values import NO_HEADING, SEPARATOR, Heading, Link, LinkKind, Value
from ..models import FileStamp
from . import labels
from .engine import DamagedIndex

if TYPE_CHECKING:
    from ..markdown.document import Document

# Every supported Python reads and writes this version, so they can share an index.
MARSHAL_VERSION = 4


class Entry(NamedTuple):
    """What the catalog holds for a document, so that a list needs no search."""

    stamp: FileStamp
    checksum: int
    title: str
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    status: str = ""
    language: str = ""
    superseded_by: str = ""

    @property
    def outdated(self) -> bool:
        """Whether the front matter says that the document no longer holds."""
        status = self.status.casefold().lstrip()
        ended = ("superseded", "deprecated", "rejected", "archived")
        return bool(self.superseded_by) or status.startswith(ended)

    def plain(self) -> tuple[Any, ...]:
        """Without the names, for `marshal`."""
        return (tuple(self.stamp), *self[1:])

    @classmethod
    def of(cls, plain: tuple[Any, ...]) -> "Entry":
        return cls(FileStamp(*plain[0]), *plain[1:])


class Outline(NamedTuple):
    """Every section's name, without repeating the headings above it.

    Each hit loads one and looks up a single name, so the lists are packed and stay so.
    """

    lines: bytes
    parents: bytes
    # The titles in one string, and where each starts in it. A last number is where they end.
    titles: bytes
    title_starts: bytes
    # The number that makes a name unique, as in `Notes (2)`, for the headings that need one.
    suffixes: dict[int, str]

    @classmethod
    def of(cls, headings: Sequence[Heading]) -> "Outline":
        from ..markdown import sections  # A search reads records, and needs no parser.

        parents: list[int] = []
        suffixes = {}
        for number, name in enumerate(sections.names(headings)):
            parent = number - 1
            while parent != NO_HEADING and headings[parent].level >= headings[number].level:
                parent = parents[parent]
            parents.append(parent)
            if not name.endswith(headings[number].title):
                suffixes[number] = name[name.rfind(" (") :]
        titles = [heading.title.encode() for heading in headings]
        return cls(
            _packed([heading.line for heading in headings]),
            _packed(parents),
            b"".join(titles),
            _packed([*accumulate(map(len, titles), initial=0)]),
            suffixes,
        )

    def path_up_from(self, heading: int) -> Iterator[int]:
        """The heading's index, and then that of each heading above it."""
        parents = _numbers(self.parents)
        while heading != NO_HEADING:
            yield heading
            heading = parents[heading]

    def section_at(self, line: int) -> str:
        heading, starts = bisect_right(_numbers(self.lines), line) - 1, _numbers(self.title_starts)
        path = [self.titles[starts[n] : starts[n + 1]].decode() for n in self.path_up_from(heading)]
        return SEPARATOR.join(reversed(path)) + self.suffixes.get(heading, "")


class Record(NamedTuple):
    """A document's row has this, in the same commit as its words. It is all that a hit needs."""

    workspace: str
    path: str
    entry: Entry
    outline: Outline

    @classmethod
    def load(cls, stored: bytes) -> "Record":
        workspace, path, entry, outline = _loaded(stored, len(cls._fields))
        return cls(workspace, path, Entry.of(entry), Outline(*outline))

    def stored(self) -> str:
        return _stored((self.workspace, self.path, self.entry.plain(), tuple(self.outline)))

    @property
    def key(self) -> str:
        return labels.key(self.workspace, self.path)


class Details(NamedTuple):
    """The rest of what is kept of a document. It is in a row of its own, since it is large."""

    path: str
    entry: Entry
    # The first line of each passage.
    passage_lines: list[int]
    # Each distinct link to another place, as a line break and then its key, kind and target, with
    # tabs between. So the few with a given key are found without unpacking the rest.
    link_lines: str
    # The headings and front matter, which let a read skip the parse. Only a read unpacks them.
    parsed: bytes

    @classmethod
    def load(cls, stored: bytes) -> "Details":
        path, entry, *rest = _loaded(stored, len(cls._fields))
        return cls(path, Entry.of(entry), *rest)

    def stored(self) -> str:
        return _stored((self.path, self.entry.plain(), *self[2:]))

    def headings_and_properties(self) -> tuple[list[Heading], dict[str, Value]]:
        headings, properties = marshal.loads(self.parsed)
        return list(map(Heading._make, headings)), properties

    @property
    def links(self) -> list[tuple[str, LinkKind]]:
        return _links(self.link_lines.split("\n")[1:])

    @property
    def link_keys(self) -> set[str]:
        return {line.partition("\t")[0] for line in self.link_lines.split("\n")[1:]}

    def links_with(self, key: str) -> list[tuple[str, LinkKind]]:
        after_key = self.link_lines.split(f"\n{key}\t")[1:]
        return _links(f"{key}\t" + rest.partition("\n")[0] for rest in after_key)


class PassageRecord(NamedTuple):
    """A passage's row has this."""

    passage: Passage
    # The document's title and the passage's heading, which say what a passage alone may not.
    subject: str

    @classmethod
    def load(cls, stored: bytes) -> "PassageRecord":
        passage, subject = _loaded(stored, len(cls._fields))
        return cls(Passage(*passage), subject)

    def stored(self) -> str:
        return _stored((tuple(self.passage), self.subject))

    @property
    def content(self) -> str:
        """All that the passage says. The row's field `content` is a hash of this."""
        return f"{self.subject}\n{self.passage.header}{self.passage.text}"


def packed_parse(document: "Document") -> bytes:
    headings = list(map(tuple, document.headings))
    return marshal.dumps((headings, document.properties), MARSHAL_VERSION)


def link_lines(links: Sequence[Link], source: str) -> str:
    """A link to an anchor of the same document is left out, since it joins no two documents."""
    from ..markdown.links import link_key

    distinct = dict.fromkeys((link.target, link.kind) for link in links)
    return "".join(
        f"\n{link_key(target, kind, source)}\t{kind.value}\t{target}"
        for target, kind in distinct
        if "\n" not in target and not target.startswith("#")
    )


def _links(lines: Iterable[str]) -> list[tuple[str, LinkKind]]:
    """A key has no white space, but a target may."""
    parts = (line.split("\t", 2) for line in lines)
    return [(target, LinkKind(kind)) for _, kind, target in parts]


def _packed(numbers: list[int]) -> bytes:
    return struct.pack(f"{len(numbers)}i", *numbers)


def _numbers(packed: bytes) -> Sequence[int]:
    return memoryview(packed).cast("i")


def _stored(values: tuple[Any, ...]) -> str:
    """A row is JSON, in which tantivy takes bytes as base64."""
    return binascii.b2a_base64(marshal.dumps(values, MARSHAL_VERSION), newline=False).decode()


def _loaded(stored: bytes, fields: int) -> tuple[Any, ...]:
    try:
        values = marshal.loads(stored)
    except (ValueError, TypeError, EOFError) as error:
        raise DamagedIndex("a stored record is damaged") from error
    if not isinstance(values, tuple) or len(values) != fields:
        raise DamagedIndex("a stored record has another shape")
    return values
