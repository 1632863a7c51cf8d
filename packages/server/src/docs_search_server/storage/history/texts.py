"""Stores each version of a note as a list of compressed pieces, which its versions share.

A text is cut where its content says, so an edit changes only the pieces that it touches. No version
depends on another: reading one costs its own size, and any one can be dropped. Pieces belong to one
note, so a purge need not ask who else uses them.
"""

import hashlib
import json
import sqlite3
import zlib

from ...models import MAX_NOTE_BYTES
from . import private_texts
from .database import damaged
from .folder import HistoryFolder

# A file in uploads/ can be larger than a note may be, and is still kept when it is replaced.
MAX_TEXT_BYTES = 10 * MAX_NOTE_BYTES
_USUAL_PIECE_BYTES = 4096  # FastCDC aims at this, and its pieces come to about 5 KB on average.
_DIGEST_BYTES = 16


def store(
    database: sqlite3.Connection,
    folder: HistoryFolder,
    note: int,
    change: int,
    data: bytes,
    mode: int,
) -> None:
    if private_texts.is_private(folder, mode):
        private_texts.store(folder, change, data, mode)
        listed = private_texts.MARK
    else:
        listed = json.dumps(_stored_pieces(database, note, data), separators=(",", ":"))
    database.execute("INSERT INTO texts VALUES (?, ?)", (change, listed))


def _stored_pieces(database: sqlite3.Connection, note: int, data: bytes) -> list[int]:
    from pyfastcdc import FastCDC  # Readers do not need it.

    numbers = []
    for piece in FastCDC(_USUAL_PIECE_BYTES).cut_buf(data):
        digest = hashlib.sha256(piece.data).digest()[:_DIGEST_BYTES]
        find = "SELECT id FROM pieces WHERE note = ? AND digest = ?"
        if known := database.execute(find, (note, digest)).fetchone():
            numbers.append(known[0])
        else:
            packed = zlib.compress(piece.data, zlib.Z_BEST_SPEED)
            add = "INSERT INTO pieces (note, digest, data) VALUES (?, ?, ?)"
            numbers.append(database.execute(add, (note, digest, packed)).lastrowid)
    return numbers


def load(database: sqlite3.Connection, folder: HistoryFolder, change: int) -> bytes:
    data = bytearray()
    find_text = "SELECT pieces FROM texts WHERE change = ?"
    find_piece = "SELECT data FROM pieces WHERE id = ?"
    try:
        (listed,) = database.execute(find_text, (change,)).fetchone()
        if listed == private_texts.MARK:
            return private_texts.load(folder, change, MAX_TEXT_BYTES)
        for number in json.loads(listed):
            (packed,) = database.execute(find_piece, (number,)).fetchone()
            data += zlib.decompressobj().decompress(packed, MAX_TEXT_BYTES)
            if len(data) > MAX_TEXT_BYTES:
                raise damaged("a version is too large")
    except (TypeError, ValueError, OverflowError, FileNotFoundError, zlib.error):
        raise damaged("a part of a version cannot be read") from None
    return bytes(data)


def drop_unused_pieces(database: sqlite3.Connection, note: int) -> None:
    unused = {row[0] for row in database.execute("SELECT id FROM pieces WHERE note = ?", (note,))}
    in_use = "SELECT pieces FROM changes JOIN texts ON change = id WHERE note = ?"
    try:
        for (listed,) in database.execute(in_use, (note,)):
            unused.difference_update(json.loads(listed) or ())
    except (TypeError, ValueError):
        raise damaged("a version's list of pieces cannot be read") from None
    database.executemany("DELETE FROM pieces WHERE id = ?", [(number,) for number in unused])
