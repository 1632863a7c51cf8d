"""Core: what a search finds."""

import pytest

from docs_search_contract.errors import NotRun, NotSupported
from docs_search_contract.library import WORKSPACE, Library, top_folder, word
from docs_search_contract.limits import expect_limits
from docs_search_contract.reply import HIT, Reply
from docs_search_contract.samples import Sample

# Each sentence, with keywords that must find it.
SENTENCES = {
    "周五回滚了支付网关": ["滚", "回滚", "支付网关"],
    "Сервер перезапустили": ["запуст"],
    "データベースを移行した": ["ベース"],
    "데이터베이스를 옮겼다": ["베이스"],
    "تم تحديث الخادم": ["خادم"],
    "सर्वर बदला गया": ["बदल"],
    "ย้ายฐานข้อมูลแล้ว": ["ข้อมูล"],
    "réunion🚀prévue": ["évu", "🚀"],
}


def total_of(found: Reply) -> int:
    if "total" not in found.ok().data:
        raise NotSupported("search has no `total`")
    return found.get("total", int)


@pytest.mark.rule("core.search.shape")
def test_hits_have_their_fields(library: Library, samples: list[Sample]) -> None:
    for sample in samples:
        found = library.search(sample.query)
        paths = [hit["path"] for hit in found.rows("results", **HIT)]
        found.expect(len(set(paths)) == len(paths), "no path twice in `results`")


@pytest.mark.rule("core.search.substring")
def test_parts_of_words_find_their_document(library: Library, samples: list[Sample]) -> None:
    for sample in samples:
        sample.expect_in(library.search(" ".join(each[1:-1] for each in sample.words)))


@pytest.mark.rule("core.search.substring")
def test_a_keyword_matches_anywhere_in_a_word(scratch: Library) -> None:
    in_title, in_body = word(), word()
    path = scratch.add(f"# About {in_title}\n\nText with pre{in_body}post in it.")
    for keyword in (in_title, in_body, f"pre{in_body}", f"{in_body}post"):
        scratch.search(keyword).finds(path)


@pytest.mark.rule("core.search.and")
def test_one_absent_keyword_leaves_no_hit(library: Library, samples: list[Sample]) -> None:
    library.search(f"{samples[0].query} {word()}").finds()


@pytest.mark.rule("core.search.and")
def test_every_keyword_is_needed_in_any_order(scratch: Library) -> None:
    first, second = word(), word()
    both = scratch.add(f"Here is {first}.\n\nAnd far from it, {second}.")
    only_first = scratch.add(f"Here is {first}.")
    scratch.add(f"Here is {second}.")
    scratch.search(first).finds(both, only_first)
    for query in (f"{first} {second}", f"{second} {first}", f"  {first}\t{second} "):
        scratch.search(query).finds(both)


@pytest.mark.rule("core.search.case")
def test_a_found_word_matches_in_the_other_case(library: Library, samples: list[Sample]) -> None:
    latin = [sample for sample in samples if sample.query.isascii()]
    if not latin:
        raise NotRun("no document with ASCII words was drawn")
    for sample in latin:
        sample.expect_in(library.search(sample.query.swapcase()))


@pytest.mark.rule("core.search.case")
def test_case_is_ignored_on_both_sides(scratch: Library) -> None:
    keyword = word()
    paths = [scratch.add(f"Text: {keyword}"), scratch.add(f"Text: {keyword.upper()}")]
    for query in (keyword, keyword.upper(), keyword.title()):
        scratch.search(query).finds(*paths)


@pytest.mark.rule("core.search.scripts")
def test_every_script_matches_by_substring(scratch: Library) -> None:
    mark = word()
    path = scratch.add("\n".join([mark, *SENTENCES]))
    scratch.add(f"{mark} 滾 支付 网关")
    for keywords in SENTENCES.values():
        for keyword in keywords:
            scratch.search(f"{mark} {keyword}").finds(path)


@pytest.mark.rule("core.search.cat")
def test_cat_narrows_a_search(library: Library, samples: list[Sample]) -> None:
    library.search(samples[0].query, cat=word()).finds()
    for sample in samples:
        cat = top_folder(sample.path)
        if len(cat) < 2:  # Without its last letter it would be empty, which filters nothing.
            continue
        sample.expect_in(library.search(sample.query, cat=cat))
        for asked in (cat, cat[:-1]):
            found = library.search(sample.query, cat=asked)
            others = [path for path in found.paths("results") if top_folder(path) != asked]
            found.same("the hits from other categories", others, [])


@pytest.mark.rule("core.search.blank")
def test_a_blank_query_fails(library: Library) -> None:
    for reply in (library.get("search"), library.search(""), library.search(" \t ")):
        reply.failed()


@pytest.mark.rule("core.search.limit")
def test_limit_has_a_default_and_bounds(library: Library, crowd: str) -> None:
    scratch = library.within(WORKSPACE)
    if scratch.search(crowd, limit=3).paths("results")[3:]:
        raise NotSupported("the server ignores `limit`")
    expect_limits(scratch, crowd)


@pytest.mark.rule("core.search.total")
def test_total_counts_hits_that_are_not_shown(library: Library, samples: list[Sample]) -> None:
    query = samples[0].words[0]
    _, (page, one) = library.at_rest(
        lambda: (library.search(query), library.search(query, limit=1))
    )
    total = total_of(page)
    page.expect(total >= len(page.paths("results")), "`total` to be at least the number of hits")
    one.has(total=total)


@pytest.mark.rule("core.search.total")
def test_total_counts_every_match(scratch: Library) -> None:
    keyword = word()
    for _ in range(2):
        scratch.add(keyword)
    found = scratch.search(keyword, limit=1)
    found.same("`total`", total_of(found), 2)


@pytest.mark.rule("core.search.line")
def test_line_is_a_number(library: Library, samples: list[Sample]) -> None:
    found = library.search(samples[0].query)
    if not any("line" in hit for hit in found.rows("results", path=str)):
        raise NotSupported("hits have no `line`")
    lines = [hit["line"] for hit in found.rows("results", line=int)]
    found.expect(min(lines) >= 0, "no negative `line`")
