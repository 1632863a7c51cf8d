"""Keeps vectors on disk by their passage's content, for every process that uses the same indexes.

A *collection* is one model's vectors for one library. Everything here can be made again, so a
damaged file is thrown away. A process *claims* the passages that it is about to embed, so that no
other embeds them too.
"""

import os
import sqlite3
import time
from collections.abc import Collection, Container, Iterable, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from ..storage.settings import Settings

# How long a vector stays once no passage has it. A file's passage may come back, as when a branch
# is checked out again, but a note's past must not linger. A stored grace also tells them apart.
FILE_GRACE_SECONDS = 7 * 86400
NOTE_GRACE_SECONDS = 50
_UNUSED_COLLECTION_SECONDS = 30 * 86400
# After this long, a claim's process is taken for dead or stopped.
_CLAIM_SECONDS = 20
_BUSY_SECONDS = 10

_SCHEMA = """
CREATE TABLE IF NOT EXISTS models (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, probe BLOB, calibration BLOB
);
CREATE TABLE IF NOT EXISTS collections (
    id INTEGER PRIMARY KEY AUTOINCREMENT, model INTEGER, library BLOB, used REAL,
    UNIQUE (model, library)
);
CREATE TABLE IF NOT EXISTS vectors (
    collection INTEGER, content INTEGER, document INTEGER, grace INTEGER, unused_since REAL,
    vector BLOB, UNIQUE (collection, content)
);
CREATE TABLE IF NOT EXISTS claims (
    collection INTEGER, content INTEGER, since REAL, UNIQUE (collection, content)
);
"""


class StoredModel(NamedTuple):
    id: int
    probe: bytes
    calibration: bytes


class Wanted(NamedTuple):
    """A passage that has no vector yet."""

    content: int
    document: int
    is_note: bool


def path_of(settings: Settings) -> str:
    return os.path.join(os.path.dirname(settings.index_folder), "vectors-1.sqlite3")


def erase(settings: Settings, root: str, kept: Container[int]) -> None:
    """Overwrites every model's vectors of notes, except those of these contents. Raises OSError.

    A vector's `document` is the path that it was embedded at, which may be another note's by now.
    So the caller names the passages that stay, not the note that goes.
    """
    for path in {path_of(settings), path_of(settings._replace(db=None))}:
        if not os.path.exists(path):
            continue
        try:
            with closing(Store(path)) as store:
                store.erase(root, kept)
        except sqlite3.OperationalError as error:
            raise OSError(f"the note's vectors could not be erased ({error})") from error
        except sqlite3.DatabaseError:
            discard(path)


def discard(path: str) -> None:
    for name in (path, f"{path}-journal"):
        with suppress(FileNotFoundError):
            os.unlink(name)


