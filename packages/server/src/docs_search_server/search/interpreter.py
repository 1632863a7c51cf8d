"""Reads a query as an `Intent`, with other forms of its words and with typos corrected."""

import re
from itertools import islice, pairwise
from typing import NamedTuple

from ..index import labels
from ..index.schema import TERM, WORD
from ..text import language
from ..text.dates import date_words
from ..text.implied import ungrouped
from ..text.spelling import JOINERS, respelled
from ..text.synonyms import synonyms_of
from ..text.terms import is_unspaced, name_key, pairs_of, stem, taken_apart, words_of
from . import guessing, numbers
from .filters import View
from .intent import Concept, Intent, rarity
from .weights import WEIGHTS

_MAX_TERMS = 48
# A longer query has other words to go by, and each synonym takes as long as a word.
_MAX_WORDS_WITH_SYNONYMS = 10
# Each guess scans the vocabulary, so a long query of unknown words gets only a few.
_MAX_GUESSED_WORDS = 6
_MAX_GUESSED_CHARACTERS = 2
# A pair of characters tells at most this many times what its characters do on average. A rare
# pair of common characters is most likely the seam between two words.
_PAIR_TO_CHARACTER = 1.6
# An unknown word in a sentence, or an unknown pair, is weak evidence that the query is nonsense.
_UNKNOWN_IN_SENTENCE = 0.3
# A name from code, such as `max_idle`, `maxIdle`, `pool.size` or `max-pool-size`, but no word.
_CODE_NAME = re.compile(r"[^\W_]_[^\W_]|^[a-z]{2,}[A-Z]|[a-z]{2}\.[a-z]{2}|-[a-z]+-[a-z]")


class _Word(NamedTuple):
    spelling: str
    term: str
    share: float = 1.0
    is_seam: bool = False


def intent_of(view: View, query: str) -> Intent:
    """For a question or a loose query, with other forms of its words and corrections."""
    return _Interpreter(view, query, loose=True).intent()


def literal_intent_of(view: View, query: str) -> Intent:
    """For ordering documents that hold every keyword. It has no weights for passages."""
    return _Interpreter(view, query, loose=False).intent()


