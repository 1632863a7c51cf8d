"""The `docs-search-mcp` command. Failures rise to here, which prints them and picks the status."""

import sys
from collections.abc import Sequence

from .deadline import Watchdog
from .errors import Failure, UsageError
from .protocol.session import Session
from .protocol.stdio import serve
from .servers import connect
from .settings import Settings, read_settings
from .tools.toolbox import Toolbox


def main(argv: Sequence[str] | None = None) -> int:
    try:
        _run(read_settings(argv))
    except Failure as failure:
        print(f"docs-search-mcp: {failure}", file=sys.stderr)
        return 2 if isinstance(failure, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    return 0


def _run(settings: Settings) -> None:
    if settings.ignored_folder:
        print("docs-search-mcp: a URL is set, so the folder is not used.", file=sys.stderr)
    watchdog = Watchdog(settings.timeout)
    # Bytes, so that neither the locale nor Windows' line ends can change what is sent.
    output = open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115
    if settings.check:
        from .check import diagnose  # Slow to import.

        for label, finding in diagnose(settings, watchdog):
            output.write(f"{label + ':':<11}{finding}\n".encode(errors="replace"))
            output.flush()
        return
    with connect(settings, watchdog) as server:
        serve(Session(Toolbox(server, settings.workspace), watchdog), sys.stdin.buffer, output)
