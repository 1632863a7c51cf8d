"""Files as people save them."""

import errno
import os
import shutil
import sys

import pytest

from docs_search_server.errors import DocsSearchError
from docs_search_server.models import MAX_NOTE_BYTES, Scope
from docs_search_server.storage import tree
from docs_search_server.storage.settings import Settings

HERE = Scope()
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, FIFOs or modes")


def titles(library):
    return {row["path"]: row["title"] for row in library.list_documents(HERE)["docs"]}


def skipped(library):
    return {row["path"]: row["reason"] for row in library.stats(HERE)["skipped"]}


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("bom.md", "\ufeff# Title\n", "Title"),
        ("crlf.md", "---\r\ntitle: 'It''s'\r\n---\r\n# Other\r\n", "It's"),
        ("UPPER.MD", "# Title", "Title"),
        ("long.markdown", "Title\n=====\n", "Title"),
        ("page.mdx", "import X from 'x'\n\n# Title #\n", "Title"),
        ("empty.md", "", "empty.md"),
        ("plan.md", "---\ntitle: Plan: phase 2\n---\n", "Plan: phase 2"),
        ("folded.md", "---\ntitle: >-\n  Two\n  lines\ntags: x\n---\n", "Two lines"),
        ("blank.md", "---\n\ntitle: Late\n---\n", "Late"),
        ("badge.md", "# [Tool](a) [![CI](b.svg)](c)", "Tool"),
        ("cr.md", "text\r\r# Title\r", "Title"),
        ("hugo.md", '+++\ntitle = "Hugo"\n+++\n', "Hugo"),
        ("fence.md", "```sh\n# note\n```\n## Second\n", "fence.md"),
        ("rules.md", "---\n# Title\ntext\n\n---\n", "Title"),
    ],
)
def test_a_file_is_indexed_with_its_title_and_left_as_it_was(put, library, name, text, title):
    path = put(name, text)
    assert titles(library) == {name: title}
    shown = library.show(HERE, name)
    assert (shown["title"], shown["body"], shown["cat"]) == (title, text.lstrip("\ufeff"), "")
    assert path.read_bytes() == text.encode()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_bad_file_is_listed_and_stops_nothing(put, library, find):
    folder = put("good.md", "word").parent
    put("gbk.md", "中文 word".encode("gbk"))
    put("utf16.md", "word".encode("utf-16"))
    put("utf16-bare.md", "word".encode("utf-16-le"))
    put("huge.md", b"word " * (MAX_NOTE_BYTES // 5 + 1))
    put(os.fsdecode(b"\xff.md"), "word")
    os.mkfifo(folder / "pipe.md")
    assert find("word") == ["good.md"]
    causes = {
        "gbk.md": "not UTF-8",
        "utf16.md": "not UTF-8",
        "utf16-bare.md": "not UTF-8",
        "huge.md": "10 MB",
        "\\udcff.md": "name is not UTF-8",
        "pipe.md": "not a regular file",
    }
    assert skipped(library).keys() == causes.keys()
    assert all(cause in skipped(library)[path] for path, cause in causes.items())
    for path in ("gbk.md", "pipe.md"):
        with pytest.raises(DocsSearchError, match=causes[path]):
            library.show(HERE, path)
    put("gbk.md", "中文 word")
    put("good.md", b"\xff word")
    assert find("word") == ["gbk.md"]
    assert "gbk.md" not in skipped(library)
    assert "good.md" in skipped(library)


@pytest.mark.skipif(sys.platform != "linux", reason="drops a Linux capability")
def test_a_file_without_permission_is_listed(put, tmp_path):
    import subprocess

    from harness import clean_env, command

    put("good.md", "word")
    put("secret.md", "word").chmod(0)
    # Root reads anything, unless it gives that up.
    drop = ["--bounding-set=-dac_override,-dac_read_search"]
    prefix = [shutil.which("setpriv"), *drop] if os.geteuid() == 0 else []
    status = [*prefix, command("docs-search"), "status", "--dir", tmp_path / "docs"]
    printed = subprocess.check_output(status, env=clean_env(tmp_path / "home"), text=True)
    assert "records: 1" in printed
    assert "secret.md" in printed
    assert "Permission denied" in printed


def test_tool_folders_are_left_out_until_docsignore_brings_one_back(put, library):
    for folder in (".git", ".venv", "node_modules", "a/node_modules", ".github", "drafts"):
        put(f"{folder}/x.md", "text")
    assert set(titles(library)) == {"drafts/x.md"}
    put(".docsignore", "\ufeff# ours\r\n!.github/\r\ndrafts/\r\n")
    assert set(titles(library)) == {".github/x.md"}
    for hidden in ("drafts/x.md", ".git/x.md", "../docs/.github/x.md", ".docsignore"):
        with pytest.raises(DocsSearchError, match="No document"):
            library.show(HERE, hidden)


def test_rules_that_cannot_be_read_publish_nothing(put, library):
    put("private/x.md", "text")
    put(".docsignore", "private/\n".encode("utf-16"))
    with pytest.raises(DocsSearchError, match=r"\.docsignore"):
        titles(library)


@pytest.mark.parametrize("folder", [".", "home"])
def test_a_library_that_holds_the_workspaces_does_not_serve_them(open_library, folder):
    library = open_library(folder)
    library.upload(Scope("private"), "n.md", b"text")
    assert titles(library) == {}


@posix
def test_links_stay_inside_unless_followed(put, open_library, tmp_path):
    docs = put("real.md", "# Real").parent
    outside = put("../outside/o.md", "# Outside").resolve()
    put(".env", "# Secret")
    links = {"file.md": outside, "folder": outside.parent, "loop": ".", "up": ".."}
    links |= {"alias.md": "real.md", "env.md": ".env", "broken.md": "nowhere.md"}
    for name, target in links.items():
        (docs / name).symlink_to(target)
    strict, following = open_library(), open_library(follow_links=True)
    assert set(titles(strict)) == {"real.md", "alias.md"}
    assert set(skipped(strict)) == set(links) - {"alias.md"}
    for path in ("file.md", "folder/o.md", "env.md"):
        with pytest.raises(DocsSearchError):
            strict.show(HERE, path)
    assert set(skipped(following)) == {"loop", "up", "broken.md"}
    outside.write_text("# Changed", encoding="utf-8")
    put("real.md", "# Edited")
    assert [titles(following)[path] for path in ("file.md", "folder/o.md")] == ["Changed"] * 2
    assert titles(strict) == {"real.md": "Edited", "alias.md": "Edited"}


def test_a_restart_reads_only_what_changed(put, open_library, monkeypatch):
    for number in range(20):
        put(f"{number}.md", "text")
    with open_library() as first:
        first.stats(HERE)
    put("7.md", "# New")
    read, original = set(), tree.DocumentTree.read_bytes
    monkeypatch.setattr(tree.DocumentTree, "read_bytes", lambda s, p: read.add(p) or original(s, p))
    assert titles(open_library())["7.md"] == "New"
    assert read == {"7.md"}


def test_libraries_that_differ_in_case_have_two_indexes(tmp_path):
    upper, lower = (Settings(str(tmp_path / name), str(tmp_path)) for name in ("Docs", "docs"))
    assert upper.index_folder != lower.index_folder


def test_db_is_never_touched_and_nothing_lands_in_the_library(put, open_library, tmp_path):
    put("a.md", "word")
    theirs = tmp_path / "index.db"
    theirs.write_bytes(b"the original's")
    assert open_library(db=str(theirs)).search(HERE, "word")["total"] == 1
    assert theirs.read_bytes() == b"the original's"
    assert os.listdir(tmp_path / "docs") == ["a.md"]


@pytest.mark.parametrize(
    ("endpoint", "params", "code"),
    [
        ("upload", {"filename": "名" * 90 + ".md"}, "bad_filename"),
        ("upload", {"filename": "CON.md"}, "bad_filename"),
        ("upload", {"filename": "a.md", "ws": " . "}, "bad_workspace"),
        ("show", {"path": "a\0.md"}, "bad_path"),
        ("show", {"path": "名" * 90 + ".md"}, "not_found"),
        ("search", {"q": "x" * 50_000}, "query_too_long"),
    ],
)
def test_impossible_input_is_refused_with_its_cause(serve, endpoint, params, code):
    server = serve()
    send = server.get if endpoint != "upload" else lambda name, **p: server.post(name, "x", **p)
    response = send(endpoint, **params)
    assert (response.status_code // 100, response.json()["code"]) == (4, code)
    assert list(server.docs.iterdir()) == []


def test_a_failing_disk_is_explained_to_one_who_asks_where_things_are(library, monkeypatch):
    def fail(_):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(tree.DocumentTree, "check_present", fail)
    with pytest.raises(DocsSearchError, match="Input/output error"):
        library.folder(HERE)
    with pytest.raises(DocsSearchError, match="Input/output error"):
        library.locate(HERE, "a.md")
