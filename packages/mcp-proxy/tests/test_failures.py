"""Each way that a server can fail gets its own message, in time, with no secret in it."""

import socket
import time

import pytest

from docs_search_mcp.cli import main

OK = b"HTTP/1.1 200 OK\r\n"


def drip(start):
    def behave(handler):
        handler.wfile.write(start)
        for _ in range(1200):
            handler.wfile.write(b" ")
            time.sleep(0.05)

    return behave


def test_refused_connection_exits_1(run, dead_address):
    assert f"Connection refused by http://{dead_address}" in run("--url", dead_address, status=1)


def test_unknown_host_is_called_a_dns_failure(monkeypatch, capfd):
    def no_such_name(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)
    assert main(["--url", "docs.invalid", "--proxy", "direct", "--timeout", "600"]) == 1
    assert "DNS: cannot find the host of http://docs.invalid" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("status", "body", "flags", "cause"),
    [
        (401, "<html>", [], "needs credentials"),
        (401, '{"error": "unauthorized s3cret"}', ["--token", "s3cret"], "refused the Bearer"),
        (403, '{"error": "not s3cret\\u001b[2J"}', ["--token", "s3cret"], "not *** [2J"),
        (200, "<html>Please log in</html>", [], "not a JSON object"),
        (200, '{"status": "up"}', [], "no valid `count`"),
        (404, "Not Found", [], "path prefix"),
        (414, "<html>", [], "too large"),
        (502, "Bad Gateway", [], "is unavailable"),
    ],
)
def test_probe_exits_1_with_the_cause(fake, run, status, body, flags, cause):
    fake.clear()
    fake.on("stats").respond_with_data(body, status)
    message = run("--url", fake.url, *flags, status=1)
    assert cause in message and "s3cret" not in message


def test_redirect_is_reported_and_not_followed(fake, wire, agent):
    elsewhere = wire(lambda handler: handler.reply({}), answers_probe=False)
    moved = {"Location": f"http://{elsewhere.url}/login?ticket=s3cret"}
    fake.on("search").respond_with_data("", 302, moved)
    fake.on("upload").respond_with_data("", 307, moved)
    proxy = agent("--url", fake.url, "--token", "t0ken")
    for text in proxy.error("search", query="x"), proxy.error("write", filename="a", content="b"):
        assert f"to http://{elsewhere.url}/login. " in text and "s3cret" not in text
    assert elsewhere.seen == []


def test_netrc_neither_replaces_nor_adds_credentials(fake, agent, tmp_path):
    netrc = tmp_path / "home/.netrc"
    netrc.parent.mkdir()
    netrc.write_text("machine 127.0.0.1 login me password other\n", encoding="utf-8")
    for flags, header in (["--token", "t0ken"], "Bearer t0ken"), ([], None):
        fake.clear_log()
        agent("--url", fake.url, *flags).ok("info", mode="stats")
        assert [each.headers.get("Authorization") for each in fake.requests("stats")] == [
            header
        ] * 2


def test_path_prefix_is_kept(wire, agent):
    server = wire(lambda handler: handler.reply({"count": 1}))
    agent("--url", f"{server.url}/team/docs/").ok("info", mode="stats")
    assert [path for path, _ in server.seen] == [
        f"/team/docs/api/{endpoint}" for endpoint in ("about", "stats", "stats")
    ]


@pytest.mark.parametrize(
    "start",
    [OK + b"X-Slow:", OK + b"Content-Length: 9999\r\n\r\n", OK + b'\r\n{"results": []}'],
    ids=["headers", "body", "body of no stated length"],
)
def test_dripping_reply_ends_at_the_time_limit(wire, agent, start):
    server = wire(drip(start))
    proxy = agent("--url", server.url, "--timeout", 1)
    assert "no complete reply within 1 s" in proxy.error("search", query="x")
    assert len(server.seen) <= 1


def test_dripping_probe_ends_at_the_time_limit(wire, run):
    server = wire(drip(OK + b"X-Slow:"), answers_probe=False)
    assert "Timed out" in run("--url", server.url, "--timeout", 0.3, status=1)


