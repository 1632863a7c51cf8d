"""The commands that work on a library, each a call or two of its facade."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from itertools import pairwise

from ..errors import DocsSearchError, not_found
from ..library.library import Library
from ..models import (
    ALL,
    MAX_NOTE_BYTES,
    MAX_RESULTS,
    UPLOADS,
    Filter,
    Found,
    Scope,
    SearchOptions,
    is_utf8,
)
from ..terminal import Screen, complain
from .arguments import PROGRAM
from .choosing import check_folder, open_library
from .remote import RemoteLibrary
from .render import browsing, hits, notes
from .render.common import Answer, lines

_STANDARD_INPUT = 0  # Its descriptor, since `sys.stdin` is None where the shell has closed it.


def run(given: Namespace, screen: Screen) -> Answer:
    with open_library(given) as library:
        command: Callable[[], Answer] = getattr(_Commands(library, given, screen), given.command)
        if isinstance(library, Library):
            check_folder(library, given)
            return command()
        try:
            return command()
        except (KeyError, TypeError, AttributeError) as error:
            detail = f"The server's reply is not that of a docs-search server ({error!r})."
            raise DocsSearchError("internal", detail) from error


class _Commands:
    """A method for each row of `arguments.COMMANDS`. A flag that is None was not given."""

    def __init__(self, library: Library | RemoteLibrary, given: Namespace, screen: Screen) -> None:
        self._library, self._given, self._screen = library, given, screen
        self._scope = Scope(given.workspace, also=tuple(vars(given).get("also", ())))
        self._started = time.monotonic()

    def search(self) -> Answer:
        given, query = self._given, " ".join(self._given.words)
        mode, offset = self._search_mode(), max(given.offset, 0)
        wanted = sys.maxsize if given.limit < 0 else given.limit
        filter = self._filter(path=given.path or "")

        def page(skip: int) -> Found:
            options = SearchOptions(mode, min(wanted - skip, MAX_RESULTS), offset + skip)
            return self._library.search(self._scope, query, filter, options)

        found = page(0)
        for skip in range(MAX_RESULTS, wanted, MAX_RESULTS):
            # `total` counts the exact matches, and the best answers can go on past those.
            has_every_match = not mode and offset + skip >= found["total"]
            if has_every_match or len(found["results"]) < skip:
                break
            found["results"] += page(skip)["results"]
        found["results"] = found["results"][:wanted]
        if not wanted:
            found["closest"] = []
        render = hits.best if mode else hits.exact
        return Answer(found, render(self._screen, query, found, offset, self._spent()))

    def show(self) -> Answer:
        given = self._given
        if given.outline and isinstance(self._library, RemoteLibrary):
            self._library.require("sections")
        shown = self._library.show(
            self._scope, given.path, section=given.section or "", rev=given.rev or ""
        )
        if given.outline:
            return Answer(shown, browsing.outline(shown))
        return Answer(shown, browsing.document(self._screen, shown))

    def list(self) -> Answer:
        given = self._given
        listing = self._library.list_documents(
            self._scope, self._filter(), sort=given.sort, limit=given.limit, offset=given.offset
        )
        return Answer(listing, browsing.listing(self._screen, listing, given.sort))

    def tree(self) -> Answer:
        given = self._given
        tree = self._library.tree(
            self._scope, given.folder, sort=given.sort, limit=given.limit, offset=given.offset
        )
        return Answer(tree, browsing.tree(self._screen, tree, given.sort))

    def links(self) -> Answer:
        links = self._library.links(self._scope, self._given.path)
        return Answer(links, browsing.links(links))

    def upload(self) -> Answer:
        given = self._given
        folder, name = _destination(given)
        written = self._library.upload(
            self._scope,
            name,
            _read(given.file),
            folder=folder,
            if_exists=given.if_exists,
            section=given.section or "",
            if_rev=given.if_rev or "",
        )
        if not given.json:
            for warning in notes.warnings(written, given.workspace):
                complain(PROGRAM, warning)
        return Answer(written, notes.uploaded(written, given.if_exists, self._spent()))

    def replace(self) -> Answer:
        given = self._given
        written = self._library.replace(
            self._scope, given.path, given.old, given.new, if_rev=given.if_rev or ""
        )
        return Answer(written, notes.edited("replaced", written))

    def move(self) -> Answer:
        given = self._given
        moved = self._library.move(self._scope, given.path, given.to, if_rev=given.if_rev or "")
        return Answer(moved, notes.moved(given.path, moved))

    def restore(self) -> Answer:
        given = self._given
        written = self._library.restore(
            self._scope, given.path, given.rev, if_rev=given.if_rev or ""
        )
        return Answer(written, notes.edited("restored", written))

    def delete(self) -> Answer:
        given = self._given
        deleted = self._library.delete(
            self._scope,
            given.path,
            if_rev=given.if_rev or "",
            purge=given.purge,
            rev=given.rev or "",
        )
        return Answer(deleted, notes.deleted(deleted))

    def changes(self) -> Answer:
        given = self._given
        feed = self._library.changes(
            self._scope,
            since=given.since or "",
            prefix=given.prefix,
            path=given.path,
            author=given.author or "",
            limit=given.limit,
            offset=given.offset,
        )
        return Answer(feed, notes.changes(feed, max(given.offset, 0)))

    def history(self) -> Answer:
        history = self._library.history(self._scope, self._given.path)
        return Answer(history, notes.history(self._screen, history))

    def diff(self) -> Answer:
        given = self._given
        old, new = given.old_rev, given.new_rev or ""
        if old is None:
            old, new = self._change_to(new)
        diff = self._library.diff(self._scope, given.path, old, new)
        return Answer(diff, notes.diff(self._screen, diff["diff"]))

    def open(self) -> Answer:
        from .opening import open_file  # No other command needs `subprocess`.

        file = self._local("open").locate(self._scope, self._given.path)
        open_file(file)
        return Answer({"ok": True, "file": file}, lines(f"opened: {file}"))

    def status(self) -> Answer:
        stats = self._library.stats(self._scope)
        return Answer(stats, browsing.status(stats, *self._places()))

    def index(self) -> Answer:
        if self._given.rebuild:
            self._local("--rebuild").rebuild(self._scope)
        stats = self._library.stats(self._scope)
        return Answer(stats, browsing.indexed(stats, *self._places(), self._spent()))

    def _search_mode(self) -> str:
        """A person gets the best answers. A script, or a count of all hits, gets exact matches."""
        given, library = self._given, self._library
        if given.exact and given.best:
            raise DocsSearchError("bad_parameter", "Give either --exact or --best, not both.")
        if given.best:
            return "best"
        if given.exact or given.json or given.limit <= 0 or not self._screen.is_terminal:
            return ""
        return "best" if isinstance(library, Library) or library.has("best") else ""

    def _filter(self, path: str = "") -> Filter:
        given = self._given
        return Filter.of(
            cat=given.cat,
            prefix=given.prefix,
            path=path,
            tags=given.tag,
            where=given.where,
            since=given.since or "",
            author=given.author or "",
        )

    def _change_to(self, rev: str) -> tuple[str, str]:
        """The revs on each side of the change that made a version, or else of the last one."""
        history = self._library.history(self._scope, self._given.path)
        newest_first = [version["rev"] for version in history.get("versions", ())]
        for newer, older in pairwise([*newest_first, ""]):
            if rev in ("", newer):
                return older, newer
        return "", rev

    def _places(self) -> tuple[str, str | None]:
        """Where the documents are, and the index."""
        if isinstance(self._library, RemoteLibrary):
            return self._library.address, None
        scope = Scope() if self._scope.workspace == ALL else self._scope
        return self._library.folder(scope), self._library.settings.index_folder

    def _local(self, wanted: str) -> Library:
        if isinstance(self._library, RemoteLibrary):
            detail = f"`{wanted}` works only on a folder of this machine. Give --dir."
            raise DocsSearchError("bad_parameter", detail)
        return self._library

    def _spent(self) -> str:
        return f"{(time.monotonic() - self._started) * 1000:.0f}ms"


def _destination(given: Namespace) -> tuple[str, str]:
    """The note's folder inside uploads/, and its name."""
    if given.file == "-" and not given.name:
        raise DocsSearchError("bad_parameter", "Standard input has no name. Add --name NOTE.md.")
    name: str = given.name or os.path.basename(given.file)
    if not is_utf8(name):
        raise DocsSearchError("bad_filename", "The file's name is not UTF-8. Add --name NOTE.md.")
    path = name.removeprefix("./")
    if path.startswith(f"{UPLOADS}/") and not given.folder:
        folder, _, name = path.removeprefix(f"{UPLOADS}/").rpartition("/")
        return folder, name
    if "/" in path:  # The server would drop what comes before it.
        detail = "A name has no slash. Give --folder, or the note's whole path from uploads/."
        raise DocsSearchError("bad_filename", detail)
    return given.folder or "", path


def _read(file: str) -> bytes:
    try:
        with open(_STANDARD_INPUT if file == "-" else os.path.expanduser(file), "rb") as source:
            return source.read(MAX_NOTE_BYTES + 1)  # The library refuses that many.
    except OSError as error:
        raise not_found(f"It cannot be read: {error.strerror}.") from error
