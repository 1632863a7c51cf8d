"""Works out what an agent's config holds and what it should become. Writes nothing."""

import contextlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docs_search_installer.diff import keys_in, texts_in
from docs_search_installer.disk import Disk
from docs_search_installer.endpoint import Endpoint
from docs_search_installer.errors import ConfigError, InstallError
from docs_search_installer.formats.document import Document
from docs_search_installer.formats.values import Route, lookup, nested
from docs_search_installer.host import Host
from docs_search_installer.launch import Launch
from docs_search_installer.models import Agent, Change, Config, Outcome, Status


@dataclass
class _File:
    path: Path
    before: str | None
    document: Document


@dataclass
class _Entry:
    file: _File
    route: Route
    fields: Any
    found: Launch | Endpoint
    is_ours: bool
    target: str
    """Where it points, in words that may be shown."""


class Plan:
    """One config of one agent, read from disk. Call `survey`, `install` or `uninstall`, once."""

    def __init__(
        self, agent: Agent, config: Config, host: Host, disk: Disk, known_servers: Collection[str]
    ) -> None:
        self._agent = agent
        files = _read(config, host, disk)
        if config.fallback and not _has_servers(config, files):
            # A first entry in the agent's own file would hide the servers in this one.
            others = _read(config.fallback, host, disk)
            if _has_servers(config.fallback, others):
                config, files = config.fallback, others
        self._shape, self._files = config.shape, files
        self._entries = [
            self._entry(file, route, known_servers)
            for file in files
            # The last comes first, so that removing one does not move the others.
            for route in reversed(self._shape.find(file.document.data))
        ]

    def survey(self) -> Outcome:
        outcome = self._outcome(Status.CONFIGURED if self._entries else Status.NO_ENTRY)
        if any(self._shape.is_misplaced(entry.route) for entry in self._entries):
            outcome.notes.append("some versions reject the entry's place; --force moves it")
        return outcome

    def has_our_entry(self) -> bool:
        return any(entry.is_ours for entry in self._entries)

    def install(self, wanted: Launch | Endpoint, force: bool) -> Outcome:
        _refuse_expansion(wanted, self._agent)
        stale = [
            entry
            for entry in self._entries
            if not self._shape.matches(entry.fields, wanted)
            or self._shape.is_misplaced(entry.route)
        ]
        if stale and not force:
            outcome = self._outcome(Status.DIFFERS, stale)
            outcome.notes.append(f"{_contrast(stale[0], wanted)}; --force replaces it")
            return outcome
        if stale:
            status = Status.REPLACED
            for entry in stale:
                self._repoint(entry, wanted)
        elif self._entries:
            status = Status.UNCHANGED
        else:
            status = Status.ADDED
            with _naming(self._files[0].path):
                self._shape.add(self._files[0].document, self._shape.new(wanted))
        outcome = self._outcome(status, stale)
        outcome.target, outcome.changes = wanted.target, self._changes(wanted)
        return outcome

    def uninstall(self, force: bool) -> Outcome:
        ours = [entry for entry in self._entries if force or entry.is_ours]
        for entry in ours:
            with _naming(entry.file.path):
                self._shape.remove(entry.file.document, entry.route)
        otherwise = Status.SKIPPED if self._entries else Status.NO_ENTRY
        outcome = self._outcome(Status.REMOVED if ours else otherwise, ours)
        if foreign := [entry for entry in self._entries if entry not in ours]:
            outcome.notes.append(f"{_whose(foreign[0])}; --force removes it")
        outcome.changes = self._changes()
        return outcome

    def _entry(self, file: _File, route: Route, known_servers: Collection[str]) -> _Entry:
        fields = lookup(file.document.data, route)
        found = self._shape.read(fields)
        if isinstance(found, Launch):
            return _Entry(file, route, fields, found, found.is_ours, found.target)
        # Any service's address may end in /mcp, so that alone does not make an entry ours.
        is_ours = found.reads_token or found.server in known_servers
        return _Entry(
            file, route, fields, found, is_ours, found.target if is_ours else found.origin
        )

    def _repoint(self, entry: _Entry, wanted: Launch | Endpoint) -> None:
        document = entry.file.document
        fields = self._shape.pointed_at(wanted, entry.fields)
        with _naming(entry.file.path):
            if not self._shape.is_misplaced(entry.route):
                document.update(entry.route, fields)
                return
            self._shape.remove(document, entry.route)
            if not self._shape.find(document.data):
                self._shape.add(document, fields)

    def _outcome(self, status: Status, concerning: list[_Entry] | None = None) -> Outcome:
        entries = concerning or self._entries
        paths = list(dict.fromkeys(entry.file.path for entry in entries)) or [self._files[0].path]
        targets = ", ".join(dict.fromkeys(entry.target for entry in entries))
        notes = [f"also in {path}" for path in paths[1:]]
        if status != Status.REMOVED and any(self._shape.is_switched_off(e.fields) for e in entries):
            notes.append("the entry is switched off in the agent")
        return Outcome(self._agent, status, paths[0], targets or None, notes)

    def _changes(self, *written: Launch | Endpoint) -> list[Change]:
        """The edited files, each with the texts that its diff may show."""
        shape = self._shape
        # Blank entries give the words that all of ours hold, for the lines that are removed.
        ours: list[Launch | Endpoint] = [*written, Launch(("",))]
        if shape.http:
            ours.append(Endpoint("", reads_token=True))
        public = list(texts_in([shape.new(entry) for entry in ours]))
        for entry in self._entries:
            public += keys_in(nested(entry.route, entry.fields))
            public += entry.found.public_words() if isinstance(entry.found, Launch) else []
            public.append(entry.target)
        return [
            Change(file.path, file.before, document.text, (*public, *keys_in(document.data)))
            for file in self._files
            if (document := file.document).is_edited
        ]


def _read(config: Config, host: Host, disk: Disk) -> list[_File]:
    files = []
    for path in config.files(host):
        text = disk.read(path)
        with _naming(path):
            files.append(_File(path, text, Document(config.syntax, config.shape.mend(text or ""))))
    return files


def _has_servers(config: Config, files: list[_File]) -> bool:
    return bool(lookup(files[0].document.data, config.shape.container))


def _refuse_expansion(wanted: Launch | Endpoint, agent: Agent) -> None:
    """Agents have no common way to escape a `$`, so an entry that holds one is not written."""
    if isinstance(wanted, Endpoint):
        words = [(wanted.url, agent.expands)]
    else:
        words = [(word, agent.expands) for word in wanted.argv]
        words += [(value, agent.expands_in_env or agent.expands) for value in wanted.env.values()]
    for word, variable in words:
        if found := re.search(variable, word):
            raise InstallError(f"it would read {found[0]!r} in {word} as a variable")


def _contrast(entry: _Entry, wanted: Launch | Endpoint) -> str:
    if entry.is_ours and type(entry.found) is not type(wanted):
        return f"the entry {'does not use' if isinstance(wanted, Endpoint) else 'uses'} HTTP"
    if not entry.is_ours and entry.found.target != wanted.target:
        return _whose(entry)
    if entry.found.target != wanted.target:
        return f"the entry does not point to {wanted.target}"
    return "the entry has another command, flag, secret or place"


def _whose(foreign: _Entry) -> str:
    if isinstance(foreign.found, Launch):
        return "an entry of our name runs another program"
    return "an entry of our name leads to a server that was not installed from here"


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{path} was left alone: {error}") from None
    except RecursionError:
        raise ConfigError(f"{path} was left alone: it is nested too deeply") from None