@pytest.mark.parametrize("is_limited", [False, True], ids=["any token", "one for a workspace"])
def test_tools_are_listed_while_the_server_builds_its_first_index(wire, agent, is_limited):
    def indexing(handler):
        if handler.path == "/api/about" and is_limited:
            handler.reply({"error": "workspace not allowed", "code": "forbidden_workspace"})
        elif handler.path.startswith("/api/about"):
            handler.reply({"version": "2.1.0", "features": ["best"], "read_only": False})
        else:
            drip(OK + b"X-Slow:")(handler)

    proxy = agent("--url", wire(indexing, answers_probe=False).url, "--timeout", 1)
    assert "exact" in proxy.schemas()["docs_search"]
    assert "still indexing" in proxy.error("search", query="x")


@pytest.mark.parametrize(
    ("status", "body"),
    [(404, '{"error": "no such route"}'), (401, ""), (200, "<html>"), (200, '{"team": "ops"}')],
)
def test_a_server_without_about_is_asked_for_its_stats(fake, agent, status, body):
    fake.on("about").respond_with_data(body, status)
    assert "exact" in agent("--url", fake.with_every_feature().url).schemas()["docs_search"]


def test_endless_reply_is_cut_off(wire, agent):
    def flood(handler):
        handler.wfile.write(OK + b"\r\n")
        for _ in range(100):
            handler.wfile.write(b" " * 2**20)

    proxy = agent("--url", wire(flood).url)
    assert "over 64 MiB" in proxy.error("read", path="a.md")
    assert "count" in proxy.ok("info", mode="stats")


def test_calls_share_one_connection(wire, agent):
    server = wire(lambda handler: handler.reply({"results": []}))
    proxy = agent("--url", server.url)
    for _ in range(5):
        proxy.ok("search", query="x")
    assert len(server.seen) == 5 and len(set(server.seen)) == 1


def test_read_is_retried_once(wire, agent):
    server = wire(lambda handler: len(server.seen) == 2 and handler.reply({"results": []}))
    proxy = agent("--url", server.url)
    assert "0 matches" in proxy.ok("search", query="x")
    assert "broke before a full HTTP reply" in proxy.error("search", query="x")
    assert len(server.seen) == 4


@pytest.mark.parametrize(
    "sent",
    [b"", OK + b'Content-Length: 99\r\n\r\n{"ok"', b"HTTP/1.1 504 Gateway Timeout\r\n\r\n"],
    ids=["nothing", "half a reply", "a gateway's timeout"],
)
def test_write_whose_reply_is_lost_is_not_sent_again(wire, agent, sent):
    server = wire(lambda handler: handler.wfile.write(sent))
    proxy = agent("--url", server.url)
    assert "may have happened" in proxy.error("write", filename="a.md", content="x")
    assert "may have happened" in proxy.error("delete", path="uploads/a.md")
    assert len(server.seen) == 2


def test_write_that_never_left_says_that_nothing_changed(wire, agent):
    def reply_and_hang_up(handler):
        handler.wfile.write(OK + b'Connection: close\r\n\r\n{"count": 1}')

    server = wire(reply_and_hang_up, answers_probe=False)
    proxy = agent("--url", server.url)
    proxy.request("ping")
    server.shutdown()
    server.server_close()
    text = proxy.error("write", filename="a.md", content="x")
    assert "Nothing was changed. Connection refused" in text


def test_replies_of_the_wrong_shape_are_errors(fake, agent):
    fake.answer("search", {"results": ["a.md"]})
    fake.answer("show", {"body": None})
    fake.answer("list", [])
    fake.answer("upload", {})
    proxy = agent("--url", fake.url)
    assert "`results`" in proxy.error("search", query="x")
    assert "`body`" in proxy.error("read", path="a.md")
    assert "not a JSON object" in proxy.error("info")
    assert "may have happened" in proxy.error("write", filename="a.md", content="x")


def test_check_reports_what_it_knows_before_a_failure(run, dead_address):
    report = run("--url", dead_address, "--token", "s3cret", "--check", status=1)
    assert "route:     direct" in report and "auth:      Bearer" in report
    assert "Connection refused" in report and "s3cret" not in report
