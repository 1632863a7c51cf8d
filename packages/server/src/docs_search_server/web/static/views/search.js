// The results of a search, with near matches set apart.

import { usableWorkspaces } from "../access.js";
import { ALL, link } from "../address.js";
import { get } from "../api.js";
import { action, emptyState } from "../controls.js";
import { el } from "../dom.js";
import { t } from "../language.js";
import { documentRow, heading, listPager, offsetOf, rowList } from "../rows.js";
import { statsOf, withSidebar } from "../sidebar.js";
import { snippetOf } from "../snippet.js";

const PAGE = 20;

export async function searchView(route, context) {
  const { q, ws, in: prefix } = route;
  const asked = { q, ws, prefix, limit: PAGE, offset: offsetOf(route) };
  const [stats, { results, closest, total }] = await Promise.all([
    statsOf(route, context),
    get("api/search", asked, context.signal),
  ]);
  const hits = (rows) => rowList(rows.map((hit) => hitRow(hit, route)));
  const everywhere = usableWorkspaces(stats).length > 1 ? ALL : ws;
  const narrowed = prefix || ws !== everywhere;
  const widen =
    narrowed && action(null, t("searchEverywhere"), link({ q, ws: everywhere }), "outlined");

  const exact = total
    ? [heading(t("matches", { n: total }), el("span.keys", {}, t("keysHint"))), hits(results)]
    : closest.length
      ? heading(t("noMatches"), widen)
      : emptyState("search", t("noMatches"), el("p", {}, t("noMatchesHint")), widen);
  const near = [heading(t("nearMatches"), el("span", {}, t("nearHint"))), hits(closest)];
  const node = withSidebar(
    route,
    stats,
    el("section.exact", {}, exact, listPager(route, total, PAGE)),
    closest.length && el("section.near", {}, near),
  );
  return { title: q, node };
}

function hitRow(hit, route) {
  const { node, words } = snippetOf(hit, route.q);
  const keywords = route.q.trim().split(/\s+/);
  const marked = [...(hit.missing ? [] : keywords), ...words].map((word) => word.toLowerCase());
  const mark = [...new Set(marked)].join(" ");
  // Striking out the whole query, such as a Chinese sentence, would say nothing.
  const missing =
    hit.missing?.length < keywords.length ? hit.missing.map((word) => el("s", {}, word)) : [];
  return documentRow(hit, route, {
    place: { line: hit.line, mark },
    details: [node, missing.length && el("p.missing", {}, t("missing"), missing)],
  });
}
