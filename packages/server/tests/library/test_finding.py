"""What a query finds, in what order, and what it quotes."""

import pytest

from docs_search_server.errors import DocsSearchError
from docs_search_server.models import Access, Filter, Scope
from docs_search_server.search import pieces

HERE = Scope()


@pytest.fixture
def notes(put):
    put("pay.md", "周五回滚了支付网关")
    put("postgres.md", "We raised the connection pool to 50")
    put("party.md", "# Pool party\n\nBring a towel. Why did we ever stop?")
    put("network.md", "The connection to the office is slow. 办公室的网关很慢。")
    put("lunch.md", "Lunch is at noon. 为什么要排队？")


@pytest.mark.parametrize("query", ["滚", "回滚", "支付网关", "周五 网关"])
def test_chinese_is_found_by_any_part(notes, find, query):
    assert find(query) == ["pay.md"]


@pytest.mark.parametrize(
    ("word", "lookalike"),
    [
        ("OPS-731", "OPS 731"),
        ("max_idle", "maxxidle"),
        ("v3.1.4", "v3x1x4"),
        ("@acme/ui", "acme/ui"),
        ("--dry-run", "-dry-run"),
        ("C++", "C+ +"),
        ("100%", "1000"),
        ("NOT", "no t"),
        ('"a*b"', "a*b"),
    ],
)
def test_no_character_is_syntax(put, find, word, lookalike):
    put("1.md", f"see {word} here")
    put("2.md", f"see {lookalike} here")
    assert find(word) == ["1.md"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("École", "école"),
        ("Привет", "привет"),
        ("ＡＢＣ", "abc"),
        ("E\u0301cole", "école"),
        ("Straße", "STRASSE"),
    ],
)
def test_case_and_width_fold_and_the_snippet_keeps_the_spelling(put, library, text, query):
    put("1.md", f"ﬁrst ½ line\n\nsay ﬃ {text} now")
    [hit] = library.search(HERE, query)["results"]
    assert f" 【{text}】 now" in hit["snippet"]
    assert hit["line"] == 3


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("## zebra\n\ntext", 1),
        ("one\rtwo\rzebra\r", 3),
        ("> zebra\n\ntext", 1),
        ("---\ntags: zebra\n---\ntext", 2),
        ("\ufeffone\r\ntwo\r\nzebra\r\n", 3),
        ("some filler text ...\n" * 100_000 + "the zebra", 100_001),
        ("x" * 200_000 + "zebra" + "y" * 200_000, 1),
    ],
    ids=["heading", "CR", "quote", "front matter", "CRLF", "2 MB", "one token"],
)
def test_a_word_anywhere_has_its_line_and_snippet(put, library, text, line):
    put("1.md", text)
    [hit] = library.search(HERE, "zebra")["results"]
    assert hit["line"] == line
    assert "【zebra】" in hit["snippet"]
    assert len(hit["snippet"]) < 210
    assert not {"\n", "\r", "\ufeff"} & set(hit["snippet"])


def test_the_file_name_matches_but_not_its_folder(put, library, find):
    put("animals/zebra.md", "stripes")
    [hit] = library.search(HERE, "zebra")["results"]
    assert (hit["line"], hit["snippet"]) == (1, "stripes")
    assert find("animals") == []


def test_the_snippet_is_where_the_keywords_meet(put, library):
    filler = "filler\n" * 100
    put("1.md", f"# A\nalpha\n{filler}beta\n{filler}## B\nbeta and then alpha\n{filler}")
    [hit] = library.search(HERE, "alpha beta")["results"]
    assert "【beta】 and then 【alpha】" in hit["snippet"]
    assert hit["snippet"][0] == hit["snippet"][-1] == "…"
    assert (hit["line"], hit["section"]) == (205, "A > B")


def test_the_snippet_passes_over_a_table_of_contents(put, library):
    put("1.md", "- [Eviction](#eviction)\n" + "filler\n" * 50 + "## Eviction\ntext")
    assert library.search(HERE, "eviction")["results"][0]["section"] == "Eviction"


@pytest.mark.parametrize(
    ("query", "missing"),
    [
        ("why did we raise the postgres connection pool?", ["why", "did", "pool?"]),
        ("postgres connections", ["connections"]),
        ("postgress", ["postgress"]),
        ("psotgres", ["psotgres"]),
        ('"connection pool"', ['"connection', 'pool"']),
    ],
)
def test_a_near_miss_finds_the_note(notes, library, query, missing):
    found = library.search(HERE, query)
    assert (found["results"], found["total"]) == ([], 0)
    assert (found["closest"][0]["path"], found["closest"][0]["missing"]) == ("postgres.md", missing)


