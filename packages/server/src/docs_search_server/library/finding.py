"""Runs a search for the facade, and shapes its reply as the API gives it."""

import threading
from collections.abc import Iterator, Mapping
from functools import partial

from ..errors import DocsSearchError
from ..index.records import Record
from ..index.snapshot import Snapshot
from ..meaning.nearness import Vectors
from ..models import MAX_RESULTS, Filter, Found, Hit, Passage, SearchOptions, category
from ..search import exact
from ..search.filters import View
from ..search.marks import Marked
from ..search.pieces import Piece, Read, pieces_of
from ..search.request import Question, Request
from ..search.results import MarkedExcerpt, Match, Matches
from ..storage.contents import Unreadable
from ..storage.tree import DocumentTree
from ..times import iso
from . import authorship, replies

DEFAULT_RESULTS = 20
DEFAULT_PASSAGE_BYTES = 4000
MAX_PASSAGE_BYTES = 32_000

# A search lets go of the interpreter's lock at every call into tantivy, and many threads that
# trade it each time are slower than a queue. Two searches run at once, so that one can use the
# interpreter while the other is in tantivy. The wait is bounded, so a slow one holds up no one.
# This is for searches from /mcp, and for any that `web/loop.py` hands on while one is slow.
_RUNNING = threading.Semaphore(2)
_MAX_WAIT_SECONDS = 0.2


class Search:
    """One search. Making it checks the request, before any indexing is waited for."""

    def __init__(
        self, query: str, filter: Filter, options: SearchOptions, vectors: Vectors | None = None
    ) -> None:
        if options.mode not in ("", "exact", "best"):
            raise DocsSearchError("bad_parameter", "mode is best, or absent for exact matches.")
        if options.sort not in ("", "relevance", "updated"):
            raise DocsSearchError("bad_parameter", "sort is updated, or absent for the best first.")
        self._is_best = options.mode == "best"
        self._question = Question.with_phrases(query) if self._is_best else Question.literal(query)
        self._filter, self._options, self._vectors = filter, options, vectors

    def run(self, snapshot: Snapshot, trees: Mapping[str, DocumentTree], *, widened: bool) -> Found:
        def read(record: Record) -> Iterator[Piece]:
            return pieces_of(partial(_bytes_at, trees[record.workspace], record.path))

        selection = authorship.selection(snapshot, trees, self._filter)
        search = _best_search if self._is_best else exact.search
        has_slot = _RUNNING.acquire(timeout=_MAX_WAIT_SECONDS)
        try:
            total, results, closest = search(View(snapshot, selection), self._request(), read)
        finally:
            if has_slot:
                _RUNNING.release()
        hits, near = ([self._hit(match, widened) for match in each] for each in (results, closest))
        authorship.sign(snapshot, trees, hits + near)
        return {"results": hits, "total": total, "closest": near}

    def _request(self) -> Request:
        options = self._options
        limit = DEFAULT_RESULTS if options.limit is None else options.limit
        budget = DEFAULT_PASSAGE_BYTES if options.passage_bytes is None else options.passage_bytes
        return Request(
            self._question,
            limit=min(max(limit, 1), MAX_RESULTS),
            offset=max(options.offset, 0),
            snippets=options.snippets,
            passage_bytes=min(max(budget, 0), MAX_PASSAGE_BYTES) if self._is_best else 0,
            newest_first=options.sort == "updated",
            vectors=self._vectors,
        )

    def _hit(self, match: Match, widened: bool) -> Hit:
        record, entry = match.record, match.record.entry
        hit: Hit = {
            "path": record.path,
            "cat": category(record.path),
            "title": entry.title,
            "updated": iso(entry.stamp.modified),
        }
        if match.quote:
            hit["snippet"] = _bracketed(match.quote.snippet)
            hit["line"] = match.quote.line
            hit["section"] = record.outline.section_at(match.quote.line)
        if self._is_best:
            hit["exact"] = match.exact
            if match.quote:
                hit["passages"] = [_passage(record, each) for each in match.excerpts]
        elif not match.exact:
            hit["missing"] = list(match.missing)
        replies.label(hit, entry.tags, entry.status)
        if entry.superseded_by:
            hit["superseded_by"] = entry.superseded_by
        if entry.outdated:
            hit["outdated"] = True
        return replies.placed(hit, record.workspace, widened)


def _best_search(view: View, request: Request, read: Read) -> Matches:
    from ..search import best  # An exact search starts sooner without it.

    return best.search(view, request, read)


def _bytes_at(tree: DocumentTree, path: str, start: int, most: int) -> bytes:
    try:
        return tree.read_bytes(path, start, most)
    except (FileNotFoundError, Unreadable):
        return b""  # The file has changed since this request began.


def _passage(record: Record, shown: MarkedExcerpt) -> Passage:
    excerpt = shown.excerpt
    return {
        "line": excerpt.line,
        "end_line": excerpt.end_line,
        "section": record.outline.section_at(excerpt.line),
        "text": excerpt.text,
        "marks": [[mark.start, mark.end] for mark in shown.marks],
        "rank": excerpt.rank,
    }


def _bracketed(snippet: Marked) -> str:
    """The contract marks a snippet's keywords with these brackets."""
    text, parts, done = snippet.text, [], 0
    for start, end in snippet.marks:
        parts += [text[done:start], "【", text[start:end], "】"]
        done = end
    return "".join(parts) + text[done:]
