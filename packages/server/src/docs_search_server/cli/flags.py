"""The kinds of flag, and the flags that several commands share."""

import argparse
from typing import Any, NamedTuple


class Flag(NamedTuple):
    """The arguments of one `add_argument` call."""

    names: tuple[str, ...]
    options: dict[str, Any]


def text(given: str) -> str:
    """For what the library stores or compares. A path on disk may hold any bytes."""
    try:
        given.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError("it is not UTF-8 text") from None
    return given


def filled(given: str) -> str:
    """A script's unset variable must not come to mean any revision, or the whole note."""
    if not given:
        raise argparse.ArgumentTypeError("it is empty")
    return text(given)


def flag(names: str, metavar: str | None, job: str, **more: Any) -> Flag:
    options = {"metavar": metavar, "type": text, "default": "", "help": job, **more}
    return Flag(tuple(names.split()), options)


def non_empty(names: str, metavar: str, job: str, **more: Any) -> Flag:
    """A flag that may be absent but not empty. Absent, it is None."""
    return flag(names, metavar, job, **{"type": filled, "default": None, **more})


def repeatable(name: str, metavar: str, job: str) -> Flag:
    return non_empty(name, metavar, f"{job}; may be repeated", action="append", default=[])


def switch(name: str, job: str) -> Flag:
    return Flag((name,), {"action": "store_true", "help": job})


JSON = switch("--json", "print the HTTP API's reply")
LIBRARY = (
    flag("--dir", "DIR", "the documents ($DOCS_SEARCH_DIR, else ./docs)", type=str),
    flag("--db", "PATH", "keep the index beside this path ($DOCS_SEARCH_DB)", type=str),
    flag("--workspace", "NAME", "a separate library; `all` spans them in search, list and status"),
    switch("--follow-links", "index links that leave the folder"),
    JSON,
)
URL = non_empty("--url", "URL", "use this server instead of a folder ($DOCS_SEARCH_URL)")
# How to reach the server at --url and get in. Each means what it does for docs-search-mcp.
CONNECTION = (
    flag("--token", "TOKEN", "a Bearer token ($DOCS_SEARCH_TOKEN)"),
    flag("--token-file", "FILE", "a file that holds the token", type=str),
    flag("--user", "NAME", "a user for Basic auth ($DOCS_SEARCH_USER)"),
    flag("--password", "PASSWORD", "that user's password ($DOCS_SEARCH_PASSWORD)"),
    flag("--password-file", "FILE", "a file that holds the password", type=str),
    flag("--proxy", "URL", "an HTTP or SOCKS proxy ($DOCS_SEARCH_PROXY)"),
    flag("--proxy-file", "FILE", "a file that holds the proxy's URL", type=str),
    flag("--ca-bundle", "FILE", "the certificate authorities to trust", type=str),
)

PATH = flag("path", "PATH", "as search or list shows it")
PREFIX = flag("--prefix", "FOLDER", "only under this folder, such as ops/db")
SINCE = non_empty("--since", "WHEN", "only what changed since a date, or within 12h, 7d or 4w")
AUTHOR = non_empty("--author", "NAME", "only what this author changed")
OFFSET = flag("--offset", "N", "skip the first N", type=int, default=0)
IF_REV = non_empty("--if-rev", "REV", "fail if the note has changed since")
FILTERS = (
    flag("--cat", "NAME", "only this top folder"),
    PREFIX,
    repeatable("--tag", "TAG", "only documents with this tag"),
    repeatable("--where", "KEY:VALUE", "only documents with this in their front matter"),
    SINCE,
    AUTHOR,
    repeatable("--also", "WORKSPACE", "this library too, or . for the default one"),
)
PAGING = (
    flag("--sort", None, "the order", choices=("title", "updated"), default="title"),
    flag("-n --limit", "N", "at most N documents", type=int, default=None),
    OFFSET,
)
