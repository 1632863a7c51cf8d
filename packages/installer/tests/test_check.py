"""The check searches, through the proxy or at /mcp, and asks for what a token lacks."""

import io
import socket
import subprocess

import pytest

from harness import Server, clean_env, command

TRANSPORTS = pytest.mark.parametrize("transport", [[], ["--http"]], ids=["stdio", "http"])


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """A server with a token for each of the workspaces ops and dev."""
    root = tmp_path_factory.mktemp("team")
    tokens, file = {}, ("--tokens", str(root / "tokens.json"))
    for name in ("ops", "dev"):
        adding = [command("docs-search"), "token", "add", name, "--workspace", name, *file]
        said = subprocess.check_output(adding, env=clean_env(root / "home"), encoding="utf-8")
        tokens[name] = next(word for word in said.split() if word.startswith("ds_"))
    with Server(root / "docs", root / "home", *file) as server:
        server.tokens = tokens
        yield server


@pytest.fixture
def terminal(monkeypatch):
    """Gives the installer a terminal, with the answers to its open and its hidden questions."""

    def answer(typed="", hidden=None):
        stdin = io.StringIO(typed)
        stdin.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", stdin)
        monkeypatch.setattr("getpass.getpass", lambda _: hidden or pytest.fail("asked for a token"))

    return answer


@TRANSPORTS
def test_a_limited_token_needs_a_workspace_which_a_terminal_asks_for(
    machine, team, terminal, transport
):
    flags = ("--url", team.url, "--agents", "cursor", "--json", *transport)
    refused = machine.run(*flags, DOCS_SEARCH_TOKEN=team.tokens["ops"])
    assert (refused.code, machine.snapshot()) == (1, {})
    assert "--mcp-arg workspace=NAME" in refused.err

    terminal("ops\n")
    ran = machine.run(*flags, DOCS_SEARCH_TOKEN=team.tokens["ops"])
    assert ran.statuses == {"cursor": "added"}
    assert "answers a search" in ran.out
    entry = machine.entry()
    assert entry["url"].endswith("?ws=ops") if transport else entry["args"][-1] == "ops"


@TRANSPORTS
def test_a_saved_token_for_another_workspace_leads_to_a_prompt(machine, team, terminal, transport):
    machine.install("qwen", "--mcp-arg", f"token={team.tokens['ops']}", url=team.url)
    flags = ("--url", team.url, "--agents", "cursor", "--mcp-arg", "workspace=dev", *transport)
    assert "run in a terminal to be asked" in machine.run(*flags).err

    terminal(hidden=team.tokens["dev"])
    assert machine.run(*flags).code == 0
    assert machine.secrets() == sorted(team.tokens.values())


def test_the_command_line_reaches_the_server_with_the_token_that_was_saved(machine, team):
    flags = ("--url", team.url, "--agents", "cursor", "--http", "--mcp-arg", "workspace=ops")
    assert machine.run(*flags, DOCS_SEARCH_TOKEN=team.tokens["ops"]).code == 0
    listing = [command("docs-search"), "list", "--url", f"{team.url}/", "--workspace", "ops"]
    done = subprocess.run(listing, env=machine.env, capture_output=True, timeout=60, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"status": 404}, "serves no MCP"),
        ({"status": 302, "headers": {"Location": "/elsewhere"}}, "redirects to /elsewhere"),
        ({"status": 302, "headers": {"Location": "/login?ticket=t"}}, "redirects to /login. Give"),
        ({"status": 401, "response_data": '{"detail": "not hunter2"}'}, "not ***"),
        ({"response_data": "<html>Sign in</html>"}, "listed no docs_search tool"),
        ({"response_data": '{"id": "tools", "result": {"tools": 5}}'}, "listed no docs_search"),
        (
            {"response_data": '{"id": "tools", "result": {"tools": [{"name": "docs_search"}]}}'},
            "did not answer a search",
        ),
    ],
)
def test_an_address_that_does_not_serve_the_tools_gets_no_entry(machine, httpserver, answer, cause):
    httpserver.expect_request("/mcp").respond_with_data(**answer)
    flags = ("--url", httpserver.url_for("/"), "--agents", "cursor", "--http")

    ran = machine.run(*flags, DOCS_SEARCH_TOKEN="hunter2")

    assert (ran.code, machine.snapshot()) == (1, {})
    assert cause in ran.err
    assert "hunter2" not in ran.said
    assert {request.path for request, _ in httpserver.log} == {"/mcp"}


def test_an_address_that_is_not_listening_gets_no_entry(machine):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"127.0.0.1:{unused.getsockname()[1]}"
        ran = machine.run("--url", url, "--agents", "cursor", "--http")
    assert (ran.code, machine.snapshot()) == (1, {})
    assert f"cannot reach http://{url}/mcp" in ran.err


def test_a_server_that_lists_the_tools_but_cannot_search_gets_no_entry(machine, httpserver):
    httpserver.expect_request("/api/stats").respond_with_json({"count": 1, "categories": []})
    httpserver.expect_request("/api/search").respond_with_json({"error": "no index"}, 500)
    ran = machine.run("--url", httpserver.url_for("/"), "--agents", "cursor")
    assert (ran.code, machine.snapshot()) == (1, {})
    assert "a search failed" in ran.err
    assert "no index" in ran.err


def test_a_folder_that_does_not_exist_yet_passes_and_is_not_made(machine):
    ran = machine.run("--dir", "later", "--agents", "cursor")
    assert ran.code == 0, ran.err
    assert list(machine.project.iterdir()) == []
