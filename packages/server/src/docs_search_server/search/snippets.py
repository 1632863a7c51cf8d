"""Finds a document's best match, and quotes the text around it."""

import re
from collections.abc import Iterator

from stringzilla import count, find

from ..text.folding import fold, fold_ascii, fold_text, unfolded_offset
from ..text.words import WORD, is_word

SNIPPET_CHARS = 200
_LEAD_CHARS = 60
_NEAR_BYTES = 130
_PADDING = re.compile(" {2,}")
_MAX_TRIES = 200
_PATIENCE = 12  # tries for a nicer place, once one has every keyword


def quote(utf8: bytes, words: list[str], *, stems: bool = False) -> tuple[int, str]:
    """The line of the best match of the folded `words`, and a snippet with them marked.

    `stems` need not all be there, and mark the whole of each word that they begin.
    """
    if b"\n" not in utf8:  # as in `markdown.with_lf`
        utf8 = utf8.replace(b"\r", b"\n")
    needles = [word.encode() for word in words]
    haystack = fold_ascii(utf8)
    present = [needle for needle in needles if find(haystack, needle) >= 0]
    unsure = len(present) < (1 if stems else len(needles)) or any(map(_has_other_case, words))
    refold = unsure and not utf8.isascii()
    if refold:
        haystack = fold(utf8)
        present = [needle for needle in needles if find(haystack, needle) >= 0]
    at = _best_match(haystack, present) if present else 0
    line = count(haystack, b"\n", 0, at) + 1 if at else 1
    if refold:
        # Folding keeps lines apart, so only the matching line has to be mapped back.
        rest = utf8.split(b"\n", line - 1)[-1]
        source = rest.partition(b"\n")[0].decode(errors="replace")
        column = len(haystack[haystack.rfind(b"\n", 0, at) + 1 : at].decode(errors="replace"))
        at = len(utf8) - len(rest) + len(source[: unfolded_offset(source, column)].encode())
    return line, _excerpt(utf8, at, words, stems)


def _has_other_case(word: str) -> bool:
    return not word.isascii() and word.upper().encode() != word.encode().upper()


def _best_match(haystack: bytes, needles: list[bytes]) -> int:
    """Where most keywords stand close together; then a whole word; then in the prose."""
    if len(needles) > 1:
        needles = sorted(needles, key=lambda needle: count(haystack, needle))
    prose_start = haystack.find(b"\n---", 3, 5000) if haystack.startswith(b"---") else 0
    best, best_score = 0, -1
    # Around the rarest keyword; a question may have its best passage around the next ones.
    for rank, anchor in enumerate(needles[:3]):
        perfect = 4 * (len(needles) - rank) - 1
        if best_score >= perfect - 3:
            break
        others = needles[rank + 1 :]
        end = 0
        for tried in range(_MAX_TRIES):
            if (at := find(haystack, anchor, end)) < 0:
                break
            end = at + len(anchor)
            window = haystack[at - _NEAR_BYTES if at > _NEAR_BYTES else 0 : end + _NEAR_BYTES]
            score = 4 * (len(others) - list(map(window.find, others)).count(-1))
            if score + 3 > best_score:
                joined = haystack[at - 1 : at].isalnum() or haystack[end : end + 1].isalnum()
                score += 2 * (anchor[0] > 127 or not joined)
                score += at >= prose_start and b"](#" not in window  # not a table of contents
                if score > best_score:
                    best, best_score = at, score
            if best_score >= perfect - 3 * (tried >= _PATIENCE):
                break
    return best


def _excerpt(utf8: bytes, at: int, words: list[str], stems: bool) -> str:
    reach = 4 * SNIPPET_CHARS
    before = utf8[max(0, at - reach) : at].decode(errors="ignore")
    after = utf8[at : at + reach].decode(errors="ignore")
    if "    " in before or "    " in after:  # a padded table, or code
        before, after = _PADDING.sub(" ", before), _PADDING.sub(" ", after)
    lead = max(_LEAD_CHARS, SNIPPET_CHARS - len(after), _lead_to_cover(before, words))
    cut_before = len(before) > lead or at > reach
    before = before[-lead:]
    length = SNIPPET_CHARS - len(before)
    cut_after = bool(after[length:].strip()) or at + reach < len(utf8)
    text = " ".join((before + after[:length]).split())
    return "…" * cut_before + _marked(text, words, stems) + "…" * cut_after


def _lead_to_cover(before: str, words: list[str]) -> int:
    """How far back the snippet must start to show the keywords that precede the match."""
    if len(words) == 1:
        return 0
    near = before[-_NEAR_BYTES - 10 :].lower()
    return max((len(near) - at for word in words if (at := near.rfind(word)) >= 0), default=0)


def _spans(text: str, words: list[str], stems: bool) -> Iterator[tuple[int, int]]:
    folded = fold_text(text)
    for word in words:
        end = 0
        while (start := folded.find(word, end)) >= 0:
            end = start + len(word)
            if stems and (rest := WORD.match(folded, start)):
                if start and is_word(folded[start - 1]):
                    continue
                end = rest.end()
            if len(text) == len(folded) and text[start:end].lower() == folded[start:end]:
                yield start, end
            else:
                last = unfolded_offset(text, end - 1)
                yield unfolded_offset(text, start), max(last + 1, unfolded_offset(text, end))


def _marked(text: str, words: list[str], stems: bool) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(_spans(text, words, stems)):
        if parts and start < done:
            parts[-2] += text[done:end]
        else:
            parts += (text[done:start], "【", text[start:end], "】")
        done = max(done, end)
    return "".join(parts) + text[done:]
