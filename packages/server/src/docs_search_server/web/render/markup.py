"""Renders a part of a document to HTML whose blocks know their lines in the file."""

import re
from collections.abc import Callable
from html import escape

from ...markdown.anchors import split_id
from ...markdown.links import WIKI_ANCHOR_MARK, is_outside, split_target
from ...markdown.values import LinkKind
from . import code, inert, inline
from .addresses import WIKI_SCHEME, Addresses, image_type
from .boxes import Callout, Line, boxed
from .parts import Job, Rendered
from .tree import NO_LINE, Node, tree_of

_MAX_HTML_CHARS = 4_000_000
_SUMMARY_CHARS = 120
_LINES_BETWEEN_MARKS = 5
_BLOCK_TAGS = {
    "DefinitionList": "dl",
    "DefinitionListDefinition": "dd",
    "DefinitionListTitle": "dt",
    "Item": "li",
    "Paragraph": "p",
}
_INLINE_TAGS = {"Emphasis": "em", "Mark": "mark", "Strikethrough": "s", "Strong": "strong"}
# The parser's kind for `[[Name]]`. Its "pothole" is the bar before a label.
_WIKI_LINK_WITHOUT_LABEL = {"WikiLink": {"has_pothole": False}}
_CALLOUT = re.compile(r"\[!(?P<kind>[\w-]+)(?:\|[^\]]*)?\](?P<fold>[-+]?) *")
_LANGUAGE = re.compile(r"[{ .]*([^\s,{}:]*)")
_CODE_TITLE = re.compile(r'\btitle="([^"]+)"')
# Obsidian sizes an image by its label: `![[a.png|300]]`, `![A cat|300x200](a.png)`.
_WIDTH = re.compile(r"(?:^|\|)(\d+)(?:x\d+)?$")
_TAG_IN_CAPITALS = re.compile(r"</?(?:TABLE|CAPTION|THEAD|TBODY|TFOOT|TR|TH|TD)\b")
_HOLDS_MARKDOWN = re.compile(r"\s*<\w+ [^<>]*\bmarkdown\b[^<>]*>\s*$")


def render(job: Job) -> Rendered | None:
    """None if the HTML would be too much for a browser."""
    lines = [
        Line(job.part.line + number - 1, text)
        for number, text in boxed(job.part.text, job.path, is_top=job.part.line == 1)
    ]
    renderer = _Renderer(job)
    html = renderer.inside(tree_of(lines, job.definitions, job.footnotes)) + renderer.footnotes()
    if len(html) > _MAX_HTML_CHARS:
        return None
    addresses = Addresses(job.workspace, job.path)
    return Rendered(inert.cleaned(html, addresses), addresses)


