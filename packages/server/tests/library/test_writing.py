"""Notes, their revisions and their history."""

import errno
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from docs_search_server.errors import DocsSearchError
from docs_search_server.models import MAX_NOTE_BYTES, Scope

HERE = Scope()
NOTE = "uploads/n.md"


@pytest.fixture
def write(library):
    return lambda text, how="overwrite", name="n.md", **more: library.upload(
        HERE, name, text.encode(), if_exists=how, **more
    )


def refusal(action, *arguments, **named):
    with pytest.raises(DocsSearchError) as caught:
        action(*arguments, **named)
    return caught.value.code


def test_processes_creating_one_name_have_one_success(serve):
    servers = [serve(), serve(), serve()]
    with ThreadPoolExecutor(3) as pool:
        for name in (f"{number}.md" for number in range(10)):
            replies = list(pool.map(lambda s, n=name: s.post("upload", s.url, filename=n), servers))
            assert sorted(reply.status_code for reply in replies) == [200, 409, 409]
            [winner] = [s for s, reply in zip(servers, replies, strict=True) if reply.ok]
            assert (winner.docs / "uploads" / name).read_bytes() == winner.url.encode()


def test_the_second_of_two_editors_is_told(write, library):
    rev = write("first")["rev"]
    assert library.show(HERE, NOTE)["rev"] == rev
    write("mine", if_rev=rev)
    assert refusal(write, "theirs", if_rev=rev) == "stale_rev"
    assert refusal(library.delete, HERE, NOTE, if_rev=rev) == "stale_rev"
    assert library.show(HERE, NOTE)["body"] == "mine"


def test_a_failed_overwrite_leaves_the_note_whole(write, library, monkeypatch, tmp_path):
    write("old")
    write("older")
    write("old")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert refusal(write, "new") == "disk_full"
    assert library.show(HERE, NOTE)["body"] == "old"
    assert os.listdir(tmp_path / "docs/uploads") == ["n.md"]


@pytest.mark.parametrize("stored", ["\ufeff# A\r\n\r\ntext", "  text  \n\n", "\ufeff\ufeffx"])
def test_show_then_overwrite_changes_nothing(put, write, library, stored):
    path = put(NOTE, stored)
    write(library.show(HERE, NOTE)["body"])
    assert path.read_bytes() == stored.encode()
    assert len(library.history(HERE, NOTE)["versions"]) == 1


def test_names_are_cleaned_and_numbered(write):
    assert write("x", "error", "../../e.md")["path"] == "uploads/e.md"
    assert write("x", "error", ' .a:b?"\t.MD. ')["path"] == "uploads/a_b___.MD"
    assert [write("x", "keep", "e.md")["path"] for _ in "12"] == [
        "uploads/e-1.md",
        "uploads/e-2.md",
    ]
    assert refusal(write, "x", "overwrite", "ops/e.md") == "bad_filename"


def test_a_note_that_search_would_miss_is_refused(put, write):
    put(".docsignore", "n.md")
    assert refusal(write, "x") == "bad_filename"


def test_appends_start_a_line_and_each_make_a_version(write, library):
    for text in ("one", "two\n", "three"):
        write(text, "append")
    assert library.show(HERE, NOTE)["body"] == "one\ntwo\nthree"
    assert len(library.history(HERE, NOTE)["versions"]) == 3


def test_an_append_past_the_limit_or_to_a_skipped_file_changes_nothing(put, write):
    path = put(NOTE, "中文".encode("gbk"))
    assert refusal(write, "more", "append") == "unreadable"
    assert path.read_bytes() == "中文".encode("gbk")
    put(NOTE, "x" * MAX_NOTE_BYTES)
    assert refusal(write, "more", "append") == "too_large"


