"""The command: its flags, its report, its exit status, and the same checks under plain pytest."""

import os
import re
import shutil
import socket
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import docs_search_contract
from docs_search_contract.credentials import Login
from docs_search_contract.request import Request
from docs_search_contract.rules import RULES
from harness import clean_env

from .faults import AUTH, TOKEN, amending, changing, ignoring, on, plain_text, saying
from .relay import Answer, Relay
from .running import finish, start

QUICK = ("--read-only", "--rule", "core.stats")


@pytest.fixture
def nobody():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--url", ""], "no server given"),
        (["--url", "ftp://127.0.0.1"], "must have the form"),
        (["--url", "127.0.0.1:port"], "must have the form"),
        (["--url", "http://[::1"], "must have the form"),
        (["--url", "127.0.0.1/?token=hunter2"], "must have the form"),
        (["--url", "http://team:hunter2@127.0.0.1"], "holds credentials"),
        (["--token", ""], "token is empty"),
        (["--token", "hunter2\r\nHost: x"], "cannot be sent"),
        (["--token", "hunter2", "--user", "team", "--password", "p"], "not both"),
        (["--token", "hunter2", "--token-file", "file"], "not both"),
        (["--password", "hunter2"], "given together"),
        (["--tokn", "hunter2"], "unknown flag --tokn"),
        (["--tok=hunter2"], "unknown flag --tok"),
        (["--user", "team", "--password", "my", "hunter2"], "stray word"),
        (["--token-file", "absent"], "cannot read --token-file absent"),
        (["--url", "https://127.0.0.1", "--ca-bundle", "absent"], "cannot load --ca-bundle"),
        (["--request-timeout", "0"], "--request-timeout must"),
        (["--rule", "core.sea"], "names no rule"),
        (["--rule", "strict.body"], "names no rule of --level core"),
        ([], "Check that the server is running"),
    ],
)
def test_bad_flags_exit_2_with_the_cause(suite, nobody, flags, cause):
    result = suite("--url", nobody, *flags)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err
    assert "hunter2" not in result.err


def test_credentials_that_are_missing_or_refused_exit_2(server, suite):
    for flags, cause in (((), "wants credentials"), (("--token", "x"), "refused the credentials")):
        result = suite("--url", server.url, *flags)
        assert result.code == 2
        assert cause in result.err


@pytest.mark.parametrize("answer", [plain_text, lambda call: Answer(200, b"<html>Log in</html>")])
def test_something_else_at_the_url_exits_2(suite, answer):
    with Relay("", answer) as relay:
        result = suite("--url", relay.url)
    assert result.code == 2
    assert "no JSON object" in result.err


def test_a_silent_server_exits_2_in_time(suite):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        result = suite("--url", f"127.0.0.1:{silent.getsockname()[1]}", "--request-timeout", "0.1")
    assert result.code == 2
    assert "no complete reply within 0.1 s" in result.err


def test_an_unknown_certificate_is_refused(server, suite, tls):
    with Relay(server.url, tls=tls[0]) as relay:
        result = suite("--url", relay.url, "--token", TOKEN)
    assert (result.code, relay.calls) == (2, [])
    assert "--ca-bundle" in result.err


