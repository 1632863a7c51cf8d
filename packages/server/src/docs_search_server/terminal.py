"""What both commands need of a terminal: UTF-8, harmless text, colour and progress."""

import io
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from .errors import DocsSearchError

# Controls that a terminal obeys, and the two marks that reverse what follows them.
_ACTIVE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202d\u202e]")
_COLOURS = {"bold": "1", "dim": "2", "path": "35", "match": "1;31", "added": "32", "removed": "31"}


def use_utf8() -> None:
    """Writes UTF-8 in any locale, with line ends as they are. Call it first: it may restart."""
    # File names and arguments are decoded with this, and only a new start of Python can change it.
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")


def inert(text: str) -> str:
    """One line that cannot drive a terminal. The escapes are also valid inside a JSON string."""
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def complain(program: str, *lines: str) -> None:
    print(f"{program}: " + "\n  ".join(map(inert, lines)), file=sys.stderr, flush=True)


def exit_code(error: DocsSearchError) -> int:
    """2 when the command line itself is wrong, as argparse has it."""
    return 2 if error.code in ("bad_parameter", "empty_query") else 1


class Screen:
    """How standard output is shown."""

    def __init__(self) -> None:
        self.is_terminal = sys.stdout.isatty()
        # Windows' old console prints colour codes as they are.
        able = sys.platform != "win32" or "WT_SESSION" in os.environ
        declined = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._coloured = self.is_terminal and able and not declined

    def paint(self, colour: str, text: str) -> str:
        """Makes the text inert, and colours it on a terminal. The colour "" is none."""
        if self._coloured and colour and text:
            return f"\x1b[{_COLOURS[colour]}m{inert(text)}\x1b[0m"
        return inert(text)

    def paint_lines(self, colour: str, text: str) -> str:
        """The same, but line breaks stay."""
        return "\n".join(self.paint(colour, line) for line in text.split("\n"))


def progress_reporter(*, always: bool) -> Callable[[int, int], None] | None:
    """One line that updates on a terminal. Elsewhere, a line a second if `always`."""
    on_terminal = sys.stderr.isatty()
    next_line = 0.0

    def report(done: int, total: int) -> None:
        nonlocal next_line
        text = f"Indexing {done:,} of {total:,} files"
        if on_terminal:
            text = f"\r{text}" if done < total else f"\r{' ' * len(text)}\r"
        elif time.monotonic() >= next_line:
            next_line, text = time.monotonic() + 1, f"{text}\n"
        else:
            return
        with suppress(OSError):  # a closed log must not stop the indexing
            print(text, end="", file=sys.stderr, flush=True)

    return report if on_terminal or always else None
