"""Builds the query that matches exactly the documents holding every keyword as a substring.

The index answers for most keywords (`keywords.py`). Where that would cost more than reading the
few documents that can still match, those are read. Either way the result is the same.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import filterfalse

from stringzilla import find

from ..errors import DocsSearchError
from ..index import queries
from ..index.queries import Query
from ..index.records import Record
from ..index.schema import KEY, TOKEN
from ..index.substrings import searchable
from ..text.words import is_word, tokens_of
from .filters import View
from .keywords import Keyword
from .pieces import Read

# Most questions are ruled out by their three rarest words, and nearly all by six.
_TELLING_KEYWORDS = (3, 6)
# A shorter keyword may be rare as a word, and still be part of many others.
_TELLING_BYTES = 5
# Looking up a short keyword takes about as long as reading this many files, or bytes.
_FILES_PER_KEYWORD = 2
_BYTES_PER_KEYWORD = 200_000
# Reading a file takes about as long as opening this many terms.
_TERMS_PER_FILE = 30
# That holds for files of up to this size.
_USUAL_FILE_BYTES = 100_000
# A phrase costs as much as its tokens have positions, which a document can have by the million.
# Past this many tokens in one search's phrases, the rest of its keywords are checked by reading.
MAX_PHRASE_TOKENS = 32
# A search reads at most this much, which takes about a second.
MAX_READ_BYTES = 250 * 10**6
# Folding a file takes about as long as looking through it for this many keywords.
_KEYWORDS_PER_FOLD = 20
# The SIMD search is the faster, but only Python's is linear for a long, repetitive keyword.
_LONG_KEYWORD_BYTES = 32


def exact(view: View, keywords: Iterable[str], read: Read) -> Query | None:
    """The query, or None once it is plain that nothing matches."""
    required = list(view.scope)
    costly: list[Keyword] = []
    unindexed: list[Keyword] = []
    phrase_tokens = 0
    ordered = _rarest_first(view, list(keywords))
    for number, text in enumerate(ordered):
        if number in _TELLING_KEYWORDS and len(required) > len(view.scope):
            # Few documents have a question's rare words. Its common ones are the costly ones.
            rest = [keyword.text for keyword in costly + unindexed] + ordered[number:]
            if (records := _few(view, queries.all_of(required), rest)) is not None:
                return _holding(rest, records, read)
        keyword = Keyword(view.vocabulary, text)
        if keyword.is_absent:
            return None
        phrase_tokens += keyword.phrase_tokens
        if keyword.needs_reading or (keyword.phrase_tokens and phrase_tokens > MAX_PHRASE_TOKENS):
            unindexed.append(keyword)
        elif keyword.is_cheap:
            required.append(keyword.query())
        else:
            costly.append(keyword)
    if costly:
        required += _costly_clauses(view, required, costly, read)
    if unindexed:
        hints = [hint for keyword in unindexed for hint in keyword.whole_tokens()]
        possible = queries.all_of([queries.documents(), *required, *hints[:MAX_PHRASE_TOKENS]])
        return _holding([keyword.text for keyword in unindexed], view.records(possible), read)
    return queries.all_of(required)


def lacking(record: Record, keywords: Iterable[str], read: Read) -> Iterator[str]:
    """Those of the folded keywords that the document's file does not hold."""
    for piece in read(record):
        absent = filterfalse(partial(_holds, searchable(record.path, piece.utf8)), keywords)
        if piece.is_last:
            yield from absent
        elif not (keywords := list(absent)):
            return


def _holds(folded: bytes, keyword: str) -> bool:
    needle = keyword.encode()
    return needle in folded if len(needle) > _LONG_KEYWORD_BYTES else find(folded, needle) >= 0


def _rarest_first(view: View, keywords: list[str]) -> list[str]:
    """The order changes only how soon the result is found, so rough counts will do."""

    def commonness(keyword: str) -> tuple[bool, int]:
        word = max(tokens_of(keyword), key=len)
        is_long = len(keyword.encode()) >= _TELLING_BYTES
        return not is_long, view.reader.frequency(TOKEN.field, word) if is_word(word) else 0

    longest_first = sorted(keywords, key=len, reverse=True)
    is_question = len(keywords) > _TELLING_KEYWORDS[0]
    return sorted(longest_first, key=commonness) if is_question else longest_first


def _few(view: View, possible: Query, keywords: list[str]) -> list[Record] | None:
    """The matches, if they are few and short enough that reading them is the quicker way."""
    most_files = _FILES_PER_KEYWORD * len(keywords)
    if len(rows := view.reader.some(possible, most_files + 1)) > most_files:
        return None
    records = list(map(view.record, rows))
    size = sum(record.entry.stamp.size for record in records)
    return records if size <= _BYTES_PER_KEYWORD * min(len(keywords), _KEYWORDS_PER_FOLD) else None


def _costly_clauses(
    view: View, required: list[Query], costly: list[Keyword], read: Read
) -> list[Query]:
    """Most documents that can match do so in the plainest way. If few others can, read those."""
    necessary = [query for keyword in costly for query in keyword.necessary()]
    if necessary or len(required) > len(view.scope):
        sure = queries.all_of([keyword.commonest() for keyword in costly])
        worth_reading = sum(keyword.cost for keyword in costly) // _TERMS_PER_FILE
        others = queries.all_of(required + necessary, without=[sure])
        doubtful = view.reader.some(others, worth_reading + 1)
        if len(doubtful) <= worth_reading:
            records = list(map(view.record, doubtful))
            texts = [keyword.text for keyword in costly]
            most_bytes = min(worth_reading * _USUAL_FILE_BYTES, MAX_READ_BYTES)
            if _reading_cost(texts, records) <= most_bytes:
                found = _holding(texts, records, read)
                return [queries.any_of([sure, found]) if found else sure]
    return [keyword.query() for keyword in costly]


def _holding(keywords: list[str], candidates: Iterable[Record], read: Read) -> Query | None:
    """Matches those of these documents whose files hold every keyword, if any do."""
    records, cost = [], 0.0
    for record in candidates:
        records.append(record)
        if (cost := cost + _reading_cost(keywords, [record])) > MAX_READ_BYTES:
            detail = (
                f"This query would mean reading over {MAX_READ_BYTES // 10**6} MB of documents. "
                "Use shorter or fewer keywords, or name a folder."
            )
            raise DocsSearchError("query_too_long", detail)
    keys = [record.key for record in records if not any(lacking(record, keywords, read))]
    return queries.all_of([queries.documents(), queries.any_term(KEY, keys)]) if keys else None


def _reading_cost(keywords: list[str], records: list[Record]) -> float:
    passes = 1 + (len(keywords) - 1) / _KEYWORDS_PER_FOLD
    return passes * sum(record.entry.stamp.size for record in records)
