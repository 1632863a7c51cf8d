"""Ours beside docs-search 1.5.0: each proxy on the other's server, and both on the same files."""

import asyncio
import json
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from harness import OriginalServer, Server, clean_env, command, original_command

AUTH = {"open": (), "token": ("--token", "t0ken"), "basic": ("--user", "me", "--password", "pw")}
NOTE = "---\ntitle: 计划\n---\n\n> 引文\r\n\n# 你好→\r\n\nzebra  \n\n"
ODD_NAMES = [
    *("笔记 一.md", "UP.MD", "a:b*c?.md", "../../e.md", " .dot.md", "a..md", "50% + #1&.md"),
    *("😀.md", "e\u0301.md", "a\x7fb.md", "记" * 80 + ".md"),
]
ODD_WORKSPACES = ["团队 a", "a/b", "ALL", "default", ".git", "node_modules"]


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs" / "ops").mkdir(parents=True)
    (tmp_path / "docs" / "ops" / "pool.md").write_bytes(b"# Pool\n\nWe raised it to 50.\n")
    return tmp_path / "docs"


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


def use_five_tools(program, arguments, home, row):
    """`row` is how this proxy lists a note from another workspace."""

    async def talk():
        proxy = StdioServerParameters(command=program, args=arguments, env=clean_env(home))
        async with Client(proxy, mode="legacy") as client:

            async def call(tool, fails=False, **sent):
                result = await client.call_tool(f"docs_{tool}", sent)
                assert bool(result.is_error) == fails, result
                return "\n".join(block.text for block in result.content)

            assert len((await client.list_tools()).tools) == 5
            assert "1. ops/pool.md | Pool" in await call("search", query="raised", cat="ops")
            assert "We raised it to 50." in await call("read", path="ops/pool.md")
            assert json.loads(await call("info", mode="stats"))["count"] == 1

            note = {"filename": "笔记.md", "content": "# 周五\n\n回滚 zebra", "workspace": "team"}
            stored = {"path": "uploads/笔记.md", "workspace": "team"}
            assert "written: uploads/笔记.md" in await call("write", **note)
            assert "文件已存在" in await call("write", fails=True, **note)
            assert "回滚 zebra" in await call("read", **stored)
            assert "no results" in await call("search", query="zebra")
            assert row in await call("search", query="回滚", workspace="all")
            assert row in await call("info", workspace="all")

            assert "仅允许删除" in await call("delete", fails=True, path="ops/pool.md")
            assert "deleted: uploads/笔记.md" in await call("delete", **stored)
            assert "文档不存在" in await call("read", fails=True, **stored)

    asyncio.run(talk())


@pytest.mark.parametrize("auth", AUTH.values(), ids=AUTH)
def test_our_proxy_works_with_the_originals_server(docs, home, auth):
    with OriginalServer(docs, home, *auth) as server:
        use_five_tools(
            command("docs-search-mcp"),
            ["--url", server.url, *auth],
            home,
            "uploads/笔记.md [team] | 周五",
        )


@pytest.mark.parametrize("auth", AUTH.values(), ids=AUTH)
def test_the_originals_proxy_works_with_our_server(docs, home, auth):
    proxy = original_command("docs-search-mcp")
    with Server(docs, home, *auth) as server:
        use_five_tools(proxy, ["--url", server.url, *auth], home, "uploads/笔记.md | 周五")


def test_notes_and_workspaces_of_the_original_open_whole_in_ours(docs, home):
    places = [(name, "") for name in ODD_NAMES] + [("n.md", ws) for ws in ODD_WORKSPACES]
    with OriginalServer(docs, home) as theirs:
        notes = [
            {"path": theirs.post("upload", NOTE, filename=name, ws=ws).json()["path"], "ws": ws}
            for name, ws in places
        ]
        listed = {(doc["ws"], doc["path"]) for doc in theirs.get("list", ws="all").json()["docs"]}

    with Server(docs, home) as ours:
        found = ours.get("search", q="zebra 引文", ws="all", limit=50).json()["results"]
        assert {(hit["ws"], hit["path"]) for hit in found} == listed - {("", "ops/pool.md")}
        assert len(found) == len(places)
        for note in notes:
            assert ours.get("show", **note).json()["body"] == NOTE, note
        # Ours cleans a control character out of a name that it writes to.
        for note in (note for note in notes if note["path"].isprintable()):
            edit = {"filename": note["path"], "ws": note["ws"], "if_exists": "append"}
            assert ours.post("upload", "more", **edit).json()["path"] == note["path"]
            assert ours.get("show", **note).json()["body"] == NOTE + "more", note


def test_the_original_sees_our_notes_but_not_their_history(docs, home):
    with OriginalServer(docs, home) as theirs, Server(docs, home) as ours:
        for ws in "", "team":
            for name in "kept.md", "deleted.md":
                ours.post("upload", "zebra, old", filename=name, ws=ws)
            ours.post("upload", "zebra, new", filename="kept.md", if_exists="overwrite", ws=ws)
            ours.post("delete", path="uploads/deleted.md", ws=ws)
            assert len(ours.get("history", path="uploads/kept.md", ws=ws).json()["versions"]) == 2

        hits = theirs.get("search", q="zebra", ws="all").json()["results"]
        stats = theirs.get("stats", ws="all").json()
    assert [(hit["path"], "new" in hit["snippet"]) for hit in hits] == [
        ("uploads/kept.md", True)
    ] * 2
    assert (stats["count"], stats["categories"]) == (3, ["ops", "uploads"])


def test_the_originals_indexes_are_untouched_even_where_db_names_one(docs, home, tmp_path):
    def run(program, *arguments):
        line = [program, *arguments, "--dir", docs]
        env = clean_env(home, PYTHONUTF8="1")
        return subprocess.check_output(line, env=env, encoding="utf-8")

    def indexes():
        return {db: (db.stat().st_mtime_ns, db.read_bytes()) for db in tmp_path.rglob("index.db")}

    theirs, named = original_command("docs-search"), tmp_path / "named" / "index.db"
    named.parent.mkdir()
    choices = [(), ("--db", named), ("--workspace", "team")]
    for flags in choices:
        run(theirs, "upload", docs / "ops" / "pool.md", "--if-exists", "keep", *flags)
    before = indexes()
    assert len(before) == len(choices)

    for flags in choices:
        run(command("docs-search"), "index", *flags)
        assert "uploads/pool.md" in run(command("docs-search"), "search", "raised", *flags)
    with Server(docs, home, env={"DOCS_SEARCH_DB": str(named)}) as ours:
        for ws in "", "team":
            assert ours.post("upload", "zebra", filename="n.md", ws=ws).ok

    assert indexes() == before
