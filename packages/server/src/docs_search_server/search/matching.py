"""Builds the query that matches exactly the documents holding every keyword as a substring."""

import re
from collections.abc import Callable
from itertools import product

from ..text.words import is_word
from . import engine
from .engine import Query
from .fields import LETTERS, Record, seams_of, searchable
from .index import Snapshot

# Gives a document's bytes, or none if it can no longer be read.
Read = Callable[[Record], bytes]

_CHEAP_TERMS = 400
_CHEAP_PHRASES = 64
# Tantivy refuses a pattern with more expansions, or more states, than about these.
_PATTERN_TERMS = 16000
_PATTERN_BYTES = 60


def exact(snapshot: Snapshot, keywords: list[str], scope: list[Query], read: Read) -> Query | None:
    """The query, or None once it is plain that nothing matches."""
    clauses = list(scope)
    costly = []
    for keyword in sorted(keywords, key=len, reverse=True):
        choices = _Choices(snapshot, keyword, _CHEAP_TERMS)
        if not choices.size:
            return None
        if choices.cheap:
            clauses.append(choices.query())
        else:
            costly.append(keyword)
    narrowed = len(clauses) > len(scope)
    for keyword in costly:
        # In a question, the rare words leave few documents, and those have `in` and `to` whole.
        if narrowed:
            whole = engine.phrase("text", engine.tokens(keyword))
            if not snapshot.reader.count(engine.combine(clauses, must_not=[whole])):
                continue
        choices = _Choices(snapshot, keyword, None)
        fits = choices.fits
        clauses.append(choices.query() if fits else _scan(snapshot, keyword, clauses, read))
        narrowed = True
    return engine.combine(clauses)


class _Choices:
    """The index terms that a keyword's first and last tokens can be part of."""

    def __init__(self, snapshot: Snapshot, keyword: str, most: int | None) -> None:
        words = snapshot.vocabulary["text"]
        self._tokens = tokens = engine.tokens(keyword)
        self._field, self._last = "text", [tokens[-1]]
        utf8 = keyword.encode()
        if len(keyword) == 1 and keyword in LETTERS:
            self._field, self._first = "seams", tokens
        elif len(tokens) > 1 and seams_of(utf8) == utf8:
            self._field, self._tokens = "seams", [keyword]
            self._first = snapshot.vocabulary["seams"].containing(keyword, most)
        elif len(tokens) == 1:
            self._first = words.containing(keyword, most) if is_word(keyword) else tokens
        else:
            self._first = words.ending(tokens[0], most) if is_word(tokens[0]) else tokens[:1]
            self._last = words.starting(tokens[-1], most) if is_word(tokens[-1]) else tokens[-1:]
        self.size = len(self._first) * len(self._last)
        self.cheap = self.size < (_CHEAP_TERMS if len(self._tokens) == 1 else _CHEAP_PHRASES)

    @property
    def fits(self) -> bool:
        if self.cheap or len(self._tokens) == 1:
            return True
        terms = len(self._first) + len(self._last) + len(self._tokens)
        longest = max(len(token.encode()) for token in self._tokens)
        return terms < _PATTERN_TERMS and longest < _PATTERN_BYTES

    def query(self) -> Query:
        """Only a keyword with one reading keeps its score; `ranking` scores the others."""
        tokens = self._tokens
        if len(tokens) == 1:
            if self._field == "text" and not is_word(tokens[0]):
                return engine.phrase("text", tokens)
            return engine.unscored(engine.any_term(self._field, self._first))
        if not is_word(tokens[0]) and not is_word(tokens[-1]):
            return engine.phrase("text", tokens)
        if self.cheap:
            ends = product(self._first, self._last)
            phrases = [engine.phrase("text", [first, *tokens[1:-1], last]) for first, last in ends]
            return engine.unscored(engine.combine(should=phrases))
        patterns = [re.sub(r"\W", lambda c: f"\\x{{{ord(c[0]):x}}}", token) for token in tokens]
        patterns[0] = ".*" * is_word(tokens[0]) + patterns[0]
        patterns[-1] += ".*" * is_word(tokens[-1])
        return engine.unscored(engine.pattern_phrase("text", patterns))


def _scan(snapshot: Snapshot, keyword: str, clauses: list[Query], read: Read) -> Query:
    """For the rare keyword that the index cannot answer: reads the files that might hold it."""
    first, *inner, last = engine.tokens(keyword)
    whole = [*inner, *(token for token in (first, last) if not is_word(token))]
    possible = engine.combine([*clauses, *(engine.phrase("text", [each]) for each in set(whole))])
    needle = keyword.encode()
    records = map(Record.load, snapshot.reader.records(possible))
    keys = [each.key for each in records if needle in searchable(each.path, read(each))]
    return engine.unscored(engine.any_term("key", keys))
