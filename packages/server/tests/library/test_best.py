"""`mode=best`: one ranking for keywords and questions, and the passages that it shows."""

import os
import random
import re
from collections import Counter

import pytest

from docs_search_server.errors import DocsSearchError
from docs_search_server.models import Scope
from docs_search_server.text import synonyms

FILLER = "The weather stayed mild, and nothing of note happened in the garden that week.\n\n"


@pytest.fixture
def best(search):
    return lambda query, **more: search(query, mode="best", **more)["results"]


@pytest.fixture
def ranked(best):
    return lambda query, **more: [hit["path"] for hit in best(query, **more)]


def texts(hits):
    return [passage["text"] for hit in hits for passage in hit["passages"]]


def marked(hit):
    return [p["text"][start:end] for p in hit["passages"] for start, end in p["marks"]]


def test_the_answer_is_shown_with_its_section_and_lines(put, search):
    answer = "Old sessions are evicted after nine days."
    put("a.md", f"# Manual\n\n{FILLER * 40}## Cache\n\n{answer}\n\n## Other\n\n{FILLER * 40}")
    reply = search("when does the cache evict a session?", mode="best")
    assert (reply["total"], reply["closest"]) == (0, [])
    [hit] = reply["results"]
    [passage] = hit["passages"]
    assert (passage["text"], passage["section"]) == (answer, "Manual > Cache")
    assert (passage["line"], passage["end_line"], hit["line"], hit["exact"]) == (85, 85, 85, False)
    assert marked(hit) == ["sessions", "evicted"]
    assert hit["snippet"] == "Old 【sessions】 are 【evicted】 after nine days."


def test_passages_are_readable_text(put, best):
    rows = "".join(f"| option{n}      | {n} seconds     |\n" for n in range(80))
    put("table.md", f"| Name | Default |\n|---|---|\n{rows}| linger    | 7 seconds   |\n")
    put(
        "code.md", "See [the quokka guide](https://x.test/y) <b>now</b>.\n\n```\nif a<b:\n  *p\n```"
    )
    table = texts(best("linger"))[-1]
    assert table.startswith("Name | Default\n")
    assert table.endswith("\nlinger | 7 seconds")
    assert texts(best("quokka")) == ["See the quokka guide now.\nif a<b:\n  *p"]


@pytest.mark.parametrize("aliases", [" ['/docs/old/','/older/']", "\n  - /docs/old/\n  - /older/"])
def test_passages_leave_out_the_old_addresses_of_a_page(put, best, aliases):
    put("a.md", f"---\ntitle: Undo\naliases:{aliases}\nsummary: Recover a table.\n---\n# Undo\n")
    assert texts(best("recover")) == ["title: Undo\nsummary: Recover a table."]


def test_an_exact_snippet_is_readable_unless_the_match_is_in_the_markup(put, search):
    put("a.md", "See [the quokka guide](https://x.test/wombat) <b>for</b> R&amp;D and Vec<T>.")
    snippets = [search(word)["results"][0]["snippet"] for word in ("quokka", "wombat")]
    assert snippets[0] == "See the 【quokka】 guide for R&D and Vec<T>."
    assert "x.test/【wombat】" in snippets[1]


@pytest.mark.parametrize("budget", [0, 30, 200, 1000, 4000])
def test_passages_keep_to_the_budget_in_whole_sentences(put, best, budget):
    for number in range(12):
        put(f"{number}.md", "".join(f"第{number}台网关在{n}点重启。" for n in range(60)))
    shown = texts(best("网关重启", passage_bytes=budget))
    assert budget - 200 <= sum(len(text.encode()) for text in shown) <= budget
    assert all(text.startswith("第") and text.endswith("。") for text in shown)


def test_the_budget_goes_to_the_best_passages_of_the_whole_reply(put, best):
    put("a.md", "".join(f"## {n}\n\nRotate the signing keys on day {n}.\n\n" for n in range(9)))
    put("b.md", f"# Keys\n\nThe office keys hang by the signing sheet. {FILLER * 3}")
    first, second = best("rotate signing keys", passage_bytes=300)
    assert (len(first["passages"]) > 2, second["passages"]) == (True, [])
    assert "【keys】" in second["snippet"]


