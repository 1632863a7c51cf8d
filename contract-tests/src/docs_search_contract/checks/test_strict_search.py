"""Strict: exactly what matches, in what order, and what a hit shows."""

import pytest

from docs_search_contract.library import WORKSPACE, Library, name_of, word
from docs_search_contract.limits import CROWD, DEFAULT_PAGE, LARGEST_PAGE, expect_limits
from docs_search_contract.samples import Sample, fold

FILLER = "Some plain words to fill the space. "
# Each text, with a keyword that folds to the same.
FOLDED = {
    "École": "éCOLE",
    "Привет": "пРИВЕТ",
    "ＷＩＤＥ": "wide",
    "narrow": "ｎａｒｒｏｗ",
    "Straße": "STRASSE",
    "ΟΔΟΣ": "οδοσ",
    "cafe\u0301": "café",
    "ﬁle": "file",
}
# Each keyword, beside a text that it would also match if it were read as syntax.
LITERALS = {
    "max_idle": "maxxidle",
    "100%": "1000",
    "v3.1.4": "v3x1x4",
    "OPS-731": "OPS 731",
    "@acme/ui": "acme ui",
    "--dry-run": "dry-run",
    "C++": "C+",
    "pa*th": "paaath",
    '"quoted"': "quoted",
    "(a|b)": "a b",
    "it's": "its",
    "back\\slash": "backslash",
    "title:x": "x",
    "NOT": "",
}


@pytest.mark.rule("strict.match.anywhere")
def test_every_part_of_a_file_is_searched(scratch: Library) -> None:
    places = "---\nowner: {}\n---\n", "# Title\n\n## {}\n", "> {}\n", "```\n{}\n```", "<!-- {} -->"
    for place in (*places, f"{FILLER * 6000}\n{{}}"):
        keyword = word()
        path = scratch.add(place.format(keyword))
        scratch.search(keyword).finds(path)


@pytest.mark.rule("strict.match.name")
def test_the_file_name_counts_but_not_its_folder(scratch: Library) -> None:
    in_name, in_text = word(), word()
    path = scratch.add(f"# Title\n\n{in_text}", scratch.new_name(f"-{in_name}.md"))
    scratch.search(in_name).finds(path)
    scratch.search(f"{in_name} {in_text}").finds(path)
    scratch.search(f"uploads {in_text}").finds()


@pytest.mark.rule("strict.match.folding")
def test_both_sides_are_folded(scratch: Library) -> None:
    mark = word()
    path = scratch.add(" ".join([mark, *FOLDED]))
    for keyword in FOLDED.values():
        scratch.search(f"{mark} {keyword}").finds(path)
    # Folding keeps accents.
    scratch.search(f"{mark} ecole").finds()


@pytest.mark.rule("strict.match.literal")
def test_no_character_is_syntax(scratch: Library) -> None:
    mark = word()
    path = scratch.add("\n".join([mark, *LITERALS]))
    scratch.add("\n".join([mark, *LITERALS.values()]))
    for keyword in LITERALS:
        scratch.search(f"{mark} {keyword}").finds(path)


@pytest.mark.rule("strict.match.fresh")
def test_quick_edits_of_one_size_all_show(scratch: Library) -> None:
    path = scratch.add(word())
    for _ in range(5):
        keyword = word()
        scratch.overwrite(path, keyword).ok()
        scratch.search(keyword).finds(path)


@pytest.mark.rule("strict.search.total")
def test_total_equals_the_hits_when_all_are_shown(library: Library, samples: list[Sample]) -> None:
    library.search(word()).has(total=0)
    for sample in samples:
        found = library.search(sample.query, limit=LARGEST_PAGE)
        shown = len(found.paths("results"))
        found.same("`total`, up to a page,", min(found.get("total", int), LARGEST_PAGE), shown)


@pytest.mark.rule("strict.search.total")
def test_total_goes_past_the_largest_page(library: Library, crowd: str) -> None:
    for limit in (1, LARGEST_PAGE):
        library.within(WORKSPACE).search(crowd, limit=limit).has(total=CROWD)


