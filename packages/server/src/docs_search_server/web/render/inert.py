"""The HTML that a document may hold, and the cleaning that leaves nothing else."""

import nh3
from pygments.token import STANDARD_TYPES

from .addresses import Place

# Keeps a document's ids apart from the page's own. article.js looks for it.
ID_PREFIX = "doc-"
_TAG_NAMES = """
    a abbr b blockquote br caption center code dd del details div dl dt em figcaption figure
    h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre s samp small span strong sub summary sup
    table tbody td tfoot th thead tr u ul var
"""
TAGS = set(_TAG_NAMES.split())
_CELL = {"align", "colspan", "rowspan"}
_ATTRIBUTES = {
    "*": {"id", "title", "data-line"},
    "a": {"href", "name"},
    "details": {"open"},
    "div": {"align"},
    "img": {"src", "alt", "width", "height"},
    "input": {"checked"},
    "ol": {"start"},
    "p": {"align"},
    "td": _CELL,
    "th": _CELL,
}
# The only inputs are the boxes of task lists.
_ALWAYS = {"input": {"type": "checkbox", "disabled": ""}, "img": {"loading": "lazy"}}
_CLASSES = {
    "details": {"aside"},
    "div": {"markdown-alert", "markdown-alert-caution", "markdown-alert-warning"},
    "li": {"task-list-item"},
    "p": {"markdown-alert-title", "markup"},
    "span": {"markup", *STANDARD_TYPES.values()},
}


def cleaned(html: str, place: Place) -> str:
    def rewritten(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "href":
            return place.link(value.strip())
        if attribute == "src":
            return place.image(value.strip())
        return ID_PREFIX + value if attribute in ("id", "name") else value

    return nh3.clean(
        html,
        tags={*TAGS, "input"},
        set_tag_attribute_values=_ALWAYS,
        attributes=_ATTRIBUTES,
        allowed_classes=_CLASSES,
        attribute_filter=rewritten,
        url_schemes={"http", "https", "mailto", "data"},
    )
