"""The indexes in memory that hold the rows of recent changes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from ..models import DocumentId
from . import labels
from .catalog import Outcome
from .changes import FileChange, Progress, size_of
from .describing import Rows, describe_all
from .engine import Searcher, Segments, packed_terms
from .records import Entry
from .vocabulary import FIELDS, Vocabulary
from .writing import write_rows


class Layer(NamedTuple):
    """An index in memory, as of one commit."""

    segments: Segments  # the same for all its commits
    searcher: Searcher
    documents: frozenset[DocumentId]  # those with rows in it, current or not
    terms: Mapping[str, bytes]  # by field, packed


class Laid(NamedTuple):
    layer: Layer
    outcomes: Mapping[DocumentId, Outcome]


def own_layer(changes: Sequence[FileChange], progress: Progress | None) -> Laid:
    """For a large change that cannot be saved now. It delays no other change."""
    segments = Segments.create(None)
    described = describe_all(changes, with_terms=False, progress=progress)
    with closing(segments.writer(size_of(changes))) as writer, closing(described):
        outcomes = write_rows(writer, described).outcomes
        writer.commit()
    searcher = segments.searcher()
    return Laid(Layer(segments, searcher, _with_rows(outcomes), packed_terms(searcher)), outcomes)


class SharedLayer:
    """Takes all small changes, so that a search has only one more index to ask.

    It is for one thread at a time, and of no further use once it has failed.
    """

    def __init__(self) -> None:
        self.segments = Segments.create(None)
        self.documents: frozenset[DocumentId] = frozenset()
        self._writer = self.segments.writer()
        self._terms: dict[str, set[str]] = {field: set() for field in FIELDS}
        self._packed = dict.fromkeys(FIELDS, b"")

    def commit(
        self, described: Iterable[tuple[FileChange, Rows]], *, keep: Collection[DocumentId]
    ) -> Laid:
        """Removes every document but those to `keep`, and adds these."""
        for document in self.documents.difference(keep):
            self._writer.remove(labels.key(*document))
        written = write_rows(self._writer, described)
        self._writer.commit()
        self.documents = _with_rows(written.outcomes).union(keep)
        if not keep:
            self._terms = {field: set() for field in FIELDS}
            self._packed = dict.fromkeys(FIELDS, b"")
        for field, used in written.terms.items():
            self._packed[field] += Vocabulary.pack(used - self._terms[field])
            self._terms[field] |= used
        layer = Layer(self.segments, self.segments.searcher(), self.documents, dict(self._packed))
        return Laid(layer, written.outcomes)

    @property
    def term_bytes(self) -> int:
        """This only grows for as long as some document is kept."""
        return sum(map(len, self._packed.values()))

    def close(self) -> None:
        self._writer.close()


def _with_rows(outcomes: Mapping[DocumentId, Outcome]) -> frozenset[DocumentId]:
    return frozenset(each for each, outcome in outcomes.items() if isinstance(outcome, Entry))
