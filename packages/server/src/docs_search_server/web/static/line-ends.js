// Puts back the line ends that a textarea turns into \n.

export const asTyped = (text) => text.replace(/\r\n?/g, "\n");

/** Each line that `original` has keeps its end. New lines get the most common one. */
export function withLineEndsOf(original, typed) {
  if (!original.includes("\r")) return typed;
  const old = [...original.matchAll(/([^\r\n]*)(\r\n?|\n)/g)];
  const lines = typed.split("\n");
  const last = lines.pop();
  const count = (end) => old.filter((line) => line[2] === end).length;
  const [usual] = ["\r\n", "\n", "\r"].sort((a, b) => count(b) - count(a));

  // The unchanged tail is matched by position, since lines such as blank ones repeat.
  const tail = [];
  while (old.length && old.at(-1)[1] === lines.at(-1)) {
    lines.pop();
    tail.push(old.pop()[0]);
  }
  const known = Map.groupBy(old.reverse(), (line) => line[1]);
  const head = lines.map((line) => known.get(line)?.pop()?.[0] ?? line + usual);
  // A lone \r and a blank line's \n would read as one line end.
  const joined = (line, at, all) => (line === "\n" && all[at - 1]?.endsWith("\r") ? "\r\n" : line);
  return [...head, ...tail.reverse()].map(joined).join("") + last;
}
