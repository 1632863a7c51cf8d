"""One client's connection: waitress's, fitted to the contract and to clients that misbehave.

Waitress has no settings for these, so this subclasses its internals. The dependency is pinned to
one minor version, and tests cover each change.
"""

import re
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast
from wsgiref.types import WSGIEnvironment

import orjson
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser, ParsingError
from waitress.task import ErrorTask, WSGITask
from waitress.utilities import Error, InternalServerError, RequestEntityTooLarge

from ..errors import DocsSearchError, internal, storage_failure
from ..models import too_large
from .context import JSON
from .failures import body_for
from .peers import PEER_USER, user_behind

# A larger body is stored only for a caller who gets in.
SMALL_BODY_BYTES = 64 * 1024
# A stopping server does not wait for a request whose sender has been silent this long.
_PAUSE_SECONDS = 2
# A longer reply is not copied just to join it to its head.
_JOINED_REPLY_BYTES = 64 * 1024
_MAX_UNREAD_REPLY_BYTES = 1024 * 1024

# Tells from a request's head alone whether the application will let its sender in.
Screening = Callable[[WSGIEnvironment], bool]


class _StorageFailure(Error):
    reason = "Storage Failure"

    def __init__(self, cause: OSError) -> None:
        self.known = storage_failure(cause)
        self.code = self.known.status
        super().__init__(self.known.detail)


class _Request(HTTPRequestParser):
    headers: dict[str, str]
    path = ""  # Until the request line has been understood.
    body_refused = False

    def __init__(self, adjustments: Adjustments, admits: Callable[["_Request"], bool]) -> None:
        super().__init__(adjustments)
        self._admits = admits

    def parse_header(self, header_plus: bytes) -> None:
        if not header_plus.isascii():  # Curl sends a query's UTF-8 as it is.
            line, newline, rest = header_plus.partition(b"\r\n")
            escaped = re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % ord(byte[0]), line)
            header_plus = escaped + newline + rest
        try:
            super().parse_header(header_plus)
        except ValueError as error:  # A malformed absolute address or a huge length raises it.
            raise ParsingError("the address or a header is malformed") from error
        if self.chunked or self.content_length > SMALL_BODY_BYTES:
            self._screen_large_body()

    def _screen_large_body(self) -> None:
        """Waitress stores a body before the application runs, which lets anyone fill the disk."""
        if not self._admits(self):
            # The application refuses it, as any other request, but at once and with no body.
            self.body_refused, self.expect_continue = True, False
            self.body_rcv, self.content_length = None, 0
            self.headers["CONTENT_LENGTH"] = "0"
        elif self.content_length >= self.adj.max_request_body_size:
            self.expect_continue = False

    def received(self, data: bytes) -> int:
        try:
            return super().received(data)
        except OSError as error:  # A large body goes to a temporary file.
            with suppress(OSError):
                self.close()
            self.body_rcv, self.error, self.completed = None, _StorageFailure(error), True
            return len(data)


class _Leftover(HTTPRequestParser):
    """Throws away what a client still sends after the last reply."""

    def received(self, data: bytes) -> int:
        return len(data)


class _Task(WSGITask):
    def get_environment(self) -> WSGIEnvironment:
        environ = super().get_environment()
        environ[PEER_USER] = cast(Connection, self.channel).peer_user
        return environ

    def execute(self) -> None:
        """Waitress answers only an `Exception`, and a panic in native code is none."""
        try:
            super().execute()
        except Exception:
            raise
        except BaseException as panic:
            raise RuntimeError("A request ended in a panic.") from panic

    def write(self, data: bytes) -> None:
        """Sends a whole small reply at once. Its head alone would wake the client for nothing."""
        is_whole = not self.wrote_header and len(data) == self.content_length and self.has_body
        if is_whole and len(data) <= _JOINED_REPLY_BYTES:
            self.channel.write_soon(self.build_response_header() + data)
            self.wrote_header, self.content_bytes_written = True, len(data)
        else:
            super().write(data)


class _JsonErrorTask(ErrorTask):
    def execute(self) -> None:
        request = cast(Any, self.request)
        error = request.error
        body = orjson.dumps(body_for(_known(error), request.path))
        self.status = f"{error.code} {error.reason}"
        self.response_headers = [("Content-Type", JSON)]
        self.set_close_on_finish()
        self.content_length = len(body)
        self.write(body)


def _known(error: Error) -> DocsSearchError:
    if isinstance(error, _StorageFailure):
        return error.known
    if isinstance(error, RequestEntityTooLarge):
        return too_large()
    if isinstance(error, InternalServerError):
        return internal()
    detail = f"The request is not valid HTTP, or is too long: {error.reason}."
    return DocsSearchError("bad_request", detail)


class Connection(HTTPChannel):
    task_class = _Task
    error_task_class = _JsonErrorTask
    server: Any  # The listener's, which has `screen`, `max_connections` and `loop`.
    _unread_input = False

    def __init__(self, server: Any, client: socket.socket, *arguments: Any, **named: Any) -> None:
        # At the limit, the connection that has waited longest for a request makes room.
        if len(server.active_channels) >= server.max_connections:
            waiting = [c for c in server.active_channels.values() if not c.requests]
            if waiting:
                HTTPChannel.handle_close(min(waiting, key=lambda each: each.last_activity))
        super().__init__(server, client, *arguments, **named)
        self.peer_user = user_behind(client)

    def parser_class(self, adjustments: Adjustments) -> _Request:  # type: ignore[override]
        return _Request(adjustments, self._admits)

    def _admits(self, request: _Request) -> bool:
        return bool(self.server.screen(_Task(self, cast(Any, request)).get_environment()))

    @property
    def busy(self) -> bool:
        """Whether a request is arriving, running or being answered."""
        arriving = self.request and time.time() - self.last_activity < _PAUSE_SECONDS
        return bool(self.requests or self.total_outbufs_len or arriving)

    def writable(self) -> bool:
        if self.will_close:
            # Timed out on a client that reads nothing, whose socket will never be writable.
            if self.total_outbufs_len and not self.requests:
                super().handle_close()
                return False
            return True
        if not (self.total_outbufs_len or self.close_when_flushed):
            return False
        # While another thread is sending, the loop would spin here, holding the interpreter's lock.
        if self.requests:
            if not self.outbuf_lock.acquire(blocking=False):
                return False
            self.outbuf_lock.release()
        return True

    def service(self) -> None:
        request = cast(_Request, self.requests[0])
        # A client that sends request after request, reading no reply, gets no more of them.
        backlog = self.total_outbufs_len > _MAX_UNREAD_REPLY_BYTES
        # Nor may a busy client keep a stopping server running.
        if request.error or request.body_refused or backlog or self.server.loop.stopping:
            self._unread_input = True
            request.headers["CONNECTION"] = "close"
        super().service()

    def handle_close(self) -> None:
        """Closing on a client that is still sending resets it, and it never reads the reply."""
        linger, self._unread_input = self._unread_input and self.will_close, False
        if linger and self.socket:
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                self.will_close, self.request = False, _Leftover(self.adj)
                return
        super().handle_close()
