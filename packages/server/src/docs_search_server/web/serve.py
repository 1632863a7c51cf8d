"""The `docs-search-web` command."""

import gc
import io
import logging
import os
import signal
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NoReturn

from .. import memory
from ..errors import DocsSearchError
from ..library.library import Library
from ..models import Scope
from ..terminal import complain, exit_code, progress_reporter, use_utf8
from . import banner, binding
from .access_log import AccessLog
from .app import admits_large_body, create_app
from .listener import Listener
from .options import Options, parse
from .seats import Seat
from .supervisor import Parent, Supervisor

log = logging.getLogger(__name__)

# Once its parent is gone, a process has this long to finish a running write.
_ORPHAN_SECONDS = 2


def main(argv: list[str] | None = None) -> int:
    use_utf8()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("docs_search_server.meaning").setLevel(logging.INFO)  # Its progress.
    try:
        _serve(parse(argv))
    except DocsSearchError as error:
        complain("docs-search-web", error.detail)
        return exit_code(error)
    return 0


def _serve(options: Options) -> None:
    memory.share_pools()
    memory.keep_for_reuse()
    # The collector would otherwise visit all that was imported, and copy it into each worker.
    gc.freeze()
    listening = binding.listen(options.host, options.port)
    url = binding.local_url(options.host, listening)
    seats = Seat.table(options.workers)
    work = partial(_work, options, listening, url)
    if options.workers == 1:
        work(seats[0], None)
    else:
        Supervisor(listening, work).run(seats, partial(banner.announce, options, url))


def _work(
    options: Options, listening: socket.socket, url: str, seat: Seat, parent: Parent | None
) -> NoReturn:
    """One worker's whole life. With no `parent`, it is the server's only process."""
    progress = progress_reporter(always=True)
    library = Library(
        options.library,
        watch=True,
        progress=progress,
        read_only=options.read_only,
        meaning=options.meaning,
    )
    access_log = None if options.attached else AccessLog()
    app = create_app(library, options, access_log, seat)
    listener = Listener(app, listening, partial(admits_large_body, app), seat)
    _stop_on_signals(listener)
    if parent:
        parent.wait_for_the_others()
        _in_background(_stop_at_end_of, parent.link.fileno(), listener)
    else:
        banner.announce(options, url)
    if options.attached:
        _in_background(_stop_at_end_of, sys.stdin.fileno(), listener)
    # Only one worker speaks for the server, and only once.
    if seat.number == 0 and not (parent and parent.replaces_a_worker):
        _in_background(lambda: log.warning("%s", _index(library)))
        if options.browser and _has_screen():
            _in_background(webbrowser.open, url)
    else:
        _in_background(_index, library)
    listener.run()
    if access_log:
        access_log.close()
    # Indexing may still be running. It is safe to cut short, and the index lock ends with us.
    os._exit(0)


def _stop_on_signals(listener: Listener) -> None:
    def stop(*_: object) -> None:
        listener.stop()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Another Ctrl-C does not wait.

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)


def _stop_at_end_of(descriptor: int, listener: Listener) -> None:
    """The parent holds the other end, which the system closes however the parent ends."""
    with suppress(OSError):
        while os.read(descriptor, io.DEFAULT_BUFFER_SIZE):
            pass
    listener.stop()
    time.sleep(_ORPHAN_SECONDS)
    os._exit(0)


def _index(library: Library) -> str:
    """Brings the index up to date, and says how that went."""
    started = time.monotonic()
    try:
        stats = library.stats(Scope())
    except DocsSearchError as error:
        return f"Indexing failed. {error.detail}"
    skipped = f", {count:,} skipped (see the page)" if (count := stats["skipped_count"]) else ""
    return f"Ready: {stats['count']:,} documents{skipped}, {time.monotonic() - started:.1f} s"


def _has_screen() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _in_background(job: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=job, args=arguments, daemon=True).start()
