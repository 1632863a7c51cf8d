"""What counts as a word in folded text."""

import re

# Character classes, spelled so that Python's and Rust's regular expressions agree.
# Scripts that put spaces between words: Latin, Greek, Cyrillic, Hebrew, Arabic, Indic.
SPACED = "0-9a-z\u00df-\u00f6\u00f8-\u05ff\u0620-\u06d3\u06d5-\u0963\u0966-\u0dff\u1e00-\u1fff"
# Scripts that are ranked by pairs of characters: Thai, Lao, kana, Han, Hangul.
UNSPACED = "\u0e00-\u0eff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
GAP = "S"  # stands for a space; no folded text holds a capital

WORD = re.compile(f"[{SPACED}]+")
_OTHER_SCRIPTS = re.compile(f"([^\\x00-\\x7f{SPACED}]+)")
_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_SIGNS_TO_SPACES = bytes.maketrans(_SIGNS, b" " * len(_SIGNS))
_SPACE_TO_GAP = bytes.maketrans(b" ", GAP.encode())
_PADDING = bytes(32 if code in _SIGNS else 0xFF for code in range(256))  # UTF-8 has no 0xFF


def is_word(token: str) -> bool:
    return WORD.match(token) is not None


def tokens_of(folded: str) -> list[str]:
    """Each word, and each other character alone. So a run of tokens is a substring."""
    return [token for token in spread(folded)[0].split(" ") if token]


def spread(folded: str) -> tuple[str, str]:
    """For text with single spaces: its tokens between spaces, and just its words.

    Whole-string operations do this in half the time of a regular expression that finds tokens.
    """
    parts = [folded] if folded.isascii() else _OTHER_SCRIPTS.split(folded)
    words = " ".join(parts[::2]).encode().translate(_SIGNS_TO_SPACES).decode()
    parts[::2] = _spread_ascii("X".join(parts[::2])).split("X")
    parts[1::2] = map(" ".join, parts[1::2])
    return " ".join(parts), words


def _spread_ascii(text: str) -> str:
    """Puts a byte on each side of every byte, then keeps only those beside a sign."""
    utf8 = text.encode()
    padded = bytearray(3 * len(utf8))
    padded[::3] = padded[2::3] = utf8.translate(_PADDING)
    padded[1::3] = utf8.translate(_SPACE_TO_GAP)
    return padded.translate(None, b"\xff").decode()
