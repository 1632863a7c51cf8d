"""The writes that remove text. Each first sees what it would remove, and has the guard weigh that.

On a server with revisions the write carries the rev that was seen, and on any server a note that
was seen to be missing is only ever created. So no text is lost that the guard did not weigh.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ..contract import Json, rows_of
from ..errors import Refused
from ..text import byte_size
from . import copies, guard
from .arguments import Arguments, pick
from .library import Library, on_first_found
from .names import NoteName
from .outline import scan_headings
from .receipt import Effect

# Each lost race is another writer's success, so this many writers at once all get through.
ATTEMPTS = 50

Upload = Callable[[str, str | None], Json]
"""Sends the call's content with this `if_exists` and `if_rev`."""


class Outcome(NamedTuple):
    reply: Json
    effect: Effect


def overwrite(library: Library, arguments: Arguments, name: NoteName, upload: Upload) -> Outcome:
    """Replaces a note or one of its sections."""
    added = byte_size(arguments["content"])

    def over(old: Json) -> Outcome:
        effect = _weigh(library, arguments, old)
        return Outcome(upload("overwrite", _pinned(library, arguments, old)), effect)

    def unseen() -> Outcome:
        return Outcome(
            upload("overwrite", arguments.get("if_rev")), Effect(removed=None, added=added)
        )

    def attempt() -> Outcome:
        if old := _current(library, arguments, name.paths):
            return over(old)
        if not name.folders:
            copies.check_not_document(library, name)
        if "if_rev" in arguments:
            return unseen()
        try:
            return Outcome(upload("error", None), Effect(created=True, added=added))
        except Refused as refusal:
            if refusal.code != "exists":
                raise
            # The error names the note, which may be spelled otherwise than we expect.
            taken = refusal.reply["error"].partition(": ")[2] or name.paths[-1]
        if old := _current(library, arguments, [taken]):
            return over(old)
        if not arguments.get("shrink"):
            raise guard.unknown_size(library, taken)
        return unseen()

    return _until_settled(attempt, arguments)


def replace(library: Library, arguments: Arguments, path: str) -> Outcome:
    """Replaces the one place where the note has the text `old`."""
    texts = {"old": arguments["old"], "new": arguments["content"]}
    removed, added = byte_size(texts["old"]), byte_size(texts["new"])

    def attempt() -> Outcome:
        if_rev = arguments.get("if_rev")
        # A smaller loss cannot be half of a guarded text, so a correction is a single request.
        if removed - added > guard.GUARDED_BYTES / 2 and not arguments.get("shrink"):
            old = library.get("show", path=path)
            if removed <= (size := old.get("size", 0)):
                guard.check_size(library, path, size, size - removed + added)
            if_rev = _pinned(library, arguments, old)
        reply = library.post("replace", texts, path=path, if_rev=if_rev)
        return Outcome(reply, Effect(removed=removed, added=added))

    return _until_settled(attempt, arguments)


def restore(library: Library, arguments: Arguments, path: str) -> Outcome:
    """Puts an earlier version back."""
    rev = arguments["restore"]

    def attempt() -> Outcome:
        versions = rows_of(library.get("history", path=path), "versions", needs="rev")
        current = next((version for version in versions if version.get("current")), None)
        wanted = next((version for version in versions if version["rev"] == rev), None)
        if current is None:
            if_rev, effect = arguments.get("if_rev"), Effect(created=True)
        else:
            # A rev that is not among these is of an earlier, deleted note at this path. Given an
            # `if_rev`, the server would delete the present note to put that one back.
            if_rev = _pinned(library, arguments, current if wanted else {})
            old_size = current.get("size", 0)
            new_size = (wanted or library.get("show", path=path, rev=rev)).get("size", 0)
            effect = Effect(previous_rev=current["rev"], removed=old_size, added=new_size)
            if not arguments.get("shrink"):
                guard.check_size(library, path, old_size, new_size)
        return Outcome(library.post("restore", path=path, rev=rev, if_rev=if_rev), effect)

    return _until_settled(attempt, arguments)


def _until_settled(attempt: Callable[[], Outcome], arguments: Arguments) -> Outcome:
    """Starts again when the note changed under a rev that we pinned, and the agent did not."""
    for _ in range(ATTEMPTS - 1):
        try:
            return attempt()
        except Refused as refusal:
            if refusal.code != "stale_rev" or "if_rev" in arguments:
                raise
    return attempt()


def _pinned(library: Library, arguments: Arguments, seen: Json) -> str | None:
    """The `if_rev` to send: the agent's own, or else that of the text that was seen."""
    rev: str | None = seen.get("rev") if "revisions" in library.features else None
    return arguments.get("if_rev") or rev


def _current(library: Library, arguments: Arguments, paths: list[str]) -> Json | None:
    """The text to be replaced, or None for a whole note that cannot be read."""

    def show(path: str) -> Json:
        params = pick(arguments, "section") or library.without_suggestions
        return {"path": path} | library.get("show", path=path, **params)

    if "section" in arguments:
        return on_first_found(paths, show)
    # A core server may report a missing note in any words.
    for path in paths:
        with suppress(Refused):
            return show(path)
    return None


def _weigh(library: Library, arguments: Arguments, old: Json) -> Effect:
    section, new = arguments.get("section"), arguments["content"]
    body = str(old.get("body") or "")
    size = byte_size(body)
    if not section and isinstance(old.get("size"), int):
        size = old["size"]  # A core server's `body` may lack the opening lines.
    if not arguments.get("shrink"):
        what = f"section {section} of {old['path']}" if section else old["path"]
        guard.check_size(library, what, size, byte_size(new))
        place = {"path": old["path"], **pick(arguments, "section", "workspace")}
        guard.check_not_one_page(library, place, body, new)
    return Effect(
        previous_rev=old.get("rev"),
        removed=size,
        added=byte_size(new),
        lost_headings=_lost_headings(body, arguments),
    )


def _lost_headings(body: str, arguments: Arguments) -> tuple[str, ...]:
    kept = {heading["title"] for heading in scan_headings(arguments["content"])}
    # A section keeps its own heading, which is on its first line.
    first = 2 if "section" in arguments else 1
    titles = [heading["title"] for heading in scan_headings(body) if heading["line"] >= first]
    return tuple(title for title in titles if title not in kept)
