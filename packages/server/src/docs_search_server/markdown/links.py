"""Decides which document or file a link leads to. Paths are relative to the library's root."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from ..text.folding import fold_text
from .values import LinkKind

# A site's pages link to each other by the names that they are published under.
_SUFFIX = re.compile(r"\.(?:md|markdown|mdx|html?)$", re.I)
_OUTSIDE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.I)
_FOLDER_PAGES = ("index", "readme", "_index")
# What parts a wiki link's name from its anchor. The `#` of `[[C# tips]]` is part of the name.
WIKI_ANCHOR_MARK = re.compile(r"(?<!\b[CF])#|#(?![\s#/.-]|$)", re.ASCII | re.I)
_WORD_BREAKS = re.compile(r"[\s_-]+")


class Known(NamedTuple):
    """A document that links may lead to."""

    path: str
    aliases: Sequence[str] = ()
    title: str = ""


class Destination(NamedTuple):
    path: str
    anchor: str  # Decoded, without the `#`. `sections.line_of_anchor` finds it.
    is_document: bool  # Otherwise an image or another file.


def is_outside(address: str) -> bool:
    """Whether an address names a scheme or a host, and so nothing in the library."""
    return _OUTSIDE.match(address) is not None


def keys_of(known: Known) -> set[str]:
    """A link can lead to a document only if its `link_key` is among these."""
    names = [name for name in (known.path, *known.aliases, known.title) if name]
    folders = [posixpath.dirname(name) for name in names if _key(name) in _FOLDER_KEYS]
    return {_key(name) for name in names + folders}


def link_key(target: str, kind: LinkKind = LinkKind.PATH, source: str = "") -> str:
    """`source`, the linking document's path, matters for targets such as `../` and `#top`."""
    name, _ = split_target(target, kind)
    if not name:
        return _key(source)
    folder = posixpath.dirname(name)
    # Thousands of documents may be called README, so their folders tell them apart.
    if _key(name) in _FOLDER_KEYS and folder != "/" and (folder or kind is LinkKind.PATH):
        name = folder or "."
    if posixpath.basename(name.rstrip("/")) in (".", ".."):
        name = _joined(posixpath.dirname(source), name)
    return _key(name)


def split_target(target: str, kind: LinkKind) -> tuple[str, str]:
    """A target's path or name, and its anchor, both decoded."""
    if kind is LinkKind.WIKI:
        name, *anchors = WIKI_ANCHOR_MARK.split(target)
        return name.strip(), "#".join(anchors).strip()
    name, _, anchor = target.partition("#")
    return unquote(name.partition("?")[0]).replace("\\", "/"), unquote(anchor)


def without_suffix(path: str) -> str:
    return _SUFFIX.sub("", path)


class Resolver(NamedTuple):
    """Resolves links against what one library holds."""

    # The documents that have a key among their `keys_of`.
    documents: Callable[[str], Iterable[Known]]
    # For a file that is no document: its path as stored, or None if it is not there.
    file_at: Callable[[str], str | None] = lambda path: None
    # The paths of such files with a given name, since `![[a.png]]` may be in any folder.
    files_named: Callable[[str], Iterable[str]] = lambda name: ()
    # Whether a document is in an Obsidian vault, where a Markdown link too may be a bare name.
    in_vault: Callable[[str], bool] = lambda source: False

    def resolve(self, target: str, kind: LinkKind, source: str = "") -> Destination | None:
        """Where a link in the document at `source` leads. None if nowhere in the library."""
        if kind is LinkKind.PATH and is_outside(target):
            return None
        name, anchor = split_target(target, kind)
        if not name:
            return Destination(source, anchor, True) if source else None
        known = list(self.documents(link_key(target, kind, source)))
        places = list(_places(name, kind, source))
        for place in places:
            if path := _document_at(place, known, is_folder=name.endswith("/")):
                return Destination(path, anchor, True)
            if place and (path := self.file_at(place)):
                return Destination(path, anchor, False)
        if not name.startswith((".", "/")) and self.in_vault(source):
            kind = LinkKind.WIKI
        if path := _document_called(name, kind, source, known):
            return Destination(path, anchor, True)
        if kind is LinkKind.WIKI:
            files = [
                each for each in self.files_named(posixpath.basename(name)) if _ends_in(each, name)
            ]
            if files:
                return Destination(_nearest(files, source), anchor, False)
        return None


