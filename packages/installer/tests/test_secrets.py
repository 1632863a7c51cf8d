"""A secret goes into one private file, and into no config, diff or message."""

import json
import stat
import sys
from pathlib import Path

import pytest

SECRET = "hunter2密码"
PROXY = f"u:{SECRET}@p:1"


def secret_file(machine, config=".cursor/mcp.json"):
    return Path(machine.entry(config)["args"][-1])


@pytest.mark.parametrize(
    ("flags", "env", "expected"),
    [
        ([], {"DOCS_SEARCH_TOKEN": SECRET}, ["--token-file"]),
        ([f"--mcp-arg=token={SECRET}"], {"DOCS_SEARCH_USER": "ignored"}, ["--token-file"]),
        (
            [],
            {"DOCS_SEARCH_USER": "u", "DOCS_SEARCH_PASSWORD": SECRET},
            ["--user", "u", "--password-file"],
        ),
        (
            ["--mcp-arg=user=u", f"--mcp-arg=--password={SECRET}"],
            {"DOCS_SEARCH_TOKEN": "ignored"},
            ["--user", "u", "--password-file"],
        ),
        ([f"--mcp-arg=proxy={PROXY}"], {"DOCS_SEARCH_PROXY": "ignored"}, ["--proxy-file"]),
        ([], {"DOCS_SEARCH_PROXY": PROXY}, ["--proxy-file"]),
    ],
)
def test_the_secret_is_in_one_private_file_only(machine, flags, env, expected):
    ran = machine.install("cursor,codex,goose", *flags, **env)

    path = secret_file(machine)
    assert machine.entry()["args"][2:-1] == expected
    assert machine.read(path) == (PROXY if "--proxy-file" in expected else SECRET)
    assert [p for p, text in machine.snapshot().items() if b"hunter2" in (text or b"")] == [path]
    assert "hunter2" not in ran.said
    if sys.platform != "win32":
        assert [stat.S_IMODE(p.stat().st_mode) for p in (path, path.parent)] == [0o600, 0o700]


@pytest.mark.parametrize("kind", ["token", "proxy"])
def test_the_users_own_file_is_used_where_it_is_and_never_removed(machine, kind):
    path = machine.write("own", SECRET)
    variable = {f"DOCS_SEARCH_{kind.upper()}": PROXY}
    machine.install("cursor", "--mcp-arg", f"{kind}-file=../user/own", **variable)
    assert (secret_file(machine), machine.secrets()) == (path, [])
    machine.uninstall()
    assert path.exists()


def test_a_token_and_a_proxy_are_saved_once_and_go_with_the_entry(machine):
    env = {"DOCS_SEARCH_TOKEN": SECRET, "DOCS_SEARCH_PROXY": PROXY}
    machine.install("cursor", **env)
    assert machine.install("cursor", **env).statuses == {"cursor": "unchanged"}
    assert machine.secrets() == [SECRET, PROXY]
    machine.uninstall()
    assert machine.secrets() == []


def test_the_record_for_the_command_line_follows_the_latest_secret_and_goes_with_it(machine):
    record = machine.home / ".docs-search/servers.json"
    machine.install("qwen", DOCS_SEARCH_TOKEN="first")
    login = {"DOCS_SEARCH_USER": "ops", "DOCS_SEARCH_PASSWORD": SECRET}
    machine.install("cursor", "--mcp-arg", "ca-bundle=ca.pem", url="127.0.0.1:8765/", **login)

    assert json.loads(machine.read(record)) == {
        machine.URL: {
            "user": "ops",
            "password-file": str(secret_file(machine)),
            "ca-bundle": str(machine.project / "ca.pem"),
        }
    }
    assert machine.secrets() == ["first", SECRET]
    machine.uninstall()
    assert not record.exists()


def test_a_damaged_record_is_named_and_costs_no_secret(machine):
    machine.install("cursor", DOCS_SEARCH_TOKEN=SECRET)
    machine.write(".docs-search/servers.json", "[")
    assert "servers.json is damaged" in machine.uninstall().out
    assert machine.secrets() == [SECRET]


def test_a_later_run_needs_no_secret_for_the_same_server_and_sends_it_to_no_other(machine):
    machine.install("cursor", DOCS_SEARCH_TOKEN=SECRET)
    assert machine.install("cursor,qwen").statuses == {"cursor": "unchanged", "qwen": "added"}
    assert secret_file(machine, ".qwen/settings.json") == secret_file(machine)

    machine.install("cursor", "--force", url="other:1")
    assert machine.entry()["args"] == ["--url", "other:1"]