class _Renderer:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._in_link = False
        # Both are by folded label. Footnotes are numbered in the order of their first use.
        self._footnotes: dict[str, Node] = {}
        self._numbers: dict[str, int] = {}

    def inside(self, parent: Node) -> str:
        return "".join(map(self._html, inline.with_highlights(parent.children)))

    def footnotes(self) -> str:
        """Those in use, and then this part's unused ones, so that no text vanishes."""
        for label, node in self._footnotes.items():
            if node.line != NO_LINE:
                self._number(label)
        items: list[str] = []
        # One footnote may use another, which adds to the numbers.
        while len(items) < len(self._numbers):
            for label in list(self._numbers)[len(items) :]:
                node, number = self._footnotes[label], self._numbers[label]
                back = f'<a class="return" href="#fnref:{number}">↩&#xfe0e;</a>'
                items.append(f'<li id="fn:{number}"{_at(node)}>{self.inside(node)} {back}</li>')
        return f'<ol class="footnotes">{"".join(items)}</ol>' if items else ""

    def _html(self, node: Node) -> str:
        if method := _METHODS.get(node.kind):
            return method(self, node)
        if tag := _INLINE_TAGS.get(node.kind):
            return f"<{tag}>{self.inside(node)}</{tag}>"
        return self._block(_BLOCK_TAGS[node.kind], node)

    def _block(self, tag: str, node: Node, attributes: str = "") -> str:
        return f"<{tag}{_at(node)}{attributes}>{self.inside(node)}</{tag}>\n"

    def _text(self, node: Node) -> str:
        return escape(node.value) if self._in_link else inline.html_of(node.value, self._job.tags)

    def _line_end(self, node: Node) -> str:
        """A match deep in a paragraph of many lines, such as a log, is found by the marks."""
        is_shown = node.kind == "HardBreak" or self._job.keeps_line_ends
        next_line = node.line + 1
        mark = "" if next_line % _LINES_BETWEEN_MARKS else _mark(next_line)
        return ("<br>\n" if is_shown else "\n") + mark

    def _heading(self, node: Node) -> str:
        if node.children and (last := node.children[-1]).kind == "Text":
            last.value, _ = split_id(last.value)
        anchor = self._job.anchors.get(node.line)
        identity = "" if anchor is None else f' id="{escape(anchor)}"'
        return self._block(node.value["level"].lower(), node, identity)

    def _list(self, node: Node) -> str:
        if node.value is None:
            return self._block("ul", node)
        return self._block("ol", node, f' start="{node.value}"')

    def _quote(self, node: Node) -> str:
        """A quote that opens with `[!kind]` is a callout, and the rest of that line its title."""
        first = node.children[0].children if node.children else []
        opens_with_text = first and node.children[0].kind == "Paragraph" and first[0].kind == "Text"
        if not opens_with_text or not (marker := _CALLOUT.match(first[0].value)):
            return self._block("blockquote", node)
        first[0].value = first[0].value[marker.end() :]
        end = next((at for at, each in enumerate(first) if each.kind.endswith("Break")), len(first))
        title = self.inside(Node("Paragraph", None, node.line, first[:end]))
        del first[: end + 1]
        if not first:
            del node.children[0]
        box = Callout(marker["kind"], marker["fold"])
        head = box.opening() + _mark(node.line) + title + box.after_title()
        return head + self.inside(node) + box.closing()

    def _table(self, node: Node) -> str:
        alignments = [f' align="{each.lower()}"' if each != "None" else "" for each in node.value]
        rows = []
        for row in node.children:
            tag = "th" if row.kind == "TableHead" else "td"
            cells = (
                f"<{tag}{alignment}>{self.inside(cell)}</{tag}>\n"
                for cell, alignment in zip(row.children, alignments, strict=False)
            )
            rows.append(f"<tr{_at(row)}>{''.join(cells)}</tr>")
        return f"<table{_at(node)}><thead>{rows[0]}</thead>{''.join(rows[1:])}</table>\n"

    def _code_block(self, node: Node) -> str:
        if node.value == "Indented":
            return _pre(escape(node.text()), node.line)
        info = node.value["Fenced"]
        language = found[1] if (found := _LANGUAGE.match(info)) else ""
        if language == "math":
            return f"<p{_at(node)}>{code.formula(node.text(), display=True)}</p>\n"
        title = _CODE_TITLE.search(info)
        caption = f'<div class="code-title">{escape(title[1])}</div>' if title else ""
        # The text starts under the opening fence.
        return caption + _pre(code.highlighted(node.text(), language), node.line + 1)

    def _link(self, node: Node) -> str:
        address, kind = _address(node), node.value["link_type"]
        if kind == _WIKI_LINK_WITHOUT_LABEL:
            label = escape(WIKI_ANCHOR_MARK.sub(" › ", node.text().removeprefix("#")))
        else:
            was_in_link, self._in_link = self._in_link, True
            label = self.inside(node) or escape(address if node.kind == "Image" else "")
            self._in_link = was_in_link
        embed = ' class="embed"' if node.kind == "Image" else ""
        return f'<a href="{escape(address)}"{embed}{_title(node)}>{label}</a>'

    def _image(self, node: Node) -> str:
        address, label = _address(node), node.text()
        is_wiki = address.startswith(f"{WIKI_SCHEME}:")
        if not _is_picture(address):
            return self._link(node)
        size = ""
        # A plain image's whole label may be a number, such as that of a figure.
        if (width := _WIDTH.search(label)) and (is_wiki or width.start()):
            label, size = label[: width.start()], f' width="{width[1]}"'
        return f'<img src="{escape(address)}" alt="{escape(label)}"{size}{_title(node)}>'

    def _html_block(self, node: Node) -> str:
        source = node.text().strip()
        # A comment of several lines is shown folded, with its first words as the summary.
        if source.startswith("<!--") and source.endswith("-->") and "\n" in source:
            summary = escape(" ".join(source.split())[:_SUMMARY_CHARS])
            body = _pre(escape(source), node.line)
            return f'<details class="aside"><summary>{summary}</summary>{body}</details>\n'
        # Elsewhere a tag in capitals is a placeholder, as in `DROP <TABLE>`.
        if "</TR>" in source:
            source = _TAG_IN_CAPITALS.sub(lambda tag: tag[0].lower(), source)
        if not inert.KNOWN_TAG.search(source):
            return f'<p class="markup"{_at(node)}>{escape(source)}</p>\n'
        lines = [Line(number, text) for number, text in enumerate(source.split("\n"), node.line)]
        # MkDocs reads Markdown inside `<div markdown>`, even with no blank line between them.
        if len(lines) > 1 and _HOLDS_MARKDOWN.match(lines[0].text):
            inner = [Line(number, text.lstrip()) for number, text in lines[1:]]
            return _raw(lines[:1]) + self.inside(tree_of(inner, self._job.definitions))
        return _raw(lines)

    def _footnote(self, node: Node) -> str:
        label = node.value.casefold()
        if (earlier := self._footnotes.get(label)) and earlier.line != NO_LINE:
            earlier.children += node.children
        else:
            self._footnotes[label] = node
        return ""

    def _footnote_reference(self, node: Node) -> str:
        number = self._number(node.value.casefold())
        return f'<sup><a id="fnref:{number}" href="#fn:{number}">{number}</a></sup>'

    def _number(self, label: str) -> int:
        return self._numbers.setdefault(label, len(self._numbers) + 1)


