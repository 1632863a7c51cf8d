"""The command line in an entry: whose it is, where it points and what of it may be shown."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

PROXY = "docs-search-mcp"
FOLDER_VARIABLES = {"--dir": "DOCS_SEARCH_DIR", "--db": "DOCS_SEARCH_DB"}
_ADDRESSES = {"--url", "--proxy"}
_PUBLIC_FLAGS = _ADDRESSES | {
    *("--dir", "--db", "--workspace", "--also", "--meaning", "--timeout"),
    *("--user", "--token-file", "--password-file", "--proxy-file", "--ca-bundle"),
}
_URL_VARIABLE = "DOCS_SEARCH_URL"
MENTIONS_PROXY = re.compile(r"docs[-_]search[-_.]mcp", re.IGNORECASE)


@dataclass(frozen=True)
class Launch:
    argv: tuple[str, ...]
    env: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_ours(self) -> bool:
        """Whether it runs our proxy or docs-search 1.x's, directly or through another program."""
        return any(MENTIONS_PROXY.search(word) for word in self.argv)

    def does_the_same_as(self, wanted: "Launch") -> bool:
        """Whether it is `wanted`, give or take variables that the user added."""
        return self.argv == wanted.argv and wanted.despite(self.env).env.items() <= self.env.items()

    def despite(self, env: Mapping[str, Any]) -> "Launch":
        """The same, made to keep to its folder where `env` names a server, which would win."""
        has_folder = "--dir" in self.argv or FOLDER_VARIABLES["--dir"] in self.env
        if has_folder and env.get(_URL_VARIABLE):
            return Launch(self.argv, {**self.env, _URL_VARIABLE: ""})
        return self

    @property
    def url(self) -> str:
        """The server that it names, less any credentials. Empty if it names none."""
        in_variable = without_credentials(str(self.env.get(_URL_VARIABLE) or ""))
        return dict(self._public_options()).get("--url") or in_variable

    @property
    def target(self) -> str:
        """The server or folder that the proxy would choose."""
        if not self.is_ours:
            return "another program"
        given = dict(self._public_options())
        # Right after the proxy's own name, a word that is no flag is the folder.
        is_direct = MENTIONS_PROXY.search(self.argv[0])
        bare_folder = [word for word in self.argv[1:2] if is_direct and not word.startswith("-")]
        choices = (
            self.url,
            given.get("--dir"),
            *bare_folder,
            self.env.get(FOLDER_VARIABLES["--dir"]),
        )
        return str(next(filter(None, choices), "./docs"))

    def public_words(self) -> list[str]:
        """The parts that are known not to be secret."""
        if not self.is_ours:
            return []
        flags = [*_PUBLIC_FLAGS, "--token", "--password"]
        programs = [word for word in self.argv if word.removesuffix(".exe").endswith(PROXY)]
        return [*programs, *flags, *(value for _, value in self._public_options())]

    def _public_options(self) -> Iterator[tuple[str, str]]:
        """Each flag that takes no secret, with its value, as `--a b` or as `--a=b`."""
        for word, following in zip(self.argv, (*self.argv[1:], ""), strict=False):
            flag, equals, attached = word.partition("=")
            value = attached if equals else following
            if flag in _PUBLIC_FLAGS:
                yield flag, without_credentials(value) if flag in _ADDRESSES else value


def without_credentials(address: str) -> str:
    """`address` less its user, password and query."""
    # A `?` before an `@` is in a password or starts a query, so either side may be secret.
    if "@" in address.partition("?")[2]:
        return re.sub(r"^(\w+://)?.+", r"\1***", address, flags=re.DOTALL)
    return re.sub(r"^(\w+://)?.*@|\?.*", r"\1", address, flags=re.DOTALL)
