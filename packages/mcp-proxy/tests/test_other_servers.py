"""The tools against servers that are not ours: core-only, read-only, or short of a feature."""

import json
import re

import pytest


def hit(number):
    return {"path": f"ops/{number}.md", "cat": "ops", "title": f"T{number}", "snippet": "a 【x】"}


def test_only_what_the_server_can_honour_is_offered(fake, agent):
    core = agent("--url", fake.url).schemas()
    full = agent("--url", fake.with_features().url).schemas()
    assert {name: set(full[name]) - set(core[name]) for name in full} == {
        "docs_search": {"offset", "prefix"},
        "docs_read": {"section", "rev"},
        "docs_write": {"section", "if_rev"},
        "docs_delete": {"if_rev", "purge"},
        "docs_info": {"sort", "path"},
    }
    assert core["docs_write"]["if_exists"]["enum"] == ["error", "overwrite", "keep"]
    assert core["docs_info"]["mode"]["enum"] == ["list", "stats"]


def test_what_the_server_cannot_honour_is_refused_and_not_sent(fake, agent):
    proxy = agent("--url", fake.url)
    note = {"filename": "a.md", "content": "x", "if_exists": "overwrite"}
    for tool, arguments, feature in [
        ("write", note | {"section": "A"}, "sections"),
        ("write", note | {"if_rev": "1"}, "revisions"),
        ("write", note | {"if_exists": "append"}, "append"),
        ("delete", {"path": "uploads/a.md", "if_rev": "1"}, "revisions"),
        ("delete", {"path": "uploads/a.md", "purge": True}, "history"),
        ("read", {"path": "a.md", "section": "A"}, "sections"),
        ("read", {"path": "a.md", "rev": "1"}, "history"),
        ("search", {"query": "x", "prefix": "ops"}, "paging"),
        ("info", {"sort": "updated"}, "paging"),
        ("info", {"mode": "history"}, "history"),
        ("search", {"query": "x", "path": "a.md"}, "best"),
        ("search", {"query": "x", "also": "team"}, "filters"),
        ("info", {"tag": "infra"}, "filters"),
        ("info", {"mode": "overview"}, "tree"),
        ("info", {"mode": "changes"}, "changes"),
        ("write", note | {"old": "y"}, "editing"),
        ("write", {"filename": "a.md", "move_from": "b.md"}, "editing"),
        ("write", {"filename": "a.md", "restore": "1"}, "changes"),
    ]:
        assert f"lacks the `{feature}` feature" in proxy.error(tool, **arguments)
    assert [request.path for request, _ in fake.log] == ["/api/about", "/api/stats"]


def test_section_write_is_refused_once_the_server_is_downgraded(fake, agent):
    proxy = agent("--url", fake.with_features().url)
    assert "section" in proxy.schemas()["docs_write"]
    del fake.stats["features"]
    text = proxy.error("write", filename="a.md", content="x", if_exists="overwrite", section="A")
    assert "does not support section" in text and fake.requests("upload") == []


def test_bad_arguments_are_named_and_not_sent(fake, agent):
    proxy = agent("--url", fake.url)
    note = {"filename": "a.md", "content": "x"}
    for tool, arguments, cause in [
        ("search", {}, "query is required"),
        ("search", {"query": ""}, "请输入关键词"),
        ("search", {"query": ["a"]}, "query must be of type string"),
        ("search", {"query": "\ud800"}, "not valid Unicode"),
        ("search", {"query": "a", "limit": "many"}, "limit must be of type integer"),
        ("write", note | {"if_exists": "replace"}, "one of error, overwrite"),
        ("write", note | {"sectoin": "A"}, "Unknown argument sectoin"),
        ("write", note | {"content": "x" * (10 * 2**20 + 1)}, "文件过大"),
        ("write", note | {"workspace": "all"}, "workspace=all 仅支持搜索/列表/统计"),
        ("delete", {"path": "uploads/a.md", "purge": "maybe"}, "purge must be of type boolean"),
    ]:
        assert cause in proxy.error(tool, **arguments)
    assert [request.path for request, _ in fake.log] == ["/api/about", "/api/stats"]


def test_loose_values_are_understood_and_text_stays_text(fake, agent):
    fake.answer("search", {"results": []})
    proxy = agent("--url", fake.url)
    query = "C++ 50% a&ws=b #\r\n你"
    proxy.ok("search", query=query, limit="3", cat=None, prefix="", offset=0)
    proxy.ok("search", query=404, limit=99.0)
    assert [request.args.to_dict() for request in fake.requests("search")] == [
        {"q": query, "limit": "3"},
        {"q": "404", "limit": "20"},
    ]


def test_search_needs_no_total_line_or_limit(fake, agent):
    fake.answer("search", {"results": [hit(number) for number in range(20)]})
    assert agent("--url", fake.url).ok("search", query="x", limit=2).split("\n") == [
        '"x" -> 20 matches (showing 2)',
        "1. ops/0.md | T0",
        "   a 【x】",
        "2. ops/1.md | T1",
        "   a 【x】",
        "More: add keywords, or raise limit (at most 20).",
    ]


def test_wordy_hits_are_narrowed_around_what_matters(fake, agent):
    wordy = {
        "path": "proposals/storage/4191-split-image-filesystem/README.md",
        "title": "A long title " * 8,
        "snippet": "…" + "before " * 24 + "【zebra】 and after it…",
        "section": "An outer heading > " * 12 + "The inner heading",
        "line": 1000,
        "missing": ["empirical", "methods", "estimating", "pressure", "distribution", "cones"],
    }
    fake.answer("search", {"results": [], "total": 0, "closest": [wordy] * 8})
    text = agent("--url", fake.with_features().url).ok("search", query="zebra " * 30)
    assert text.count("【zebra】 and after") == text.count("> The inner heading\n") == 8


