"""What the dialects write inside running text, where the parser sees only text."""

import re
from collections.abc import Collection
from html import escape

from .addresses import TAG_SCHEME
from .tree import Node

# In order: a bare address, `==highlight==`, `^^inserted^^`, `%%comment%%`, `++ctrl+c++`, `#tag`,
# and the `^id` that ends a block. Ranges such as `!-;=?-~` are printable ASCII without `<` and `>`.
_SYNTAX = re.compile(
    r"(?P<address>(?<![A-Za-z0-9])https?://[!-;=?-~]+|(?<![!-'*-~])www\.\w[!-;=?-~]+)"
    r"|(?<![=\w])==(?P<highlight>[^\s=](?:[^=]*?[^\s=])?)==(?![=\w])"
    r"|(?<![\^\w])\^\^(?P<inserted>\w[^^]*+)(?<!\s)\^\^"
    r"|(?<!%)(?P<comment>%%[^%]++%%)"
    r"|(?<![+{\w])\+\+(?P<keys>[a-z0-9-]++(?:\+[a-z0-9-]++)*+)\+\+"
    r"|(?<![\w&])#(?P<tag>[^\x00-,.:-@\[-^`{-\x7f，。；：、！？（）]++)"
    r"|(?:^| )\^(?P<block>[A-Za-z0-9-]++)$",
    re.ASCII,
)
# Nearly all text has none of these, and looking for them takes a tenth of the time.
_SIGN_OF_SYNTAX = re.compile(r"://|www\.|==|%%|\+\+|#|\^")
# The two ends of a highlight that has other markup in it, and so lies in several texts.
_HIGHLIGHT_START = re.compile(r"([^=]*+)(?<!\w)==(?!\s)([^=]*+)", re.ASCII)
_HIGHLIGHT_END = re.compile(r"([^=]*+)(?<!\s)==(?![=\w])(.*)", re.ASCII | re.S)


def with_highlights(nodes: list[Node]) -> list[Node]:
    """The nodes, with `<mark>` round each highlight that spans several of them."""
    done: list[Node] = []
    start, start_index = None, 0
    for node in nodes:
        if node.kind == "Text" and start and (end := _HIGHLIGHT_END.fullmatch(node.value)):
            line = done[start_index].line
            inside = [Node("Text", start[2], line), *done[start_index + 1 :]]
            inside.append(Node("Text", end[1], node.line))
            done[start_index:] = [Node("Text", start[1], line), Node("Mark", None, line, inside)]
            done.append(Node("Text", end[2], node.line))
            start = None
        else:
            done.append(node)
        if (last := done[-1]).kind == "Text" and "=" in last.value:
            start, start_index = _HIGHLIGHT_START.fullmatch(last.value), len(done) - 1
    return done


def html_of(text: str, tags: Collection[str]) -> str:
    """`tags` are the document's own, folded. Only those become links."""
    if not _SIGN_OF_SYNTAX.search(text):
        return escape(text)
    pieces, done = [], 0
    for found in _SYNTAX.finditer(text):
        pieces += [escape(text[done : found.start()]), _syntax(found, tags)]
        done = found.end()
    return "".join(pieces) + escape(text[done:])


def _syntax(found: re.Match[str], tags: Collection[str]) -> str:
    if found["address"]:
        address = _without_punctuation(found["address"])
        rest = found["address"].removeprefix(address)
        href = f"http://{address}" if address.startswith("www.") else address
        return f'<a href="{escape(href)}">{escape(address)}</a>{escape(rest)}'
    if found["highlight"]:
        return f"<mark>{escape(found['highlight'])}</mark>"
    if found["inserted"]:
        return f"<ins>{escape(found['inserted'])}</ins>"
    if found["comment"]:
        return f'<span class="markup">{escape(found["comment"])}</span>'
    if found["keys"]:
        return "+".join(f"<kbd>{key.title()}</kbd>" for key in found["keys"].split("+"))
    if found["block"]:
        return f'<span id="^{found["block"]}"></span>'
    if found["tag"].casefold() in tags:
        return f'<a class="tag" href="{TAG_SCHEME}:{escape(found["tag"])}">{escape(found[0])}</a>'
    return escape(found[0])


def _without_punctuation(address: str) -> str:
    """The sentence's full stop or closing bracket is no part of an address in it."""
    address = address.rstrip(".,:;!?'\"*_")
    unopened = address.count(")") - address.count("(")
    closing = len(address) - len(address.rstrip(")"))
    return address[: len(address) - max(min(unopened, closing), 0)].rstrip(".,")
