"""Core: workspaces, one at a time and all together."""

import pytest

from docs_search_contract.library import WORKSPACE, Library, name_of, word
from docs_search_contract.samples import Sample


@pytest.mark.rule("core.ws.separate")
def test_a_note_shows_only_in_its_own_library(scratch: Library) -> None:
    default = scratch.within("")
    for here, there in ((scratch, default), (default, scratch)):
        keyword = word()
        path = here.add(keyword)
        there.search(keyword).finds()
        there.show(path).failed()
        there.expect_unwritten(name_of(path))
        there.delete(path).failed()
        here.search(keyword).finds(path)


@pytest.mark.rule("core.ws.separate")
def test_one_name_is_two_notes_in_two_libraries(library: Library, scratch: Library) -> None:
    path = scratch.add("in the workspace")
    library.add("in the default library", name_of(path))
    scratch.expect_text(path, "in the workspace")
    scratch.stats().has(count=len(scratch.docs().paths("docs")))
    scratch.delete(path).ok()
    library.expect_text(path, "in the default library")


@pytest.mark.rule("core.ws.name")
def test_names_that_clean_alike_are_one_workspace(scratch: Library) -> None:
    path = scratch.add("text")
    for name in (*(WORKSPACE.replace("_", mark) for mark in "/\\:"), f" .{WORKSPACE}. "):
        scratch.within(name).expect_text(path, "text")


@pytest.mark.rule("core.all.reads")
def test_all_covers_the_default_library(library: Library, samples: list[Sample]) -> None:
    everything = library.everywhere()
    stats, listed = everything.stats(), everything.docs()
    found = everything.search(samples[0].query)
    for reply in (stats, listed, found):
        reply.has(workspace="all")
    known = {"", *stats.strings("workspaces")}
    for reply, name in ((listed, "docs"), (found, "results")):
        strangers = {row["ws"] for row in reply.rows(name, path=str, ws=str)} - known
        reply.same("the `ws` values that stats does not list", strangers, set())
    rows = [(row["ws"], row["path"]) for row in listed.rows("docs")]
    listed.expect(("", samples[0].path) in rows, f'{samples[0].path!r} in `docs`, with `ws` ""')
    samples[0].expect_in(found)


@pytest.mark.rule("core.all.reads")
def test_all_says_where_each_note_is(scratch: Library) -> None:
    everything, keyword = scratch.everywhere(), word()
    path = scratch.add(keyword)
    scratch.within("").add(keyword, name_of(path))
    for reply, name in ((everything.search(keyword), "results"), (everything.docs(), "docs")):
        homes = sorted(
            row["ws"] for row in reply.rows(name, path=str, ws=str) if row["path"] == path
        )
        reply.same(f"the `ws` of the rows for {path!r}", homes, ["", WORKSPACE])
    listed, stats = everything.at_rest(everything.stats)
    stats.expect(WORKSPACE in stats.strings("workspaces"), f"{WORKSPACE!r} in `workspaces`")
    stats.has(count=len(listed.paths("docs")))


@pytest.mark.rule("core.all.writes")
def test_all_takes_no_writes(scratch: Library) -> None:
    everything, default = scratch.everywhere(), scratch.within("")
    name, path = scratch.new_name(), default.add("kept")
    everything.upload(name, "text").failed()
    everything.expect_unwritten(name)
    everything.delete(path).failed()
    default.expect_text(path, "kept")