def test_a_nested_section_is_named_without_its_path(write, library):
    write("# 项目\n\n## 待办\n\n- 旧\n\n## 完成\n\n- 好\n")
    write("- 新", "append", section="待办")
    shown = library.show(HERE, NOTE, section="待办")
    assert (shown["body"], shown["line"]) == ("## 待办\n\n- 旧\n- 新\n\n", 3)
    write("- 只有", section="待办")
    assert library.show(HERE, NOTE)["body"] == "# 项目\n\n## 待办\n- 只有\n\n## 完成\n\n- 好\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_a_links_target_is_untouched(put, write, library):
    target, link = put("../target.md", "precious"), put(NOTE, "")
    for change in (lambda: write("new"), lambda: library.delete(HERE, NOTE)):
        link.unlink()
        link.symlink_to(target)
        change()
        assert not link.is_symlink()
        assert target.read_bytes() == b"precious"
    assert [each["size"] for each in library.history(HERE, NOTE)["versions"]] == [len("new")]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_an_edit_of_a_link_keeps_its_targets_text_private(put, write):
    target, link = put("target.md", "secret"), put(NOTE, "")
    target.chmod(0o600)
    link.unlink()
    link.symlink_to(target)
    write("more", "append")
    assert (link.read_text(), link.lstat().st_mode & 0o777) == ("secret\nmore", 0o600)


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes")
def test_an_overwrite_keeps_the_mode(put, write):
    path = put(NOTE, "old")
    path.chmod(0o640)
    write("new")
    assert path.stat().st_mode & 0o777 == 0o640


def test_history_recovers_a_note_until_it_is_purged(write, library, find, tmp_path):
    revs = [write(text)["rev"] for text in ("secret one", "secret two")]
    assert library.delete(HERE, NOTE)["rev"] == revs[1]
    assert [each["rev"] for each in library.history(HERE, NOTE)["versions"]] == revs[::-1]
    assert [each["path"] for each in library.history(HERE)["deleted"]] == [NOTE]
    assert library.show(HERE, NOTE, rev=revs[0])["body"] == "secret one"
    assert find("secret") == list((tmp_path / "docs").rglob("*.md")) == []
    library.delete(HERE, "uploads\\n.md", purge=True)
    assert refusal(library.show, HERE, NOTE, rev=revs[0]) == "not_found"
    assert not any(
        b"secret" in p.read_bytes() for p in (tmp_path / "docs").rglob("*") if p.is_file()
    )


def test_only_a_successful_write_makes_a_workspace(library, tmp_path):
    team = Scope("team/a")
    assert library.stats(team)["count"] == library.search(team, "x")["total"] == 0
    assert refusal(library.show, team, NOTE) == refusal(library.delete, team, NOTE) == "not_found"
    assert (
        refusal(library.upload, team, "n.md", b"x", if_exists="append", if_rev="1") == "stale_rev"
    )
    assert not (tmp_path / "home/workspaces").exists()
    library.upload(team, "n.md", b"x")
    assert (tmp_path / "home/workspaces/team_a/docs" / NOTE).read_bytes() == b"x"


def test_an_ignored_note_shows_no_history(put, write, library):
    rev = write("secret")["rev"]
    library.delete(HERE, NOTE)
    put(".docsignore", "uploads/")
    assert refusal(library.show, HERE, NOTE, rev=rev) == "not_found"
    assert library.history(HERE) == {"deleted": []}


@pytest.mark.skipif(sys.platform == "win32", reason="needs such a name")
def test_a_note_named_by_hand_can_be_appended_to(put, write):
    path = put("uploads/10:30.md", "one")
    write("two", "append", "10:30.md")
    assert path.read_bytes() == b"one\ntwo"


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes")
@pytest.mark.parametrize(("library_mode", "history_mode"), [(0o755, 0o700), (0o775, 0o770)])
def test_history_is_open_only_to_the_librarys_writers(put, write, library_mode, history_mode):
    docs = put(NOTE, "old").parents[1]
    docs.chmod(library_mode)
    write("new")
    history = docs / ".docs-search-history"
    assert history.stat().st_mode & 0o777 == history_mode
    assert {each.stat().st_mode & 0o777 for each in history.iterdir()} == {history_mode & 0o666}


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes")
def test_the_past_of_a_private_note_is_closed_to_the_librarys_group(
    put, write, library, monkeypatch
):
    monkeypatch.setattr("zlib.Z_BEST_SPEED", 0)  # Uncompressed, so that the text can be found.
    note = put(NOTE, "secret one")
    note.chmod(0o600)
    (docs := note.parents[1]).chmod(0o775)

    def modes_of_files_with_it():
        files = (path for path in docs.rglob("*") if path.is_file())
        return {path.stat().st_mode & 0o777 for path in files if b"secret" in path.read_bytes()}

    rev = write("secret two")["previous_rev"]
    assert modes_of_files_with_it() == {0o600}
    assert library.show(HERE, NOTE, rev=rev)["body"] == "secret one"
    library.delete(HERE, NOTE, purge=True)
    assert modes_of_files_with_it() == set()
