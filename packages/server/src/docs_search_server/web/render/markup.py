"""Renders CommonMark, with tables and highlighted code, to HTML that knows its source lines."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from html import escape

import pygments
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from ...text.markdown import front_matter
from .addresses import Place, anchor_of
from .inert import TAGS, cleaned

_MAX_HIGHLIGHTED_CHARS = 50_000
_MAX_HTML_CHARS = 4_000_000
_SUMMARY_CHARS = 120
_SPANS = HtmlFormatter(nowrap=True)
# Lower case only, so that `Map<S, U>` in a sentence is not taken for a tag.
_TAG = rf"/?(?:{'|'.join(TAGS)}|BR)[\s/>]"
_KNOWN_TAG = re.compile(f"<{_TAG}")
_NOT_A_TAG = re.compile(rf"<!--.*?(?:-->|\Z)|<(?!{_TAG})[^<>]*>?", re.S)


def render(text: str, first_line: int, definitions: str, workspace: str, path: str) -> str | None:
    """None if the HTML would be too much for a browser."""
    front = block[0] if first_line == 1 and (block := front_matter(text)) else ""
    env: EnvType = {}
    _PARSER.parse(definitions, env)
    tokens = _PARSER.parse(text[len(front) :], env)
    _annotate(tokens, first_line + front.count("\n"))
    html = _PARSER.renderer.render(tokens, _PARSER.options, env)
    if front:
        html = _folded(front, "toml" if front[0] == "+" else "yaml", ' data-line="1"') + html
    return cleaned(html, Place(workspace, path)) if len(html) <= _MAX_HTML_CHARS else None


def _annotate(tokens: list[Token], first_line: int) -> None:
    anchors = Counter[str]()
    for at, token in enumerate(tokens):
        if token.map and token.type != "inline":
            # A fence's text starts under its opening line.
            token.attrSet("data-line", first_line + token.map[0] + (token.type == "fence"))
        if style := token.attrs.pop("style", None):  # the page's policy forbids inline styles
            token.attrSet("align", str(style).removeprefix("text-align:"))
        if token.type == "heading_open":
            words = (t for t in tokens[at + 1].children or () if t.type in ("text", "code_inline"))
            anchor = anchor_of("".join(each.content for each in words))
            token.attrSet("id", f"{anchor}-{anchors[anchor]}" if anchors[anchor] else anchor)
            anchors[anchor] += 1


class _Renderer(RendererHTML):
    """Comments and unknown tags stay visible: people must see all that an agent can read."""

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        language = re.split(r"[\s,{:]", token.info.strip())[0]
        return _code(token.content, language, self.renderAttrs(token))

    def html_inline(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        return _known_tags_only(tokens[idx].content)

    def html_block(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        source, line = tokens[idx].content.strip(), self.renderAttrs(tokens[idx])
        if source.startswith("<!--") and source.endswith("-->") and "\n" in source:
            return _folded(source, "", line)
        if not _KNOWN_TAG.search(source):
            return f'<p class="markup"{line}>{escape(source)}</p>\n'
        return f"<span{line}></span>{_known_tags_only(source)}\n"


def _known_tags_only(html: str) -> str:
    return _NOT_A_TAG.sub(lambda other: f'<span class="markup">{escape(other[0])}</span>', html)


def _folded(source: str, language: str, line: str) -> str:
    summary = escape(" ".join(source.split())[:_SUMMARY_CHARS])
    body = _code(source, language, line)
    return f'<details class="aside"><summary>{summary}</summary>{body}</details>\n'


def _code(source: str, language: str, line: str) -> str:
    lexer = _lexer(language) if language and len(source) <= _MAX_HIGHLIGHTED_CHARS else None
    html = pygments.highlight(source, lexer, _SPANS) if lexer else escape(source)
    return f"<pre{line}><code>{html}</code></pre>\n"


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


_PARSER = MarkdownIt("commonmark", {"tasklists": True, "alerts": True}, renderer_cls=_Renderer)
_PARSER.enable(["table", "strikethrough"])
