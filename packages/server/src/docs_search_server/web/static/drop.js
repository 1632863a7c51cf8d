// Lets files and folders be dropped anywhere on the page.

import { access } from "./access.js";
import { el } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language.js";
import { toast } from "./toast.js";
import { upload } from "./upload.js";

// Only .md can be uploaded, but the summary should name the other documents that were left behind.
const MARKDOWN = /\.(md|markdown|mdx)$/i;
// A library leaves these out too.
const LEFT_OUT = /^(\.|node_modules$)/;

export function acceptDrops() {
  const target = el(
    "div.drop",
    { ondragleave: () => target.remove() },
    el("div", {}, icon("upload"), t("drop")),
  );
  const welcome = () => !access.read_only && !document.querySelector("dialog");
  const hover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault(); // even when unwelcome, or the browser would leave for the file
    event.dataTransfer.dropEffect = welcome() ? "copy" : "none";
    if (welcome() && !target.isConnected) document.body.append(target);
  };
  // A drop straight after entering an element, such as the target, counts only if that was accepted.
  addEventListener("dragenter", hover);
  addEventListener("dragover", hover);
  addEventListener("drop", (event) => {
    target.remove();
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    if (!welcome()) return;
    filesOf(event.dataTransfer).then(upload, () => toast(t("error.unreadable"), { failed: true }));
  });
}

/** A folder gives its Markdown files. One that has none stays, so that the summary names it. */
async function filesOf(transfer) {
  // The items can be read only until the event ends, so this comes before any waiting.
  const dropped = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => ({ file: item.getAsFile(), entry: item.webkitGetAsEntry() }));
  const files = [];
  for (const { file, entry } of dropped) {
    const inside = entry?.isDirectory ? await markdownIn(entry, entry.name) : [];
    files.push(inside.length ? inside : file);
  }
  return files.flat();
}

/** Each file is named by its path, which starts with `path`. */
async function markdownIn(entry, path) {
  if (entry.isFile) {
    if (!MARKDOWN.test(path)) return [];
    return [new File([await new Promise((...settle) => entry.file(...settle))], path)];
  }
  const children = (await childrenOf(entry)).filter(({ name }) => !LEFT_OUT.test(name));
  const found = children.map((child) => markdownIn(child, `${path}/${child.name}`));
  return (await Promise.all(found)).flat();
}

/** A reader gives a folder's entries in batches, and then an empty one. */
async function childrenOf(folder) {
  const [reader, children] = [folder.createReader(), []];
  for (;;) {
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (!batch.length) return children;
    children.push(...batch);
  }
}
