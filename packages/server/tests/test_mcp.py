"""/mcp: the proxy's tools, run by the server as the caller."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import requests

from docs_search_server.access.tokens import TokenFile
from docs_search_server.index.indexer import Indexer
from docs_search_server.library.library import Library
from docs_search_server.models import MAX_NOTE_BYTES
from docs_search_server.storage.settings import Settings
from docs_search_server.web.app import create_app
from docs_search_server.web.listener import THREADS
from docs_search_server.web.options import Options
from harness import Server
from mcp_over_http import ERAS, call_tools

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
MODERN = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/list"}


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    folder = tmp_path_factory.mktemp("box")
    tokens = TokenFile(str(folder / "tokens.json"))
    rights = {"full": (False, None), "reader": (True, None), "team": (False, ["团队"])}
    named = {n: tokens.add(n, read_only=r, workspaces=w) for n, (r, w) in rights.items()}
    (folder / "docs").mkdir()
    (folder / "docs/zebra.md").write_bytes(b"# Zebra\nThe zebracorn grazes.\n")
    with Server(folder / "docs", folder / "home", "--tokens", tokens.path) as server:
        server.http.auth = ("", named["full"])
        yield SimpleNamespace(server=server, url=f"{server.url}/mcp", tokens=named)


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def tool(box, token, name, address="", **arguments):
    with requests.Session() as http:
        http.trust_env = False
        sent = message("tools/call", name=name, arguments=arguments)
        reply = http.post(box.url + address, json=sent, auth=("", box.tokens[token]), timeout=60)
    return "".join(block["text"] for block in reply.json()["result"]["content"])


@pytest.mark.parametrize("era", ERAS)
def test_the_official_client_writes_finds_and_reads_in_the_addressed_workspace(box, era):
    path = f"uploads/{era}.md"
    _, found, read, _, _ = call_tools(
        f"{box.url}?ws=%E5%9B%A2%E9%98%9F",
        era,
        box.tokens["team"],
        ("docs_write", {"filename": f"{era}.md", "content": "# Pool\n周五回滚 a+b&c\n"}),
        ("docs_search", {"query": "回滚"}),
        ("docs_read", {"path": path}),
        ("docs_info", {}),
        ("docs_delete", {"path": path}),
    )
    assert path in found and "周五回滚 a+b&c" in read
    assert path in box.server.get("history", ws="团队").text


def test_the_tools_have_the_callers_rights_and_no_more(box):
    assert "zebra.md" in tool(box, "reader", "docs_search", query="zebracorn")
    assert "read-only" in tool(box, "reader", "docs_write", filename="a.md", content="x")
    assert not (box.server.docs / "uploads/a.md").exists()
    for address in ("", "?ws=.", "?ws=all", "?ws=团队&also=."):
        assert "zebra.md" not in tool(box, "team", "docs_search", address, query="zebracorn")
    assert "forbidden_workspace" in tool(box, "team", "docs_read", path="zebra.md")


def test_the_apis_error_reaches_the_agent_with_its_hints(box):
    text = tool(box, "full", "docs_read", path="zebr.md")
    assert text.startswith("Error") and "zebra.md" in text


def test_more_calls_than_threads_do_not_wait_on_each_other(box):
    def append(number):
        arguments = {"filename": "log.md", "content": f"line {number}", "if_exists": "append"}
        return tool(box, "full", "docs_write", **arguments)

    with ThreadPoolExecutor(3 * THREADS) as pool:
        list(pool.map(append, range(3 * THREADS)))
    assert (box.server.docs / "uploads/log.md").read_bytes().count(b"line") == 3 * THREADS


@pytest.mark.parametrize(
    ("address", "headers", "body", "status", "number"),
    [
        ("", {}, "{", 400, -32700),
        ("", {}, {"jsonrpc": "1.0", "id": 1}, 400, -32600),
        ("", {"MCP-Protocol-Version": "1999-01-01"}, message("tools/list"), 400, -32022),
        ("", {**MODERN, "Mcp-Method": "ping"}, message("tools/list", _meta=META), 400, -32020),
        ("", {**MODERN, "Mcp-Method": "ping"}, message("ping", _meta=META), 404, -32601),
        ("", {"Content-Type": "text/plain"}, message("ping"), 415, -32600),
        ("?workspace=team", {}, message("ping"), 400, -32600),
        ("", {}, " " * 2 * MAX_NOTE_BYTES, 413, -32600),
    ],
    ids=["syntax", "shape", "version", "header", "method", "type", "address", "size"],
)
def test_a_bad_message_gets_a_json_rpc_error(box, address, headers, body, status, number):
    data = body if isinstance(body, str) else json.dumps(body)
    headers = {"Content-Type": "application/json", **headers}
    reply = box.server.http.post(box.url + address, data, headers=headers)
    assert (reply.status_code, reply.json()["error"]["code"]) == (status, number)
    assert reply.json()["jsonrpc"] == "2.0" and reply.json()["error"]["message"]


def test_there_is_no_stream_no_session_and_no_way_in_for_another_site(box):
    http = box.server.http
    reply = http.post(box.url, json={"jsonrpc": "2.0", "method": "notifications/initialized"})
    assert (reply.status_code, reply.content) == (202, b"")
    assert "Mcp-Session-Id" not in http.post(box.url, json=message("initialize")).headers
    for method in ("GET", "DELETE"):
        reply = http.request(method, box.url)
        assert (reply.status_code, reply.headers["Allow"]) == (405, "POST")
    for method in ("GET", "DELETE", "POST"):
        reply = http.request(method, box.url, headers={"Origin": "https://example.com"})
        assert (reply.status_code, reply.json()["code"]) == (403, "foreign_origin")


def test_without_the_proxys_package_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "docs_search_mcp.embedded", None)
    settings = Settings(str(tmp_path / "docs"), str(tmp_path / "home"))
    with Library(settings) as library:
        client = create_app(library, Options(settings, no_auth=True), None).test_client()
        reply = client.post("/mcp", json=message("ping"))
    assert reply.status_code == 501 and "pip install" in reply.json["error"]["message"]


def test_about_gives_what_stats_does_without_waiting_for_the_index(tmp_path, monkeypatch):
    settings = Settings(str(tmp_path / "docs"), str(tmp_path / "home"))
    with Library(settings) as library:
        client = create_app(library, Options(settings, no_auth=True), None).test_client()
        stats = client.get("/api/stats").json
        monkeypatch.setattr(Indexer, "refresh", lambda *_: pytest.fail("it waits for the index"))
        for query in ("", "?ws=team", "?ws=all"):
            about = client.get(f"/api/about{query}").json
            assert about == {name: stats[name] for name in ("version", "features", "read_only")}
