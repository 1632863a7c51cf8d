"""Words in double quotes must stand together."""

import re
from collections.abc import Sequence

from ..index import queries
from ..index.queries import Query
from ..text.folding import fold_text
from ..text.spelling import JOINERS
from ..text.terms import is_unspaced, terms_of, words_of
from ..text.words import tokens_of
from .filters import View
from .keywords import is_repetitive
from .matching import MAX_PHRASE_TOKENS
from .passages import Passages, ScoredPassage

# This many passages are read in all, to find the phrases in any spelling.
_READ_PASSAGES = 200
# A phrase goes on over a wrapped line, but not into the next sentence, list item or cell.
# A dot after a short word with a capital, as in `Prof. Lee`, is taken for an abbreviation's.
_NO_ABBREVIATION = "".join(rf"(?<!\b[A-Z][a-z]{{{letters}}}\.)" for letters in range(4))
_BREAK = re.compile(rf"[.!?]{_NO_ABBREVIATION}\s|[。！？]|\n(?:-|[0-9]+\.) | \| ")
_JOINERS_TO_SPACES = str.maketrans(JOINERS, " " * len(JOINERS))


def require(view: View, passages: Passages, phrases: Sequence[str]) -> None:
    """Narrows the view to the documents that have every phrase, and favours those passages."""
    for phrase in phrases:
        found = _passages_with(passages, phrase, max(_READ_PASSAGES // len(phrases), 1))
        passages.favour(each.id for each in found)
        ways = _as_typed(phrase, MAX_PHRASE_TOKENS // len(phrases))
        # With no terms and too many tokens, a phrase such as a long rule is left to exact search.
        if ways or terms_of(phrase):
            ways.append(queries.any_document({each.id.document for each in found}))
            view.narrow(queries.any_of(ways))


def _as_typed(phrase: str, most_tokens: int) -> list[Query]:
    """Finds every document whose source has the phrase, however common its words are."""
    tokens = tokens_of(" ".join(fold_text(phrase).split()))
    is_cheap = 0 < len(tokens) <= 2 * most_tokens and not is_repetitive(tokens)
    return [queries.phrase(tokens)] if is_cheap else []


def _passages_with(passages: Passages, phrase: str, most: int) -> list[ScoredPassage]:
    """Finds the phrase across markup, line breaks and other spellings."""
    if not (terms := set(terms_of(phrase.translate(_JOINERS_TO_SPACES)))):
        return []
    wanted = _wording(phrase)
    candidates = passages.holding(sorted(terms)[:MAX_PHRASE_TOKENS], most)
    # A phrase that has such a break itself may match across one.
    has_break = _BREAK.search(phrase) is not None

    def has_phrase(text: str) -> bool:
        parts = [text] if has_break else _BREAK.split(text)
        return any(wanted in _wording(part) for part in parts)

    return [each for each in candidates if has_phrase(passages.record(each).content)]


def _wording(text: str) -> str:
    """Just the words, and the characters of scripts without spaces, each between two spaces."""
    words = (" ".join(word) if is_unspaced(word) else word for word in words_of(text))
    return f" {' '.join(' '.join(words).casefold().translate(_JOINERS_TO_SPACES).split())} "