_METHODS: dict[str, Callable[[_Renderer, Node], str]] = {
    "BlockQuote": _Renderer._quote,
    "Code": lambda _, node: f"<code>{escape(node.value)}</code>",
    "CodeBlock": _Renderer._code_block,
    "DisplayMath": lambda _, node: code.formula(node.value, display=True),
    "FootnoteDefinition": _Renderer._footnote,
    "FootnoteReference": _Renderer._footnote_reference,
    "HardBreak": _Renderer._line_end,
    "Heading": _Renderer._heading,
    "HtmlBlock": _Renderer._html_block,
    "Image": _Renderer._image,
    "InlineHtml": lambda _, node: inert.known_tags_only(node.value),
    "InlineMath": lambda _, node: code.formula(node.value, display=False),
    "Link": _Renderer._link,
    "List": _Renderer._list,
    "Rule": lambda _, node: "<hr>\n",
    "SoftBreak": _Renderer._line_end,
    "Table": _Renderer._table,
    "TaskListMarker": lambda _, node: "<input checked> " if node.value else "<input> ",
    "Text": _Renderer._text,
}


def _at(node: Node) -> str:
    return f' data-line="{node.line}"'


def _mark(line: int) -> str:
    return f'<span data-line="{line}"></span>'


def _pre(html: str, line: int) -> str:
    return f'<pre data-line="{line}"><code>{html}</code></pre>\n'


def _title(link: Node) -> str:
    return f' title="{escape(title)}"' if (title := link.value["title"]) else ""


def _address(link: Node) -> str:
    kind, address = link.value["link_type"], str(link.value["dest_url"])
    if isinstance(kind, dict):  # Only a wiki link's kind has details.
        # In a table, the bar before a label is escaped.
        return f"{WIKI_SCHEME}:" + address.removesuffix("\\")
    return f"mailto:{address}" if kind == "Email" else address


def _is_picture(address: str) -> bool:
    """The syntax of an image also embeds notes, and files such as a PDF or a video."""
    if address.startswith(f"{WIKI_SCHEME}:"):
        return bool(image_type(WIKI_ANCHOR_MARK.split(address)[0]))
    return is_outside(address) or bool(image_type(split_target(address, LinkKind.PATH)[0]))


def _raw(lines: list[Line]) -> str:
    """A document's own HTML. Its rows, items and other blocks get their lines too."""
    safe = inert.known_tags_only("\n".join(line.text for line in lines)).split("\n")
    return "".join(
        inert.BLOCK_START.sub(rf'\g<0> data-line="{line.number}"', text) + "\n"
        for line, text in zip(lines, safe, strict=True)
    )
