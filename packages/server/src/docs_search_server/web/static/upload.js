// Adds files as notes, one after another, and accounts for every one of them.

import { currentRoute, link, refresh } from "./address.js";
import { Failure } from "./api.js";
import { action } from "./controls.js";
import { ask } from "./dialog.js";
import { el, fill } from "./dom.js";
import { t } from "./language.js";
import { folderToWrite, writeNote } from "./notes.js";
import { nameOf } from "./paths.js";
import { toast } from "./toast.js";
import { workspaceToWrite } from "./workspaces.js";

const MAX_BYTES = 10 * 2 ** 20;
const IF_EXISTS = { keepBoth: "keep", replace: "overwrite" };

export function chooseFiles() {
  const onchange = () => upload([...picker.files]);
  const picker = el("input", { type: "file", accept: ".md", multiple: true, onchange });
  picker.click();
}

/** A file's name may start with folders, which are then kept. */
export async function upload(files) {
  const ws = await workspaceToWrite().catch((error) => toast(error.message, { failed: true }));
  if (ws === undefined) return;
  const place = { ws, folder: folderToWrite() };
  const onClash = clashChooser(files.length > 1);
  const progress = showProgress(files.length);
  // An outcome has the file's `name`, its note's `path` if it has one, and any `remark`.
  const outcomes = [];
  for (const file of files) {
    progress.update(outcomes.length);
    const outcome = progress.stopped
      ? { remark: t("notSent") }
      : await send(file, place, onClash).catch((error) => ({ remark: error.message }));
    outcomes.push({ name: file.name, ...outcome });
  }
  progress.end();
  if (currentRoute().view !== "edit") await refresh();
  await report(outcomes, place);
}

/** Sends the file's own bytes, so its line ends are kept and the server checks its encoding. */
async function send(file, { ws, folder }, onClash) {
  if (!/\.md$/i.test(file.name)) throw new Failure({ code: "not_markdown" });
  if (file.size > MAX_BYTES) throw new Failure({ code: "too_large" });
  const bytes = await file
    .arrayBuffer()
    .catch(() => Promise.reject(new Failure({ code: "unreadable" })));
  const write = async (if_exists) => {
    const how = { ws, if_exists, verbatim: 1 };
    const { path } = await writeNote(`${folder}/${file.name}`, bytes, how);
    const renamed = nameOf(path).normalize() !== nameOf(file.name).normalize();
    return { path, remark: renamed && t("savedAs", { name: nameOf(path) }) };
  };
  try {
    return await write("error");
  } catch (error) {
    if (error.code !== "exists") throw error;
    const choice = IF_EXISTS[await onClash(file.name)];
    return choice ? write(choice) : { remark: t("skippedClash") };
  }
}

function clashChooser(several) {
  const forAll = el("input", { type: "checkbox" });
  const body = [el("p", {}, t("clashHint")), several && el("label.check", {}, forAll, t("forAll"))];
  const choices = { skip: "outlined", keepBoth: "outlined", replace: "primary" };
  let last;
  return async (name) => {
    if (!forAll.checked) last = await ask(t("clashTitle", { name }), body, choices);
    return last;
  };
}

/** Until `end`, the browser also warns before the page is left. */
function showProgress(total) {
  const warn = (event) => event.preventDefault();
  const [label, bar] = [el("span"), el("progress", { max: total })];
  const stop = action(null, t("stop"), () => (progress.stopped = true));
  const node = el("div.toast.uploading", {}, label, bar, stop);
  const progress = {
    stopped: false,
    update(done) {
      bar.value = done;
      fill(label, t("uploading", { n: done + 1, total }));
    },
    end() {
      removeEventListener("beforeunload", warn);
      node.remove();
    },
  };
  addEventListener("beforeunload", warn);
  document.querySelector(".toasts").append(node);
  return progress;
}

async function report(outcomes, { ws, folder }) {
  const written = outcomes.filter((outcome) => outcome.path);
  const counts = { n: written.length, total: outcomes.length };
  const remarks = outcomes
    .filter((outcome) => outcome.remark)
    .map(({ name, remark }) => el("li", {}, el("strong", {}, name), remark));
  if (remarks.length) {
    await ask(t("uploadedSome", counts), el("ul.outcomes", {}, remarks), { close: "outlined" });
  } else {
    const address = link(written.length > 1 ? { in: folder, ws } : { doc: written[0].path, ws });
    toast(t("uploaded", counts), { offer: action(null, t("open"), address) });
  }
}
