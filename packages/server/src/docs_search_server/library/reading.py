"""Answers the requests about one document, from its file. The index only saves work here."""

import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from .. import models
from ..errors import DocsSearchError, not_found
from ..index.records import Details
from ..markdown import front_matter, sections
from ..markdown.document import Document, parse, skim
from ..markdown.values import Heading, LinkKind, Value, one_line
from ..models import LinkTarget, Scope, category
from ..storage.contents import decode
from ..storage.history import rev_of
from ..storage.names import inner_path
from ..storage.tree import SUFFIXES, DocumentTree
from ..storage.workspaces import Workspaces
from ..times import iso
from . import authorship, history, replies
from .catalogs import Catalogs
from .suggestions import nearest_paths

# The group is the target of `[[target]]` or `![[target|label]]`. In a table, the bar is escaped.
_WIKI_LINK = re.compile(r"!?\[\[([^|]+?)(?:\\?\|.*)?\]\]")
_WITH_ANCHOR = re.compile(rf"(.*?(?:{'|'.join(map(re.escape, SUFFIXES))}))#(.*)", re.IGNORECASE)


class _Address(NamedTuple):
    """What a caller's `path` names: a document, and perhaps a place in it."""

    path: str
    anchor: str = ""


class _Found(NamedTuple):
    path: str  # as it is stored
    content: history.Content
    details: Details | None  # the index's, if that is of these very bytes


class _Facts(NamedTuple):
    """What a parse tells of a document. The index has kept the same from its own parse."""

    title: str
    headings: list[Heading]
    properties: dict[str, Value]
    tags: Sequence[str]

    @classmethod
    def parsed(cls, document: Document) -> "_Facts":
        return cls(document.title, document.headings, document.properties, document.tags)

    @classmethod
    def recorded(cls, details: Details) -> "_Facts":
        return cls(details.entry.title, *details.headings_and_properties(), details.entry.tags)