def test_a_chinese_question_finds_the_note(notes, library):
    [first, *_] = library.search(HERE, "为什么要回滚支付网关")["closest"]
    assert first["path"] == "pay.md"
    assert "【回滚】了【支付网关】" in first["snippet"]


@pytest.mark.parametrize(
    "query",
    [
        "connection pool",
        "支付网关",
        "xqzzy flurble",
        "魑魅魍魉",
        "why did we",
        "?!",
        "xqz wug blick frob pool",
    ],
)
def test_a_precise_query_and_nonsense_are_not_padded(notes, find, query):
    assert find(query, part="closest") == []


def test_a_ticket_is_not_padded_with_other_tickets(put, find):
    put("1.md", "OPS-731 is done")
    put("2.md", "OPS-732 took 731 ms")
    assert (find("OPS-731"), find("OPS-731", part="closest")) == (["1.md"], [])


def test_results_and_closest_share_the_limit(put, find):
    put("exact.md", "how do we rotate the keys")
    for number in range(5):
        put(f"{number}.md", "rotating keys")
    near = find("how do we rotate the keys", part="closest", limit=3)
    assert len(near) == 2
    assert "exact.md" not in near


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("log", ("a.md", "Notes about logs, and where they go"), "The catalog"),
        ("cache", ("a.md", "# Cache\n\nsome other words"), "# Other\n\nsome cache words"),
        ("cache", ("cache.md", "some other words"), "some cache words"),
        ("cache", ("cache/a.md", "some cache words"), "some cache words"),
        ("cache", ("a.md", "# T\n\n## cache\nwords"), "# T\n\n## words\ncache"),
        ("red fox", ("a.md", "red fox" + " pad" * 20), "red" + " pad" * 20 + " fox"),
        ("回滚 网关", ("a.md", "回滚网关" + "啊" * 30), "回滚" + "啊" * 30 + "网关"),
        ("postg", ("a.md", "# Postgres\n\ntuning"), "a signpostguide"),
    ],
)
@pytest.mark.parametrize("rival", ["b.md", "c.md", "d.md"])  # so that no tie can pass for a win
def test_the_better_match_comes_first(put, find, query, better, worse, rival):
    put(*better)
    put(rival, worse)
    assert find(query) == [better[0], rival]


def test_a_prefix_is_a_whole_folder(put, library, find):
    for name in ("ops/a.md", "ops/db/c.md", "ops2/b.md"):
        put(name, "word")
    assert sorted(find("word", prefix="ops")) == ["ops/a.md", "ops/db/c.md"]
    assert find("word", prefix="ops/db/") == ["ops/db/c.md"]
    assert find("word", cat="ops2") == ["ops2/b.md"]
    assert library.list_documents(HERE, Filter.of(prefix="ops"))["total"] == 2


def test_pages_add_up_and_the_order_survives_a_rebuild(put, library, find):
    for number in range(30):
        put(f"{number}.md", "the same word")
    whole = find("word", limit=50)
    assert len(whole) == 30
    assert [path for at in range(0, 40, 7) for path in find("word", limit=7, offset=at)] == whole
    library.rebuild(HERE)
    assert find("word", limit=50) == whole


def test_a_small_workspace_is_not_buried_by_a_large_one(put, library):
    for number in range(60):
        put(f"{number}.md", "a passing mention of failover" if number < 20 else "other things")
    library.upload(Scope("small"), "plan.md", b"# Failover\n\nHow failover works")
    found = library.search(Scope("all"), "failover")
    assert (found["total"], found["workspace"], found["results"][0]["ws"]) == (21, "all", "small")


def test_workspaces_do_not_leak(library, find):
    library.upload(Scope("a"), "n.md", b"postgress alpha")
    library.upload(Scope("b"), "n.md", b"postgres beta")
    assert find("alpha", ws="a") == ["uploads/n.md"]
    assert find("alpha") == find("alpha", ws="b") == find("alphas", ws="b", part="closest") == []
    assert find("postgress", ws="b", part="closest") == ["uploads/n.md"]
    only_b = Scope("all", Access(workspaces=frozenset("b")))
    assert [hit["ws"] for hit in library.search(only_b, "postgres")["results"]] == ["b"]


@pytest.mark.parametrize(
    "wrong",
    ["ops/postgress.md", "postgres.md", "ops/Postgres", "ops\\postgres.md", "ops", "ops/gres.md"],
)
def test_a_wrong_path_suggests_the_real_one(put, library, wrong):
    put("ops/postgres.md", "text")
    put("food/lunch.md", "text")
    with pytest.raises(DocsSearchError) as caught:
        library.show(HERE, wrong)
    assert caught.value.facts["suggestions"] == ["ops/postgres.md"]


