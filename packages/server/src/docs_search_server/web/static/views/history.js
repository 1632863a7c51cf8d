// A note's versions, each as a diff from the one before.

import { access } from "../access.js";
import { link } from "../address.js";
import { Failure, get } from "../api.js";
import { breadcrumbs } from "../breadcrumbs.js";
import { action } from "../controls.js";
import { diffOf } from "../diff.js";
import { el, notice } from "../dom.js";
import { moment, size, t } from "../language.js";
import { nameOf, restoreNote } from "../notes.js";
import { heading } from "../rows.js";

export async function historyView({ doc, ws, rev }, { signal }) {
  const { path, versions } = await get("api/history", { path: doc ?? "/", ws }, signal);
  const at = rev ? versions.findIndex((version) => version.rev === rev) : 0;
  if (at < 0) throw new Failure({ code: "not_found" });
  const [chosen, before] = versions.slice(at);
  const current = versions[0].current && versions[0].rev;
  const diff = await get("page/diff", { path, ws, old: before?.rev, new: chosen.rev }, signal);

  const entry = (version) =>
    el(
      "a",
      {
        href: link({ doc, ws, view: "history", rev: version.rev }),
        "aria-current": version === chosen && "page",
      },
      el("span", {}, moment(version.updated)),
      el("small", {}, version.current ? t("currentVersion") : size(version.size)),
    );
  const restore = () => restoreNote({ path, ws, rev: chosen.rev }, current);
  const actions = [
    action("file", t("read"), link({ doc, ws, rev: !chosen.current && chosen.rev })),
    !chosen.current && !access.read_only && action("restore", t("restore"), restore, "primary"),
  ];
  const node = el(
    "div.history",
    {},
    el(
      "div.toolbar",
      {},
      breadcrumbs(path, ws),
      current
        ? action("back", t("backToNote"), link({ doc, ws }))
        : notice("warning", t("wasDeleted")),
    ),
    el(
      "nav.sidebar",
      { "aria-label": t("versions") },
      el("h2", {}, t("versions")),
      versions.map(entry),
    ),
    el(
      "section",
      {},
      heading(t(before ? "changesSince" : "oldestVersion"), el("div.actions", {}, actions)),
      diffOf(diff),
    ),
  );
  return { title: `${t("history")} · ${nameOf(path)}`, node };
}
