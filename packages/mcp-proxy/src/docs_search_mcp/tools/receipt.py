"""Tells an agent what its write did, what it removed, and how to undo it."""

from typing import NamedTuple

from ..contract import Json, rows_of
from ..text import counted, one_line
from .arguments import Arguments, pick
from .guard import GUARDED_BYTES
from .library import Library
from .render import label, next_call, some


class Effect(NamedTuple):
    """What is known here of a write. What the server's reply says comes first."""

    created: bool = False
    previous_rev: str | None = None
    removed: int | None = 0
    """In bytes. None if the old text could not be read."""
    added: int = 0
    lost_headings: tuple[str, ...] = ()
    moved_from: str | None = None


def receipt(library: Library, arguments: Arguments, reply: Json, effect: Effect) -> str:
    effect = effect._replace(**pick(reply, "previous_rev", "removed", "added"))
    if "previous_rev" in reply:
        effect = effect._replace(created=reply["previous_rev"] is None)
    deed = f"moved: {one_line(effect.moved_from)} ->" if effect.moved_from else "written:"
    lines = [f"{deed} {one_line(reply.get('path'))} ({whereabouts(library, reply)})"]
    if reply.get("rev"):
        lines.append(f"rev: {one_line(reply['rev'])}")
    if reply.get("action") == "unchanged":
        return "\n".join([*lines, "It was so already, and nothing changed."])
    lines += _links(reply) if effect.moved_from else [_difference(effect)]
    if reply.get("action") == "create" and arguments.get("if_exists") in ("append", "overwrite"):
        lines.append("No note had that name, so this is a new one.")
    if undo := _undo(library, pick(arguments, "workspace"), reply, effect):
        lines.append(undo)
    return "\n".join(lines + _similar(reply) + _new_workspace(library, reply, effect))


def way_back(library: Library, path: str, rev: str | None, more: Arguments) -> str:
    """The call that brings back an earlier version. `more` has the rest of its arguments."""
    if rev and "changes" in library.features:
        return next_call("docs_write", {}, filename=path, restore=rev, **more)
    note = {"path": path, **pick(more, "workspace")}
    if rev:
        return f"{next_call('docs_read', {}, **note, rev=rev)}, then write that text."
    return f"{next_call('docs_info', {}, **note, mode='history')}, then read and write that text."


def whereabouts(library: Library, reply: Json) -> str:
    place = f"workspace {one_line(library.workspace)}" if library.workspace else "the library"
    count = reply.get("count")
    return f"{counted(count, 'document')} in {place}" if isinstance(count, int) else f"in {place}"


def _difference(effect: Effect) -> str:
    removed = counted(effect.removed, "byte") if effect.removed else "nothing"
    if effect.removed is None:
        removed = "the old text"
    headings = f" Headings gone: {some(effect.lost_headings)}." if effect.lost_headings else ""
    return f"It removed {removed}, and added {counted(effect.added, 'byte')}.{headings}"


def _links(reply: Json) -> list[str]:
    lists = {
        "Links were updated in": reply.get("updated_links"),
        "These cannot be changed here, and still link to the old path": reply.get("unfixed"),
    }
    return [f"{words}: {some(paths)}" for words, paths in lists.items() if paths]


def _undo(library: Library, workspace: Arguments, reply: Json, effect: Effect) -> str | None:
    path = str(reply.get("path"))
    # With `if_rev`, an undo cannot take someone's later change with it.
    more = {"if_rev": reply.get("rev") if "revisions" in library.features else None, **workspace}
    if effect.moved_from:
        call = next_call("docs_write", {}, filename=effect.moved_from, move_from=path, **workspace)
    elif effect.created:
        call = next_call("docs_delete", {}, path=path, **more)
    elif effect.removed == 0 and "changes" not in library.features:
        return None
    elif "history" not in library.features and "changes" not in library.features:
        return "This server keeps no history, so only you can put the old text back."
    else:
        # The undo removes what this write added, which may be enough for the guard to refuse it.
        more["shrink"] = effect.added - (effect.removed or 0) > GUARDED_BYTES / 2
        call = way_back(library, path, effect.previous_rev, more)
    return f"To undo: {call}"


def _similar(reply: Json) -> list[str]:
    if not reply.get("similar"):
        return []
    rows = [f"- {label(row)}" for row in rows_of(reply, "similar")]
    return ["This is much like another note. If it has the same subject, keep only one:", *rows]


def _new_workspace(library: Library, reply: Json, effect: Effect) -> list[str]:
    """A mistyped name makes a library that nobody else looks in."""
    name = one_line(library.workspace)
    if reply.get("new_workspace"):
        alike = reply.get("similar_workspaces") or []
        doubt = f" Did you mean {some(alike)}? If so, write it there and delete this one."
        return [f"This created a new workspace, {name}.{doubt if alike else ''}"]
    # A server whose replies have no `action` does not say when it makes a workspace.
    if library.workspace and effect.created and reply.get("count") == 1 and "action" not in reply:
        return [
            f"Workspace {name} is new or was empty. If you meant another, "
            'docs_info mode="stats" workspace="all" names them.'
        ]
    return []
