"""The routes of the web page. They are not part of the contract."""

import re
import threading
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from urllib.parse import quote

from flask import Blueprint, Response, request
from flask.blueprints import BlueprintSetupState

from ..errors import DocsSearchError, not_found
from ..library.library import Library
from ..markdown.document import Document, skim
from ..markdown.front_matter import values_at
from ..markdown.sections import line_of_anchor
from ..models import UPLOADS, LinkTarget, Scope, Shown
from . import page_files
from .context import library, number, options, reply, scope, signed_in_by_cookie, text
from .render import parts
from .render.addresses import IMAGE_TYPES, image_type
from .render.diff import compare
from .render.jobs import Jobs
from .render.merge import merge

page = Blueprint("page", __name__)
_jobs = Jobs(prepare=parts.render_sample)
_warmed_up = threading.Event()

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types rendered"
)
# Opened in a tab of its own, an SVG image is a page. This leaves it only its styles.
_FILE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
_WIKI_LINK = re.compile(r"\[\[(?P<target>[^\[\]|]+)(?:\|(?P<label>[^\[\]]+))?\]\]")


@page.record_once
def serve_static_files(state: BlueprintSetupState) -> None:
    state.app.view_functions["static"] = page_files.static_file


@page.after_request
def confine(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _FILE_POLICY)
    response.headers["Cache-Control"] = "private, no-cache"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-DNS-Prefetch-Control"] = "off"
    return response


@page.after_app_request
def prepare_to_render(response: Response) -> Response:
    """The page's first call to this worker starts what a first document would wait for."""
    # The page's scripts add this header to their calls.
    is_from_page = "X-Requested-With" in request.headers and request.blueprint == "api"
    if is_from_page and response.status_code == HTTPStatus.OK and not _warmed_up.is_set():
        _warmed_up.set()
        threading.Thread(target=_jobs.warm_up, daemon=True).start()
        threading.Thread(target=_prepare_links, args=(library(), scope()), daemon=True).start()
    return response


def _prepare_links(served: Library, visited: Scope) -> None:
    """The first link that is resolved builds the table of all the documents' names."""
    with suppress(DocsSearchError):
        served.resolve_links(visited, "", [LinkTarget("index.md", is_wiki=False)])


@page.get("/")
@page.get("/index.html")
def index() -> Response:
    response = page_files.index()
    response.headers["Content-Security-Policy"] = _PAGE_POLICY
    return response


@page.get("/page/access")
def access() -> Response:
    """What the visitor may do. Unlike stats, it names workspaces that hold nothing yet."""
    granted, credentials = scope().access, options().credentials
    return reply(
        {
            "name": granted.name if credentials.required else None,
            "user": granted.name if granted.name == credentials.user else None,
            "read_only": granted.read_only,
            "only": None if granted.workspaces is None else sorted(granted.workspaces),
            "can_sign_out": signed_in_by_cookie(),
        }
    )


@page.get("/page/render")
def render() -> Response:
    """One part of a document: the `part` given, else the one that holds `anchor` or `line`."""
    shown = _shown(text("path"))
    path = shown["path"]
    document = skim(shown["body"], path)
    pieces = parts.split(document)
    anchor_line = line_of_anchor(document, text("anchor")) if text("anchor") else None
    wanted = number("part") or parts.holding(pieces, anchor_line or number("line") or 1)
    chosen = min(max(wanted, 1), len(pieces))
    return reply(
        {
            **{key: value for key, value in shown.items() if key not in ("body", "outline")},
            **_rendered(pieces[chosen - 1], document, path),
            # A wiki link names a heading by its words, which need not be its anchor.
            "anchor": document.anchors.get(anchor_line or 0),
            "part": chosen,
            "parts": len(pieces),
            "editable": library().is_editable(path),
            "deletable": path.startswith(f"{UPLOADS}/"),
        }
    )


@page.post("/page/preview")
def preview() -> Response:
    document = skim(request.get_data(as_text=True), text("path"))
    pieces = parts.split(document)
    return reply({**_rendered(pieces[0], document, text("path")), "parts": len(pieces)})


@page.route("/page/diff", methods=["GET", "POST"])
def diff() -> Response:
    old, new = (_version(side, errors="replace") for side in ("old", "new"))
    return reply({"changes": _jobs.run(partial(compare, old, new))})


@page.post("/page/merge")
def merged() -> Response:
    try:
        base, mine, theirs = (_version(side) for side in ("base", "mine", "theirs"))
    except UnicodeDecodeError:
        return reply({"merged": None})
    return reply({"merged": _jobs.run(partial(merge, base, mine, theirs))})


@page.get("/page/image")
def image() -> Response:
    path = text("path")
    if not (kind := image_type(path)):
        raise not_found(f"Only images are served: {', '.join(IMAGE_TYPES)}.")
    data = library().read_file(scope(), path, tuple(IMAGE_TYPES))
    response = Response(data, content_type=kind)
    response.add_etag()
    response.make_conditional(request)
    return response


def _shown(path: str) -> Shown:
    """If a file that is no document has the path, the failure says so in `is_file`."""
    try:
        return library().show(scope(), path, rev=text("rev"))
    except DocsSearchError as error:
        with suppress(DocsSearchError):
            link = LinkTarget(f"./{quote(path)}", is_wiki=False)
            found = library().resolve_links(scope(), "", [link]).get(link)
            if error.code == "not_found" and found and found.kind == "file":
                error.facts["is_file"] = True
        raise


def _rendered(part: parts.Part, document: Document, path: str) -> dict[str, object]:
    """`html`, or else the part's own `text`: on request, or when it is too much to render."""
    facts = {
        "properties": document.properties,
        "property_links": _property_links(document, path),
        "tags": document.tags,
    }
    job = parts.job_for(part, document, scope().workspace, path)
    job = job._replace(keeps_line_ends=library().in_vault(scope(), path))
    if text("source") or not (rendered := _jobs.run(job.render)):
        return {**facts, "text": part.text, "line": part.line}
    destinations = library().resolve_links(scope(), path, rendered.addresses.targets)
    return {**facts, "html": rendered.addresses.filled_in(rendered.html, destinations)}


def _property_links(document: Document, path: str) -> list[dict[str, str]]:
    """The values in the front matter that are wiki links to documents."""
    values = values_at(document.properties, *(key.lower() for key in document.properties))
    links = {
        link: LinkTarget(link["target"], is_wiki=True)
        for value in values
        if (link := _WIKI_LINK.fullmatch(value))
    }
    destinations = library().resolve_links(scope(), path, list(links.values())) if links else {}
    return [
        {
            "value": link[0],
            "label": link["label"] or link["target"],
            "doc": found.path,
            "anchor": found.anchor,
        }
        for link, target in links.items()
        if (found := destinations.get(target)) and found.kind == "document"
    ]


def _version(side: str, errors: str = "strict") -> str:
    """One side of a diff or merge: the revision that its parameter names, else its posted text."""
    if rev := text(side):
        return library().read_bytes(scope(), text("path"), rev).decode(errors=errors)
    posted = request.get_json() if request.method == "POST" else {}
    if not isinstance(posted, dict) or not isinstance(given := posted.get(side, ""), str):
        raise DocsSearchError("bad_parameter", f'Send JSON in which "{side}" is a text.')
    # JSON can hold half of a surrogate pair, and UTF-8 cannot.
    return given.encode(errors="replace").decode()
