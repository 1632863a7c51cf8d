"""Runs the application under waitress, fitted to the contract.

Waitress has no settings for these, so this subclasses its internals. The dependency is pinned to
one minor version, and tests cover each change.
"""

import logging
import re
import socket
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, cast

import orjson
from flask import Flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser, ParsingError
from waitress.server import create_server
from waitress.task import ErrorTask

from ..errors import DocsSearchError
from ..library.edits import too_large
from ..models import MAX_NOTE_BYTES
from .context import JSON

# select() on Windows takes 512 sockets.
MAX_CONNECTIONS = 500 if sys.platform == "win32" else 1000
THREADS = 16
_DRAIN_SECONDS = 30


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        if not header_plus.isascii():  # curl sends a query's UTF-8 as it is
            line, newline, rest = header_plus.partition(b"\r\n")
            escaped = re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % ord(byte[0]), line)
            header_plus = escaped + newline + rest
        try:
            super().parse_header(header_plus)
        except ValueError as error:  # from a malformed absolute address or a huge length
            raise ParsingError("the address or a header is malformed") from error


class _JsonErrorTask(ErrorTask):
    def execute(self) -> None:
        error = cast(Any, self.request).error
        detail = f"The request is not valid HTTP, or is too long: {error.reason}."
        known = too_large() if error.code == 413 else DocsSearchError("bad_request", detail)
        body = orjson.dumps(known.reply())
        self.status = f"{error.code} {error.reason}"
        self.response_headers = [("Content-Type", JSON)]
        self.set_close_on_finish()
        self.content_length = len(body)
        self.write(body)


class _Channel(HTTPChannel):
    parser_class = _Parser
    error_task_class = _JsonErrorTask

    def __init__(self, server: Any, *arguments: Any, **named: Any) -> None:
        # At the limit, the connection that has waited longest for a request makes room.
        if len(server.active_channels) >= MAX_CONNECTIONS:
            waiting = [c for c in server.active_channels.values() if not c.requests]
            if waiting:
                min(waiting, key=lambda channel: channel.last_activity).handle_close()
        super().__init__(server, *arguments, **named)

    def writable(self) -> bool:
        # While a worker is sending, the loop would spin here, holding the interpreter's lock.
        if self.requests and not self.will_close:
            if not self.outbuf_lock.acquire(blocking=False):
                return False
            self.outbuf_lock.release()
        return bool(super().writable())


class Listener:
    def __init__(self, app: Flask, host: str, port: int) -> None:
        _raise_open_file_limit()
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a busy server is no news
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._sockets: dict[int, Any] = {}
        self._server: Any = create_server(
            app,
            map=self._sockets,
            sockets=[socket.create_server((host, port), family=family)],
            ident="docs-search",
            threads=THREADS,
            connection_limit=MAX_CONNECTIONS + 10,
            asyncore_use_poll=True,
            recv_bytes=256 * 1024,
            max_request_header_size=128 * 1024,
            # With room for chunk framing; the library enforces the exact limit.
            max_request_body_size=MAX_NOTE_BYTES + 512 * 1024,
            # A reply never waits for a slow reader: past 1 MB it spills to a temporary file.
            outbuf_high_watermark=2**31,
        )
        self._server.channel_class = _Channel
        self._stopping = threading.Event()
        self.port = int(self._server.effective_port)

    def stop(self) -> None:
        """Safe in a signal handler or any thread."""
        self._stopping.set()
        self._server.pull_trigger()

    def run(self) -> None:
        """Serves until `stop`, and then until running requests have their replies."""
        self._loop(self._stopping.is_set, 1)
        wasyncore.dispatcher.close(self._server)
        deadline = time.monotonic() + _DRAIN_SECONDS
        self._loop(lambda: not self._busy() or time.monotonic() > deadline, 0.05)

    def _busy(self) -> bool:
        return any(
            channel.requests
            or channel.total_outbufs_len
            or (channel.request and time.time() - channel.last_activity < 2)
            for channel in self._server.active_channels.values()
        )

    def _loop(self, done: Callable[[], bool], timeout: float) -> None:
        while not done():
            wasyncore.loop(timeout, use_poll=True, map=self._sockets, count=1)


def _raise_open_file_limit() -> None:
    """The usual 1,024 (256 on macOS) is less than the connections and their spilled bodies."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4096 if hard == resource.RLIM_INFINITY else min(4096, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
