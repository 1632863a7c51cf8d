"""What a search is asked, checked and ready to use."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from ..errors import DocsSearchError
from ..index.substrings import MAX_KEYWORD_CHARS
from ..meaning.nearness import Vectors
from ..models import MAX_QUERY_CHARS, DocumentId, Filter
from ..text.folding import fold_text

_T = TypeVar("_T")

# A quote after a digit or inside a word, as in `5" disk`, opens no phrase.
_QUOTED = re.compile(r'(?<![0-9A-Za-z=])["“”„]([^"“”„]+)["“”]')


class Question(NamedTuple):
    text: str
    # Each keyword in its folded form, with the word as it was typed.
    keywords: dict[str, str]
    phrases: Sequence[str] = ()

    @classmethod
    def literal(cls, query: str) -> "Question":
        """Every character stands for itself."""
        if len(query) <= MAX_QUERY_CHARS:
            keywords = {part: word for word in query.split() for part in fold_text(word).split()}
            if not keywords:
                raise DocsSearchError("empty_query", "Give at least one keyword.")
            if sum(map(len, keywords)) <= MAX_KEYWORD_CHARS:
                return cls(query, keywords)
        detail = f"A query holds at most {MAX_QUERY_CHARS:,} characters. Use a few keywords."
        raise DocsSearchError("query_too_long", detail)

    @classmethod
    def with_phrases(cls, query: str) -> "Question":
        """Words in double quotes must stand together."""
        literal = cls.literal(query)
        phrases = [phrase for phrase in _QUOTED.findall(query) if phrase.strip()]
        if not phrases:
            return literal
        return cls.literal(_QUOTED.sub(r" \1 ", query))._replace(phrases=phrases)


class Selection(NamedTuple):
    """Which documents a request may see, and which of those it asks for."""

    workspaces: Sequence[str]
    filter: Filter = Filter()
    # The notes that `filter.author` last changed. The log knows that, and the index does not.
    authored: Collection[DocumentId] = ()


class Request(NamedTuple):
    question: Question
    limit: int
    offset: int = 0
    snippets: bool = True
    # All passages of a `best` reply together hold at most this many bytes.
    passage_bytes: int = 0
    # The results are the same, and those of one second stay in the order of their scores.
    newest_first: bool = False
    # With these, `best` also ranks by meaning.
    vectors: Vectors | None = None

    def page_of(self, results: Iterable[_T]) -> list[_T]:
        return list(islice(results, self.offset, self.offset + self.limit))