def test_variables_and_files_give_credentials(server, suite, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCS_SEARCH_URL", server.url)
    monkeypatch.setenv("DOCS_SEARCH_TOKEN", TOKEN)
    assert suite(*QUICK).code == 0
    # A flag turns the token off, or the two would clash.
    (tmp_path / "secret").write_text(f"{TOKEN}\n", encoding="utf-8")
    assert suite(*QUICK, "--user", "any", "--password-file", tmp_path / "secret").code == 0


def test_a_server_that_says_it_is_writable_fails_if_it_is_not(server, suite):
    with Relay(server.url, on("upload", saying(403, error="no"))) as relay:
        result = suite("--url", relay.url, "--token", TOKEN, "--rule", "core.upload.creates")
    assert result.statuses == {"core.upload.creates": "FAILED"}


def test_only_listed_features_are_checked(server, suite):
    with Relay(server.url, changing("stats", "features", lambda _: ["skipped"])) as relay:
        result = suite("--url", relay.url, "--token", TOKEN, "--rule=skipped", "--rule=append.adds")
    assert result.statuses == {"skipped.rows": "passed", "append.adds": "not supported"}
    assert result.out.endswith("PASS for the rules chosen.\n")


def test_a_failure_shows_the_rule_the_request_and_the_reply(server, suite, tmp_path):
    junit = tmp_path / "new" / "junit.xml"
    with Relay(server.url, ignoring("list", "cat")) as relay:
        flags = ("--read-only", "--rule", "core.list", "--junitxml", junit)
        result = suite("--url", relay.url, "--token", TOKEN, *flags)
    curl = f"""-H "Authorization: Bearer ${{DOCS_SEARCH_TOKEN}}" '{relay.url}/api/list?cat=ops'"""
    failure = ElementTree.parse(junit).find("*/testcase[failure]")
    for text in (result.out, failure.findtext("failure")):
        assert RULES["core.list.cat"].text in text
        assert f"  request   curl -i {curl}\n  reply     200 " in text
        assert '"path": "ops2/alerts.md"' in text
    assert failure.find("properties/property").attrib == {"name": "rule", "value": "core.list.cat"}
    assert result.out.endswith(
        "1 failed, 2 passed, 0 not supported, 1 not run\nFAIL at the core level.\n"
    )


def test_only_the_junit_file_that_is_written_is_emptied(server, tmp_path):
    namesake = tmp_path / "$REPORT"
    namesake.write_bytes(b"mine")
    flags = ("--read-only", "--rule", "core.stats", "--junitxml", "$REPORT")
    finish(start(tmp_path, "--url", server.url, "--token", TOKEN, *flags, REPORT="junit.xml"))
    assert namesake.read_bytes() == b"mine"
    assert ElementTree.parse(tmp_path / "junit.xml").find("*/testcase") is not None


def test_an_unwritable_junit_file_exits_2(server, suite, tmp_path):
    result = suite("--url", server.url, "--token", TOKEN, "--junitxml", tmp_path)
    assert result.code == 2
    assert "cannot write --junitxml" in result.err


@pytest.mark.skipif(not (shutil.which("sh") and shutil.which("curl")), reason="needs sh and curl")
def test_a_curl_line_repeats_its_request_and_runs_nothing_else(tmp_path):
    text = "-'\"; touch ran `touch ran` $(touch ran) 100% \\n 你好\r\n\x1b"
    body = text.encode() + b"\xff\x001"
    with Relay("", saying(ok=True)) as relay:
        line = Request(
            "POST", relay.url, "upload", {"q": text}, Login(TOKEN).right, body=body
        ).curl()
        env = clean_env(tmp_path, PATH=os.environ["PATH"], DOCS_SEARCH_TOKEN=TOKEN)
        subprocess.run([shutil.which("sh")], input=line.encode(), env=env, cwd=tmp_path, check=True)
    [call] = relay.calls
    assert (call.method, call.params, call.body) == ("POST", {"q": text}, body)
    assert call.headers["authorization"] == AUTH["authorization"]
    assert line.isprintable()
    assert not (tmp_path / "ran").exists()


def test_the_callers_pytest_settings_and_encoding_change_nothing(server, tmp_path):
    (tmp_path / "conftest.py").write_text("raise SystemExit('loaded')", encoding="utf-8")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-flag", encoding="utf-8")
    env = {"PYTEST_ADDOPTS": "-k nothing", "PYTEST_PLUGINS": "absent", "PYTHONIOENCODING": "ascii"}
    with Relay(server.url, changing("stats", "count", lambda _: "你好")) as relay:
        result = finish(start(tmp_path, "--url", relay.url, "--token", TOKEN, *QUICK, **env))
    assert (result.code, result.err) == (1, "")
    assert result.rules("FAILED") == {"core.stats.shape", "core.stats.count"}
    assert sorted(os.listdir(tmp_path)) == ["conftest.py", "pytest.ini"]


def test_plain_pytest_runs_the_checks(server, tmp_path, nobody):
    folder = Path(docs_search_contract.__file__).parent
    installed = ("--pyargs", "docs_search_contract")

    def pytest_with(*arguments, **env):
        # Other packages' plugins only make the start slow.
        env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        return start(tmp_path, *arguments, program="pytest", **env)

    with Relay(server.url, amending("stats", lambda answer: answer.data.pop("version"))) as relay:
        flags = ("--token", TOKEN, *QUICK)
        processes = [
            pytest_with(folder, "--url", server.url, *flags),
            pytest_with(
                "-p", "docs_search_contract.plugin", *installed, "--url", relay.url, "-l", *flags
            ),
            pytest_with(*installed, DOCS_SEARCH_URL=nobody),
            pytest_with(*installed),
        ]
        by_path, failing, unreachable, no_url = map(finish, processes)
    # On its own, since it writes a note, which the runs above could count and not list.
    variables = {"DOCS_SEARCH_URL": server.url, "DOCS_SEARCH_TOKEN": TOKEN}
    by_variables = finish(pytest_with(*installed, "-k", "stats_has", **variables))
    assert (by_path.code, len(by_path.rules("passed"))) == (0, 4), by_path
    assert (failing.code, failing.rules("FAILED")) == (1, {"core.stats.features"}), failing.out
    assert TOKEN not in str(failing)
    assert (by_variables.code, by_variables.rules("passed")) == (0, {"core.stats.shape"})
    assert unreachable.code == 2
    assert re.search("cannot test .*Check that the server is running", str(unreachable))
    assert no_url.code == pytest.ExitCode.NO_TESTS_COLLECTED
    assert "No contract checks ran" in no_url.out
