"""The index as the rest of the library uses it: up to date, and only for a caller's own trees."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ..errors import DocsSearchError
from ..index.engine import DamagedIndex
from ..index.indexer import Indexer
from ..index.records import Details
from ..index.snapshot import Snapshot
from ..models import FileStamp, Scope
from ..search import lookup
from ..storage.tree import DocumentTree
from ..storage.workspaces import Workspaces

if TYPE_CHECKING:  # A search needs neither, so each is imported where it is used.
    from .inventory import Inventory
    from .links import Attachments, Linker

_Answer = TypeVar("_Answer")


class Fresh(NamedTuple):
    """The libraries that a request is about, and an index that has their latest changes."""

    snapshot: Snapshot
    trees: dict[str, DocumentTree]  # by workspace


class Catalogs:
    def __init__(self, workspaces: Workspaces, indexer: Indexer) -> None:
        self._workspaces, self._indexer = workspaces, indexer
        # By workspace, and only for those that exist.
        self._inventories: dict[str, Inventory] = {}
        self._attachments: dict[str, Attachments] = {}

    def trees(self, scope: Scope) -> list[DocumentTree]:
        return self._workspaces.to_read(scope, self._indexer.latest.workspaces)

    def fresh(self, scope: Scope) -> Fresh:
        trees = self.trees(scope)
        return Fresh(self._indexer.refresh(trees), {tree.name: tree for tree in trees})

    def consult(self, scope: Scope, ask: Callable[[Fresh], _Answer]) -> _Answer:
        """If `ask` meets damage in the index, that is built anew, and asked once more."""
        fresh = self.fresh(scope)
        try:
            return ask(fresh)
        except DamagedIndex as cause:
            self._indexer.mark_corrupt(fresh.snapshot, cause)
            return ask(self.fresh(scope))

    def inventories(self, fresh: Fresh) -> dict[str, "Inventory"]:
        """By workspace. Each is brought up to the snapshot, or is already past it."""
        from .inventory import Inventory

        found, snapshot = {}, fresh.snapshot
        for name in fresh.trees:
            if name not in self._inventories:
                self._inventories[name] = Inventory(name)
            inventory = found[name] = self._inventories[name]
            if inventory.generation < (generation := snapshot.generation(name)):
                changed = snapshot.changed_since(name, inventory.generation)
                inventory.follow(generation, snapshot.entries(name), changed)
        return found

    def linker(self, scope: Scope) -> "Linker":
        """Follows links in the scope's own library."""
        from .inventory import Inventory
        from .links import Attachments, Linker

        tree, scope = self._workspaces.one(scope), scope._replace(also=())
        inventory = self.inventories(self.fresh(scope)).get(tree.name)

        def citing(keys: set[str]) -> list[Details]:
            return self.consult(scope, lambda now: lookup.linking_to(now.snapshot, tree.name, keys))

        if inventory is None:  # The workspace does not exist, so nothing of it is remembered.
            return Linker(Inventory(tree.name), Attachments(tree), citing)
        return Linker(inventory, self._attachments.setdefault(tree.name, Attachments(tree)), citing)

    def details_at_hand(self, tree: DocumentTree, path: str, stamp: FileStamp) -> Details | None:
        """What the loaded index has for this very file. It neither waits nor indexes."""
        snapshot = self._indexer.latest
        if (entry := snapshot.entries(tree.name).get(path)) and entry.stamp == stamp:
            with suppress(DamagedIndex):  # The next search has it repaired.
                return lookup.details_of(snapshot.reader, tree.name, path)
        return None

    def paths(self, scope: Scope, tree: DocumentTree) -> list[str]:
        """Every document of a tree, for a hint. If indexing fails, as it was last known."""
        with suppress(DocsSearchError, OSError, DamagedIndex):
            self.fresh(scope)
        return list(self._indexer.latest.entries(tree.name))

    def count(self, tree: DocumentTree) -> int:
        return len(self._indexer.latest.entries(tree.name))

    def skipped(self, tree: DocumentTree) -> dict[str, str]:
        return self._indexer.skipped(tree.name)

    def rebuild(self, scope: Scope) -> int:
        self.trees(scope)  # A scope that is refused must not cost anyone the index.
        self._indexer.start_again()
        snapshot, trees = self.fresh(scope)
        return snapshot.size(trees)