@pytest.mark.rule("strict.search.limit")
def test_limit_is_honoured(library: Library, crowd: str) -> None:
    expect_limits(library.within(WORKSPACE), crowd)


@pytest.mark.rule("strict.search.best")
def test_the_note_about_a_word_comes_first(scratch: Library) -> None:
    keyword, stem = word(), scratch.new_name("")
    # It is in the middle by name, by title and by time, so no plain order puts it first.
    scratch.add(f"# A\n\n{FILLER * 5} cata{keyword}ue", f"{stem}-1.md")
    best = scratch.add(f"# B {keyword}\n\nOn {keyword}, and {keyword} again.", f"{stem}-2.md")
    scratch.add(f"# C\n\n{FILLER * 5} cata{keyword}ue", f"{stem}-3.md")
    for limit in (DEFAULT_PAGE, 1):
        found = scratch.search(keyword, limit=limit)
        found.same("the first hit", found.paths("results")[:1], [best])


@pytest.mark.rule("strict.search.repeatable")
def test_a_search_repeats(library: Library, samples: list[Sample]) -> None:
    query = samples[0].words[0][:2]
    _, (first, second) = library.at_rest(lambda: (library.search(query), library.search(query)))
    second.same("the order, as before,", second.paths("results"), first.paths("results"))


@pytest.mark.rule("strict.search.repeatable")
def test_equal_hits_keep_their_order(library: Library, crowd: str) -> None:
    first, *others = (library.within(WORKSPACE).search(crowd) for _ in range(3))
    for again in others:
        again.same("the order, as before,", again.paths("results"), first.paths("results"))


@pytest.mark.rule("strict.hit.line")
def test_the_line_of_a_found_hit_has_a_keyword(library: Library, samples: list[Sample]) -> None:
    for sample in samples:
        found = library.search(sample.query)
        for hit in found.rows("results", path=str, line=int)[:2]:
            keywords = fold(sample.query).split()
            if any(keyword in fold(name_of(hit["path"])) for keyword in keywords):
                continue
            lines = library.show(hit["path"]).get("body", str).split("\n")
            text = fold(lines[hit["line"] - 1]) if 0 < hit["line"] <= len(lines) else ""
            found.expect(
                any(keyword in text for keyword in keywords),
                f"a keyword on line {hit['line']} of {hit['path']!r}",
            )


@pytest.mark.rule("strict.hit.line")
def test_lines_are_counted_from_the_top_of_the_file(scratch: Library) -> None:
    for before in ("", "---\na: b\n---\n# Title\n\n", "一\r\n\r\n二\r\n", f"{FILLER}\n" * 3000):
        keyword = word()
        path = scratch.add(f"{before}Here: {keyword}\nThe end.\n")
        found = scratch.search(keyword)
        found.same("`line`", found.row("results", path, line=int)["line"], before.count("\n") + 1)


@pytest.mark.rule("strict.hit.snippet")
def test_a_snippet_is_cut_round_a_deep_match(scratch: Library) -> None:
    keyword, paragraph = word().upper(), f"{FILLER}\r\n" * 1500
    path = scratch.add(f"{paragraph}with {keyword} in it\n{paragraph}")
    found = scratch.search(keyword.lower())
    snippet = found.row("results", path, snippet=str)["snippet"]
    found.expect(f"【{keyword}】" in snippet, f"【{keyword}】 in the snippet")
    found.expect(100 <= len(snippet) <= 400, f"about 200 characters, not {len(snippet)}")
    found.expect(snippet[0] == snippet[-1] == "…", "… at both ends of the snippet")
    found.expect(not {"\r", "\n"} & set(snippet), "no line break in the snippet")


@pytest.mark.rule("strict.hit.snippet")
def test_a_short_note_is_its_own_snippet(scratch: Library) -> None:
    first, second = word(), word()
    path = scratch.add(f"Both {first} and {second} are here.")
    found = scratch.search(f"{second} {first}")
    snippet = found.row("results", path, snippet=str)["snippet"]
    found.same("`snippet`", snippet, f"Both 【{first}】 and 【{second}】 are here.")
