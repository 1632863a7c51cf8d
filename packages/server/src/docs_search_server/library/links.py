"""Follows the links of one library's documents, outwards and back."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from ..index.records import Details
from ..markdown.links import Resolver, keys_of
from ..markdown.values import LinkKind
from ..models import Linked, LinkTarget, Resolved
from ..storage.contents import Unreadable
from ..storage.spelling import caseless
from ..storage.tree import SUFFIXES, DocumentTree
from ..storage.walk import Scan
from .inventory import Inventory, known

_ANY_NAME = ("",)  # As a list of suffixes, it matches every file.
_CHEAP_WALK_SECONDS = 0.02  # A walk that is this quick may be repeated at once.
_WALKS_APART = 50  # times the length of a walk, so that walking takes 2% of the time at most

# Gives the documents that have a link with one of these keys.
Citing = Callable[[set[str]], Iterable[Details]]


class Outgoing(NamedTuple):
    """Where one document's links lead."""

    documents: list[Linked]  # other than itself
    broken: list[str]  # the targets that lead nowhere


class Attachments:
    """Finds the files that are no documents, such as images. The index does not follow them."""

    def __init__(self, tree: DocumentTree) -> None:
        self._tree = tree
        self._by_name: dict[str, list[str]] = {}
        self._next_walk = 0.0

    def at(self, path: str) -> str | None:
        """The path as it is stored, if the library has such a file."""
        if path.lower().endswith(SUFFIXES) or "\0" in path:
            return None
        path = self._tree.spelled(path)
        try:
            return path if self._tree.exists(path) and self._tree.stamp(path, _ANY_NAME) else None
        except Unreadable:  # It may be too large to serve, but the link is not broken.
            return path

    def named(self, name: str) -> list[str]:
        """The files with this name in any folder. In a large library, a new one shows late."""
        if "." not in name or name.lower().endswith(SUFFIXES):
            return []
        if not self._remembered(name) and time.monotonic() >= self._next_walk:
            self._walk()
        return self._remembered(name)

    def in_vault(self, source: str) -> bool:
        """Whether a folder above this document holds Obsidian's settings."""
        folders = source.split("/")[:-1]
        above = (folders[:depth] for depth in range(len(folders) + 1))
        return any(self._tree.exists("/".join([*each, ".obsidian"])) for each in above)

    def _remembered(self, name: str) -> list[str]:
        return [path for path in self._by_name.get(caseless(name), ()) if self.at(path)]

    def _walk(self) -> None:
        started, found = time.monotonic(), Scan.empty()
        self._tree.scan("", found, lambda folder: None, _ANY_NAME)
        by_name = defaultdict(list)
        for path in (*found.files, *found.skipped):
            if not path.lower().endswith(SUFFIXES):
                by_name[caseless(path.rpartition("/")[2])].append(path)
        self._by_name = by_name
        if (spent := time.monotonic() - started) > _CHEAP_WALK_SECONDS:
            self._next_walk = time.monotonic() + _WALKS_APART * spent


class Linker:
    """For one request, since it remembers what it has looked up."""

    def __init__(self, inventory: Inventory, attachments: Attachments, citing: Citing) -> None:
        self._inventory, self._citing = inventory, citing
        self.resolver = Resolver(
            cache(inventory.with_key),
            cache(attachments.at),
            cache(attachments.named),
            cache(attachments.in_vault),
        )

    def resolve(self, link: LinkTarget, source: str) -> Resolved | None:
        """Where a link in the document at `source` leads, or None if nowhere."""
        kind = LinkKind.WIKI if link.is_wiki else LinkKind.PATH
        if found := self.resolver.resolve(link.target, kind, source):
            return Resolved(found.path, found.anchor, "document" if found.is_document else "file")
        # This resolver knows no documents, and takes the library's folders for its files.
        to_folders = Resolver(lambda key: (), self._inventory.folder_path)
        if found := to_folders.resolve(link.target, kind, source):
            return Resolved(found.path, found.anchor, "folder")
        return None

    def outgoing(self, source: str, links: Iterable[LinkTarget]) -> Outgoing:
        resolved = {link: self.resolve(link, source) for link in dict.fromkeys(links)}
        paths = [found.path for found in resolved.values() if found and found.path != source]
        broken = [link.target for link, found in resolved.items() if not found]
        return Outgoing(self.rows(paths), list(dict.fromkeys(broken)))

    def backlinks(self, path: str) -> list[str]:
        """The other documents that have a link to this one."""
        if not (entry := self._inventory.entry(path)):
            return []
        keys = keys_of(known(path, entry))
        sources = (each for each in self._citing(keys) if each.path != path)
        return sorted(each.path for each in sources if self._links_to(each, path, keys))

    def _links_to(self, source: Details, path: str, keys: set[str]) -> bool:
        for key in keys:
            for target, kind in source.links_with(key):
                found = self.resolver.resolve(target, kind, source.path)
                if found and found.path == path:
                    return True
        return False

    def rows(self, paths: Iterable[str]) -> list[Linked]:
        """A row for each of the paths that is a document."""
        entries = {path: self._inventory.entry(path) for path in paths}
        return [Linked(path=path, title=entry.title) for path, entry in entries.items() if entry]
