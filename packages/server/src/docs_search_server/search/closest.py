"""Near matches: what `best` would offer beside the exact matches, when those are no answer."""

from itertools import islice

from ..index import queries
from ..index.engine import Address
from ..index.schema import TERM
from ..text.folding import fold_text
from ..text.language import is_question
from .filters import View
from .interpreter import intent_of
from .matching import lacking
from .pieces import Read
from .request import Question, Request
from .results import Match

_ENOUGH_HITS = 10
# Beside exact matches of keywords, a near match needs two words and half the best score.
_LEAST_WORDS_BESIDE_HITS = 2
_LEAST_SCORE_BESIDE_HITS = 0.5


def wanted(question: Question, hits: list[Match]) -> bool:
    """Whether `hits`, which are all the exact matches, leave the question unanswered."""
    if not hits or is_question(question.text):
        return True
    names = (fold_text(f"{hit.record.path} {hit.record.entry.title}") for hit in hits)
    is_named = any(all(keyword in name for keyword in question.keywords) for name in names)
    return not is_named and len(hits) < _ENOUGH_HITS


def closest(view: View, request: Request, exact: list[Address], read: Read) -> list[Match]:
    """Fills the room that the exact matches, whose rows these are, leave on the page."""
    intent = intent_of(view, request.question.text)
    is_answered = bool(exact) and not intent.is_question
    if is_answered:
        held = (queries.any_term(TERM, concept.terms) for concept in intent.concepts)
        enough = queries.any_of(held, min(_LEAST_WORDS_BESIDE_HITS, len(intent.concepts)))
        view.narrow(enough)
        known = queries.any_document(view.documents_of(exact))
        if not view.reader.some(queries.all_of(view.scope, without=[known]), 1):
            return []

    from . import ranking  # Most exact searches never get here, and start sooner without these.
    from .best import Page
    from .passages import Passages

    passages = Passages(view, intent)
    ranked = list(islice(ranking.rank(view, intent, passages, exact), request.limit))
    near = [each for each in ranked if not each.exact]
    if is_answered and near:
        least = _LEAST_SCORE_BESIDE_HITS * ranked[0].document.score
        near = [each for each in near if each.document.score >= least]
    room = request.limit - len(exact)
    matches = Page(view, intent, passages, request, read).matches(near[:room])
    return [match._replace(missing=_missing(match, request.question, read)) for match in matches]


def _missing(match: Match, question: Question, read: Read) -> list[str]:
    keywords = lacking(match.record, question.keywords, read)
    return list(dict.fromkeys(question.keywords[keyword] for keyword in keywords))
