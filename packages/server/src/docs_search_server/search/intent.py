"""What a question means in the index's terms: its telling words, and what each weighs."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..index import labels, queries
from ..index.queries import Query
from . import numbers
from .weights import WEIGHTS

_FEW_TERMS = 4
# A handful of notes says little about which words are common, so some empty ones are imagined.
_IMAGINED_ROWS = 20


class Concept(NamedTuple):
    """One word of the query, as the library spells it."""

    # Each term that stands for the word, with its share of the weight. The best comes first.
    terms: dict[str, float]
    # How much the word tells about a document, and about a passage.
    weight: float
    passage_weight: float
    # Whether it is the end of one word and the start of the next, as `建索` is in `创建索引`.
    is_seam: bool

    @property
    def term(self) -> str:
        return next(iter(self.terms))

    def clauses(self, of_term: Callable[[str, float], list[Query]], weight: float) -> list[Query]:
        """Only a row's best term counts, or a text would gain by saying one thing in many ways."""
        each = [of_term(term, weight * share) for term, share in self.terms.items()]
        return each[0] if len(each) == 1 else [queries.best_of(list(map(queries.any_of, each)))]


class Intent(NamedTuple):
    # In the query's order. Words that the library lacks are left out.
    concepts: list[Concept]
    # The whole query, as a name.
    name: str
    is_question: bool
    # Whether it is several ordinary words of a script with spaces, and a result may lack some.
    is_prose: bool
    # The share of the query's weight that the library knows.
    known: float
    # The names whose definitions may answer, each with a factor on what its definition gains.
    subjects: dict[str, float]
    number: numbers.NumberQuery | None
    # For a query that is one name such as `max_idle`, the term of the whole, if the library has it.
    whole_name: str

    @property
    def weight(self) -> float:
        """Never zero, so that a query of stop words can still be a name."""
        return sum(concept.weight for concept in self.concepts) or 1.0

    @property
    def words(self) -> list[Concept]:
        return [concept for concept in self.concepts if not concept.is_seam]

    @property
    def is_short(self) -> bool:
        """Whether it has several terms, but so few that an answer should have them all."""
        return 1 < len(self.words) <= _FEW_TERMS

    @property
    def terms(self) -> set[str]:
        return {term for concept in self.concepts for term in concept.terms}

    def definitions(self) -> Iterator[tuple[str, float]]:
        """The labels of what defines a subject, each with its share of the query's weight."""
        for name, share in self.subjects.items():
            yield name, share * WEIGHTS.defines
            yield labels.introduced(name), share * WEIGHTS.introduces


def rarity(rows: int, among: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(among - rows, 0) + _IMAGINED_ROWS + 0.5) / (rows + 0.5))
