"""Uploading, editing, deleting and restoring in a real browser, checked against the files."""

import random
import re

import pytest

DRAG = """(files) => {
  const transfer = new DataTransfer();
  for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
  return transfer;
}"""


def drop(page, files):
    transfer = page.evaluate_handle(DRAG, [[name, list(data)] for name, data in files.items()])
    for event in ("dragover", "drop"):
        page.dispatch_event("main", event, {"dataTransfer": transfer})


def drop_from_disk(page, *paths):
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be given a drag from outside")
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 400, "data": data})


def test_dropped_files_become_notes_and_each_refusal_is_named(visit, expect, site, press):
    page = visit()
    exact = "\ufeff# 周报\r\n".encode()
    drop(page, {"周报.md": exact, "photo.png": b"x", "gbk.md": "旧".encode("gbk"), "none.md": b""})
    expect(page.locator("dialog h2")).to_have_text("Uploaded 1 of 4")
    expect(page.locator("dialog li")).to_contain_text(["end in .md", "not UTF-8", "empty"])
    press(page, "Close")
    expect(page.locator(".recent h3").first).to_have_text("周报")
    assert (site.docs / "uploads/周报.md").read_bytes() == exact


def test_a_file_that_is_let_go_at_once_is_not_lost(visit, expect, site, tmp_path):
    (tmp_path / "quick.md").write_text("Quick")
    page = visit()
    drop_from_disk(page, tmp_path / "quick.md")
    expect(page.get_by_role("status")).to_contain_text("Uploaded 1 file")


