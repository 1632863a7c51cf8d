"""Works out what an agent's config holds and what it should become. Writes nothing."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docs_search_installer.diff import keys_in, texts_in
from docs_search_installer.disk import Disk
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
    launch: Launch


class Plan:
    """One config of one agent, read from disk. Call one of its three verbs, once."""

    def __init__(self, agent: Agent, config: Config, host: Host, disk: Disk) -> None:
        self._agent = agent
        files = _read(config, host, disk)
        if config.fallback and not _has_servers(config, files):
            # A first entry in the agent's own file would hide the servers in this one.
            others = _read(config.fallback, host, disk)
            if _has_servers(config.fallback, others):
                config, files = config.fallback, others
        self._shape, self._files = config.shape, files
        self._entries = [
            _Entry(file, route, fields, self._shape.read(fields))
            for file in files
            # Last first, so that removing one does not move the others.
            for route in reversed(self._shape.find(file.document.data))
            for fields in [lookup(file.document.data, route)]
        ]

    def survey(self) -> Outcome:
        outcome = self._outcome(Status.CONFIGURED if self._entries else Status.NO_ENTRY)
        if any(self._shape.is_misplaced(entry.route) for entry in self._entries):
            outcome.notes.append("some versions reject the entry's place; --force moves it")
        return outcome

    def install(self, launch: Launch, force: bool) -> Outcome:
        for word in (*launch.argv, *launch.env.values()):
            if found := re.search(self._agent.expands, word):
                raise InstallError(f"it would read {found[0]!r} in {word} as a variable")
        stale = [
            entry
            for entry in self._entries
            if not entry.launch.does_the_same_as(launch) or self._shape.is_misplaced(entry.route)
        ]
        if self._entries and not stale:
            return self._outcome(Status.UNCHANGED)
        if stale and not force:
            outcome = self._outcome(Status.DIFFERS, stale)
            outcome.notes.append(f"{_contrast(stale[0].launch, launch)}; --force replaces it")
            return outcome
        for entry in stale:
            self._repoint(entry, launch)
        if not stale:
            with _naming(self._files[0].path):
                self._shape.add(self._files[0].document, self._shape.new(launch))
        outcome = self._outcome(Status.REPLACED if stale else Status.ADDED, stale)
        outcome.target = launch.target
        outcome.changes = self._changes(self._shape.new(launch))
        return outcome

    def uninstall(self, force: bool) -> Outcome:
        ours = [entry for entry in self._entries if force or entry.launch.is_ours]
        for entry in ours:
            with _naming(entry.file.path):
                self._shape.remove(entry.file.document, entry.route)
        left = Status.SKIPPED if self._entries else Status.NO_ENTRY
        outcome = self._outcome(Status.REMOVED if ours else left, ours)
        if len(ours) < len(self._entries):
            outcome.notes.append("an entry of our name runs another program; --force removes it")
        outcome.changes = self._changes(self._shape.new(Launch(("",))))
        return outcome

    def _repoint(self, entry: _Entry, launch: Launch) -> None:
        document = entry.file.document
        fields = self._shape.pointed_at(launch.despite(entry.launch.env), entry.fields)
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
        targets = ", ".join(dict.fromkeys(entry.launch.target for entry in entries))
        notes = [f"also in {path}" for path in paths[1:]]
        if status != Status.REMOVED and any(self._shape.is_switched_off(e.fields) for e in entries):
            notes.append("the entry is switched off in the agent")
        return Outcome(self._agent, status, paths[0], targets or None, notes)

    def _changes(self, model: dict[str, Any]) -> list[Change]:
        """The edited files. `model` is an entry of ours, so all of its text may be shown."""
        public = [*texts_in(model), *(w for e in self._entries for w in e.launch.public_words())]
        public += [
            key for entry in self._entries for key in keys_in(nested(entry.route, entry.fields))
        ]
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


def _contrast(found: Launch, wanted: Launch) -> str:
    if not found.is_ours:
        return "an entry of our name runs another program"
    if found.target != wanted.target:
        return f"the entry does not point to {wanted.target}"
    return "the entry has another command, flag, secret or place"


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{path} was left alone: {error}") from None
    except RecursionError:
        raise ConfigError(f"{path} was left alone: it is nested too deeply") from None
