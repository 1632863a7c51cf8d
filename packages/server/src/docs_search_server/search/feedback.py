"""Rewards the telling words of the best documents, as a reader would search again with them."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from ..index import queries
from ..index.schema import TERM
from ..text.terms import is_unspaced, terms_of
from . import documents
from .documents import ScoredDocument
from .filters import View
from .intent import Intent, rarity
from .passages import PassageId, Passages
from .weights import WEIGHTS

_LEAST_QUERY_WORDS = 4
_SOURCE_DOCUMENTS = 4
# Unless most of the best documents are short, the short ones are there by chance.
_LEAST_SOURCES = 3
# The commonest terms of the sources are weighed by their rarity, and the best of those are used.
_WEIGHED_TERMS = 36
_USED_TERMS = 12
# A longer document is about many things, most of them not the question.
_MAX_SOURCE_PASSAGES = 10


def raised(
    view: View, intent: Intent, passages: Passages, ranked: list[ScoredDocument]
) -> list[ScoredDocument]:
    """The same documents, with what they gain. Only a long query gets feedback."""
    words = sum(not is_unspaced(concept.term) for concept in intent.concepts)
    if words < _LEAST_QUERY_WORDS or len(ranked) <= _SOURCE_DOCUMENTS:
        return ranked
    sources = _short_ones(passages, ranked[:_SOURCE_DOCUMENTS])
    if len(sources) < _LEAST_SOURCES:
        return ranked
    shares: defaultdict[str, float] = defaultdict(float)
    for source in sources:
        counts = _terms(passages, source.document)
        # A source counts for less the further it is behind the best.
        worth = (source.score / ranked[0].score) ** 2 / max(counts.total(), 1)
        for term, count in counts.items():
            shares[term] += worth * count
    scale = WEIGHTS.feedback * words * len(sources) / _SOURCE_DOCUMENTS
    among = queries.unscored(queries.any_document([each.document for each in ranked]))
    clauses = [
        clause
        for term, weight in _telling(view, shares).items()
        for clause in documents.text_clauses(term, scale * weight)
    ]
    query = queries.all_of([queries.any_of(clauses), among])
    gains = {each.document: each.score for each in documents.top(view, query, len(ranked))}
    return [each._replace(score=each.score + gains.get(each.document, 0)) for each in ranked]


def _short_ones(passages: Passages, ranked: list[ScoredDocument]) -> list[ScoredDocument]:
    beyond = passages.at([PassageId(each.document, _MAX_SOURCE_PASSAGES + 1) for each in ranked])
    long = {found.id.document for found in beyond}
    return [each for each in ranked if each.document not in long]


def _terms(passages: Passages, document: int) -> Counter[str]:
    ids = [PassageId(document, number + 1) for number in range(_MAX_SOURCE_PASSAGES)]
    records = map(passages.record, passages.at(ids))
    text = " ".join(each.content if not n else each.passage.text for n, each in enumerate(records))
    return Counter(terms_of(text))


def _telling(view: View, shares: Mapping[str, float]) -> dict[str, float]:
    """The most telling terms, each with its rarity times its share among them."""
    among = view.count_documents()
    common = sorted(shares, key=lambda term: (-shares[term], term))[:_WEIGHED_TERMS]
    worth = {term: shares[term] * rarity(view.count(TERM, term), among) for term in common}
    telling = sorted(worth, key=lambda term: -worth[term])[:_USED_TERMS]
    whole = sum(shares[term] for term in telling)
    return {term: worth[term] / whole for term in telling}
