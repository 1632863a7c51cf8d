"""docs_search: asks for the best passages where the server has them, and else for snippets."""

import re

from ..contract import Json, rows_of
from ..text import byte_size, clip, one_line
from . import passages, snippets
from .arguments import Arguments, pick
from .library import Library
from .render import FILTERS, filter_notes, next_call, workspace_notes

DEFAULT_LIMIT = 8
MAX_LIMIT = 20
ECHOED_LENGTH = 200
CUT = "Cut to fit: fewer hits are shown than were asked for."
QUOTE_NOT_FOUND = "No document has the quoted words together. These hits are for the words apart."
ONLY_SUBSTRINGS = "The matches have it only inside something longer. exact=true shows them."
# A phrase as the server finds it. A quote after a digit or a letter, as in `5" disk`, opens none.
_QUOTED = re.compile(r'(?<![0-9A-Za-z=])["“”„]([^"“”„]+)["“”]')
# A query with this many words outside its quotes is taken for a sentence.
_SENTENCE_WORDS = 4


def search(library: Library, arguments: Arguments, room: int) -> list[str]:
    limit = min(arguments.get("limit", DEFAULT_LIMIT), MAX_LIMIT)
    params = {"q": arguments["query"], "limit": limit, "also": library.widened}
    params |= pick(arguments, "offset", "cat", "prefix", "path", *FILTERS)
    find = _best if "best" in library.features and not arguments.get("exact") else _exact
    return ["\n".join(find(library, arguments, params, room))]


def _best(library: Library, arguments: Arguments, params: Json, room: int) -> list[str]:
    offset = arguments.get("offset", 0)
    # How much the rows will take is not known yet. To ask for too much and let the weakest
    # passages give way shows more than a guess does, and costs less than a second request.
    wanted = room - byte_size(_first_line(arguments, 0, 0, room))
    reply, notes = _best_reply(library, params | {"mode": "best", "bytes": wanted})
    hits, total = rows_of(reply, "results"), reply.get("total", 0)
    notes += workspace_notes(library, reply, hits)
    if not hits:
        notes += [ONLY_SUBSTRINGS] if total and not offset else []
        return [_first_line(arguments, total, 0, room), *_nothing(library, arguments), *notes]
    shown = passages.hits_that_fit(hits, room)
    # The total counts only exact matches, so a full page is the only sign of others.
    if len(shown) < len(hits) or offset + len(shown) < total or len(hits) == params["limit"]:
        notes.insert(0, f"More: offset={offset + len(shown)}")
    first_line = _first_line(arguments, total, len(shown), room)
    room -= byte_size("\n".join([first_line, *notes, ""]))
    return [first_line, passages.render(shown, offset + 1, room), *notes]


def _best_reply(library: Library, params: Json) -> tuple[Json, list[str]]:
    """The reply, with a note if it is for the query without its quotes."""
    reply = library.get("search", **params)
    if reply.get("results") or not (unquoted := _sentence_without_quotes(params["q"])):
        return reply, []
    # An empty page past the last hit does not mean that the phrase found nothing.
    if params.get("offset") and library.get("search", **params | {"offset": 0}).get("results"):
        return reply, []
    reply = library.get("search", **params | {"q": unquoted})
    return reply, [QUOTE_NOT_FOUND] if reply.get("results") else []


def _sentence_without_quotes(query: str) -> str | None:
    """People quote a label or message from memory, and the whole sentence may still find it."""
    has_phrase = any(phrase.strip() for phrase in _QUOTED.findall(query))
    is_sentence = len(_QUOTED.sub(" ", query).split()) >= _SENTENCE_WORDS
    return _QUOTED.sub(r" \1 ", query) if has_phrase and is_sentence else None


def _exact(library: Library, arguments: Arguments, params: Json, room: int) -> list[str]:
    reply = library.get("search", **params)
    limit, offset = params["limit"], arguments.get("offset", 0)
    hits = rows_of(reply, "results")
    near = rows_of(reply, "closest") if reply.get("closest") else []
    # Older servers ignore `limit` and send no `total`.
    wanted = (hits + near)[:limit]
    has_total = isinstance(reply.get("total"), int)
    total = reply["total"] if has_total else len(hits)
    notes = workspace_notes(library, reply, wanted)
    if not wanted:
        return [_first_line(arguments, total, 0, room), *_nothing(library, arguments), *notes]

    def lines(rows: list[str]) -> list[str]:
        exact, loose = rows[: len(hits)], rows[len(hits) :]
        text = [_first_line(arguments, total, len(exact), room), *exact]
        if loose:
            text += ["Near matches (missing = not there as typed; another form may be):", *loose]
        if offset + len(exact) < total:
            text.append(_more(library, arguments, offset + len(exact)))
        elif not has_total and total >= limit:
            text.append("This server gives no total, so there may be more.")
        return text + notes + ([CUT] if len(rows) < len(wanted) else [])

    for rows in snippets.ever_shorter(wanted, offset + 1):
        if byte_size("\n".join(lines(rows))) <= room:
            break
    return lines(rows)


def _first_line(arguments: Arguments, total: int, shown: int, room: int) -> str:
    return f'"{_echo(arguments, room)}" -> {total} matches (showing {shown})'


def _echo(arguments: Arguments, room: int) -> str:
    return clip(one_line(arguments["query"], ECHOED_LENGTH), room // 8)


def _nothing(library: Library, arguments: Arguments) -> list[str]:
    if "offset" in arguments:
        return [f"offset={arguments['offset']} is past the last match."]
    query = one_line(arguments["query"], ECHOED_LENGTH)
    advice = f'no results for "{query}". Try fewer or other keywords, or browse with docs_info.'
    return [advice, *filter_notes(library, arguments)]


def _more(library: Library, arguments: Arguments, offset: int) -> str:
    if "paging" in library.features:
        return "More: " + next_call("docs_search", arguments, offset=offset)
    return f"More: add keywords, or raise limit (at most {MAX_LIMIT})."
