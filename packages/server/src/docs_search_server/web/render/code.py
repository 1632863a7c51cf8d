"""Colours code, and turns formulas into MathML, which browsers draw by themselves."""

import re
from functools import cache
from html import escape
from itertools import groupby

from math_core import LatexError, LatexToMathML
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import string_to_tokentype

_MAX_HIGHLIGHTED_CHARS = 50_000
# Asked for any other language, Pygments would search every installed package for a plug-in.
_LANGUAGES = {alias for _, aliases, *_ in get_all_lexers(plugins=False) for alias in aliases}
# The stylesheet's classes, each with the kinds of token that get it. Other tokens get no element.
COLOURS = {
    "code-comment": "Comment String.Doc Generic.Output Generic.Prompt",
    "code-constant": "Number Name.Constant Name.Variable Name.Decorator",
    "code-keyword": "Keyword Operator.Word Comment.Preproc",
    "code-name": "Name.Function Name.Tag Name.Attribute Generic.Heading Generic.Subheading",
    "code-removed": "Generic.Deleted",
    "code-string": "String Generic.Inserted",
    "code-type": "Keyword.Type Name.Builtin Name.Class Name.Exception Name.Namespace",
}
_COLOUR_BY_KIND: dict[tuple[str, ...], str] = {
    string_to_tokentype(kind): colour for colour, kinds in COLOURS.items() for kind in kinds.split()
}
_FORMULAS = LatexToMathML(allow_unreliable_rendering=True)
# The converter takes `\tag` only in a numbered environment, and people write one in any formula.
_NUMBERED = re.compile(r"\\begin\{(?:align|equation|gather|multline)\}")
_EQUATION_TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")
# The page's policy forbids inline styles, so its stylesheet aligns cells by an attribute.
_CELL_ALIGNMENT = re.compile(r'<mtd style="[^"]*?text-align: (left|right)[^"]*"')


def highlighted(source: str, language: str) -> str:
    if language.lower() not in _LANGUAGES or len(source) > _MAX_HIGHLIGHTED_CHARS:
        return escape(source)
    tokens = get_lexer_by_name(language, stripnl=False).get_tokens(source)
    pieces = []
    for colour, run in groupby(tokens, lambda token: _colour_of(token[0])):
        html = escape("".join(text for _, text in run))
        pieces.append(f'<span class="{colour}">{html}</span>' if colour else html)
    return "".join(pieces)


@cache
def _colour_of(kind: tuple[str, ...]) -> str | None:
    """A kind such as `Keyword.Constant` has its own colour, or else that of `Keyword`."""
    return (_COLOUR_BY_KIND.get(kind) or _colour_of(kind[:-1])) if kind else None


def formula(latex: str, *, display: bool) -> str:
    """One that cannot be converted is shown as it was written."""
    plainer = latex.strip("`").replace("{split}", "{aligned}")  # GitHub writes $`x`$.
    if not _NUMBERED.search(latex):
        plainer = _EQUATION_TAG.sub(r"\\qquad\\text{(\1)}", plainer)
    try:
        mathml = _FORMULAS.convert_with_local_state(plainer, displaystyle=display)
    except LatexError:
        dollars = "$$" if display else "$"
        return f"<code>{dollars}{escape(latex)}{dollars}</code>"
    return _CELL_ALIGNMENT.sub(r'<mtd columnalign="\1"', mathml)
