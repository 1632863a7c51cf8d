"""Pages through the changes of one or several libraries, and shapes them as the API's feed."""

import heapq
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from .. import models, times
from ..storage.history import database, feed
from ..storage.history.folder import LOG, HistoryFolder
from ..storage.history.log import Change, Log
from ..storage.names import inner_path
from ..storage.tree import DocumentTree
from . import history
from .folders import folder_of_prefix

DEFAULT_CHANGES = 50
MAX_CHANGES = 1000
# It is past the end of any log, and a page added to it still fits SQLite's and `islice`'s numbers.
_MAX_OFFSET = sys.maxsize - MAX_CHANGES


class Query(NamedTuple):
    """A request for the feed, as its caller wrote it."""

    since: str
    prefix: str
    path: str
    author: str
    limit: int | None
    offset: int


class _Page(NamedTuple):
    """One library's part of the feed."""

    rows: list[models.ChangeRow]
    total: int  # on all pages


class Feed:
    def __init__(self) -> None:
        self._hidden: defaultdict[str, feed.HiddenNotes] = defaultdict(feed.HiddenNotes)

    def page(
        self, trees: Sequence[DocumentTree], query: Query, *, spanning: bool
    ) -> models.Changes:
        limit = DEFAULT_CHANGES if query.limit is None else min(max(query.limit, 0), MAX_CHANGES)
        offset = min(max(query.offset, 0), _MAX_OFFSET)
        since = times.since(query.since) if query.since else None
        # A single log skips to the page itself. With several, each gives all its rows up to the
        # page's end, and the skipping is done after they are merged.
        log_offset, merged_offset = (0, offset) if len(trees) > 1 else (offset, 0)
        pages, total = [], 0
        for tree in trees:
            if database.has_log(HistoryFolder(tree.root)):
                wanted = _selection(tree, query, since)
                rows, matches = self._page_of(tree, wanted, merged_offset + limit, log_offset)
                pages.append([row | {"ws": tree.name} if spanning else row for row in rows])
                total += matches
        merged = heapq.merge(*pages, key=lambda row: row["time"], reverse=True)
        changes = list(islice(merged, merged_offset, merged_offset + limit))
        reply = models.Changes(changes=changes, total=total)
        return reply | {"workspace": models.ALL} if spanning else reply

    def _page_of(
        self, tree: DocumentTree, wanted: feed.Selection, limit: int, offset: int
    ) -> _Page:
        identity = os.stat(HistoryFolder(tree.root).file(LOG)).st_ino
        with history.opened(tree) as log:
            hidden = self._hidden[tree.name].now(log, tree, identity)
            changes, total = feed.page(log, tree, wanted, hidden, limit, offset)
            now = {note: _path_now(log, note) for note in {change.note for change in changes}}
        return _Page([_row(change, now[change.note]) for change in changes], total)


def _selection(tree: DocumentTree, query: Query, since: int | None) -> feed.Selection:
    def spelled(given: str) -> str:
        """A path that points outside the library stays as it is, and so matches nothing."""
        inner = inner_path(given) if given else None
        return history.spelled(tree, inner) if inner else given

    folder, path = spelled(folder_of_prefix(query.prefix)), spelled(query.path)
    return feed.Selection(since, folder, path, query.author)


def _path_now(log: Log, note: int) -> str | None:
    last = log.last_change_of(note)
    return last.path if last and last.rev else None


def _row(change: Change, current_path: str | None) -> models.ChangeRow:
    row: models.ChangeRow = {
        "id": change.id,
        "time": times.iso(change.time),
        "action": change.action,
        "path": change.path,
        "author": change.author,
        "agent": change.agent,
        "rev": change.rev,
        "previous_rev": change.previous_rev,
        "added": change.added,
        "removed": change.removed,
        "current_path": current_path,
    }
    if change.moved_from:
        row["from"] = change.moved_from
    return row
