"""The process that renders and compares: a JSON line in, a JSON line out, until input ends."""

import faulthandler
import signal
import sys
from collections.abc import Callable

import orjson

from . import diff, markup
from .jobs import SECONDS

_JOBS: dict[str, Callable[..., object]] = {"render": markup.render, "compare": diff.compare}
_MAX_MEMORY = 2**30


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C is meant for the server
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, hard))
    for line in sys.stdin.buffer:
        # This watchdog needs no interpreter lock, so it also ends a runaway regular expression.
        faulthandler.dump_traceback_later(SECONDS, exit=True)
        job, arguments = orjson.loads(line)
        result = _JOBS[job](*arguments)
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.buffer.write(orjson.dumps(result, option=orjson.OPT_APPEND_NEWLINE))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
