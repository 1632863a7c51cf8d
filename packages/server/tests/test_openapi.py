"""The OpenAPI description says what the server really does."""

import json
import re
import subprocess
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import OpenAPIV31SpecValidator

from docs_search_server.errors import CODES
from harness import REPO, Server, clean_env, command

DESCRIPTION = json.loads(files("docs_search_server.web").joinpath("openapi.json").read_bytes())
SCHEMAS = DESCRIPTION["components"]["schemas"]
AUTH = {"Authorization": "Bearer t0ken"}
NOTE = "# Plan\n\n## A\n\nconnection pool\n\n### Risks\n\n## B\n\n### Risks\n"
PLAN = "uploads/plan.md"

# In order: the method, the route, its parameters, a body, and the code if it should fail.
CALLS = [
    ("POST", "/api/upload", {"filename": "plan.md"}, NOTE, None),
    ("POST", "/api/upload", {"filename": "plan.md", "ws": "team"}, NOTE, None),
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
    ("GET", "/healthz", {}, None, None),
    ("GET", "/metrics", {}, None, None),
    ("GET", "/openapi.json", {}, None, None),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    docs = tmp_path_factory.mktemp("docs")
    (docs / "legacy.md").write_bytes("旧的编码".encode("gbk"))
    with Server(docs, tmp_path_factory.mktemp("home"), "--token", "t0ken") as started:
        yield started


@pytest.fixture(scope="module")
def replies(server):
    return [
        server.http.request(method, server.url + route, params, body, AUTH, timeout=60)
        for method, route, params, body, _ in CALLS
    ]


def resolved(node):
    """Follows references, and closes each object so that a field left undescribed is an error."""
    if isinstance(node, list):
        return [resolved(each) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        kind, name = node["$ref"].split("/")[-2:]
        return resolved(DESCRIPTION["components"][kind][name])
    closed = {"additionalProperties": False} if "properties" in node else {}
    return {key: resolved(value) for key, value in node.items()} | closed


OPERATIONS = {
    (method.upper(), route): resolved(operation)
    for route, item in DESCRIPTION["paths"].items()
    for method, operation in item.items()
}


def assert_described(operation, reply):
    response = operation["responses"][str(reply.status_code)]
    media = reply.headers["Content-Type"].partition(";")[0]
    content = reply.json() if media == "application/json" else reply.text
    checker = Draft202012Validator.FORMAT_CHECKER
    schema = response["content"][media]["schema"]
    Draft202012Validator(schema, format_checker=checker).validate(content)
    assert all(header in reply.headers for header in response.get("headers", {}))
    if isinstance(content, dict) and "code" in content:
        assert f"`{content['code']}`" in response["description"]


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
        assert route == "/metrics" or reply.json().get("code") == code, (route, params)


def test_the_calls_use_every_operation_parameter_and_field(replies):
    for (method, route), operation in OPERATIONS.items():
        sent = [params for *where, params, _, _ in CALLS if where == [method, route]]
        assert sent, route
        assert set().union(*sent) == {each["name"] for each in operation.get("parameters", [])}
    seen = field_names([reply.json() for reply in replies if "/api/" in reply.url])
    assert seen == {name for schema in SCHEMAS.values() for name in schema.get("properties", {})}


def test_the_operations_that_need_credentials_are_those_described(server):
    for (method, route), operation in OPERATIONS.items():
        reply = server.http.request(method, server.url + route, timeout=60)
        assert reply.status_code == (200 if operation.get("security") == [] else 401)
        assert_described(operation, reply)


def test_a_write_from_another_origin_is_as_described(server):
    headers = AUTH | {"Origin": "https://elsewhere.invalid"}
    for route in ("/api/upload", "/api/delete"):
        reply = server.http.post(server.url + route, headers=headers, timeout=60)
        assert reply.json()["code"] == "foreign_origin"
        assert_described(OPERATIONS["POST", route], reply)


def test_every_error_code_is_described_with_its_status():
    statuses = {code: str(status) for code, (status, _) in CODES.items()}
    choices = SCHEMAS["Failure"]["properties"]["code"]["oneOf"]
    assert {each["const"]: each["description"][:3] for each in choices} == statuses
    contract = (REPO / "docs" / "SERVER-CONTRACT.md").read_text(encoding="utf-8")
    standard = {code: status for status, code in re.findall(r"\| (\d{3}) \| `(\w+)` \|", contract)}
    assert standard | dict(re.findall(r"\| `(\w+)` \| (\d{3}) \|", contract)) == statuses


def test_generated_requests_get_no_5xx_and_only_json(serve, tmp_path):
    server = serve("--token", "t0ken")
    report = tmp_path / "exchanges.har"
    arguments = [
        *("run", f"{server.url}/openapi.json", "--url", server.url),
        *("--header", f"Authorization: {AUTH['Authorization']}", "--include-path-regex", "^/api/"),
        *("--checks", "not_a_server_error,content_type_conformance,response_schema_conformance"),
        *("--phases", "examples,coverage,fuzzing", "--max-examples", "25", "--seed", "1"),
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
