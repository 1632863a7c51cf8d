"""Several workers act as one server."""

import json
import os
import re
import signal
import sys
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from docs_search_server.web import options
from docs_search_server.web.listener import MAX_CONNECTIONS, THREADS
from docs_search_server.web.seats import Seat
from harness import Server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
AUTH = {"Authorization": "Bearer hunter2"}


def start(folder):
    return Server(folder / "docs", folder / "home", "--workers", "2", "--token", "hunter2")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with start(tmp_path_factory.mktemp("workers")) as server:
        yield server


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def status_of(pid):
    """A process's state and parent, or nothing once it has ended."""
    with suppress(OSError):
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
        return None if state == "Z" else (state, int(parent))
    return None


def workers_of(server):
    pids = map(int, filter(str.isdigit, os.listdir("/proc")))
    return [pid for pid in pids if (status := status_of(pid)) and status[1] == server.process.pid]


def ask(client, method, route, body=None, headers=AUTH):
    client.request(method, route, body, headers)
    with client.getresponse() as reply:
        reply.text = reply.read().decode()
        return reply


def connect(server):
    return closing(HTTPConnection(urlsplit(server.url).netloc, timeout=60))


@contextmanager
def one_connection_to_each(server):
    """While the other worker is stopped, a new connection can go to only one."""
    with ExitStack() as stack:
        clients = []
        for other in workers_of(server):
            os.kill(other, signal.SIGSTOP)
            try:
                eventually(lambda other=other: status_of(other)[0] == "T")
                clients.append(stack.enter_context(connect(server)))
                assert ask(clients[-1], "GET", "/healthz").status == 200
            finally:
                os.kill(other, signal.SIGCONT)
        yield clients


def counted(client, route):
    text = ask(client, "GET", "/metrics").text
    return float(re.search(rf'_count{{route="{route}",status="200"}} (.+)', text)[1])


def test_a_write_is_seen_by_the_next_request_on_the_other_worker(server):
    with one_connection_to_each(server) as clients:
        for number in range(6):
            writer, reader = clients if number % 2 else reversed(clients)
            route = "/api/upload?filename=a.md&if_exists=overwrite"
            assert ask(writer, "POST", route, f"zebra{number}").status == 200
            assert json.loads(ask(reader, "GET", f"/api/search?q=zebra{number}").text)["total"] == 1


def test_a_sign_in_and_its_end_hold_on_the_other_worker(server):
    with one_connection_to_each(server) as (one, other):
        reply = ask(one, "POST", "/sign-in", '{"secret": "hunter2"}', {})
        cookie = {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}
        assert ask(other, "GET", "/api/stats", headers=cookie).status == 200
        ask(other, "POST", "/sign-out", headers=cookie)
        assert ask(one, "GET", "/api/stats", headers=cookie).status == 401


def test_the_metrics_and_the_log_are_those_of_both(server):
    with one_connection_to_each(server) as clients:
        for client in clients * 5:
            ask(client, "GET", "/api/list")
        assert [counted(client, "/api/list") for client in clients] == [10, 10]
        metrics = ask(clients[0], "GET", "/metrics").text
    assert 'bucket{le="+Inf",route="/api/list",status="200"} 10.0' in metrics
    assert len(re.findall("^process_resident_memory_bytes ", metrics, re.M)) == 1
    eventually(lambda: server.output().count("token GET /api/list 200") == 10)
    eventually(lambda: "Ready" in server.output())
    assert server.output().count("Listening") == server.output().count("Ready") == 1


def test_a_burst_of_connections_is_spread_evenly(server):
    def sockets():
        """Each by its worker and its inode."""
        found = set()
        for pid in workers_of(server):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(FileNotFoundError):
                    found.add((pid, os.readlink(descriptor)))
        return {(pid, name) for pid, name in found if name.startswith("socket:")}

    def spreads_evenly():
        before = sockets()
        with ExitStack() as stack:
            clients = [stack.enter_context(connect(server)) for _ in range(100)]
            for client in clients:
                client.connect()
            for client in clients:
                ask(client, "GET", "/healthz")
            taken = Counter(pid for pid, _ in sockets() - before)
        return len(taken) == 2 and min(taken.values()) >= 49

    # On a loaded machine a worker may miss its turn. Left to chance, five bursts are never even.
    eventually(lambda: all(spreads_evenly() for _ in range(5)))


def test_a_dead_worker_is_replaced_and_none_outlives_the_parent(tmp_path):
    with start(tmp_path) as server:
        with one_connection_to_each(server) as clients:
            for client in clients:
                ask(client, "GET", "/api/list")
        first = workers_of(server)
        for pid in first:
            os.kill(pid, signal.SIGKILL)
        eventually(lambda: len(set(workers_of(server)) - set(first)) == 2)
        with connect(server) as client:
            ask(client, "GET", "/api/list")
            assert counted(client, "/api/list") == 3
        assert server.output().count("ended with signal 9") == 2
        second = workers_of(server)
        server.process.kill()
        eventually(lambda: not any(map(status_of, second)))


def test_a_start_that_fails_in_the_workers_is_reported_once(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/.docs-search").touch()
    with pytest.raises(RuntimeError) as failure:
        start(tmp_path)
    assert str(failure.value).count("Storage failed") == 1 and "Traceback" not in str(failure.value)


@pytest.mark.parametrize("count", [1, 3, 4])
def test_the_workers_shares_add_up_to_the_limits(count):
    for limit in (THREADS, MAX_CONNECTIONS):
        assert sum(seat.share_of(limit) for seat in Seat.table(count)) == limit


@pytest.mark.parametrize(("cores", "workers"), [(1, 1), (2, 2), (64, 4)])
def test_the_default_follows_the_cores(tmp_path, monkeypatch, cores, workers):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores))
    assert options.parse([str(tmp_path), "--no-auth"]).workers == workers
