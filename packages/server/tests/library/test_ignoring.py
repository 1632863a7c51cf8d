"""What is in a library: the ignore rules, real names, and a folder that has gone."""

import os
import random
import shutil
import subprocess
import sys
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from docs_search_server.errors import DocsSearchError
from docs_search_server.models import Access, Filter, Scope
from docs_search_server.storage.tree import DocumentTree, Scan
from harness import clean_env

HERE = Scope()
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links")
windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' other names")


def listed(library, scope=HERE, **options):
    return {row["path"] for row in library.list_documents(scope, **options)["docs"]}


def is_shown(library, path):
    try:
        return bool(library.show(HERE, path))
    except DocsSearchError as error:
        assert error.code == "not_found"
        return False


def walked(tree):
    found = Scan.empty()
    tree.scan("", found, lambda folder: None)
    return set(found.files)


@pytest.fixture
def new_tree(tmp_path):
    return lambda: DocumentTree("", str(tmp_path / "docs"), str(tmp_path), follow_links=False)


@pytest.fixture
def git(tmp_path):
    if not (program := shutil.which("git")):
        pytest.skip("needs git")
    env = clean_env(tmp_path / "home", GIT_CONFIG_NOSYSTEM="1")
    (tmp_path / "docs").mkdir(exist_ok=True)

    def run(*words, stdin=b""):
        line = [program, "-c", "user.name=t", "-c", "user.email=t@example.com", *words]
        done = subprocess.run(
            line, cwd=tmp_path / "docs", env=env, input=stdin, capture_output=True, check=False
        )
        assert done.returncode == 0 or (words[0], done.returncode) == ("check-ignore", 1), done
        return done.stdout.decode()

    run("init", "-q")
    return run


FOLDERS = ["", "a/", "x/", "a/x/", "drafts/", "a/b/", "a/b/x/", "x.md/"]
NAMES = ["a.md", "Q1.md", "keep.md", "z.md", "[a].md", "a b.md", "中.md", "!a.md", "#a.md"]
PARTS = [
    *("*", "*", "**", "**", "***", "a", "b", "x", "drafts", "*.md", "**.md", "keep.md", "x.md", ""),
    *("Q[[:digit:]].md", "[z-a].md", "[!a].md", "[^a-k].md", "[]a].md", "[[:no:]].md", "[a", "a?x"),
    *("?.md", "???.md", "中.md", r"\[a].md", r"a\ b.md", r"\!a.md", r"\#a.md", "#a.md"),
]
KNOWN = ["*\n!*/\n!*.md", "drafts/**\n!drafts/keep.md", "x\n!x/", "!", "[z-a].md", "a.md\\"]


def random_rules(chance):
    def rule():
        pattern = "/".join(chance.choices(PARTS, k=chance.choice([1, 1, 1, 2, 2, 3])))
        start = chance.choice(["", "", "!"]) + chance.choice(["", "", "/"])
        return start + pattern + chance.choice(["", "", "", "/", " "])

    return "\n".join(rule() for _ in range(chance.randint(1, 4)))


@pytest.mark.parametrize("rule_files", [[".docsignore"], [".gitignore", "a/.gitignore"]])
def test_the_walk_and_a_read_agree_with_git(put, git, new_tree, tmp_path, rule_files):
    paths = {folder + name for folder in FOLDERS for name in NAMES}
    for path in paths:
        put(path, "text")
    git("config", "core.excludesFile", ".docsignore")
    chance, tree = random.Random(12), new_tree()
    for rules in [*KNOWN, *(random_rules(chance) for _ in range(100))]:
        texts = [rules, *(random_rules(chance) for _ in rule_files[1:])]
        for file, text in zip(rule_files, texts, strict=True):
            put(file, f"{text}\n")
        for folder in FOLDERS:  # so that the walk takes its short way, as in a quiet library
            os.utime(tmp_path / "docs" / folder, (0, 0))
        ignored = git("check-ignore", "-z", "--stdin", stdin="\0".join(paths).encode())
        expected = paths - set(ignored.split("\0"))
        assert walked(tree) == expected, texts
        for path in chance.sample(sorted(paths), 6):
            assert bool(tree.stamp(path)) == tree.admits(path) == (path in expected), texts


