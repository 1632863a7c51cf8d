"""Where a library's documents, workspaces and index are."""

import hashlib
import os
from typing import NamedTuple

from ..errors import DocsSearchError

_HASH_DIGITS = 16


class Settings(NamedTuple):
    docs: str  # the default library's folder
    home: str  # holds the workspaces and, without `db`, the indexes
    db: str | None = None  # the index goes beside this path
    follow_links: bool = False

    @classmethod
    def resolve(cls, docs: str | None, db: str | None, *, follow_links: bool) -> "Settings":
        """Flags first, then the environment, then the defaults."""
        docs = _absolute(docs or os.environ.get("DOCS_SEARCH_DIR") or "docs")
        if os.path.exists(docs) and not os.path.isdir(docs):
            raise DocsSearchError("bad_parameter", f"{docs} is a file. Give the folder to search.")
        home = _absolute(os.environ.get("DOCS_SEARCH_HOME") or "~/.docs-search")
        db = db or os.environ.get("DOCS_SEARCH_DB")
        return cls(docs, home, _absolute(db) if db else None, follow_links)

    @property
    def workspaces(self) -> str:
        return os.path.join(self.home, "workspaces")

    @property
    def index_folder(self) -> str:
        """Settings that would index other files get another folder.

        It is beside `db` and not at it, since docs-search 1.5.0 may keep its own index there.
        """
        view = (os.path.realpath(self.docs), os.path.realpath(self.home), self.follow_links)
        parent = f"{self.db}.docs-search" if self.db else os.path.join(self.home, "indexes")
        return os.path.join(parent, hashlib.sha256(ascii(view).encode()).hexdigest()[:_HASH_DIGITS])


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
