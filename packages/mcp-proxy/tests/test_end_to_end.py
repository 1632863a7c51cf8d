"""The tools against our real server, remote and as a private child."""

import asyncio
import json
import re
import subprocess
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters

from docs_search_mcp import child
from docs_search_mcp.cli import main
from docs_search_mcp.client.deadline import Deadline
from docs_search_mcp.settings import Folder
from harness import clean_env, command

POSTGRES = "# Postgres\n\n## Pool\n\nWe raised the connection pool to 50.\n\n## Backups\n\nDaily.\n"


@pytest.fixture
def docs(tmp_path):
    files = {
        "ops/postgres.md": POSTGRES,
        "ops2/gateway.md": "# 网关\n\n周五回滚了支付网关\n",
        "long.md": "".join(f"## Part {n}\n" + "Some words.\n" * 500 for n in range(10)),
    }
    for path, text in files.items():
        (tmp_path / "docs" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "docs" / path).write_bytes(text.encode())
    return tmp_path / "docs"


@pytest.fixture
def proxy(docs, serve, agent):
    return agent("--url", serve().url)


def rev_in(text):
    return re.search(r'rev[:= ] ?"?([^\s"]+)', text)[1]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_official_client_searches_reads_writes_and_deletes(docs, serve, tmp_path, mode):
    flags = ["--token", "令牌"] if mode == "auto" else ["--user", "me", "--password", "密码"]
    proxy = StdioServerParameters(
        command=command("docs-search-mcp"),
        args=["--url", serve(*flags).url, *flags],
        env=clean_env(tmp_path / "home"),
    )

    async def talk():
        async with Client(proxy, mode=mode) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(f"docs_{tool}", arguments)
                assert not result.is_error, result
                return result.content[-1].text

            await call("write", filename="笔记.md", content="# 你好→\r\nzebra")
            assert "1. uploads/笔记.md | 你好→ (line 2)" in await call("search", query="zebra")
            assert await call("read", path="uploads/笔记.md") == "# 你好→\r\nzebra"
            await call("delete", path="uploads/笔记.md")
            assert "-> 0 matches" in await call("search", query="zebra")

    asyncio.run(talk())


def test_hit_names_the_section_and_line_that_the_next_call_reads(proxy):
    text = proxy.ok("search", query="raised pool")
    assert text.startswith('"raised pool" -> 1 matches (showing 1)\n1. ops/postgres.md | Postgres')
    section, line = re.search(r"§ (.*)", text)[1], re.search(r"line (\d+)", text)[1]
    facts, part = proxy.call("read", path="ops/postgres.md", section=section).blocks
    assert part == "## Pool\n\nWe raised the connection pool to 50.\n\n" and "lines 3-6" in facts
    one = proxy.call("read", path="ops/postgres.md", section=section, from_line=line, max_lines=1)
    assert one.blocks[1] == "We raised the connection pool to 50.\n"


def test_questions_get_labelled_near_matches_and_nonsense_gets_none(proxy):
    for question, path in [
        ("why did we raise the postgres connection pool?", "ops/postgres.md"),
        ("为什么要回滚支付网关", "ops2/gateway.md"),
    ]:
        heading, label, first, *_ = proxy.ok("search", query=question, exact=True).split("\n")
        assert heading.endswith("-> 0 matches (showing 0)") and label.startswith("Near matches")
        assert first.startswith(f"1. {path} | ")
    assert 'no results for "qzxvkw"' in proxy.ok("search", query="qzxvkw")


def test_near_match_names_only_the_missing_words_that_tell_something(proxy):
    def search(query):
        return proxy.ok("search", query=query, exact=True)

    assert "missing: " not in search('Why did we raise the "connection pool"?')
    assert search("why is redis in the connection pool?").endswith("\n   missing: redis")


def test_empty_result_names_the_filters_that_may_be_mistyped(proxy):
    assert 'only in cat="opps".' in proxy.ok("search", query="pool", cat="opps")
    assert 'only in workspace="taem".' in proxy.ok("info", workspace="taem")
    assert "only in" not in proxy.ok("search", query="qzxvkw", workspace="all")


def test_stray_spaces_and_arguments_do_not_stop_a_read(proxy):
    note, _, text = proxy.call("read", path=" ops/postgres.md\n", workspace=" ", why="x").blocks
    assert (note, text) == ("Unknown argument why was ignored.\n", POSTGRES)
    assert "query is required" in proxy.error("search", query=" ")


def test_short_token_does_not_garble_an_error(docs, serve, agent):
    proxy = agent("--url", serve("--token", "ost").url, "--token", "ost")
    proxy.ok("write", filename="postgres.md", content="x")
    assert "文件已存在: uploads/postgres.md" in proxy.error(
        "write", filename="postgres.md", content="x"
    )