def test_gitignore_counts_but_not_in_uploads_and_docsignore_overrides_it(put, library):
    put(".gitignore", "# 密钥\n".encode("gbk") + b"secrets/\ntarget/\nuploads/\n*.png\n!.venv/\n")
    put("app/.gitignore", "*.local.md\r\n".encode("utf-16"))
    hidden = ["secrets/prod.md", "app/target/a.md", "app/my.local.md", ".venv/a.md"]
    for path in [*hidden, "app/a.md", "a.png"]:
        put(path, "text")
    library.upload(HERE, "n.md", b"text")
    assert listed(library) == {"app/a.md", "uploads/n.md"}
    assert not any(is_shown(library, path) for path in hidden)
    with pytest.raises(DocsSearchError):
        library.read_file(HERE, "a.png", (".png",))
    assert library.stats(HERE)["left_out"] == [
        {"path": ".gitignore", "rule": "secrets/", "count": 1},
        {"path": ".gitignore", "rule": "target/", "count": 1},
        {"path": "app/.gitignore", "rule": "*.local.md", "count": 1},
    ]
    put(".docsignore", "!target/\n!*.png\n")
    assert listed(library) == {"app/a.md", "app/target/a.md", "uploads/n.md"}
    assert library.read_file(HERE, "a.png", (".png",)) == b"text"
    assert "target/" not in [row["rule"] for row in library.stats(HERE)["left_out"]]


@posix
@pytest.mark.parametrize("name", [".docsignore", ".gitignore"])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.symlink_to("nowhere"), "broken link"),
        (lambda path: path.symlink_to(path.name), "levels of symbolic links"),
        (lambda path: path.mkdir(), "not a regular file"),
        (lambda path: os.mkfifo(path, 0o600), "not a regular file"),
    ],
)
def test_unusable_rules_fail_every_request_with_the_cause(put, library, name, make, cause):
    root = put("private/x.md", "text").parents[1]
    assert listed(library)
    make(root / name)
    for request in 2 * (
        lambda: library.search(HERE, "text"),
        lambda: library.show(HERE, "private/x.md"),
        lambda: library.upload(HERE, "n.md", b"text"),
    ):
        with pytest.raises(DocsSearchError, match=f"{name} cannot be used: .*{cause}"):
            request()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems report a change a moment later")
def test_a_change_to_any_rule_file_shows_in_the_next_request(put, library):
    put("app/deep/x.md", "text")
    assert listed(library)
    put("app/.gitignore", "deep/\n")
    assert not listed(library)
    put("app/.gitignore", "other/\n")
    assert listed(library) and not library.stats(HERE)["left_out"]


def test_an_unusable_gitignore_further_down_hides_only_its_folder(put, library):
    put("a.md", "text")
    (put("app/x.md", "text").parent / ".gitignore").mkdir()
    assert listed(library) == {"a.md"}
    assert not is_shown(library, "app/x.md")
    (row,) = library.stats(HERE)["skipped"]
    assert row["path"] == "app" and "app/.gitignore cannot be used" in row["reason"]


def test_nothing_hidden_shows_while_git_moves_the_rule_between_files(put, git, new_tree):
    put("private/deep/x.md", "text")
    homes = {".docsignore": "private/", ".gitignore": "private/", "private/.gitignore": "deep/"}
    for number, (file, rule) in enumerate(homes.items()):
        written = put(file, f"{rule}\n")
        for filler in range(20):  # which git writes between the rule files
            put(f"open/{filler}.txt", file)
        git("add", "--force", "--all")
        git("commit", "-qm", file)
        git("tag", f"v{number}")
        written.unlink()
    git("checkout", "-qf", "v0")
    known = new_tree()
    with ThreadPoolExecutor() as pool:
        checkouts = pool.submit(lambda: [git("checkout", "-q", f"v{n % 3}") for n in range(45)])
        while not checkouts.done():
            for tree in (known, new_tree()):
                assert not tree.stamp("private/deep/x.md")
                assert not walked(tree)
        checkouts.result()


@pytest.mark.parametrize("begin", [os.unlink, lambda file: os.truncate(file, 0)])
def test_nothing_hidden_shows_while_an_editor_rewrites_the_rules(put, new_tree, monkeypatch, begin):
    put("private/x.md", "text")
    rules, tree = put(".docsignore", "private/\n"), new_tree()
    assert not walked(tree)
    begin(rules)
    now = max(path.stat().st_mtime for path in (rules, rules.parent) if path.exists())
    monkeypatch.setattr(time, "time", lambda: now)
    monkeypatch.setattr(time, "sleep", lambda _: put(".docsignore", "private/\n"))
    assert not walked(tree)


