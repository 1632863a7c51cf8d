"""Near matches: documents that answer a question without holding all of its words."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from ..text.folding import fold
from ..text.words import STOP_WORDS, UNSPACED, without_chinese_stop_words
from . import engine
from .engine import Address, Query
from .fields import Record
from .index import Snapshot
from .matching import Read
from .ranking import Scorer, Term, completions, terms_of

_QUESTION_TERMS = 4
# A near match needs this share of the best score, and the best this share of the query's weight.
MIN_SCORE = 0.3
MIN_COVER = 0.3
# Beside exact hits, it has to rival them.
MIN_SCORE_BESIDE_HITS = 0.5
MIN_COVER_BESIDE_HITS = 0.6
GUESSED = 0.7
FEEDBACK_DOCUMENTS = 4
FEEDBACK_TERMS = 12
FEEDBACK = 0.4
_FEEDBACK_BYTES = 2000


class Near(NamedTuple):
    record: Record
    words: list[str]  # what to look for in its text


class _Meaning(NamedTuple):
    """One term of the query: the index terms that stand for it, and its share of the query."""

    terms: list[Term]
    weight: float


def closest(
    snapshot: Snapshot,
    keywords: list[str],
    scope: list[Query],
    hits: list[Record],
    limit: int,
    read: Read,
) -> list[Near]:
    """`hits` are all of the exact matches."""
    query = " ".join(keywords)
    terms = _content_terms(query)
    question = len(terms) >= _QUESTION_TERMS or _asks(query)
    if not terms or (hits and len(keywords) == 1 and query.isascii()):
        return []
    scorer = Scorer(snapshot)
    meanings = {term: _meaning(snapshot, scorer, term, scope) for term in dict.fromkeys(terms)}
    for own, meaning in meanings.items():
        for term in meaning.terms:
            weight = meaning.weight * (1 if term == own else GUESSED)
            scorer.add(term.field, term.tokens, weight)
            scorer.add_names(term, weight)
    if not scorer.clauses:
        return []
    scorer.add_neighbours(terms, {term: meaning.weight for term, meaning in meanings.items()})
    ranked = _ranked(snapshot, scope, scorer.clauses, limit + len(hits))
    if not ranked:
        return []
    covers = _covers(snapshot, list(meanings.values()), ranked)
    if max(covers.values()) < MIN_COVER:
        return []
    exact = {hit.key for hit in hits}
    floor = ranked[0].score * (MIN_SCORE_BESIDE_HITS if hits else MIN_SCORE)
    least_cover = MIN_COVER_BESIDE_HITS if hits and not _asks(query) else 0
    if hits and not question:
        least_cover = 0.99
    ranked = [each for each in ranked if each.score >= floor]
    ranked = [each for each in ranked if covers[each.record.key] >= least_cover]
    if len(terms) >= _QUESTION_TERMS and len(ranked) > FEEDBACK_DOCUMENTS:
        ranked = _with_feedback(snapshot, ranked, list(meanings.values()), read)
    words = [_stem_as_spelled(term) for meaning in meanings.values() for term in meaning.terms]
    near = [Near(each.record, words) for each in ranked if each.record.key not in exact]
    return near[:limit]


class _Scored(NamedTuple):
    score: float
    record: Record
    address: Address


def _content_terms(query: str) -> list[Term]:
    split = re.sub(f"[{UNSPACED}]+", lambda run: f" {_pieces(run[0])} ", query)
    return [term for term in terms_of(split) if term.word not in STOP_WORDS]


def _pieces(run: str) -> str:
    return " ".join(without_chinese_stop_words(run))


def _asks(query: str) -> bool:
    stop_words = sum(word in STOP_WORDS for word in query.split())
    return stop_words >= 2 or query.endswith("?")


def _meaning(snapshot: Snapshot, scorer: Scorer, term: Term, scope: list[Query]) -> _Meaning:
    def documents(term: Term) -> int:
        if term.spaced and not scope:
            return snapshot.reader.frequency("stems", term.tokens[0])
        query = engine.phrase(term.field, term.tokens)
        return snapshot.reader.count(engine.combine([query, *scope]))

    if count := documents(term):
        if term.spaced:
            return _Meaning([term], scorer.rarity_of(term))
        if scope:
            count = snapshot.reader.count(engine.phrase("text", term.tokens))
        return _Meaning([term], scorer.rarity(count))
    if not term.spaced:
        # Half of a sentence's pairs straddle two words, so an unknown one says little.
        return _Meaning([], scorer.rarity(1) / 3)
    if snapshot.reader.frequency("title", term.tokens[0]) and not snapshot.reader.frequency(
        "stems", term.tokens[0]
    ):
        return _Meaning([term], scorer.rarity(1))  # a folder's name
    guesses = [guess for guess in _guesses(snapshot, term.word) if documents(guess)][:2]
    return _Meaning(guesses, min(map(scorer.rarity_of, guesses), default=scorer.rarity(1)))


def _guesses(snapshot: Snapshot, word: str) -> list[Term]:
    """Known words that an unknown one may be a typo, or the start, of."""
    if len(word) < 4 or not word.isalpha():
        return []
    from rapidfuzz import process  # slow to import, and seldom needed
    from rapidfuzz.distance import OSA

    # A typo or two leave the start or the end of a word as it was.
    edge, words = min((len(word) - 1) // 2, 3), snapshot.vocabulary["text"]
    alike = {
        *words.starting(word[: max(edge, 2)], 5000),
        *words.ending(word[-max(edge, 2) :], 5000),
    }
    typos = process.extract(word, alike, scorer=OSA.distance, score_cutoff=1 + (len(word) > 8))
    typos.sort(key=lambda typo: (typo[1], -snapshot.reader.frequency("text", typo[0]), typo[0]))
    return _content_terms(" ".join(typo[0] for typo in typos)) + completions(snapshot, word)


def _ranked(
    snapshot: Snapshot, scope: list[Query], clauses: list[Query], wanted: int
) -> list[_Scored]:
    query = engine.combine([engine.combine(should=clauses), *scope])
    found = snapshot.reader.best(query, wanted + 20)
    scored = [_Scored(score, Record.load(snapshot.reader.record(at)), at) for score, at in found]
    return sorted(scored, key=_order)


def _order(each: _Scored) -> tuple[float, str]:
    return -round(each.score, 4), each.record.key


def _scores(snapshot: Snapshot, ranked: list[_Scored], clauses: list[Query]) -> dict[str, float]:
    """What `clauses` give each of these documents."""
    keys = {(each.address.segment_ord, each.address.doc): each.record.key for each in ranked}
    among = engine.unscored(engine.any_term("key", list(keys.values())))
    found = snapshot.reader.best(engine.combine([among], clauses), len(keys))
    return {keys[at.segment_ord, at.doc]: score for score, at in found}


def _covers(
    snapshot: Snapshot, meanings: list[_Meaning], ranked: list[_Scored]
) -> dict[str, float]:
    """The share of the query's weight that each document holds."""
    whole = sum(meaning.weight for meaning in meanings)
    clauses = []
    for meaning in meanings:
        places = [(f, term.tokens) for term in meaning.terms for f in (term.field, "title")]
        anywhere = engine.combine(should=[engine.phrase(*place) for place in places])
        clauses.append(engine.unscored(anywhere, meaning.weight / whole))
    return _scores(snapshot, ranked, clauses)


