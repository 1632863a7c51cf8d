"""The `docs-search` command, run as a process."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from pytest_httpserver import HTTPServer

from docs_search_server import VERSION
from docs_search_server.cli.arguments import COMMANDS, TOKEN_COMMANDS, parser
from docs_search_server.cli.flags import CONNECTION, LIBRARY, URL
from harness import REPO, OriginalServer, clean_env, command

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX system")
POSTGRES = "# Postgres\n\nWe raised the connection pool to 50.\n\n## Limits\n\nUse --dry-run.\n"
HOSTILE = "# T\x1b]0;owned\x07\r\n\r\nneedle \x1b[2J \x9b31m \u202e a\rb\r\n"


class Cli:
    def __init__(self, folder):
        self.folder, self.docs, self.home = folder, folder / "docs", folder / "home"

    def put(self, path, text):
        (self.docs / path).parent.mkdir(parents=True, exist_ok=True)
        (self.docs / path).write_bytes(text.encode() if isinstance(text, str) else text)

    def start(self, *words, env=None, **streams):
        line = [command("docs-search"), *words]
        return subprocess.Popen(
            line, cwd=self.folder, env=clean_env(self.home, **(env or {})), **streams
        )

    def run(self, *words, stdin="", env=None):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.start(*words, env=env, **pipes)
        out, err = process.communicate(stdin.encode() if isinstance(stdin, str) else stdin, 60)
        return process.returncode, out.decode(), err.decode()

    def __call__(self, *words, **options):
        code, out, err = self.run(*words, **options)
        assert code == 0, err
        return out

    def json(self, name, *words, **options):
        return json.loads(self(name, *words, "--json", **options))

    def fails(self, *words, code=1, **options):
        result = self.run(*words, **options)
        assert result[:2] == (code, ""), result
        assert "Traceback" not in result[2]
        return result[2]

    def on_terminal(self, *words, env=None):
        ours, theirs = os.openpty()
        process = self.start(*words, env=env, stdout=theirs, stderr=theirs)
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as screen:
            try:
                while chunk := screen.read(65536):
                    shown += chunk
            except OSError:  # how Linux says that the other side has closed
                pass
        assert process.wait(60) == 0
        return shown.decode().replace("\r\n", "\n")


@pytest.fixture
def cli(tmp_path):
    cli = Cli(tmp_path)
    cli.put("ops/postgres.md", POSTGRES)
    cli.put("ops2/回滚.md", "# 回滚\n\n周五回滚了支付网关 → pool\n")
    return cli


def test_search_needs_no_index_and_keeps_the_line_shapes_of_version_1(cli):
    timing, head, hit, snippet, blank = cli("search", "raised", "pool").split("\n")[:-1]
    assert re.fullmatch(r"\[\d+ms]", timing)
    assert head == '"raised pool" -> 1 matches (showing 1)'
    assert hit == "1. ops/postgres.md | Postgres (line 3)"
    assert snippet.startswith("   ") and "【raised】 the connection 【pool】" in snippet
    assert blank == ""
    assert cli("s", "zzzqqq") == 'no results for "zzzqqq"\n'


def test_other_commands_keep_the_line_shapes_of_version_1(cli):
    assert re.fullmatch(r"indexed 2 docs in \d+ms\n  docs: .+docs\n  db:   .+\n", cli("i"))
    assert re.fullmatch(
        r"docs:    .+docs\ndb:      .+\nrecords: 2\nupdated: \S+\nstale:   no\n", cli("st")
    )
    assert cli("l") == (
        "total: 2 docs\n\n\n### ops/\n  . ops/postgres.md -- Postgres (0KB)\n"
        "\n### ops2/\n  . ops2/回滚.md -- 回滚 (0KB)\n"
    )
    (cli.folder / "n.md").write_bytes(b"# N\n")
    first = cli("u", "n.md", "--if-exists", "overwrite")
    assert re.fullmatch(r"uploaded: n.md -> uploads/n.md\nreindexed 3 docs in \d+ms\n", first)
    assert "文件已存在: uploads/n.md" in cli.fails("upload", "n.md")
    assert cli("u", "n.md", "--if-exists", "keep").startswith("uploaded: n-1.md -> uploads/n-1.md")
    assert cli("u", "n.md", "--if-exists", "overwrite").startswith("overwrote: n.md -> uploads/")


@pytest.mark.parametrize(
    "words",
    [("--", "pool", "--dry-run"), ("pool", "-n", "3", "--", "--dry-run"), ("pool --dry-run",)],
)
def test_words_make_one_query_wherever_they_stand(cli, words):
    assert '"pool --dry-run" -> 1 matches' in cli("s", *words)


def test_near_matches_cannot_be_taken_for_hits(cli):
    out = cli("s", "why did we raise the postgres connection pool?")
    assert out.startswith("no results for ")
    assert "\nnear matches:\n~ ops/postgres.md | Postgres (line 3) missing: " in out
    assert not re.search(r"^\d+\. ", out, re.M)


def test_search_filters_and_pages_past_one_reply(cli):
    for number in range(120):
        cli.put(f"many/{number}.md", "pool")
    paths = [hit["path"] for hit in cli.json("s", "pool", "-n", "-1")["results"]]
    assert len(set(paths)) == 122
    page = cli.json("s", "pool", "--limit", "60", "--offset", "10")["results"]
    assert [hit["path"] for hit in page] == paths[10:70]
    out = cli("s", "pool", "--offset", "8")
    assert "(showing 8)\n9. " in out and "(106 more: " in out and "--offset 16" in out
    assert "-> 122 matches (showing 0)" in cli("s", "pool", "-n", "0")
    assert cli.json("s", "pool", "--prefix", "ops")["total"] == 1
    assert cli.json("s", "pool", "--cat", "many")["total"] == 120


def test_list_filters_sorts_and_pages(cli):
    os.utime(cli.docs / "ops/postgres.md", (0, 0))
    assert "postgres" not in cli("list", "--prefix", "ops2") + cli("list", "--cat", "ops2")
    assert cli("list", "--sort", "updated", "-n", "1", "--offset", "1") == (
        "total: 2 docs\n\n  . ops/postgres.md -- Postgres (0KB) 1970-01-01T00:00:00+00:00\n"
    )


def test_json_is_the_reply_of_a_server_on_the_same_library(cli, serve):
    server = serve()
    cli("upload", "-", "--name", "n.md", stdin="# From the terminal\npool\n")
    server.post("upload", "# From an agent\npool\n", filename="m.md")
    assert cli.json("search", "pool") == server.get("search", q="pool").json()
    assert cli.json("search", "pool")["total"] == 4
    assert cli.json("list") == server.get("list").json()
    assert cli.json("status") == server.get("stats").json()
    for name in ("show", "history"):
        assert cli.json(name, "uploads/m.md") == server.get(name, path="uploads/m.md").json()
    missing = json.loads(cli.fails("show", "postgres.md", "--json"))
    assert missing == server.get("show", path="postgres.md").json()


def test_show_in_a_pipe_is_the_exact_text(cli):
    cli.put("raw.md", HOSTILE + "no final newline")
    assert cli("sh", "raw.md") == HOSTILE + "no final newline"
    assert cli("show", "ops/postgres.md", "--section", "Limits") == "## Limits\n\nUse --dry-run.\n"
    outline = cli("show", "ops/postgres.md", "--outline")
    assert outline == "# Postgres (line 1)\n## Limits (line 5)\n"


@posix
def test_a_document_cannot_drive_the_terminal(cli):
    name = "a\x1b[31m\n1. forged.md"
    cli.put(name, HOSTILE)
    cli.put("bad\x1b[2J.md", b"\xff\xfe")
    runs = [("s", "needle"), ("s", "needle", "--exact"), ("show", name), ("list",), ("tree",)]
    runs += [("show", name, "--outline"), ("status",)]
    for words in [*runs, ("show", name, "--json")]:
        shown = cli.on_terminal(*words, env={"NO_COLOR": "1"})
        assert "\\u001b" in shown
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|\n1. forged", shown), words
    assert json.loads(shown)["body"] == HOSTILE
    assert "\x1b" not in cli("s", "needle") + cli.fails("show", "a\x1b[31m1. forged.md")


@posix
def test_colour_and_progress_are_only_for_a_terminal(cli):
    for number in range(250):
        cli.put(f"many/{number}.md", "filler")
    shown = cli.on_terminal("s", "raised", "--exact")
    assert "\rIndexing 100 of 252 files" in shown and "\x1b[1;31m【raised】\x1b[0m" in shown
    assert "\x1b" not in cli.on_terminal("s", "raised", env={"TERM": "dumb"})
    code, out, err = cli.run("index", "--rebuild")
    assert (code, err) == (0, "") and out.startswith("indexed 252 docs")


@pytest.mark.parametrize(
    "env", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}]
)
def test_text_is_utf8_under_any_locale(cli, env):
    cli("upload", "-", "--name", "你好.md", stdin="你好→\r\n", env=env)
    assert cli("show", "uploads/你好.md", env=env) == "你好→\r\n"
    assert "【你好→】" in cli("s", "你好→", env=env)
    assert "not found: 没有.md" in cli.fails("show", "没有.md", env=env)


@posix
def test_an_interrupted_upload_is_quiet_and_writes_nothing(cli):
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
    with cli.start("upload", "-", "--name", "n.md", **pipes) as process:
        process.stdin.write(b"x" * 2**20)  # more than a pipe holds, so it is reading by now
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=20)[1], process.returncode) == (b"", 130)
    assert not (cli.docs / "uploads").exists()


def test_a_closed_pipe_is_quiet(cli):
    cli.put("long.md", "line\n" * 200_000)
    with cli.start("show", "long.md", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"line\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_an_error(cli):
    with (
        open("/dev/full", "wb") as full,
        cli.start("show", "ops/postgres.md", stdout=full, stderr=subprocess.PIPE) as process,
    ):
        assert b"No space left" in process.stderr.read()
    assert process.returncode == 1


def test_a_note_is_edited_deleted_recovered_and_purged(cli):
    write, path = ("upload", "-", "--name", "t.md", "--if-exists"), "uploads/t.md"
    first = cli.json(*write, "error", stdin="# A\none\n# B\ntwo\n")["rev"]
    assert cli(*write, "append", "--section", "A", stdin="more\n").startswith("appended: ")
    text = cli("show", path)
    assert text == "# A\none\nmore\n# B\ntwo\n"
    assert "has changed" in cli.fails(*write, "overwrite", "--if-rev", first, stdin="lost")
    assert "has changed" in cli.fails("delete", path, "--if-rev", first)
    assert cli("history", path).split("\n")[0].endswith(f"{len(text)} bytes  (current)")
    advice = cli("delete", path)
    assert advice.startswith(f"deleted: {path}\n") and "--purge" in advice
    rev = re.search(r"--rev (\w+)", advice)[1]
    assert re.fullmatch(rf"{rev}  \S+  {len(text)} bytes  {path}\n", cli("history"))
    assert cli("show", path, "--rev", rev) == text
    cli("delete", path, "--purge")
    assert cli("history") == "no deleted notes\n"
    cli.fails("show", path, "--rev", rev)


def test_a_purge_tells_of_the_other_notes_that_its_path_has_held(cli):
    cli("upload", "-", "--name", "t.md", stdin="secret\n")
    cli("delete", "uploads/t.md")
    cli("upload", "-", "--name", "t.md", stdin="another note\n")
    assert "still kept: 1." in cli("delete", "uploads/t.md", "--purge")
    assert "still kept" not in cli("delete", "uploads/t.md", "--purge")


@pytest.mark.parametrize("is_remote", [False, True], ids=["folder", "server"])
def test_a_purge_by_rev_spares_the_live_note_of_that_path(cli, serve, is_remote):
    rev = cli.json("upload", "-", "--name", "t.md", stdin="secret\n")["rev"]
    cli("delete", "uploads/t.md")
    cli("upload", "-", "--name", "t.md", stdin="another note\n")
    delete = ("delete", "uploads/t.md", *(("--url", serve().url) if is_remote else ()))
    assert "--rev picks a deleted note" in cli.fails(*delete, "--rev", rev, code=2)
    assert "still kept: 1." in cli(*delete, "--purge", "--rev", rev)
    assert cli("show", "uploads/t.md") == "another note\n"
    assert cli("history") == "no deleted notes\n"


def test_a_purge_by_rev_is_not_sent_to_a_server_that_would_erase_the_live_note(cli):
    with HTTPServer("127.0.0.1") as old:
        old.expect_request("/api/stats").respond_with_json({"count": 1, "features": ["history"]})
        purge = ("delete", "uploads/t.md", "--purge", "--rev", "3f2a9c01b7de")
        assert "`changes`" in cli.fails(*purge, "--url", old.url_for("/"), code=2)
        assert {request.method for request, _ in old.log} == {"GET"}


def test_workspaces_are_apart_and_all_spans_them(cli):
    cli("upload", "-", "--name", "n.md", "--workspace", "w", stdin="# N\npool\n")
    assert cli.json("s", "pool")["total"] == 2
    out = cli("s", "pool", "--workspace", "all")
    assert "-> 3 matches (showing 3) (workspace=all)\n" in out and "uploads/n.md [w] | N" in out
    assert "  . uploads/n.md [w] -- N (0KB)\n" in cli("l", "--workspace", "all")
    assert "records: 3\n" in cli("st", "--workspace", "all")
    code, out, err = cli.run("s", "pool", "--workspace", "typo")
    assert (code, out) == (0, 'no results for "pool"\n') and "no workspace typo" in err
    assert os.listdir(cli.home / ".docs-search/workspaces") == ["w"]


def test_flags_beat_variables_and_a_db_file_is_left_alone(cli):
    (cli.folder / "other").mkdir()
    (cli.folder / "index.db").write_bytes(b"theirs")
    env = {"DOCS_SEARCH_DIR": "other", "DOCS_SEARCH_DB": "index.db"}
    assert "records: 0\n" in cli("st", env=env)
    out = cli("st", "--dir", "docs", env=env)
    assert "records: 2\n" in out and "index.db.docs-search" in out
    assert "flag.db.docs-search" in cli("st", "--db", "flag.db", env=env)
    assert (cli.folder / "index.db").read_bytes() == b"theirs"


def test_rebuild_starts_a_new_index_and_index_does_not(cli):
    def folders(*flags):
        index = re.search(r"db: +(.+)", cli("index", *flags))[1]
        return [entry.name for entry in os.scandir(index) if entry.is_dir()]

    assert folders() == folders() != folders("--rebuild")


@posix
def test_status_names_skipped_files_and_follow_links_takes_them_in(cli):
    (cli.folder / "outside.md").write_bytes(b"far")
    (cli.docs / "link.md").symlink_to(cli.folder / "outside.md")
    assert "skipped: 1\n  link.md: it is a link that leaves" in cli("status")
    assert "records: 3\n" in cli("status", "--follow-links")


@posix
def test_open_hands_the_file_to_the_system(cli):
    programs = cli.folder / "bin"
    programs.mkdir()
    env = {"PATH": str(programs)}
    assert "could not open" in cli.fails("open", "ops/postgres.md", env=env)
    for name in ("open", "xdg-open"):
        (programs / name).write_text('#!/bin/sh\nprintf %s "$1" > opened\n', encoding="utf-8")
        (programs / name).chmod(0o755)
    (cli.folder / "outside.md").write_bytes(b"far")
    cli.fails("o", "../outside.md", env=env)
    assert not (cli.folder / "opened").exists()
    cli("o", "ops/postgres.md", env=env)
    assert os.path.samefile((cli.folder / "opened").read_bytes(), cli.docs / "ops/postgres.md")


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (("show", "postgres.md"), 1, "try: ops/postgres.md"),
        (("show", "ops/postgres.md", "--section", "Nope"), 1, "try: Postgres > Limits"),
        (("search", " "), 2, "keyword"),
        (("search", "pool", "--bogus"), 2, "--bogus"),
        (("search", "pool", "--dir", "typo"), 2, "no folder"),
        pytest.param(("search", b"\xff"), 2, "not UTF-8", marks=posix),
        (("upload", "nope.md"), 1, "not found: nope.md"),
        (("upload", "-"), 2, "--name"),
        (("upload", "-", "--name", "x.txt"), 1, "invalid filename: x.txt"),
        (("upload", "-", "--name", "x.md"), 1, "empty"),
        (("upload", "-", "--name", "x.md", "--section", "A"), 2, "need --if-exists overwrite"),
        (("upload", "-", "--name", "x.md", "--if-exists", "overwrite", "--if-rev", ""), 2, "empty"),
        (("upload", "-", "--name", "x.md", "--if-exists", "overwrite", "--section="), 2, "empty"),
        (("upload", "-", "--name", "CI/CD.md"), 1, "--folder"),
        (("delete", "ops/postgres.md"), 1, "uploads/"),
        (("replace", "ops/postgres.md", "50", "60"), 1, "uploads/"),
        (("list", "--where", "status"), 2, "--where is KEY:VALUE"),
        (("list", "--tag", ""), 2, "empty"),
        (("list", "--token", "x"), 2, "Give --url"),
        (("list", "--url", "127.0.0.1:1", "--dir", "docs"), 2, "not both"),
        (("token", "list", "--tokens", "typo.json"), 2, "No tokens file"),
        (("token", "add", "two words", "--tokens", "t.json"), 2, "name"),
        (("token", "add", "a", "--tokens", "t.json", "--workspace", "all"), 1, "workspace"),
        (("token", "add", "a", "--tokens", "docs/ops/postgres.md"), 1, "damaged"),
    ],
    ids=lambda value: ascii(value)[:60],
)
def test_a_failure_names_its_cause_on_stderr(cli, words, code, cause):
    assert cause in cli.fails(*words, code=code)
    assert (cli.docs / "ops/postgres.md").read_bytes() == POSTGRES.encode()
    assert not (cli.docs / "uploads").exists()


def test_upload_refuses_what_the_server_would(cli):
    upload = ("upload", "-", "--name", "x.md")
    assert "UTF-8" in cli.fails(*upload, stdin="回滚".encode("gbk"))
    assert "10,485,760" in cli.fails(*upload, stdin=b"x" * (10 * 2**20 + 1))


def test_tokens_are_added_listed_and_revoked(cli):
    file = ("--tokens", "tokens.json")
    secret = cli("token", "add", "ci", *file).strip()
    limits = ("--read-only", "--workspace", ".", "--workspace", "team")
    other = cli.json("token", "add", "guest", *file, *limits)["token"]
    assert re.fullmatch(r"ds_[\w-]{43}", secret) and other != secret
    assert "already" in cli.fails("token", "add", "ci", *file, code=2)
    listed = cli("token", "list", *file)
    assert re.fullmatch(
        r"ci +\S+  read-write  workspaces: all\nguest +\S+  read-only   workspaces: \., team\n",
        listed,
    )
    assert secret not in (cli.folder / "tokens.json").read_text(encoding="utf-8")
    assert cli("token", "revoke", "ci", *file) == "revoked: ci\n"
    assert "No token has that name" in cli.fails("token", "revoke", "ci", *file, code=2)
    [row] = cli.json("token", "list", *file)["tokens"]
    assert row.pop("created")
    assert row == {"name": "guest", "read_only": True, "workspaces": ["", "team"]}


def test_tokens_added_at_once_are_all_kept(cli):
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    adding = [cli.start("token", "add", f"t{n}", "--tokens", "t.json", **quiet) for n in range(5)]
    assert [process.wait() for process in adding] == [0] * 5
    assert len(cli.json("token", "list", "--tokens", "t.json")["tokens"]) == 5


def test_version_and_help(cli):
    assert cli("--version") == f"docs-search {VERSION}\n"
    assert "examples:\n  docs-search search" in cli()
    assert "docs-search s -- --dry-run" in cli("search", "--help")


def test_a_list_of_workspaces_with_commas_is_questioned(cli):
    add = ("token", "add", "t", "--tokens", "tokens.json", "--workspace", "a,b")
    assert "--workspace a --workspace b" in cli.fails(*add, code=2)
    assert not (cli.folder / "tokens.json").exists()
    cli("upload", "-", "--name", "n.md", "--workspace", "a,b", stdin="text")
    assert cli(*add).startswith("ds_")


def test_a_server_in_the_environment_never_means_the_local_folder(cli):
    env = {"DOCS_SEARCH_URL": "ftp://127.0.0.1"}
    cli.fails("upload", "-", "--name", "n.md", stdin="text", env=env, code=2)
    assert not (cli.docs / "uploads").exists()
    assert "2 matches" in cli("search", "pool", "--dir", "docs", env=env)


def test_status_says_what_gitignore_left_out(cli):
    cli.put(".gitignore", "ops*/\n")
    assert "  .gitignore: ops*/ (2)\n" in cli("status")


@posix
def test_a_terminal_gets_passages_and_a_pipe_exact_matches(cli):
    question = ("search", "why did we raise the connection pool?")
    shown = cli.on_terminal(*question)
    assert "\x1b[1;31mpool\x1b[0m" in shown
    plain = re.sub(r"\x1b\[[\d;]+m", "", shown)
    assert "\n1. ops/postgres.md | Postgres" in plain
    assert "   | We raised the connection pool to 50.\n" in plain
    assert cli(*question, "--best").partition("\n")[2] == plain.partition("\n")[2]
    assert cli(*question).startswith("no results for ")
    assert cli.on_terminal(*question, "--exact").startswith("no results for ")


def session(cli, *where):
    """Uses every command that a server has too. Returns what was printed, less the times."""
    note, moved = "uploads/adr/queue.md", "uploads/jobs.md"
    text = "---\nstatus: accepted\ntags: [infra]\n---\n# Queue\nPort 5432. See [[Postgres]].\n"
    printed = []

    def run(name, *words, stdin="", code=0):
        result = cli.run(name, *where, *words, stdin=stdin)
        assert result[0] == code, result
        printed.append(re.sub(r"\d+ms|\d{4}-\d\d-\d\dT\S+", "", result[1] + result[2]))
        return printed[-1]

    run("upload", "-", "--name", "queue.md", "--folder", "adr", stdin=text)
    run("upload", "-", "--name", "index.md", stdin="[the decision](adr/queue.md)\n")
    before = re.search(r"--rev (\w+)", run("replace", note, "5432", "6432"))[1]
    assert "\n-Port 5432. See [[Postgres]].\n+Port 6432." in run("diff", note)
    assert "links updated in: uploads/index.md" in run("move", note, moved)
    assert run("restore", moved, "--rev", before).startswith(f"restored: {moved} (rev {before})")
    assert run("show", "[[Queue]]") == text
    assert f"move       {note} -> {moved}" in run("changes", moved, "--since", "1h")
    links = run("links", moved)
    assert "links: 1\n  ops/postgres.md -- Postgres\nbacklinks: 1\n  uploads/index.md" in links
    filters = ("--tag", "INFRA", "--where", "status:accepted", "--since", "7d")
    assert "total: 1 docs" in run("list", *filters)
    assert "-> 1 matches" in run("search", "postgres", *filters, "--prefix", "uploads")
    assert "| We raised" in run("search", "pool", "--best", "--path", "ops/postgres.md")
    assert "  + uploads/ -- 2 docs" in run("tree")
    assert "try: ops/postgres.md" in run("show", "postgres.md", code=1)
    assert "can be recovered" in run("delete", moved)
    assert moved in run("history")
    return printed


def test_a_server_gives_the_output_that_its_folder_does(cli, serve, tmp_path):
    shutil.copytree(cli.docs, tmp_path / "copy")
    # On a folder the author is the login name, so the token gets that name.
    cli("upload", "-", "--name", "n.md", "--dir", "who", stdin="text")
    login = cli.json("show", "uploads/n.md", "--dir", "who")["author"]
    (tmp_path / "token").write_text(cli("token", "add", login, "--tokens", "tokens.json"))
    server = serve("--tokens", str(tmp_path / "tokens.json"))
    assert "unauthorized" in cli.fails("list", "--url", server.url, "--json")
    saved = {server.url: {"token-file": str(tmp_path / "token")}}
    (cli.home / ".docs-search/servers.json").write_text(json.dumps(saved))
    assert session(cli, "--url", server.url) == session(cli, "--dir", "copy")
    status = cli("status", env={"DOCS_SEARCH_URL": server.url})
    assert status.startswith(f"docs:    {server.url}\nrecords: 3\n")
    assert "only on a folder" in cli.fails("open", "a.md", "--url", server.url, code=2)


def test_a_token_for_one_workspace_works_at_a_url(cli, serve):
    token = cli("token", "add", "ann", "--tokens", "t.json", "--workspace", "w").strip()
    server = serve("--tokens", str(cli.folder / "t.json"))
    there = ("--url", server.url, "--token", token)
    write = ("upload", "-", "--name", "n.md", "--if-exists", "append", "--workspace", "w", *there)
    assert "Made the workspace w." in cli.run(*write, stdin="text")[2]
    assert "n.md" in cli("list", "--author", "ann", "--workspace", "w", *there)
    assert "can use only: w" in cli.fails("list", *there)


def test_a_server_is_never_sent_what_it_would_ignore(cli, tmp_path):
    with OriginalServer(cli.docs, tmp_path / "theirs") as server:
        env = {"DOCS_SEARCH_URL": server.url}
        cli("upload", "-", "--name", "n.md", stdin="# A\none\n# B\ntwo\n", env=env)
        assert "1. ops/postgres.md | Postgres" in cli("search", "raised", "--cat", "ops", env=env)
        assert "total: 3 docs" in cli("list", env=env) and "records: 3" in cli("status", env=env)
        edit = ("upload", "-", "--name", "n.md", "--if-exists", "overwrite", "--section", "A")
        assert "`sections`" in cli.fails(*edit, stdin="new", env=env, code=2)
        assert "`filters`" in cli.fails("list", "--tag", "x", env=env, code=2)
        assert "two" in cli("show", "uploads/n.md", env=env)


def test_every_example_parses_and_every_flag_is_in_the_manual():
    manual = (REPO / "docs/cli.md").read_text(encoding="utf-8")
    for each in (*COMMANDS, *TOKEN_COMMANDS):
        for example in each.examples:
            given = vars(parser().parse_args(example.split()))
            assert given.get("action", given["command"]) == each.names[0]
        every = (*each.flags, *LIBRARY, URL, *CONNECTION)
        flags = [name for flag in every for name in flag.names if name.startswith("-")]
        for word in (*each.names, *flags):
            assert re.search(rf"(`|`token |, ){word}[ `]", manual), word


def test_json_is_not_mixed_with_lines_about_the_index(cli):
    cli.put("pool.md", POSTGRES)
    errors = []
    for flags in ([], ["--json"]):
        cli("index")
        for meta in cli.home.glob(".docs-search/indexes/*/*/meta.json"):
            meta.write_text("damaged")
        errors.append(cli.run("search", "pool", *flags)[2])
    assert "Building the index again" in errors[0]
    assert errors[1] == ""
