"""What counts as a word in folded text, and which words say nothing."""

import re

# Character classes, spelled so that Python's and Rust's regular expressions agree.
# Scripts that put spaces between words: Latin, Greek, Cyrillic, Hebrew, Arabic, Indic.
SPACED = "0-9a-z\u00df-\u00f6\u00f8-\u0dff\u1e00-\u1fff"
# Scripts that are ranked by pairs of characters: Thai, Lao, kana, Han, Hangul.
UNSPACED = "\u0e00-\u0eff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
GAP = "S"  # stands for a space; no folded text holds a capital

WORD = re.compile(f"[{SPACED}]+")
_OTHER_SCRIPTS = re.compile(f"([^\\x00-\\x7f{SPACED}]+)")
_ASCII_SIGNS = [chr(code) for code in range(128) if not chr(code).isalnum() and code != 32]

_ENGLISH = """
a about above after again all also am an and any anyone anything are as at be because been before
being below between both but by can could d did didn do does doesn doing don done during each else
for from further had has have having he her here hers him his how i if in into is isn it its itself
just ll m may me might more most must my no nor not of on once only or other our ours over own
please re s same shall she should so some someone something such t than that the their theirs them
then there these they this those through to too under until upon us ve very was wasn we were what
when where whether which while who whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_ENGLISH.split())

# Question words and particles. A pair of characters that touches one is rarely a word.
_CHINESE = """
为什么 为何 什么时候 是什么 什么 怎么样 怎么办 怎么 怎样 如何 哪些 哪个 哪里 哪儿 是否 是不是 有没有
能不能 多少 请问 我们 你们 他们 这个 那个 一下 可以 应该 的 了 吗 呢 吧 啊 呀 我 你 谁
"""


def is_word(token: str) -> bool:
    return WORD.match(token) is not None


def tokens_of(folded: str) -> list[str]:
    """Each word, and each other character alone. So a run of tokens is a substring."""
    return [token for token in spread(folded)[0].split(" ") if token]


def spread(folded: str) -> tuple[str, str]:
    """For text with single spaces: its tokens between spaces, and the text less other scripts.

    Whole-string operations do this in half the time of a regular expression that finds tokens.
    """
    parts = [folded] if folded.isascii() else _OTHER_SCRIPTS.split(folded)
    words = " ".join(parts[::2])
    parts[::2] = _spread_ascii("X".join(parts[::2])).split("X")
    parts[1::2] = map(" ".join, parts[1::2])
    return " ".join(parts), words


def _spread_ascii(text: str) -> str:
    text = text.replace(" ", f" {GAP} ")
    for sign in filter(text.__contains__, _ASCII_SIGNS):
        text = text.replace(sign, f" {sign} ")
    return text


def without_chinese_stop_words(folded: str) -> str:
    return re.sub("|".join(_CHINESE.split()), " ", folded)