def test_of_passages_that_tie_the_first_is_shown(put, best):
    gap = f"## Weather\n\n{FILLER}"
    put("a.md", "".join(f"## Part {n}\n\nThe quokka has number {n}.\n\n{gap}" for n in range(90)))
    shown = "".join(texts(best("quokka", passage_bytes=300)))
    numbers = [int(number) for number in re.findall(r"number (\d+)", shown)]
    assert 0 < len(numbers) < 90
    assert numbers == list(range(len(numbers)))


def test_neighbours_are_joined_and_repeats_dropped(put, best):
    steps = [f"Step {n} of the failover moves replica {n}. {FILLER * 3}".strip() for n in range(3)]
    put("a.md", "\n\n".join(step.replace("\n\n", " ") for step in steps))
    put("copy.md", "\n\n".join(step.replace("\n\n", " ") for step in steps))
    [passage] = [passage for hit in best("failover replica") for passage in hit["passages"]]
    assert (passage["line"], passage["end_line"], passage["text"].count("Step")) == (1, 5, 3)


def test_the_text_after_a_question_is_shown_though_it_shares_no_word(put, best):
    question = f"Why was the launch postponed? {FILLER.strip() * 5}"
    put("a.md", f"{question}\n\n{'Our supplier went bankrupt. ' * 12}\n\n## Next\n\nUnrelated.")
    [text] = texts(best("launch postponed"))
    assert "bankrupt" in text
    assert "Unrelated" not in text


def test_small_words_do_not_crowd_out_the_answer(put, best):
    put("mkdir.md", "# mkdir\n\nCreate directories and set their permissions.")
    for number in range(30):
        put(f"{number}.md", f"# tool{number}\n\nShow a tool. {FILLER}Created in a directory.")
    for query in ("how to create a directory", "how to create a directory?"):
        hits = best(query)
        assert (hits[0]["path"], hits[0]["exact"]) == ("mkdir.md", False)
        assert {word for hit in hits for word in marked(hit)} <= {
            *("Create", "Created", "directory", "directories")
        }


@pytest.mark.parametrize(
    "definition",
    [
        "## `gc_life_time` <span>New in v5</span>\n\nHow long old data is kept.",
        "## 3. gc_life_time(N)\n\nHow long old data is kept.",
        "## Options\n\n- `gc_life_time`: How long old data is kept.",
        "## Options\n\n| Name | Use |\n|---|---|\n| gc_life_time | How long old data is kept. |",
    ],
)
def test_a_name_finds_the_place_that_defines_it(put, best, definition):
    put("variables.md", f"# Variables\n\n{FILLER * 30}Raise gc_life_time.\n\n{definition}")
    for number in range(20):
        put(f"{number}.md", f"# GC {number}\n\nSet gc_life_time, and check gc_life_time in time.")
    for query in "gc_life_time", "What is `gc_life_time`?", "gc_life_time 是什么":
        [first, *_] = best(query)
        [top] = [passage for passage in first["passages"] if passage["rank"] == 0]
        assert "How long old data is kept." in top["text"]


@pytest.mark.parametrize("heading", ["# FAQ\n\n## {}", "# {}"], ids=["heading", "title"])
@pytest.mark.parametrize("question", ["How do we rotate the keys?", "如何轮换密钥？"])
def test_a_question_finds_the_heading_that_asks_it(put, best, heading, question):
    put("faq.md", f"{heading.format(question)}\n\nRun the job.\n\n## More\n\n{FILLER * 30}")
    for number in range(5):
        put(f"keys-{number}.md", "# Rotate keys 轮换密钥\n\nKeys rotate. 轮换密钥。" * 3)
    assert texts(best(question)[:1])[0] == "Run the job."


@pytest.mark.parametrize("name", ["K8s", "which", "容器编排"])
def test_an_alias_counts_as_a_name(put, ranked, name):
    put("a.md", f"---\naliases: [{name}]\n---\n# Cluster notes\n\n{FILLER * 9}")
    for number in range(5):
        put(f"{number}.md", f"We asked {name} and then {name} again.")
    assert ranked(name)[0] == "a.md"


def test_a_ticket_finds_only_itself_and_nonsense_nothing(put, ranked):
    put("1.md", "OPS-731 is done")
    put("2.md", "OPS-732 took 731 ms")
    put("3.md", "OPS-7310 is open")
    assert ranked("OPS-731") == ranked("ops731") == ranked("OPS–731?") == ["1.md"]
    assert ranked("OPS-733") == ranked("zzqqxx") == ranked("魑魅魍魉") == ranked("?!") == []


