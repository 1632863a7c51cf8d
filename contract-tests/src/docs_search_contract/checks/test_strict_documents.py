"""Strict: a document's text, title and category, and writes that are whole."""

from dataclasses import replace

import pytest

from docs_search_contract.errors import NotRun
from docs_search_contract.library import Library, name_of, word
from docs_search_contract.race import race, sole_winner
from docs_search_contract.run import Run
from docs_search_contract.samples import Sample

BOM = "\ufeff"
TITLES = {
    "---\ntitle: From the front\n---\n\n# A heading\n": "From the front",
    "---\nauthor: team\n# a comment\n---\n\n# A heading\n": "A heading",
    "```sh\n# a comment\n```\n\n## Second level\n\n# A heading\n\n# Another\n": "A heading",
    f"{BOM}# 会议记录\r\n\r\nText.\r\n": "会议记录",
}


@pytest.mark.rule("strict.body")
def test_a_found_body_is_as_long_as_its_file(samples: list[Sample]) -> None:
    for sample in samples:
        lacking = sample.row["size"] - len(sample.body.encode())
        sample.shown.expect(
            lacking in (0, len(BOM.encode())), f"`body` to fill `size`, not lack {lacking} bytes"
        )


@pytest.mark.rule("strict.body")
def test_text_survives_a_round_trip(scratch: Library) -> None:
    for text in (
        "---\ntitle: T\n---\n# Title\n\n> A quote\n\nText.  \n\n\n",
        "\n  # Title\r\n\r\nMixed\nends\rand\tＡＢＣ e\u0301 \u2028 \x0c no last line end",
    ):
        path = scratch.add(text)
        scratch.show(path).has(body=text)
        scratch.overwrite(path, text).ok()
        scratch.show(path).has(body=text, size=len(text.encode()))


@pytest.mark.rule("strict.body")
def test_only_a_leading_bom_is_dropped(scratch: Library) -> None:
    scratch.show(scratch.add(f"{BOM}one{BOM}two")).has(body=f"one{BOM}two")


@pytest.mark.rule("strict.title")
def test_the_title_comes_from_front_matter_or_a_heading(scratch: Library) -> None:
    for text, title in TITLES.items():
        scratch.show(scratch.add(text)).has(title=title)


@pytest.mark.rule("strict.title")
def test_the_file_name_is_the_last_resort(scratch: Library) -> None:
    name = scratch.new_name()
    shown = scratch.show(scratch.add("## Second level\n\n```\n# a comment\n```\n", name))
    title = shown.get("title", str)
    shown.expect(title in (name, name.removesuffix(".md")), f"the file name, not {title!r}")


@pytest.mark.rule("strict.root")
def test_a_file_in_no_folder_has_no_category(library: Library) -> None:
    loose = [path for path in library.docs().paths("docs") if "/" not in path]
    if not loose:
        raise NotRun("every document is in a folder")
    library.show(loose[0]).has(cat="")
    stats = library.stats()
    strays = {"", *loose} & set(stats.strings("categories"))
    stats.same("the categories that are no folder", strays, set())


@pytest.mark.rule("strict.write.whole")
def test_an_upload_cut_short_changes_nothing(scratch: Library) -> None:
    path, new = scratch.add("the old text"), scratch.new_name()
    promising = scratch.sending("Content-Length", "1000")
    for name in (name_of(path), new):
        request = promising.request("upload", b"a part", filename=name, if_exists="overwrite")
        scratch.client.send(replace(request, cut_short=True))
    scratch.expect_text(path, "the old text")
    scratch.expect_unwritten(new)


@pytest.mark.rule("strict.write.race")
def test_one_of_several_creators_wins(scratch: Library) -> None:
    name = scratch.new_name()
    winner = sole_winner(race(lambda text: scratch.upload(name, text)))
    scratch.expect_text(f"uploads/{name}", winner)


@pytest.mark.rule("strict.write.folder")
def test_a_name_with_a_folder_replaces_nothing(run: Run, scratch: Library) -> None:
    path = scratch.add("kept")
    for mode in ["overwrite", "append"] if "append" in run.features else ["overwrite"]:
        for folder in ("notes", "..", "uploads/deeper"):
            scratch.upload(f"{folder}/{name_of(path)}", word(), if_exists=mode).failed(400)
    scratch.expect_text(path, "kept")
    # `core.name.folders` lets a server refuse even this folder.
    if (by_path := scratch.upload(path, "by its path", if_exists="overwrite")).succeeded:
        by_path.has(path=path)
