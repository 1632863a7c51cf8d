"""A document, lists of documents, and the state of a library."""

from ... import models
from ...terminal import Screen, inert
from .common import kilobytes, labels, lines, place, workspace_note


def document(screen: Screen, shown: models.Shown) -> str:
    if not screen.is_terminal:
        return shown["body"]
    facts = f"[{shown['path']}] ({kilobytes(shown['size'])})"
    if rev := shown.get("rev"):
        facts += f" rev {rev}"
    if author := shown.get("author"):
        facts += f" by {author}"
    body = shown["body"].replace("\r\n", "\n").removesuffix("\n").split("\n")
    return f"\n{screen.paint('bold', shown['title'])} {screen.paint('dim', facts)}\n{lines(*body)}"


def outline(shown: models.Shown) -> str:
    rows = shown["outline"]
    return lines(*(f"{'#' * row['level']} {row['title']} (line {row['line']})" for row in rows))


def listing(screen: Screen, found: models.Listing, sort: str) -> str:
    parts = [lines(f"total: {found['total']} docs{workspace_note(found)}", "")]
    is_grouped, group = sort == "title" and "workspace" not in found, None
    for row in found["docs"]:
        top = models.category(row["path"])
        if is_grouped and top != group:
            group = top
            parts.append(f"\n{screen.paint('bold', f'### {top}/')}\n")
        parts.append(_listed(screen, row, sort))
    return "".join(parts)


def tree(screen: Screen, found: models.Tree, sort: str) -> str:
    parts = [
        lines(
            f"total: {len(found['folders'])} folders, {found['total']} docs{workspace_note(found)}"
        )
    ]
    for folder in found["folders"]:
        about = lines(f"-- {folder['count']} docs, updated {folder['updated']}")
        parts.append(f"  + {screen.paint('path', folder['path'] + '/')} {about}")
    return "".join(parts + [_listed(screen, row, sort) for row in found["docs"]])


def links(found: models.Links) -> str:
    groups = {
        "links": [f"{row['path']} -- {row['title']}" for row in found["links"]],
        "backlinks": [f"{row['path']} -- {row['title']}" for row in found["backlinks"]],
        "broken": found["broken"],
    }
    return "".join(
        lines(f"{name}: {len(rows)}", *(f"  {row}" for row in rows))
        for name, rows in groups.items()
    )


def status(stats: models.Stats, where: str, index: str | None) -> str:
    """A server does not say where its index is."""
    workspaces = stats.get("workspaces")
    return lines(
        f"docs:    {where}",
        *([f"db:      {index}"] if index else []),
        f"records: {stats['count']}",
        f"updated: {stats['updated']}",
        "stale:   no",  # Asking has brought the index up to date.
        *([f"workspaces: {', '.join(workspaces)}"] if workspaces else []),
        *_skipped(stats),
        *_left_out(stats),
    )


def indexed(stats: models.Stats, where: str, index: str | None, spent: str) -> str:
    return lines(
        f"indexed {stats['count']} docs in {spent}",
        f"  docs: {where}",
        *([f"  db:   {index}"] if index else []),
        *_skipped(stats),
        *_left_out(stats),
    )


def _listed(screen: Screen, row: models.Listed, sort: str) -> str:
    about = f"-- {row['title']} ({kilobytes(row['size'])})"
    if sort == "updated":
        about += f" {row['updated']}"
    facts = f" [{', '.join(labels(row))}]" if screen.is_terminal and labels(row) else ""
    return f"  . {screen.paint('path', place(row))} {inert(about)}{screen.paint('dim', facts)}\n"


def _skipped(stats: models.Stats) -> list[str]:
    if not (rows := [f"  {place(row)}: {row['reason']}" for row in stats.get("skipped", ())]):
        return []
    if more := stats["skipped_count"] - len(rows):
        rows.append(f"  and {more} more")
    return [f"skipped: {stats['skipped_count']}", *rows]


def _left_out(stats: models.Stats) -> list[str]:
    rows = [f"  {place(row)}: {row['rule']} ({row['count']})" for row in stats.get("left_out", ())]
    heading = "left out by .gitignore (a `!` line in .docsignore brings one back):"
    return [heading, *rows] if rows else []
