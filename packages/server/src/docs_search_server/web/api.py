"""The routes of the contract."""

from codecs import BOM_UTF8
from contextlib import suppress
from importlib.resources import files
from typing import Any

import orjson
from flask import Blueprint, Response, request

from ..errors import DocsSearchError
from ..models import Filter, Scope, SearchOptions
from .context import JSON, library, number, reply, scope, text, texts

api = Blueprint("api", __name__)


@api.get("/api/stats")
def stats() -> Response:
    return reply(library().stats(scope()))


@api.get("/api/about")
def about() -> Response:
    return reply(library().about(scope()))


@api.get("/api/search")
def search() -> Response:
    options = SearchOptions(
        mode=text("mode"),
        limit=number("limit"),
        offset=number("offset") or 0,
        snippets=text("snippets").lower() not in ("0", "false"),
        passage_bytes=number("bytes"),
        sort=text("sort"),
    )
    wanted = _filter(path=text("path"))
    return reply(library().search(_widened_scope(), text("q"), wanted, options))


@api.get("/api/list")
def list_documents() -> Response:
    return reply(library().list_documents(_widened_scope(), _filter(), **_paging()))


@api.get("/api/tree")
def tree() -> Response:
    return reply(library().tree(_widened_scope(), text("prefix"), **_paging()))


@api.get("/api/links")
def links() -> Response:
    return reply(library().links(scope(), text("path")))


@api.get("/api/show")
def show() -> Response:
    shown = library().show(
        scope(),
        text("path"),
        section=text("section"),
        rev=text("rev"),
        suggest=text("suggest") != "0",
    )
    return reply(shown)


@api.get("/api/history")
def history() -> Response:
    return reply(library().history(scope(), text("path")))


@api.get("/api/raw")
def raw() -> Response:
    data = library().read_bytes(scope(), text("path"), text("rev"))
    # A browser must save these bytes, and never show them as a page of this origin.
    headers = {"Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff"}
    return Response(data, content_type="application/octet-stream", headers=headers)


@api.get("/api/changes")
def changes() -> Response:
    feed = library().changes(
        scope(),
        since=text("since"),
        prefix=text("prefix"),
        path=text("path"),
        author=text("author"),
        limit=number("limit"),
        offset=number("offset") or 0,
    )
    return reply(feed)


@api.get("/api/diff")
def diff() -> Response:
    return reply(library().diff(scope(), text("path"), text("from"), text("to")))


@api.post("/api/upload")
def upload() -> Response:
    written = library().upload(
        _writing_scope(),
        text("filename"),
        request.get_data(),
        if_exists=text("if_exists") or "error",
        section=text("section"),
        if_rev=text("if_rev"),
        folder=text("folder"),
        verbatim=_switch("verbatim"),
    )
    return reply(written)


@api.post("/api/replace")
def replace() -> Response:
    library().check_may_write(scope())
    old, new = _replacement()
    return reply(library().replace(_writing_scope(), text("path"), old, new, if_rev=text("if_rev")))


@api.post("/api/move")
def move() -> Response:
    return reply(library().move(_writing_scope(), text("path"), text("to"), if_rev=text("if_rev")))


@api.post("/api/restore")
def restore() -> Response:
    path, rev = text("path"), text("rev")
    return reply(library().restore(_writing_scope(), path, rev, if_rev=text("if_rev")))


@api.post("/api/delete")
def delete() -> Response:
    deleted = library().delete(
        _writing_scope(),
        text("path"),
        if_rev=text("if_rev"),
        purge=_switch("purge"),
        rev=text("rev"),
    )
    return reply(deleted)


@api.get("/openapi.json")
def openapi() -> Response:
    return Response(files(__package__).joinpath("openapi.json").read_bytes(), content_type=JSON)


@api.get("/healthz")
def health() -> Response:
    return reply({"ok": True})


def _switch(name: str) -> bool:
    if (given := text(name).lower()) not in ("", "0", "false", "1", "true"):
        raise DocsSearchError("bad_parameter", f"{name} is 1 or 0.")
    return given in ("1", "true")


def _writing_scope() -> Scope:
    return scope()._replace(agent=text("agent"))


def _replacement() -> tuple[str, str]:
    """The body is JSON whatever its Content-Type says, as `curl -d` calls it a form."""
    with suppress(orjson.JSONDecodeError):
        match orjson.loads(request.get_data().removeprefix(BOM_UTF8)):
            case {"old": str(old), "new": str(new)}:
                return old, new
    detail = 'Send JSON with two strings, as in {"old": "port 80", "new": "port 8080"}.'
    raise DocsSearchError("bad_parameter", detail)


def _widened_scope() -> Scope:
    return scope()._replace(also=tuple(filter(None, texts("also"))))


def _filter(path: str = "") -> Filter:
    return Filter.of(
        cat=text("cat"),
        prefix=text("prefix"),
        path=path,
        tags=texts("tag"),
        where=texts("where"),
        since=text("since"),
        author=text("author"),
    )


def _paging() -> dict[str, Any]:
    return {
        "sort": text("sort") or "title",
        "limit": number("limit"),
        "offset": number("offset") or 0,
    }