class DocumentReader:
    def __init__(self, workspaces: Workspaces, catalogs: Catalogs) -> None:
        self._workspaces, self._catalogs = workspaces, catalogs

    def show(self, scope: Scope, given: str, section: str, rev: str, suggest: bool) -> models.Shown:
        tree = self._workspaces.one(scope)
        with self._explaining_a_miss(scope, tree, given, suggest=suggest):
            path, anchor = self._address(scope, tree, given)
            path, content, details = self._find(tree, path, rev)
        text = decode(content.data)
        if details and not section and not anchor:
            return _shown(path, content, text, _Facts.recorded(details))
        document = skim(text, _file_name(path))
        shown = _shown(path, content, text, _Facts.parsed(document))
        if section:
            _narrow(shown, sections.find(document, section))
        elif anchor:
            _narrow(shown, sections.find_anchor(document, anchor))
        return shown

    def links(self, scope: Scope, given: str) -> models.Links:
        tree, linker = self._workspaces.one(scope), self._catalogs.linker(scope)
        with self._explaining_a_miss(scope, tree, given):
            path, content, details = self._find(tree, self._address(scope, tree, given).path)
        if details:
            written = details.links
        else:
            document = parse(decode(content.data), _file_name(path))
            written = [(link.target, link.kind) for link in document.links]
        targets = [LinkTarget(target, kind is LinkKind.WIKI) for target, kind in written]
        links, broken = linker.outgoing(path, targets)
        backlinks = linker.rows(linker.backlinks(path))
        return {"path": path, "links": links, "backlinks": backlinks, "broken": broken}

    def file(self, scope: Scope, given: str, suffixes: tuple[str, ...]) -> bytes:
        tree = self._workspaces.one(scope)
        path = tree.spelled(inner_path(given) or "")
        with suppress(FileNotFoundError):
            if tree.stamp(path, suffixes):
                return tree.read_bytes(path)
        raise not_found("The library has no such file.")

    def exact_bytes(self, scope: Scope, given: str, rev: str) -> bytes:
        tree = self._workspaces.one(scope)
        with self._explaining_a_miss(scope, tree, given):
            return self._find(tree, inner_path(given) or "", rev).content.data

    def versions(self, scope: Scope, given: str) -> models.History:
        tree = self._workspaces.one(scope)
        if not given:
            return {"deleted": history.deleted(tree)}
        path = _spelled(tree, given)
        if not (versions := history.versions(tree, path)):
            raise self._missing(scope, tree, given)
        return {"path": path, "versions": versions}

    def diff(self, scope: Scope, given: str, old_rev: str, new_rev: str) -> models.Diff:
        tree = self._workspaces.one(scope)
        with self._explaining_a_miss(scope, tree, given):
            return history.diff(tree, inner_path(given) or "", old_rev, new_rev)

    @contextmanager
    def _explaining_a_miss(
        self, scope: Scope, tree: DocumentTree, given: str, *, suggest: bool = True
    ) -> Iterator[None]:
        """Turns FileNotFoundError into an error that says where the document may be."""
        try:
            yield
        except FileNotFoundError:
            if not suggest:
                raise not_found("No document has that path.") from None
            raise self._missing(scope, tree, given) from None

    def _missing(self, scope: Scope, tree: DocumentTree, given: str) -> DocsSearchError:
        if wiki := _WIKI_LINK.fullmatch(given):
            given = wiki[1].partition("#")[0] or given
        elif anchored := _WITH_ANCHOR.fullmatch(given):
            given = anchored[1]
        advice = history.advice(tree, _spelled(tree, given))
        detail = advice or "No document has that path. Search or list to find it."
        return not_found(detail, nearest_paths(given, self._catalogs.paths(scope, tree)))

    def _address(self, scope: Scope, tree: DocumentTree, given: str) -> _Address:
        path = inner_path(given) or ""  # This also refuses what is too long to match below.
        if wiki := _WIKI_LINK.fullmatch(given):
            found = self._catalogs.linker(scope).resolve(LinkTarget(wiki[1], is_wiki=True), "")
            if not found or found.kind != "document":
                raise FileNotFoundError(given)
            return _Address(found.path, found.anchor)
        # A `#` may also be part of a file's name.
        if (anchored := _WITH_ANCHOR.fullmatch(given)) and not tree.exists(tree.spelled(path)):
            return _Address(inner_path(anchored[1]) or "", anchored[2])
        return _Address(path)

    def _find(self, tree: DocumentTree, path: str, rev: str = "") -> _Found:
        """A version of a document, or its file. Raises FileNotFoundError or `Unreadable`."""
        if rev:
            return _Found(history.spelled(tree, path), history.version(tree, path, rev), None)
        # Nearly every path is spelled as it is stored, so that is tried first.
        if not (stamp := tree.stamp(path)):
            path = history.spelled(tree, path)
            if not (stamp := tree.stamp(path)):
                raise FileNotFoundError(path)
        data = tree.read_bytes(path)
        author = authorship.authors(tree, [path]).get(path)
        content = history.Content(data, stamp.modified, author)
        details = self._catalogs.details_at_hand(tree, path, stamp)
        is_same = details and details.entry.checksum == zlib.crc32(data.removeprefix(BOM_UTF8))
        return _Found(path, content, details if is_same else None)


def _spelled(tree: DocumentTree, given: str) -> str:
    """A path that points outside the library becomes "", which names no document."""
    return history.spelled(tree, inner_path(given) or "")


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]


def _shown(path: str, content: history.Content, text: str, facts: _Facts) -> models.Shown:
    shown: models.Shown = {
        "title": facts.title,
        "body": text,
        "size": len(content.data),
        "cat": category(path),
        "path": path,
        "rev": rev_of(content.data),
        "updated": iso(content.modified),
        "outline": list(map(_outline_row, facts.headings)),
        "properties": facts.properties,
    }
    statuses = front_matter.values_at(facts.properties, "status")
    replies.label(shown, facts.tags, one_line(statuses[0]) if statuses else "")
    if content.author:
        shown["author"], shown["agent"] = content.author
    return shown


def _narrow(shown: models.Shown, section: sections.Section) -> None:
    shown["body"] = shown["body"][section.start : section.end]
    shown["line"], shown["section"] = section.heading.line, section.name


def _outline_row(heading: Heading) -> models.OutlineRow:
    return {
        "level": heading.level,
        "title": heading.title,
        "line": heading.line,
        "end_line": heading.end_line,
        "anchor": heading.anchor,
    }
