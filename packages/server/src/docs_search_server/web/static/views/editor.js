// Writes a new note or edits one. Whatever fails, the typed text stays.

import { access } from "../access.js";
import { currentRoute, go, link } from "../address.js";
import { Failure, get, post } from "../api.js";
import { articleOf } from "../article.js";
import { breadcrumbs } from "../breadcrumbs.js";
import { action } from "../controls.js";
import { confirmed } from "../dialog.js";
import { diffOf } from "../diff.js";
import { el, fill, notice } from "../dom.js";
import { draftOf, setDraft, showDrafts } from "../drafts.js";
import { t } from "../language.js";
import { asTyped, withLineEndsOf } from "../line-ends.js";
import { nameOf } from "../notes.js";
import { toast } from "../toast.js";

// A longer textarea cannot keep up with typing.
const MAX_BYTES = 2 * 2 ** 20;

export async function editorView(route, { signal }) {
  const draft = draftOf(route);
  if (access.read_only && !draft) throw new Failure({ code: "read_only" });
  let note = { body: "" };
  try {
    if (route.doc) note = await editableNote(route, signal);
  } catch (error) {
    if (!draft) throw error; // a draft can always be reached, if only to copy it
  }
  const editor = new Editor(route, note, draft);
  return {
    title: route.doc ? `${t("edit")} · ${nameOf(route.doc)}` : t("newNote"),
    node: editor.node,
    arrive: () => (route.doc ? editor.text : editor.name).focus(),
  };
}

async function editableNote({ doc: path, ws }, signal) {
  const { editable, size } = await get("page/render", { path, ws, source: 1 }, signal);
  if (!editable) throw new Error(t("notEditable"));
  if (size > MAX_BYTES) throw new Error(t("tooLongToEdit"));
  return get("api/show", { path, ws }, signal);
}

class Editor {
  constructor(route, note, draft) {
    this.route = route;
    // Needed only for its line ends.
    this.original = draft?.original ?? (note.body.includes("\r") ? note.body : "");
    this.unchanged = asTyped(note.body);
    this.rev = draft ? draft.rev : note.rev;
    this.name = el("input", { "aria-label": t("fileName"), placeholder: `${t("fileName")} (.md)` });
    this.name.value = route.doc ? nameOf(route.doc) : (draft?.name ?? "");
    this.text = el("textarea", {
      "aria-label": t("noteText"),
      placeholder: t("placeholder"),
      spellcheck: "false",
    });
    this.text.value = draft?.text ?? this.unchanged;
    this.text.setSelectionRange(0, 0);
    this.problem = el("div.problem");
    this.preview = el("div.preview", { hidden: true });
    this.tabs = [
      action(null, t("write"), () => this.showTab(0), "pressed"),
      action(null, t("preview"), () => this.showPreview()),
    ];
    const save = action("check", t("save"), () => this.save(this.rev), "primary");
    const onkeydown = (event) => {
      if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
      event.preventDefault();
      save.click();
    };
    this.node = el(
      "div.editor",
      { oninput: () => this.keepDraft(), onkeydown },
      el(
        "div.toolbar",
        {},
        breadcrumbs(route.doc ?? "uploads/", route.ws, !route.doc && this.name),
        el(
          "div.actions",
          {},
          action(null, t("cancel"), () => this.cancel()),
          save,
        ),
      ),
      this.problem,
      el("div.sheet", {}, el("div.actions", {}, this.tabs), this.text, this.preview),
    );
  }

  get body() {
    return withLineEndsOf(this.original, this.text.value);
  }

  keepDraft() {
    const { rev, original } = this;
    const draft = { text: this.text.value, name: this.name.value, rev, original };
    setDraft(this.route, draft.text === this.unchanged ? null : draft);
  }

  showTab(chosen) {
    this.tabs.forEach((tab, at) => tab.classList.toggle("pressed", at === chosen));
    this.text.hidden = chosen !== 0;
    this.preview.hidden = chosen !== 1;
    if (chosen === 0) this.text.focus();
  }

  async showPreview() {
    const { doc = "uploads/new.md", ws } = this.route;
    const shown = await post("page/preview", { path: doc, ws }, this.text.value);
    fill(this.preview, shown.parts > 1 && notice("warning", t("previewCut")), articleOf(shown));
    this.showTab(1);
  }

  async cancel() {
    const sure = () => confirmed(t("discardTitle"), t("discardHint"), "discard", "keepEditing");
    if (draftOf(this.route) && !(await sure())) return;
    setDraft(this.route, null);
    await go(link({ doc: this.route.doc, ws: this.route.ws }), { replace: true });
  }

  /** Replaces only the revision given. Without one it replaces nothing. */
  async save(rev, if_exists = rev ? "overwrite" : "error") {
    const name = this.name.value.trim();
    if (!name) return this.name.focus();
    const { ws } = this.route;
    const filename = /\.md$/i.test(name) ? name : `${name}.md`;
    this.text.readOnly = true; // text typed now would be in neither the note nor the draft
    try {
      const { path } = await post(
        "api/upload",
        { filename, ws, if_exists, if_rev: rev },
        this.body,
      );
      // The visitor may have left meanwhile, and even come back and typed more.
      if (draftOf(this.route)?.text === this.text.value) setDraft(this.route, null);
      if (this.node.isConnected) await go(link({ doc: path, ws }), { replace: true });
      else showDrafts(currentRoute());
      toast(t("saved", { name: nameOf(path) }));
    } catch (error) {
      this.text.readOnly = false;
      if (error.code === "stale_rev") await this.showConflict(error.reply.rev);
      else fill(this.problem, notice("error", error.message));
    }
  }

  async showConflict(theirs) {
    const { doc: path, ws } = this.route;
    const diff = theirs && (await post("page/diff", { path, ws, old: theirs }, this.body));
    const choices = [
      theirs && action(null, t("saveCopy"), () => this.save(null, "keep"), "outlined"),
      action(null, t("saveMine"), () => this.save(theirs), "outlined"),
    ];
    const explained = notice("error", t(theirs ? "stale" : "gone"));
    fill(this.problem, explained, diff && diffOf(diff), el("div.actions", {}, choices));
    scrollTo(0, 0);
  }
}
