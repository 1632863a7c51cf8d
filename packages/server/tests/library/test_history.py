"""Who changed what, and getting any version back."""

import getpass
import os
import random
import shutil
import subprocess
import sys

import pytest

from docs_search_server.access.tokens import TokenFile
from docs_search_server.errors import DocsSearchError
from docs_search_server.library import authorship, diffs
from docs_search_server.models import Access, Author, Scope
from docs_search_server.storage import edits
from docs_search_server.storage.notes import Notes
from docs_search_server.storage.settings import Settings
from docs_search_server.storage.workspaces import Workspaces

HERE = Scope()
NOTE = "uploads/n.md"
EDITOR, BOT = Scope(access=Access("editor")), Scope(access=Access("bot"), agent="cli\n1.0")


@pytest.fixture
def write(library):
    def written(text, how="overwrite", name="n.md", by=HERE, **more):
        return library.upload(by, name, text.encode(), if_exists=how, **more)["rev"]

    return written


@pytest.fixture
def unindexed(tmp_path):
    """Makes an edit as a write does, but leaves out the indexing, which takes most of its time."""
    settings = Settings(str(tmp_path / "docs"), str(tmp_path / "home"))
    notes = Notes(Workspaces(settings).one(HERE))
    return lambda edit: notes.apply(edit, Author("bot"), lambda *_: None)


def refusal(action, *arguments, **named):
    with pytest.raises(DocsSearchError) as caught:
        action(HERE, *arguments, **named)
    return caught.value


def texts(library, path=NOTE):
    versions = library.history(HERE, path)["versions"]
    return [library.read_bytes(HERE, path, each["rev"]).decode() for each in versions]


def feed(library, *fields, scope=HERE, **query):
    changes = library.changes(scope, **query)["changes"]
    return [" ".join(str(row[field]) for field in fields) for row in changes]


def test_each_write_is_a_change_with_its_author(write, library):
    write("pool 50")
    corrected = library.replace(EDITOR, NOTE, "50", "80")["rev"]
    write("wrong", "append", by=BOT)
    shown = library.show(HERE, NOTE)
    assert (shown["author"], shown["agent"]) == ("bot", "cli 1.0")
    library.restore(EDITOR, NOTE, corrected)
    library.delete(BOT, NOTE)
    assert feed(library, "action", "author") == [
        "delete bot",
        "restore editor",
        "append bot",
        "replace editor",
        f"create {getpass.getuser()}",
    ]
    assert feed(library, "rev", "previous_rev")[0] == f"None {corrected}"
    assert texts(library) == ["pool 80", "pool 80\nwrong", "pool 80", "pool 50"]


def test_an_edit_on_disk_is_a_version_of_its_own(put, write, library):
    write("pool 50", by=EDITOR)
    put(NOTE, "pool 80")
    assert "author" not in library.show(HERE, NOTE)
    assert texts(library) == ["pool 80", "pool 50"]
    write("wrong", "append", by=BOT)
    assert feed(library, "action", "author")[:2] == ["append bot", "overwrite (on disk)"]
    assert texts(library) == ["pool 80\nwrong", "pool 80", "pool 50"]


def test_authors_follow_each_change_of_the_log(write, library):
    def author():
        return library.show(HERE, NOTE).get("author")

    write("one", by=EDITOR)
    assert author() == "editor"
    library.delete(HERE, NOTE, purge=True)
    write("one", by=BOT)
    assert author() == "bot"
    library.move(HERE, NOTE, "uploads/m.md")
    library.move(EDITOR, "uploads/m.md", NOTE)
    assert author() == "editor"


