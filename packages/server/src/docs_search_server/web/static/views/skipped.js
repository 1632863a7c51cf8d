// The files that could not be indexed, each with its cause.

import { emptyState } from "../controls.js";
import { el } from "../dom.js";
import { t } from "../language.js";
import { badge, heading, rowList } from "../rows.js";
import { statsOf, withSidebar } from "../sidebar.js";

export async function skippedView(route, context) {
  const stats = await statsOf(route, context);
  const { skipped, skipped_count: total } = stats;
  const row = (file) =>
    el("div.row", {}, el("h3", {}, file.path), el("p.snippet", {}, badge(file), " ", file.reason));
  const content = [
    heading(t("skipped"), total > skipped.length && t("skippedCut", { n: skipped.length, total })),
    el("p.hint", {}, t("skippedHint")),
    total ? rowList(skipped.map(row)) : emptyState("check", t("noSkipped")),
  ];
  return { title: t("skipped"), node: withSidebar(route, stats, content) };
}
