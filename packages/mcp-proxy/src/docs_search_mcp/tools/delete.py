"""docs_delete: removes a note, and says how to get it back or erase it for good."""

from ..errors import UsageError
from ..text import one_line
from .arguments import Arguments, pick
from .library import Library
from .receipt import way_back, whereabouts
from .render import next_call

# The least time for which the contract has a server with `history` keep a deleted note.
KEPT_DAYS = 30


def delete(library: Library, arguments: Arguments, room: int) -> list[str]:
    if "rev" in arguments and "purge" not in arguments:
        raise UsageError("rev goes with purge. To delete only an unchanged note, pass if_rev.")
    reply = library.post("delete", **pick(arguments, "path", "if_rev", "purge", "rev"))
    path = reply.get("deleted") or arguments["path"]
    lines = [f"deleted: {one_line(path)} ({whereabouts(library, reply)})"]
    workspace = pick(arguments, "workspace")
    if arguments.get("purge"):
        lines.append("It was purged with its history, and cannot be recovered.")
        if others := reply.get("namesakes"):
            listing = next_call("docs_info", {}, mode="history", **workspace)
            lines.append(
                f"Other notes of that path are still kept: {one_line(others)}. "
                f"To erase a deleted one, purge it with its rev from: {listing}"
            )
    elif reply.get("recoverable", "history" in library.features):
        rev = reply.get("rev") or reply.get("previous_rev")
        recovery = way_back(library, path, rev, workspace)
        lines.append(f"It can be recovered for {KEPT_DAYS} days: {recovery}")
        # By then a new note may have the name, and the rev keeps the purge away from that one.
        which = rev if "changes" in library.features else None
        purge = next_call("docs_delete", {}, path=path, **workspace, purge=True, rev=which)
        lines.append(f"To erase it for good: {purge}")
    else:
        lines.append("The server keeps no copy, so it cannot be recovered.")
    return ["\n".join(lines)]
