"""Scores whole documents. A score is a sum of points, and each clause here gives some."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ..index import labels, queries
from ..index.engine import Address
from ..index.queries import Query
from ..index.schema import DOCUMENT_DEFINES, IN_NAME, IN_TEXT, NAME, TERM, Kind
from ..index.strengths import NAME_STEP, TEXT_STEP
from ..text.terms import stem
from ..text.words import tokens_of
from .filters import View
from .intent import Intent
from .numbers import LettersAndNumber, NumberQuery
from .request import Request
from .weights import WEIGHTS

# Every match has these points, so that the tiebreak has something to multiply.
_MATCH_POINTS = 0.01
# Two keywords stand close with at most this many tokens between them. A space is one.
_CLOSE_TOKENS = 7
_MAX_CLOSE_PAIRS = 6
# Below this, the names would cost a long query a third of its time and hardly move a score.
_LEAST_NAME_SHARE = 0.1


class ScoredDocument(NamedTuple):
    score: float
    # The number that the document's passages have too.
    document: int
    row: Address


def clauses(intent: Intent) -> list[Query]:
    """Each of these gives points to the documents that it matches."""
    found = []
    name_share = _name_share(intent)
    for concept in intent.concepts:
        found += concept.clauses(text_clauses, concept.weight)
        if name_share >= _LEAST_NAME_SHARE:
            found += concept.clauses(_title_and_path_clauses, name_share * concept.weight)
    return found + _whole_name_clauses(intent)


def whole_query_clauses(intent: Intent) -> list[Query]:
    """Of a few words, a document with all should beat one with a single one in its title."""
    if not intent.is_short:
        return []
    every = queries.all_of([queries.any_term(TERM, each.terms) for each in intent.words])
    found = [queries.scoring(every, WEIGHTS.every_term * intent.weight)]
    if intent.is_prose and not intent.is_question:
        named = queries.all_of([_in_name(concept.term) for concept in intent.concepts])
        found.append(queries.scoring(named, WEIGHTS.every_term_in_name * intent.weight))
    return found


def own_page(query: NumberQuery) -> Query | None:
    """Matches a ticket's or version's own page, as `adr/0007-logs.md` is for `ADR-7`."""
    if query.is_version:
        return _in_name(query.term)
    if not (parts := LettersAndNumber.of(query.term)):
        return None
    # The stemmer leaves `rfcs` as it is.
    kind = _in_name(stem(parts.letters), stem(f"{parts.letters}s"))
    return queries.all_of([kind, queries.term(NAME, labels.filed_under(parts.number))])


def text_clauses(term: str, weight: float) -> list[Query]:
    return _digit_clauses(IN_TEXT, term, TEXT_STEP * weight)


def closeness_clauses(intent: Intent, keywords: list[str]) -> list[Query]:
    """Rewards keywords that stand together, for a search that does not look at passages."""
    points = WEIGHTS.together * intent.weight / len(keywords)
    found = []
    for left, right in pairwise(keywords[: _MAX_CLOSE_PAIRS + 1]):
        tokens = [*tokens_of(left)[-2:], *tokens_of(right)[:2]]
        if len(set(tokens)) == len(tokens):
            found.append(queries.scoring(queries.phrase(tokens, _CLOSE_TOKENS), points))
    return found


def exact_page(
    view: View, exact: Query, bonus: list[Query], request: Request
) -> tuple[int, list[Address]]:
    """How many documents match `exact`, and one page of them."""
    query = queries.all_of([queries.scoring(exact, _MATCH_POINTS)], bonus=bonus)
    needed = view.count_documents() if request.newest_first else request.offset + request.limit
    total, best = _leading(view, query, needed, count=True)
    rows = [each.row for each in best]
    if request.newest_first:
        rows = [rows[n] for n in view.newest_first(rows)]
    return total, request.page_of(rows)


def top(view: View, query: Query, limit: int) -> list[ScoredDocument]:
    return _leading(view, query, limit, count=False)[1]


def by_score(scored: Iterable[ScoredDocument]) -> list[ScoredDocument]:
    """Best first, in an order that is the same in every process and after any merge."""
    return sorted(scored, key=lambda each: (-each.score, each.document))


def _leading(
    view: View, query: Query, limit: int, *, count: bool
) -> tuple[int, list[ScoredDocument]]:
    """The number of matches if that is asked for, and the best of them."""
    # Tantivy settles a tie by the rows' addresses, so every row that ties with the last is needed.
    asked = limit + 1
    while True:
        total, hits = view.reader.scored(query, asked, count=count)
        scores, rows = [score for score, _ in hits], [row for _, row in hits]
        if len(hits) < asked or scores[-1] < scores[limit - 1]:
            break
        asked *= 2
    return total, by_score(map(ScoredDocument, scores, view.documents_of(rows), rows))[:limit]


def _name_share(intent: Intent) -> float:
    shortness = min(1, WEIGHTS.name_terms / max(len(intent.concepts), 1))
    share: float = WEIGHTS.name * shortness**WEIGHTS.name_fading
    return min(share, WEIGHTS.name_in_prose) if intent.is_prose else share


def _in_name(*terms: str) -> Query:
    """Matches the documents with one of these in their title or path."""
    return queries.any_of(queries.term(kind, term) for kind in IN_NAME.values() for term in terms)


def _title_and_path_clauses(term: str, weight: float) -> list[Query]:
    return _digit_clauses(IN_NAME, term, NAME_STEP * weight)


def _whole_name_clauses(intent: Intent) -> list[Query]:
    found = [
        queries.scoring(queries.term(DOCUMENT_DEFINES, label), share * intent.weight)
        for label, share in intent.definitions()
    ]
    if intent.name:
        named = queries.term(NAME, intent.name)
        found.append(queries.scoring(named, WEIGHTS.is_the_name * intent.weight))
    return found


def _digit_clauses(kinds: dict[int, Kind], term: str, step: float) -> list[Query]:
    """Together these give `step` points for each step of the term's stored strength."""
    return [queries.scoring(queries.term(k, term), digit * step) for digit, k in kinds.items()]
