"""The values that cross the facade, and the terms that its two sides share.

Replies have the API's shapes.
"""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, NotRequired, TypedDict

from . import times
from .errors import DocsSearchError

MAX_NOTE_BYTES = 10 * 1024 * 1024
MAX_QUERY_CHARS = 2000
MAX_RESULTS = 50
UPLOADS = "uploads"  # the folder of a library that holds its notes
ALL = "all"
DEFAULT_LIBRARY = "."  # how a list of workspaces names it; no workspace can have this name
PROCESS_USER = "-"  # the name of a caller who writes as the user that runs this process
IF_EXISTS = ("error", "overwrite", "keep", "append")


def too_large() -> DocsSearchError:
    detail = f"A note holds at most {MAX_NOTE_BYTES:,} bytes. Split it into several."
    return DocsSearchError("too_large", detail, subject="10 MB")


def category(path: str) -> str:
    """A document's top folder."""
    return path.partition("/")[0] if "/" in path else ""


def is_utf8(name: str) -> bool:
    """False for a name that holds bytes which the system could not decode."""
    return name.isascii() or name.encode(errors="replace").decode() == name


class FileStamp(NamedTuple):
    """While these are unchanged, so is the file. Times are in nanoseconds."""

    size: int
    modified: int
    changed: int


class DocumentId(NamedTuple):
    """Names one document on a server. The workspace "" is the default library."""

    workspace: str
    path: str


class Access(NamedTuple):
    """What one credential may do. In `workspaces`, "" is the default library; None is no limit."""

    name: str = PROCESS_USER
    read_only: bool = False
    workspaces: frozenset[str] | None = None

    def allows(self, workspace: str) -> bool:
        return self.workspaces is None or workspace in self.workspaces


class Author(NamedTuple):
    """Who made a change. A client cannot choose `name`, but it gives `agent`."""

    name: str
    agent: str = ""


class Scope(NamedTuple):
    """Who asks, and about which workspace: "" is the default library, `ALL` every one."""

    workspace: str = ""
    access: Access = Access()
    also: tuple[str, ...] = ()  # more libraries to search or list, as the caller named them
    agent: str = ""  # a label for the program that writes, as the caller gave it

    @property
    def spanning(self) -> bool:
        """Whether the workspace is `ALL`, which a reply then says. `also` does not count here."""
        return self.workspace == ALL

    @property
    def widened(self) -> bool:
        """Whether rows can come from several libraries, by `ALL` or `also`, and must say which."""
        return self.spanning or bool(self.also)


class Property(NamedTuple):
    """A key of the front matter, and a value that it has or that its list holds."""

    key: str
    value: str


class Filter(NamedTuple):
    """Which documents a search or a list is about. Every condition must hold."""

    folders: tuple[str, ...] = ()
    path: str = ""
    tags: tuple[str, ...] = ()
    where: tuple[Property, ...] = ()
    since: int | None = None  # in nanoseconds
    author: str = ""

    @classmethod
    def of(
        cls,
        *,
        cat: str = "",
        prefix: str = "",
        path: str = "",
        tags: Iterable[str] = (),
        where: Iterable[str] = (),
        since: str = "",
        author: str = "",
    ) -> "Filter":
        """From the API's parameters. An empty one counts as absent."""
        folders = (each.strip("/") for each in (cat, prefix.removeprefix("./")))
        return cls(
            tuple(filter(None, folders)),
            path.removeprefix("./"),
            tuple(filter(None, tags)),
            tuple(map(_property, filter(None, where))),
            times.since(since) if since else None,
            author,
        )


EVERYTHING = Filter()


def _property(condition: str) -> Property:
    key, _, value = (part.strip() for part in condition.partition(":"))
    if not key or not value:
        raise DocsSearchError("bad_parameter", "`where` is KEY:VALUE, as in status:accepted.")
    return Property(key, value)


class LinkTarget(NamedTuple):
    """What a link says: an address as in `[a](b.md#c)`, or a name as in `[[b#c]]`."""

    target: str
    is_wiki: bool = False


class Resolved(NamedTuple):
    """Where a link leads."""

    path: str
    anchor: str  # decoded, and without the `#`
    kind: Literal["document", "file", "folder"]


class SearchOptions(NamedTuple):
    """How to search, and how much to give back. None takes the default."""

    mode: str = ""  # "best", or "" for exact matches
    limit: int | None = None
    offset: int = 0
    snippets: bool = True
    passage_bytes: int | None = None
    sort: str = ""  # "updated" for the newest first, or "" for the best first


