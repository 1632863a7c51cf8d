"""Turns search by meaning on for a library. While it is off, none of its packages is imported."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from ..index import labels
from ..index.engine import DamagedIndex
from ..index.indexer import Indexer
from ..index.snapshot import Snapshot
from ..models import UPLOADS, MeaningStats, Scope
from ..storage.settings import Settings
from ..storage.tree import DocumentTree
from ..storage.workspaces import Workspaces

if TYPE_CHECKING:
    from ..meaning.options import MeaningOptions


class MeaningSearch:
    """The vectors, and the thread that makes them."""

    def __init__(
        self,
        options: "MeaningOptions",
        settings: Settings,
        indexer: Indexer,
        workspaces: Workspaces,
    ) -> None:
        from ..meaning import service, store, worker

        self.vectors = service.Meaning(options, lambda: indexer.latest)
        self._worker = worker.Worker(
            self.vectors,
            store.path_of(settings),
            root_of=lambda workspace: workspaces.one(Scope(workspace)).root,
            prepare=lambda: indexer.refresh([workspaces.one(Scope())]),
        )

    def stats(self, trees: Iterable[DocumentTree]) -> MeaningStats:
        return self.vectors.stats([tree.name for tree in trees])

    def close(self) -> None:
        self._worker.close()


def erase_vectors(settings: Settings, tree: DocumentTree, path: str, snapshot: Snapshot) -> None:
    """For a purge of `path`. An earlier run may have made vectors, although this one does not."""
    from ..meaning import store
    from ..meaning.contents import contents_of

    paths = snapshot.entries(tree.name)
    other_notes = (each for each in paths if each.startswith(f"{UPLOADS}/") and each != path)
    documents = [labels.number(labels.key(tree.name, each)) for each in other_notes]
    kept: set[int] = set()
    with suppress(DamagedIndex):  # Then every note's vectors go, and are made again.
        kept.update(*contents_of(snapshot, documents).values())
    store.erase(settings, tree.root, kept)
