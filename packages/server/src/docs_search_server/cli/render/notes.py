"""What a write did, and a note's past."""

from ... import models
from ...terminal import Screen
from .common import lines, place, the_rest

_UPLOAD_VERBS = {"overwrite": "overwrote", "append": "appended"}
_ACTION_WIDTH = len("overwrite")  # The longest action in the feed.
_DIFF_COLOURS = {"+": "added", "-": "removed", "@": "dim"}


def uploaded(reply: models.Written, if_exists: str, spent: str) -> str:
    # A server that does not say what it did has done what it was asked, or made the note.
    is_new = reply.get("action") == "create"
    verb = "uploaded" if is_new else _UPLOAD_VERBS.get(if_exists, "uploaded")
    path = reply["path"]
    done = f"{verb}: {path.rpartition('/')[2]} -> {path}"
    return lines(done, f"reindexed {reply['count']} docs in {spent}")


def warnings(reply: models.Written, workspace: str) -> list[str]:
    """What the writer may not have meant to make."""
    found = []
    if reply.get("new_workspace"):
        alike = ", ".join(reply.get("similar_workspaces", ()))
        found.append(
            f"Made the workspace {workspace}." + (f" Did you mean {alike}?" if alike else "")
        )
    for row in reply.get("similar", ()):
        found.append(f"A note much like this one exists: {row['path']} | {row['title']}")
    return found


def edited(verb: str, reply: models.Written) -> str:
    if reply.get("action") == "unchanged":
        verb = "unchanged"
    text = lines(f"{verb}: {reply['path']} (rev {reply['rev']})")
    if (before := reply.get("previous_rev")) and before != reply["rev"]:
        text += lines(f"To undo it, `restore` it with --rev {before}.")
    return text


def moved(source: str, reply: models.Written) -> str:
    return lines(
        f"moved: {source} -> {reply['path']}",
        *(f"links updated in: {path}" for path in reply.get("updated_links", ())),
        *(f"still links to the old path: {path}" for path in reply.get("unfixed", ())),
    )


def deleted(reply: models.Deleted) -> str:
    text = lines(f"deleted: {reply['deleted']}")
    if reply.get("recoverable"):
        return text + lines(
            f"It can be recovered: `restore` it with --rev {reply['rev']}.",
            "To erase it for good, delete it again with --purge.",
        )
    text += lines("Nothing of it is kept.")
    if others := reply.get("namesakes"):
        text += lines(
            f"Other notes of that path are still kept: {others}.",
            "`history` lists the deleted ones. To erase one, give --purge and its --rev.",
        )
    return text


def history(screen: Screen, reply: models.History) -> str:
    def row(version: models.Version) -> str:
        parts = [version["rev"], version["updated"], f"{version['size']} bytes"]
        if screen.is_terminal:
            parts += [version.get("action", ""), _writer(version)]
        parts.append(version.get("path") or ("(current)" if version.get("current") else ""))
        return "  ".join(filter(None, parts))

    versions = reply.get("versions") or reply.get("deleted")
    return lines(*map(row, versions)) if versions else lines("no deleted notes")


def changes(reply: models.Changes, offset: int) -> str:
    rows = list(map(_change, reply["changes"]))
    rows += the_rest(reply.get("total", 0), offset + len(rows))
    return lines(*rows or ["no changes"])


def diff(screen: Screen, text: str) -> str:
    """In a pipe it is exact, for `patch`."""
    if not screen.is_terminal:
        return text
    return "".join(
        f"{screen.paint(_DIFF_COLOURS.get(line[:1], ''), line)}\n"
        for line in text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    )


def _change(change: models.ChangeRow) -> str:
    what = f"{change['from']} -> {place(change)}" if change.get("from") else place(change)
    revs = f"{change['previous_rev'] or '-'}..{change['rev'] or '-'}"
    parts = [change["time"], change["action"].ljust(_ACTION_WIDTH), what, _writer(change), revs]
    return "  ".join(filter(None, parts))


def _writer(row: models.Version | models.ChangeRow) -> str:
    author, agent = row.get("author", ""), row.get("agent")
    return f"{author} ({agent})" if agent else author
