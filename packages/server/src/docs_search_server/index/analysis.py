"""Works out all that the index wants to know of a document. `fields.py` lays that out as rows."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import NamedTuple

from ..markdown import front_matter
from ..markdown.document import parse
from ..markdown.passages import passages_of
from ..markdown.values import NO_HEADING, BlockKind, one_line
from ..models import FileStamp
from ..text.language import main_language
from ..text.terms import is_unspaced, terms_of
from . import labels
from .records import Entry, Outline
from .strengths import Uses

# A term is stronger in the first paragraph or so. A short query also looks at the first sentence.
_OPENING_CHARS = 300
_FIRST_SENTENCE_CHARS = 100
_MAX_CONTEXT_TERMS = 60
_NO_SUCCESSOR = ("false", "none", "n/a", "-")
# Looking up a member is slow enough to show in a profile.
_HEADING, _CODE = BlockKind.HEADING, BlockKind.CODE
_NOT_BODY = (BlockKind.FRONT_MATTER, _HEADING)


class Setting(NamedTuple):
    """What the passages under one heading have in common."""

    # The document's title and the heading.
    subject: str
    heading_terms: list[str]
    # Those, with the terms of the title and of the headings above this one.
    context_terms: set[str]


class PassageTerms(NamedTuple):
    setting: Setting
    # With spaces between them. As lists, a huge document's terms would fill the memory.
    said: str
    # The terms of its context that the passage lacks.
    unsaid: list[str]


class Analysis:
    """One document's passages, terms and names."""

    def __init__(self, path: str, text: str) -> None:
        self.document = document = parse(text, path.rpartition("/")[2])
        self.passages = passages_of(document.blocks)
        self.outline = Outline.of(document.headings)
        # The names that each passage defines, by its index.
        self.defines = self._defined_names()
        self._path = path
        self._stem = document.file_name.rpartition(".")[0]
        self._title = self._stem if document.title == document.file_name else document.title
        self._title_terms = terms_of(self._title)
        self._heading_terms = [terms_of(heading.title) for heading in document.headings]
        self._counts = Counter(chain.from_iterable(self._heading_terms))
        if document.title == document.file_name:  # Then no heading repeats it.
            self._counts.update(self._title_terms)
        self.passage_terms = list(self._counted_passages())

    def entry(self, stamp: FileStamp, checksum: int) -> Entry:
        document = self.document
        successor = self._property("superseded_by", "superseded-by")
        return Entry(
            stamp,
            checksum,
            document.title,
            aliases=tuple(document.aliases),
            tags=tuple(document.tags),
            status=self._property("status"),
            language=main_language(document.text),
            superseded_by="" if successor.casefold() in _NO_SUCCESSOR else successor,
        )

    def names(self) -> set[str]:
        """What the document is called."""
        return {self._title, self._stem, *self.document.aliases}

    def uses(self) -> Uses:
        opening = "\n".join(passage.text for passage in self.passages[:2])[:_OPENING_CHARS]
        aliases = [set(terms_of(alias)) for alias in self.document.aliases]
        return Uses(
            text=self._counts,
            opening={*self._title_terms, *terms_of(opening)},
            headings=set().union(*self._heading_terms),
            titles=[set(self._title_terms), *aliases],
            path=set(terms_of(self._path.rpartition(".")[0])),
        )

    def opening_terms(self) -> list[str]:
        """The terms of the title and about one sentence, and each pair of neighbours among them."""
        body = (block.text for block in self.document.blocks if block.kind not in _NOT_BODY)
        first = "\n".join(islice(body, 2))
        terms = terms_of(f"{self._title}\n{first}"[:_FIRST_SENTENCE_CHARS])
        spaced = [term for term in terms if not is_unspaced(term)]
        return [*spaced, *map(labels.side_by_side, spaced, spaced[1:])]

    def _counted_passages(self) -> Iterator[PassageTerms]:
        """Each passage's terms, which this also adds to the document's counts."""
        for heading, passages in groupby(self.passages, attrgetter("heading")):
            setting = self._setting(heading)
            for passage in passages:
                terms = terms_of(passage.header + passage.text)
                self._counts.update(terms)
                unsaid = list(setting.context_terms.difference(terms))
                yield PassageTerms(setting, " ".join(terms), unsaid)

    def _setting(self, heading: int) -> Setting:
        subject, own, above = self._title, [], self._title_terms.copy()
        if heading != NO_HEADING:
            own = self._heading_terms[heading]
            if (title := self.document.headings[heading].title) != subject:
                subject = f"{subject} > {title}"
            for parent in islice(self.outline.path_up_from(heading), 1, None):
                above += self._heading_terms[parent]
        return Setting(subject, own, {*own, *above[:_MAX_CONTEXT_TERMS]})

    def _property(self, *keys: str) -> str:
        values = front_matter.values_at(self.document.properties, *keys)
        return one_line(values[0]) if values else ""

    def _defined_names(self) -> dict[int, list[str]]:
        defines: dict[int, list[str]] = {}
        end_lines = [passage.end_line for passage in self.passages]
        for block in self.document.blocks:
            if block.kind is _HEADING:
                names = labels.defined_by_heading(block.text)
            else:
                names = [] if block.kind is _CODE else labels.introduced_by(block.text)
            if names:
                # The first passage that reaches the block, or else the last.
                number = bisect_left(end_lines, block.line, hi=len(end_lines) - 1)
                defines.setdefault(number, []).extend(names)
        return defines
