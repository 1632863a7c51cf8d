"""docs_info: the table of its modes, and the list, the history and the statistics."""

from collections.abc import Callable
from typing import NamedTuple

from ..contract import Json, rows_of
from ..errors import UsageError
from ..text import one_line, to_json, wire_size
from .arguments import Arguments, pick
from .changes import changes
from .library import Library
from .overview import overview
from .paging import MAX_LIMIT, Page, limit_of
from .render import (
    FILTERS,
    NAME_WIDTH,
    PATH_WIDTH,
    byline,
    file_size,
    filter_notes,
    joined,
    label,
    next_call,
    standing,
    workspace_notes,
)


class Mode(NamedTuple):
    run: Callable[[Library, Arguments, int], str]
    feature: str | None = None
    takes: tuple[str, ...] = ()
    """Which of `path` and the filters it can apply. To ignore one would mislead."""


def info(library: Library, arguments: Arguments, room: int) -> list[str]:
    mode = MODES[arguments.get("mode", "list")]
    if unusable := [name for name in pick(arguments, "path", *FILTERS) if name not in mode.takes]:
        name = unusable[0]
        fitting = " or ".join(f'"{key}"' for key, each in MODES.items() if name in each.takes)
        hint = " To list a folder, use prefix." if name == "path" else ""
        raise UsageError(f"{name} is for mode={fitting}.{hint}")
    return [mode.run(library, arguments, room)]


def _list(library: Library, arguments: Arguments, room: int) -> str:
    limit, offset = limit_of(arguments), arguments.get("offset", 0)
    params = pick(arguments, "cat", *FILTERS) | {"also": library.widened}
    if "paging" in library.features:
        params |= pick(arguments, "prefix", "sort", "offset")
        reply = library.get("list", **params, limit=limit)
        docs = rows_of(reply, "docs")
        total = reply.get("total", offset + len(docs))
    else:
        reply = library.get("list", **params)
        docs = _under(arguments.get("prefix", ""), rows_of(reply, "docs"))
        total, docs = len(docs), docs[offset:]
    dated = arguments.get("sort") == "updated" or "since" in arguments
    rows = (f"- {label(doc)} ({_measures(doc, dated=dated)})" for doc in docs[:limit])
    notes = workspace_notes(library, reply, docs)
    if not total:
        notes += filter_notes(library, arguments)
    elif total > MAX_LIMIT and not offset:
        mode = "overview" if "tree" in library.features else "stats"
        notes.append(
            f'Rather than page on, search or pass prefix. mode="{mode}" names the folders.'
        )
    return Page("docs", total, rows, notes).render(arguments, room)


def _history(library: Library, arguments: Arguments, room: int) -> str:
    path, offset = arguments.get("path"), arguments.get("offset", 0)
    reply = library.get("history", path=path)
    entries = rows_of(reply, "versions" if path else "deleted", needs="rev")
    if not path:  # The server lists all deleted notes.
        entries = _under(arguments.get("cat", ""), _under(arguments.get("prefix", ""), entries))
    rows = []
    for entry in entries[offset : offset + limit_of(arguments)]:
        name = "" if path else f"{one_line(entry.get('path'))} | "
        facts = joined(_measures(entry, dated=True), "current" if entry.get("current") else "")
        rows.append(f"- {name}rev {one_line(entry['rev'])} ({facts})")
    back = "docs_write's restore" if "changes" in library.features else "writing that text"
    notes = [f"Read one with docs_read's path and rev; put it back by {back}."] if rows else []
    noun = f"versions of {one_line(path, PATH_WIDTH)}" if path else "deleted notes"
    return Page(noun, len(entries), rows, notes).render(arguments, room)


def _stats(library: Library, arguments: Arguments, room: int) -> str:
    """Stays valid JSON when cut: its lists are shortened, all at the same place."""
    stats = library.get("stats")
    if stats.get("workspace") is None and (notes := workspace_notes(library, stats)):
        stats["note"] = notes[0]
    offset = arguments.get("offset", 0)
    lists = {key: value for key, value in stats.items() if isinstance(value, list)}
    count = longest = max(map(len, lists.values()), default=0)
    while True:
        page = stats | {key: value[offset : offset + count] for key, value in lists.items()}
        if offset + count < longest:
            onward = next_call("docs_info", arguments, offset=offset + count)
            page = {"cut": f"The lists are cut to fit. To go on: {onward}"} | page
        text = to_json(page)
        if count <= 1 or wire_size(text) <= room:
            return text
        count //= 2


def _under(folder: str, rows: list[Json]) -> list[Json]:
    start = f"{folder.strip('/')}/".lstrip("/")
    return [row for row in rows if str(row.get("path")).startswith(start)]


def _measures(row: Json, *, dated: bool) -> str:
    updated = one_line(row.get("updated") or "", NAME_WIDTH) if dated else ""
    return joined(file_size(row.get("size")), updated, byline(row), standing(row))


MODES = {
    "list": Mode(_list, takes=FILTERS),
    "overview": Mode(overview, "tree"),
    "changes": Mode(changes, "changes", takes=("path", "since", "author")),
    "history": Mode(_history, "history", takes=("path",)),
    "stats": Mode(_stats),
}
