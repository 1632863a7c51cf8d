"""Runs several workers on one listening socket, and keeps them running. Not for Windows.

The supervisor serves nothing and starts no thread, so it is always safe to fork. A pair of sockets
joins it to each worker. The worker reports its start there, is told when the whole server is up,
and reads the end of the file when the supervisor is gone, however it went.
"""

import json
import logging
import os
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, NoReturn

from ..errors import DocsSearchError
from .listener import DRAIN_SECONDS
from .seats import Seat

log = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# A worker sends this line, or else its error as a line of JSON. The supervisor answers with it.
_STARTED = b"\n"
# A worker that has not ended this long after its drain is stuck, and is killed.
_GRACE_SECONDS = 5
# So that a worker which dies at every start does not take a whole core.
_RESTART_PAUSE_SECONDS = 0.5


class Parent(NamedTuple):
    """A worker's end of its link to the supervisor."""

    link: socket.socket
    replaces_a_worker: bool  # Whether this worker was started because another had ended.

    def wait_for_the_others(self) -> None:
        """Reports that this worker has started, and returns when all have."""
        with suppress(OSError):
            self.link.sendall(_STARTED)
            self.link.recv(len(_STARTED))


class _Worker(NamedTuple):
    seat: Seat
    link: socket.socket

    def wait_until_started(self) -> None:
        with self.link.makefile("rb") as stream:
            report = stream.readline()
        if not report:
            raise DocsSearchError("internal", "A worker ended as it started.")
        if report != _STARTED:
            code, detail = json.loads(report)
            raise DocsSearchError(code, detail)

    def release(self) -> None:
        with suppress(OSError):
            self.link.sendall(_STARTED)


class _Ended(NamedTuple):
    seat: Seat
    exit_code: int  # For a worker that a signal ended, the signal's number negated.


class Supervisor:
    def __init__(self, listening: socket.socket, work: Callable[[Seat, Parent], NoReturn]) -> None:
        self._listening, self._work = listening, work
        self._workers: dict[int, _Worker] = {}
        self._stopping = False

    def run(self, seats: list[Seat], announce: Callable[[], None]) -> None:
        """Returns once the server has been stopped and its last worker has ended."""
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: self._stop())
        try:
            self._start(seats, announce, as_replacements=False)
            while not self._stopping:
                self._replace(*self._reap())
        finally:
            self._stop()
            while self._workers:
                self._reap()

    def _start(
        self, seats: list[Seat], announce: Callable[[], None], *, as_replacements: bool
    ) -> None:
        # With the signals held, a stop comes either before all of these workers or after them.
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        try:
            if self._stopping:
                return
            workers = [self._fork(seat, as_replacements) for seat in seats]
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        try:
            for worker in workers:
                worker.wait_until_started()
        except DocsSearchError:
            if not self._stopping:
                raise
        else:
            announce()
        finally:
            for worker in workers:
                worker.release()

    def _replace(self, seat: Seat, exit_code: int) -> None:
        if self._stopping:
            return
        cause = f"signal {-exit_code}" if exit_code < 0 else f"exit code {exit_code}"
        log.error("Worker %d ended with %s. Starting another.", seat.number + 1, cause)
        time.sleep(_RESTART_PAUSE_SECONDS)
        try:
            self._start([seat], lambda: None, as_replacements=True)
        except DocsSearchError as error:
            log.error("%s", error.detail)  # It has exited, and is replaced in its turn.

    def _fork(self, seat: Seat, is_replacement: bool) -> _Worker:
        ours, theirs = socket.socketpair()
        with theirs:
            pid = os.fork()
            if pid == 0:
                ours.close()
                self._become_worker(seat, Parent(theirs, is_replacement))
        worker = self._workers[pid] = _Worker(seat, ours)
        return worker

    def _become_worker(self, seat: Seat, parent: Parent) -> NoReturn:
        try:
            # Held open here, these would hide the supervisor's end from the other workers.
            for other in self._workers.values():
                other.link.close()
            for number in _STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
            self._work(seat, parent)
        except DocsSearchError as error:
            parent.link.sendall(f"{json.dumps([error.code, error.detail])}\n".encode())
        except Exception:
            log.exception("Worker %d failed", seat.number + 1)
        finally:
            os._exit(1)  # It must never return into the supervisor's code.

    def _reap(self) -> _Ended:
        """Waits for a worker to end."""
        pid, status = os.wait()
        # As a container's first process, the supervisor also inherits its workers' children.
        while pid not in self._workers:
            pid, status = os.wait()
        worker = self._workers.pop(pid)
        worker.link.close()
        worker.seat.leave()
        return _Ended(worker.seat, os.waitstatus_to_exitcode(status))

    def _stop(self) -> None:
        if self._stopping:
            return
        self._stopping = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Another Ctrl-C does not wait.
        signal.signal(signal.SIGALRM, lambda *_: self._signal_all(signal.SIGKILL))
        signal.alarm(DRAIN_SECONDS + _GRACE_SECONDS)
        self._listening.close()
        self._signal_all(signal.SIGTERM)

    def _signal_all(self, number: int) -> None:
        for pid in self._workers:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
