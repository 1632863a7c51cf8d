"""The real command on raw pipes, and the stand-in servers that it is pointed at."""

import json
import queue
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from itertools import count
from typing import NamedTuple

import pytest
from pytest_httpserver import HTTPServer

from harness import clean_env, command

PATIENCE = 30
STATS = {"count": 2, "updated": "2026-01-01T00:00:00+00:00", "categories": ["ops"]}
FEATURES = ["closest", "paging", "sections", "append", "revisions", "history", "skipped"]
NEWER_FEATURES = ["best", "filters", "changes", "editing", "links", "tree"]


class Result(NamedTuple):
    blocks: list[str]
    failed: bool

    @property
    def text(self):
        return "\n".join(self.blocks)


class Agent:
    """Speaks JSON-RPC to a `docs-search-mcp` process."""

    def __init__(self, flags, env, folder):
        self.ids = count(1)
        self.log = folder / f"proxy-{id(self)}.log"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [command("docs-search-mcp"), *map(str, flags)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=env,
                cwd=folder,
            )
        self.lines = queue.SimpleQueue()
        self.reader = threading.Thread(target=self._read)
        self.reader.start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.lines.put(line)
        self.lines.put(b"")

    def send(self, message):
        line = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        """The next message, or None once the process has closed its output."""
        self.last_line = self.lines.get(timeout=PATIENCE)
        return json.loads(self.last_line.decode("utf-8")) if self.last_line else None

    def ask(self, method, **params):
        request_id = next(self.ids)
        self.send({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})
        return request_id

    def request(self, method, **params):
        request_id = self.ask(method, **params)
        reply = self.receive()
        assert reply and reply["id"] == request_id, self.stderr()
        return reply

    def begin(self, tool, **arguments):
        return self.ask("tools/call", name=f"docs_{tool}", arguments=arguments)

    def cancel(self, request_id):
        params = {"requestId": request_id}
        self.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params})

    def call(self, tool, **arguments):
        reply = self.request("tools/call", name=f"docs_{tool}", arguments=arguments)
        assert "result" in reply, self.stderr()
        blocks = [block["text"] for block in reply["result"]["content"]]
        result = Result(blocks, reply["result"]["isError"])
        # Every call of every test checks the promised size.
        promised = arguments.get("max_bytes") or (5000 if tool == "search" else 8000)
        assert len(result.text.encode()) <= min(promised, 32_000)
        assert len(self.last_line) <= 8000 or "max_bytes" in arguments
        return result

    def ok(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert not result.failed, result.text
        return result.text

    def error(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.failed and result.text.startswith("Error: "), result.text
        return result.text

    def schemas(self):
        tools = self.request("tools/list")["result"]["tools"]
        return {tool["name"]: tool["inputSchema"]["properties"] for tool in tools}

    def stderr(self):
        return self.log.read_text(encoding="utf-8", errors="replace")

    def finish(self):
        with suppress(OSError):
            self.process.stdin.close()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.reader.join()


@pytest.fixture
def agent(tmp_path):
    started = []

    def start(*flags, env=None):
        started.append(Agent(flags, clean_env(tmp_path / "home", **(env or {})), tmp_path))
        return started[-1]

    yield start
    for each in started:
        each.finish()
        assert "Traceback" not in each.stderr()


@pytest.fixture
def run(tmp_path):
    """Runs the command with no input, and checks how it exits."""

    def run(*flags, status, env=None):
        done = subprocess.run(
            [command("docs-search-mcp"), *map(str, flags)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            env=clean_env(tmp_path / "home", PYTHONUTF8="1", **(env or {})),
            cwd=tmp_path,
            timeout=PATIENCE,
            check=False,
        )
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        assert "--check" in flags or not done.stdout
        return done.stdout + done.stderr

    return run


class Fake(HTTPServer):
    """A server that answers what a test tells it to. Until then it is core-only and read-only."""

    @property
    def url(self):
        return self.url_for("/").rstrip("/")

    def reset(self):
        self.clear()
        self.stats = dict(STATS)
        self.on("stats").respond_with_handler(lambda _: json.dumps(self.stats))

    def with_features(self):
        self.stats |= {"version": "2.0.0", "features": FEATURES}
        return self

    def with_every_feature(self):
        self.stats |= {"version": "2.1.0", "features": FEATURES + NEWER_FEATURES}
        return self

    def on(self, endpoint, **matching):
        return self.expect_request(f"/api/{endpoint}", **matching)

    def answer(self, endpoint, reply, status=200):
        self.on(endpoint).respond_with_json(reply, status)

    def requests(self, endpoint):
        return [request for request, _ in self.log if request.path == f"/api/{endpoint}"]


@pytest.fixture(scope="session")
def start_fake():
    started = []

    def start(ssl_context=None):
        started.append(Fake("127.0.0.1", ssl_context=ssl_context, threaded=True))
        started[-1].start()
        started[-1].reset()
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture(scope="session")
def shared_fake(start_fake):
    return start_fake()


@pytest.fixture
def fake(shared_fake):
    shared_fake.reset()
    return shared_fake


class WireHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.startswith(("/api/about", "/api/stats")) and self.server.answers_probe:
            self.reply(STATS)
            return
        self.server.seen.append((self.path, self.client_address))
        self.close_connection = True
        self.server.behave(self)

    do_POST = do_GET

    def reply(self, value):
        body = json.dumps(value).encode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
        self.close_connection = False

    def handle(self):
        with suppress(OSError):
            super().handle()


@pytest.fixture
def wire():
    """Starts a keep-alive server whose every byte `behave(handler)` chooses."""
    started = []

    def start(behave, answers_probe=True):
        class Server(socketserver.ThreadingTCPServer):
            daemon_threads = True
            request_queue_size = 64

        server = Server(("127.0.0.1", 0), WireHandler)
        server.behave, server.answers_probe, server.seen = behave, answers_probe, []
        server.url = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        started.append(server)
        return server

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def reserve_port():
    """A loopback port that is ours while the block lasts, and on which nothing listens."""

    @contextmanager
    def reserve():
        with socket.socket() as holder:
            holder.bind(("127.0.0.1", 0))
            yield holder.getsockname()[1]

    return reserve


@pytest.fixture
def dead_address(reserve_port):
    with reserve_port() as port:
        yield f"127.0.0.1:{port}"
