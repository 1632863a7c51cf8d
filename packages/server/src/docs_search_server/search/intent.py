"""What a question means in the index's terms: its content words, with typos corrected."""

import re
from typing import NamedTuple

from ..text.words import STOP_WORDS, without_chinese_stop_words
from . import engine
from .engine import Query
from .index import Snapshot
from .ranking import Scorer, Term, completions, terms_of

_MIN_TYPO_CHARS = 4
_TWO_TYPOS_CHARS = 9
_PAIR_TO_CHARACTER = 1.6
_MAX_GUESSES = 2
_MAX_LOOKALIKES = 5000


class Meaning(NamedTuple):
    """The index terms that stand for one term of the query, and how much it tells."""

    terms: list[Term]
    weight: float


class Intent(NamedTuple):
    terms: list[Term]  # in the query's order
    meanings: dict[Term, Meaning]

    @property
    def words(self) -> list[str]:
        return [_start_of_forms(term) for each in self.meanings.values() for term in each.terms]


def is_question(query: str) -> bool:
    stop_words = sum(word in STOP_WORDS for word in query.split())
    return (
        stop_words >= 2 or query.endswith("?") or bool(re.search("什么|怎[么样]|如何|哪|吗", query))
    )


def intent_of(snapshot: Snapshot, query: str, scope: list[Query]) -> Intent:
    terms = _content_terms(query)
    return Intent(terms, {term: _meaning(snapshot, term, scope) for term in dict.fromkeys(terms)})


def _content_terms(query: str) -> list[Term]:
    return terms_of(without_chinese_stop_words(query), skip=STOP_WORDS)


def _meaning(snapshot: Snapshot, term: Term, scope: list[Query]) -> Meaning:
    reader, scorer = snapshot.reader, Scorer(snapshot)
    if not term.spaced:
        if documents := reader.count(engine.phrase("text", term.tokens)):
            # A rare pair of common characters is most likely the seam between two words.
            most = _PAIR_TO_CHARACTER * scorer.rarity_of(term)
            return Meaning([term], min(scorer.rarity(documents), most))
        # Half of a sentence's pairs straddle two words, so an unknown one says little.
        return Meaning([], scorer.rarity(1) / 3)

    def occurs(term: Term, field: str = "stems") -> bool:
        query = engine.combine([engine.phrase(field, term.tokens), *scope])
        return bool(reader.frequency(field, term.tokens[0]) and (not scope or reader.count(query)))

    if occurs(term):
        return Meaning([term], scorer.rarity_of(term))
    if occurs(term, "path"):
        return Meaning([term], scorer.rarity(reader.frequency("path", term.tokens[0])))
    guesses = list(filter(occurs, dict.fromkeys(_guesses(snapshot, term.word))))[:_MAX_GUESSES]
    return Meaning(guesses, min(map(scorer.rarity_of, guesses), default=scorer.rarity(1)))


def _guesses(snapshot: Snapshot, word: str) -> list[Term]:
    """Known words that an unknown one may be a typo, or the start, of."""
    if len(word) < _MIN_TYPO_CHARS or not word.isalpha():
        return []
    from rapidfuzz import process  # slow to import, and seldom needed
    from rapidfuzz.distance import OSA

    # A typo or two leave the start or the end of a word as it was.
    edge, known = 2 + (len(word) > 6), snapshot.vocabulary["text"]
    alike = known.starting(word[:edge], _MAX_LOOKALIKES) + known.ending(
        word[-edge:], _MAX_LOOKALIKES
    )
    most = 1 + (len(word) >= _TWO_TYPOS_CHARS)
    typos = process.extract(word, set(alike), scorer=OSA.distance, score_cutoff=most, limit=None)
    # A short word with another first letter is simply another word.
    typos = [typo for typo in typos if edge > 2 or typo[0][0] == word[0]]
    typos.sort(key=lambda typo: (typo[1], -snapshot.reader.frequency("text", typo[0]), typo[0]))
    return _content_terms(" ".join(typo[0] for typo in typos[:5])) + completions(snapshot, word)


def _start_of_forms(term: Term) -> str:
    """What the word's other forms start with: `rais` for `raise`, `polic` for `policy`."""
    stem = term.tokens[0]
    if not term.spaced or (len(stem) < 4 and not term.word.startswith(stem)):
        return term.word
    changed = not term.word.startswith(stem) or (stem.endswith("i") and len(stem) > 4)
    return stem[:-1] if changed else stem