class _Interpreter:
    def __init__(self, view: View, query: str, *, loose: bool) -> None:
        self._view, self._query, self._loose = view, query, loose
        self._is_question = loose and language.is_question(query)
        self._documents = view.count_documents()
        self._passages = view.count_passages() if loose else 0
        self._counts: dict[str, int] = {}
        self._guesses_left = _MAX_GUESSED_WORDS
        self._character_guesses_left = _MAX_GUESSED_CHARACTERS

    def intent(self) -> Intent:
        text = respelled(ungrouped(self._query))
        typed = words_of(language.without_chinese_filler(text) if self._loose else text)
        words = self._words(typed or words_of(text))
        joined = self._joined_neighbours(words) if self._loose else {}
        if self._loose:
            dates = filter(self._count, date_words(self._query))
            words += [_Word(date, date, WEIGHTS.date) for date in dates]
        concepts: dict[str, Concept] = {}
        unknown = 0.0
        for word in words:
            terms = self._terms_for(word, joined.get(word.term, []))
            # Who types a single word wants that word, if the library has it.
            wants_synonyms = len(words) > 1 or word.term not in terms
            if self._loose and wants_synonyms and len(words) <= _MAX_WORDS_WITH_SYNONYMS:
                terms |= self._synonyms(word, terms, words)
            if terms:
                concepts[word.term] = self._concept(word, terms)
            else:
                in_sentence = self._is_question or is_unspaced(word.term)
                in_sentence = in_sentence and not numbers.is_ticket(word.spelling)
                unknown += word.share * (_UNKNOWN_IN_SENTENCE if in_sentence else 1)
        known = sum(concept.weight for concept in concepts.values())
        share = known / (known + unknown * rarity(1, self._documents)) if known else 0
        name, subjects = labels.name(self._query), self._subjects(typed, concepts)
        if name:
            subjects[name] = WEIGHTS.asked_by_heading if self._is_question else 1
        is_plain = not any(is_unspaced(word) or _CODE_NAME.search(word) for word in typed)
        return Intent(
            concepts=list(concepts.values()),
            name=name,
            is_question=self._is_question,
            is_prose=self._loose and is_plain and len(typed) > 1,
            known=share,
            subjects=subjects,
            number=numbers.NumberQuery.of(typed),
            whole_name=stem(name) if not is_plain and stem(name) in concepts else "",
        )

    def _subjects(self, typed: list[str], concepts: dict[str, Concept]) -> dict[str, float]:
        """`what is max_idle?` is all about that name, and a long story that has it hardly is."""
        whole = sum(concept.weight for concept in concepts.values())
        subjects = {}
        for word in filter(_CODE_NAME.search, typed[:_MAX_TERMS]):
            terms = {part.term for part in self._split_name(word)} & concepts.keys()
            if weight := sum(concepts[term].weight for term in sorted(terms)):
                # Squared, so that a name among several other words counts for little.
                subjects[name_key(word)] = (weight / whole) ** 2
        return subjects

    def _words(self, typed: list[str]) -> list[_Word]:
        # Capitals make `IT` a word, but not when the whole query is in capitals.
        shouted = self._query.isupper() and len(typed) > 2
        words: dict[str, _Word] = {}
        for each in typed:
            if len(words) >= _MAX_TERMS:
                break
            split = self._split_run if is_unspaced(each) else self._split_name
            for word in split(each.lower() if shouted and not numbers.is_ticket(each) else each):
                words.setdefault(word.term, word)
        return list(islice((word for word in words.values() if word.term), _MAX_TERMS))

    def _split_name(self, word: str) -> list[_Word]:
        if numbers.is_ticket(word):
            return [_Word(word.rstrip("."), numbers.term_of(word))]
        name = taken_apart(word)
        wholes = [_Word(word, term) for term in map(stem, name.wholes) if self._count(term)][:1]
        if not name.parts:
            return [whole._replace(share=WEIGHTS.weak_word) for whole in wholes]
        # `best-effort` is also written apart, and `max_idle` is not.
        is_hyphenated = word.strip(JOINERS).replace("-", "").isalpha() and "-" in word
        share = WEIGHTS.part_of_name if wholes and not is_hyphenated else 1.0
        if is_hyphenated:
            wholes = [whole._replace(share=WEIGHTS.part_of_name) for whole in wholes]
        return [*(_Word(part.casefold(), stem(part), share) for part in name.parts), *wholes]

    def _split_run(self, run: str) -> list[_Word]:
        """Its pairs, and the characters in no known pair: many words are one character."""
        run = self._corrected(run[: _MAX_TERMS + 1]) if self._loose else run
        pairs = list(islice(pairs_of(run), _MAX_TERMS))
        paired = "".join(filter(self._count, pairs))
        alone = [character for character in run[:_MAX_TERMS] if character not in paired]
        if pairs and not paired and not self._is_question:
            alone = []
        seams = self._seams(pairs)
        return [
            *(_Word(pair, pair, is_seam=pair in seams) for pair in pairs),
            *(_Word(character, character, WEIGHTS.character) for character in alone),
        ]

    def _seams(self, pairs: list[str]) -> set[str]:
        """A pair that is rarer than both of its neighbours most likely joins two words."""
        return {
            pair
            for before, pair, after in zip(pairs, pairs[1:], pairs[2:], strict=False)
            if self._count(pair) < min(self._count(before), self._count(after))
        }

    def _corrected(self, run: str) -> str:
        """A wrong character makes, with the one before it, a pair that the library lacks."""
        for at in range(1, len(run)):
            if self._character_guesses_left and not self._count(run[at - 1 : at + 1]):
                self._character_guesses_left -= 1
                meant = guessing.character_between(self._view, run[:at], run[at + 1 :])
                run = run[:at] + (meant or run[at]) + run[at + 1 :]
        return run

    def _joined_neighbours(self, words: list[_Word]) -> dict[str, list[str]]:
        """`roll` and `back` each also stand for `rollback`."""
        joined: dict[str, list[str]] = {}
        for left, right in pairwise(words):
            whole = stem(left.spelling + right.spelling)
            if whole.isascii() and self._count(whole):
                joined.setdefault(left.term, []).append(whole)
                joined.setdefault(right.term, []).append(whole)
        return joined

    def _terms_for(self, word: _Word, joined: list[str]) -> dict[str, float]:
        own = {word.term: 1.0} if self._count(word.term) else {}
        if is_unspaced(word.term):
            return own
        others = joined + [stem(form) for form in language.OTHER_FORMS.get(word.spelling, ())]
        others = list(filter(self._count, others + self._number_of(word))) if self._loose else []
        if not own and not others and self._guesses_left:
            self._guesses_left -= 1
            guess = guessing.corrections if self._loose else guessing.completions
            others = list(filter(self._count, map(stem, guess(self._view, word.spelling))))
        share = WEIGHTS.other_form if own else WEIGHTS.guessed
        return own | {other: share for other in others if other not in own}

    def _synonyms(
        self, word: _Word, terms: dict[str, float], words: list[_Word]
    ) -> dict[str, float]:
        """A synonym that is commoner than the word itself tells that much less."""
        taken = {*terms, *(each.term for each in words)}
        own = self._rarity(next(iter(terms))) if terms else 0
        return {
            other: WEIGHTS.synonym * (min(1, self._rarity(other) / own) if own else 1)
            for other in synonyms_of(word.term)
            if other not in taken and self._count(other)
        }

    def _number_of(self, word: _Word) -> list[str]:
        """A ticket's number stands for it, but only if some document has its parts apart."""
        parts = numbers.LettersAndNumber.of(word.spelling)
        if not parts or self._view.count_matching(parts.query()) <= self._count(word.term):
            return []
        return [parts.number]

    def _concept(self, word: _Word, terms: dict[str, float]) -> Concept:
        term = next(iter(terms))
        share = word.share * (WEIGHTS.weak_word if word.spelling in language.WEAK_WORDS else 1)
        share *= WEIGHTS.seam if word.is_seam else 1
        weight = self._rarity(term)
        if len(term) == 2 and is_unspaced(term):
            of_characters = sum(map(self._rarity, term)) / 2
            share *= min(1, _PAIR_TO_CHARACTER * of_characters / weight)
        if not self._loose:
            return Concept(terms, share * weight, 0, word.is_seam)
        # Among many tiny pages, a word of ordinary prose looks rare. Among passages it does not.
        passages = self._view.count(WORD, term)
        among_passages = rarity(passages, self._passages)
        # A word that names a subject comes again and again in the documents that have it.
        weight = (
            (weight + among_passages) / 2 * max(passages / self._count(term), 1) ** WEIGHTS.burst
        )
        return Concept(terms, share * weight, share * among_passages, word.is_seam)

    def _rarity(self, term: str) -> float:
        return rarity(self._count(term), self._documents)

    def _count(self, term: str) -> int:
        """How many documents have the term."""
        if term not in self._counts:
            self._counts[term] = self._view.count(TERM, term)
        return self._counts[term]
