"""A server's library, with the methods of `Library` that the commands call.

A server ignores a parameter that it does not know, and would then give the wrong documents, or
replace a whole note instead of a section. So each parameter is sent only to one with its feature.
"""

from typing import Any, Self, cast

from .. import models
from ..errors import DocsSearchError
from ..models import Filter, Scope
from ..proxy_package import Connection
from ..times import iso

_FEATURE_OF_ENDPOINT = {
    **dict.fromkeys(("changes", "diff", "restore"), "changes"),
    **dict.fromkeys(("replace", "move"), "editing"),
    **{name: name for name in ("history", "links", "tree")},
}
# These count only for the other endpoints. One that has a feature takes all its parameters.
_FEATURE_OF_PARAMETER = {
    **dict.fromkeys(("tag", "where", "since", "author", "also"), "filters"),
    **dict.fromkeys(("offset", "prefix", "sort"), "paging"),
    **dict.fromkeys(("rev", "purge"), "history"),
    "mode": "best",
    "section": "sections",
    "if_rev": "revisions",
    "folder": "editing",
}


class RemoteLibrary:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.address = connection.address

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def has(self, feature: str) -> bool:
        return feature in self._connection.features

    def require(self, feature: str) -> None:
        if not self.has(feature):
            detail = f"That needs the feature `{feature}`, which this server lacks. Upgrade it."
            raise DocsSearchError("bad_parameter", detail)

    def search(
        self, scope: Scope, query: str, filter: Filter, options: models.SearchOptions
    ) -> models.Found:
        if filter.path:
            self.require("best")
        paging = {"limit": options.limit, "offset": options.offset or None}
        reply = self._get(
            "search", scope, q=query, mode=options.mode, **paging, **_filter_params(filter)
        )
        return cast(models.Found, {"total": len(reply["results"]), "closest": []} | reply)

    def list_documents(
        self, scope: Scope, filter: Filter, *, sort: str, limit: int | None, offset: int
    ) -> models.Listing:
        if limit is not None:
            self.require("paging")
        reply = self._get("list", scope, **_paging(sort, limit, offset), **_filter_params(filter))
        return cast(models.Listing, {"total": len(reply["docs"])} | reply)

    def tree(
        self, scope: Scope, prefix: str, *, sort: str, limit: int | None, offset: int
    ) -> models.Tree:
        reply = self._get("tree", scope, prefix=prefix, **_paging(sort, limit, offset))
        return cast(models.Tree, {"total": len(reply["docs"])} | reply)

    def links(self, scope: Scope, path: str) -> models.Links:
        return cast(models.Links, self._get("links", scope, path=path))

    def stats(self, scope: Scope) -> models.Stats:
        return cast(models.Stats, self._get("stats", scope))

    def show(self, scope: Scope, path: str, *, section: str, rev: str) -> models.Shown:
        return cast(models.Shown, self._get("show", scope, path=path, section=section, rev=rev))

    def history(self, scope: Scope, path: str) -> models.History:
        return cast(models.History, self._get("history", scope, path=path))

    def changes(self, scope: Scope, **params: Any) -> models.Changes:
        return cast(models.Changes, self._get("changes", scope, **params))

    def diff(self, scope: Scope, path: str, old_rev: str, new_rev: str) -> models.Diff:
        revs = {"from": old_rev, "to": new_rev}
        return cast(models.Diff, self._get("diff", scope, path=path, **revs))

    def upload(self, scope: Scope, filename: str, body: bytes, **params: str) -> models.Written:
        if params["if_exists"] == "append":
            self.require("append")
        return cast(models.Written, self._post("upload", scope, body, filename=filename, **params))

    def replace(self, scope: Scope, path: str, old: str, new: str, **params: str) -> models.Written:
        body = {"old": old, "new": new}
        return cast(models.Written, self._post("replace", scope, body, path=path, **params))

    def move(self, scope: Scope, path: str, to: str, **params: str) -> models.Written:
        return cast(models.Written, self._post("move", scope, b"", path=path, to=to, **params))

    def restore(self, scope: Scope, path: str, rev: str, **params: str) -> models.Written:
        return cast(models.Written, self._post("restore", scope, b"", path=path, rev=rev, **params))

    def delete(self, scope: Scope, path: str, **params: str | bool) -> models.Deleted:
        if params["rev"]:  # A server with `history` alone would purge the live note instead.
            self.require("changes")
        return cast(models.Deleted, self._post("delete", scope, b"", path=path, **params))

    def _get(self, endpoint: str, scope: Scope, **params: object) -> dict[str, Any]:
        return self._connection.get(endpoint, self._checked(endpoint, scope, params))

    def _post(
        self, endpoint: str, scope: Scope, body: bytes | dict[str, str], **params: object
    ) -> dict[str, Any]:
        return self._connection.post(endpoint, self._checked(endpoint, scope, params), body)

    def _checked(self, endpoint: str, scope: Scope, params: dict[str, object]) -> dict[str, object]:
        params = {**params, "ws": scope.workspace, "also": scope.also}
        if endpoint in _FEATURE_OF_ENDPOINT:
            self.require(_FEATURE_OF_ENDPOINT[endpoint])
        else:
            for name, feature in _FEATURE_OF_PARAMETER.items():
                if params.get(name):
                    self.require(feature)
        return params


def _paging(sort: str, limit: int | None, offset: int) -> dict[str, object]:
    """The defaults are left out, since every server has them."""
    return {"sort": None if sort == "title" else sort, "limit": limit, "offset": offset or None}


def _filter_params(filter: Filter) -> dict[str, object]:
    """The parameters that `Filter.of` turns back into this filter."""
    # A lone top folder goes as `cat`, which every server has.
    folders = list(filter.folders)
    is_top = len(folders) == 1 and "/" not in folders[0]
    return {
        "cat": folders.pop(0) if is_top or len(folders) > 1 else "",
        "prefix": "".join(folders),
        "path": filter.path,
        "tag": filter.tags,
        "where": [f"{key}:{value}" for key, value in filter.where],
        "since": "" if filter.since is None else iso(filter.since),
        "author": filter.author,
    }
