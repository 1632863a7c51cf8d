// Deletes, erases, restores and downloads. Each names the revision that the visitor saw.

import { go, link, refresh } from "./address.js";
import { get, post } from "./api.js";
import { action } from "./controls.js";
import { confirmed } from "./dialog.js";
import { el } from "./dom.js";
import { t } from "./language.js";
import { toast } from "./toast.js";

export const nameOf = (path) => path.split("/").at(-1);

export async function deleteNote({ path, ws, rev }) {
  const name = nameOf(path);
  if (!(await confirmed(t("deleteTitle", { name }), t("deletedHint"), "delete"))) return;
  const deleted = await post("api/delete", { path, ws, if_rev: rev });
  await go(link({ ws }));
  const undo = () => restoreNote({ path, ws, rev: deleted.rev });
  toast(t("deleted", { name }), { offer: deleted.recoverable && action(null, t("undo"), undo) });
}

export async function eraseNote({ path, ws }) {
  const name = nameOf(path);
  if (!(await confirmed(t("eraseTitle", { name }), t("eraseHint"), "erase"))) return;
  // A purge would also take a note that has been written again since the list was shown.
  const { versions } = await get("api/history", { path, ws });
  if (!versions[0].current) await post("api/delete", { path, ws, purge: 1 });
  await refresh();
  if (versions[0].current) toast(t("error.stale_rev"), { failed: true });
  else toast(t("erased", { name }));
}

/** Without `current`, the note is a deleted one, and a new note of its name is left alone. */
export async function restoreNote(version, current) {
  const { path, ws } = version;
  const mode = { if_exists: current ? "overwrite" : "keep", if_rev: current };
  const written = await post("api/upload", { filename: path, ws, ...mode }, await fileOf(version));
  await go(link({ doc: written.path, ws }));
  toast(t("restored", { name: nameOf(written.path) }));
}

export async function download(version) {
  const href = URL.createObjectURL(await fileOf(version));
  el("a", { href, download: nameOf(version.path) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

async function fileOf({ path, ws, rev }) {
  const { body, size } = await get("api/show", { path, ws, rev });
  const text = new Blob([body]);
  // All that `body` can lack is a byte order mark.
  return new Blob([text.size < size ? "\ufeff" : "", text], { type: "text/markdown" });
}
