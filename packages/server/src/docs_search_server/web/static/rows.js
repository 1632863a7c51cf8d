// The rows of a list of documents, and its pages.

import { link } from "./address.js";
import { pager, time } from "./controls.js";
import { el } from "./dom.js";
import { t } from "./language.js";

/** Under "all workspaces", a row says where it is from. */
export const badge = ({ ws }) => ws && el("span.badge", {}, ws);

export function documentRow(row, route, { place, details } = {}) {
  return el(
    "a.row",
    { href: link({ doc: row.path, ws: row.ws ?? route.ws, ...place }) },
    el("h3", { dir: "auto" }, row.title),
    el("div.where", {}, badge(row), el("span", {}, row.path, innermost(row)), time(row.updated)),
    details,
  );
}

export const rowList = (rows) => el("div.rows", {}, rows);

export const heading = (title, aside) => el("div.heading", {}, el("h2", {}, title), aside);

export const offsetOf = (route) => Math.max(Number.parseInt(route.offset) || 0, 0);

export function listPager(route, total, length) {
  const offset = offsetOf(route);
  const last = Math.min(offset + length, total);
  return pager(
    offset < total && t("range", { first: offset + 1, last, total }),
    offset > 0 && link({ ...route, offset: Math.max(Math.min(offset, total) - length, 0) }),
    last < total && link({ ...route, offset: last }),
  );
}

function innermost({ section, title }) {
  const name = section
    ?.split(" > ")
    .at(-1)
    .replace(/ \(\d+\)$/, "");
  return name && name !== title && ` › ${name}`;
}
