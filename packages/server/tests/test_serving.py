"""Running the server: HTTP's edges, browsers, clients that misbehave, stopping, and monitoring."""

import http.client
import json
import re
import select
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from contextlib import ExitStack, closing, suppress
from urllib.parse import urlsplit

import pytest
import requests
from filelock import FileLock
from flask import Flask

from docs_search_server import FEATURES, VERSION
from docs_search_server.models import MAX_NOTE_BYTES
from docs_search_server.web import access_log, binding, listener
from docs_search_server.web.listener import MAX_CONNECTIONS
from docs_search_server.web.seats import Seat
from harness import Server, clean_env, command

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
SITE = "https://wiki.example.com"
AUTH = "Authorization: Bearer hunter2"
BIG = ("word " * 99 + "\n") * 16_000  # more than the system's socket buffers hold


def started(folder, *flags):
    (folder / "docs").mkdir()
    (folder / "docs/回滚.md").write_bytes("# 回滚\n周五回滚了 voilà\n".encode())
    return Server(folder / "docs", folder / "home", *flags)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with started(tmp_path_factory.mktemp("open")) as server:
        yield server


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    flags = ("--token", "hunter2", "--cors-origin", f"{SITE}/")
    with started(tmp_path_factory.mktemp("guarded"), *flags) as server:
        yield server


def connect(server, data=b""):
    client = socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=30)
    client.sendall(data)
    return client


def head(line, *headers):
    return "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def upload_head(name, length, *headers):
    line = f"POST /api/upload?filename={name}&if_exists=overwrite"
    return head(line, f"Content-Length: {length}", *headers)


def big_document(server):
    """Gives the request for it. It lies in a workspace of its own, so it is never indexed."""
    (folder := server.home / ".docs-search/workspaces/big/docs").mkdir(parents=True)
    (folder / "big.md").write_bytes(BIG.encode())
    return head("GET /api/show?path=big.md&ws=big")


def read_reply(client):
    with closing(http.client.HTTPResponse(client)) as reply:
        reply.begin()
        assert reply.headers["Content-Type"] == "application/json; charset=utf-8"
        return reply.status, json.loads(reply.read())


def exchange(server, data):
    with connect(server, data) as client:
        return read_reply(client)


def read_to_end(client):
    with suppress(ConnectionResetError), client.makefile("rb") as stream:
        return stream.read()
    return b""


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def refuses_connections(server):
    try:
        connect(server).close()
    except ConnectionError:
        return True
    return False


def test_raw_utf8_in_a_query_works(server):
    status, found = exchange(server, head("GET /api/search?q=回滚+voilà"))  # à ends in \xa0
    assert (status, found["total"]) == (200, 1)


@pytest.mark.parametrize(
    ("data", "status", "code"),
    [
        (b"nonsense\r\n\r\n", 400, "bad_request"),
        (head("GET http://[bad/"), 400, "bad_request"),
        (head("GET /api/stats", "no colon"), 400, "bad_request"),
        (upload_head("a.md", "abc"), 400, "bad_request"),
        (upload_head("a.md", "9" * 5000), 400, "bad_request"),
        (head("POST /api/upload", "Transfer-Encoding: chunked") + b"zz\r\n", 400, "bad_request"),
        (head("POST /api/upload", "Transfer-Encoding: gzip"), 501, "bad_request"),
        (head("GET /api/stats", "X: " + "x" * listener.MAX_HEADER_BYTES), 431, "bad_request"),
        (upload_head("a.md", 2**40), 413, "too_large"),
        (head("GET /api/search?q=" + "x" * 50_000), 400, "query_too_long"),
        (upload_head("长" * 90 + ".md", 1) + b"x", 400, "bad_filename"),
        (upload_head("a.md&ws=" + "w" * 201, 1) + b"x", 400, "bad_workspace"),
        (head("GET /nowhere"), 404, "no_route"),
        (head("GET /api//stats"), 404, "no_route"),
        (head("GET /api/stats/"), 404, "no_route"),
        (head("GET /static/../app.py"), 404, "no_route"),
        (head("GET /api/upload"), 405, "method_not_allowed"),
        (head("OPTIONS /api/stats"), 405, "method_not_allowed"),
    ],
    ids=lambda value: ascii(value)[:50],
)
def test_a_bad_request_gets_json_with_its_cause(server, data, status, code):
    found, reply = exchange(server, data)
    assert (found, reply["code"]) == (status, code)
    assert reply["error"] and reply["detail"] and "Traceback" not in server.output()


