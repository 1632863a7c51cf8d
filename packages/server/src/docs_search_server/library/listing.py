"""Lists documents, flat or one folder at a time, from the libraries' inventories."""

import heapq
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from ..errors import DocsSearchError
from ..models import Filter, FolderRow
from ..storage.spelling import composed
from ..times import iso
from .folders import Totals
from .inventory import SORTS, Chosen, Inventory, Item, sort_key

_COMMONEST = 30  # how many tags or the like a tree names

Inventories = Mapping[str, Inventory]  # by workspace


class Paging(NamedTuple):
    sort: str
    offset: int
    limit: int | None


class Page(NamedTuple):
    items: list[Item]
    total: int  # on all pages


def choose(inventory: Inventory, wanted: Filter, matching: set[str] | None) -> Chosen:
    """Narrows by place and time the paths that pass the other filters. None stands for all."""
    conditions = [inventory.paths_under(folder) for folder in wanted.folders]
    if wanted.path:
        beside = inventory.paths_in(wanted.path.rpartition("/")[0])
        conditions.append([path for path in beside if composed(path) == composed(wanted.path)])
    for paths in sorted(conditions, key=len):
        matching = set(paths) if matching is None else matching.intersection(paths)
    if wanted.since is not None:
        return inventory.since(wanted.since, matching)
    return Chosen(set(), all_but=True) if matching is None else Chosen(matching)


def page(inventories: Inventories, chosen: Mapping[str, Chosen], paging: Paging) -> Page:
    """One page of the chosen documents of all these libraries."""
    if paging.sort not in SORTS:
        raise DocsSearchError("bad_parameter", "sort is title or updated.")
    start = max(paging.offset, 0)
    end = sys.maxsize if paging.limit is None else min(start + max(paging.limit, 1), sys.maxsize)
    runs, total = [], 0
    for workspace, inventory in sorted(inventories.items()):
        among = chosen[workspace]
        runs.append(inventory.first(paging.sort, among, end))
        total += inventory.count(among)
    merged = heapq.merge(*runs, key=lambda item: sort_key(paging.sort, item.path, item.entry))
    return Page(list(islice(merged, min(start, end), end)), total)


def subfolders(inventories: Inventories, folder: str) -> list[FolderRow]:
    """Folders of one path in several libraries make one row."""
    parts = defaultdict(list)
    for inventory in inventories.values():
        for path, totals in inventory.subfolders(folder).items():
            parts[path].append(totals)
    return [_folder_row(path, Totals.sum(parts[path])) for path in sorted(parts)]


def totals(inventories: Inventories, folder: str = "") -> Totals:
    return Totals.sum([inventory.totals(folder) for inventory in inventories.values()])


def commonest(counts: Counter[str], limit: int = _COMMONEST) -> dict[str, int]:
    """In falling order. Ties go by name, so the order owes nothing to how the index was built."""
    return dict(heapq.nsmallest(limit, counts.items(), key=lambda item: (-item[1], item[0])))


def _folder_row(path: str, under: Totals) -> FolderRow:
    languages = commonest(under.languages, 1)
    return {
        "path": path,
        "count": under.documents,
        "updated": iso(under.modified),
        "size": under.size,
        "language": next(iter(languages), ""),
    }
