"""Changes the notes in one library's `uploads/`, one writer at a time across processes."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from ..errors import DocsSearchError
from ..models import Author
from . import planning, purging
from .commit import Committer, Step
from .edits import Announce, Edit, Purge, Restore, Upload
from .history import catching_up, database, forgetting, format1, private_texts
from .history.folder import LOCK_SECONDS, HistoryFolder, Stuck
from .history.log import Change, Log
from .note_paths import is_note_path
from .tree import DocumentTree

_UPKEEP_EVERY_SECONDS = 3600
_UPKEEP_RETRY_SECONDS = 20  # after an upkeep that left work undone
# A command has no thread for upkeep, so a write first spends up to about this long on it.
_UPKEEP_IN_A_WRITE_SECONDS = 2
_logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    path: str
    rev: str | None
    # The main change is the last. There is none if the note was as the edit wanted it.
    changes: list[Change]
    # For a new note: the note that had its path until it moved.
    predecessor: str | None = None


class Notes:
    def __init__(self, tree: DocumentTree) -> None:
        self._tree = tree
        self._folder = HistoryFolder(tree.root)
        # Threads queue here, since waiting for the lock's file means polling it.
        self._turn = threading.Lock()
        self._next_upkeep = 0.0

    def apply(self, edit: Edit, author: Author, announce: Announce) -> Outcome:
        if not self._folder.exists():
            self._check_without_history(edit)
        self.keep_up(_UPKEEP_IN_A_WRITE_SECONDS)
        with self._locked(), self._opened() as log, database.transaction(log.database):
            steps = planning.Planner(self._tree, log).steps(edit)
            main = steps[-1]
            if main.old and main.old.data == main.data and not main.moved_from:
                return Outcome(main.path, main.old.rev, [])
            is_new = main.action == "create"
            predecessor = planning.moved_to(log, self._tree, main.path) if is_new else None
            _announce_all(steps, announce)
            changes = Committer(self._tree, log).commit(steps, author)
        return Outcome(main.path, changes[-1].rev, changes, predecessor)

    def purge(
        self, edit: Purge, announce: Announce, erase_copies: purging.EraseCopies
    ) -> purging.Purged:
        edit = edit._replace(path=self._tree.spelled(edit.path, any_case=True))
        if not self._folder.exists() and not planning.is_note(self._tree, edit.path):
            raise planning.no_note()
        with self._locked():
            if format1.copies(self._folder, edit.path):
                # If there is no room to take the copies in, the purge removes them as they are.
                with suppress(OSError), self._opened() as log:
                    catching_up.take_in_format_1(log, self._tree, edit.path)
            # A purge must work on a full disk, so it makes no log where there is none.
            if not database.has_log(self._folder):
                with database.reading(self._folder) as empty:
                    log = Log(empty, self._folder)
                    return purging.purge(self._tree, log, edit, announce, erase_copies)
            with self._opened() as log:
                purged = purging.purge(self._tree, log, edit, announce, erase_copies)
                if forgetting.being_purged(log):
                    self._next_upkeep = time.monotonic() + _UPKEEP_RETRY_SECONDS
                return purged

    def recover(self) -> None:
        """Finishes or undoes a write that a kill cut short. It does not wait for a live one."""
        with suppress(Stuck), self._locked(seconds=0), self._opened():
            pass

    def keep_up(self, seconds: float = math.inf) -> None:
        """Once an hour, forgets what is due and takes in history of format 1. It never raises.

        What it cannot do in about this long, or while another writer is busy, waits for next time.
        """
        if (started := time.monotonic()) < self._next_upkeep:
            return
        with _logging_failure():
            if not self._folder.exists():
                return
            self._next_upkeep = started + _UPKEEP_EVERY_SECONDS
            try:
                is_done = self._forget() and self._take_in_format_1(deadline=started + seconds)
            except Stuck:
                is_done = False
            if not is_done:
                self._next_upkeep = time.monotonic() + _UPKEEP_RETRY_SECONDS

    def _forget(self) -> bool:
        """Returns False if a purge is still waiting for free space."""
        with self._locked(seconds=0), self._opened() as log:
            forgetting.finish_purges(log)
            with database.transaction(log.database):
                if forgetting.begin_day(log):
                    catching_up.notice_removed_files(log, self._tree)
                    forgetting.expire(log)
            private_texts.remove_unused(self._folder, log.database)
            return not forgetting.being_purged(log)

    def _take_in_format_1(self, deadline: float) -> bool:
        """One note at a time, so that other writers get a turn. Returns False if time ran out."""
        for path in filter(is_note_path, format1.paths(self._folder)):
            with self._locked(), self._opened() as log, _logging_failure():
                catching_up.take_in_format_1(log, self._tree, path)
            if time.monotonic() > deadline:
                return False
        return True

    def _check_without_history(self, edit: Edit) -> None:
        """A write that is refused must not make the library's folder, or a workspace."""
        if isinstance(edit, Upload):
            if not self._tree.exists(path := edit.destination.within(self._tree)):
                planning.check_creatable(self._tree, edit, path)
        elif not planning.is_note(self._tree, self._tree.spelled(edit.path, any_case=True)):
            raise planning.no_version() if isinstance(edit, Restore) else planning.no_note()

    @contextmanager
    def _locked(self, seconds: float = LOCK_SECONDS) -> Iterator[None]:
        if not self._turn.acquire(blocking=seconds > 0):
            raise Stuck
        try:
            self._tree.make_root()
            with self._folder.locked(seconds):
                yield
        finally:
            self._turn.release()

    @contextmanager
    def _opened(self) -> Iterator[Log]:
        """The log, with no write left unfinished. The caller holds the lock."""
        with database.writing(self._folder) as connection:
            log = Log(connection, self._folder)
            Committer(self._tree, log).recover()
            yield log


@contextmanager
def _logging_failure() -> Iterator[None]:
    try:
        yield
    except (OSError, DocsSearchError) as error:
        # An OSError's own text would put a note's path in the server's log.
        cause = error.strerror if isinstance(error, OSError) else error
        _logger.info("The upkeep of a library's history failed: %s", cause)


def _announce_all(steps: list[Step], announce: Announce) -> None:
    for step in steps:
        if step.moved_from:
            announce(step.moved_from, None)
        announce(step.path, None if step.data is None else len(step.data))
