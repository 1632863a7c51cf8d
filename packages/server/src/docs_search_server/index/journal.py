"""A file of what each commit of the saved index changed, so that no process reads all of it.

The file is a random id and then frames, each a checksummed `Commit`. A frame that is torn or
damaged ends it. Only the holder of the save lock writes. A new format needs a new SCHEMA_VERSION.
"""

import marshal
import os
import struct
import zlib
from collections.abc import Mapping
from itertools import repeat
from typing import Any, NamedTuple

from ..models import FileStamp
from ..storage.files import open_plain, plain_file, sync_file, write_whole
from .catalog import Outcome, Refusal
from .records import MARSHAL_VERSION, Entry

_ID_BYTES = 8
_FRAME = struct.Struct("<II")  # length, checksum
# The journal is written anew once its later frames outweigh this share of the first, and the slack.
_GROWTH = 0.25
_SLACK_BYTES = 256 * 1024


class Commit(NamedTuple):
    index_name: str  # the name of the index's folder
    number: int  # tantivy's, which ties this frame to the index's files
    outcomes: Mapping[str, Mapping[str, Outcome]]  # by workspace, then path
    terms: Mapping[str, bytes]  # by field, packed
    # Whether it lists all that the index holds. If not, it lists what changed, and the new terms.
    complete: bool


class Position(NamedTuple):
    """How far a journal has been read."""

    journal_id: bytes = b""
    offset: int = 0
    first_end: int = 0  # where the first frame ends
    index_name: str = ""  # of the last commit, as is the number
    number: int = -1

    @property
    def overgrown(self) -> bool:
        return self.offset - self.first_end > _GROWTH * self.first_end + _SLACK_BYTES


class Tail(NamedTuple):
    commits: list[Commit]
    end: Position


def read(path: str, after: Position) -> Tail | None:
    """The commits after a position, or all if the file is a new one. None if it names no index."""
    if not plain_file(path):
        return None
    try:
        with open(path, "rb", opener=open_plain) as file:
            journal_id = file.read(_ID_BYTES)
            position = after if journal_id == after.journal_id else Position(journal_id, _ID_BYTES)
            file.seek(position.offset)
            rest = memoryview(file.read())
    except FileNotFoundError:
        return None
    commits = []
    while len(rest) >= _FRAME.size:
        length, checksum = _FRAME.unpack_from(rest)
        payload, rest = rest[_FRAME.size : _FRAME.size + length], rest[_FRAME.size + length :]
        if not payload or zlib.crc32(payload) != checksum:
            break
        try:
            commits.append(commit := _decoded(payload))
        except (ValueError, TypeError, EOFError):
            break
        end = position.offset + _FRAME.size + length
        position = Position(
            journal_id, end, position.first_end or end, commit.index_name, commit.number
        )
    return Tail(commits, position) if position.index_name else None


def append(path: str, at: Position, commit: Commit) -> None:
    with open(path, "r+b", opener=open_plain) as file:
        if file.read(_ID_BYTES) != at.journal_id:
            raise FileNotFoundError("the journal was replaced during a save")
        file.seek(at.offset)
        file.write(_frame(commit))
        file.flush()
        sync_file(file.fileno())


def replace(path: str, everything: Commit) -> None:
    try:
        write_whole(path, [os.urandom(_ID_BYTES), _frame(everything)], 0o600)
    except PermissionError:
        # Windows cannot replace a file that another program holds open, but can add to it.
        if not (tail := read(path, Position())):
            raise
        append(path, tail.end, everything)


def mentions(data: bytes, workspace: str) -> bool:
    """Whether the index of a journal, of any version, may ever have held this workspace."""
    # The first byte is marshal's type, which depends on how the string was made.
    return marshal.dumps(workspace, MARSHAL_VERSION)[1:] in data


def _frame(commit: Commit) -> bytes:
    outcomes = {workspace: _packed(by_path) for workspace, by_path in commit.outcomes.items()}
    plain = commit.index_name, commit.number, outcomes, dict(commit.terms), commit.complete
    payload = marshal.dumps(plain, MARSHAL_VERSION)
    return _FRAME.pack(len(payload), zlib.crc32(payload)) + payload


def _decoded(payload: memoryview) -> Commit:
    index_name, number, packed, terms, complete = marshal.loads(payload)
    outcomes = {workspace: _unpacked(*each) for workspace, each in packed.items()}
    return Commit(index_name, number, outcomes, terms, complete)


def _packed(outcomes: Mapping[str, Outcome]) -> tuple[Any, ...]:
    """marshal takes no named tuples. Entries go by column, from which they are rebuilt fastest."""
    entries = {path: each for path, each in outcomes.items() if isinstance(each, Entry)}
    stamps, *columns = zip(*entries.values(), strict=True) if entries else [()]
    others = {
        path: (tuple(each.stamp), each.reason, each.lasting) if each else None
        for path, each in outcomes.items()
        if not isinstance(each, Entry)
    }
    return list(entries), list(map(tuple, stamps)), columns, others


def _unpacked(paths: Any, stamps: Any, columns: Any, others: Any) -> dict[str, Outcome]:
    """Every start waits for this, so it avoids the constructors, which are written in Python."""
    rows = zip(map(tuple.__new__, repeat(FileStamp), stamps), *columns, strict=True)
    outcomes: dict[str, Any] = dict(
        zip(paths, map(tuple.__new__, repeat(Entry), rows), strict=True)
    )
    for path, refusal in others.items():
        outcomes[path] = refusal and Refusal(FileStamp(*refusal[0]), *refusal[1:])
    return outcomes
