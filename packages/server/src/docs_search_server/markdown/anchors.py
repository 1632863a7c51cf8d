"""Gives headings the anchors that GitHub would, since links were written for those."""

import re
import unicodedata

_ATTRIBUTE = r"""(?:[#.][^\s{}]++|[\w-]++=(?:"[^"{}]*+"|[^\s{}]++))"""
# `{#id}`, also with classes and attributes, in kramdown's `{: #id}` or MDX's `{/* #id */}`.
_ATTRIBUTES = re.compile(rf"\{{(?::|/\*)? *+((?:{_ATTRIBUTE} *+)++)(?:\*/)?\}}\s*+$")
_ID = re.compile(r"(?<!\S)#(\S+)")
_NOT_WORD = re.compile(r"[^\w\- ]")


def split_id(heading: str) -> tuple[str, str]:
    """A heading's text without its closing `{#id}`, and that id or ""."""
    if "{" not in heading or not (attributes := _ATTRIBUTES.search(heading)):
        return heading, ""
    given = _ID.search(attributes[1])
    return heading[: attributes.start()].rstrip(), given[1] if given else ""


def anchor_of(title: str) -> str:
    lowered = unicodedata.normalize("NFC", title).lower()
    return _NOT_WORD.sub(_kept_if_combining, lowered).replace(" ", "-")


def _kept_if_combining(character: re.Match[str]) -> str:
    """The vowel signs of Hindi or Thai are part of a word, although `\\w` leaves them out."""
    return character[0] if unicodedata.category(character[0]).startswith("M") else ""


class Anchors:
    """Hands out one document's anchors: `a`, `a`, `a-1` get `a`, `a-1`, `a-1-1`."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def unique(self, wanted: str) -> str:
        anchor = wanted
        while anchor in self._repeats:
            self._repeats[wanted] += 1
            anchor = f"{wanted}-{self._repeats[wanted]}"
        self._repeats[anchor] = 0
        return anchor
