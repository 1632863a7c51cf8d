// The opening screen with its recent notes, and the documents of a folder.

import { link } from "../address.js";
import { get } from "../api.js";
import { showConnect } from "../connect.js";
import { action, emptyState } from "../controls.js";
import { el, notice } from "../dom.js";
import { t } from "../language.js";
import { documentRow, heading, listPager, offsetOf, rowList } from "../rows.js";
import { statsOf, withSidebar } from "../sidebar.js";

const NOTES = "uploads";
const RECENT = 6;
const PAGE = 50;

export async function browseView(route, context) {
  const { ws, in: folder } = route;
  const offset = offsetOf(route);
  const list = (prefix, range) => {
    const sort = prefix === NOTES ? "updated" : "title";
    return get("api/list", { ws, prefix, sort, ...range }, context.signal);
  };
  const [stats, { docs, total }, notes] = await Promise.all([
    statsOf(route, context),
    list(folder, { limit: PAGE, offset }),
    !folder && !offset && list(NOTES, { limit: RECENT }),
  ]);
  const documents = el(
    "section",
    {},
    heading(folder || t("allDocuments"), el("span", {}, t("documents", { n: total }))),
    total
      ? rowList(docs.map((row) => documentRow(row, route)))
      : emptyState("file", t("noDocuments"), el("p", {}, t("noDocumentsHint"))),
    listPager(route, total, PAGE),
  );
  return {
    title: folder,
    node: withSidebar(route, stats, notes && recent(notes, route), documents),
  };
}

function recent({ docs, total }, route) {
  const all = el("a", { href: link({ in: NOTES, ws: route.ws }) }, t("allNotes", { n: total }));
  return el(
    "section.recent",
    {},
    heading(t("recentNotes"), total > RECENT && all),
    total
      ? rowList(docs.map((row) => documentRow(row, route)))
      : notice(
          "plain",
          el("span", {}, t("noNotes")),
          action("plug", t("connect"), showConnect, "outlined"),
        ),
  );
}
