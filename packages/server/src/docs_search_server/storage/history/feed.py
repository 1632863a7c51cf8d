"""Finds the changes that a feed shows, newest first."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ...models import UPLOADS
from ..note_paths import is_note_path
from ..spelling import caseless
from ..tree import DocumentTree
from .catching_up import notes_at
from .forgetting import being_purged
from .log import BEFORE_THE_LOG, LAST_TIME, Change, Log

# With more matches than this, reading back from the newest change finds a page sooner than sorting.
_FEW_MATCHES = 2000


class Selection(NamedTuple):
    """All that are given must hold."""

    since: int | None = None
    folder: str = ""
    path: str = ""
    author: str = ""


class Page(NamedTuple):
    changes: list[Change]
    total: int  # on all pages


class _Hidden(NamedTuple):
    """The notes that were hidden as of a change, under some rules and in one log file."""

    rules_and_file: object = None
    last_change: int = 0
    notes: frozenset[int] = frozenset()


class HiddenNotes:
    """Remembers which notes of one library the ignore rules hide. The feed leaves those out."""

    def __init__(self) -> None:
        self._known = _Hidden()

    def now(self, log: Log, tree: DocumentTree, identity: object) -> frozenset[int]:
        """`identity` differs whenever the log is another file."""
        known, newest = self._known, log.newest()
        rules_and_file = (tree.rules.version(), identity)
        if rules_and_file != known.rules_and_file or not newest or newest.id < known.last_change:
            known = _Hidden()
        if newest and newest.id > known.last_change:
            changed = log.last_changes(after=known.last_change)
            notes = (known.notes - {last.note for last in changed}) | _hidden_among(tree, changed)
            known = self._known = _Hidden(rules_and_file, newest.id, notes)
        return known.notes.union(being_purged(log))


def page(
    log: Log, tree: DocumentTree, wanted: Selection, hidden: frozenset[int], limit: int, offset: int
) -> Page:
    conditions = _conditions(log, tree, wanted, hidden)
    # Two counts that an index answers are quicker than one that tests each change's author.
    unlisted = _Condition("author = ? COLLATE NOCASE", [BEFORE_THE_LOG.name])
    total = _count(log, conditions) - _count(log, [*conditions, unlisted])
    if total <= offset:
        return Page([], total)
    where, values = _joined([*conditions, _Condition("author != ?", unlisted.values)])
    if total > _FEW_MATCHES and not wanted.path:
        source = f"changes NOT INDEXED {where}"
    else:
        source = f"changes WHERE id IN (SELECT id FROM changes {where})"
    changes = log.select(f"{source} ORDER BY id DESC LIMIT ? OFFSET ?", [*values, limit, offset])
    return Page(changes, total)


class _Condition(NamedTuple):
    sql: str
    values: list[object]


def _conditions(
    log: Log, tree: DocumentTree, wanted: Selection, hidden: frozenset[int]
) -> list[_Condition]:
    conditions = []
    if hidden:
        conditions.append(_Condition(f"note NOT IN ({_listed(hidden)})", []))
    if wanted.since is not None:
        conditions.append(_Condition("time >= ?", [min(wanted.since, LAST_TIME)]))
    if wanted.author:
        conditions.append(_by_author(log, wanted.author))
    if wanted.folder not in ("", UPLOADS):
        # "0" is the character after "/", so this is every path that starts with the folder.
        bounds: list[object] = [f"{wanted.folder}/", f"{wanted.folder}0"]
        conditions.append(_Condition("path > ? AND path < ?", bounds))
    if wanted.path:
        notes = notes_at(log, tree, wanted.path) or log.last_changes_once_at(wanted.path)
        conditions.append(_Condition(f"note IN ({_listed(last.note for last in notes)})", []))
    return conditions


def _by_author(log: Log, author: str) -> _Condition:
    """SQLite ignores case only in ASCII, so it is given each spelling that the log has."""
    stored = log.database.execute("SELECT DISTINCT author COLLATE NOCASE FROM changes")
    meant = [name for (name,) in stored if caseless(str(name)) == caseless(author)]
    return _Condition(f"author COLLATE NOCASE IN ({', '.join('?' for _ in meant)})", meant)


def _joined(conditions: list[_Condition]) -> _Condition:
    where = f"WHERE {' AND '.join(each.sql for each in conditions)}" if conditions else ""
    return _Condition(where, [value for each in conditions for value in each.values])


def _count(log: Log, conditions: list[_Condition]) -> int:
    where, values = _joined(conditions)
    return int(log.database.execute(f"SELECT count(*) FROM changes {where}", values).fetchone()[0])


def _listed(notes: Iterable[int]) -> str:
    return ", ".join(str(int(note)) for note in notes)


def _hidden_among(tree: DocumentTree, changes: list[Change]) -> set[int]:
    """The rules are read once for each folder, since asking about each path takes too long."""
    rules_inside = cache(tree.rules.inside)

    def is_hidden(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        rules = rules_inside(folder) if is_note_path(path) else None
        return not rules or bool(rules.excluding(path, name, is_folder=False))

    return {last.note for last in changes if is_hidden(last.path)}
