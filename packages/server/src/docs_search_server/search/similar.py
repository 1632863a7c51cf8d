"""Finds the notes that a new one is much like, so that its writer can correct one instead."""

from collections.abc import Mapping
from typing import NamedTuple

from ..index import labels, queries
from ..index.records import Record
from ..index.schema import KEY, PASSAGE, TERM
from ..index.snapshot import Snapshot
from ..models import Filter
from ..text.terms import is_unspaced, terms_of
from .filters import View
from .request import Selection

# A note is known by its title and its first passages.
_OPENING_PASSAGES = 3
_QUERY_TERMS = 40
_CANDIDATES = 4
# Two notes are alike if they share this much of their terms, or less of them and their title.
_LIKENESS = 0.5
_LIKENESS_WITH_TITLE = 0.25
_TITLE_LIKENESS = 0.65
# Fewer shared terms than this are chance.
_LEAST_SHARED = 3


class _Gist(NamedTuple):
    title: set[str]
    terms: set[str]


def similar(snapshot: Snapshot, workspace: str, path: str) -> list[Record]:
    """The most alike first, from the top folder that holds the note. Usually there are none."""
    if not (entry := snapshot.entries(workspace).get(path)):
        return []
    key = labels.key(workspace, path)
    view = View(snapshot, Selection([workspace], Filter(folders=(path.partition("/")[0],))))
    [own] = _gists(view, {key: entry.title})
    telling = sorted(own.terms, key=lambda term: (term not in own.title, -len(term), term))
    shared = [queries.scoring(queries.term(TERM, term), 1) for term in telling[:_QUERY_TERMS]]
    least = max(_LEAST_SHARED, int(_LIKENESS_WITH_TITLE * len(shared)))
    query = queries.all_of(
        [queries.any_of(shared, least), *view.places], without=[queries.term(KEY, key)]
    )
    records = [view.record(row) for _, row in view.reader.top(query, _CANDIDATES)]
    if not records:
        return []
    others = _gists(view, {record.key: record.entry.title for record in records})
    return [record for record, other in zip(records, others, strict=True) if _is_alike(own, other)]


def _is_alike(own: _Gist, other: _Gist) -> bool:
    same_title = _likeness(own.title, other.title) >= _TITLE_LIKENESS
    return _likeness(own.terms, other.terms) >= (_LIKENESS_WITH_TITLE if same_title else _LIKENESS)


def _gists(view: View, titles_by_key: Mapping[str, str]) -> list[_Gist]:
    """In the order given. One query serves them all, since every new note waits for this."""
    gists = {}
    for key, title in titles_by_key.items():
        in_title = _telling_terms(title.removesuffix(".md"))
        gists[labels.number(key)] = _Gist(in_title, set(in_title))
    openings = [labels.passage(each, n + 1) for each in gists for n in range(_OPENING_PASSAGES)]
    rows = view.reader.some(queries.any_term(PASSAGE, openings), len(openings))
    for document, row in zip(view.documents_of(rows), rows, strict=True):
        gists[document].terms.update(_telling_terms(view.passage(row).content))
    return list(gists.values())


def _telling_terms(text: str) -> set[str]:
    """Without single Chinese characters, of which any two texts share many."""
    return {term for term in terms_of(text) if len(term) > 1 or not is_unspaced(term)}


def _likeness(one: set[str], other: set[str]) -> float:
    """Dice's coefficient: 0 for nothing in common, and 1 for the same terms."""
    return 2 * len(one & other) / max(len(one) + len(other), 1)
