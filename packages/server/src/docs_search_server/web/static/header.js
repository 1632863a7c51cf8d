// The bar at the top: the search box, and what can be done from anywhere.

import { access } from "./access.js";
import { go, link } from "./address.js";
import { action } from "./controls.js";
import { showConnect } from "./connect.js";
import { el, fill } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language.js";
import { chooseFiles } from "./upload.js";
import { workspaceToWrite } from "./workspaces.js";

const PAUSE_MS = 60;
const header = document.querySelector("header");
const brand = el("a.brand", { "aria-label": "docs-search" });
let filters, timer;

export const searchBox = el("input", {
  type: "search",
  placeholder: t(matchMedia("(max-width: 719px)").matches ? "searchShort" : "search"),
  "aria-label": t("search"),
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: "false",
  // While an input method is composing, the box holds pinyin rather than words.
  oninput: (event) => event.isComposing || searchSoon(),
  oncompositionend: searchSoon,
});

export function searchNow() {
  clearTimeout(timer);
  return go(link({ q: searchBox.value, ...filters }), { typed: true });
}

function searchSoon() {
  clearTimeout(timer);
  timer = setTimeout(searchNow, PAUSE_MS);
}

export function showHeader(route, typed) {
  if (!header.firstChild) build(route);
  // A document that was opened from a list keeps that list's words and filters.
  if (!route.doc || !filters) filters = { ws: route.ws, in: route.in };
  brand.href = link({ ws: filters.ws });
  if (typed) return;
  clearTimeout(timer);
  if (!route.doc) searchBox.value = route.q ?? "";
}

function build(route) {
  const writing = [
    action("plus", t("newNote"), newNote),
    action("upload", t("upload"), chooseFiles),
  ];
  fill(
    header,
    fill(brand, el("img", { src: "static/logo.svg", alt: "" }), el("span", {}, "docs-search")),
    el("search", {}, icon("search"), searchBox, el("kbd", { "aria-hidden": "true" }, "/")),
    el(
      "div.actions.compact",
      {},
      access.read_only ? el("span.badge", {}, t("readOnly")) : writing,
      action("plug", t("connect"), showConnect),
    ),
  );
  if (!route.doc && !route.view && matchMedia("(hover: hover)").matches) searchBox.focus();
}

async function newNote() {
  const ws = await workspaceToWrite();
  if (ws !== undefined) await go(link({ view: "edit", ws }));
}
