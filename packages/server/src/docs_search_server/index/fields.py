"""Turns a document into its rows in the index. `schema.py` says what each field is for."""

import zlib
from collections.abc import Iterator
from math import exp2, sqrt
from typing import NamedTuple

import orjson

from ..models import FileStamp
from ..text.words import GAP
from . import labels, schema
from .analysis import Analysis
from .queries import IS_DETAILS, IS_DOCUMENT, IS_SAMPLE, PASSAGES_PER_SAMPLE
from .records import Details, Entry, PassageRecord, Record, link_lines, packed_parse
from .strengths import terms_with_strengths
from .substrings import searchable, substring_fields
from .vocabulary import FIELDS

# A hash in `tiebreak` moves each score by under 0.4%, so that few rows tie.
_TIEBREAK_STEP = 0.005 / 2**32
# Passages that tie come in the file's order: the first gains this share, and each later one less.
_FIRST_PASSAGE_GAIN = 0.03
# A table of contents or a list of links has many telling words, and answers nothing.
_CONTENTS_GAIN = -0.4
_CONTENTS_SHARE = 0.7  # of a passage's lines are such links

Row = dict[str, object]


class Described(NamedTuple):
    """All that the index needs to hold one document."""

    entry: Entry
    # The document's own row comes first. Its details and each passage follow. Each is JSON.
    rows: list[bytes]

    def terms(self) -> dict[str, set[str]]:
        """The document's terms in each field that has a vocabulary."""
        row = orjson.loads(self.rows[0])
        # Bytes split only at ASCII white space, as tantivy's tokenizer does.
        distinct = {field: set(row[field].encode().split()) for field in FIELDS}
        return {field: set(map(bytes.decode, terms)) - {GAP} for field, terms in distinct.items()}


def describe(workspace: str, path: str, stamp: FileStamp, text: str) -> Described:
    utf8 = text.encode()
    analysis = Analysis(path, text)
    record = Record(workspace, path, analysis.entry(stamp, zlib.crc32(utf8)), analysis.outline)
    rows = _Rows(analysis, record)
    whole = [orjson.dumps(rows.of_document(utf8)), orjson.dumps(rows.of_details())]
    return Described(record.entry, [*whole, *map(orjson.dumps, rows.of_passages())])


class _Rows:
    def __init__(self, analysis: Analysis, record: Record) -> None:
        self._analysis, self._record = analysis, record
        # Every row has these.
        self._key = record.key
        self._number = labels.number(self._key)
        self._places = schema.PLACE.each(labels.places(record.workspace, record.path))
        self._scatter = zlib.crc32(self._key.encode()) * _TIEBREAK_STEP
        self._factor = 1 if record.entry.outdated else schema.CURRENT_FACTOR

    def of_document(self, utf8: bytes) -> Row:
        analysis, record, document = self._analysis, self._record, self._analysis.document
        facts = [*labels.tags(document.tags), *labels.properties(document.properties)]
        substrings = substring_fields(searchable(record.path, utf8))
        opening = schema.OPENING.joined(analysis.opening_terms())
        return {
            "key": self._key,
            "document": self._number,
            "text": substrings.text,
            "grams": substrings.grams,
            "terms": terms_with_strengths(analysis.uses()) + opening,
            "labels": [
                *self._places,
                *schema.FACT.each([IS_DOCUMENT, *facts]),
                *schema.NAME.each(map(labels.name, analysis.names())),
                *schema.NAME.each(labels.filing_numbers(record.path)),
                *schema.DOCUMENT_DEFINES.each(set().union(*analysis.defines.values())),
            ],
            "modified": labels.seconds(record.entry.stamp.modified),
            "tiebreak": self._tiebreak(gain=0),
            "record": record.stored(),
        }

    def of_details(self) -> Row:
        document, record = self._analysis.document, self._record
        details = Details(
            record.path,
            record.entry,
            [passage.line for passage in self._analysis.passages],
            link_lines(document.links, record.path),
            packed_parse(document),
        )
        own = [schema.FACT.marked(IS_DETAILS), *schema.LINK.each(details.link_keys)]
        return {"key": self._key, "labels": [*self._places, *own], "record": details.stored()}

    def of_passages(self) -> Iterator[Row]:
        analysis = self._analysis
        contents = _contents_passages(analysis)
        for index, passage in enumerate(analysis.passages):
            setting, said, unsaid = analysis.passage_terms[index]
            around = schema.HEADING.joined(setting.heading_terms) + schema.CONTEXT.joined(unsaid)
            record = PassageRecord(passage, setting.subject)
            content = labels.number(record.content)
            gain = _CONTENTS_GAIN if index in contents else _FIRST_PASSAGE_GAIN / sqrt(index + 1)
            yield {
                "key": self._key,
                "document": self._number,
                "terms": said + around,
                "labels": self._passage_labels(index, content),
                "ordinal": index + 1,
                "content": content,
                "tiebreak": self._tiebreak(gain),
                "record": record.stored(),
            }

    def _passage_labels(self, index: int, content: int) -> list[str]:
        found = [*self._places, schema.PASSAGE.marked(labels.passage(self._number, index + 1))]
        if names := self._analysis.defines.get(index):
            found += schema.DEFINES.each(names)
        if content % PASSAGES_PER_SAMPLE == 0:
            found.append(schema.FACT.marked(IS_SAMPLE))
        return found

    def _tiebreak(self, gain: float) -> float:
        """Tantivy multiplies the row's score by log2(2 + tiebreak)."""
        return exp2(self._factor * (1 + gain)) - 2 + self._scatter


def _contents_passages(analysis: Analysis) -> set[int]:
    """The indexes of the passages that are mostly links, to own headings or as list items."""
    utf8 = analysis.document.source.utf8
    lines = {
        link.line
        for link in analysis.document.links
        if link.target.startswith("#")
        or (utf8.endswith((b"- ", b"* "), 0, link.start) and utf8.startswith(b"\n", link.end))
    }
    return {
        index
        for index, passage in enumerate(analysis.passages if lines else ())
        if len(own := range(passage.line, passage.end_line + 1)) > 1
        and len(lines.intersection(own)) >= _CONTENTS_SHARE * len(own)
    }