@pytest.mark.parametrize("is_purged", [False, True], ids=["moved", "purged"])
def test_a_text_put_back_where_its_note_was_has_no_author(put, write, library, is_purged):
    write("one", by=EDITOR), write("two", name="newer.md", by=BOT)
    assert library.show(HERE, NOTE)["author"] == "editor"
    if is_purged:
        library.delete(BOT, NOTE, purge=True)
    else:
        library.move(BOT, NOTE, "uploads/m.md")
    put(NOTE, "one")
    assert [row["author"] for row in library.history(HERE, NOTE)["versions"]] == [""]
    assert "author" not in library.show(HERE, NOTE)
    assert library.show(HERE, "uploads/newer.md")["author"] == "bot"


def test_authors_outlast_a_copy_of_the_library(write, open_library, tmp_path):
    write("one", by=EDITOR), write("two", name="m.md", by=BOT)
    shutil.copytree(tmp_path / "docs", tmp_path / "copy", copy_function=shutil.copyfile)
    tree = open_library("copy")._workspaces.one(HERE)
    assert authorship.last_changed_by(tree, "EDITOR") == {NOTE}


def test_a_copied_note_is_read_for_its_author_only_when_it_changes(
    put, write, library, monkeypatch
):
    write("one", by=EDITOR)
    hashed, rev_of = [], authorship.rev_of
    monkeypatch.setattr(authorship, "rev_of", lambda data: hashed.append(data) or rev_of(data))
    for seconds, (text, author) in enumerate([("one", "editor"), ("two", None)]):
        os.utime(put(NOTE, text), (0, seconds))
        for _ in range(3):
            assert library.search(HERE, text)["results"][0].get("author") == author
    assert hashed == [b"one", b"two"]


def test_the_feed_ignores_the_case_of_any_authors_name(write, library):
    for number, name in enumerate(("Émile", "ÉMILE", "émile", "Emile")):
        write(str(number), by=Scope(access=Access(name)))
    assert feed(library, "author", author="émile") == ["émile", "ÉMILE", "Émile"]
    assert library.changes(HERE, author="nobody") == {"changes": [], "total": 0}


def test_the_feed_is_filtered_and_paged(put, write, library):
    write("1", name="a.md", folder="ops", by=EDITOR)
    write("2", name="b.md", folder="ops2", by=BOT)
    library.move(BOT, "uploads/ops/a.md", NOTE)
    write("3", name="w.md", by=Scope("team"))
    assert feed(library, "path", prefix="uploads/ops/") == ["uploads/ops/a.md"]
    assert feed(library, "action", author="Bot") == ["move", "create"]
    assert feed(library, "action", "current_path", path=NOTE) == [f"move {NOTE}", f"create {NOTE}"]
    assert feed(library, "action", path="uploads/ops/a.md") == ["move", "create"]
    assert feed(library, "path", limit=1, offset=1) == ["uploads/ops2/b.md"]
    assert [library.changes(HERE, since=when)["total"] for when in ("1h", "9999-01-01")] == [3, 0]
    every = feed(library, "ws", "id", scope=Scope("all"))
    assert sorted(every) == [" 1", " 2", " 3", "team 1"]
    assert feed(library, "ws", "id", scope=Scope("all"), offset=1, limit=2) == every[1:3]
    assert feed(library, "id", scope=Scope("all"), offset=10**20) == []
    put(".docsignore", "ops2/")
    assert library.changes(HERE)["total"] == 2 and feed(library, "id") == ["3", "1"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("team/plan.md", b"\xef\xbb\xbfa\r\n"),
        ("m.markdown", b"x"),
        ("empty.md", b""),
        ("gbk.md", "中文".encode("gbk")),
        *([] if sys.platform == "win32" else [("10:45.md", b"x")]),
    ],
)
def test_a_deleted_note_comes_back_byte_for_byte(put, library, name, content):
    file, path = put(f"uploads/{name}", content), f"uploads/{name}"
    file.chmod(0o600)
    mode, rev = file.stat().st_mode, library.delete(HERE, path)["rev"]
    file.parent.rmdir()
    assert f"Restore or read rev {rev}" in refusal(library.show, path).detail
    assert library.restore(HERE, path, rev)["path"] == path
    assert (file.read_bytes(), file.stat().st_mode) == (content, mode)
    assert library.history(HERE) == {"deleted": []}


