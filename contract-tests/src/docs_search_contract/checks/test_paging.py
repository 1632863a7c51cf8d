"""Feature paging: pages, folders and times."""

import time
from functools import partial

import pytest

from docs_search_contract.errors import NotRun
from docs_search_contract.library import WORKSPACE, Library, word
from docs_search_contract.limits import CROWD, DEFAULT_PAGE, LARGEST_PAGE
from docs_search_contract.samples import Sample


@pytest.mark.rule("paging.search")
def test_offset_skips_a_found_hit(library: Library, samples: list[Sample]) -> None:
    search = partial(library.search, samples[0].words[0][:2])
    _, (first, rest) = library.at_rest(lambda: (search(limit=5), search(limit=4, offset=1)))
    rest.same("the hits after the first", rest.paths("results"), first.paths("results")[1:])


@pytest.mark.rule("paging.search")
def test_pages_of_equal_hits_join_up(library: Library, crowd: str) -> None:
    search = partial(library.within(WORKSPACE).search, crowd)
    first_hits, joined = search(limit=LARGEST_PAGE).paths("results"), []
    # The last page starts past the end.
    for offset in range(0, CROWD + DEFAULT_PAGE, DEFAULT_PAGE):
        page = search(limit=DEFAULT_PAGE, offset=offset)
        page.has(total=CROWD)
        joined += page.paths("results")
        page.same("the number of hits so far", len(joined), min(offset + DEFAULT_PAGE, CROWD))
        page.same("the hits so far", joined[:LARGEST_PAGE], first_hits[: len(joined)])
        page.expect(len(set(joined)) == len(joined), "no hit on two pages")


@pytest.mark.rule("paging.list")
def test_a_page_of_the_list_is_a_slice_of_it(library: Library) -> None:
    total = len(library.docs().paths("docs"))
    if total < 2:
        raise NotRun("the library has fewer than two documents")
    for offset, limit in ((0, 1), (1, 2), (total - 1, 5), (total, 5)):
        listed, page = library.at_rest(partial(library.docs, offset=offset, limit=limit))
        paths = listed.paths("docs")
        page.same("the page", page.paths("docs"), paths[offset : offset + limit])
        page.has(total=len(paths))


@pytest.mark.rule("paging.prefix")
def test_prefix_is_a_whole_folder(library: Library, samples: list[Sample]) -> None:
    library.search(samples[0].query, prefix=word()).finds()
    for sample in samples:
        folder = sample.path.rpartition("/")[0]
        if len(folder) < 2:  # Without its last letter it would be empty, which filters nothing.
            continue
        sample.expect_in(library.search(sample.query, prefix=folder))
        for prefix in dict.fromkeys((folder, folder.partition("/")[0], folder[:-1].rstrip("/"))):
            listed, narrowed = library.at_rest(partial(library.docs, prefix=prefix))
            inside = [path for path in listed.paths("docs") if path.startswith(f"{prefix}/")]
            narrowed.same("the paths in `docs`", narrowed.paths("docs"), inside)
            found = library.search(sample.query, prefix=prefix)
            outside = [path for path in found.paths("results") if path not in inside]
            found.same("the hits from other folders", outside, [])


@pytest.mark.rule("paging.updated")
def test_rows_say_when_they_changed(library: Library, samples: list[Sample]) -> None:
    for reply, name in ((library.docs(), "docs"), (library.search(samples[0].query), "results")):
        for row in reply.rows(name, updated=str):
            reply.time(row["updated"])


@pytest.mark.rule("paging.sort")
def test_found_documents_sort_by_time(library: Library) -> None:
    library.docs(sort="updated").newest_first("docs")


@pytest.mark.rule("paging.sort")
def test_the_last_note_written_comes_first(scratch: Library) -> None:
    paths = [scratch.add(f"# {title}\n\nText.") for title in "abc"]
    # A server may keep times in whole seconds, so one more try follows after a second.
    for pause in (0.05, 1.1):
        time.sleep(pause)
        scratch.overwrite(paths[1], f"# b\n\n{word()} after {pause} s").ok()
        newest = scratch.docs(sort="updated", limit=1)
        if newest.paths("docs") == [paths[1]]:
            return
    newest.same("the newest note", newest.paths("docs"), [paths[1]])