def test_a_dropped_folder_gives_its_markdown_in_the_same_folders(visit, expect, site, tmp_path):
    taken = ["loose.md", "vault/a.md", "vault/团队/deep/b.md"]
    # A browser lists a folder 100 names at a time.
    passed_over = [f"vault/{number}.png" for number in range(150)]
    passed_over += ["vault/.trash/c.md", "vault/node_modules/d.md"]
    for name in (*taken, *passed_over, "vault/e.mdx", "photos/f.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(name.encode())
    page, notes = visit("?in=uploads/in"), site.docs / "uploads/in"
    drop_from_disk(page, *(tmp_path / name for name in ("loose.md", "vault", "photos")))
    expect(page.locator("dialog h2")).to_have_text("Uploaded 3 of 5")
    expect(page.locator("dialog li strong")).to_have_text(["vault/e.mdx", "photos"])
    stored = {file.relative_to(notes).as_posix(): file.read_bytes() for file in notes.rglob("*.*")}
    assert stored == {name: name.encode() for name in taken}


def test_a_name_clash_offers_skip_keep_and_replace(visit, expect, site, press):
    for name in "abcd":
        site.put(f"uploads/{name}.md", "\ufeffold")
    page = visit()
    with page.expect_file_chooser() as picker:
        press(page, "Upload")
    files = [{"name": f"{n}.md", "mimeType": "text/markdown", "buffer": b"new"} for n in "abcd"]
    picker.value.set_files(files)
    for name, choice in (("a", "Skip"), ("b", "Keep both"), ("c", "Replace")):
        expect(page.locator("dialog h2")).to_have_text(f"{name}.md exists already")
        page.get_by_role("checkbox").set_checked(name == "c")
        press(page, choice)
    expect(page.locator("dialog h2")).to_have_text("Uploaded 3 of 4")
    remarks = ["a.mdSkipped: a note has that name already.", "b.mdSaved as b-1.md."]
    expect(page.locator("dialog li")).to_have_text(remarks)
    names = ("a", "b", "b-1", "c", "d")
    texts = [(site.docs / f"uploads/{name}.md").read_bytes() for name in names]
    assert texts == [*["\ufeffold".encode()] * 2, b"new", b"new", b"new"]


def test_a_file_that_lacks_only_the_notes_bom_replaces_it(visit, expect, site, press):
    file = site.put("uploads/marked.md", "\ufeffsame")
    page = visit()
    drop(page, {"marked.md": b"same"})
    expect(page.locator("dialog h2")).to_have_text("marked.md exists already")
    press(page, "Replace")
    expect(page.get_by_role("status")).to_contain_text("Uploaded")
    assert file.read_bytes() == b"same"


def test_a_long_upload_shows_progress_warns_before_leaving_and_can_stop(visit, expect, site, press):
    page, held = visit("?in=uploads/batch"), []
    page.route("**/api/upload?*", lambda route, _: held.append(route))
    with page.expect_request("**/api/upload?*"):
        drop(page, {f"{number}.md": b"x" for number in range(3)})
    expect(page.get_by_role("status")).to_contain_text("Uploading 1 of 3")
    may_leave = "dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert not page.evaluate(may_leave)
    press(page, "Stop")
    held[0].continue_()
    expect(page.locator("dialog li")).to_contain_text(["1.mdNot sent", "2.mdNot sent"])
    assert page.evaluate(may_leave)
    assert [file.name for file in (site.docs / "uploads/batch").iterdir()] == ["0.md"]


def test_a_large_drop_accounts_for_every_file(visit, expect, site, press):
    site.put("uploads/drop/70.md", "old")
    page = visit("?in=uploads/drop")
    files = {f"{number}.md": f"# Note {number}".encode() for number in range(148)}
    drop(page, {**files, "a:b.md": b"colon", "c.txt": b"text"})
    expect(page.locator("dialog h2")).to_have_text("70.md exists already", timeout=120_000)
    expect(page.get_by_role("status")).to_contain_text("Uploading 71 of 150")
    press(page, "Skip")
    expect(page.locator("dialog h2")).to_have_text("Uploaded 148 of 150", timeout=120_000)
    expect(page.locator("dialog li")).to_contain_text(["70.mdSkipped", "a:b.mdSaved as", "c.txt"])
    expect(page.locator(".heading")).to_contain_text("149 documents")
    stored = {name: (site.docs / "uploads/drop" / name).read_bytes() for name in files}
    assert stored == {**files, "70.md": b"old"}


def test_an_edit_keeps_the_bom_and_line_ends_and_history_undoes_it(visit, expect, site, press):
    original = b"\xef\xbb\xbf\r\n# Pool\r\nsize 20\r\nappended\nend"
    file = site.put("uploads/pool.md", original)
    page = visit("?doc=uploads/pool.md")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Text of the note").fill("\n# Pool\nsize 50\nnew\nappended\nend")
    press(page, "Preview")
    expect(page.locator(".preview p")).to_contain_text("size 50")
    page.get_by_role("searchbox").press("ControlOrMeta+s")
    page.get_by_role("link", name="History").click()
    assert file.read_bytes() == b"\xef\xbb\xbf\r\n# Pool\r\nsize 50\r\nnew\r\nappended\nend"
    expect(page.locator(".diff del")).to_have_text(["20"])
    expect(page.locator(".added .line")).to_have_text(["size 50", "new"])

    page.get_by_label("Versions").get_by_role("link").last.click()
    press(page, "Restore")
    expect(page.locator("article")).to_contain_text("size 20")
    assert file.read_bytes() == original


@pytest.mark.parametrize("key", ["S", "ы"])
def test_ctrl_s_saves_with_caps_lock_or_another_alphabet(visit, expect, site, key):
    file = site.put("uploads/keys.md", "old")
    page = visit("?doc=uploads/keys.md&view=edit")
    page.get_by_label("Text of the note").fill("new")
    page.dispatch_event("body", "keydown", {"key": key, "code": "KeyS", "ctrlKey": True})
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert file.read_text() == "new"


def test_any_mix_of_line_ends_survives_the_editor(visit):
    chance = random.Random(8)
    texts = ["".join(chance.choices(["a", "b", "\n", "\r\n", "\r"], k=12)) for _ in range(900)]
    script = """async (texts) => {
      const { asTyped, withLineEndsOf } = await import("./static/line-ends.js");
      return texts.map((text, at) => [text, texts.at(at - 1)].map(
        (typed) => withLineEndsOf(text, asTyped(typed))));
    }"""
    for at, (untouched, rewritten) in enumerate(visit().evaluate(script, texts)):
        assert untouched == texts[at]
        assert re.split(r"\r\n?|\n", rewritten) == re.split(r"\r\n?|\n", texts[at - 1])


def test_changes_to_other_lines_are_merged_and_a_conflict_loses_neither_text(
    visit, expect, site, press
):
    file = site.put("uploads/plan.md", "first\nsecond\n")
    page = visit("?doc=uploads/plan.md&view=edit")
    text = page.get_by_label("Text of the note")
    text.fill("mine\nsecond\n")
    site.write("plan.md", "appended\n", "append")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("merged")
    assert file.read_bytes() == b"mine\nsecond\nappended\n"

    page.get_by_role("link", name="Edit").click()
    text.fill("mine again\nsecond\nappended\n")
    for theirs, choice in (("theirs", "Save"), ("once more", "Save my text anyway")):
        site.write("plan.md", f"{theirs}\nsecond\nappended\nkept\n")
        press(page, choice)
        expect(page.locator(".removed .line")).to_have_text(theirs)
        expect(text).to_have_value("mine again\nsecond\nappended\n")
    press(page, "Their text")
    expect(page.locator("pre.theirs")).to_be_visible()
    expect(page.locator("pre.theirs")).to_have_text(file.read_text())
    press(page, "Save my text anyway")
    expect(page.locator("article")).to_contain_text("mine again")
    assert file.read_bytes() == b"mine again\nsecond\nappended\nkept\n"


def test_a_draft_outlives_a_search_a_reload_and_the_note_itself(visit, expect, site, press):
    file = site.put("uploads/draft.md", "one\r\n")
    page = visit("?doc=uploads/draft.md&view=edit")
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.get_by_label("Text of the note").click()
    page.keyboard.type("two\n")
    page.get_by_role("searchbox").fill("pool")
    expect(page.locator(".drafts")).to_contain_text("draft.md")
    file.unlink()
    page.reload()
    assert warnings == ["beforeunload"]
    page.locator(".drafts a").click()
    expect(page.get_by_label("Text of the note")).to_have_value("one\ntwo\n")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("deleted this note")
    press(page, "Save my text anyway")
    expect(page.locator("article")).to_contain_text("two")
    assert file.read_bytes() == b"one\r\ntwo\r\n"
    expect(page.locator(".drafts")).to_be_empty()


def test_a_save_that_ends_after_leaving_the_editor_leaves_no_draft(visit, expect, site, press):
    file = site.put("uploads/slow.md", "old")
    page, held = visit("?doc=uploads/slow.md&view=edit"), []
    page.route("**/api/upload?*", lambda route, _: held.append(route))
    page.get_by_label("Text of the note").fill("new")
    press(page, "Save")
    page.get_by_role("searchbox").fill("pool")
    expect(page.locator(".drafts")).to_contain_text("slow.md")
    held[0].continue_()
    expect(page.locator(".drafts")).to_be_empty()
    assert file.read_bytes() == b"new" and page.url.endswith("?q=pool")


def test_a_new_note_replaces_nothing_and_keeps_its_text_through_failures(
    visit, expect, site, press
):
    taken = site.put("uploads/taken.md", "theirs")
    page = visit("?view=edit")
    page.get_by_label("File name").fill("taken")
    page.get_by_label("Text of the note").fill("# Mine")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("has that name already")
    page.get_by_label("File name").fill("free")
    page.context.set_offline(True)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.context.set_offline(False)
    press(page, "Cancel")
    press(page, "Keep editing")
    press(page, "Save")
    expect(page.locator("article h1")).to_have_text("Mine")
    assert taken.read_bytes() == b"theirs"


def test_a_name_with_slashes_makes_folders_and_a_rename_moves_the_note(visit, expect, site, press):
    page = visit("?view=edit")
    page.get_by_label("File name").fill("2027/01/02 会议")
    page.get_by_label("Text of the note").fill("# 会议")
    press(page, "Save")
    expect(page.locator(".breadcrumbs")).to_have_text("uploads/2027/01/02 会议.md")
    citing = site.write("index.md", "[[02 会议]]")
    press(page, "Rename")
    page.get_by_label("New name").fill("index")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("has that name already")
    page.get_by_label("New name").fill("CI/CD notes")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("links in 1 note were updated")
    assert (site.docs / "uploads/CI/CD notes.md").read_bytes() == "# 会议".encode()
    assert b"CD notes" in citing.read_bytes()


def test_a_note_that_changed_since_it_was_read_is_not_deleted(visit, expect, site, press):
    file = site.put("uploads/busy.md", "seen")
    page = visit("?doc=uploads/busy.md")
    file.write_bytes(b"not seen")
    press(page, "Delete")
    press(page, "Delete")
    expect(page.get_by_role("status")).to_contain_text("changed this note")
    assert file.read_bytes() == b"not seen"


def test_nothing_that_writes_is_offered_to_a_reader_or_outside_uploads(
    visit, expect, site, download
):
    for text in ("one", "two"):
        site.post("upload", text, filename="seen.md", if_exists="overwrite")
    page = visit("?doc=uploads/seen.md", token="reader")
    expect(page.locator(".top .actions > *")).to_have_text(
        ["Read only", "Connect an agent", "reader"]
    )
    expect(page.locator(".toolbar .button")).to_have_text(["History", "Source", "Download"])
    assert download(page) == b"two"
    page.get_by_role("link", name="History").click()
    page.get_by_label("Versions").get_by_role("link").last.click()
    expect(page.locator(".added .line")).to_have_text("one")
    expect(page.locator(".heading .button")).to_have_text(["Read", "Download"])

    writer = visit("?doc=ops/alerts.md")
    expect(writer.locator(".toolbar .button")).to_have_text(["Source", "Download"])


def test_a_token_limited_to_workspaces_sees_and_writes_only_those(visit, expect, site, press):
    site.post("upload", "# Hidden", filename="x.md", ws="red")
    page = visit(token="limited")
    expect(page.locator(".sidebar option")).to_have_text(["All workspaces", "blue", "green"])
    expect(page.locator(".row")).to_have_count(0)
    drop(page, {"first.md": b"# First"})
    page.locator("dialog select").select_option("green")
    press(page, "Continue")
    page.locator(".recent .row").click()
    expect(page.locator("article h1")).to_have_text("First")
    assert site.get("show", path="uploads/first.md", ws="green").json()["body"] == "# First"