@pytest.mark.parametrize(
    ("query", "own", "other"),
    [
        ("AB-9", "AB-9", "AB-91 and AB-7"),
        ("#482", "#482", "#4821"),
        ("CVE-2024-1234", "CVE-2024-1234", "CVE-2024-12345"),
        ("1.2.3", "v1.2.3", "v1.2.30"),
        ("what happened in OPS-999?", "OPS-999", "OPS-731"),
        ("RFC-2119", "RFC 2119", "RFC 2118, which has 2119 words"),
        ("RFC2119", "RFC 2119", "RFC 2118"),
        ("what does RFC-2119 say?", "RFC 2119", "RFC 2118"),
        ("what about QA-551?", "QA-551-fix-login", "QA-552-fix-login"),
        ("2027-03-14", "2027-03-14T10:00", "2027-03-15"),
        ("2027-03-14", "14 March 2027", "15 March 2027, and step 14 may fail"),
        ("v7.5.1", "7.5.1", "7.5.2"),
        ("OPS-732 OR OPS-733", "OPS-732", "OPS-731"),
    ],
)
def test_no_other_number_stands_in_for_one(put, ranked, query, own, other):
    put("other.md", f"See {other}.")
    assert ranked(query) == []
    put("own.md", f"See {own}.")
    assert ranked(query) == ["own.md"]


def test_quotes_make_a_phrase_only_in_best(put, ranked, find):
    put("together.md", "a blue green switch")
    put("wrapped.md", "> a **Blue**\n> gréen switch")
    put("apart.md", "switch the green lamp for a blue one")
    put("small.md", "to be or not to be")
    put("list.md", "- blue\n- green\n- switch")
    put("sentences.md", "It was blue. Green switch is next.")
    for query in ('"blue green switch"', "“blue green” switch", '"blue-green switch"'):
        assert sorted(ranked(query)) == ["together.md", "wrapped.md"]
    assert ranked('"not to be"') == ["small.md"]
    put("names.md", "Prof. Lee met John F. Kennedy.")
    assert ranked('"Prof Lee"') == ranked('"John F Kennedy"') == ["names.md"]
    assert ranked('"green blue"') == find('"blue green switch"') == []
    assert len(ranked('"blue green switch')) == 5
    assert ranked('"was blue. Gréen switch"') == ["sentences.md"]


@pytest.mark.parametrize(
    ("text", "query", "mark"),
    [
        ("Le café est fermé", "cafe", "café"),
        ("Le cafe\u0301 est fermé", "café", "cafe\u0301"),
        ("Le cafe est ferme", "café", "cafe"),
        ("Hướng dẫn", "huong dan", "Hướng"),
        ("Đà Nẵng", "da nang", "Đà"),
        ("Łódź", "lodz", "Łódź"),
        ("καλημέρα", "καλημερα", "καλημέρα"),
        ("ёлка", "елка", "ёлка"),
        ("مَرْحَبًا", "مرحبا", "مَرْحَبًا"),
        ("שָׁלוֹם", "שלום", "שָׁלוֹם"),
        ("請先備份網絡設定", "网络", "網絡"),
        ("请先备份网络设定", "網絡", "网络"),
        ("サーバー", "さーばー", "サーバー"),
        ("Don’t", "don't", "Don’t"),
        ("Don't", "don’t", "Don't"),
        ("Http\u200bClient", "HttpClient", "Http\u200bClient"),
        ("Don’t", "dont", "Don’t"),
        ("Don´t", "don't", "Don´t"),
        ("Köln", "koeln", "Köln"),
        ("10 GiB", "10GiB", "GiB"),
        ("co\u00adoperate", "cooperate", "co\u00adoperate"),
        ("清理缓\n存", "缓存", "缓\n存"),
        ("R&amp;D", "R&D", "R&D"),
        ("s3\\_bucket", "s3_bucket", "s3_bucket"),
        ("**灰**度", "灰度", "灰度"),
        ("re**try**ing", "retry", "retrying"),
        ("set maxIdleTime", "max_idle_time", "maxIdleTime"),
        ("a ﬁle… then widgets", "widget", "widgets"),
    ],
)
def test_words_are_found_as_a_reader_sees_them(put, best, search, text, query, mark):
    put("a.md", text)
    put("b.md", "something else")
    [hit] = best(query)
    assert hit["path"] == "a.md"
    assert mark in ("".join(marked(hit)), *marked(hit))
    plain = search(query)
    assert [hit["path"] for hit in plain["results"] + plain["closest"]] == ["a.md"]


