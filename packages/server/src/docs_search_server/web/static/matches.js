// Highlights a search's words in a document, and brings a line's match into view.

const MAX_RANGES = 2000;
const MATCH_TOP = 200; // pixels

export function showMatches(article, words, line) {
  const text = textOf(article);
  const block =
    line &&
    [...article.querySelectorAll("[data-line]")].findLast((each) => each.dataset.line <= line);
  const from = block ? startOfLine(text, block, line) : 0;
  const near = rangesOf(text, words, from, text.all.length);
  const first = block && near[0] && isBefore(near[0], nextBlock(article, line)) ? near[0] : null;
  if (globalThis.Highlight) {
    CSS.highlights.set("match", new Highlight(...rangesOf(text, words, 0, from), ...near));
    CSS.highlights.set("found", first ? new Highlight(first) : new Highlight());
  }
  if (!block) return;
  const holder = first?.startContainer.parentElement ?? block;
  reveal(holder);
  const target = first ?? (block.matches("pre") && rangeOf(text, from, from + 1));
  const box = (target || block).getBoundingClientRect();
  // A title or an opening paragraph is better seen with the top of the page.
  if (box.top > innerHeight * 0.6) scrollBy(0, box.top - MATCH_TOP);
  const scroller = holder.closest("pre, table");
  const overflow = scroller && box.right - scroller.getBoundingClientRect().right;
  if (overflow > 0) scroller.scrollLeft += overflow + 40;
}

/** Opens whatever is folded around an element. */
export function reveal(element) {
  for (let at = element.closest("details"); at; at = at.parentElement.closest("details")) {
    at.open = true;
  }
}

/** As one string, since highlighted code splits a word such as `v3.1` over several nodes. */
function textOf(article) {
  const walker = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
  const text = { all: "", nodes: [], starts: [] };
  while (walker.nextNode()) {
    text.nodes.push(walker.currentNode);
    text.starts.push(text.all.length);
    text.all += walker.currentNode.data;
  }
  return text;
}

function startOfLine(text, block, line) {
  const after = (node) => block.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
  const start = text.starts[text.nodes.findIndex(after)] ?? text.all.length;
  if (!block.matches("pre")) return start;
  const above = block.textContent.split("\n", line - block.dataset.line);
  return above.reduce((offset, each) => offset + each.length + 1, start);
}

function nextBlock(article, line) {
  return [...article.querySelectorAll("[data-line]")].find((each) => each.dataset.line > line);
}

const isBefore = (range, block) => !block || range.comparePoint(block, 0) > 0;

function rangesOf(text, words, start, end) {
  const ranges = [];
  if (!words.length) return ranges;
  const literals = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const pattern = new RegExp(literals.sort((a, b) => b.length - a.length).join("|"), "giu");
  for (const match of text.all.slice(start, end).matchAll(pattern)) {
    const at = start + match.index;
    if (ranges.push(rangeOf(text, at, at + match[0].length)) === MAX_RANGES) break;
  }
  return ranges;
}

function rangeOf(text, start, end) {
  if (end > text.all.length) return null;
  const [first, last] = [nodeAt(text, start), nodeAt(text, end - 1)];
  const range = new Range();
  range.setStart(text.nodes[first], start - text.starts[first]);
  range.setEnd(text.nodes[last], end - text.starts[last]);
  return range;
}

function nodeAt({ starts }, offset) {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (starts[middle] <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}
