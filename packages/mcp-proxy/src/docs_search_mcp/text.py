"""Fits other people's text into one line, or into a number of bytes."""

import json
import re
from collections.abc import Iterable

# Sizes are counted as JSON on the wire. The rest of 32 KB is for the JSON-RPC envelope.
RESULT_BYTES = 31_500

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
to_json = json.JSONEncoder(ensure_ascii=False).encode


def one_line(value: object, most: int = 1000) -> str:
    """Text that can neither start a new row of a result nor drive a terminal."""
    text = str(value)
    if len(text) > most:
        text = text[: most - 1] + "…"
    return text if text.isprintable() else _CONTROL.sub(" ", text)


def wire_size(value: object) -> int:
    return len(to_json(value).encode(errors="replace"))


def fit_text(text: str, room: int) -> str:
    """A start of `text` that takes at most `room` bytes, and not much less."""
    text = text[:room]
    while text and (size := wire_size(text)) > room:
        text = text[: len(text) * room // size]
    return text


def fit_rows(rows: Iterable[str], room: int) -> list[str]:
    """The first rows that take at most `room` bytes when joined by newlines."""
    kept = []
    for row in rows:
        room -= wire_size(row)
        if room < 0:
            break
        kept.append(row)
    return kept


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
