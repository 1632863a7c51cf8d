"""Runs the application under waitress in one worker, up to its last reply."""

import socket
import sys
import time
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.adjustments import Adjustments
from waitress.server import TcpWSGIServer

from ..models import MAX_NOTE_BYTES
from .connection import Connection, Screening
from .loop import Loop
from .seats import Seat
from .threads import Threads

# These two are for the whole server, and each worker has its share.
THREADS = 16
MAX_CONNECTIONS = 500 if sys.platform == "win32" else 1000  # There select() takes 512 sockets.

MAX_HEADER_BYTES = 128 * 1024
# With room for chunk framing or an MCP message's JSON. The library enforces the exact limit.
MAX_BODY_BYTES = MAX_NOTE_BYTES + 512 * 1024
IDLE_SECONDS = 120
DRAIN_SECONDS = 30

# With fewer, a few slow requests would hold up all of a worker's connections.
_MIN_THREADS = 4
# Waitress counts its own sockets, and must still accept when an idle connection can make room.
_SPARE_CONNECTIONS = 10
# The usual 1,024 (256 on macOS) is less than the connections and their spilled bodies.
_OPEN_FILES = 4096
# These nearly always take a few milliseconds, and wait for nothing.
_QUICK_PATHS = ("/api/search", "/api/show")
# How long a new connection is left for a worker that has fewer: so many pauses of this length.
_COURTESY_PAUSES, _COURTESY_SECONDS = 100, 0.0002


class _Server(TcpWSGIServer):
    channel_class = Connection
    active_channels: dict[int, Connection]  # type: ignore[assignment]

    def __init__(self, app: Flask, listening: socket.socket, screen: Screening, seat: Seat) -> None:
        self.screen, self.seat = screen, seat
        self.max_connections = seat.share_of(MAX_CONNECTIONS)
        self.sockets: dict[int, Any] = {}
        self._pauses = 0
        self._threads = Threads(max(seat.share_of(THREADS), _MIN_THREADS))
        self.loop = Loop(self._poll, self._threads)
        # A thread of its own, since every other one may be waiting for the first index.
        self._health_thread = Threads(1)
        adjustments = Adjustments(
            sockets=[listening],
            ident="docs-search",
            threads=0,  # `add_task` uses ours.
            connection_limit=self.max_connections + _SPARE_CONNECTIONS,
            channel_timeout=IDLE_SECONDS,
            cleanup_interval=IDLE_SECONDS // 4,
            log_socket_errors=False,
            # Every read allocates this much, and malloc asks the system anew for 128 KB or more.
            recv_bytes=64 * 1024,
            # Nothing here reads a proxy's headers, so none need be removed.
            clear_untrusted_proxy_headers=False,
            max_request_header_size=MAX_HEADER_BYTES,
            max_request_body_size=MAX_BODY_BYTES,
            # A reply never waits for a slow reader: past 1 MB it spills to a temporary file.
            outbuf_high_watermark=2**31,
        )
        super().__init__(app, self.sockets, _sock=listening, adj=adjustments, bind_socket=False)

    def add_task(self, task: Any) -> None:
        path = task.requests[0].path
        if path == "/healthz":
            self._health_thread.add_task(task)
        elif path in _QUICK_PATHS:
            self.loop.add_task(task)
        else:
            self._threads.add_task(task)

    def handle_accept(self) -> None:
        """Every worker hears of a new connection, and the one with the fewest takes it.

        Left to the system, one worker would take a whole burst, and keep it for good.
        The others wait only briefly, in case that one is stuck.
        """
        if self.seat.has_fewest_connections() or self._pauses >= _COURTESY_PAUSES:
            self._pauses = 0
            super().handle_accept()
        else:
            self._pauses += 1
            time.sleep(_COURTESY_SECONDS)

    def accept_the_queue(self) -> None:
        """These clients have connected, and may have sent a write. Closing would reset them."""
        for _ in range(MAX_CONNECTIONS):
            before = len(self.sockets)
            super().handle_accept()
            if len(self.sockets) == before:
                return

    def _poll(self, seconds: float) -> None:
        wasyncore.loop(seconds, use_poll=True, map=self.sockets, count=1)
        self.seat.report_connections(len(self.active_channels))


class Listener:
    def __init__(self, app: Flask, listening: socket.socket, screen: Screening, seat: Seat) -> None:
        _raise_open_file_limit()
        self._server = _Server(app, listening, screen, seat)
        seat.take()

    def stop(self) -> None:
        """Safe in a signal handler or any thread."""
        self._server.loop.stopping = True
        self._server.pull_trigger()

    def run(self) -> None:
        """Serves until `stop`, and then until running requests have their replies."""
        server = self._server
        server.loop.run()
        server.seat.leave()
        server.accept_the_queue()
        # The server's own `close` would also close the trigger, which the replies still need.
        wasyncore.dispatcher.close(server)
        deadline = time.monotonic() + DRAIN_SECONDS
        while time.monotonic() < deadline:
            server.loop.stand_in()
            if not any(each.busy for each in server.active_channels.values()):
                break


def _raise_open_file_limit() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