def test_a_replaced_file_that_is_not_utf8_can_be_had(put, write, library):
    put(NOTE, "中文\n".encode("gbk"))
    write("中文\n")
    old = library.history(HERE, NOTE)["versions"][1]["rev"]
    assert library.read_bytes(HERE, NOTE, old) == "中文\n".encode("gbk")
    assert library.diff(HERE, NOTE, old)["diff"].endswith("\ufffd\n+中文\n")


def test_a_new_note_of_a_deleted_ones_name_is_another_note(write, library):
    first = write("first")
    library.delete(HERE, NOTE)
    second = write("second")
    assert texts(library) == ["second"]
    assert [(row["rev"], row["taken"]) for row in library.history(HERE)["deleted"]] == [
        (first, True)
    ]
    assert refusal(library.restore, NOTE, first).facts == {"rev": second}
    assert library.delete(HERE, NOTE, purge=True)["namesakes"] == 1
    library.restore(HERE, NOTE, first)
    assert texts(library) == ["first", "first"]


def test_either_of_two_notes_of_one_name_is_restored_or_purged(write, library):
    first = write("first")
    library.delete(HERE, NOTE)
    second = write("second")
    library.restore(HERE, NOTE, first, if_rev=second)
    assert [row["rev"] for row in library.history(HERE)["deleted"]] == [second]
    assert refusal(library.delete, NOTE, purge=True, rev=first).code == "not_found"
    library.delete(HERE, NOTE, purge=True, rev=second)
    assert library.history(HERE) == {"deleted": []}
    assert library.show(HERE, NOTE)["body"] == "first"


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes")
def test_a_private_note_stays_private_when_it_is_restored_over_another(put, library):
    put(NOTE, "secret").chmod(0o600)
    secret = library.delete(HERE, NOTE)["rev"]
    (file := put(NOTE, "public")).chmod(0o644)
    library.restore(HERE, NOTE, secret, if_rev=library.show(HERE, NOTE)["rev"])
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("secret", 0o600)


def test_the_latest_text_outlasts_the_removal_of_uploads(write, library, tmp_path):
    write("one")
    latest = write("two", "append")
    shutil.rmtree(tmp_path / "docs/uploads")
    [row] = library.history(HERE)["deleted"]
    assert row["rev"] == latest
    library.restore(HERE, row["path"], row["rev"])
    assert library.show(HERE, NOTE)["body"] == "one\ntwo"


@pytest.mark.parametrize(("rounds", "lines"), [(2, 4000), (40, 1)])
def test_a_purge_leaves_neither_text_nor_name_in_any_file(
    unindexed, library, tmp_path, monkeypatch, rounds, lines
):
    monkeypatch.setattr("zlib.Z_BEST_SPEED", 0)  # Uncompressed, so that a leftover would show.
    how = {"folder": "", "if_exists": "overwrite", "section": "", "if_rev": ""}
    for number in range(rounds):
        secret = "".join(f"hunter2 {number} {line}\n" for line in range(lines + number))
        unindexed(edits.upload("merger.md", secret.encode(), **how))
        unindexed(edits.upload(f"{number % 7}.md", b"harmless %d" % number * (number + 1), **how))
    library.move(HERE, "uploads/merger.md", "uploads/takeover.md")

    def stored():
        return b"".join(
            path.read_bytes() for path in (tmp_path / "docs").rglob("*") if path.is_file()
        )

    assert b"hunter2 1 " in stored()
    library.delete(HERE, "uploads/takeover.md", purge=True)
    assert not [word for word in (b"hunter2", b"merger", b"takeover") if word in stored()]
    assert library.changes(HERE)["total"] == rounds
    assert texts(library, "uploads/0.md")[-1].startswith("harmless 0")


