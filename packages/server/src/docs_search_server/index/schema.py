"""The fields of the index. A document has its own row, one of details, and one for each passage.

No field keeps frequencies or lengths for tantivy to score by. Its BM25 takes statistics from the
whole index, so one workspace's words would change the order of another's results. Instead, how
much a term counts in a document is worked out when the document is indexed (`strengths.py`).
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import tantivy
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from ..text.words import GAP

# Raise this when a field changes its meaning. Every saved index is then built again.
SCHEMA_VERSION = 26


class Kind(NamedTuple):
    """A kind of term. Each field slows every commit, so kinds share fields and differ by a mark.

    Terms are in lower case, so a capital can only be a mark. With a prefix, a kind's terms can be
    listed. With a suffix, all kinds of one word share its place in tantivy's dictionary, which is
    then smaller and quicker to write.
    """

    field: str
    prefix: str = ""
    suffix: str = ""

    def marked(self, value: str) -> str:
        return f"{self.prefix}{value}{self.suffix}"

    def each(self, values: Iterable[str]) -> list[str]:
        """For the field `labels`, in which every value is one term."""
        return list(map(self.marked, values))

    def joined(self, terms: Sequence[str]) -> str:
        """For the field `terms`, which has a space before each term."""
        return " " + self.marked(f"{self.suffix} {self.prefix}".join(terms)) if terms else ""


# Every row has its document's workspace and path, and the workspace and folders that hold it.
KEY = Kind("key")
PLACE = Kind("labels", "P")

# A document's row has these, for exact search (`substrings.py`).
TOKEN = Kind("text")
GRAM = Kind("grams")
# It has its tags and properties, its names, and the names that it defines.
FACT = Kind("labels", "F")
NAME = Kind("labels", "N")
DOCUMENT_DEFINES = Kind("labels", "D")
# It has each term of its text, title and path, with two strengths. A strength is a small number,
# kept as binary digits: the term is of each kind whose digit is set. The keys are their values.
TERM = Kind("terms", "T")
IN_TEXT = {2**power: Kind("terms", suffix=mark) for power, mark in enumerate("ABCD")}
IN_NAME = {2**power: Kind("terms", suffix=mark) for power, mark in enumerate("XYZ")}
# It has the terms of its title and first sentence, alone and in pairs.
OPENING = Kind("terms", suffix="O")

# The row of details has the keys of the document's links.
LINK = Kind("labels", "L")

# A passage's row has the terms of its text and of its heading. Its context is those terms of the
# title and of the headings over it that its text lacks.
WORD = Kind("terms")
HEADING = Kind("terms", suffix="H")
CONTEXT = Kind("terms", suffix="U")
# It has the names that it defines, and a label of its own.
DEFINES = Kind("labels", "E")
PASSAGE = Kind("labels", "#")

# The filter drops a gap but keeps its position, so no phrase jumps one.
_TOKENS = TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.custom_stopword([GAP]))
ANALYZERS = {"text": _TOKENS.build()}

# The field `tiebreak` doubles the scores of a current document against those of an outdated one.
CURRENT_FACTOR = 2

SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("key", tokenizer_name="raw", index_option="basic")
    .add_text_field("labels", tokenizer_name="raw", index_option="basic")
    .add_text_field("terms", tokenizer_name="whitespace", index_option="basic")
    .add_text_field("text", tokenizer_name="text")
    .add_text_field("grams", tokenizer_name="whitespace", index_option="basic")
    # When a document's file was last modified, in seconds.
    .add_integer_field("modified", fast=True)
    # A hash of `key`, which joins a passage to its document without loading either's record.
    .add_unsigned_field("document", indexed=True, fast=True)
    # A passage's place in its document, counted from 1, and a hash of what it says.
    .add_unsigned_field("ordinal", fast=True)
    .add_unsigned_field("content", indexed=True, fast=True)
    # Tantivy multiplies a row's score by log2(2 + tiebreak).
    .add_float_field("tiebreak", fast=True)
    .add_bytes_field("record", stored=True)
    .build()
)