def test_search_leads_to_the_next_page(docs, serve, agent):
    heading = "How the payment service recovers after a regional failover"
    filler = "The quick brown fox jumps over the lazy dog. " * 20
    for number in range(10):
        text = f"# {heading}\n## Design details\n### Risks and mitigations\n{filler}zebra {filler}"
        (docs / f"ops/payment-service-failover-{number}.md").write_bytes(text.encode())
    proxy = agent("--url", serve().url)
    for mode in {}, {"exact": True}:
        first = proxy.ok("search", query="zebra", **mode)
        assert re.search(r"\nMore: .*offset=8$", first)
        second = proxy.ok("search", query="zebra", offset=8, **mode)
        assert "\n9. " in second and len(set(re.findall(r"failover-\d", first + second))) == 10


def test_long_document_starts_with_its_outline(proxy):
    facts, _ = proxy.call("read", path="long.md").blocks
    assert facts.startswith("Cut") and "## Part 9 (4510-5010)" in facts


def test_wrong_path_or_section_lists_the_real_ones(proxy):
    text = proxy.error("read", path="ops/postgress.md")
    assert "文档不存在" in text and "Nearest paths:\n- ops/postgres.md" in text
    assert "docs_search" not in proxy.error("read", path="ops/postgres.md", rev="unknown")
    assert "- Postgres > Backups" in proxy.error("read", path="ops/postgres.md", section="Backup2")


def test_info_lists_by_folder_and_recency_and_stats_name_what_was_skipped(docs, proxy):
    assert proxy.ok("info", prefix="ops") == "1 docs:\n- ops/postgres.md | Postgres (78B)"
    proxy.ok("write", filename="new.md", content="# Zed")
    proxy.ok("write", filename="new.md", content="# Zed", workspace="team")
    assert "\n- uploads/new.md | Zed (5B, 2" in proxy.ok("info", sort="updated", limit=1)
    (docs / "gbk.md").write_bytes("你好".encode("gbk"))
    stats = json.loads(proxy.ok("info", mode="stats"))
    assert stats["workspaces"] == ["team"] and stats["skipped"][0]["path"] == "gbk.md"


def test_workspace_flag_is_the_default_and_all_says_where_each_hit_is(docs, serve, agent):
    proxy = agent("--url", serve().url, "--workspace", "team")
    assert "in workspace team" in proxy.ok("write", filename="n.md", content="# N\npool")
    assert "-> 1 matches" in proxy.ok("search", query="pool")
    for text in (
        proxy.ok("search", query="pool", workspace="all"),
        proxy.ok("info", workspace="all"),
    ):
        assert "uploads/n.md [team] | N" in text and "ops/postgres.md | Postgres" in text
    assert "文档不存在" in proxy.error("read", path="ops/postgres.md")
    assert proxy.call("read", path="ops/postgres.md", workspace=".").blocks[1] == POSTGRES


def test_append_and_section_writes_change_only_their_part(proxy):
    note = {"filename": "n.md", "if_exists": "append"}
    proxy.ok("write", **note, content="# 周报\n## 待办\n- a\n## Done\n- b\n")
    proxy.ok("write", **note, content="- c\n")
    proxy.ok("write", **note | {"if_exists": "overwrite"}, section="待办", content="- z\n")
    proxy.ok("write", **note, section="待办", content="- y\n")
    text = proxy.call("read", path="uploads/n.md").blocks[1]
    assert text == "# 周报\n## 待办\n- z\n- y\n## Done\n- b\n- c\n"
    assert "文件已存在: uploads/n.md" in proxy.error("write", filename="n.md", content="x")


def test_second_of_two_agents_gets_stale_rev(serve, agent):
    url = serve().url
    first, second = agent("--url", url), agent("--url", url)
    first.ok("write", filename="n.md", content="one")
    rev = rev_in(second.ok("read", path="uploads/n.md"))
    edit = {"filename": "n.md", "if_exists": "overwrite", "if_rev": rev}
    first.ok("write", **edit, content="two")
    assert "stale_rev" in second.error("write", **edit, content="three")
    assert "stale_rev" in second.error("delete", path="uploads/n.md", if_rev=rev)
    assert second.call("read", path="uploads/n.md").blocks[1] == "two"