def test_the_body_limit_is_exact_whether_or_not_it_is_chunked(server):
    body = (b" " * 1023 + b"\n") * (MAX_NOTE_BYTES // 1024)
    url = f"{server.url}/api/upload?filename=limit.md&ws=limits"
    for too_much in (body + b"x", iter([body, b"x"]), iter([body, body])):
        assert server.http.post(url, data=too_much).json()["code"] == "too_large"
    assert server.http.post(url, data=iter([body])).json()["ok"]


@pytest.mark.parametrize(("token", "megabytes", "status"), [("hunter2", 30, 413), ("no", 9, 401)])
def test_a_client_that_sends_all_before_reading_gets_the_refusal(guarded, token, megabytes, status):
    url, headers = f"{guarded.url}/api/upload?filename=a.md", {"Authorization": f"Bearer {token}"}
    request = urllib.request.Request(url, b"x" * megabytes * 2**20, headers)
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30)
    with refusal.value as reply:
        assert reply.status == status and json.load(reply)["detail"]


@pytest.mark.parametrize(
    ("data", "first_line"),
    [
        (upload_head("a.md", 5_000_000, "Expect: 100-continue", AUTH), b"HTTP/1.1 100"),
        (upload_head("a.md", 50_000_000, "Expect: 100-continue", AUTH), b"HTTP/1.1 413"),
        (upload_head("a.md", 5_000_000, "Expect: 100-continue"), b"HTTP/1.1 401"),
        (upload_head("a.md", 5_000_000), b"HTTP/1.1 401"),
        (head("POST /api/upload", "Transfer-Encoding: chunked"), b"HTTP/1.1 401"),
    ],
    ids=["welcome", "too large", "stranger asks", "stranger", "stranger in chunks"],
)
def test_a_large_body_is_judged_before_it_is_sent(guarded, data, first_line):
    with connect(guarded, data) as client:
        assert client.recv(12) == first_line


def test_a_refused_body_is_never_run_as_a_request(guarded):
    inner = upload_head("inner.md", 1, AUTH) + b"x"
    with connect(guarded, upload_head("a.md", 5_000_000) + inner) as client:
        assert re.findall(rb"HTTP/1.1 (\d+)", read_to_end(client)) == [b"401"]
    assert not (guarded.docs / "uploads/inner.md").exists()


def test_an_upload_cut_short_leaves_the_old_note_whole(server):
    server.post("upload", "old text", filename="cut.md")
    with connect(server, upload_head("cut.md", 1000) + b"new te") as client:
        client.shutdown(socket.SHUT_WR)
        assert read_to_end(client) == b""
    assert server.get("show", path="uploads/cut.md").json()["body"] == "old text"


@linux
def test_a_body_that_cannot_be_stored_gets_json(serve):
    import resource

    server = serve()
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2**20, 2**20))
    reply = server.post("upload", BIG, filename="big.md")
    assert (reply.status_code, reply.json()["code"]) == (500, "storage_error")
    assert server.post("upload", "small", filename="small.md").ok


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(name, 200) for name in ("LOCALHOST:1", "localhost.", "127.0.0.2", "[::1]:8765")],
        *[(name, 403) for name in ("example.com", "localhost.example.com", "127.0.0.1.example")],
    ],
)
def test_without_auth_only_a_loopback_name_is_answered(server, guarded, host, status):
    assert server.http.get(f"{server.url}/api/list", headers={"Host": host}).status_code == status
    headers = {"Host": host, "Authorization": "Bearer hunter2"}
    assert guarded.http.get(f"{guarded.url}/api/list", headers=headers).ok


def test_only_the_servers_own_page_can_write(server):
    def write(origin, **more):
        url = f"{server.url}/api/upload?filename=site.md&if_exists=append"
        return server.http.post(url, "x", headers={"Origin": origin, **more}).json().get("code")

    for origin in (SITE, "null", "http://127.0.0.1:1", f"{server.url}.example.com"):
        assert write(origin) == "foreign_origin"
    assert write(SITE, **{"Sec-Fetch-Site": "same-site"}) == "foreign_origin"
    assert not (server.docs / "uploads/site.md").exists()
    assert write(server.url) is None
    assert write(SITE, **{"Sec-Fetch-Site": "same-origin"}) is None  # behind a proxy


def test_cors_is_only_for_a_named_site(server, guarded):
    def ask(target, method, origin, **headers):
        url = f"{target.url}/api/upload?filename=cors.md&if_exists=append"
        reply = target.http.request(method, url, data="x", headers={"Origin": origin, **headers})
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
        assert "Access-Control-Allow-Credentials" not in reply.headers
        return reply.status_code, reply.headers.get("Access-Control-Allow-Origin")

    assert ask(server, "OPTIONS", SITE) == (405, None)
    assert ask(guarded, "OPTIONS", SITE) == (200, SITE)
    assert ask(guarded, "POST", SITE) == (401, SITE)
    assert ask(guarded, "POST", SITE, Authorization="Bearer hunter2") == (200, SITE)
    other = "https://other.example.com"
    assert ask(guarded, "OPTIONS", other) == (405, None)
    assert ask(guarded, "POST", other, Authorization="Bearer hunter2") == (403, None)


