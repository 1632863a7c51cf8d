"""Shows indexing progress on standard error, for the server and the command line."""

import sys
import time
from collections.abc import Callable


def progress_reporter(*, always: bool) -> Callable[[int, int], None] | None:
    """One line that updates on a terminal. Elsewhere, a line a second if `always`."""
    on_terminal = sys.stderr.isatty()
    next_line = 0.0

    def report(done: int, total: int) -> None:
        nonlocal next_line
        text = f"Indexing {done:,} of {total:,} files"
        if on_terminal:
            sys.stderr.write(f"\r{text}" if done < total else f"\r{' ' * len(text)}\r")
            sys.stderr.flush()
        elif time.monotonic() >= next_line:
            next_line = time.monotonic() + 1
            sys.stderr.write(f"{text}\n")

    return report if on_terminal or always else None
