"""Builds the query that matches exactly the documents holding every keyword as a substring.

A keyword is a run of tokens. Its first may be the end of a longer word, and its last the start
of one, so each is widened to the words in the vocabulary that fit.
"""

import re
from collections.abc import Callable, Iterator
from itertools import product

from stringzilla import find

from ..text.words import is_word, tokens_of
from . import engine
from .engine import Query
from .fields import FRAGMENTS, Record, seams_of, searchable
from .index import Snapshot

# Gives a document's bytes, or none if it can no longer be read.
Read = Callable[[Record], bytes]

_LONGEST = 4
_FEW_TERMS = 400
_FEW_PHRASES = 8
_TERMS_PER_FILE = 20  # reading a file takes about as long as opening this many terms
# Tantivy refuses a pattern with more expansions, or more states, than about these.
_PATTERN_TERMS = 16000
_PATTERN_BYTES = 900
_WILDCARD_BYTES = 60


def exact(snapshot: Snapshot, keywords: list[str], scope: list[Query], read: Read) -> Query | None:
    """The query, or None once it is plain that nothing matches."""
    count = snapshot.reader.count
    clauses = list(scope)
    costly = []
    for number, keyword in enumerate(sorted(keywords, key=len, reverse=True)):
        # Most questions are ruled out by their longest words.
        if number == _LONGEST and len(clauses) > 1 and not count(engine.combine(clauses)):
            return None
        readings = _Readings(snapshot, keyword, _FEW_TERMS)
        if not readings.size:
            return None
        if readings.size < _FEW_TERMS and (query := readings.query()):
            clauses.append(query)
        else:
            costly.append(readings)
    if costly and len(clauses) > len(scope):
        # The other keywords leave few documents, and most of those have `for` as a whole word.
        sure = engine.unscored(engine.combine(each.commonest() for each in costly))
        doubtful = engine.combine(clauses, must_not=[sure])
        if count(doubtful) * _TERMS_PER_FILE <= _FEW_TERMS * len(costly):
            found = _reading_files(snapshot, [each.keyword for each in costly], doubtful, read)
            return engine.combine([*clauses, engine.combine(should=[sure, found])])
    for readings in (_Readings(snapshot, each.keyword, None) for each in costly):
        query = readings.query()
        if query is None or readings.has_costly_edge:
            possible = engine.combine([engine.everything(), *clauses, *readings.necessary()])
            if query is None or count(possible) * _TERMS_PER_FILE < readings.size:
                query = _reading_files(snapshot, [readings.keyword], possible, read)
        clauses.append(query)
    return engine.combine(clauses)


class _Readings:
    """The index terms that a keyword's first and last tokens can be part of, up to `most`."""

    def __init__(self, snapshot: Snapshot, keyword: str, most: int | None) -> None:
        self.keyword, self._seams = keyword, snapshot.vocabulary["seams"]
        words = snapshot.vocabulary["text"]
        self._tokens = tokens = tokens_of(keyword)
        self._field, self._last = "text", []
        if keyword in FRAGMENTS:
            self._field, self._first = "seams", tokens
        elif len(tokens) == 1:
            self._first = words.containing(keyword, most) if is_word(keyword) else tokens
        elif seams_of(utf8 := keyword.encode()) == utf8:
            self._field, self._tokens = "seams", [keyword]
            self._first = self._seams.containing(keyword, most)
        else:
            self._first = words.ending(tokens[0], most) if is_word(tokens[0]) else tokens[:1]
            self._last = words.starting(tokens[-1], most) if is_word(tokens[-1]) else tokens[-1:]
            if not self._first or not self._last:
                self._first = self._last = []
        self.size = len(self._first) + len(self._last)
        self.has_costly_edge = bool(self._last) and self.size > 2 * _FEW_TERMS

    def query(self) -> Query | None:
        """None if tantivy cannot run it. Only a keyword with no words at its ends is scored."""
        tokens = self._tokens
        if self._field == "text" and not is_word(tokens[0]) and not is_word(tokens[-1]):
            return engine.phrase("text", tokens)
        if len(tokens) == 1:
            return engine.unscored(engine.any_term(self._field, self._first))
        if len(self._first) * len(self._last) <= _FEW_PHRASES:
            ends = product(self._first, self._last)
            phrases = [engine.phrase("text", [first, *tokens[1:-1], last]) for first, last in ends]
            return engine.unscored(engine.combine(should=phrases))
        longest = max(len(token.encode()) for token in tokens)
        if longest > _WILDCARD_BYTES or self.size + len(tokens) > _PATTERN_TERMS:
            return None
        head, *rest = map(_escaped, tokens)
        rest[-1] += ".*" * is_word(tokens[-1])
        # A leading wildcard walks the whole dictionary, which takes as long as several lists.
        heads = list(_alternations(self._first[:_FEW_TERMS]))
        if len(self._first) > _FEW_TERMS or "" in heads or len(heads) > 5:
            heads = [f".*{head}"]
        phrases = [engine.pattern_phrase("text", [each, *rest]) for each in heads]
        return engine.unscored(engine.combine(should=phrases))

    def commonest(self) -> Query:
        """Some of the matches, for little work. The vocabulary starts with its commonest terms."""
        if len(self._tokens) == 1:
            return engine.any_term(self._field, [self.keyword, *self._first[:20]])
        return engine.phrase("text", self._tokens)

    def necessary(self) -> list[Query]:
        """Cheap conditions that every match meets."""
        seams = seams_of(self.keyword.encode()).decode().split()[:3]
        options = [("seams", self._seams.containing(seam, 5 * _FEW_TERMS)) for seam in seams]
        options += [("text", self._first), ("text", self._last)]
        options += [("text", [token]) for token in set(self._tokens[1:-1])]
        return [engine.any_term(*each) for each in options if len(each[1]) < 5 * _FEW_TERMS]


def _escaped(token: str) -> str:
    return re.sub(r"\W", lambda character: f"\\x{{{ord(character[0]):x}}}", token)


def _alternations(words: list[str]) -> Iterator[str]:
    """Patterns that together match `words`; an empty one stands for a word too long for any."""
    group: list[str] = []
    room = _PATTERN_BYTES
    for word in words:
        if (size := len(word.encode())) > room:
            yield "|".join(group) if size <= _PATTERN_BYTES else ""
            group, room = [], _PATTERN_BYTES
        group.append(_escaped(word))
        room -= size
    yield "|".join(group)


def _reading_files(snapshot: Snapshot, keywords: list[str], among: Query, read: Read) -> Query:
    keys = []
    for record in map(Record.load, snapshot.reader.records(among)):
        text = searchable(record.path, read(record))
        if all(find(text, keyword.encode()) >= 0 for keyword in keywords):
            keys.append(record.key)
    return engine.unscored(engine.any_term("key", keys))
