"""The log's notes and changes.

A note is a number, which stays through moves, a delete and a restore. Changes are ordered by their
numbers alone; their times are for display. Each change but a delete has the text that it left.
"""

import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...models import Author
from . import rev_of, texts
from .database import damaged
from .folder import HistoryFolder

# No token can have this name.
ON_DISK = Author("(on disk)")
# The author of what was there before the log knew the note. The feed leaves these changes out.
BEFORE_THE_LOG = Author("")
# The name key of a note whose purge has begun. Nothing shows such a note.
BEING_PURGED = ""
# The largest number that SQLite stores. As nanoseconds, it is in the year 2262.
LAST_TIME = 2**63 - 1


class Text(NamedTuple):
    """A note's bytes, with its file's time of modification in nanoseconds and its permissions."""

    data: bytes
    rev: str
    modified: int
    mode: int


class Change(NamedTuple):
    """A row of `changes`. `size`, `modified` and `mode` are those of the file that it left.

    `rev` is None for a delete, so the `rev` of a note's last change tells whether it is deleted.
    """

    id: int
    note: int
    time: int
    action: str
    path: str
    moved_from: str | None
    author: str
    agent: str
    rev: str | None
    previous_rev: str | None
    size: int
    modified: int
    mode: int
    added: int
    removed: int

    @property
    def last_rev(self) -> str | None:
        """The note's latest text as of this change. A link that was deleted never had one."""
        return self.rev or self.previous_rev

    @property
    def made_by(self) -> Author | None:
        """None for a change that was made on disk, or before the log knew the note."""
        if self.author in (ON_DISK.name, BEFORE_THE_LOG.name):
            return None
        return Author(self.author, self.agent)


class Event(NamedTuple):
    """What a change says, apart from its texts."""

    action: str
    path: str
    author: Author
    time: int
    moved_from: str | None = None


class _ChangedBytes(NamedTuple):
    added: int
    removed: int


_COLUMNS = ", ".join(f"changes.{name}" for name in Change._fields)
# CROSS JOIN makes SQLite start from the notes, of which there are fewer.
_LAST_CHANGES = "notes CROSS JOIN changes ON changes.id = last_change"


def name_key(path: str) -> str:
    """The same for paths that differ only in case, or in how their accents are encoded.

    The log stores it, so it must not change.
    """
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", path).casefold())


