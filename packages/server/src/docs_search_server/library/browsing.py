"""Answers the requests about many documents that need no ranking: list, tree and stats."""

import time
from collections import Counter
from collections.abc import Mapping

from .. import FEATURES, VERSION, models
from ..index import queries
from ..models import Filter, Scope
from ..search.filters import View
from ..storage.workspaces import Workspaces
from ..times import iso
from . import authorship, listing, replies
from .catalogs import Catalogs, Fresh
from .folders import folder_of_prefix
from .inventory import Chosen, Item
from .listing import Paging

_MAX_STATS_ROWS = 100  # of skipped files, and of rules that left files out


class Browser:
    def __init__(self, workspaces: Workspaces, catalogs: Catalogs) -> None:
        self._workspaces, self._catalogs = workspaces, catalogs

    def list_documents(self, scope: Scope, wanted: Filter, paging: Paging) -> models.Listing:
        def ask(fresh: Fresh) -> models.Listing:
            inventories = self._catalogs.inventories(fresh)
            labelled = _labelled(fresh, inventories, wanted)
            chosen = {
                name: listing.choose(inventory, wanted, labelled[name])
                for name, inventory in inventories.items()
            }
            items, total = listing.page(inventories, chosen, paging)
            return {"docs": _rows(items, fresh, scope), "total": total, **replies.spanning(scope)}

        return self._catalogs.consult(scope, ask)

    def tree(self, scope: Scope, prefix: str, paging: Paging) -> models.Tree:
        folder, fresh = folder_of_prefix(prefix), self._catalogs.fresh(scope)
        inventories = self._catalogs.inventories(fresh)
        chosen = {name: Chosen(set(each.paths_in(folder))) for name, each in inventories.items()}
        items, total = listing.page(inventories, chosen, paging)
        under, authors = listing.totals(inventories, folder), Counter[str]()
        for name, tree in fresh.trees.items():
            authors.update(authorship.count(fresh.snapshot, tree, inventories[name], folder))
        return {
            "folders": listing.subfolders(inventories, folder),
            "docs": _rows(items, fresh, scope),
            "total": total,
            "tags": _commonest("tag", under.tags),
            "statuses": _commonest("status", under.statuses),
            "authors": _commonest("author", authors),
            **replies.spanning(scope),
        }

    def stats(self, scope: Scope) -> models.Stats:
        fresh = self._catalogs.fresh(scope)
        inventories = self._catalogs.inventories(fresh)
        totals, skipped = listing.totals(inventories), self._skipped(fresh, scope)
        stats: models.Stats = {
            "count": totals.documents,
            "updated": iso(totals.changed or time.time_ns()),
            "categories": [row["path"] for row in listing.subfolders(inventories, "")],
            "version": VERSION,
            "features": list(FEATURES),
            "workspaces": self._workspaces.names(scope.access),
            "skipped": skipped[:_MAX_STATS_ROWS],
            "skipped_count": len(skipped),
            "left_out": _left_out(fresh, scope)[:_MAX_STATS_ROWS],
            "read_only": scope.access.read_only,
        }
        if scope.spanning:
            stats["workspace"] = models.ALL
        return stats

    def _skipped(self, fresh: Fresh, scope: Scope) -> list[models.Skipped]:
        return [
            replies.placed(
                models.Skipped(path=_printable(path), reason=_printable(why)), name, scope.widened
            )
            for name, tree in fresh.trees.items()
            for path, why in sorted(self._catalogs.skipped(tree).items())
        ]


def _labelled(
    fresh: Fresh, inventories: listing.Inventories, wanted: Filter
) -> Mapping[str, set[str] | None]:
    """By workspace, the paths with the wanted tags, front matter and author; None for all."""
    selection = authorship.selection(fresh.snapshot, fresh.trees, wanted)
    if wanted.tags or wanted.where:
        view = View(fresh.snapshot, selection)
        query = queries.all_of([queries.documents(), *view.scope])
        numbers = view.documents_of(view.reader.some(query, view.reader.count(query)))
        return {name: each.paths_numbered(numbers) for name, each in inventories.items()}
    if wanted.author:
        paths: dict[str, set[str]] = {name: set() for name in inventories}
        for workspace, path in selection.authored:
            if inventories[workspace].entry(path):
                paths[workspace].add(path)
        return paths
    return dict.fromkeys(inventories)


def _rows(items: list[Item], fresh: Fresh, scope: Scope) -> list[models.Listed]:
    rows = [
        replies.placed(replies.listed(item.path, item.entry), item.workspace, scope.widened)
        for item in items
    ]
    authorship.sign(fresh.snapshot, fresh.trees, rows)
    return rows


def _commonest(name: str, counts: Counter[str]) -> list[dict[str, str | int]]:
    return [{name: value, "count": count} for value, count in listing.commonest(counts).items()]


def _left_out(fresh: Fresh, scope: Scope) -> list[models.LeftOut]:
    """Names the rules and not the files, since the name of a hidden file can be a secret too."""
    return [
        replies.placed(
            models.LeftOut(path=_printable(rule.file), rule=rule.text, count=count),
            name,
            scope.widened,
        )
        for name, tree in fresh.trees.items()
        for rule, count in sorted(tree.gitignored().items())
    ]


def _printable(text: str) -> str:
    """JSON cannot hold the bytes of a name that is not UTF-8."""
    return text.encode(errors="backslashreplace").decode()
