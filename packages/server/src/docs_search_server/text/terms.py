"""Turns readable text into the terms that ranking compares. Documents and queries both use it.

A word's term is its English stem. A name such as `maxIdle` or `max_idle` has a term for each
part and one for the whole. Scripts without spaces have a term for each character and each pair.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, reduce
from operator import add, iadd
from typing import NamedTuple, TypeVar

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from .implied import implied_words
from .language import STOP_WORDS
from .spelling import JOINERS, respelled
from .words import UNSPACED, run_of

_Result = TypeVar("_Result")

# A longer word is a hash or encoded data, which only an exact search is asked for.
MAX_WORD_CHARS = 80
_MAX_REMEMBERED_WORDS = 60_000

_STEMMER = TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.stemmer("english")).build()
# These are for bytes, which translate several times as fast as a short string does.
_JOINERS_TO_SPACES = bytes.maketrans(JOINERS.encode(), b" " * len(JOINERS))
_NOT_IN_NAMES = b" \n_-&'"
# Where `maxIdle`, `HTTPClient` and `OPS731` divide. `CPUs`, `TiDB` and `utf8` are one word each.
_INNER_EDGE = re.compile(
    r"[A-Z](?:(?<=[a-z]{3}.)|(?<=[A-Za-z]{2}.)(?=[a-z]{2}))|[0-9](?<=[A-Z]{2}.)(?=[0-9])"
)
# A dot parts two names, except inside a number.
_NAME_DOT = re.compile(r"\.(?:(?<![0-9]\.)|(?![0-9]))")
_CONTRACTIONS = ("'s", "'d", "'m", "'ll", "'re", "'ve")
_VERSION = re.compile(r"[0-9]+\.[0-9]")
_LANGUAGE_NAME = re.compile(r"[A-Za-z](?:\+\+|#)")


class Name(NamedTuple):
    """A word, taken apart. An ordinary word is just one part, and `don't` is just a whole."""

    parts: list[str]
    # The word without its joiners, and then each name of several parts between its dots.
    wholes: list[str]


class _Remembered(dict[str, _Result]):
    """Remembers a function's results, and gives them back faster than `lru_cache` can."""

    def __init__(self, function: Callable[[str], _Result]) -> None:
        self._function = function

    def __missing__(self, word: str) -> _Result:
        if len(word) > MAX_WORD_CHARS:
            return self[""]
        if len(self) > _MAX_REMEMBERED_WORDS:
            self.clear()
        result = self[word] = self._function(word)
        return result


def _stem(word: str) -> str:
    """The term of a word with no parts, or "" for a stop word. `IT` and `US` are not stop words."""
    folded = word.casefold()
    if folded in STOP_WORDS and not (len(word) > 1 and word.isupper()):
        return ""
    has_forms = folded[-1:].isalpha() and "'" not in folded
    return "".join(_STEMMER.analyze(folded)) if has_forms else folded


def _terms_of_word(word: str) -> tuple[str, ...]:
    bare = word.strip(".-")
    if bare.isdigit() or (bare.isalpha() and (bare[1:].islower() or bare.isupper())):
        return (term,) if (term := stem(bare)) else ()
    parts, wholes = taken_apart(word)
    return tuple(filter(None, map(stem, parts + wholes)))


# Most of a text's words repeat.
stem = _Remembered(_stem).__getitem__
terms_of_word = _Remembered(_terms_of_word).__getitem__


def terms_of(text: str) -> list[str]:
    """Those of each script are in the text's order."""
    plain = respelled(" ".join([text, *implied_words(text)]))
    if plain.isascii():
        return _terms_of_words(plain)
    pieces = _unspaced_run().split(plain)
    terms = _terms_of_words(" ".join(pieces[::2]))
    for wrapped in pieces[1::2]:
        run = wrapped.replace("\n", "")
        terms += pairs_of(run)
        terms += run
    return terms


def words_of(text: str) -> list[str]:
    """The text's words and its runs of unspaced characters, respelled and in order."""
    plain = respelled(text)
    if plain.isascii():
        return plain.split()
    return _unspaced_run().sub(lambda run: " " + run[0].replace("\n", "") + " ", plain).split()


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _unspaced_run().match(word) is not None


def pairs_of(run: str) -> Iterator[str]:
    return map(add, run, run[1:])


def taken_apart(word: str) -> Name:
    if word.isalpha() and word[1:].islower():  # Most words have no parts.
        return Name([word], [])
    bare = without_version_mark(word.strip(JOINERS))
    if "'" in bare:
        base = bare.rpartition("'")[0] if bare.endswith(_CONTRACTIONS) else bare
        if base.casefold() in STOP_WORDS or base.casefold().endswith("n't"):
            return Name([], [bare])
        bare = base
    if len(bare) == 1 and (language := _LANGUAGE_NAME.search(word)):
        return Name([bare], [language[0]])
    divided = bare if bare.islower() else _INNER_EDGE.sub(_space_before, bare)
    parts = divided.encode().translate(_JOINERS_TO_SPACES).decode().split()
    if len(parts) < 2:
        return Name(parts, [])
    names = _NAME_DOT.split(divided) if "." in bare else []
    inner = [name for name in names if not name.isalnum()] if len(names) > 1 else []
    return Name(parts, [name_key(name) for name in (bare, *inner)])


def without_version_mark(word: str) -> str:
    """`v7.5.1` is `7.5.1`."""
    return word[1:] if word[:1] in "vV" and _VERSION.match(word, 1) else word


def name_key(respelled_name: str) -> str:
    """The same for `Release notes`, `release-notes` and `ReleaseNotes`, but not `1.10`, `11.0`."""
    key = respelled_name.casefold()
    undotted = _NAME_DOT.sub("", key) if "." in key else key
    return undotted.encode().translate(None, _NOT_IN_NAMES).decode()


def _terms_of_words(plain: str) -> list[str]:
    # This is the quickest way to join many short sequences.
    return reduce(iadd, map(terms_of_word, plain.split()), [])


def _space_before(edge: re.Match[str]) -> str:
    return " " + edge[0]


@cache
def _unspaced_run() -> re.Pattern[str]:
    """A run goes on over a line break. It is slow to compile, so ASCII text never asks for it."""
    run = run_of(f"[{UNSPACED}]")
    return re.compile(f"({run}(?:\n[{UNSPACED}]+)*)")
