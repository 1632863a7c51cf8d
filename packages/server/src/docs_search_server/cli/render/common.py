"""What every command's output is made of."""

from collections.abc import Mapping
from typing import NamedTuple

from ... import models
from ...terminal import inert


class Answer(NamedTuple):
    reply: Mapping[str, object]  # for --json
    text: str


def lines(*texts: str) -> str:
    return "".join(f"{inert(text)}\n" for text in texts)


def place(row: models.Row) -> str:
    """The row's path, with its workspace if it names one."""
    return f"{row['path']} [{row['ws']}]" if row.get("ws") else row["path"]


def workspace_note(reply: models.Spanning) -> str:
    return " (workspace=all)" if "workspace" in reply else ""


def the_rest(total: int, seen: int) -> list[str]:
    """A line that tells how to get what comes after the first `seen`, if anything does."""
    more = total - seen
    return [f"({more} more: raise --limit, or go on with --offset {seen})"] if more > 0 else []


def kilobytes(size: int) -> str:
    return f"{size // 1024}KB"


def labels(row: models.Labels) -> list[str]:
    """A document's status, tags and author, as far as it has them."""
    found = [row.get("status", ""), *(f"#{tag}" for tag in row.get("tags", ()))]
    if author := row.get("author"):
        found.append(f"by {author}")
    return list(filter(None, found))