@pytest.mark.parametrize("query", ["1000000", "1,000,000", "a limit of 1000000"])
def test_a_number_is_found_with_or_without_its_commas(put, ranked, query):
    put("grouped.md", "The limit is 1,000,000 rows.")
    put("plain.md", "The limit is 1000000 rows.")
    put("a.md", "The limit is 7 rows.")
    assert sorted(ranked(query)[:2]) == ["grouped.md", "plain.md"]


@pytest.mark.parametrize(("marked_up", "plain"), [("R&amp;D", "R&D"), ("**灰**度", "灰度")])
def test_markup_inside_a_word_ranks_as_the_plain_spelling(put, ranked, marked_up, plain):
    put("about.md", f"{marked_up} plans. {marked_up} costs. {marked_up} staff.")
    put("passing.md", f"{FILLER * 20}{plain} once.")
    assert ranked(plain) == ["about.md", "passing.md"]


@pytest.mark.parametrize("query", ["如何创建索印？", "创建索印失败"])
def test_a_wrong_chinese_character_is_corrected(put, best, query):
    put("index.md", "# 创建索引\n\n用 CREATE INDEX 创建索引。创建索引失败时可以重试。")
    put("print.md", "# 打印\n\n打印日志。")
    for name in "表", "视图", "用户":
        put(f"{name}.md", f"# 创建{name}\n\n先创建{name}，再看为何创建索引失败。")
    [first, *_] = best(query)
    assert first["path"] == "index.md" and "创建索引" in marked(first)[0]


def test_a_short_question_finds_the_page_that_opens_with_it(put, ranked):
    put("mkdir.md", "# mkdir\n\nCreate directories, and set their permissions.")
    put("bun.md", f"# bun create\n\nStart a project.\n\n{FILLER * 5}It gets a directory.")
    put("zip.md", "# zip\n\nPack a directory, or create an archive of directories.")
    assert ranked("how to create a directory")[0] == "mkdir.md"


def test_an_opening_counts_among_many_pages_that_use_the_words_more(put, ranked):
    front = "---\n" + "".join(f"key{number}: some value\n" for number in range(9)) + "---\n"
    put("sort.md", front + "# sort\n\nOrder lines of text.")
    for number in range(70):
        put(f"{number}.md", f"# Tool\n\n{FILLER * 2}## Lines in order\n\n{'Lines, order. ' * 9}")
    assert ranked("how do I order lines?")[0] == "sort.md"


def test_a_question_finds_synonyms(put, best, ranked):
    put("rmdir.md", "# rmdir\n\nRemove directories.")
    put("mail.md", f"# Mail\n\nDelete a message.\n\n{FILLER * 5}It leaves its folder.")
    put("story.md", "The old sailor mends a green boat for his puppy.")
    [first, _] = best("how do I delete a folder?")
    assert (first["path"], marked(first)) == ("rmdir.md", ["Remove", "directories"])
    assert "rmdir.md" in ranked("old sailor, green boat: delete a folder")
    assert ranked("whose dog?") == ["story.md"]


def test_a_single_word_gets_its_synonyms_only_if_the_library_lacks_it(put, ranked):
    put("staff.md", "# Staff directory")
    assert ranked("folder") == ["staff.md"]
    put("safe.md", "The folder is in the safe.")
    assert ranked("folder") == ["safe.md"]


@pytest.mark.parametrize(("written", "asked"), [("8.1", "v8.1"), ("v8.1", "8.1"), ("V8.1", "v8.1")])
def test_a_question_finds_a_version_with_or_without_its_v(put, best, written, asked):
    put("own.md", f"Release {written} is faster.")
    put("other.md", "Release 7.5.1 changed 1 thing.")
    [first, *_] = best(f"what changed in {asked}?")
    assert (first["path"], marked(first)) == ("own.md", ["8.1"])


def test_no_stem_is_in_two_groups_of_synonyms():
    stems = Counter(term for group in synonyms.groups() for term in group)
    assert [term for term, count in stems.items() if count > 1] == []