def test_deleted_note_can_be_recovered_until_it_is_purged(proxy):
    note = {"path": "uploads/n.md"}
    old = rev_in(proxy.ok("write", filename="n.md", content="one"))
    proxy.ok("write", filename="n.md", content="two", if_exists="overwrite")
    heading, current, earlier, _ = proxy.ok("info", mode="history", **note).split("\n")
    assert heading == "2 versions of uploads/n.md:" and "current" in current and old in earlier

    deleted = proxy.ok("delete", **note)
    assert "can be recovered" in deleted and "purge=true" in deleted
    assert proxy.call("read", **note, rev=rev_in(deleted)).blocks[1] == "two"
    assert "- uploads/n.md | rev " in proxy.ok("info", mode="history", prefix="uploads")
    assert proxy.ok("info", mode="history", prefix="uploads/ops").startswith("0 deleted")

    assert "cannot be recovered" in proxy.ok("delete", **note, purge=True)
    assert "文档不存在" in proxy.error("read", **note, rev=old)
    assert "仅允许删除 uploads/ 下的文档" in proxy.error("delete", path="long.md")


def test_read_only_server_is_announced_and_refuses_writes(serve, agent):
    proxy = agent("--url", serve("--read-only").url)
    assert "read-only" in proxy.request("initialize")["result"]["instructions"]
    assert "read_only" in proxy.error("write", filename="n.md", content="x")


def test_limited_token_works_in_its_workspace_until_it_is_revoked(serve, agent, tmp_path):
    tokens = ["--tokens", str(tmp_path / "tokens.json")]

    def token(*arguments):
        line = [command("docs-search"), "token", *arguments, *tokens]
        return subprocess.check_output(line, env=clean_env(tmp_path / "home"))

    (tmp_path / "secret").write_bytes(token("add", "bot", "--workspace", "team"))
    url = serve(*tokens).url
    proxy = agent("--url", url, "--token-file", "secret")
    proxy.ok("write", filename="n.md", content="x", workspace="team")
    assert "can use only: team" in proxy.error("search", query="x")
    token("revoke", "bot")
    for tool in "read", "delete":
        text = proxy.error(tool, path="uploads/n.md", workspace="team")
        assert "Authentication failed" in text and "文档不存在" not in text


def test_check_describes_a_working_server(docs, serve, run):
    report = run("--url", serve("--token", "s3cret").url, "--token", "s3cret", "--check", status=0)
    findings = dict(re.findall(r"(\w+): +(.*)", report))
    assert (findings["auth"], findings["documents"], findings["result"]) == ("Bearer", "3", "OK")
    assert "history" in findings["features"] and " ms" in findings["latency"]


def test_check_fails_where_only_a_search_would(fake, run):
    fake.answer("search", {"error": "workspace not allowed", "code": "forbidden_workspace"}, 403)
    report = run("--url", fake.url, "--check", status=1)
    assert "documents: 2" in report and "forbidden_workspace" in report and "OK" not in report


def test_agents_share_a_local_folder(docs, agent):
    first, second = agent(env={"PATH": ""}), agent("--dir", docs, env={"DOCS_SEARCH_USER": "x"})
    assert "append" in first.schemas()["docs_write"]["if_exists"]["enum"]
    first.ok("write", filename="n.md", content="zebra")
    assert "uploads/n.md" in second.ok("search", query="zebra")
    assert (docs / "uploads/n.md").read_bytes() == b"zebra"
    assert first.finish() == 0 and first.receive() is None


def test_child_does_not_outlive_a_killed_proxy(docs, tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    proxy = subprocess.Popen([command("docs-search-mcp"), docs], env=clean_env(tmp_path), **pipes)
    proxy.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
    proxy.stdin.flush()
    assert b'"result"' in proxy.stdout.readline()
    proxy.kill()
    # The child shares the proxy's stderr, which therefore ends only once both are gone.
    assert b"Traceback" not in proxy.communicate(timeout=30)[1]


def test_child_that_died_is_started_again(docs, tmp_path, monkeypatch):
    for name, value in clean_env(tmp_path / "home", DOCS_SEARCH_HOME=str(tmp_path)).items():
        monkeypatch.setenv(name, value)
    with closing(child.Child(Folder(str(docs), []), 30)) as server:
        server.start()
        before = server.api()
        server._process.kill()
        server._process.wait()
        assert server.api().probe(None, Deadline(30))["count"] == 3
        assert server.api().route.credentials != before.route.credentials


def test_missing_or_failing_server_package_is_explained(monkeypatch, capfd, tmp_path):
    monkeypatch.delenv("DOCS_SEARCH_URL", raising=False)
    monkeypatch.setattr(child, "COMMAND", "docs-search-absent")
    assert main([str(tmp_path)]) == 1
    assert "not installed. Install docs-search-server" in capfd.readouterr().err
    # Like the original's server, this command does not know --attached.
    monkeypatch.setattr(child, "COMMAND", "docs-search-mcp")
    assert main([str(tmp_path)]) == 1
    assert "did not start" in capfd.readouterr().err
