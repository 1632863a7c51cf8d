"""Keeps secrets in private files, and a record of each server, while an entry points to them.

In docs-search's own folder:

    credentials/SERVER-DIGEST-N.KIND   one token, password or proxy URL
    credentials/used-by.txt            the configs that point to a secret or a recorded server
    servers.json                       for each server, the proxy's flags that last reached it

`docs-search --url` reads servers.json, and it tells the installer which HTTP entries are ours.
"""

import contextlib
import hashlib
import itertools
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from docs_search_installer.connection import Connection
from docs_search_installer.disk import explained, is_link, read_text, remove, write_text
from docs_search_installer.endpoint import MCP_PATH
from docs_search_installer.errors import ConfigError, InstallError

_LONGEST_SERVER_NAME = 40
_DIGEST_LENGTH = 8
_SAVED_BY_US = re.compile(rf".+-[0-9a-f]{{{_DIGEST_LENGTH}}}-\d+\.(token|password|proxy)")

_Servers = dict[str, dict[str, str]]


@dataclass(frozen=True)
class _Text:
    """A config's text, or None if it cannot be read: then it may point to anything."""

    text: str | None

    def has(self, word: str) -> bool:
        return self.text is None or word in self.text

    def names(self, server: str) -> bool:
        # A command line holds the address as it was typed, perhaps without scheme or escapes.
        address = server.partition("://")[2]
        return self.has(address) or self.has(unquote(address))


class Vault:
    """A saved secret is never overwritten: agents that use it keep working, with its rights."""

    def __init__(self, state: Path) -> None:
        self._folder = state / "credentials"
        self._register = self._folder / "used-by.txt"
        self._servers_file = state / "servers.json"
        self._new_files: set[Path] = set()
        self._new_folders = [path for path in (self._folder, state) if not os.path.lexists(path)]

    def only_file(self, connection: Connection) -> Path | None:
        """The secret saved earlier for this server and user, unless there is a choice."""
        saved = self._saved(connection, connection.secret_kind)
        return saved[0] if len(saved) == 1 else None

    def file_for(self, connection: Connection, kind: str, secret: str) -> Path:
        same = (path for path in self._saved(connection, kind) if read_text(path) == secret)
        names = (self._folder / _name(connection, kind, str(n)) for n in itertools.count(1))
        return next(itertools.chain(same, (path for path in names if not os.path.lexists(path))))

    def save(self, path: Path, secret: str) -> None:
        if not path.exists():
            self._make_folders()
            write_text(path, secret)
            self._new_files.add(path)

    def known_servers(self) -> set[str]:
        """A damaged record knows none. `settle` reports the damage."""
        try:
            return set(self._read_servers())
        except InstallError:
            return set()

    def settle(
        self, configs: Iterable[Path], old_texts: Iterable[str], installed: Connection | None
    ) -> list[Path]:
        """Brings the records up to date, and removes the secrets that their last user let go of.

        `configs` are the files that this run worked on, and `old_texts` what it replaced in them.
        The register adds the projects and overridden folders that this run cannot see.
        Returns the removed secrets, less any that this run had saved itself.
        """
        before = self._read_servers()
        registered = {Path(line) for line in (read_text(self._register) or "").split("\n") if line}
        texts = {path: _text_of(path) for path in registered.union(configs)}
        old = _Text("\n".join(old_texts))

        servers = dict(before)
        # Only a secret that this run saved or stopped pointing to may go, and only if none uses it.
        released = self._new_files | self._secrets_for(old, before)
        if installed:
            released |= self._secrets_in(servers.pop(installed.server, {}))
            servers[installed.server] = installed.access_options()
        uses = {path: self._secrets_for(text, servers) for path, text in texts.items()}
        unused = released.difference(*uses.values())
        # A server stays on record while a config names it and its secrets are still there.
        servers = {
            server: options
            for server, options in servers.items()
            if any(text.names(server) for text in texts.values())
            and not self._secrets_in(options) & unused
        }
        users = {path for path in texts if uses[path] or any(map(texts[path].names, servers))}

        for path in unused:
            remove(path)
        if users != registered:
            self._store(self._register, "".join(f"{path}\n" for path in sorted(users)))
        if servers != before:
            self._store(self._servers_file, json.dumps(servers, indent=2) + "\n" if servers else "")
        for folder in self._new_folders:
            with contextlib.suppress(OSError):  # It goes only if it is empty.
                folder.rmdir()
        return sorted(unused - self._new_files)

    def _secrets_for(self, config: _Text, servers: _Servers) -> set[Path]:
        """Those that a config names, and those of the servers that it reaches over HTTP."""
        named = {path for path in self._all_secrets() if config.has(path.name)}
        reached = (options for server, options in servers.items() if config.has(server + MCP_PATH))
        return named.union(*map(self._secrets_in, reached))

    def _secrets_in(self, options: dict[str, str]) -> set[Path]:
        return {path for path in self._all_secrets() if str(path) in options.values()}

    def _all_secrets(self) -> list[Path]:
        files = self._folder.glob("*")
        return [path for path in files if _SAVED_BY_US.fullmatch(path.name) and not is_link(path)]

    def _saved(self, connection: Connection, kind: str) -> list[Path]:
        return sorted(self._folder.glob(_name(connection, kind, "*")))

    def _read_servers(self) -> _Servers:
        with contextlib.suppress(ValueError):
            servers = json.loads((read_text(self._servers_file) or "{}").removeprefix("\ufeff"))
            if isinstance(servers, dict) and all(isinstance(row, dict) for row in servers.values()):
                return servers
        raise ConfigError(f"{self._servers_file} is damaged; delete it and run this again")

    def _store(self, path: Path, text: str) -> None:
        """An empty record has no file."""
        if text:
            self._make_folders()
            write_text(path, text)
        else:
            remove(path)

    def _make_folders(self) -> None:
        with explained("create", self._folder):
            for folder in reversed(self._new_folders):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def _text_of(config: Path) -> _Text:
    try:
        return _Text(read_text(config) or "")
    except InstallError:
        return _Text(None)


def _name(connection: Connection, kind: str, number: str) -> str:
    url, user = connection.options["url"], connection.options.get("user", "")
    server = re.sub(r"\W+", "-", url.split("://")[-1], flags=re.ASCII).strip("-")
    digest = hashlib.sha256(os.fsencode(f"{url}\n{user}")).hexdigest()[:_DIGEST_LENGTH]
    return f"{server[:_LONGEST_SERVER_NAME] or 'server'}-{digest}-{number}.{kind}"
