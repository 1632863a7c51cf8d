// A document's path, with a link to each folder in it.

import { link } from "./address.js";
import { el } from "./dom.js";

export function breadcrumbs(path, ws, nameField) {
  const names = path.split("/");
  const folders = names
    .slice(0, -1)
    .map((name, at) => [
      el("a", { href: link({ in: names.slice(0, at + 1).join("/"), ws }) }, name),
      el("span.slash", {}, "/"),
    ]);
  const workspace = ws && el("a.badge", { href: link({ ws }) }, ws);
  return el("div.breadcrumbs", {}, workspace, folders, nameField || el("strong", {}, names.at(-1)));
}