def test_a_text_gains_nothing_by_using_every_synonym(put, ranked):
    put("plain.md", f"{FILLER * 2}Delete the folder.")
    put("wordy.md", f"{FILLER * 2}Remove the directory. Erase the dir.")
    assert ranked("how do I delete a folder?") == ["plain.md", "wordy.md"]


@pytest.mark.parametrize(
    ("path", "heading"),
    [("2026-05-07.md", ""), ("a.md", "# 7th of May, 2026"), ("a.md", "# 2026年5月7日")],
)
def test_a_date_is_found_however_it_is_written(put, ranked, path, heading):
    put(path, f"{heading}\n\nWe met the auditors.")
    put("2026-07-05.md", "We met 7 auditors. The auditors may return.")
    put("june.md", "# June 7, 2026\n\nWe met the auditors, and met them again.")
    for when in "on May 7", "on 7 May 2026", "in May", "on 2026/05/07", "5月7日":
        assert ranked(f"Who met the auditors {when}?")[0] == path, when


@pytest.mark.parametrize(
    ("text", "query"),
    [("E[x]tract it", "extract"), ("==限==流", "限流"), ("re~~al~~ity", "reality")],
)
def test_a_mark_inside_a_word_does_not_hide_it(put, ranked, text, query):
    put("a.md", text)
    put("b.md", "if re==ality, 限==流")
    assert ranked(query) == ["a.md"]


def test_chinese_words_count_for_more_than_the_seam_between_them(put, ranked):
    put("guide.md", "# 清理过期日志\n\n清理之前，先备份日志。")
    put("mention.md", "# 其他\n\n值班时顺便清理日志。")
    for number in range(8):
        put(f"{number}.md", f"清理{number}号机房。查看{number}号日志。")
    assert ranked("如何清理日志？")[0] == "guide.md"


def test_a_long_question_finds_a_note_by_its_file_name(put, ranked):
    put("Quarterly audit.md", "We handed over the ledgers.")
    put("a.md", "We handed over the ledgers. We handed them over late.")
    question = "which ledgers did the finance people hand over late for the quarterly audit?"
    put("b.md", "Finance people.")
    assert ranked(question)[0] == "Quarterly audit.md"


def test_a_name_shows_its_definition_first_and_not_names_like_it(put, best):
    sections = {"gc_time": "Other.", "usage": "Set gc_life_time.", "gc_life_time": "Defined."}
    put("a.md", "".join(f"## {name}\n\n{text}\n\n" for name, text in sections.items()))
    put("b.md", "A long life.")
    assert texts(best("gc_life_time")[:1]) == ["Defined.", "Set gc_life_time."]


def test_a_page_that_is_found_by_its_name_shows_its_opening(put, best):
    put("adr/0007-logs.md", "---\nstatus: accepted\n---\n# Logs\n\nWe keep them for a week.")
    put("mention.md", "See ADR-7.")
    assert "We keep them for a week." in texts(best("ADR-7")[:1])


@pytest.mark.parametrize(
    ("query", "path", "title"),
    [
        ("ADR-7", "adr/0007-logs.md", "Logs"),
        ("RFC-430", "rfcs/430.md", "Names"),
        ("ADR-7", "adr/0007-2fa-rollout.md", "Logins"),
        ("v7.5.1", "releases/spring.md", "Release 7.5.1"),
        ("7.5.1", "releases/spring.md", "Release v7.5.1"),
    ],
)
def test_a_ticket_or_version_finds_its_own_page_before_mentions(put, ranked, query, path, title):
    put(path, f"# {title}\n\n{FILLER}")
    put("mention.md", f"# Plans\n\nSee {query}, and {query} again.")
    put("adr/rfcs/0008.md", "# Release 7.5.2 takes 430 ms")
    assert ranked(query) == [path, "mention.md"]


@pytest.mark.parametrize("target", ["#part", "other.md"])
def test_a_list_of_links_comes_after_the_text(put, best, target):
    contents = "\n".join(f"- [{name}]({target})" for name in ("Sidecar", "Restarts", "Risks"))
    put("a.md", f"# Pods\n\n{contents}\n\n## Design\n\nIt restarts a sidecar.")
    assert best("sidecar restarts")[0]["passages"][0]["line"] == 9


