"""What searches and stats ask of the vectors. `worker.py` makes them."""

import logging
import threading
from collections.abc import Callable, Collection, Iterable

import numpy as np

from ..index.snapshot import Snapshot
from ..models import MeaningStats
from .embedder import EmbeddingError
from .matrix import Coverage, Part
from .model import Model
from .nearness import NOTHING_NEAR, Nearness
from .options import MeaningOptions
from .table import Table

# Until this share of what a search looks at is embedded, it goes by keywords alone. Otherwise the
# embedded passages would have an advantage over the rest.
_LEAST_COVERAGE = 0.98
# Only the nearest passages gain, each by its lead over the last of them.
_NEAREST = 64
# Below this nearness, a passage has nothing to do with the query.
_LEAST_NEARNESS = 0.25
# A passage must be this much nearer to the query than either of them is to gibberish.
_LEAD_OVER_NOISE = 0.05
_MAX_QUERY_CHARS = 500  # The rest of a query is not embedded.
# A large change can hold the lock for longer, and a search then goes by keywords.
_LOCK_PATIENCE_SECONDS = 0.1

_log = logging.getLogger(__name__)


class Meaning:
    """Safe across threads. Its lock is never held while a model or the store is at work."""

    def __init__(self, options: MeaningOptions, latest: Callable[[], Snapshot]) -> None:
        self.options = options
        self.latest = latest
        # It guards `tables` with all that is in them, and the replacing of `model`.
        self.lock = threading.Lock()
        self.tables: dict[str, Table] = {}  # By workspace.
        self.model: Model | None = None  # The one whose vectors the tables hold.
        self.error = ""  # While there is one, search goes by keywords.
        self.has_work = threading.Event()

    def near(
        self, query: str, workspaces: Collection[str], documents: Collection[int] | None
    ) -> Nearness:
        """The passages nearest to a query, among these documents or else all."""
        if self.error or not self.model or not self.lock.acquire(timeout=_LOCK_PATIENCE_SECONDS):
            return NOTHING_NEAR
        try:
            model = self.model
            parts = [table.part(documents) for table in self.followed(workspaces)]
        finally:
            self.lock.release()
        passages, embedded = total_coverage(parts)
        if not embedded or embedded < _LEAST_COVERAGE * passages:
            return NOTHING_NEAR
        try:
            gains = _gains(model, query[:_MAX_QUERY_CHARS], parts)
        except Exception as error:  # Whatever is wrong with the model, keywords still work.
            self.fail(error)
            self.has_work.set()
            return NOTHING_NEAR
        waiting = parts if embedded < passages else []
        return Nearness(gains, [content for part in waiting for content in part.unembedded()])

    def stats(self, workspaces: Collection[str]) -> MeaningStats:
        with self.lock:
            passages, embedded = total_coverage(each.part() for each in self.followed(workspaces))
        stats = MeaningStats(model=self.options.name, passages=passages, embedded=embedded)
        if self.error:
            stats["error"] = self.error
        return stats

    def followed(self, workspaces: Iterable[str]) -> list[Table]:
        """These workspaces' tables, up to date with the index. The caller holds the lock."""
        snapshot, tables = self.latest(), []
        for name in workspaces:
            if name not in self.tables and name in snapshot.workspaces:
                self.tables[name] = Table(name)
                self.tables[name].forget_vectors(self.model.dimensions if self.model else 0)
            if table := self.tables.get(name):
                if table.follow(snapshot):
                    self.has_work.set()
                tables.append(table)
        return tables

    def use(self, model: Model) -> None:
        """Queues every passage again, since a failure may have lost a batch that was taken."""
        with self.lock:
            is_same = self.model is not None and self.model.probe == model.probe
            for table in self.tables.values():
                if is_same:
                    table.queue_everything()
                else:
                    table.forget_vectors(model.dimensions)
            self.model = model

    def fail(self, error: Exception) -> None:
        """Only our own messages are fit for clients. The log gets the rest."""
        is_ours = isinstance(error, EmbeddingError)
        cause = (
            str(error) if is_ours else f"Embedding failed ({type(error).__name__}). See the log."
        )
        if cause != self.error:
            detail = error.__cause__ if is_ours else error
            _log.warning("Searching by keywords only. %s%s", cause, f" {detail}" if detail else "")
        self.error = cause

    def recover(self) -> None:
        if self.error:
            _log.info("Embedding works again.")
        self.error = ""


def total_coverage(parts: Iterable[Part]) -> Coverage:
    each = [part.coverage() for part in parts]
    return Coverage(sum(one.passages for one in each), sum(one.embedded for one in each))


def _gains(model: Model, query: str, parts: list[Part]) -> dict[int, float]:
    vector = model.query(query)
    found = [part.nearest(vector, _NEAREST) for part in parts]
    contents, cosines, vectors = (np.concatenate(column) for column in zip(*found, strict=True))
    nearness = model.nearness(cosines)
    last = np.sort(nearness)[-_NEAREST] if len(nearness) >= _NEAREST else 0
    gains = nearness - max(last, _LEAST_NEARNESS)
    noise = np.maximum(model.noise(vectors), model.noise(vector))
    is_match = (gains > 0) & (nearness > noise + _LEAD_OVER_NOISE)
    return dict(zip(contents[is_match].tolist(), gains[is_match].tolist(), strict=True))
