"""One run against one server: what the server offers, and removing what the run wrote."""

from functools import cached_property
from http import HTTPStatus

from docs_search_contract.client import Client, Note
from docs_search_contract.credentials import Credentials
from docs_search_contract.errors import CannotRun, NotRun, NotSupported
from docs_search_contract.library import WORKSPACE, Library, word
from docs_search_contract.reply import Reply
from docs_search_contract.settings import Settings

# How a read-only server may answer an upload.
NO_WRITES = (
    HTTPStatus.FORBIDDEN,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.METHOD_NOT_ALLOWED,
    HTTPStatus.NOT_IMPLEMENTED,
)


class Run:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.client = Client(settings)
        self.library = Library(self.client, settings.login.right)
        self.stats = self.library.stats()
        if not self.stats.succeeded:
            cause = settings.login.hide(self._diagnose(self.stats))
            raise CannotRun(f"cannot test {settings.url.geturl()}: {cause}")
        listed = self.stats.data.get("features")
        self.features = [str(name) for name in listed] if isinstance(listed, list) else []
        self.refuses_writes = self.stats.data.get("read_only") is True
        self._unconfirmed: set[Note] = set()

    def _diagnose(self, stats: Reply) -> str:
        if "CERTIFICATE_VERIFY_FAILED" in stats.trouble:
            return f"{stats.trouble}. For a private authority, pass --ca-bundle"
        if stats.trouble:
            return f"{stats.trouble}. Check that the server is running at this address"
        if stats.status == HTTPStatus.UNAUTHORIZED and self.library.credentials:
            return "the server refused the credentials (401)"
        if stats.status == HTTPStatus.UNAUTHORIZED:
            return "the server wants credentials (401). Pass --token, or --user and --password"
        if HTTPStatus.MULTIPLE_CHOICES <= stats.status < HTTPStatus.BAD_REQUEST:
            return f"it redirects to {stats.headers.get('location')}. Pass the final URL"
        said = stats.data.get("detail") or stats.data.get("error") or "no JSON object"
        return f"/api/stats answered {stats.status} with: {said}. Check the URL's path prefix"

    def need_feature(self, name: str) -> None:
        if name not in self.features:
            raise NotSupported(f"the server does not list the feature {name}")

    def strangers(self) -> list[Library]:
        """The default library as it is asked with no credentials, and with wrong ones."""
        return [self.library.using(each) for each in (Credentials(), self.settings.login.made_up)]

    def need_auth(self) -> None:
        if not self.library.credentials:
            raise NotSupported("the server has no auth")

    def need_direct_connection(self) -> None:
        if self.settings.tls or self.settings.url.path:
            raise NotRun("with TLS or a path prefix, a reverse proxy may answer for the server")

    def need_writes(self, *, even_for_good: bool = False) -> None:
        """Ends the check unless notes can be written and removed again.

        With `even_for_good`, it goes on although the notes would stay.
        """
        if self.settings.read_only:
            raise NotRun("needs writes, and --read-only is set")
        # The trial comes first, since it may find out that the server refuses writes.
        trial_note_stayed = not self.refuses_writes and self._trial_note_stayed
        if self.refuses_writes:
            raise NotSupported("the server is read-only")
        if trial_note_stayed and not even_for_good:
            raise NotRun("the server does not delete notes, so no more are written")

    @cached_property
    def _trial_note_stayed(self) -> bool:
        """Writes and deletes one note. That also settles `refuses_writes`."""
        name, text = self.library.new_name(), word()
        status = self.library.upload(name, text).status
        # A server that says it is writable gets no benefit of the doubt.
        self.refuses_writes = status in NO_WRITES and "read_only" not in self.stats.data
        if self.refuses_writes:
            return False
        self.client.written.append(Note("", f"uploads/{name}"))
        self.remove_notes()
        stayed = self.library.show(f"uploads/{name}").mentions(text)
        self.client.exchanges.clear()
        return stayed

    def remove_notes(self, keep: int = 0) -> None:
        """Removes the notes written so far, less the first `keep`."""
        notes = self.client.written[keep:]
        del self.client.written[keep:]
        purge = {"purge": 1} if "history" in self.features else {}
        answering = True
        for ws, path in dict.fromkeys(notes):
            # Waiting out the time limit once is enough. The last sweep tries the rest again.
            if answering:
                reply = self.library.within(ws).delete(path, **purge)
                answering = bool(reply.status)
            if not (answering and reply.succeeded):
                self._unconfirmed.add(Note(ws, path))

    def sweep(self) -> list[Note]:
        """Removes every note of this run, and gives those that may still be there."""
        if not self.client.wrote_in or self.refuses_writes:
            return []
        self.remove_notes()
        # A lost or untrue reply can hide a note, so ask the server what it holds.
        suspects = sorted(self._unconfirmed | self._listed_notes())
        self.client.written += suspects
        self.remove_notes()
        return self._remaining(suspects)

    def _listed_notes(self) -> set[Note]:
        """This run's notes that the server lists, as documents or as deleted notes."""
        notes = set()
        for ws in {"", WORKSPACE} & {"", *self.client.wrote_in}:
            library = self.library.within(ws)
            paths = _paths_in(library.docs(), "docs")
            if "history" in self.features:
                paths += _paths_in(library.get("history"), "deleted")
            notes |= {Note(ws, path) for path in paths if self.client.tag in path}
        return notes

    def _remaining(self, suspects: list[Note]) -> list[Note]:
        remaining: list[Note] = []
        for index, (ws, path) in enumerate(suspects):
            shown = self.library.within(ws).show(path)
            if not shown.status or shown.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                return remaining + suspects[index:]
            if shown.succeeded and shown.data.get("body"):
                remaining.append(Note(ws, path))
        return remaining


def _paths_in(reply: Reply, name: str) -> list[str]:
    """It demands nothing of the reply, since the clean-up must go on at a broken server."""
    rows = reply.data.get(name)
    if not isinstance(rows, list):
        return []
    return [str(row.get("path")) for row in rows if isinstance(row, dict)]
