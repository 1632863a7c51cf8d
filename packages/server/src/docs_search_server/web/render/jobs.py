"""Runs rendering and diffs in a child process, under a time limit.

Some texts make a parser or a highlighter run for hours, and a thread cannot be stopped. A child
can, and it takes no turns from searches. It starts when the page is first used, and ends with
the server.
"""

import subprocess
import sys
import threading
from contextlib import suppress

import orjson

SECONDS = 5
# -P keeps the current folder, which may be the library, off the import path.
_COMMAND = [sys.executable, "-P", "-m", f"{__package__}.worker"]


class Jobs:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def run(self, job: str, *arguments: object) -> object:
        """None if the job was too much, or had to wait too long behind others."""
        if not self._turn.acquire(timeout=SECONDS + 1):
            return None
        try:
            return self._ask(orjson.dumps([job, arguments], option=orjson.OPT_APPEND_NEWLINE))
        finally:
            self._turn.release()

    def warm_up(self) -> None:
        """Lets the child load its libraries before anyone waits for it."""
        if self._turn.acquire(blocking=False):
            try:
                self._running_child()
            finally:
                self._turn.release()

    def _running_child(self) -> subprocess.Popen[bytes]:
        if not self._child or self._child.poll() is not None:
            self._child = subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return self._child

    def _ask(self, question: bytes) -> object:
        child = self._running_child()
        assert child.stdin and child.stdout
        with suppress(OSError, orjson.JSONDecodeError):
            child.stdin.write(question)
            child.stdin.flush()
            return orjson.loads(child.stdout.readline())
        with suppress(OSError), child:  # closes its pipes, and waits
            child.kill()
        return None
