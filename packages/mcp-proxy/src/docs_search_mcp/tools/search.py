"""docs_search: exact hits first, then near matches set apart."""

from ..client.replies import Json, rows_of
from ..text import fit_rows, one_line
from .arguments import Arguments
from .library import Library
from .render import ROWS_BYTES, label, next_call, workspace_notes

DEFAULT_LIMIT = 8
MAX_LIMIT = 20


def search(library: Library, arguments: Arguments) -> list[str]:
    limit = min(arguments.get("limit", DEFAULT_LIMIT), MAX_LIMIT)
    offset = arguments.get("offset", 0)
    reply = library.get(
        "search",
        q=arguments["query"],
        limit=limit,
        offset=offset,
        cat=arguments.get("cat"),
        prefix=arguments.get("prefix"),
    )
    hits = rows_of(reply, "results")
    near = rows_of(reply, "closest") if reply.get("closest") else []
    # Older servers ignore `limit` and send no `total`.
    numbered = enumerate((hits + near)[:limit], offset + 1)
    rows = fit_rows((_hit(number, hit) for number, hit in numbered), ROWS_BYTES)
    exact, loose = rows[: len(hits)], rows[len(hits) :]
    counted = isinstance(reply.get("total"), int)
    total = reply["total"] if counted else len(hits)

    query = one_line(arguments["query"], 200)
    lines = [f'"{query}" -> {total} matches (showing {len(exact)})', *exact]
    if loose:
        lines += ["Near matches (not every keyword occurs as typed):", *loose]
    if not rows:
        lines.append(
            f"offset={offset} is past the last match."
            if total
            else f'no results for "{query}". Try fewer or other keywords, or browse with docs_info.'
        )
    elif offset + len(exact) < total:
        if "paging" in library.features:
            more = "More: " + next_call("docs_search", arguments, offset=offset + len(exact))
        else:
            more = f"More: add keywords, or raise limit (at most {MAX_LIMIT})."
        lines.append(more)
    elif not counted and total >= limit:
        lines.append("This server gives no total, so there may be more.")
    if len(rows) < min(limit, len(hits) + len(near)):
        lines.insert(0, "Cut to fit: fewer hits are shown than were asked for.")
    return ["\n".join(lines + workspace_notes(library, reply))]


def _hit(number: int, hit: Json) -> str:
    line = f" (line {one_line(hit['line'], 12)})" if hit.get("line") else ""
    text = f"{number}. {label(hit)}{line}\n   {one_line(hit.get('snippet') or '', 400)}"
    if section := hit.get("section"):
        text += f"\n   section: {one_line(section, 300)}"
    if (missing := hit.get("missing")) and isinstance(missing, list):
        text += f"\n   missing: {one_line(', '.join(map(str, missing)), 100)}"
    return text
