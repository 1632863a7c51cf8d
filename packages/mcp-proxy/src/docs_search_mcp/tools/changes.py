"""docs_info's `changes`: who changed what, and for one note each change as a diff."""

import re

from ..contract import Json, rows_of
from ..errors import Refused
from ..text import byte_size, clip, one_line, without_controls
from .arguments import Arguments, pick
from .library import Library
from .names import NoteName
from .paging import Page, limit_of
from .render import NAME_WIDTH, PATH_WIDTH, byline, filter_notes, place, workspace_notes

FEED_LIMIT = 50
DIFFS_LIMIT = 10
HOW_TO_UNDO = 'To go back: docs_write with the path as filename and the rev after "was" as restore.'


def changes(library: Library, arguments: Arguments, room: int) -> str:
    path = _note_path(arguments["path"]) if "path" in arguments else None
    limit = limit_of(arguments, DIFFS_LIMIT if path else FEED_LIMIT)
    params = pick(arguments, "since", "author", "offset")
    folder = arguments.get("prefix") or arguments.get("cat")
    reply = library.get("changes", **params, path=path, prefix=folder, limit=limit)
    entries = rows_of(reply, "changes")
    total = reply.get("total", arguments.get("offset", 0) + len(entries))
    # One long diff leaves room for the others, unless it was asked for alone.
    share = room * 3 // 4 if len(entries) == 1 else room // 3
    rows = (
        "\n".join([_undoable(entry), *(_diff(library, path, entry, share) if path else [])])
        for entry in entries
    )
    notes = [HOW_TO_UNDO] if entries else filter_notes(library, arguments)
    if path and not entries:
        notes = ["Only notes have their changes on record."]
    notes += workspace_notes(library._replace(also=()), reply)
    noun = f"changes of {one_line(path, PATH_WIDTH)}" if path else "changes to notes"
    return Page(noun, total, rows, notes).render(arguments, room)


def change_row(change: Json) -> str:
    """It starts with the time, to the minute, so it cannot pass for a line of a diff."""
    time = re.sub(r":\d\d(\.\d+)?(\+00:00|Z)$", "Z", one_line(change.get("time"), NAME_WIDTH))
    origin = f"{one_line(change['from'], PATH_WIDTH)} ->" if change.get("from") else ""
    words = [
        time,
        one_line(change.get("action"), NAME_WIDTH),
        origin,
        place(change),
        byline(change),
    ]
    return " ".join(filter(None, words))


def _undoable(change: Json) -> str:
    """The change's row, with its size and the rev that would undo it."""
    facts = []
    if change.get("added") or change.get("removed"):
        facts.append(f"+{change.get('added', 0)} -{change.get('removed', 0)} bytes")
    if change.get("previous_rev") not in (None, change.get("rev")):
        facts.append(f"was {change['previous_rev']}")
    return change_row(change) + (f" ({one_line(', '.join(facts))})" if facts else "")


def _diff(library: Library, path: str, change: Json, room: int) -> list[str]:
    before, after = change.get("previous_rev"), change.get("rev")
    if not after or before == after:
        return []
    try:
        diff = str(library.get("diff", path=path, **{"from": before}, to=after).get("diff") or "")
    except Refused as refusal:  # An old version may have expired, or not be text.
        return [f"(no diff: {one_line(refusal)})"]
    hunks = re.sub(r"\A--- .*\n\+\+\+ .*\n", "", diff).rstrip("\r\n")
    text = "\n".join(without_controls(line.rstrip("\r")) for line in hunks.split("\n"))
    if byte_size(text) <= room:
        return [text]
    return [clip(text, room), "(cut: for more of one diff, pass its offset, limit=1 and max_bytes)"]


def _note_path(given: str) -> str:
    """Only notes have changes, so one may be named as docs_write names it."""
    return NoteName.parse(given).paths[0]
