"""One workspace's vectors in memory, kept in step with the index."""

import heapq
from collections.abc import Collection, Container, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ..index import labels
from ..index.records import Entry
from ..index.snapshot import Snapshot
from ..models import UPLOADS
from .contents import contents_of
from .matrix import Columns, Part, Rows
from .store import Wanted

_DOCUMENTS_PER_QUERY = 500
_SPARE_SHARE = 0.25  # The matrix grows by this much more than it must, so it is seldom copied.


class Turn(NamedTuple):
    """A document's place in the queue. Notes come first, and then the most recently changed."""

    is_file: bool  # It is False for a note.
    age: int  # The time of the last change, negated.
    document: int


class _Document(NamedTuple):
    turn: Turn
    rows: Rows  # The matrix's row for each of its passages.


class Table:
    """Passages with the same content share a row. Every caller holds `Meaning.lock`."""

    def __init__(self, workspace: str) -> None:
        self.generation = -1  # The snapshot's, as last followed.
        self.queue: list[Turn] = []  # A heap of the documents that may lack vectors.
        self._workspace = workspace
        self._columns = Columns.empty(0, 0)
        self._row_of: dict[int, int] = {}  # By content.
        self._free_rows: list[int] = []
        self._size = 0  # Rows from here on have never been used.
        self._checksums: dict[str, int] = {}  # By path.
        self._documents: dict[int, _Document] = {}  # By the index's number for each.

    def contents(self) -> set[int]:
        return set(self._row_of)

    def follow(self, snapshot: Snapshot) -> bool:
        """Takes in the snapshot's changes, and says whether there were any."""
        generation = snapshot.generation(self._workspace)
        if generation == self.generation:
            return False
        entries = snapshot.entries(self._workspace)
        paths = snapshot.changed_since(self._workspace, self.generation)
        if paths is None or self.generation < 0:
            paths = {*entries, *self._checksums}
        changed = [
            path
            for path in paths
            if self._checksums.get(path) != (entries[path].checksum if path in entries else None)
        ]
        for start in range(0, len(changed), _DOCUMENTS_PER_QUERY):
            self._replace(snapshot, entries, changed[start : start + _DOCUMENTS_PER_QUERY])
        self.generation = generation
        return True

    def forget_vectors(self, dimensions: int) -> None:
        """Keeps the passages, and queues them all for a model with vectors of this length."""
        old = self._columns
        empty = Columns.empty(len(old.uses), dimensions)
        self._columns = empty._replace(contents=old.contents, uses=old.uses)
        self.queue_everything()

    def queue_everything(self) -> None:
        self.queue = sorted(each.turn for each in self._documents.values())

    def take_wanted(self, most: int, skip: Container[int]) -> list[Wanted]:
        """The next passages that lack vectors. The caller must embed them, or queue them again."""
        wanted: dict[int, Wanted] = {}
        columns = self._columns
        while self.queue and len(wanted) < most:
            turn = heapq.heappop(self.queue)
            if turn.document in self._documents:
                rows = self._documents[turn.document].rows
                for content in columns.contents[rows[~columns.is_embedded[rows]]].tolist():
                    if content in skip:
                        continue
                    wanted.setdefault(content, Wanted(content, turn.document, not turn.is_file))
                    if len(wanted) == most:
                        heapq.heappush(self.queue, turn)
                        break
        return list(wanted.values())

    def queue_again(self, wanted: Iterable[Wanted]) -> None:
        for document in {each.document for each in wanted} & self._documents.keys():
            heapq.heappush(self.queue, self._documents[document].turn)

    def put(self, vectors: Mapping[int, bytes]) -> None:
        """`vectors` is by content. A passage that has gone meanwhile is passed over."""
        known = [content for content in vectors if content in self._row_of]
        if not known:
            return
        rows = [self._row_of[content] for content in known]
        joined = b"".join(vectors[content] for content in known)
        matrix = np.frombuffer(joined, np.int8).reshape(len(rows), -1)
        lengths = np.linalg.norm(matrix, axis=1)
        self._columns.vectors[rows] = matrix
        self._columns.scales[rows] = 1 / np.where(lengths, lengths, np.inf)
        self._columns.is_embedded[rows] = True

    def part(self, documents: Collection[int] | None = None) -> Part:
        """The rows of these documents, or all rows."""
        if documents is None:
            return Part(self._columns, slice(self._size))
        chosen = np.zeros(self._size, np.bool_)
        if own := [self._documents[each].rows for each in documents if each in self._documents]:
            chosen[np.concatenate(own)] = True
        return Part(self._columns, np.flatnonzero(chosen))

    def _replace(self, snapshot: Snapshot, entries: Mapping[str, Entry], paths: list[str]) -> None:
        numbers = {path: labels.number(labels.key(self._workspace, path)) for path in paths}
        contents = contents_of(snapshot, numbers.values())
        old = [self._documents.pop(n).rows for n in numbers.values() if n in self._documents]
        self._make_room(sum(map(len, contents.values())))
        for path, number in numbers.items():
            if path not in entries:
                del self._checksums[path]
                continue
            self._checksums[path] = entries[path].checksum
            turn = Turn(not path.startswith(f"{UPLOADS}/"), -entries[path].stamp.modified, number)
            rows = np.array([self._row_for(content) for content in contents[number]], np.intp)
            np.add.at(self._columns.uses, rows, 1)
            self._documents[number] = _Document(turn, rows)
            heapq.heappush(self.queue, turn)
        # The old rows go last, so that a passage that is still there keeps its vector.
        if old:
            self._release(np.concatenate(old))

    def _row_for(self, content: int) -> int:
        if content not in self._row_of:
            row = self._free_rows.pop() if self._free_rows else self._size
            self._size = max(self._size, row + 1)
            self._row_of[content], self._columns.contents[row] = row, content
        return self._row_of[content]

    def _release(self, rows: Rows) -> None:
        columns = self._columns
        np.subtract.at(columns.uses, rows, 1)
        for row in np.unique(rows[columns.uses[rows] == 0]).tolist():
            del self._row_of[int(columns.contents[row])]
            columns.is_embedded[row], columns.scales[row], columns.vectors[row] = False, 0, 0
            self._free_rows.append(row)

    def _make_room(self, added: int) -> None:
        old, needed = self._columns, self._size + added
        if needed > len(old.uses):
            self._columns = old.grown(int(needed * (1 + _SPARE_SHARE)), self._size)
