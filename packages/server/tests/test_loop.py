"""A worker's loop answers searches itself, and a slow one holds nothing up."""

import threading
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
from flask import Flask, request
from waitress import wasyncore

from docs_search_server.web import binding, listener, loop
from docs_search_server.web.seats import Seat


class Panic(BaseException):
    """As a Rust library raises it."""


class Worker:
    """A search for `slow` lasts until `go_on` is set."""

    def __init__(self, stack):
        self.started, self.threads = [], set()
        self.is_held, self.go_on, self._stack = threading.Event(), threading.Event(), stack
        app = Flask(__name__)
        app.get("/api/search")(self._search)
        app.get("/other", endpoint="other")(lambda: "")
        listening = binding.listen("127.0.0.1", 0)
        self._address = listening.getsockname()
        self.listener = listener.Listener(app, listening, lambda _: True, Seat.table(1)[0])
        self.running = threading.Thread(target=self.listener.run)
        self.running.start()
        stack.callback(self._end)

    def _end(self):
        self.go_on.set()
        self.listener.stop()
        for thread in threading.enumerate():
            if thread is self.running or thread.name == "loop":
                thread.join()
        wasyncore.close_all(self.listener._server.sockets)

    def _search(self):
        self.started.append(request.args["q"])
        self.threads.add(threading.current_thread().name)
        if request.args["q"] == "slow":
            self.is_held.set()
            self.go_on.wait(60)
        if request.args["q"] == "panic":
            raise Panic
        return ""

    def send(self, route, client=None):
        new = closing(HTTPConnection(*self._address, timeout=30))
        client = client or self._stack.enter_context(new)
        client.request("GET", route)
        return client

    def hold(self):
        client = self.send("/api/search?q=slow")
        assert self.is_held.wait(30)
        return client


def status(client):
    response = client.getresponse()
    response.read()
    return response.status


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_searches_run_one_at_a_time_in_the_loop(stack, monkeypatch):
    monkeypatch.setattr(loop, "_PATIENCE_SECONDS", 1)
    worker = Worker(stack)
    clients = [worker.send("/other") for _ in "abc"]
    assert list(map(status, clients)) == [200] * 3
    slow = worker.hold()
    for query, client in zip("abc", clients, strict=True):
        worker.send(f"/api/search?q={query}", client)
    worker.go_on.set()
    assert list(map(status, [slow, *clients])) == [200] * 4
    assert (worker.started, worker.threads) == (["slow", "a", "b", "c"], {"loop"})


def test_a_slow_search_holds_up_no_other_request(stack):
    worker = Worker(stack)
    slow = worker.hold()
    assert status(worker.send("/api/search?q=a")) == status(worker.send("/other")) == 200
    worker.go_on.set()
    assert status(slow) == status(worker.send("/api/search?q=b")) == 200


def test_a_coarse_clock_does_not_delay_the_stand_in(stack, monkeypatch):
    # On Windows the clock moves in steps, so it may show less than the time that was slept.
    clock = SimpleNamespace(sleep=time.sleep, monotonic=lambda: 0)
    monkeypatch.setattr(loop, "time", clock)
    monkeypatch.setattr(loop, "_IDLE_SECONDS", 60)
    worker = Worker(stack)
    worker.hold()
    time.sleep(0.2)
    clock.monotonic = lambda: 1
    assert status(worker.send("/other")) == 200


def test_a_panic_is_answered_as_a_failure(stack):
    worker = Worker(stack)
    assert status(worker.send("/api/search?q=panic")) == 500
    assert status(worker.send("/api/search?q=a")) == 200


def test_a_stop_waits_for_a_slow_search(stack):
    worker = Worker(stack)
    slow = worker.hold()
    worker.listener.stop()
    worker.running.join(0.2)
    assert worker.running.is_alive()
    worker.go_on.set()
    assert status(slow) == 200


def test_a_stop_does_not_wait_for_ever(stack, monkeypatch):
    monkeypatch.setattr(listener, "DRAIN_SECONDS", 0.1)
    worker = Worker(stack)
    worker.hold()
    worker.listener.stop()
    worker.running.join(30)
    assert not worker.running.is_alive()