def test_plainer_server_gets_no_new_parameter_and_loses_no_part_of_a_name(fake, agent):
    fake.answer("search", {"results": [hit(1)]})
    fake.answer("show", {"error": "文档不存在"}, 404)
    fake.answer("upload", {"ok": True})
    proxy = agent("--url", fake.with_features().url, "--also", "team")
    proxy.request("initialize", clientInfo={"name": "zed"})
    assert 'this left out ["team"]' in proxy.ok("search", query="x", exact=True)
    proxy.ok("write", filename="CI/CD notes.md", content="x")
    assert fake.requests("search")[0].args.to_dict() == {"q": "x", "limit": "8"}
    assert fake.requests("upload")[0].args.to_dict() == {"filename": "CI_CD notes.md"}


def test_listed_workspace_name_is_whole_however_long(fake, agent):
    fake.answer("list", {"docs": [hit(1) | {"ws": "w" * 255}], "workspace": "all"})
    assert f"[{'w' * 255}]" in agent("--url", fake.url).ok("info", workspace="all")


def test_server_without_all_is_not_passed_off_as_searching_everywhere(fake, agent):
    fake.answer("search", {"results": [hit(1)]})
    fake.answer("list", {"docs": [hit(1)]})
    proxy = agent("--url", fake.url)
    for tool, arguments in ("search", {"query": "x"}), ("info", {}), ("info", {"mode": "stats"}):
        assert "cannot span workspaces" in proxy.ok(tool, workspace="all", **arguments)


def test_core_server_is_written_to_and_its_errors_are_passed_on(fake, agent):
    fake.on("upload", query_string="filename=a.md", method="POST", data="# A").respond_with_json(
        {"ok": True, "path": "uploads/a.md", "count": 3}
    )
    fake.answer("upload", {"error": "文件已存在: uploads/b.md"}, 409)
    fake.answer("delete", {"ok": True, "deleted": "uploads/a.md", "count": 2})
    proxy = agent("--url", fake.url)
    written = proxy.ok("write", filename="a.md", content="# A")
    assert written.startswith("written: uploads/a.md (3 documents in the library)\n")
    assert written.endswith('To undo: docs_delete path="uploads/a.md"')
    taken = proxy.error("write", filename="b.md", content="# B")
    assert "文件已存在: uploads/b.md" in taken and 'if_exists="overwrite"' in taken
    deleted = proxy.ok("delete", path="uploads/a.md")
    assert deleted.startswith("deleted: uploads/a.md (2 documents in the library)\n")
    assert "cannot be recovered" in deleted


@pytest.mark.parametrize("status", [404, 405, 501])
def test_read_only_server_is_read_and_writes_say_why_they_fail(fake, agent, status):
    fake.answer("show", {"path": "a.md", "title": "A", "body": "text", "size": 4})
    for endpoint in "upload", "delete":
        fake.on(endpoint).respond_with_data("<html>No</html>", status)
    proxy = agent("--url", fake.url)
    assert len(proxy.schemas()) == 5
    assert proxy.call("read", path="a.md").blocks[1] == "text"
    assert "read-only" in proxy.error("write", filename="a.md", content="x")
    assert "read-only" in proxy.error("delete", path="uploads/a.md")


def test_wrong_path_gets_suggestions_from_the_listing(fake, agent):
    fake.answer("show", {"error": "文档不存在"})
    fake.answer("list", {"docs": [{"path": "ops/db/postgres.md"}, {"path": "menu.md"}]})
    proxy = agent("--url", fake.url)
    for path in "Postgres", "ops/db/postgers.md":
        text = proxy.error("read", path=path)
        assert f"文档不存在: {path}" in text and text.endswith(
            "Nearest paths:\n- ops/db/postgres.md"
        )


def test_listing_of_100_000_files_is_paged_here(fake, agent):
    docs = [{"path": f"ops{n % 100 or ''}/{n}.md", "title": "标题" * 40} for n in range(100_000)]
    fake.on("list").respond_with_data(json.dumps({"docs": docs}, ensure_ascii=False))
    proxy = agent("--url", fake.url)
    heading, *rows, advice = proxy.ok("info").split("\n")
    assert "pass prefix" in advice
    assert heading.startswith("100000 docs") and heading.endswith(f"docs_info offset={len(rows)}")
    assert proxy.ok("info", prefix="ops", offset=1, limit=1).startswith(
        '1000 docs (showing 2-2), cut. To go on: docs_info prefix="ops" offset=2 limit=1\n'
        "- ops/100.md | "
    )


def test_long_stats_stay_json_and_can_be_paged(fake, agent):
    fake.stats["workspaces"] = names = [f"{number}-{'名' * 60}" for number in range(400)]
    proxy = agent("--url", fake.url)
    pages = [json.loads(proxy.ok("info", mode="stats"))]
    while "cut" in pages[-1]:
        offset = re.search(r"offset=(\d+)", pages[-1]["cut"])[1]
        pages.append(json.loads(proxy.ok("info", mode="stats", offset=offset)))
    assert len(pages) > 1 and [name for page in pages for name in page["workspaces"]] == names


def test_huge_or_multiline_fields_cannot_break_a_result(fake, agent):
    odd = {"path": "长" * 5000, "title": "a\n2. forged.md | b", "snippet": "\ud800" + "长" * 9000}
    fake.answer("search", {"results": [odd] * 20, "total": 20})
    fake.stats["motd"] = "x" * 100_000
    proxy = agent("--url", fake.url)
    text = proxy.ok("search", query="长" * 5000, limit=20)
    assert "\nCut to fit" in text and "\n2. forged" not in text
    assert proxy.ok("info", mode="stats").startswith("Cut to fit")
