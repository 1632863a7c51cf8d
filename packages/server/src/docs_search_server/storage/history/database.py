"""Opens the SQLite file that holds the log.

It uses a rollback journal, since a write-ahead log does not work on network mounts and makes
readers write. The journal stays between writes, and so holds the disk space that a purge needs.

Never open the log's file except through SQLite: on POSIX, closing it would drop the locks of every
connection in this process.
"""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import quote

from ...errors import DocsSearchError
from ..files import open_plain, sync_file
from .folder import HISTORY_FOLDER, JOURNAL, LOCK_SECONDS, LOG, HistoryFolder, in_the_way

FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"DocS")
_JOURNAL_BYTES = 128 * 1024  # the space that stays reserved for a purge
# A journal ends in these bytes if it names a further file, which SQLite calls a super-journal.
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
# Readers wait once a transaction outgrows the cache, so it has room for a note's old and new text.
_CACHE_KIB = 32 * 1024

_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, name_key TEXT NOT NULL, last_change INTEGER NOT NULL);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, note INTEGER NOT NULL, time INTEGER NOT NULL,
    action TEXT NOT NULL, path TEXT NOT NULL, moved_from TEXT, author TEXT NOT NULL,
    agent TEXT NOT NULL, rev TEXT, previous_rev TEXT, size INTEGER NOT NULL,
    modified INTEGER NOT NULL, mode INTEGER NOT NULL, added INTEGER NOT NULL,
    removed INTEGER NOT NULL);
CREATE TABLE texts (change INTEGER PRIMARY KEY, pieces TEXT NOT NULL);
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY, note INTEGER NOT NULL, digest BLOB NOT NULL, data BLOB NOT NULL);
CREATE TABLE days (day INTEGER PRIMARY KEY, last_change INTEGER NOT NULL);
CREATE INDEX notes_by_name ON notes (name_key);
CREATE INDEX changes_by_note ON changes (note);
CREATE INDEX changes_by_path ON changes (path, time, author, note);
CREATE INDEX changes_by_time ON changes (time, path, note);
CREATE INDEX changes_by_author ON changes (author COLLATE NOCASE, time, path, note);
CREATE INDEX pieces_by_digest ON pieces (note, digest);
COMMIT;
"""


@contextmanager
def reading(folder: HistoryFolder, seconds: float = LOCK_SECONDS) -> Iterator[sqlite3.Connection]:
    """One unchanging view, which writes nothing. Where there is no log, it is of an empty one."""
    if has_log(folder):
        with _connected(folder, "ro", seconds) as database:
            database.execute("BEGIN")
            if _has_tables(database):
                yield database
                return
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.executescript(_SCHEMA)
        yield empty


@contextmanager
def writing(folder: HistoryFolder) -> Iterator[sqlite3.Connection]:
    """Makes the log if there is none. The caller holds the folder's lock."""
    folder.ensure(LOG)
    _check_journal(folder)
    with _connected(folder, "rw", LOCK_SECONDS) as database:
        with transaction(database):  # Each statement alone would lock the file and check it anew.
            is_new = not _has_tables(database)
        if is_new:
            database.executescript(_SCHEMA)
        _reserve_journal(folder)
        database.executescript(
            f"""PRAGMA journal_mode = PERSIST; PRAGMA journal_size_limit = {_JOURNAL_BYTES};
            PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
            PRAGMA cache_size = -{_CACHE_KIB};"""
        )
        yield database


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN")
    with database:  # This commits, or after an error rolls back.
        yield


def has_log(folder: HistoryFolder) -> bool:
    """Raises if a link is in the place of the log or its journal."""
    if not folder.exists() or not folder.holds(LOG):
        return False
    folder.holds(JOURNAL)
    return os.path.getsize(folder.file(LOG)) > 0


def wipe_journal(folder: HistoryFolder) -> None:
    """Between transactions, the journal still holds old pages of the log."""
    with open(folder.ensure(JOURNAL), "r+b", opener=open_plain) as journal:
        journal.write(bytes(os.fstat(journal.fileno()).st_size))
        journal.flush()
        sync_file(journal.fileno())


def is_full(error: sqlite3.Error) -> bool:
    return _code(error) == sqlite3.SQLITE_FULL


def damaged(cause: str) -> DocsSearchError:
    detail = (
        f"The history in {HISTORY_FOLDER}/{LOG} is damaged: {cause}. Put back a backup of it, or "
        "move it away to start a new history. The notes themselves are not in it."
    )
    return DocsSearchError("storage_error", detail)


@contextmanager
def _connected(folder: HistoryFolder, mode: str, seconds: float) -> Iterator[sqlite3.Connection]:
    address = f"file:{quote(os.fsencode(folder.file(LOG)), safe='')}?mode={mode}"
    try:
        with closing(sqlite3.connect(address, seconds, isolation_level=None, uri=True)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            yield database
    except sqlite3.Error as error:
        raise _explained(error) from error
    except UnicodeEncodeError:
        raise DocsSearchError("bad_parameter", "A name or a rev is not UTF-8 text.") from None


def _has_tables(database: sqlite3.Connection) -> bool:
    """Raises unless the file is empty or a log of ours. A trigger or a view could run for ever."""
    kinds = {kind for (kind,) in database.execute("SELECT type FROM sqlite_master")}
    if not kinds:
        return False
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if application == _APPLICATION_ID and version > FORMAT:
        detail = "A newer docs-search has written this library's history. Upgrade this one."
        raise DocsSearchError("storage_error", detail)
    if (application, version) != (_APPLICATION_ID, FORMAT) or kinds - {"table", "index"}:
        raise in_the_way(f"{HISTORY_FOLDER}/{LOG}", "a database that docs-search did not make")
    return True


def _check_journal(folder: HistoryFolder) -> None:
    """A journal can end in the name of a further file, which SQLite would delete. Ours never do."""
    if folder.is_mid_transaction():
        with open(folder.file(JOURNAL), "rb", opener=open_plain) as journal:
            journal.seek(max(os.fstat(journal.fileno()).st_size - len(_JOURNAL_MAGIC), 0))
            if journal.read() == _JOURNAL_MAGIC:
                raise in_the_way(f"{HISTORY_FOLDER}/{JOURNAL}", "not the journal of our log")


def _reserve_journal(folder: HistoryFolder) -> None:
    """Made here, since SQLite would not give it the library's group."""
    path = folder.ensure(JOURNAL)
    if (missing := _JOURNAL_BYTES - os.path.getsize(path)) > 0:
        with suppress(OSError), open(path, "ab", opener=open_plain) as journal:
            journal.write(bytes(missing))


def _code(error: sqlite3.Error) -> int:
    """The primary result code, which is the low byte of the extended one."""
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)) & 0xFF


def _explained(error: sqlite3.Error) -> Exception:
    if is_full(error):
        return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return damaged(str(error))
    if _code(error) == sqlite3.SQLITE_BUSY:
        detail = "Another process is holding this library's history. Resume or end it."
    elif getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_READONLY_ROLLBACK:
        detail = "A writer was killed while it changed the history. The next write repairs that."
    else:
        detail = f"The history cannot be used: {error}. Check the library's {HISTORY_FOLDER}."
    return DocsSearchError("storage_error", detail)
