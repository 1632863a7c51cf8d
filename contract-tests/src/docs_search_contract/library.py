"""The API of one library, default or workspace, as checks call it."""

import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

from docs_search_contract.client import Client
from docs_search_contract.credentials import Credentials
from docs_search_contract.errors import NotRun, NotSupported
from docs_search_contract.reply import Reply
from docs_search_contract.request import Request

T = TypeVar("T")

WORKSPACE = "docs_search_contract"
"""The only workspace that the suite writes in. It has one name, so runs do not pile them up."""
FOLDER = "team/plans"
"""The only folder that the suite makes below uploads/, since a server may keep an empty one."""
LARGEST_NOTE = 10 * 2**20
"""In bytes."""
WORD_LENGTH = 14
TRIES_AT_REST = 5


def word() -> str:
    """A keyword that no document has. Without vowels, stemming leaves it alone."""
    return "".join(secrets.choice("bcdfghjklmnpqrtvwxz") for _ in range(WORD_LENGTH))


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


@dataclass(frozen=True)
class Library:
    client: Client
    credentials: Credentials
    ws: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)

    def within(self, ws: str) -> Self:
        return replace(self, ws=ws)

    def using(self, credentials: Credentials) -> Self:
        return replace(self, credentials=credentials)

    def sending(self, header: str, value: str) -> Self:
        return replace(self, headers={**self.headers, header: value})

    def everywhere(self) -> Self:
        """The same server under `ws=all`, if it has that."""
        everything = self.within("all")
        if not any("workspace" in reply.data for reply in (everything.stats(), everything.docs())):
            raise NotSupported("the server has no ws=all")
        return everything

    def request(self, route: str, body: bytes | None = None, /, **params: object) -> Request:
        return Request(
            method="GET" if body is None else "POST",
            base=self.client.settings.url.geturl(),
            route=route,
            params={**params, "ws": self.ws} if self.ws else params,
            credentials=self.credentials,
            headers=self.headers,
            body=body,
        )

    def get(self, route: str, **params: object) -> Reply:
        return self.client.send(self.request(route, **params))

    def post(self, route: str, body: bytes = b"", /, **params: object) -> Reply:
        return self.client.send(self.request(route, body, **params))

    def stats(self, **params: object) -> Reply:
        return self.get("stats", **params)

    def docs(self, **params: object) -> Reply:
        return self.get("list", **params)

    def search(self, q: str, **params: object) -> Reply:
        return self.get("search", q=q, **params)

    def best(self, q: str, **params: object) -> Reply:
        return self.search(q, mode="best", **params)

    def show(self, path: str, **params: object) -> Reply:
        return self.get("show", path=path, **params)

    def upload(self, filename: str, body: str | bytes, **params: object) -> Reply:
        content = body.encode() if isinstance(body, str) else body
        return self.post("upload", content, filename=filename, **params)

    def delete(self, path: str, **params: object) -> Reply:
        return self.post("delete", path=path, **params)

    def replace_text(self, path: str, old: str, new: str, **params: object) -> Reply:
        body = json.dumps({"old": old, "new": new}, ensure_ascii=False).encode()
        as_json = self.sending("Content-Type", "application/json")
        return as_json.post("replace", body, path=path, **params)

    def move(self, path: str, to: str, **params: object) -> Reply:
        return self.post("move", path=path, to=to, **params)

    def restore(self, path: str, rev: str, **params: object) -> Reply:
        return self.post("restore", path=path, rev=rev, **params)

    def new_name(self, ending: str = ".md") -> str:
        return f"{self.client.tag}-{secrets.token_hex(4)}{ending}"

    def new_path(self) -> str:
        return f"uploads/{self.new_name()}"

    def add(self, text: str, name: str = "", **params: object) -> str:
        """Writes a new note and gives its path."""
        return self.upload(name or self.new_name(), text, **params).get("path", str)

    def overwrite(self, path: str, body: str | bytes, **params: object) -> Reply:
        return self.upload(name_of(path), body, if_exists="overwrite", **params)

    def append(self, path: str, text: str, **params: object) -> Reply:
        return self.upload(name_of(path), text, if_exists="append", **params)

    def expect_text(self, path: str, text: str, **params: object) -> None:
        """Ignores white space at the ends, which a core server may drop."""
        shown = self.show(path, **params)
        shown.same("`body`", shown.get("body", str).strip(), text.strip())

    def expect_unwritten(self, name: str) -> None:
        listed = self.docs(cat="uploads")
        stem = name.partition(".")[0]
        listed.expect(
            not any(stem in path for path in listed.paths("docs")), f"no note from {name!r}"
        )

    def at_rest(self, read: Callable[[], T]) -> tuple[Reply, T]:
        """The list, and what `read` gave while nobody else changed the library."""
        for _ in range(TRIES_AT_REST):
            before, result = self.docs(), read()
            if before.data == self.docs().data:
                return before, result
        raise NotRun("the library kept changing")
