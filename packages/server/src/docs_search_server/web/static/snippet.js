// Turns the 【】 in a snippet into highlights, but not those that the document itself holds.

import { el } from "./dom.js";

const fold = (text) => text.normalize("NFKC").toUpperCase().toLowerCase();

/** Gives the element, and the words that it marks, as the document spells them. */
export function snippetOf(hit, query) {
  const keywords = fold(query).split(/\s+/).filter(Boolean);
  // A near match marks stems and corrected spellings, which only resemble the query.
  const wanted = hit.missing ? [...keywords.join("")] : keywords;
  const words = [];
  const pieces = hit.snippet.split(/【([^【】]+)】/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    if (!wanted.some((each) => fold(piece).includes(each))) return `【${piece}】`;
    words.push(piece);
    return el("mark", {}, piece);
  });
  return { node: el("p.snippet", { dir: "auto" }, pieces), words };
}
