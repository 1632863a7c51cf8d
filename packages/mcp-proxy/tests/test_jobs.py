"""What a team does with its memory, each in one call, against our real server."""

import json
import re
import sys

import pytest

FILLER = "".join(f"Step {number} of the long runbook.\n" for number in range(600))
DOCUMENTS = {
    "ops/db.md": "# Database\n\n## Ports\n\nIt listens on 5432. See [[Queue]].\n",
    "ops/网关.md": "# 网关\n\n周五回滚了支付网关，因为连接池耗尽了。\n",
}
QUEUE = (
    "---\nstatus: accepted\ntags: [infra]\npinned: true\n---\n# Queue\n\nOur job queue is NATS.\n"
)
OLD_QUEUE = "---\nstatus: superseded\ntags: [infra]\n---\n# Job queue\n\nOur job queue is Redis.\n"


@pytest.fixture
def server(serve, tmp_path):
    for path, text in DOCUMENTS.items():
        (tmp_path / "docs" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "docs" / path).write_bytes(text.encode())
    return serve("--user", "ops", "--password", "secret")


@pytest.fixture
def connect(server, agent):
    def start(*flags):
        proxy = agent("--url", server.url, "--user", "ops", "--password", "secret", *flags)
        proxy.request("initialize", clientInfo={"name": "zed", "version": "1"})
        return proxy

    return start


@pytest.fixture
def proxy(connect):
    return connect()


def text_of(server, path):
    file = server.docs / "uploads" / path
    return file.read_text(encoding="utf-8") if file.exists() else None


def follow(proxy, reply):
    """Makes the first call that a reply spells out."""
    tool, spelled = re.search(r": docs_(\w+) (.*)", reply).groups()
    pairs = re.findall(r'(\w+)=("[^"]*"|\w+)', spelled)
    return proxy.ok(tool, **{name: json.loads(value) for name, value in pairs})


@pytest.mark.parametrize("name", ["plan.markdown", "team/plan.MDX"])
def test_note_with_another_ending_can_be_edited_but_not_created(server, proxy, name):
    note = {"filename": f"uploads/{name}"}
    assert "bad_filename" in proxy.error("write", **note, content="new", if_exists="append")
    proxy.ok("write", filename="plan.md", content="one\n")
    proxy.ok("write", **note, move_from="plan.md")
    proxy.ok("write", **note, content="two\n", if_exists="overwrite")
    proxy.ok("write", **note, content="three\n", if_exists="append")
    assert text_of(server, name).split() == ["two", "three"]


@pytest.mark.skipif(sys.platform == "win32", reason="A name there holds no backslash.")
def test_backslash_is_part_of_a_name_only_where_a_note_has_it(server, proxy):
    proxy.ok("write", filename="team\\plan.md", content="one")
    proxy.ok("write", filename="uploads/team\\plan.md", old="one", content="two")
    assert text_of(server, "team/plan.md") == "two"
    (server.docs / "uploads/a\\b.md").write_bytes(b"by hand")
    follow(proxy, proxy.ok("delete", path="uploads/a\\b.md"))
    note = {"filename": "uploads/a\\b.md"}
    proxy.ok("write", **note, old="hand", content="us")
    assert "backslash" in proxy.error("write", **note, content="more", if_exists="append")
    proxy.ok("write", filename="ab.md", move_from=note["filename"])
    assert (text_of(server, "ab.md"), text_of(server, "a/b.md")) == ("by us", None)


def test_phrase_is_corrected_in_a_long_note(server, proxy):
    proxy.ok("write", filename="run.md", content=f"# Run\nport 80, or so\n{FILLER}")
    note = {"filename": "uploads/run.md"}
    assert len(proxy.ok("write", **note, old="port 80", content="port 8080")) < 400
    proxy.ok("write", **note, old=", or so", content="")
    assert text_of(server, "run.md") == f"# Run\nport 8080\n{FILLER}"

    assert "copy old from docs_read" in proxy.error("write", **note, old="port 9", content="x")
    assert "lines 10, 20" in proxy.error("write", **note, old="7 of the", content="x")
    assert "shrink=true" in proxy.error("write", **note, old=FILLER, content="")
    assert 'Pass ""' in proxy.error("write", **note, old="port 8080")
    for extra in {"section": "Run"}, {"if_exists": "append"}, {"restore": "1"}:
        assert "does not go with" in proxy.error("write", **note, old="port", content="x", **extra)
    assert text_of(server, "run.md") == f"# Run\nport 8080\n{FILLER}"