class Store:
    """For one thread. Raises sqlite3's errors."""

    def __init__(self, path: str) -> None:
        # Vectors give away much of their text, so only the owner may read the file. One that exists
        # is not opened here, since closing it would drop the locks that SQLite holds on it.
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        self._db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level="IMMEDIATE")
        try:
            self._db.executescript(f"PRAGMA secure_delete = ON; {_SCHEMA}")
        except sqlite3.Error:
            self._db.close()
            raise

    def close(self) -> None:
        self._db.close()

    def models(self, name: str) -> list[StoredModel]:
        query = "SELECT id, probe, calibration FROM models WHERE name = ? ORDER BY id"
        return list(map(StoredModel._make, self._db.execute(query, [name])))

    def add_model(self, name: str, probe: bytes, calibration: bytes) -> None:
        with self._db:
            self._db.execute(
                "INSERT INTO models VALUES (NULL, ?, ?, ?)", [name, probe, calibration]
            )

    def collection(self, model: int, root: str) -> int:
        key = [model, _library(root)]
        with self._db:
            self._db.execute(
                "INSERT OR IGNORE INTO collections VALUES (NULL, ?, ?, ?)", [*key, time.time()]
            )
            query = "SELECT id FROM collections WHERE model = ? AND library = ?"
            return int(self._db.execute(query, key).fetchone()[0])

    def load(self, collection: int, contents: Collection[int]) -> dict[int, bytes]:
        marks = ",".join("?" * len(contents))
        query = f"SELECT content, vector FROM vectors WHERE collection = ? AND content IN ({marks})"
        return dict(self._db.execute(query, [collection, *contents]))

    def claim(self, collection: int, wanted: Iterable[Wanted]) -> list[Wanted]:
        """Those that no other process is embedding or has embedded, and that are now ours to do."""
        now = time.time()
        query = """
            INSERT OR IGNORE INTO claims SELECT :collection, :content, :now WHERE NOT EXISTS
            (SELECT 1 FROM vectors WHERE collection = :collection AND content = :content)
        """
        with self._db:
            self._db.execute("DELETE FROM claims WHERE abs(since - ?) > ?", [now, _CLAIM_SECONDS])
            shared = {"collection": collection, "now": now}
            return [
                each
                for each in wanted
                if self._db.execute(query, {**shared, "content": each.content}).rowcount
            ]

    def release(self, collection: int, claimed: Iterable[Wanted]) -> None:
        with self._db:
            self._db.executemany(
                "DELETE FROM claims WHERE collection = ? AND content = ?",
                [(collection, each.content) for each in claimed],
            )

    def save(self, collection: int, wanted: Sequence[Wanted], vectors: Iterable[bytes]) -> None:
        rows = [
            (collection, each.content, each.document, _grace(each), vector)
            for each, vector in zip(wanted, vectors, strict=True)
        ]
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?, ?, NULL, ?)", rows)

    def sweep(self, collection: int, in_use: Container[int]) -> int:
        """Removes the vectors that no passage has had for a while.

        Returns how many of notes' vectors are still waiting for that.
        """
        now = time.time()
        marks: list[tuple[float | None, int]] = []
        expired, waiting = [], 0
        query = "SELECT rowid, content, unused_since, grace FROM vectors WHERE collection = ?"
        for row, content, since, grace in self._db.execute(query, [collection]):
            if content in in_use:
                if since is not None:
                    marks.append((None, row))
            elif since is not None and abs(now - since) >= grace:
                expired.append((row,))
            else:
                marks.append((now if since is None else since, row))
                waiting += int(grace < FILE_GRACE_SECONDS)
        with self._db:
            self._db.executemany("UPDATE vectors SET unused_since = ? WHERE rowid = ?", marks)
            self._db.executemany("DELETE FROM vectors WHERE rowid = ?", expired)
            self._db.execute("UPDATE collections SET used = ? WHERE id = ?", [now, collection])
        return waiting

    def drop_unused_collections(self) -> None:
        """Removes the vectors of each collection that no process has swept for a month."""
        unused = "SELECT id FROM collections WHERE used < ?"
        cutoff = [time.time() - _UNUSED_COLLECTION_SECONDS]
        with self._db:
            self._db.execute(f"DELETE FROM vectors WHERE collection IN ({unused})", cutoff)

    def erase(self, root: str, kept: Container[int]) -> None:
        query = """
            SELECT rowid, content FROM vectors WHERE grace < ?
            AND collection IN (SELECT id FROM collections WHERE library = ?)
        """
        rows = self._db.execute(query, [FILE_GRACE_SECONDS, _library(root)]).fetchall()
        with self._db:
            gone = [(row,) for row, content in rows if content not in kept]
            self._db.executemany("DELETE FROM vectors WHERE rowid = ?", gone)


def _library(root: str) -> bytes:
    return os.fsencode(os.path.realpath(root))


def _grace(passage: Wanted) -> int:
    return NOTE_GRACE_SECONDS if passage.is_note else FILE_GRACE_SECONDS