def test_idle_and_slow_clients_starve_no_one(serve):
    server = serve()
    ask_for_big = big_document(server)
    more_than_threads = listener.THREADS + 2
    stalls = [b""] * 200 + [
        b"GET /api/st",
        upload_head("a.md", 9) + b"x",
        ask_for_big,
    ] * more_than_threads
    with ExitStack() as clients:
        last = [clients.enter_context(connect(server, data)) for data in stalls][-1]
        assert server.get("stats").json()["count"] == 0
        assert read_reply(last)[1]["body"] == BIG


def test_a_client_that_asks_on_and_reads_nothing_is_cut_off(serve):
    server = serve()
    ask_for_big = big_document(server)
    with connect(server, ask_for_big * 20) as client:
        eventually(lambda: server.output().count("/api/show") >= 2)
        assert 2 <= read_to_end(client).count(b"HTTP/1.1 200") < 20


@posix
def test_past_the_connection_limit_the_longest_idle_makes_room(server):
    listener._raise_open_file_limit()
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(server)) for _ in range(MAX_CONNECTIONS + 20)]
        assert exchange(server, head("GET /healthz")) == (200, {"ok": True})
        assert clients[0].recv(1) == b""
        clients[-1].sendall(head("GET /healthz"))
        assert read_reply(clients[-1])[0] == 200
    server.http.close()  # its connection was idle too


def test_silent_clients_are_dropped_in_time_even_with_a_reply_unread(monkeypatch):
    monkeypatch.setattr(listener, "IDLE_SECONDS", 1)
    app = Flask(__name__)
    app.get("/")(lambda: BIG)
    listening = binding.listen("127.0.0.1", 0)
    running = listener.Listener(app, listening, lambda _: True, *Seat.table(1))
    thread = threading.Thread(target=running.run)
    thread.start()
    address, channels = listening.getsockname(), running._server.active_channels
    try:
        with socket.create_connection(address), socket.create_connection(address) as stalled:
            stalled.sendall(head("GET /"))
            eventually(lambda: len(channels) == 2)
            eventually(lambda: not channels)
    finally:
        running.stop()
        thread.join()
        running._server.trigger.close()


@posix
@pytest.mark.parametrize(
    ("stop", "workers"), [(signal.SIGTERM, "1"), (signal.SIGINT, "1"), (signal.SIGTERM, "2")]
)
def test_stopping_finishes_the_requests_under_way(serve, stop, workers):
    server = serve("--workers", workers)
    ask_for_big = big_document(server)
    server.post("upload", "old", filename="a.md")
    lock = FileLock(server.docs / ".docs-search-history/lock")
    with (
        lock.acquire(),
        connect(server),
        connect(server, upload_head("a.md", 3) + b"new") as running,
        connect(server, ask_for_big) as reading,
        connect(server, upload_head("b.md", 4) + b"ha") as arriving,
    ):
        server.process.send_signal(stop)
        eventually(lambda: refuses_connections(server))
        arriving.sendall(b"lf")
        lock.release()
        assert read_reply(running)[0] == read_reply(arriving)[0] == 200
        assert read_reply(reading)[1]["body"] == BIG
        for answered in (running, reading, arriving):
            answered.close()
        assert server.process.wait(20) == 0
    assert [(server.docs / f"uploads/{n}.md").read_bytes() for n in "ab"] == [b"new", b"half"]
    assert server.output().count("POST /api/upload 200") == 3


@posix
def test_a_busy_client_cannot_keep_a_stopping_server_up(serve):
    server = serve()
    with connect(server, upload_head("slow.md", 4) + b"ha") as slow, connect(server) as busy:
        server.process.terminate()
        eventually(lambda: refuses_connections(server))
        busy.sendall(head("GET /api/stats") * 2)
        assert read_to_end(busy).count(b"HTTP/1.1 200") == 1
        slow.sendall(b"lf")
        assert read_reply(slow)[0] == 200
    assert server.process.wait(20) == 0


def test_health_answers_while_every_worker_waits(server):
    server.post("upload", "old", filename="held.md")
    with ExitStack() as stack:
        with FileLock(server.docs / ".docs-search-history/lock"):
            write = upload_head("held.md", 1) + b"x"
            held = [stack.enter_context(connect(server, write)) for _ in range(listener.THREADS)]
            queued = stack.enter_context(connect(server, head("GET /api/stats")))
            assert exchange(server, head("GET /healthz")) == (200, {"ok": True})
            assert select.select([*held, queued], [], [], 0)[0] == []
        assert {read_reply(client)[0] for client in [*held, queued]} == {200}


