// Adds files as notes, by drag and drop or from a file picker.

import { access } from "./access.js";
import { currentRoute, link, refresh } from "./address.js";
import { Failure, post } from "./api.js";
import { action } from "./controls.js";
import { ask } from "./dialog.js";
import { el } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language.js";
import { toast } from "./toast.js";
import { workspaceToWrite } from "./workspaces.js";

const MAX_BYTES = 10 * 2 ** 20;
const IF_EXISTS = { keepBoth: "keep", replace: "overwrite" };

export function chooseFiles() {
  const onchange = () => upload([...picker.files]);
  const picker = el("input", { type: "file", accept: ".md", multiple: true, onchange });
  picker.click();
}

export function acceptDrops() {
  const target = el(
    "div.drop",
    { ondragleave: () => target.remove() },
    el("div", {}, icon("upload"), t("drop")),
  );
  const welcome = () => !access.read_only && !document.querySelector("dialog");
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault(); // even when unwelcome, or the browser would leave for the file
    event.dataTransfer.dropEffect = welcome() ? "copy" : "none";
    if (welcome() && !target.isConnected) document.body.append(target);
  });
  addEventListener("drop", (event) => {
    target.remove();
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    if (welcome()) upload([...event.dataTransfer.files]);
  });
}

async function upload(files) {
  const ws = await workspaceToWrite().catch((error) => toast(error.message, { failed: true }));
  if (ws === undefined) return;
  const written = [];
  const refused = [];
  const onClash = clashChooser(files.length > 1);
  for (const file of files) {
    try {
      const reply = await send(file, ws, onClash);
      if (reply) written.push(reply.path);
    } catch (error) {
      refused.push(el("li", {}, el("strong", {}, file.name), error.message));
    }
  }
  if (written.length && currentRoute().view !== "edit") await refresh();
  const counts = { n: written.length, total: files.length };
  if (refused.length) {
    await ask(t("uploadedSome", counts), el("ul.refused", {}, refused), { close: "outlined" });
  } else if (written.length) {
    const address = link(written.length > 1 ? { in: "uploads", ws } : { doc: written[0], ws });
    toast(t("uploaded", counts), { offer: action(null, t("open"), address) });
  }
}

/** Sends the file's own bytes, so its line ends are kept and the server checks its encoding. */
async function send(file, ws, onClash) {
  if (!/\.md$/i.test(file.name)) throw new Failure({ code: "not_markdown" });
  if (file.size > MAX_BYTES) throw new Failure({ code: "too_large" });
  const bytes = await file.arrayBuffer();
  const write = (if_exists) => post("api/upload", { filename: file.name, ws, if_exists }, bytes);
  try {
    return await write("error");
  } catch (error) {
    if (error.code !== "exists") throw error;
    const choice = IF_EXISTS[await onClash(file.name)];
    return choice && write(choice);
  }
}

function clashChooser(several) {
  const forAll = el("input", { type: "checkbox" });
  const body = [el("p", {}, t("clashHint")), several && el("label", {}, forAll, t("forAll"))];
  const choices = { skip: "outlined", keepBoth: "outlined", replace: "primary" };
  let last;
  return async (name) => {
    if (!forAll.checked) last = await ask(t("clashTitle", { name }), body, choices);
    return last;
  };
}