EXACT_SEARCH = SearchOptions()


class Row(TypedDict):
    path: str
    ws: NotRequired[str]


class Labels(TypedDict, total=False):
    """What a row says of its document, where the document has it."""

    tags: list[str]
    status: str
    author: str


class Passage(TypedDict):
    line: int
    end_line: int
    section: str
    text: str
    marks: list[list[int]]  # the start and end of each matching word, in code points of `text`
    rank: int  # 0 for the best passage of the reply


class Hit(Row, Labels):
    cat: str
    title: str
    updated: str
    snippet: NotRequired[str]
    line: NotRequired[int]
    section: NotRequired[str]
    missing: NotRequired[list[str]]
    exact: NotRequired[bool]
    passages: NotRequired[list[Passage]]
    outdated: NotRequired[bool]
    superseded_by: NotRequired[str]


class Listed(Row, Labels):
    title: str
    size: int
    updated: str


class Skipped(Row):
    reason: str


class LeftOut(Row):
    """A rule of the `.gitignore` at `path`, and how many folders and documents it leaves out."""

    rule: str
    count: int


class Spanning(TypedDict):
    workspace: NotRequired[str]


class Found(Spanning):
    results: list[Hit]
    total: int
    closest: list[Hit]


class Listing(Spanning):
    docs: list[Listed]
    total: int


class FolderRow(TypedDict):
    path: str
    count: int
    updated: str
    size: int
    language: str


class Tree(Listing):
    folders: list[FolderRow]
    # The commonest under the prefix, as rows such as {"tag": "infra", "count": 3}.
    tags: list[dict[str, str | int]]
    statuses: list[dict[str, str | int]]
    authors: list[dict[str, str | int]]


class Linked(TypedDict):
    path: str
    title: str


class Links(TypedDict):
    path: str
    links: list[Linked]
    backlinks: list[Linked]
    broken: list[str]


class MeaningStats(TypedDict):
    model: str
    passages: int
    embedded: int
    error: NotRequired[str]  # Why search goes by keywords alone for now.


class About(TypedDict):
    """The part of stats that needs no index."""

    version: str
    features: list[str]
    read_only: bool


class Stats(Spanning):
    count: int
    updated: str
    categories: list[str]
    version: str
    features: list[str]
    workspaces: list[str]
    skipped: list[Skipped]
    skipped_count: int
    left_out: list[LeftOut]
    read_only: bool
    meaning: NotRequired[MeaningStats]


class OutlineRow(TypedDict):
    level: int
    title: str
    line: int
    end_line: int
    anchor: NotRequired[str]


class Shown(Labels):
    title: str
    body: str
    size: int
    cat: str
    path: str
    rev: str
    updated: str
    outline: list[OutlineRow]
    properties: Mapping[str, object]
    agent: NotRequired[str]
    line: NotRequired[int]
    section: NotRequired[str]


# `from` is a keyword, so a class cannot declare it.
_From = TypedDict("_From", {"from": NotRequired[str | None]})


class Written(_From):
    ok: bool
    path: str
    count: int
    rev: str
    action: str
    previous_rev: str | None
    added: int
    removed: int
    similar: NotRequired[list[Linked]]
    new_workspace: NotRequired[bool]
    similar_workspaces: NotRequired[list[str]]
    updated_links: NotRequired[list[str]]
    unfixed: NotRequired[list[str]]


class Deleted(TypedDict):
    ok: bool
    deleted: str
    count: int
    recoverable: bool
    rev: NotRequired[str]
    namesakes: NotRequired[int]  # after a purge, the other notes of that path that are still kept


class Version(TypedDict):
    rev: str
    updated: str
    size: int
    author: str
    agent: str
    id: NotRequired[int]
    action: NotRequired[str]
    current: NotRequired[bool]
    path: NotRequired[str]
    taken: NotRequired[bool]  # whether another note has this deleted one's path


class ChangeRow(Row, _From):
    id: int
    time: str
    action: str
    author: str
    agent: str
    rev: str | None
    previous_rev: str | None
    added: int
    removed: int
    current_path: str | None


class Changes(Spanning):
    changes: list[ChangeRow]
    total: int


class Diff(_From):
    path: str
    to: str | None
    diff: str


class History(TypedDict, total=False):
    path: str
    versions: list[Version]
    deleted: list[Version]