def test_changes_say_who_did_what_and_one_notes_are_diffs(proxy):
    proxy.ok("write", filename="n.md", content="# N\nport 80\n")
    proxy.ok("write", filename="n.md", old="80", content="8080")
    proxy.ok("write", filename="other.md", content="x")
    heading, *rows, _ = proxy.ok("info", mode="changes", since="1d").split("\n")
    assert heading == "3 changes to notes:"
    assert re.match(r"\S+Z replace uploads/n.md by ops via zed \(.*was \w+\)$", rows[1])
    diffs = proxy.ok("info", mode="changes", path="n.md")
    assert "\n-port 80\n+port 8080\n" in diffs and "\n+# N\n" in diffs and "other" not in diffs
    assert proxy.ok("info", mode="changes", author="nobody").startswith("0 changes")
    assert 'tag is for mode="list"' in proxy.error("info", mode="changes", tag="x")


def test_every_write_is_undone_by_the_call_that_its_reply_gives(server, connect):
    proxy = connect()
    follow(proxy, proxy.ok("write", filename="a/n.md", content="x"))
    assert text_of(server, "a/n.md") is None
    proxy.ok("write", filename="a/n.md", content="# N\none\n")
    for edit in [
        {"content": FILLER, "if_exists": "append"},
        {"content": "two", "if_exists": "overwrite", "section": "N"},
        {"content": "two", "old": "one"},
        {"filename": "b.md", "move_from": "a/n.md"},
    ]:
        reply = proxy.ok("write", **{"filename": "a/n.md"} | edit)
        assert text_of(server, "a/n.md") != "# N\none\n"
        follow(proxy, reply)
        assert text_of(server, "a/n.md") == "# N\none\n"
    follow(proxy, proxy.ok("delete", path="uploads/a/n.md"))
    assert text_of(server, "a/n.md") == "# N\none\n"


def test_restore_loses_neither_most_of_a_note_nor_another_note(server, proxy):
    first = re.search(r"rev: (\w+)", proxy.ok("write", filename="n.md", content="first"))[1]
    proxy.ok("write", filename="n.md", content=FILLER, if_exists="append")
    assert "shrink=true" in proxy.error("write", filename="n.md", restore=first)
    proxy.ok("delete", path="uploads/n.md")
    proxy.ok("write", filename="n.md", content="another")
    assert "[exists]" in proxy.error("write", filename="n.md", restore=first)
    assert text_of(server, "n.md") == "another"


def test_purge_that_a_delete_offers_spares_a_new_note_of_that_name(server, proxy):
    proxy.ok("write", filename="n.md", content="a secret")
    offer = proxy.ok("delete", path="uploads/n.md").split("\n")[-1]
    proxy.ok("write", filename="n.md", content="another")
    assert "purged" in follow(proxy, offer)
    assert text_of(server, "n.md") == "another"
    assert proxy.ok("info", mode="history").startswith("0 deleted")


def test_purge_tells_of_the_other_notes_that_its_path_has_held(proxy):
    proxy.ok("write", filename="n.md", content="a secret")
    proxy.ok("delete", path="uploads/n.md")
    proxy.ok("write", filename="n.md", content="another")
    told = proxy.ok("delete", path="uploads/n.md", purge=True).split("\n")[-1]
    assert "still kept: 1." in told
    assert follow(proxy, told).startswith("1 deleted")
    assert "still kept" not in proxy.ok("delete", path="uploads/n.md", purge=True)


def test_live_decision_is_listed_found_first_and_in_the_overview(proxy):
    proxy.ok("write", filename="adr/old.md", content=OLD_QUEUE)
    proxy.ok("write", filename="adr/queue.md", content=QUEUE)
    heading, row = proxy.ok("info", tag="infra", where="status:accepted").split("\n")
    assert heading == "1 docs:" and row.startswith("- uploads/adr/queue.md | Queue (")

    found = proxy.ok("search", query="Which job queue do we use?")
    assert re.search(r"\n1\. uploads/adr/queue.md .*\n \d{4}-\d\d-\d\d by ops", found)
    assert re.search(r"\. uploads/adr/old.md .*\n .*OUTDATED: superseded", found)
    assert ">Our job queue is NATS." in found
    assert "superseded" in proxy.call("read", path="uploads/adr/old.md").blocks[0]

    overview = proxy.ok("info", mode="overview")
    assert overview.startswith("4 documents.") and "Tags: infra 2" in overview
    assert re.search(r"- ops/ \(2 docs, \d+B, \w+\)", overview)
    assert "):\n- uploads/adr/queue.md | Queue\n" in overview
    assert "create uploads/adr/queue.md by ops via zed" in overview


