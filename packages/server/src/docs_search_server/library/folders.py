"""Documents as a tree of folders, each of which knows the totals of all that is under it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from ..index.records import Entry
from ..models import Filter
from ..storage.spelling import composed


def folder_of_prefix(prefix: str) -> str:
    """The folder that a request's `prefix` names, read as a search reads it. "" is the root."""
    folders = Filter.of(prefix=prefix).folders
    return folders[0] if folders else ""


class Totals(NamedTuple):
    documents: int
    size: int
    # Each of these two is the latest of that time in the files' stamps.
    modified: int
    changed: int
    languages: Counter[str]
    tags: Counter[str]
    statuses: Counter[str]

    @classmethod
    def of(cls, entries: Collection[Entry]) -> "Totals":
        stamps = [entry.stamp for entry in entries]
        return cls(
            len(stamps),
            sum([stamp.size for stamp in stamps]),
            max([stamp.modified for stamp in stamps], default=0),
            max([stamp.changed for stamp in stamps], default=0),
            Counter([entry.language for entry in entries if entry.language]),
            Counter([tag.lower() for entry in entries for tag in entry.tags]),
            Counter([entry.status.lower() for entry in entries if entry.status]),
        )

    @classmethod
    def sum(cls, parts: Collection["Totals"]) -> "Totals":
        return cls(
            sum(part.documents for part in parts),
            sum(part.size for part in parts),
            max((part.modified for part in parts), default=0),
            max((part.changed for part in parts), default=0),
            _added([part.languages for part in parts]),
            _added([part.tags for part in parts]),
            _added([part.statuses for part in parts]),
        )


class Folder:
    """A folder exists here only while a document is under it. The root always does."""

    def __init__(self, path: str = "") -> None:
        self.path = path
        self.documents: dict[str, Entry] = {}  # by their whole paths
        self.folders: dict[str, Folder] = {}  # by their composed names, so either spelling works
        self._totals: Totals | None = None  # None until asked for, and after a change below

    @classmethod
    def holding(cls, catalog: Mapping[str, Entry]) -> "Folder":
        by_folder: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        for path, entry in catalog.items():
            by_folder[path.rpartition("/")[0]][path] = entry
        root = cls()
        for folder, documents in by_folder.items():
            root._changing(folder)[-1].documents.update(documents)
        return root

    def find(self, path: str) -> "Folder | None":
        folder = self
        for name in _names(composed(path)):
            if name not in folder.folders:
                return None
            folder = folder.folders[name]
        return folder

    def put(self, path: str, entry: Entry) -> None:
        self._changing(path.rpartition("/")[0])[-1].documents[path] = entry

    def remove(self, path: str) -> None:
        *above, folder = self._changing(path.rpartition("/")[0])
        del folder.documents[path]
        while above and not folder.documents and not folder.folders:
            name = composed(folder.path.rpartition("/")[2])
            folder = above.pop()
            del folder.folders[name]

    def all_paths(self) -> list[str]:
        paths: list[str] = []
        for folder in self._downwards(lambda _: True):
            paths += folder.documents
        return paths

    def totals(self) -> Totals:
        # The deepest come first. A recursion would do, but folders can nest past Python's limit.
        for folder in reversed(self._downwards(lambda each: each._totals is None)):
            below = [each._totals for each in folder.folders.values() if each._totals]
            own = Totals.of(folder.documents.values())
            folder._totals = Totals.sum([own, *below]) if below else own
        assert self._totals
        return self._totals

    def _downwards(self, wanted: Callable[["Folder"], bool]) -> list["Folder"]:
        """This folder and those under it, each before its children, as far as they are wanted."""
        found = [self] if wanted(self) else []
        for folder in found:
            found.extend(filter(wanted, folder.folders.values()))
        return found

    def _changing(self, path: str) -> list["Folder"]:
        """The folders from here down to `path`, made as needed, with their totals forgotten."""
        chain = [self]
        for name in _names(path):
            above, key = chain[-1], composed(name)
            if key not in above.folders:
                above.folders[key] = Folder(f"{above.path}/{name}" if above.path else name)
            chain.append(above.folders[key])
        for folder in chain:
            folder._totals = None
        return chain


def _names(path: str) -> list[str]:
    return path.split("/") if path else []


def _added(counters: list[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counter in filter(None, counters):
        total.update(counter)
    return total