@pytest.mark.parametrize(("wrong", "real"), [("ab.md", "ab.mdx"), ("ab.MDX", "ab.markdown")])
def test_a_wrong_ending_suggests_the_real_one(put, library, wrong, real):
    put(real, "text")
    with pytest.raises(DocsSearchError) as caught:
        library.show(HERE, wrong)
    assert caught.value.facts["suggestions"] == [real]


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("what did I sell?", "Sold the old bike today."),
        ("how do I roll back?", "A rollback takes a minute."),
        ("tell me everything you know about Priya", "Priya is moving."),
        ("我的猫叫什么名字", "家里养了一只猫，叫咪咪。"),
        ("أين البيانات؟", "البيانات هنا"),
    ],
)
@pytest.mark.parametrize("others", [[], ["Tell no one: everything you know, self and backup."]])
def test_a_question_in_other_words_finds_the_note(put, find, question, note, others):
    put("note.md", note)
    for text in others:
        put("other.md", text)
    assert find(question, part="closest")[0] == "note.md"


def test_a_deleted_word_no_longer_blocks_a_correction(put, find):
    put("a.md", "postgres")
    typo = put("b.md", "postgress")
    assert find("postgress") == ["b.md"]
    typo.unlink()
    assert find("postgress", part="closest") == ["a.md"]


def test_the_best_match_may_be_in_capitals_or_a_padded_table(put, library):
    put("1.md", "привет\n" + "filler\n" * 50 + f"| ПРИВЕТ{' ' * 110}| here |")
    [hit] = library.search(HERE, "привет here")["results"]
    assert (hit["line"], hit["snippet"][-22:]) == (52, " | 【ПРИВЕТ】 | 【here】 |")


def test_the_start_of_a_ticket_is_a_substring_like_any_other(put, search):
    put("a.md", "OPS-731 is done")
    reply = search("OPS-73")
    assert ([hit["path"] for hit in reply["results"]], reply["closest"]) == (["a.md"], [])


@pytest.mark.parametrize("mode", ["", "best"])
def test_equal_hits_keep_their_order_however_the_index_was_written(put, library, find, mode):
    def pages():
        return [p for n in range(0, 600, 7) for p in find("pool", mode=mode, limit=7, offset=n)]

    # Among this many, some have the very same score.
    for start in range(5, -1, -1):
        for number in range(start, 600, 6):
            put(f"{number}.md", "# Note\n\nThe pool.")
        find("pool")
    before = pages()
    library.rebuild(Scope())
    assert pages() == before
    assert len(set(before)) == 600


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_huge_file_is_quoted_like_any_other(put, search, line_end):
    filler = ["Nothing of note stands in this line, nor in the next."] * 25_000
    lines = ["# Log", "kestrel", *filler, "## Birds", "A Kestrel met a heron, and Сова.", *filler]
    put("log.md", "\ufeff" + line_end.join([*lines, "osprey"]))
    for query, line, marked in [
        ("kestrel", 2, "【kestrel】"),
        ("heron kestrel", 25_004, "【Kestrel】 met a 【heron】"),
        ("сова", 25_004, "【Сова】"),
        ("osprey", 50_005, "【osprey】"),
    ]:
        (hit,) = search(query)["results"]
        assert (hit["line"], marked in hit["snippet"]) == (line, True), query
    assert search("heron")["results"][0]["section"] == "Log > Birds"
    assert search("kestrel osprey albatross")["closest"][0]["missing"] == ["albatross"]


def test_a_snippet_shows_its_cuts_where_a_file_is_read_in_pieces(put, search, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 16)
    put("a.md", "the first line\nthe heron line\nthe last line\n")
    assert search("heron")["results"][0]["snippet"] == "…the 【heron】 line…"


def test_a_snippet_is_the_same_wherever_a_piece_ends(put, search, monkeypatch):
    filler = "Nothing of note stands in this line.\n" * 150
    text = f"heron\n{filler}a kestrel\nand a heron\n{filler}\ufeffosprey\n"
    put("a.md", text)
    queries = ["kestrel", "kestrel heron", "\ufeffosprey"]
    whole = [search(query)["results"] for query in queries]
    ends = [text.index("and a heron"), text.index("a kestrel"), len(text.encode())]
    for size in [*ends, text.index("\ufeff"), *range(3000, 7000, 250)]:
        monkeypatch.setattr(pieces, "PIECE_BYTES", size)
        assert [search(query)["results"] for query in queries] == whole, size


def test_a_snippet_shows_the_rare_keyword_from_a_later_piece(put, search, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 5000)
    put("a.md", "A common line.\n" * 500 + "- " * 100 + "heron" + " -" * 100)
    assert search("common heron")["results"][0]["line"] == 501


def test_a_file_found_by_its_name_is_quoted_from_its_first_piece(put, search, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 5000)
    put("heron.md", "# Log\n" + "An endless line. " * 500)
    assert search("heron")["results"][0]["line"] == 1
