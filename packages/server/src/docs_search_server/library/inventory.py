"""One library's documents arranged for browsing: by folder, in order, and by the keys of links.

All of it is derived from the index's catalog. Each table is built when it is first needed, and
then follows the catalog one document at a time, so that a write does not make the next list slow.
"""

import threading
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from itertools import filterfalse, islice
from typing import NamedTuple

from ..index import labels
from ..index.records import Entry
from ..markdown.links import Known, keys_of
from ..models import category
from .folders import Folder, Totals

SORTS = ("title", "updated")
_MANY_CHANGES = 2000  # past this, sorting anew is faster than placing each document
_SORTING_COST = 30  # sorting one document takes as long as passing over this many

SortKey = tuple[str | int, ...]


class Chosen(NamedTuple):
    """Some of a library's documents: these paths, or all but these where that is fewer to name."""

    paths: set[str]
    all_but: bool = False


class Item(NamedTuple):
    """One document of a list."""

    workspace: str
    path: str
    entry: Entry


def sort_key(sort: str, path: str, entry: Entry) -> SortKey:
    if sort == "updated":
        return -entry.stamp.modified, path
    return category(path), entry.title, path


class Inventory:
    """Safe across threads. A document may leave between two calls, so each skips what is gone."""

    def __init__(self, workspace: str) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self.generation = -1  # of the index, when the catalog was last followed
        self._by_key: defaultdict[str, list[str]] | None = None
        self._by_number: dict[int, str] | None = None
        self._reset({})

    def follow(
        self, generation: int, catalog: Mapping[str, Entry], changed: Collection[str] | None
    ) -> None:
        """Catches up with a catalog. `changed` has every path that may differ, or is None."""
        with self._lock:
            if generation <= self.generation:
                return
            if changed is None:
                catalog, old = dict(catalog), self._entries
                changed = [path for path, entry in catalog.items() if old.get(path) != entry]
                changed += old.keys() - catalog.keys()
            if len(changed) > _MANY_CHANGES:
                self._reset(catalog)
            else:
                for path in changed:
                    self._remove(path)
                    if entry := catalog.get(path):
                        self._add(path, entry)
            self.generation = generation

    def entry(self, path: str) -> Entry | None:
        return self._entries.get(path)

    def paths_under(self, folder: str) -> list[str]:
        with self._lock:
            found = self._root.find(folder)
            return found.all_paths() if found else []

    def paths_in(self, folder: str) -> list[str]:
        """Those directly in the folder."""
        with self._lock:
            found = self._root.find(folder)
            return list(found.documents) if found else []

    def paths_numbered(self, numbers: Iterable[int]) -> set[str]:
        """The index gives its rows' document numbers far more quickly than their paths."""
        with self._lock:
            if self._by_number is None:
                self._by_number = {self._number(path): path for path in self._entries}
            return set(filter(None, map(self._by_number.get, numbers)))

    def since(self, time: int, among: set[str] | None) -> Chosen:
        """Those of `among`, or of all if it is None, that were modified at that time or later."""
        with self._lock:
            if among is not None:
                entries = ((path, self._entries.get(path)) for path in among)
                return Chosen(
                    {path for path, entry in entries if entry and entry.stamp.modified >= time}
                )
            newest_first = self._order("updated")
            # This finds the first document that is too old, and so counts those before it.
            newer = bisect_left(
                newest_first, True, key=lambda path: self._entries[path].stamp.modified < time
            )
            if 2 * newer < len(newest_first):
                return Chosen(set(newest_first[:newer]))
            return Chosen(set(newest_first[newer:]), all_but=True)

    def folder_path(self, folder: str) -> str | None:
        """The folder's path as it is stored, if it holds any document."""
        with self._lock:
            found = self._root.find(folder)
            return found.path if found else None

    def totals(self, folder: str) -> Totals:
        with self._lock:
            found = self._root.find(folder)
            return found.totals() if found else Totals.sum([])

    def subfolders(self, folder: str) -> dict[str, Totals]:
        with self._lock:
            found = self._root.find(folder)
            return {each.path: each.totals() for each in found.folders.values()} if found else {}

    def first(self, sort: str, chosen: Chosen, count: int) -> list[Item]:
        """The first of the chosen documents in that order."""
        with self._lock:
            order: Iterable[str]
            if chosen.all_but:
                order = filterfalse(chosen.paths.__contains__, self._order(sort))
            elif len(chosen.paths) * _SORTING_COST < len(self._entries):
                present = filter(self._entries.__contains__, chosen.paths)
                order = sorted(present, key=partial(self._key, sort))
            else:
                order = filter(chosen.paths.__contains__, self._order(sort))
            return [
                Item(self._workspace, path, self._entries[path]) for path in islice(order, count)
            ]

    def count(self, chosen: Chosen) -> int:
        return len(self._entries) - len(chosen.paths) if chosen.all_but else len(chosen.paths)

    def with_key(self, key: str) -> list[Known]:
        """The documents that a link with this key may lead to."""
        with self._lock:
            if self._by_key is None:
                self._by_key = defaultdict(list)
                for path, entry in self._entries.items():
                    self._add_keys(path, entry)
            return [known(path, self._entries[path]) for path in self._by_key.get(key, ())]

    def _reset(self, catalog: Mapping[str, Entry]) -> None:
        self._entries = dict(catalog)
        self._root = Folder.holding(self._entries)
        self._orders: dict[str, list[str]] = {}
        self._by_key = self._by_number = None

    def _order(self, sort: str) -> list[str]:
        if sort not in self._orders:
            self._orders[sort] = sorted(self._entries, key=partial(self._key, sort))
        return self._orders[sort]

    def _key(self, sort: str, path: str) -> SortKey:
        return sort_key(sort, path, self._entries[path])

    def _number(self, path: str) -> int:
        return labels.number(labels.key(self._workspace, path))

    def _add(self, path: str, entry: Entry) -> None:
        self._entries[path] = entry
        self._root.put(path, entry)
        for sort, order in self._orders.items():
            insort(order, path, key=partial(self._key, sort))
        self._add_keys(path, entry)
        if self._by_number is not None:
            self._by_number[self._number(path)] = path

    def _add_keys(self, path: str, entry: Entry) -> None:
        if self._by_key is not None:
            for key in keys_of(known(path, entry)):
                self._by_key[key].append(path)

    def _remove(self, path: str) -> None:
        if not (entry := self._entries.get(path)):
            return
        self._root.remove(path)
        for sort, order in self._orders.items():
            del order[bisect_left(order, self._key(sort, path), key=partial(self._key, sort))]
        if self._by_key is not None:
            for key in keys_of(known(path, entry)):
                self._by_key[key].remove(path)
                if not self._by_key[key]:
                    del self._by_key[key]
        if self._by_number is not None:
            del self._by_number[self._number(path)]
        del self._entries[path]


def known(path: str, entry: Entry) -> Known:
    return Known(path, entry.aliases, entry.title)