def test_rules_that_were_removed_stop_counting_despite_a_lock_that_git_left(put, library):
    put("private/x.md", "text")
    os.utime(put(".git/index.lock", ""), (0, 0))
    rules = put(".docsignore", "private/\n")
    assert not listed(library)
    rules.unlink()
    assert listed(library) == {"private/x.md"}


def test_composed_and_decomposed_names_are_the_same(put, library):
    typed = "회의록/résumé.md"
    stored = unicodedata.normalize("NFD", typed)
    put(stored, "text")
    put(unicodedata.normalize("NFD", "privé/x.md"), "text")
    put(".docsignore", "privé/\n")
    assert library.show(HERE, typed)["path"] == stored
    assert listed(library) == listed(library, filter=Filter.of(prefix="회의록")) == {stored}
    library.upload(Scope(unicodedata.normalize("NFD", "équipe")), "n.md", b"text")
    assert listed(library, Scope("équipe")) == {"uploads/n.md"}


@windows
def test_no_other_name_of_a_hidden_file_opens_it(put, library):
    import ctypes

    put(".docsignore", "drafts/\nuploads/private notes.md\n")
    put("node_modules/n.md", "text")
    put("drafts/s.md", "text")
    hidden, buffer = put("uploads/private notes.md", "text"), ctypes.create_unicode_buffer(500)
    ctypes.windll.kernel32.GetShortPathNameW(str(hidden), buffer, len(buffer))
    short = os.path.basename(buffer.value)
    aliases = ["drafts./s.md", "drafts /s.md", "DRAFTS/s.md", "NODE_MODULES/n.md", "drafts\\s.md"]
    assert not any(is_shown(library, path) for path in [*aliases, f"uploads/{short}"])
    with pytest.raises(DocsSearchError):
        library.upload(HERE, short, b"new", if_exists="overwrite")
    assert hidden.read_bytes() == b"text"


def test_workspaces_that_differ_in_case_are_one_exactly_where_the_disk_says_so(library, tmp_path):
    library.upload(Scope("team"), "a.md", b"text")
    is_one = (tmp_path / "home/workspaces/TEAM").exists()
    library.upload(Scope("Team"), "b.md", b"text")
    assert library.search(Scope("all"), "text")["total"] == 2
    assert library.stats(HERE)["workspaces"] == (["team"] if is_one else ["Team", "team"])
    if is_one:
        with pytest.raises(DocsSearchError, match="can use only"):
            library.show(Scope("Team", Access(workspaces=frozenset({"Team"}))), "uploads/a.md")


@posix
@pytest.mark.parametrize("scope", [HERE, Scope("team")])
def test_while_the_folder_is_gone_requests_fail_with_the_cause(library, scope):
    library.upload(scope, "n.md", b"text")
    root = library.folder(scope)
    os.rename(root, f"{root}.old")
    for request in (
        lambda: library.search(scope, "text"),
        lambda: library.show(scope, "uploads/n.md"),
        lambda: library.upload(scope, "n.md", b"more", if_exists="append"),
    ):
        with pytest.raises(DocsSearchError, match="folder is gone"):
            request()
    assert not os.path.exists(root)
    os.rename(f"{root}.old", root)
    assert listed(library, scope) == {"uploads/n.md"}


@posix
def test_a_file_past_the_path_limit_is_listed_as_skipped(put, library):
    root = put("a.md", "text").parent
    folder, depth = os.open(root, os.O_RDONLY), os.pathconf(root, "PC_PATH_MAX") // 200 + 1
    for _ in range(depth):
        os.close(os.open("n" * 220 + ".md", os.O_CREAT, dir_fd=folder))
        os.mkdir("d" * 200, dir_fd=folder)
        above, folder = folder, os.open("d" * 200, os.O_RDONLY, dir_fd=folder)
        os.close(above)
    os.close(folder)
    stats = library.stats(HERE)
    assert {row["path"][-3:] for row in stats["skipped"]} == {".md", "ddd"}
    assert all("too long" in row["reason"] for row in stats["skipped"])