def test_small_edits_of_a_large_note_take_little_room(put, unindexed, library, tmp_path):
    chance = random.Random(1)
    lines = [f"{chance.randbytes(40).hex()}\n" for _ in range(2500)]
    put(NOTE, text := "".join(lines))
    for line in chance.sample(lines, 20):
        unindexed(edits.replace(NOTE, line, "edited\n", ""))
    assert (tmp_path / "docs/.docs-search-history/log.sqlite").stat().st_size < 2 * len(text)
    assert texts(library)[-1] == text


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("work", [10**9, 10])
def test_git_can_apply_every_diff(tmp_path, monkeypatch, work):
    monkeypatch.setattr(diffs, "_MAX_WORK", work)
    chance, patch, wanted = random.Random(2), "", {}
    for number in range(100):
        lines = chance.choices(["a\n", "b\n", "c\r\n", "--- d\n", "\n", "e\rf\n"], k=30)
        old = "".join(lines) + chance.choice(["", "end"])
        for _ in range(chance.randrange(4)):
            at = chance.randrange(30)
            lines[at : at + chance.randrange(3)] = ["new\n"] * chance.randrange(3)
        new = wanted[f"{number}.md"] = ("".join(lines) + chance.choice(["", "end"])).encode()
        (tmp_path / f"{number}.md").write_bytes(old.encode())
        patch += diffs.unified(old.encode(), new, f"a/{number}.md", f"b/{number}.md")
    command = ["git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"]
    subprocess.run(command, input=patch.encode(), cwd=tmp_path, check=True)
    assert {name: (tmp_path / name).read_bytes() for name in wanted} == wanted


def test_a_diff_shows_only_what_changed_also_after_a_move_and_a_delete(write, library):
    old = write("".join(f"{number}\n" for number in range(20, 40)))
    new = library.replace(HERE, NOTE, "30", "thirty")["rev"]
    library.move(HERE, NOTE, "uploads/m.md")
    library.delete(HERE, "uploads/m.md")
    hunk = "@@ -8,7 +8,7 @@\n 27\n 28\n 29\n-30\n+thirty\n 31\n 32\n 33\n"
    assert library.diff(HERE, NOTE, old, new)["diff"].split("\n", 2)[2] == hunk
    assert "@@ -0,0 +1,20 @@" in library.diff(HERE, NOTE, "", old)["diff"]
    assert "@@ -1,20 +0,0 @@" in library.diff(HERE, "uploads/m.md", new)["diff"]
    assert refusal(library.diff, NOTE, "0123456789ab").code == "not_found"


def test_a_tokens_limits_and_name_hold_on_every_route(serve, tmp_path):
    tokens = TokenFile(str(tmp_path / "tokens.json"))
    secrets = {
        "admin": tokens.add("admin", read_only=False, workspaces=None),
        "reader": tokens.add("reader", read_only=True, workspaces=None),
        "limited": tokens.add("limited", read_only=False, workspaces=["own"]),
    }
    server = serve("--tokens", tokens.path)

    def use(name):
        server.http.headers["Authorization"] = f"Bearer {secrets.get(name, 'wrong')}"

    use("admin")
    rev = server.post("upload", "text", filename="n.md", agent="cli", author="liar").json()["rev"]
    [change] = server.get("changes").json()["changes"]
    assert (change["author"], change["agent"]) == ("admin", "cli")
    assert server.get("raw", path=NOTE, rev=rev).content == b"text"
    assert server.post("replace", '{"old": "text"}', path=NOTE).json()["code"] == "bad_parameter"
    named = {"path": NOTE, "rev": rev, "to": "uploads/m.md"}
    refusals = {"reader": "read_only", "limited": "forbidden_workspace", "no one": "unauthorized"}
    for name, code in refusals.items():
        use(name)
        replies = [server.post(route, **named) for route in ("replace", "move", "restore")]
        if name != "reader":
            replies += [server.get(route, **named) for route in ("changes", "diff", "raw")]
        assert {reply.json()["code"] for reply in replies} == {code}
    use("limited")
    assert server.get("changes", ws="all").json()["total"] == 0
