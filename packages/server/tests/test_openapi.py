"""The OpenAPI description says what the server really does."""

import json
import re
import subprocess
from hashlib import sha256
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import OpenAPIV31SpecValidator
from pytest_httpserver import HTTPServer

from docs_search_server.errors import CODES
from docs_search_server.library.library import Library
from docs_search_server.storage.settings import Settings
from docs_search_server.web.app import create_app
from docs_search_server.web.options import Options
from fake_embeddings import FakeEndpoint
from harness import REPO, Server, clean_env, command

DESCRIPTION = json.loads(files("docs_search_server.web").joinpath("openapi.json").read_bytes())
SCHEMAS = DESCRIPTION["components"]["schemas"]
AUTH = {"Authorization": "Bearer t0ken"}
NOTE = "# Plan\n\n## A\n\nconnection pool\n\n### Risks\n\n## B\n\n### Risks\n"
PLAN = "uploads/plan.md"
OLD, MOVED = "uploads/db/old.md", "uploads/moved.md"
OLD_NOTE = "---\ntags: [db]\nstatus: draft\nsuperseded_by: plan\n---\npool [[plan]] [[lost]]\n"
PLAN_REV, OLD_REV = (sha256(text.encode()).hexdigest()[:12] for text in (NOTE, OLD_NOTE))
FILTERS = {"tag": "db", "where": "status:draft", "since": "1d", "author": "token", "also": "team"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
# A browser sends this with a request of the server's own page.
OWN_PAGE = {"Sec-Fetch-Site": "same-origin", "X-Requested-With": "docs-search"}

# In order: the method, the route, its parameters, a body, and the code if it should fail.
# A body that is a dict is sent as JSON.
CALLS = [
    ("POST", "/api/upload", {"filename": "plan.md"}, NOTE, None),
    ("POST", "/api/upload", {"filename": "plan.md", "ws": "team", "verbatim": 1}, NOTE, None),
    (
        "POST",
        "/api/upload",
        {"filename": "plan.md", "if_exists": "append", "section": "B"},
        "b",
        None,
    ),
    ("POST", "/api/upload", {"filename": "plan.md", "if_exists": "overwrite"}, NOTE, None),
    ("POST", "/api/upload", {"filename": "plan.md"}, "x", "exists"),
    ("POST", "/api/upload", {"filename": "plan.txt"}, "x", "bad_filename"),
    ("POST", "/api/upload", {"filename": "n.md"}, "", "empty_body"),
    ("POST", "/api/upload", {"filename": "n.md"}, b"\xff", "not_utf8"),
    ("POST", "/api/upload", {"filename": "n.md"}, b"x" * 10_485_761, "too_large"),
    ("POST", "/api/upload", {"filename": "n.md", "if_exists": "?"}, "x", "bad_parameter"),
    (
        "POST",
        "/api/upload",
        {"filename": "n.md", "if_exists": "append", "if_rev": "0"},
        "x",
        "stale_rev",
    ),
    ("POST", "/api/upload", {"filename": "n.md", "ws": "all"}, "x", "all_not_allowed"),
    ("POST", "/api/upload", {"filename": "old.md", "folder": "db", "agent": "a"}, OLD_NOTE, None),
    ("POST", "/api/upload", {"filename": "plan-copy.md", "ws": "team"}, NOTE, None),
    ("GET", "/api/search", {"q": "pool", "mode": "best", "bytes": 500, **FILTERS}, None, None),
    ("GET", "/api/search", {"q": "pool", "path": PLAN, "snippets": 0}, None, None),
    ("GET", "/api/search", {"q": "pool", "sort": "updated"}, None, None),
    ("GET", "/api/search", {"q": "pool", "mode": "?"}, None, "bad_parameter"),
    ("GET", "/api/list", FILTERS, None, None),
    ("GET", "/api/tree", {"prefix": "uploads", "sort": "updated", "also": "team"}, None, None),
    ("GET", "/api/tree", {"ws": "all", "limit": 1, "offset": 1}, None, None),
    ("GET", "/api/links", {"path": OLD}, None, None),
    ("GET", "/api/links", {"path": OLD, "ws": "team"}, None, "not_found"),
    ("GET", "/api/show", {"path": "[[old]]", "suggest": 0}, None, None),
    ("GET", "/api/show", {"path": f"{PLAN}#b"}, None, None),
    ("GET", "/api/raw", {"path": OLD, "rev": OLD_REV}, None, None),
    ("GET", "/api/raw", {"path": OLD, "ws": "team"}, None, "not_found"),
    ("POST", "/api/replace", {"path": OLD, "agent": "a"}, {"old": "pool", "new": "it"}, None),
    ("POST", "/api/replace", {"path": OLD}, {"old": "pool", "new": ""}, "no_match"),
    ("POST", "/api/replace", {"path": OLD}, {"old": "[[", "new": ""}, "ambiguous_match"),
    ("POST", "/api/replace", {"path": OLD, "if_rev": "0"}, {"old": "a", "new": ""}, "stale_rev"),
    ("POST", "/api/replace", {"path": OLD, "ws": "team"}, "no JSON", "bad_parameter"),
    ("GET", "/api/diff", {"path": OLD, "from": OLD_REV}, None, None),
    ("GET", "/api/diff", {"path": PLAN, "to": PLAN_REV, "ws": "team"}, None, None),
    ("POST", "/api/restore", {"path": OLD, "rev": OLD_REV, "agent": "a"}, "", None),
    ("POST", "/api/restore", {"path": OLD, "rev": OLD_REV, "if_rev": OLD_REV}, "", None),
    ("POST", "/api/restore", {"path": "legacy.md", "rev": "0", "ws": "team"}, "", "not_editable"),
    ("POST", "/api/move", {"path": OLD, "to": PLAN}, "", "exists"),
    ("POST", "/api/move", {"path": OLD, "to": MOVED, "ws": "team"}, "", "not_found"),
    ("POST", "/api/move", {"path": OLD, "to": MOVED, "if_rev": OLD_REV, "agent": "a"}, "", None),
    ("POST", "/api/delete", {"path": MOVED, "agent": "a"}, "", None),
    ("POST", "/api/upload", {"filename": "moved.md"}, "A namesake.", None),
    ("GET", "/api/history", {}, None, None),
    ("POST", "/api/restore", {"path": MOVED, "rev": OLD_REV}, "", "exists"),
    ("GET", "/api/changes", {"ws": "all", "since": "1d", "author": "token"}, None, None),
    (
        "GET",
        "/api/changes",
        {"prefix": "uploads", "path": PLAN, "limit": 1, "offset": 1},
        None,
        None,
    ),
    ("GET", "/api/changes", {"since": "?"}, None, "bad_parameter"),
    ("POST", "/api/delete", {"path": MOVED, "purge": 1, "rev": OLD_REV}, "", None),
    ("POST", "/mcp", {"ws": "team", "also": "."}, LIST_TOOLS, None),
    ("POST", "/mcp", {}, {"jsonrpc": "2.0", "method": "notifications/initialized"}, None),
    ("POST", "/mcp", {}, {"jsonrpc": "1.0"}, None),
    ("POST", "/mcp", {}, "no JSON", "bad_request"),
    ("POST", "/sign-in", {}, {"secret": "wrong"}, "unauthorized"),
    ("POST", "/sign-in", {}, {"secret": "t0ken"}, None),
    ("POST", "/sign-out", {}, "", None),
    ("GET", "/api/stats", {}, None, None),
    ("GET", "/api/stats", {"ws": "all"}, None, None),
    ("GET", "/api/stats", {"ws": "unknown"}, None, None),
    ("GET", "/api/stats", {"ws": ".."}, None, "bad_workspace"),
    ("GET", "/api/search", {"q": "pool", "cat": "uploads", "prefix": "uploads"}, None, None),
    ("GET", "/api/search", {"q": "pool", "ws": "all", "limit": 1, "offset": 1}, None, None),
    ("GET", "/api/search", {"q": "connection pool timeout", "ws": "all"}, None, None),
    ("GET", "/api/search", {"q": " "}, None, "empty_query"),
    ("GET", "/api/search", {"q": "x" * 2001}, None, "query_too_long"),
    ("GET", "/api/list", {"ws": "all", "sort": "updated", "limit": 5, "offset": 1}, None, None),
    ("GET", "/api/list", {"cat": "uploads", "prefix": "uploads"}, None, None),
    ("GET", "/api/list", {"sort": "size"}, None, "bad_parameter"),
    ("GET", "/api/show", {"path": PLAN, "ws": "team"}, None, None),
    ("GET", "/api/show", {"path": PLAN, "section": "A"}, None, None),
    ("GET", "/api/show", {"path": PLAN, "section": "Risks"}, None, "ambiguous_section"),
    ("GET", "/api/show", {"path": PLAN, "section": "C"}, None, "no_section"),
    ("GET", "/api/show", {"path": PLAN, "rev": "0"}, None, "not_found"),
    ("GET", "/api/show", {"path": "plan.md"}, None, "not_found"),
    ("GET", "/api/show", {"path": "a\0b"}, None, "bad_path"),
    ("GET", "/api/show", {"path": "legacy.md"}, None, "unreadable"),
    ("GET", "/api/history", {"path": PLAN}, None, None),
    ("GET", "/api/history", {"path": "uploads/absent.md"}, None, "not_found"),
    ("GET", "/api/history", {"ws": "all"}, None, "all_not_allowed"),
    ("POST", "/api/delete", {"path": PLAN, "if_rev": "0"}, "", "stale_rev"),
    ("POST", "/api/delete", {"path": "legacy.md"}, "", "not_deletable"),
    ("POST", "/api/delete", {"path": PLAN, "purge": 2}, "", "bad_parameter"),
    ("POST", "/api/delete", {"path": PLAN}, "", None),
    ("GET", "/api/history", {}, None, None),
    ("POST", "/api/delete", {"path": PLAN, "ws": "team", "purge": 1}, "", None),
    ("POST", "/api/delete", {"path": PLAN}, "", "not_found"),
    ("GET", "/api/about", {"ws": "team"}, None, None),
    ("GET", "/healthz", {}, None, None),
    ("GET", "/metrics", {}, None, None),
    ("GET", "/openapi.json", {}, None, None),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    docs = tmp_path_factory.mktemp("docs")
    (docs / "legacy.md").write_bytes("旧的编码".encode("gbk"))
    (docs / ".gitignore").write_text("draft.md\n")
    (docs / "draft.md").write_text("Left out.")
    with HTTPServer("127.0.0.1", threaded=True) as embeddings:
        flags = ("--token", "t0ken", "--embeddings-url", FakeEndpoint(embeddings).url)
        with Server(docs, tmp_path_factory.mktemp("home"), *flags) as started:
            yield started


@pytest.fixture(scope="module")
def replies(server):
    def send(method, route, params, body):
        content = {"json": body} if isinstance(body, dict) else {"data": body}
        headers = OWN_PAGE if route.startswith("/sign-") else AUTH
        url = server.url + route
        return server.http.request(method, url, params, headers=headers, timeout=60, **content)

    return [send(*request) for *request, _ in CALLS]


def resolved(node):
    """Follows references, and closes each object so that a field left undescribed is an error."""
    if isinstance(node, list):
        return [resolved(each) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        kind, name = node["$ref"].split("/")[-2:]
        return resolved(DESCRIPTION["components"][kind][name])
    closed = {"additionalProperties": False} if "type" in node and "properties" in node else {}
    return {key: resolved(value) for key, value in node.items()} | closed


OPERATIONS = {
    (method.upper(), route): resolved(operation)
    for route, item in DESCRIPTION["paths"].items()
    for method, operation in item.items()
}


def assert_described(operation, reply):
    response = operation["responses"][str(reply.status_code)]
    if "content" not in response:
        assert not reply.content
        return
    media = reply.headers["Content-Type"].partition(";")[0]
    content = reply.json() if media == "application/json" else reply.text
    checker = Draft202012Validator.FORMAT_CHECKER
    schema = response["content"][media]["schema"]
    Draft202012Validator(schema, format_checker=checker).validate(content)
    assert all(header in reply.headers for header in response.get("headers", {}))
    if isinstance(content, dict) and "code" in content:
        assert f"`{content['code']}`" in response["description"]


def as_json(reply):
    is_json = reply.headers.get("Content-Type", "").startswith("application/json")
    return reply.json() if is_json and reply.content else {}


def field_names(value):
    if isinstance(value, dict):
        return set(value).union(*map(field_names, value.values()))
    return set().union(*map(field_names, value)) if isinstance(value, list) else set()


def test_the_description_is_valid_and_served(server):
    OpenAPIV31SpecValidator(DESCRIPTION).validate()
    assert server.http.get(f"{server.url}/openapi.json", headers=AUTH).json() == DESCRIPTION
    stats = server.http.get(f"{server.url}/api/stats", headers=AUTH).json()
    assert DESCRIPTION["info"]["version"] == stats["version"]


def test_real_replies_are_as_described(replies):
    for (method, route, params, _, code), reply in zip(CALLS, replies, strict=True):
        assert_described(OPERATIONS[method, route], reply)
        assert as_json(reply).get("code") == code, (route, params)


def test_the_calls_use_every_operation_parameter_and_field(replies):
    for (method, route), operation in OPERATIONS.items():
        sent = [params for *where, params, _, _ in CALLS if where == [method, route]]
        assert sent, route
        described = [each for each in operation.get("parameters", []) if each["in"] == "query"]
        assert set().union(*sent) == {each["name"] for each in described}, route
    ours = [reply for reply in replies if re.search("/api/|/sign-in", reply.url)]
    seen = field_names(list(map(as_json, ours)))
    assert seen == {name for schema in SCHEMAS.values() for name in schema.get("properties", {})}


def test_every_route_but_those_of_the_page_is_described(tmp_path):
    settings = Settings(str(tmp_path / "docs"), str(tmp_path / "home"))
    with Library(settings) as library:
        rules = create_app(library, Options(settings), None).url_map.iter_rules()
    routes = [rule for rule in rules if not rule.endpoint.startswith(("page.", "static"))]
    served = {(method, rule.rule) for rule in routes for method in rule.methods - {"HEAD"}}
    assert served == set(OPERATIONS)


def test_the_operations_that_need_credentials_are_those_described(server):
    for (method, route), operation in OPERATIONS.items():
        reply = server.http.request(method, server.url + route, timeout=60)
        assert (reply.status_code == 401) == (operation.get("security") != []), route
        assert_described(operation, reply)


def test_a_write_from_another_origin_is_as_described(server):
    headers = AUTH | {"Origin": "https://elsewhere.invalid"}
    for route in (route for method, route in OPERATIONS if method == "POST"):
        reply = server.http.post(server.url + route, headers=headers, timeout=60)
        assert reply.json()["code"] == "foreign_origin"
        assert_described(OPERATIONS["POST", route], reply)


def test_every_error_code_is_described_with_its_status():
    statuses = {code: str(status) for code, (status, _) in CODES.items()}
    choices = SCHEMAS["Failure"]["properties"]["code"]["oneOf"]
    assert {each["const"]: each["description"][:3] for each in choices} == statuses
    contract = (REPO / "docs" / "SERVER-CONTRACT.md").read_text(encoding="utf-8")
    standard = {code: status for status, code in re.findall(r"\| (\d{3}) \| `(\w+)` \|", contract)}
    assert standard | dict(re.findall(r"\| `(\w+)` \| (\d{3})\b", contract)) == statuses


def test_generated_requests_get_no_5xx_and_only_json(serve, tmp_path):
    server = serve("--token", "t0ken")
    report = tmp_path / "exchanges.har"
    arguments = [
        *("run", f"{server.url}/openapi.json", "--url", server.url),
        *("--header", f"Authorization: {AUTH['Authorization']}", "--include-path-regex", "^/api/"),
        *("--exclude-path", "/api/raw"),  # Its reply is a file.
        *("--checks", "not_a_server_error,content_type_conformance,response_schema_conformance"),
        *("--phases", "examples,coverage,fuzzing", "--max-examples", "15", "--seed", "1"),
        *("--generation-database", "none", "--report-har-path", report),
    ]
    done = subprocess.run(
        [command("schemathesis"), *arguments],
        env=clean_env(server.home, PYTHONUTF8="1"),
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    responses = [entry["response"] for entry in json.loads(report.read_bytes())["log"]["entries"]]
    assert sum(response["status"] == 200 for response in responses) > 100
    for response in responses:
        assert response["status"] < 500
        assert isinstance(json.loads(response["content"]["text"]), dict)