def test_health_needs_no_auth_and_metrics_count_by_route(guarded):
    assert guarded.http.get(f"{guarded.url}/healthz").json() == {"ok": True}
    for number in range(3):
        exchange(guarded, head(f"GET /api/show?path=private{number}.md", AUTH))
        exchange(guarded, head(f"GET /private{number}", AUTH))
    reply = guarded.http.get(f"{guarded.url}/metrics", auth=("", "hunter2"))
    assert reply.headers["Content-Type"].startswith("text/plain")
    for route in ("/api/show", "other"):
        assert (
            f'docs_search_request_seconds_count{{route="{route}",status="404"}} 3.0' in reply.text
        )
    assert "private" not in reply.text


def test_the_access_log_names_the_token_and_holds_no_secret(serve, tmp_path):
    file = str(tmp_path / "tokens.json")
    add = [command("docs-search"), "token", "add", "ci-bot", "--tokens", file]
    token = subprocess.check_output(add, env=clean_env(tmp_path / "home"), text=True).strip()
    server = serve("--tokens", file, "--token", "hunter2")
    exchange(server, head("GET /api/search?q=private%0Aforged", f"Authorization: Bearer {token}"))
    exchange(server, head("PRIVATE /private?token=hunter2", "Authorization: Bearer private"))
    server.http.get(f"{server.url}/api/stats", auth=("private", "hunter2"))
    exchange(server, head("GET /healthz"))
    eventually(lambda: "/api/stats" in server.output())
    logged = re.findall(r"^\S+\+00:00 127.0.0.1 (.+) [\d.]+ms$", server.output(), re.M)
    assert logged == ["ci-bot GET /api/search 200", "- OTHER other 401", "token GET /api/stats 200"]
    assert not re.search(f"private|hunter2|{token}", server.output(), re.I)
    assert f"the token's holders and the named tokens in {file}, from this" in server.output()


def test_the_banner_says_what_is_served_and_to_whom(tmp_path):
    flags = ("--user", "ops", "--password", "hunter2", "--read-only")
    env = {"PYTHONIOENCODING": "cp1252", "DOCS_SEARCH_HOME": str(tmp_path / "state")}
    with Server(tmp_path / "文档", tmp_path / "home", *flags, env=env) as server:
        eventually(lambda: "Ready: 0 documents" in server.output())
    assert server.output().splitlines()[:4] == [
        f"docs-search {VERSION}",
        f"  Documents:  {tmp_path / '文档'}",
        f"  Workspaces: {tmp_path / 'state/workspaces'}",
        "  Access:     user ops, from this machine; read only",
    ]


def test_a_port_in_use_is_named(server, serve):
    port = str(urlsplit(server.url).port)
    with pytest.raises(RuntimeError, match=f"Cannot listen on 127.0.0.1 port {port}: .+ in use"):
        serve("--port", port)


def attached(tmp_path):
    return subprocess.Popen(
        [command("docs-search-web"), str(tmp_path / "docs"), "--attached"],
        env=clean_env(tmp_path / "home", DOCS_SEARCH_TOKEN="ignored"),
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )


def test_an_attached_server_takes_its_token_from_stdin_and_ends_with_it(tmp_path):
    with attached(tmp_path) as child, requests.Session() as http:
        http.trust_env = False
        child.stdin.write(b"one-time\n")
        child.stdin.flush()
        hello = json.loads(child.stdout.readline())
        url = hello.pop("url")
        assert url.startswith("http://127.0.0.1:")
        assert hello == {"version": VERSION, "features": list(FEATURES)}
        statuses = [http.get(f"{url}/api/stats", auth=("", t)) for t in ("one-time", "ignored")]
        assert [reply.status_code for reply in statuses] == [200, 401]
        out, err = child.communicate(timeout=20)
    assert (child.returncode, out) == (0, b"") and b"one-time" not in err


def test_an_attached_server_with_no_token_does_not_start(tmp_path):
    with attached(tmp_path) as child:
        out, err = child.communicate(timeout=20)
    assert (child.returncode, out) == (2, b"") and b"token" in err


def test_the_access_log_sleeps_until_it_has_a_line(monkeypatch):
    written = []
    monkeypatch.setattr(access_log, "_write", written.append)
    log = access_log.AccessLog()
    log.add("first")
    eventually(lambda: written)
    time.sleep(0.3)
    assert len(written) == 1
    log.add("last")
    log.close()
    assert b"".join(written).split()[1::2] == [b"first", b"last"]
