"""Where a document's links, images and headings point on the page."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import quote, unquote, urlencode

IMAGE_TYPES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
_OUTSIDE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.I)
_FOLLOWABLE = re.compile(r"https?://|mailto:|//", re.I)


class Place(NamedTuple):
    """The document that addresses are relative to. A leading `/` is its library's root."""

    workspace: str
    path: str

    def link(self, address: str) -> str | None:
        if _OUTSIDE.match(address):
            return address if _FOLLOWABLE.match(address) else None
        target, mark, anchor = address.partition("#")
        path = self._resolved(target)
        if path.lower().endswith(tuple(IMAGE_TYPES)):
            return self.image(address)
        return f"?{self._query(doc=path)}{mark}{anchor}"

    def image(self, address: str) -> str:
        if address.startswith("data:image/"):
            return address
        if _OUTSIDE.match(address):
            # As data it loads nothing, and the page can still offer it as a link.
            return f"data:,{quote(self.link(address) or '', safe='')}"
        return f"page/image?{self._query(path=self._resolved(address.partition('#')[0]))}"

    def _resolved(self, target: str) -> str:
        if not (relative := unquote(target.partition("?")[0])):
            return self.path
        joined = posixpath.join(posixpath.dirname(self.path), relative)
        return posixpath.normpath(joined.lstrip("/"))

    def _query(self, **given: str) -> str:
        return urlencode({**given, "ws": self.workspace} if self.workspace else given, safe="/")


def anchor_of(heading: str) -> str:
    """As GitHub makes it, since that is what documents' links were written for."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")
