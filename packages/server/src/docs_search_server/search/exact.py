"""The default search: the documents that hold every keyword, and near matches if those are few."""

from ..index.engine import Address
from . import closest, documents, matching
from .filters import View
from .interpreter import literal_intent_of
from .pieces import Read
from .request import Request
from .results import Match, Matches
from .snippets import Quoter


def search(view: View, request: Request, read: Read) -> Matches:
    question = request.question
    keywords = list(question.keywords)
    total, page = 0, list[Address]()
    if exact := matching.exact(view, keywords, read):
        intent = literal_intent_of(view, question.text)
        bonus = documents.clauses(intent) + documents.closeness_clauses(intent, keywords)
        total, page = documents.exact_page(view, exact, bonus, request)
    records = [view.record(row) for row in page]
    quote = Quoter(keywords, read).quote
    hits = [Match(record, quote(record) if request.snippets else None) for record in records]
    if total < request.limit and not request.offset and closest.wanted(question, hits):
        return Matches(total, hits, closest.closest(view, request, page, read))
    return Matches(total, hits)
