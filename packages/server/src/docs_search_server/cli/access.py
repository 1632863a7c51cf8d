"""The `token` commands."""

import os
from argparse import Namespace

from ..access.tokens import TokenFile, TokenRow
from ..errors import DocsSearchError
from ..models import DEFAULT_LIBRARY
from ..storage.settings import Settings
from ..terminal import complain
from .arguments import PROGRAM
from .render.common import Answer, lines


def run(given: Namespace) -> Answer:
    tokens = TokenFile(given.tokens)
    if given.action == "add":
        return _add(tokens, given)
    rows = tokens.rows()  # This fails for a mistyped path, also before a revoke.
    if given.action == "revoke":
        tokens.revoke(given.name)
        return Answer({"ok": True, "revoked": given.name}, lines(f"revoked: {given.name}"))
    width = max((len(row["name"]) for row in rows), default=0)
    table = [f"{row['name']:{width}}  {row['created']}  {_rights(row)}" for row in rows]
    public = [{key: value for key, value in row.items() if key != "sha256"} for row in rows]
    return Answer({"tokens": public}, lines(*table or ["no tokens"]))


def _add(tokens: TokenFile, given: Namespace) -> Answer:
    for name in given.workspace:
        _refuse_comma_list(name)
    limit = ["" if name == DEFAULT_LIBRARY else name for name in given.workspace] or None
    secret = tokens.add(given.name, read_only=given.read_only, workspaces=limit)
    if not given.json:
        complain(PROGRAM, f"Added {given.name} to {tokens.path}. The token is not shown again.")
    # Alone on standard output, for `> token-file`.
    return Answer({"ok": True, "name": given.name, "token": secret}, lines(secret))


def _refuse_comma_list(name: str) -> None:
    """A comma may be part of a name, but is far more often a list that would grant nothing."""
    workspaces = Settings.resolve(None, None, follow_links=False).workspaces
    if "," in name and not os.path.isdir(os.path.join(workspaces, name)):
        flags = " ".join(f"--workspace {part.strip()}" for part in name.split(",") if part.strip())
        detail = f"No workspace is named {name}, with a comma. For several, write {flags}."
        raise DocsSearchError("bad_parameter", detail)


def _rights(row: TokenRow) -> str:
    limit = row["workspaces"]
    where = "all" if limit is None else ", ".join(name or DEFAULT_LIBRARY for name in limit)
    return f"{'read-only ' if row['read_only'] else 'read-write'}  workspaces: {where}"
