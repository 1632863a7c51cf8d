"""The search that shows the answer: documents in one order, with their best passages."""

from bisect import bisect_right
from collections.abc import Sequence

from ..index.records import Record
from . import matching, meaning, phrases, ranking
from .excerpts import excerpts
from .filters import View
from .intent import Intent
from .interpreter import intent_of
from .lookup import details_of
from .marks import Marked, Span, TermMarks, keyword_marks
from .passages import PassageId, Passages, ScoredPassage
from .pieces import Read
from .ranking import Ranked
from .request import Request
from .results import MarkedExcerpt, Match, Matches
from .snippets import Quote, Quoter, shortened
from .weights import WEIGHTS


def search(view: View, request: Request, read: Read) -> Matches:
    question = request.question
    intent = intent_of(view, question.text)
    passages = Passages(view, intent)
    phrases.require(view, passages, question.phrases)
    exact_query = matching.exact(view, question.keywords, read)
    exact = view.rows(exact_query) if exact_query else []
    near = meaning.near(view, request, intent)
    passages.add(*near.passage_clauses(passages.weight))
    ranked = ranking.rank(view, intent, passages, exact, near)
    if request.newest_first:
        every = list(ranked)
        ranked = (every[n] for n in view.newest_first([each.document.row for each in every]))
    shown = request.page_of(ranked)
    return Matches(len(exact), Page(view, intent, passages, request, read).matches(shown))


def _standing(share_of_best: float) -> float:
    """What a passage's score is multiplied by, for its document's place on the page."""
    return 1 - WEIGHTS.standing * (1 - share_of_best)


class Page:
    """Gives each of some ranked documents its snippet and its share of the passages."""

    def __init__(
        self, view: View, intent: Intent, passages: Passages, request: Request, read: Read
    ) -> None:
        self._view, self._intent, self._passages = view, intent, passages
        self._request = request
        self._term_marks = TermMarks(intent.terms)
        self._quoter = Quoter(request.question.keywords, read)

    def matches(self, ranked: Sequence[Ranked]) -> list[Match]:
        records = [self._view.record(each.document.row) for each in ranked]
        pairs = list(zip(ranked, records, strict=True))
        if not self._request.snippets:
            return [Match(record, None, each.exact) for each, record in pairs]
        found = self._passages_of(ranked, records)
        best_score = max((each.document.score for each in ranked), default=0) or 1
        candidates = [
            passage._replace(score=passage.score * _standing(each.document.score / best_score))
            for each, own in zip(ranked, found, strict=True)
            for passage in own
        ]
        shown = excerpts(self._intent, self._passages, candidates, self._request.passage_bytes)
        matches = []
        for (each, record), own in zip(pairs, found, strict=True):
            marked = [
                MarkedExcerpt(excerpt, self._marks(excerpt.text))
                for excerpt in shown.get(each.document.document, [])
            ]
            matches.append(Match(record, self._quote(own, marked), each.exact, marked))
        return matches

    def _passages_of(
        self, ranked: Sequence[Ranked], records: list[Record]
    ) -> list[list[ScoredPassage]]:
        """For each document. One that has none of the best passages still needs a snippet."""
        lacking = [each.document.document for each in ranked if not each.passages]
        lesser = self._passages.best_of_each(lacking)
        best_score = max((each.passages[0].score for each in ranked if each.passages), default=1)
        found = []
        for each, record in zip(ranked, records, strict=True):
            if each.passages:
                found.append(each.passages)
            elif passage := lesser.get(each.document.document):
                found.append([passage])
            else:
                presumed = WEIGHTS.without_terms * best_score
                found.append([p._replace(score=presumed) for p in self._termless(each, record)])
        return found

    def _termless(self, ranked: Ranked, record: Record) -> list[ScoredPassage]:
        """For a document that matched by part of a word, or only by its name."""
        ordinals = [1, 2]  # The first may be just the front matter.
        details = ranked.exact and details_of(self._view.reader, record.workspace, record.path)
        if details:
            line = self._quoter.quote(record).line
            ordinals = [max(bisect_right(details.passage_lines, line), 1)]
        return self._passages.at([PassageId(ranked.document.document, n) for n in ordinals])

    def _quote(self, found: list[ScoredPassage], shown: list[MarkedExcerpt]) -> Quote:
        if shown:
            excerpt, marks = shown[0]
            return Quote(excerpt.line, shortened(Marked(excerpt.text, marks)))
        if not found:
            return Quote(1, Marked("", []))
        passage = self._passages.read(found[0])
        text = " ".join(passage.text.split())
        return Quote(passage.line, shortened(Marked(text, self._marks(text))))

    def _marks(self, text: str) -> list[Span]:
        """A part of a word is marked only where it is all that there is to see."""
        marks = self._term_marks.find(text)
        if marks or self._intent.is_question:
            return marks
        return keyword_marks(text, self._quoter.keywords)
