"""Frames messages: one line of UTF-8 JSON each, or a batch of them."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from ..text import to_json
from .messages import INVALID_REQUEST, PARSE_ERROR, Message, RpcError
from .session import Respond, Session

# The largest note is 10 MiB, and JSON can spend six bytes on one.
MAX_LINE_BYTES = 64 * 2**20


def serve(session: Session, source: BinaryIO, sink: BinaryIO) -> None:
    """Answers messages until the input ends and every pending reply is sent."""
    writing = threading.Lock()

    def send(reply: Message | list[Message] | None) -> None:
        if reply:
            line = (to_json(reply) + "\n").encode(errors="replace")
            # A client that has gone closes our input too, and that ends the loop.
            with writing, suppress(OSError):
                sink.write(line)
                sink.flush()

    while line := source.readline(MAX_LINE_BYTES):
        if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = source.readline(2**20)
            send(RpcError(INVALID_REQUEST, f"A message is over {MAX_LINE_BYTES >> 20} MiB").reply())
        elif not line.isspace():
            try:
                message = json.loads(line.decode("utf-8-sig"))
            except (ValueError, RecursionError):
                send(RpcError(PARSE_ERROR, "A line is not valid UTF-8 JSON").reply())
                continue
            if message and isinstance(message, list):
                respond = _gather(len(message), send)
                for member in message:
                    session.handle(member, respond)
            else:
                session.handle(message, send)
    session.drain()


def _gather(count: int, send: Callable[[list[Message]], None]) -> Respond:
    """Sends a batch's replies together, once each of its members is settled."""
    replies: list[Message | None] = []
    lock = threading.Lock()

    def respond(reply: Message | None) -> None:
        with lock:
            replies.append(reply)
            if len(replies) == count:
                send([reply for reply in replies if reply])

    return respond