def _with_feedback(
    snapshot: Snapshot, ranked: list[_Scored], meanings: list[_Meaning], read: Read
) -> list[_Scored]:
    """Moves up documents that share the telling words of the best ones."""
    shares: defaultdict[str, float] = defaultdict(float)
    for each in ranked[:FEEDBACK_DOCUMENTS]:
        opening = fold(read(each.record)[:_FEEDBACK_BYTES].decode(errors="ignore").encode())
        stems = engine.content_stems(opening.decode())
        for stem, count in Counter(stems).items():
            shares[stem] += count / len(stems) * (each.score / ranked[0].score) ** 2
    scorer = Scorer(snapshot)
    rarities = {
        stem: scorer.rarity(snapshot.reader.frequency("stems", stem))
        for stem in sorted(shares, key=lambda stem: -shares[stem])[: 4 * FEEDBACK_TERMS]
    }
    telling = sorted(rarities, key=lambda stem: -shares[stem] * rarities[stem])[:FEEDBACK_TERMS]
    scale = FEEDBACK * len(meanings) / (sum(shares[stem] for stem in telling) or 1)
    for stem in telling:
        scorer.add("stems", (stem,), scale * shares[stem] * rarities[stem])
    gains = _scores(snapshot, ranked, scorer.clauses)
    return sorted((x._replace(score=x.score + gains[x.record.key]) for x in ranked), key=_order)


def _stem_as_spelled(term: Term) -> str:
    """What the word's other forms start with: `rais` for `raise`, `polic` for `policy`."""
    if not term.spaced:
        return term.word
    stem = term.tokens[0]
    return stem if term.word.startswith(stem) or len(stem) < 4 else stem[:-1]
