"""Sends several writes at the same moment."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from docs_search_contract.library import word
from docs_search_contract.reply import Reply

WRITERS = 4


def race(write: Callable[[str], Reply]) -> dict[str, Reply]:
    """Gives each writer a text of its own, and returns the replies by text."""
    start = Barrier(WRITERS)

    def writer(text: str) -> Reply:
        start.wait()
        return write(text)

    texts = [word() for _ in range(WRITERS)]
    with ThreadPoolExecutor(WRITERS) as pool:
        return dict(zip(texts, pool.map(writer, texts), strict=True))


def sole_winner(replies: dict[str, Reply]) -> str:
    """The text of the one write that succeeded. The others must fail."""
    winner = next((text for text, reply in replies.items() if reply.succeeded), None)
    for text, reply in replies.items():
        if text != winner:
            reply.expect(not reply.succeeded, f"only one of {WRITERS} writes at once to succeed")
            reply.expect(winner, f"one of {WRITERS} writes at once to succeed")
            reply.failed()
    return str(winner)
