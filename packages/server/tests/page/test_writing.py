"""Uploading, editing, deleting and restoring in a real browser, checked against the files."""

import random
import re

DRAG = """(files) => {
  const transfer = new DataTransfer();
  for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
  return transfer;
}"""


def drop(page, files):
    transfer = page.evaluate_handle(DRAG, [[name, list(data)] for name, data in files.items()])
    for event in ("dragover", "drop"):
        page.dispatch_event("main", event, {"dataTransfer": transfer})


def press(page, name):
    dialog = page.locator("dialog[open]")
    place = dialog if dialog.count() else page
    place.get_by_role("button", name=name, exact=True).click()


def test_dropped_files_become_notes_and_each_refusal_is_named(visit, expect, site):
    page = visit()
    exact = "\ufeff# 周报\r\n".encode()
    drop(page, {"周报.md": exact, "photo.png": b"x", "gbk.md": "旧".encode("gbk"), "none.md": b""})
    expect(page.locator("dialog h2")).to_have_text("Uploaded 1 of 4")
    expect(page.locator("dialog li")).to_contain_text(["end in .md", "not UTF-8", "empty"])
    press(page, "Close")
    expect(page.locator(".recent h3").first).to_have_text("周报")
    assert (site.docs / "uploads/周报.md").read_bytes() == exact


def test_a_name_clash_offers_skip_keep_and_replace(visit, expect, site):
    for name in "abcd":
        site.put(f"uploads/{name}.md", "old")
    page = visit()
    with page.expect_file_chooser() as picker:
        press(page, "Upload")
    files = [{"name": f"{n}.md", "mimeType": "text/markdown", "buffer": b"new"} for n in "abcd"]
    picker.value.set_files(files)
    for name, choice in (("a", "Skip"), ("b", "Keep both"), ("c", "Replace")):
        expect(page.locator("dialog h2")).to_have_text(f"{name}.md exists already")
        page.get_by_role("checkbox").set_checked(name == "c")
        press(page, choice)
    expect(page.get_by_role("status")).to_contain_text("Uploaded 3 files")
    names = ("a", "b", "b-1", "c", "d")
    texts = [(site.docs / f"uploads/{name}.md").read_bytes() for name in names]
    assert texts == [b"old", b"old", b"new", b"new", b"new"]


def test_an_edit_keeps_the_bom_and_line_ends_and_history_undoes_it(visit, expect, site):
    original = b"\xef\xbb\xbf\r\n# Pool\r\nsize 20\r\nappended\nend"
    file = site.put("uploads/pool.md", original)
    page = visit("?doc=uploads/pool.md")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Text of the note").fill("\n# Pool\nsize 50\nnew\nappended\nend")
    press(page, "Preview")
    expect(page.locator(".preview p")).to_contain_text("size 50")
    page.keyboard.press("ControlOrMeta+s")
    page.get_by_role("link", name="History").click()
    assert file.read_bytes() == b"\xef\xbb\xbf\r\n# Pool\r\nsize 50\r\nnew\r\nappended\nend"
    expect(page.locator(".diff del")).to_have_text(["20"])
    expect(page.locator(".added .line")).to_have_text(["size 50", "new"])

    page.get_by_label("Versions").get_by_role("link").last.click()
    press(page, "Restore")
    expect(page.locator("article")).to_contain_text("size 20")
    assert file.read_bytes() == original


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


def test_a_stale_revision_loses_neither_text(visit, expect, site):
    file = site.put("uploads/plan.md", "first\n")
    page = visit("?doc=uploads/plan.md&view=edit")
    text = page.get_by_label("Text of the note")
    text.fill("first\nmine\n")
    for theirs, choice in (("theirs", "Save"), ("again", "Save my text anyway")):
        site.post("upload", theirs, filename="plan.md", if_exists="append")
        press(page, choice)
        expect(page.locator(".removed").last).to_contain_text(theirs)
        expect(text).to_have_value("first\nmine\n")
    assert file.read_bytes() == b"first\ntheirs\nagain"
    press(page, "Save my text anyway")
    expect(page.locator("article")).to_contain_text("mine")
    assert file.read_bytes() == b"first\nmine\n"
    replaced = site.get("history", path="uploads/plan.md").json()["versions"][1]["rev"]
    assert "again" in site.get("show", path="uploads/plan.md", rev=replaced).json()["body"]


def test_a_draft_outlives_a_search_a_reload_and_the_note_itself(visit, expect, site):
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


def test_a_save_that_ends_after_leaving_the_editor_leaves_no_draft(visit, expect, site):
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


def test_a_new_note_replaces_nothing_and_keeps_its_text_through_failures(visit, expect, site):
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


def test_a_deleted_note_comes_back_by_undo_or_from_the_list_until_erased(visit, expect, site):
    content = b"\xef\xbb\xbf# Old\r\n"
    file = site.put("uploads/old.md", content)
    page = visit("?doc=uploads/old.md")

    def delete():
        expect(page.locator("article h1")).to_have_text("Old")
        assert file.read_bytes() == content
        press(page, "Delete")
        press(page, "Delete")
        expect(page.get_by_role("status")).to_contain_text("Deleted old.md")
        assert not file.exists()

    delete()
    press(page, "Undo")
    delete()
    page.get_by_role("link", name="Deleted notes").click()
    press(page, "Restore")
    delete()
    page.get_by_role("link", name="Deleted notes").click()
    press(page, "Erase")
    press(page, "Erase")
    expect(page.get_by_text("No deleted notes")).to_be_visible()
    assert site.get("history", path="uploads/old.md").status_code == 404


def test_a_note_that_changed_since_it_was_read_is_not_deleted(visit, expect, site):
    file = site.put("uploads/busy.md", "seen")
    page = visit("?doc=uploads/busy.md")
    file.write_bytes(b"not seen")
    press(page, "Delete")
    press(page, "Delete")
    expect(page.get_by_role("status")).to_contain_text("changed this note")
    assert file.read_bytes() == b"not seen"


def test_nothing_that_writes_is_offered_to_a_reader_or_outside_uploads(visit, expect, site):
    for text in ("one", "two"):
        site.post("upload", text, filename="seen.md", if_exists="overwrite")
    page = visit("?doc=uploads/seen.md", token="reader")
    expect(page.locator(".top .actions > *")).to_have_text(["Read only", "Connect an agent"])
    expect(page.locator(".toolbar .button")).to_have_text(["History", "Source", "Download"])
    with page.expect_download() as saved:
        press(page, "Download")
    assert saved.value.path().read_bytes() == b"two"
    page.get_by_role("link", name="History").click()
    page.get_by_label("Versions").get_by_role("link").last.click()
    expect(page.locator(".added .line")).to_have_text("one")
    expect(page.locator(".heading .button")).to_have_text(["Read"])

    writer = visit("?doc=ops/alerts.md")
    expect(writer.locator(".toolbar .button")).to_have_text(["Source", "Download"])


def test_a_token_limited_to_workspaces_sees_and_writes_only_those(visit, expect, site):
    site.post("upload", "# Hidden", filename="x.md", ws="red")
    page = visit(token="limited")
    expect(page.locator("option")).to_have_text(["All workspaces", "blue", "green"])
    expect(page.locator(".row")).to_have_count(0)
    drop(page, {"first.md": b"# First"})
    page.locator("dialog select").select_option("green")
    press(page, "Continue")
    page.locator(".recent .row").click()
    expect(page.locator("article h1")).to_have_text("First")
    assert site.get("show", path="uploads/first.md", ws="green").json()["body"] == "# First"