class Log:
    def __init__(self, database: sqlite3.Connection, folder: HistoryFolder) -> None:
        self.database, self.folder = database, folder

    def select(self, source: str, values: Sequence[object] = ()) -> list[Change]:
        """`source` is the SQL that follows FROM."""
        rows = self.database.execute(f"SELECT {_COLUMNS} FROM {source}", values).fetchall()
        # SQLite lets a column hold anything, and the file may have come from anywhere.
        for types in {tuple(map(type, row)) for row in rows}:
            if not all(map(issubclass, types, Change.__annotations__.values())):
                raise damaged("a change has a value of the wrong kind")
        return [Change(*row) for row in rows]

    def newest(self) -> Change | None:
        return next(iter(self.select("changes ORDER BY id DESC LIMIT 1")), None)

    def count_notes(self) -> int:
        """Deleted notes count, and those being purged do not."""
        # Unlike a test of each row, these two counts are answered from an index at once.
        query = "SELECT (SELECT count(*) FROM notes) - count(*) FROM notes WHERE name_key = ?"
        return int(self.database.execute(query, [BEING_PURGED]).fetchone()[0])

    def last_change_of(self, note: int) -> Change | None:
        return next(
            iter(self.select("changes WHERE note = ? ORDER BY id DESC LIMIT 1", [note])), None
        )

    def last_changes(self, after: int = 0) -> list[Change]:
        """The last change of every note, if that came after the given one. Newest first."""
        return self.select(
            f"{_LAST_CHANGES} WHERE name_key != ? AND last_change > ? ORDER BY last_change DESC",
            [BEING_PURGED, after],
        )

    def last_changes_at(self, path: str) -> list[Change]:
        """The last change of each note whose path is this in any spelling, newest first."""
        key = name_key(path)
        found = self.select(f"{_LAST_CHANGES} WHERE name_key = ? ORDER BY last_change DESC", [key])
        # A restore writes to the path that it finds here, so the stored key is not trusted.
        return [last for last in found if name_key(last.path) == key]

    def last_changes_once_at(self, path: str) -> list[Change]:
        """The last change of each note that has ever had this path, newest first."""
        return self.select(
            f"{_LAST_CHANGES} WHERE name_key != ? AND notes.id IN "
            "(SELECT note FROM changes WHERE path = ?) ORDER BY last_change DESC",
            [BEING_PURGED, path],
        )

    def changes_of(self, note: int) -> list[Change]:
        """Newest first."""
        return self.select("changes WHERE note = ? ORDER BY id DESC", [note])

    def version(self, last_changes: Iterable[Change], rev: str | None) -> Change | None:
        """The newest change that left this rev, in the first of their notes that has had it."""
        for last in last_changes:
            source = "changes WHERE note = ? AND rev = ? ORDER BY id DESC LIMIT 1"
            if found := self.select(source, [last.note, rev]):
                return found[0]
        return None

    def read(self, change: Change) -> bytes:
        data = texts.load(self.database, self.folder, change.id)
        if rev_of(data) != change.rev:
            raise damaged("a version is not as it was written")
        return data

    def append(self, event: Event, last: Change | None, old: bytes, new: Text | None) -> Change:
        """`last` is the note's last change, or None to begin a note. `old` is the text it left."""
        key = name_key(event.path)
        note = last.note if last else self._insert("notes", [None, key, 0])
        added, removed = _changed_bytes(old, new.data if new else b"")
        change = Change(
            id=0,
            note=note,
            time=_storable(event.time),
            action=event.action,
            path=event.path,
            moved_from=event.moved_from,
            author=event.author.name,
            agent=event.author.agent,
            rev=new.rev if new else None,
            previous_rev=last.rev if last else None,
            size=len(new.data) if new else 0,
            modified=_storable(new.modified) if new else 0,
            mode=new.mode if new else 0,
            added=added,
            removed=removed,
        )
        change = change._replace(id=self._insert("changes", [None, *change[1:]]))
        if new:
            texts.store(self.database, self.folder, note, change.id, new.data, new.mode)
        self._mark_last(change)
        return change

    def drop(self, note: int, changes: Iterable[int]) -> None:
        """Removes these changes of a note with their texts, and with the last one the note."""
        numbers = [(number,) for number in changes]
        self.database.executemany("DELETE FROM texts WHERE change = ?", numbers)
        self.database.executemany("DELETE FROM changes WHERE id = ?", numbers)
        texts.drop_unused_pieces(self.database, note)
        if last := self.last_change_of(note):
            self._mark_last(last)
        else:
            self.database.execute("DELETE FROM notes WHERE id = ?", (note,))

    def _mark_last(self, change: Change) -> None:
        self.database.execute(
            "UPDATE notes SET name_key = ?, last_change = ? WHERE id = ? AND name_key != ?",
            (name_key(change.path), change.id, change.note, BEING_PURGED),
        )

    def _insert(self, table: str, row: Sequence[object]) -> int:
        places = ", ".join("?" for _ in row)
        return self.database.execute(f"INSERT INTO {table} VALUES ({places})", row).lastrowid or 0


def _storable(nanoseconds: int) -> int:
    """A file's time can be anything."""
    return min(max(nanoseconds, 0), LAST_TIME)


def _changed_bytes(old: bytes, new: bytes) -> _ChangedBytes:
    """What counts as kept is the common start and end or, if that is more, the common lines."""
    if not new or new.startswith(old):
        return _ChangedBytes(max(len(new) - len(old), 0), max(len(old) - len(new), 0))
    from rapidfuzz.distance import Postfix, Prefix  # A create or an append does not need it.

    common_start = Prefix.similarity(old, new)
    common_end = Postfix.similarity(old[common_start:], new[common_start:])
    # Only the lines from the first difference to the last need comparing. `before` and `after` are
    # the bytes of the whole lines on each side of those.
    before = old.rfind(b"\n", 0, common_start) + 1
    after = len(old[len(old) - common_end :].partition(b"\n")[2])
    old_lines, new_lines = (
        Counter(each[before : len(each) - after].splitlines(keepends=True)) for each in (old, new)
    )
    between = sum(len(line) * count for line, count in (old_lines & new_lines).items())
    kept = max(common_start + common_end, before + between + after)
    return _ChangedBytes(len(new) - kept, len(old) - kept)
