// The frame around every list: the workspace, the folders, and the library's upkeep.

import { usableWorkspaces } from "./access.js";
import { ALL, go, link } from "./address.js";
import { get } from "./api.js";
import { el } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language.js";
import { workspaceSelect } from "./workspaces.js";

let known;

/** Asked afresh, except between keystrokes. */
export async function statsOf({ ws }, { signal, typed }) {
  if (!typed || !known || known.ws !== ws) {
    known = { ws, stats: await get("api/stats", { ws }, signal) };
  }
  return known.stats;
}

export function withSidebar(route, stats, ...content) {
  return el("div.browse", {}, sidebar(route, stats), el("div.listing", {}, ...content));
}

function sidebar({ q, ws = "", view, in: folder = "" }, stats) {
  const entry = (iconName, label, route, current, count) =>
    el(
      "a",
      { href: link({ ...route, ws }), "aria-current": current && "page" },
      icon(iconName),
      el("span", {}, label),
      count && el("small", {}, count.toLocaleString()),
    );
  const folders = [...new Set([...stats.categories, folder])].filter(Boolean).sort();
  const skipped = stats.skipped_count;
  return el(
    "nav.sidebar",
    { "aria-label": t("filters") },
    workspaceFilter(stats, { q, view, ws }),
    entry("home", t("everything"), { q }, !folder && !view, stats.count),
    folders.length && el("h2", {}, t("folders")),
    folders.map((name) => entry("folder", name, { q, in: name }, name === folder)),
    (ws !== ALL || skipped) && el("hr"),
    ws !== ALL && entry("trash", t("deletedNotes"), { view: "deleted" }, view === "deleted"),
    skipped && entry("warning", t("skipped"), { view: "skipped" }, view === "skipped", skipped),
  );
}

function workspaceFilter(stats, route) {
  const usable = usableWorkspaces(stats);
  const names = [...new Set([...(usable.length > 1 ? [ALL] : []), ...usable, route.ws])];
  if (names.length === 1 && !route.ws) return null;
  const select = workspaceSelect(names, route.ws);
  select.addEventListener("change", async () => {
    await go(link({ ...route, ws: select.value }));
    document.querySelector(".sidebar select")?.focus();
  });
  return select;
}

/** The sidebar scrolls by itself, sideways on a phone, and may hide the entry on show. */
export function revealCurrentEntry() {
  const current = document.querySelector(".sidebar [aria-current]");
  current?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
