"""Spends a reply's bytes on the best passages of the documents on its page."""

import re
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from ..markdown.passages import Passage, sentences_of, size_of
from ..markdown.values import NO_HEADING
from ..text.terms import terms_of
from .intent import Intent
from .passages import PassageId, Passages, ScoredPassage
from .weights import WEIGHTS

# A passage is cut down to fit only if at least this much room is left, or nothing is shown yet.
_LEAST_ROOM_BYTES = 150
# The best passages lend some of their score to those beside them, where an answer often goes on.
_LENDING_PASSAGES = 3
# A passage that scores less than this share of the best one is not worth an agent's reading.
_LEAST_SHARE = 0.18
# In a site's front matter, `aliases` lists the addresses that the page used to have. Their words
# help to find the page, so they are indexed, but they tell a reader nothing.
_OLD_ADDRESSES = re.compile(r"""^aliases:\s*[-\[]? *["']?/.*\n?(?: *- .*/.*\n?)*""", re.M)


class Excerpt(NamedTuple):
    """One passage, or several neighbours joined."""

    text: str
    line: int
    end_line: int
    # It is 0 for the best of the reply.
    rank: int


class _Chosen(NamedTuple):
    passage: Passage
    rank: int
    is_whole: bool


def excerpts(
    intent: Intent, passages: Passages, candidates: list[ScoredPassage], budget: int
) -> dict[int, list[Excerpt]]:
    """Each document's excerpts, best first. Together they fit in `budget` bytes."""
    if not budget:
        return {}
    chosen: dict[PassageId, _Chosen] = {}
    # Manuals and templates repeat whole paragraphs. The best copy speaks for all.
    seen: set[str] = set()
    ordered = _with_neighbours(passages, candidates)
    for found in ordered:
        if found.score < _LEAST_SHARE * ordered[0].score or (chosen and budget < _LEAST_ROOM_BYTES):
            break
        whole = _without_old_addresses(passages.read(found))
        if whole.text in seen or not whole.text.strip():
            continue
        seen.add(whole.text)
        if passage := _fitted(intent, whole, budget):
            chosen[found.id] = _Chosen(passage, len(chosen), passage is whole)
            budget -= size_of(passage.header + passage.text)
    return _joined(chosen)


def _without_old_addresses(passage: Passage) -> Passage:
    if passage.heading != NO_HEADING:
        return passage
    return passage._replace(text=_OLD_ADDRESSES.sub("", passage.text))


def _with_neighbours(passages: Passages, candidates: list[ScoredPassage]) -> list[ScoredPassage]:
    by_id = {found.id: found for found in candidates}
    lenders = _by_score(candidates)[:_LENDING_PASSAGES]
    beside = {passage_id for lender in lenders for passage_id in lender.id.neighbours()}
    others = {found.id: found for found in passages.at(beside - by_id.keys())}
    for lender in lenders:
        for passage_id in lender.id.neighbours():
            neighbour = by_id.get(passage_id) or others.get(passage_id)
            if neighbour and passages.read(neighbour).heading == passages.read(lender).heading:
                gain = WEIGHTS.neighbour * (lender.score - neighbour.score)
                by_id[passage_id] = neighbour._replace(score=neighbour.score + max(gain, 0))
    return _by_score(by_id.values())


def _by_score(found: Iterable[ScoredPassage]) -> list[ScoredPassage]:
    return sorted(found, key=lambda each: (-each.score, each.id))


def _fitted(intent: Intent, passage: Passage, room: int) -> Passage | None:
    """The passage, or else its best sentence with as many of the following ones as fit."""
    if size_of(passage.header + passage.text) <= room:
        return passage
    sentences = [
        sentence
        for line in (passage.text.splitlines(keepends=True) if passage.header else [passage.text])
        for sentence in sentences_of(line)
    ]
    first = max(range(len(sentences)), key=lambda number: _worth(intent, sentences[number]))
    room, text = room - size_of(passage.header), ""
    for sentence in sentences[first:]:
        if size_of(text + sentence) > room:
            break
        text += sentence
    if not text.strip():
        return None
    line = min(passage.line + "".join(sentences[:first]).count("\n"), passage.end_line)
    end_line = passage.end_line if first else line + text.rstrip().count("\n")
    return passage._replace(text=text, line=line, end_line=end_line)


def _worth(intent: Intent, sentence: str) -> float:
    terms = set(terms_of(sentence))
    return sum(each.passage_weight for each in intent.concepts if not terms.isdisjoint(each.terms))


def _joined(chosen: dict[PassageId, _Chosen]) -> dict[int, list[Excerpt]]:
    joined: dict[int, list[Excerpt]] = {}
    for passage_id in sorted(chosen):
        passage, rank, is_whole = chosen[passage_id]
        own = joined.setdefault(passage_id.document, [])
        before = chosen.get(PassageId(passage_id.document, passage_id.ordinal - 1))
        if before and before.is_whole and is_whole and before.passage.heading == passage.heading:
            last = own.pop()
            own.append(
                Excerpt(last.text + passage.text, last.line, passage.end_line, min(last.rank, rank))
            )
        else:
            own.append(Excerpt(passage.header + passage.text, passage.line, passage.end_line, rank))
    return {
        document: [
            each._replace(text=each.text.rstrip().lstrip("\n"))
            for each in sorted(own, key=attrgetter("rank"))
        ]
        for document, own in joined.items()
    }
