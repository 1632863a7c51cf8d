"""Fills the tables with one model's vectors: from the store, or else from the model."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable

from ..index import queries
from ..index.records import PassageRecord
from .model import Model
from .service import Meaning, total_coverage
from .store import Store, Wanted

_BATCH = 32  # Far below OpenAI's limit of 2,048 texts. A server with a lower one gets halves.
_REVISIT_SECONDS = 1  # How soon to look again for the vectors that another process is making.
_REPORT_SECONDS = 15
# A sweep removes unused vectors from the store. One marks a note's, and the next removes them,
# as long as this exceeds `store.NOTE_GRACE_SECONDS`.
_SWEEP_SECONDS = 60
_UNCHANGED_SWEEP_SECONDS = 3600

_log = logging.getLogger(__name__)


class _Interval:
    def __init__(self, seconds: float, *, is_due: bool = False) -> None:
        self._seconds = seconds
        self._due = time.monotonic() + (0 if is_due else seconds)

    def has_passed(self) -> bool:
        if time.monotonic() < self._due:
            return False
        self._due = time.monotonic() + self._seconds
        return True


class Filler:
    def __init__(
        self, meaning: Meaning, model: Model, store: Store, root_of: Callable[[str], str]
    ) -> None:
        self._meaning, self._model, self._store, self._root_of = meaning, model, store, root_of
        # Each of these is by workspace.
        self._collections: dict[str, int] = {}
        self._left_to_others: defaultdict[str, dict[int, Wanted]] = defaultdict(dict)
        self._settled: dict[str, int] = {}  # The generation at which a sweep left nothing to do.
        self._revisit = _Interval(_REVISIT_SECONDS)
        self._report = _Interval(_REPORT_SECONDS)
        self._sweep = _Interval(_SWEEP_SECONDS, is_due=True)
        self._sweep_all = _Interval(_UNCHANGED_SWEEP_SECONDS, is_due=True)
        self._has_reported = False  # Whether the log tells of work that it has yet to call done.

    def step(self) -> bool:
        """Does one batch, and says whether there was one to do."""
        meaning, tables = self._meaning, self._meaning.tables
        with meaning.lock:
            meaning.followed({*meaning.latest().workspaces, *tables})
            if self._revisit.has_passed():
                # The others have finished these by now, or have died and left them to us.
                for name, left in self._left_to_others.items():
                    tables[name].queue_again(left.values())
                self._left_to_others.clear()
            turns = {table.queue[0]: name for name, table in tables.items() if table.queue}
        if turns:
            self._fill(turns[min(turns)])
        is_done = not turns and not any(self._left_to_others.values())
        if self._report.has_passed() or (self._has_reported and is_done):
            self._log_progress()
        if self._sweep.has_passed():
            self._sweep_store()
        return bool(turns)

    def _fill(self, workspace: str) -> None:
        lock, left = self._meaning.lock, self._left_to_others[workspace]
        with lock:
            table = self._meaning.tables[workspace]
            wanted = table.take_wanted(_BATCH, skip=left)
        if not wanted:
            return
        collection = self._collection(workspace)
        vectors = self._store.load(collection, [each.content for each in wanted])
        if missing := [each for each in wanted if each.content not in vectors]:
            claimed = self._store.claim(collection, missing)
            try:
                vectors |= self._embedded(collection, claimed)
            finally:
                self._store.release(collection, claimed)
        left.update({each.content: each for each in wanted if each.content not in vectors})
        with lock:
            table.put(vectors)

    def _embedded(self, collection: int, claimed: list[Wanted]) -> dict[int, bytes]:
        texts = {each: text for each in claimed if (text := self._text_of(each))}
        if not texts:
            return {}
        vectors = [vector.tobytes() for vector in self._model.passages(list(texts.values()))]
        self._store.save(collection, list(texts), vectors)
        return {each.content: vector for each, vector in zip(texts, vectors, strict=True)}

    def _text_of(self, passage: Wanted) -> str:
        """Empty if the passage has left the index since it was queued."""
        reader = self._meaning.latest().reader
        rows = reader.some(queries.any_value("content", [passage.content]), 1)
        return PassageRecord.load(reader.record(rows[0])).content if rows else ""

    def _collection(self, workspace: str) -> int:
        if workspace not in self._collections:
            root = self._root_of(workspace)
            self._collections[workspace] = self._store.collection(self._model.id, root)
        return self._collections[workspace]

    def _log_progress(self) -> None:
        with self._meaning.lock:
            passages, embedded = total_coverage(t.part() for t in self._meaning.tables.values())
        if embedded < passages or self._has_reported:
            _log.info("Embedded %s of %s passages.", f"{embedded:,}", f"{passages:,}")
        self._has_reported = embedded < passages

    def _sweep_store(self) -> None:
        is_full_sweep = self._sweep_all.has_passed()
        with self._meaning.lock:
            due = {
                name: (table.generation, table.contents())
                for name, table in self._meaning.tables.items()
                if is_full_sweep or self._settled.get(name) != table.generation
            }
        for name, (generation, contents) in due.items():
            if not self._store.sweep(self._collection(name), contents):
                self._settled[name] = generation
        if is_full_sweep:
            self._store.drop_unused_collections()
