"""The results of a search."""

import re

from ... import models
from ...terminal import Screen, inert
from .common import labels, lines, place, the_rest, workspace_note

# The server puts these brackets round the matching words of a snippet.
_MARKED = re.compile("(【[^【】]*】)")
_INDENT = "   "


def exact(screen: Screen, query: str, found: models.Found, offset: int, spent: str) -> str:
    hits, total = found["results"], found["total"]
    if total:
        text = _timing(screen, found, spent)
        text += lines(f'"{query}" -> {total} matches (showing {len(hits)}){workspace_note(found)}')
        for number, hit in enumerate(hits, offset + 1):
            text += _with_snippet(screen, f"{number}.", hit)
        text += lines(*the_rest(total, offset + len(hits)))
    else:
        text = _no_results(query, found)
    # No script may take near matches for hits. So they have no numbers, and a pipe gets them only
    # when there is no hit.
    if found["closest"] and (screen.is_terminal or not total):
        text += "\nnear matches:\n"
        text += "".join(_with_snippet(screen, "~", hit) for hit in found["closest"])
    return f"{text}\n" if total else text


def best(screen: Screen, query: str, found: models.Found, offset: int, spent: str) -> str:
    if not (hits := found["results"]):
        return _no_results(query, found)
    count = f"{len(hits)} best answers; {found['total']} documents hold every word"
    text = _timing(screen, found, spent) + lines(f'"{query}" -> {count}{workspace_note(found)}')
    for number, hit in enumerate(hits, offset + 1):
        text += f"\n{_heading(screen, f'{number}.', hit)}{screen.paint('dim', _facts(hit))}\n"
        passages = [_passage(screen, hit, each) for each in hit.get("passages", ())]
        text += "".join(passages) or _snippet(screen, hit)
    return text


def _no_results(query: str, found: models.Found) -> str:
    return lines(f'no results for "{query}"{workspace_note(found)}')


def _timing(screen: Screen, found: models.Found, spent: str) -> str:
    timing = f"[{spent}, workspace=all]" if "workspace" in found else f"[{spent}]"
    return screen.paint("dim", timing) + "\n"


def _heading(screen: Screen, mark: str, hit: models.Hit) -> str:
    line = f" (line {hit['line']})" if "line" in hit else ""
    return f"{mark} {screen.paint('path', place(hit))} | {inert(hit['title'] + line)}"


def _facts(hit: models.Hit) -> str:
    facts = labels(hit)
    if "author" in hit:
        facts.append(hit["updated"].partition("T")[0])
    if successor := hit.get("superseded_by"):
        facts.append(f"superseded by {successor}")
    return f" [{', '.join(facts)}]" if facts else ""


def _with_snippet(screen: Screen, mark: str, hit: models.Hit) -> str:
    heading = _heading(screen, mark, hit)
    if missing := hit.get("missing"):
        heading += screen.paint("dim", f" missing: {', '.join(missing)}")
    elif screen.is_terminal:
        if (section := hit.get("section")) and section != hit["title"]:
            heading += screen.paint("dim", f" in {section}")
        heading += screen.paint("dim", _facts(hit))
    return f"{heading}\n{_snippet(screen, hit)}"


def _snippet(screen: Screen, hit: models.Hit) -> str:
    pieces = _MARKED.split(hit.get("snippet", ""))
    shown = (screen.paint("match", p) if _MARKED.fullmatch(p) else inert(p) for p in pieces)
    return f"{_INDENT}{''.join(shown)}\n"


def _passage(screen: Screen, hit: models.Hit, passage: models.Passage) -> str:
    first, last = passage["line"], passage["end_line"]
    where = f"line {first}" if first == last else f"lines {first}-{last}"
    if passage["section"] not in ("", hit["title"]):
        where += f", {passage['section']}"
    text, done, painted = passage["text"], 0, ""
    for start, end in passage.get("marks", ()):
        painted += screen.paint_lines("", text[done:start])
        painted += screen.paint_lines("match", text[start:end])
        done = end
    painted += screen.paint_lines("", text[done:])
    # The indent keeps a document's own `1. ` from passing for a hit.
    body = "".join(f"{_INDENT}| {line}\n" for line in painted.split("\n"))
    return f"{_INDENT}{screen.paint('dim', where)}\n{body}"