def test_a_new_secret_needs_force_and_changes_only_the_agents_named(machine):
    machine.install("cursor,qwen", DOCS_SEARCH_TOKEN="old")

    assert machine.install("cursor", DOCS_SEARCH_TOKEN="new").statuses == {"cursor": "differs"}
    assert machine.secrets() == ["old"]

    machine.install("cursor", "--force", DOCS_SEARCH_TOKEN="new")
    assert machine.read(secret_file(machine)) == "new"
    assert machine.read(secret_file(machine, ".qwen/settings.json")) == "old"

    machine.install("qwen", "--force", DOCS_SEARCH_TOKEN="new")
    assert machine.secrets() == ["new"]


def test_a_secret_stays_until_the_last_entry_goes_even_one_in_a_project(machine):
    machine.install("cursor", DOCS_SEARCH_TOKEN=SECRET)
    machine.install("codex", "--project")
    machine.uninstall()
    assert machine.secrets() == [SECRET]
    machine.uninstall("--project")
    assert machine.secrets() == []


@pytest.mark.parametrize("flags", [["--force"], ["--uninstall"], ["--list"]])
@pytest.mark.parametrize(
    "args",
    [
        ["--url", "h", "--token", "hunter2"],
        ["--url", "h", "--password=hunter2"],
        ["--token", "--hunter2"],
        ["--url", "http://u:hunter2@h/?hunter2", "--proxy", "u:hunter2@p:1"],
    ],
)
def test_no_secret_of_ours_or_of_another_server_is_shown(machine, flags, args):
    servers = {
        "github": {"command": "gh", "args": ["hunter2"], "env": {"KEY": "hunter2"}},
        "docs-search": {"command": "docs-search-mcp", "args": args, "env": {"T": "hunter2"}},
    }
    machine.write(".cursor/mcp.json", json.dumps({"mcpServers": servers}) + " // hunter2")
    machine.write(".qwen/settings.json", '{\n  "apiKey": "hunter2"\n}')
    machine.write(".codex/config.toml", "mcp_servers = { a = { key = 'hunter2' } }")
    machine.write(".dsh/cordis.patch.yml", "[{key: hunter2}]")

    ran = machine.run("--url", "new:1", "--dry-run", "--mcp-arg", "token=hunter2", *flags)

    assert ran.code == 0
    assert "hunter2" not in ran.said
    assert ("***" in ran.out) == (flags != ["--list"])


@pytest.mark.parametrize(("url", "stays"), [("other:1", False), ("http://old:1/", True)])
@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        (
            "cursor",
            ".cursor/mcp.json",
            '{"mcpServers": {"docs-search": {"command": "docs-search-mcp", "env": {"MINE": "kept", '
            '"DOCS_SEARCH_URL": "old:1", "DOCS_SEARCH_TOKEN": "hunter2"}}}}',
        ),
        (
            "codex",
            ".codex/config.toml",
            '[mcp_servers.docs-search]\ncommand = "docs-search-mcp"\nargs = ["--url", "old:1"]\n'
            'cwd = "kept"\nenv.DOCS_SEARCH_USER = "u"\nenv.DOCS_SEARCH_PASSWORD = "hunter2"\n',
        ),
        (
            "goose",
            ".config/goose/config.yaml",
            "extensions:\n  docs-search:\n    cmd: docs-search-mcp\n    args: [--url, 'old:1']\n"
            "    description: kept\n    envs:\n      DOCS_SEARCH_TOKEN: hunter2\n",
        ),
    ],
    ids=["json", "toml", "yaml"],
)
def test_credentials_in_an_entrys_variables_go_to_no_other_server(
    machine, agent, name, text, url, stays
):
    machine.write(name, text)
    assert machine.install(agent, "--force", url=url).statuses == {agent: "replaced"}
    assert ("hunter2" in machine.read(name)) == stays
    assert "kept" in machine.read(name)


@pytest.mark.parametrize(
    "url", ["https://h/mcp?user=me@corp&key=hunter2", "https://u:hunter2?x@h/mcp"]
)
def test_an_address_with_a_question_mark_before_an_at_sign_shows_no_secret(machine, url):
    machine.write(".cursor/mcp.json", json.dumps({"mcpServers": {"docs-search": {"url": url}}}))
    ran = machine.run("--list")
    assert "configured" in ran.out
    assert "hunter2" not in ran.said


def test_a_server_is_recorded_although_its_path_prefix_needs_escapes(machine):
    machine.install("cursor", url="h:1/文档", DOCS_SEARCH_TOKEN=SECRET)
    assert json.loads(machine.read(".docs-search/servers.json")) == {
        "http://h:1/%E6%96%87%E6%A1%A3": {"token-file": str(secret_file(machine))}
    }