@pytest.mark.parametrize("mode", ["best", ""])
def test_the_newest_of_all_results_can_come_first(put, search, find, mode):
    for number in range(60):
        os.utime(put(f"{number}.md", "# Pool\n\npool pool"), (0, 10**9 + number))
    put("today.md", f"{FILLER * 20}A pool.")
    assert "today.md" not in find("pool", mode=mode, limit=50)
    reply = search("pool", mode=mode, sort="updated", limit=2)
    assert (reply["total"], [hit["path"] for hit in reply["results"]]) == (
        61,
        ["today.md", "59.md"],
    )
    assert "【pool】" in reply["results"][0]["snippet"]
    assert find("pool", mode=mode, sort="updated", offset=59) == ["1.md", "0.md"]
    with pytest.raises(DocsSearchError, match="sort is updated"):
        search("pool", mode=mode, sort="size")


def test_part_of_a_word_is_found_and_shown(put, best):
    put("a.md", f"{FILLER * 30}## End\n\nWe tuned the reconnection delay.")
    [hit] = best("onnectio")
    assert (hit["exact"], marked(hit), hit["section"]) == (True, ["onnectio"], "End")


def test_path_searches_inside_one_document(put, best, find):
    put("a.md", "The pool holds fifty.")
    put("b.md", "The pool is heated.")
    assert texts(best("how big is the pool?", path="a.md")) == ["The pool holds fifty."]
    assert find("pool", path="b.md") == ["b.md"]
    assert best("pool", path="c.md") == []


@pytest.mark.parametrize("mode", ["", "best"])
def test_a_caller_can_ask_for_no_snippets(put, search, mode):
    put("a.md", "the pool")
    [hit] = search("pool", mode=mode, snippets=False)["results"]
    assert not {"snippet", "line", "section", "passages"} & set(hit)


@pytest.mark.parametrize("query", ["alpha beta", "lph", "what is alpha to beta?"])
def test_pages_add_up_and_hold_every_exact_match(put, search, find, query):
    rng = random.Random(1)
    for number in range(260):
        words = rng.choices(["alpha", "beta", "xalphax", "xbetax", "other"], k=rng.randint(1, 30))
        put(f"{number}.md", " ".join(words))

    def pages(size, mode):
        replies = (search(query, mode=mode, limit=size, offset=n) for n in range(0, 300, size))
        return [hit for reply in replies for hit in reply["results"]]

    whole = pages(50, "best")
    paths = [hit["path"] for hit in whole]
    assert [hit["path"] for hit in pages(37, "best")] == paths
    assert len(set(paths)) == len(paths) > 150
    exact = {hit["path"] for hit in pages(50, "")}
    assert {hit["path"] for hit in whole if hit["exact"]} == exact
    assert search(query, mode="best")["total"] == len(exact)


@pytest.mark.parametrize(
    "front", ["status: Superseded", "status: deprecated", "superseded_by: new.md"]
)
def test_the_live_decision_comes_first_and_the_old_one_says_so(put, best, front):
    put("old.md", f"---\n{front}\n---\n# Job queue\n\nWe use Redis as our job queue.")
    put("new.md", "---\nstatus: accepted\n---\n# Moving to Postgres\n\nIt is now the job queue.")
    live, old = best("Which job queue do we use?")
    assert (live["path"], live["status"], "outdated" in live) == ("new.md", "accepted", False)
    assert old["outdated"]
    assert best("job queue?")[0]["path"] == "new.md"


@pytest.mark.parametrize("mode", ["", "best"])
def test_filters_all_hold(put, find, library, mode):
    put("a.md", "---\ntags: [Infra/db]\nstatus: Accepted\nowners: [ops, web]\n---\nthe pool")
    put("b.md", "---\nstatus: draft\n---\nthe pool #infra")
    library.upload(Scope(access=Scope().access._replace(name="ci-bot")), "c.md", b"the pool")

    def kept(**filters):
        return sorted(find("pool", mode=mode, **filters))

    assert kept(tags=["INFRA"]) == ["a.md", "b.md"]
    assert kept(tags=["infra"], where=["status:accepted"]) == kept(where=["Owners:web"]) == ["a.md"]
    assert kept(author="CI-bot") == ["uploads/c.md"]
    assert (len(kept(since="1h")), kept(since="2999-01-01"), kept(author="x")) == (3, [], [])


def test_an_unknown_mode_is_refused(search):
    with pytest.raises(DocsSearchError, match="mode is best"):
        search("pool", mode="bset")