def _places(name: str, kind: LinkKind, source: str) -> Iterator[str]:
    """The paths that a name may mean, likeliest first."""
    folder = posixpath.dirname(source)
    parts = folder.split("/") if folder else []
    ancestors = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
    if name.startswith("/"):
        # The library's root comes first. A manual in a subfolder has a root of its own.
        bases = ancestors[::-1]
    elif name.startswith("."):
        # A site publishes `a/b.md` as the folder `a/b/`, and its links may start from there.
        bases = [folder] if name.lower().endswith(".md") else [folder, without_suffix(source)]
    else:
        bases = ancestors if kind is LinkKind.WIKI or "/" in name else [folder]
    for base in bases:
        if not (place := _joined(base, name.lstrip("/"))).startswith("../") and place != "..":
            yield place


def _document_at(place: str, known: list[Known], is_folder: bool) -> str | None:
    """The document with that path, else without its suffix, else that folder's own page."""
    if any(each.path == place for each in known):
        return place
    wanted = fold_text(place)
    stem = without_suffix(wanted)
    pages = [posixpath.join(stem, page) for page in _FOLDER_PAGES] if stem == wanted else []
    stems = [*pages, stem] if is_folder else [stem, *pages]
    ranks = {each: rank for rank, each in enumerate(stems, 1)}
    fitting = []  # The best rank wins, and then a path in the same case as the link.
    for each in known:
        folded = fold_text(each.path)
        rank = 0 if folded == wanted else ranks.get(without_suffix(folded))
        if rank is not None:
            fitting.append((rank, not each.path.startswith(place), each.path))
    return min(fitting)[-1] if fitting else None


def _document_called(name: str, kind: LinkKind, source: str, known: list[Known]) -> str | None:
    """Any document with that file name, alias, loose name, title or folder, in that order."""
    wanted = _loose(name)
    aliased = [each.path for each in known if wanted in map(_loose, each.aliases)]
    if kind is LinkKind.PATH:
        # Hugo's aliases are the addresses that a page used to have.
        return _nearest(aliased, source) if aliased and name.startswith("/") else None
    exact = [
        each.path for each in known if _ends_in(without_suffix(each.path), without_suffix(name))
    ]
    alike = [each.path for each in known if f"/{_loose(each.path)}".endswith(f"/{wanted}")]
    titled = [each.path for each in known if _loose(each.title) == wanted]
    folders = [
        each.path
        for each in known
        if _key(each.path) in _FOLDER_KEYS and _ends_in(posixpath.dirname(each.path), name)
    ]
    paths = exact or aliased or alike or titled or folders
    return _nearest(paths, source) if paths else None


def _nearest(paths: list[str], source: str) -> str:
    """The path that shares most folders with `source`, and of those the shallowest."""

    def distance(path: str) -> tuple[int, int, str]:
        shared = posixpath.commonprefix([path, source]).count("/")
        return -shared, path.count("/"), path

    return min(paths, key=distance)


def _ends_in(path: str, name: str) -> bool:
    return fold_text(f"/{path}").endswith(fold_text(f"/{name}"))


def _joined(folder: str, name: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, name))
    return "" if path == "." else path


def _loose(name: str) -> str:
    """The same for `Release notes` and `release-notes.md`."""
    return _WORD_BREAKS.sub("-", without_suffix(fold_text(name).strip("/")))


def _key(name: str) -> str:
    """The loose form of a name's last part. The library's root has the key `/`."""
    return _loose(name).rpartition("/")[2] or "/"


_FOLDER_KEYS = frozenset(map(_key, _FOLDER_PAGES))
