// Turns the 【】 in a snippet into highlights, but not those that the document itself holds.

import { el } from "./dom.js";

const fold = (text) => text.normalize("NFKC").toUpperCase().toLowerCase();

/** Gives the element, and the words that it marks, as the document spells them. */
export function snippetOf(hit, query) {
  const keywords = fold(query).split(/\s+/).filter(Boolean);
  // A near match marks stems and corrected spellings, which only resemble the query.
  const wanted = hit.missing ? [...keywords.join("")] : keywords;
  const words = [];
  const pieces = tidied(withoutTitle(hit), query)
    .split(/【([^【】]+)】/)
    .map((piece, at) => {
      if (at % 2 === 0) return piece;
      if (!wanted.some((each) => fold(piece).includes(each))) return `【${piece}】`;
      words.push(piece);
      return el("mark", {}, piece);
    });
  return { node: el("p.snippet", { dir: "auto" }, pieces), words };
}

/** The row shows the title already. It stays only if all that matches is in it. */
function withoutTitle({ snippet, title }) {
  const bare = (text) => text.replace(/[【】]/g, "");
  const opening = bare(`# ${title} `);
  if (!bare(snippet).startsWith(opening)) return snippet;
  let end = opening.length;
  while (bare(snippet.slice(0, end)) !== opening) end++;
  return snippet.includes("【", end) ? snippet.slice(end) : snippet;
}

/** Without words cut in half, and without Markdown's signs unless the query is about those. */
function tidied(snippet, query) {
  const whole = snippet.replace(/^…[a-z]{1,15}[.,]? /, "…").replace(/ [a-z]{1,15}…$/i, "…");
  if (/[#`*[\]()!]/.test(query)) return whole;
  return whole
    .replace(/^# |(?<=^|[ …])#{2,6} |```\w*|`/g, "")
    .replace(/\*\*(\S.*?)\*\*/g, "$1")
    .replace(/!?\[([^[\]]*)\]\([^()【]*\)/g, "$1");
}