def test_links_are_followed_and_survive_a_move(server, proxy):
    proxy.ok("write", filename="queue.md", content=QUEUE)
    proxy.ok("write", filename="see.md", content="[q](queue.md) and [[nowhere]]")
    facts, text = proxy.call("read", path="[[Queue]]").blocks
    assert text == QUEUE and facts.startswith("uploads/queue.md | ") and "by ops via zed" in facts
    assert "linked from: ops/db.md, uploads/see.md" in facts
    for path in "[[db#Ports]]", "ops/db.md#ports":
        facts, text = proxy.call("read", path=path).blocks
        assert text.startswith("## Ports") and "lines 3-5 of the section's 3-5" in facts
    assert "broken links: nowhere" in proxy.ok("read", path="uploads/see.md", outline=True)

    moved = proxy.ok("write", filename="adr/jobs.md", move_from="uploads/queue.md")
    assert "Links were updated in: uploads/see.md" in moved
    assert text_of(server, "see.md").startswith("[q](adr/jobs.md)")


def test_no_part_of_a_name_is_lost(server, proxy):
    for name, path in ("CI/CD notes", "CI/CD notes.md"), ("2027/01/02 会议.md",) * 2:
        proxy.ok("write", filename=name, content="one\n")
        proxy.ok("write", filename=name, content="two\n", if_exists="append")
        assert text_of(server, path) == "one\ntwo\n"
    assert "- uploads/CI/CD notes.md" in proxy.error(
        "write", filename="CD notes.md", old="one", content="1"
    )
    proxy.ok("write", filename="10:45.md", content="one")
    proxy.ok("write", filename="10:45.md", old="one", content="two")
    assert text_of(server, "10_45.md") == "two"


def test_attempt_to_fix_a_teams_document_makes_no_copy(server, connect):
    (server.docs / "README.md").write_bytes(b"# Read me\n5432")
    for proxy in connect(), connect("--workspace", "app", "--also", "."):
        for edit in [
            {"filename": "ops/db.md", "old": "5432"},
            {"filename": "ops/db.md", "if_exists": "overwrite"},
            {"filename": "ops/db.md", "if_exists": "append"},
            {"filename": "README.md", "old": "5432"},
            {"filename": "README.md", "if_exists": "append"},
            {"filename": "README.md", "if_exists": "overwrite"},
        ]:
            assert "one of the team's documents" in proxy.error("write", **edit, content="6432")
        assert proxy.ok("info", prefix="uploads").startswith("0 docs")
    proxy.ok("write", filename="uploads/ops/db.md", content="A note of the same name.")
    proxy.ok("write", filename="README.md", content="A new note, which appends then mean.")
    proxy.ok("write", filename="README.md", content="More.", if_exists="append")


def test_edit_of_a_teams_document_by_its_bare_name_is_not_told_to_start_a_note(proxy):
    for edit in {"old": "5432"}, {"if_exists": "overwrite", "section": "Ports"}:
        error = proxy.error("write", filename="DB.md", content="6432", **edit)
        assert "ops/db.md is one of the team's documents" in error
        assert "write one without" not in error


def test_append_to_the_old_name_of_a_note_is_told_where_it_went(proxy):
    proxy.ok("write", filename="queue.md", content=QUEUE)
    proxy.ok("write", filename="adr/7.md", move_from="queue.md")
    written = proxy.ok("write", filename="queue.md", content="Done.", if_exists="append")
    assert "this is a new one" in written and "- uploads/adr/7.md | Queue" in written


def test_move_to_a_folder_keeps_the_name(proxy):
    proxy.ok("write", filename="queue.md", content=QUEUE)
    assert "-> uploads/adr/queue.md" in proxy.ok("write", filename="adr/", move_from="queue.md")


def test_project_and_team_are_searched_together(connect):
    proxy = connect("--workspace", "app", "--also", ".")
    created = proxy.ok("write", filename="n.md", content="# Ours\nThe app listens on 8080.")
    assert "created a new workspace, app." in created
    assert "- ops/ (2 docs" in proxy.ok("info", mode="overview")
    found = proxy.ok("search", query="listens")
    assert "uploads/n.md [app] | Ours" in found and "ops/db.md | Database" in found
    assert proxy.call("read", path="ops/db.md").blocks[1] == DOCUMENTS["ops/db.md"]
    proxy.ok("write", filename="team.md", content="one", workspace=".")
    for edit in {"old": "one"}, {"if_exists": "append"}, {"if_exists": "overwrite"}:
        assert 'pass workspace="."' in proxy.error("write", filename="team.md", content="2", **edit)
    proxy.ok("write", filename="team.md", content="2", old="one", workspace=".")
    assert "Did you mean app?" in proxy.ok("write", filename="n.md", content="x", workspace="Apps")


def test_note_much_like_another_is_pointed_out(proxy):
    text = "# Postgres pool size\n\nWe raised the connection pool to 50, as workers starved.\n"
    proxy.ok("write", filename="pool-size.md", content=text)
    assert "- uploads/pool-size.md | " in proxy.ok("write", filename="pg-pool.md", content=text)
