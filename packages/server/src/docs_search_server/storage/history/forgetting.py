"""Removes versions from the log: old ones as the days pass, and all of a note's on a purge."""

import sqlite3
import time

from . import private_texts
from .database import is_full, transaction, wipe_journal
from .log import BEING_PURGED, Log

KEEP_DAYS = 30
# The first and the last day may be only begun, and one more may come from a wrong clock.
_DAYS_TO_SEE = KEEP_DAYS + 3
_DAY_NANOSECONDS = 24 * 60 * 60 * 10**9
# In a purge, the pieces go first: they free the most space for the rest.
_ERASE_SOME = (
    "DELETE FROM pieces WHERE id IN (SELECT id FROM pieces WHERE note = ? LIMIT ?)",
    "DELETE FROM texts WHERE change IN "
    "(SELECT id FROM changes JOIN texts ON change = id WHERE note = ? LIMIT ?)",
    "DELETE FROM changes WHERE id IN (SELECT id FROM changes WHERE note = ? LIMIT ?)",
)
# This is a power of the factor below, so that ever smaller steps end at one row and not at none.
_ROWS_AT_ONCE = 4096
_FEWER_ROWS_FACTOR = 8


def begin_day(log: Log) -> bool:
    """Records how far the log has come, if today is a day that it has not seen."""
    newest = log.newest()
    row = (time.time_ns() // _DAY_NANOSECONDS, newest.id if newest else 0)
    return log.database.execute("INSERT OR IGNORE INTO days VALUES (?, ?)", row).rowcount > 0


def expire(log: Log) -> None:
    """Drops each version that was replaced or deleted before the last `KEEP_DAYS` days of use.

    Days are counted, and no time is subtracted from another. So a wrong reading of the clock is
    worth one day, however far off it is.
    """
    recent = log.database.execute(
        "SELECT day, last_change FROM days WHERE day <= ? ORDER BY day DESC LIMIT ?",
        (time.time_ns() // _DAY_NANOSECONDS, _DAYS_TO_SEE),
    ).fetchall()
    if len(recent) < _DAYS_TO_SEE:
        return
    horizon = min(last_change for _, last_change in recent)
    log.database.execute("DELETE FROM days WHERE day < ?", (min(day for day, _ in recent),))
    # A change is spent once it is a delete itself, or a later one has replaced its text.
    spent: dict[int, list[int]] = {}
    for note, change in log.database.execute(
        "SELECT note, id FROM changes WHERE id <= ?1 AND (rev IS NULL OR id NOT IN "
        "(SELECT max(id) FROM changes WHERE id <= ?1 GROUP BY note))",
        (horizon,),
    ):
        spent.setdefault(note, []).append(change)
    for note, changes in spent.items():
        log.drop(note, changes)


def purge(log: Log, note: int) -> None:
    """The note is out of sight from the first step on. `finish_purges` can resume the rest."""
    log.database.execute("UPDATE notes SET name_key = ? WHERE id = ?", (BEING_PURGED, note))
    finish_purges(log)


def finish_purges(log: Log) -> None:
    if not (notes := being_purged(log)):
        return
    for note in notes:
        for statement in _ERASE_SOME:
            _erase_rows(log, statement, note)
    private_texts.remove_unused(log.folder, log.database)
    try:
        # SQLite zeroes what it deletes, but not the copies that it left when it moved a row.
        log.database.execute("VACUUM")
        wipe_journal(log.folder)
        # This comes last, since an interrupted purge is found again by these rows.
        log.database.execute("DELETE FROM notes WHERE name_key = ?", (BEING_PURGED,))
    except sqlite3.Error as error:
        if not is_full(error):  # Upkeep tries again once there is room.
            raise
        wipe_journal(log.folder)


def being_purged(log: Log) -> list[int]:
    rows = log.database.execute("SELECT id FROM notes WHERE name_key = ?", (BEING_PURGED,))
    return [note for (note,) in rows]


def _erase_rows(log: Log, statement: str, note: int) -> None:
    """On a full disk, it takes steps so small that the journal's reserved space holds each."""
    rows = _ROWS_AT_ONCE
    while True:
        try:
            with transaction(log.database):
                erased = log.database.execute(statement, (note, rows)).rowcount
        except sqlite3.Error as error:
            if not is_full(error) or rows == 1:
                raise
            rows //= _FEWER_ROWS_FACTOR
            continue
        if erased < rows:
            return
        rows = min(rows * _FEWER_ROWS_FACTOR, _ROWS_AT_ONCE)
