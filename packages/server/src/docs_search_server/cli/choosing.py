"""Decides whether a command works on a folder or on a server, and opens that library."""

import os
from argparse import Namespace

from ..errors import DocsSearchError
from ..library.library import Library
from ..models import ALL, DEFAULT_LIBRARY, Scope
from ..proxy_package import Connection
from ..storage.settings import Settings
from ..terminal import complain, progress_reporter
from . import flags
from .arguments import PROGRAM
from .remote import RemoteLibrary

# The attributes that argparse makes of the flags for reaching a server, such as `token_file`.
_CONNECTION_OPTIONS = [
    flag.names[0].removeprefix("--").replace("-", "_") for flag in flags.CONNECTION
]


def open_library(given: Namespace) -> Library | RemoteLibrary:
    """A flag beats a variable. What would have no effect is an error, never dropped."""
    route = {name: vars(given)[name] for name in _CONNECTION_OPTIONS}
    url = given.url or (None if given.dir else os.environ.get("DOCS_SEARCH_URL"))
    if not url:
        if any(route.values()):
            raise _refusal("Credentials and proxies are for a server. Give --url.")
        settings = Settings.resolve(given.dir, given.db, follow_links=given.follow_links)
        return Library(settings, progress=progress_reporter(always=False))
    if given.dir:
        raise _refusal("Give either --url or --dir, not both.")
    if given.db or given.follow_links:
        raise _refusal("--db and --follow-links are for a folder, not a server. Give --dir.")
    if not given.url and os.environ.get("DOCS_SEARCH_DIR"):
        complain(PROGRAM, "Using DOCS_SEARCH_URL, not DOCS_SEARCH_DIR. Give --url or --dir.")
    return RemoteLibrary(Connection(url, route))


def check_folder(library: Library, given: Namespace) -> None:
    """A mistyped name must not pass for an empty library. An upload makes what is missing."""
    if given.command == "upload":
        return
    for name in (given.workspace, *vars(given).get("also", ())):
        if name in (ALL, DEFAULT_LIBRARY) or os.path.isdir(folder := library.folder(Scope(name))):
            continue
        detail = f"There is no folder {folder}. Give --dir, or set DOCS_SEARCH_DIR."
        if name:
            complain(PROGRAM, f"There is no workspace {name} yet.")
        elif given.command in ("index", "status"):  # Scripts run these before there is one.
            complain(PROGRAM, detail)
        else:
            raise _refusal(detail)


def _refusal(detail: str) -> DocsSearchError:
    return DocsSearchError("bad_parameter", detail)
