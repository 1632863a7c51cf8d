"""Finds the numbers that vectors are kept by. A purge uses it too, so it must not need numpy."""

from collections import defaultdict
from collections.abc import Iterable

from ..index import queries
from ..index.snapshot import Snapshot


def contents_of(snapshot: Snapshot, documents: Iterable[int]) -> defaultdict[int, list[int]]:
    """The contents of each document's passages."""
    reader = snapshot.reader
    query = queries.all_of([queries.any_document(list(documents))], without=[queries.documents()])
    found = reader.some(query, reader.count(query))
    contents = defaultdict(list)
    numbers = zip(reader.numbers("document", found), reader.numbers("content", found), strict=True)
    for document, content in numbers:
        contents[document].append(content)
    return contents
