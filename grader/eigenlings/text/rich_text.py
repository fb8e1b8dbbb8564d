"""Render Markdown with LaTeX formulas as HTML that needs no script, safely for students' text."""

import contextlib
import functools
import html
import re
from collections.abc import Sequence
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from eigenlings.text.printable import printable

LONGEST_FORMULA = 2000

# The same delimiters as in Jupyter, except that prices such as "$5 and $6" are not a formula.
_FORMULA = re.compile(
    r"""\$\$(?P<display>.+?)\$\$
      | \$(?P<inline>(?:\\.|[^$\\])+?)\$(?!\d)
      | \\{1,2}\[(?P<display_bracket>.+?)\\{1,2}\]
      | \\{1,2}\((?P<inline_bracket>.+?)\\{1,2}\)
      | (?P<display_environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.+?\\end\{(?P=name)\})""",
    re.VERBOSE | re.DOTALL,
)
# Macros can expand a short formula without bound.
_EXPANDS = re.compile(r"\\(?:(?:re)?new[a-z]*|providecommand|[egx]?def|let|Declare)")
# After "(", "," or "=", a minus is a sign, and needs no space around it.
_MINUS_SIGN = re.compile(r"(&#x000(?:28|2C|3D);</mo>)<mo>(?=&#x02212;)")
_TEXT_TAGS = "p br hr em strong s code pre blockquote ul ol li h4 table thead tbody tr th td"
_MATH_TAGS = (
    "math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot munder mover munderover "
    "mtable mtr mtd mstyle"
)
# None of these can link, hide text, or lay it over the page.
_ATTRIBUTES = {
    "ol": {"start"},
    "math": {"display"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form", "movablelimits"},
    "mover": {"accent"},
    "mfrac": {"linethickness"},
    "mstyle": {"displaystyle"},
    "mspace": {"width"},
}
_MODEST_LENGTH = re.compile(r"[0-2](?:\.\d+)?em|0")


def safe_html(markdown: str) -> str:
    """Render a student's Markdown as one `div` on one line, which also fits in a notebook's cell.

    Formulas become MathML, which browsers show with no script. HTML, links, pictures and a
    formula that cannot be converted are shown as they were typed.
    """
    body = _cleaner().clean(_parser().render(printable(markdown.replace("\r\n", "\n"))))
    # If the page uses MathJax, these CSS classes stop it from processing the student's text.
    whole = f'<div class="rich-text tex2jax_ignore mathjax_ignore">{body.strip()}</div>'
    return whole.replace("\n", "&#10;")


def trusted_html(markdown: str) -> str:
    """Render an author's Markdown, and keep its HTML, links and pictures."""
    return _parser(trusted=True).render(markdown)


@functools.cache
def _parser(trusted: bool = False) -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": trusted})
    parser.inline.ruler.before("escape", "formula", _read_formula)
    parser.core.ruler.before("block", "join_formulas", _join_display_lines)
    parser.add_render_rule("formula", _render_formula)
    if not trusted:
        # Without `lheading`, a line of a formula that is only "=" or "-" starts no heading.
        parser.disable(["link", "image", "autolink", "reference", "lheading"])
        parser.add_render_rule("heading_open", lambda *_: "<h4>")
        parser.add_render_rule("heading_close", lambda *_: "</h4>")
    return parser


def _join_display_lines(state: Any) -> None:
    """Join a display formula's lines, so that a line starting with "+" or "-" starts no list."""
    state.src = re.sub(
        rf"(?ms)^```.*?(?:^```|\Z)|(\$\$[^$]{{1,{LONGEST_FORMULA}}}+\$\$)",
        lambda match: match[0].replace("\n", " ") if match[1] else match[0],
        state.src,
    )


def _read_formula(state: StateInline, silent: bool) -> bool:
    match = _FORMULA.match(state.src, state.pos, min(state.posMax, state.pos + LONGEST_FORMULA))
    if not match or not match.lastgroup:
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.markup, token.info = match[match.lastgroup], match[0], match.lastgroup
    state.pos = match.end()
    return True


def _render_formula(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    if not _EXPANDS.search(token.content):
        # The converter raises many exception types, which have no common base class.
        with contextlib.suppress(Exception):
            return _mathml(token.content, "block" if "display" in token.info else "inline")
    return f"<code>{html.escape(token.markup)}</code>"


def _mathml(latex: str, display: str) -> str:
    # The converter passes angle brackets on as markup, and knows `aligned` only as `align*`.
    latex = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", latex)
    latex = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", latex)
    # Group each norm in braces. Otherwise an exponent attaches only to the closing bars, which are
    # then drawn smaller than the opening bars.
    latex = re.sub(r"\\lVert([^{}]+?)\\rVert", r"{\g<0>}", latex)
    converted = convert(latex.replace("<", "\ue000").replace(">", "\ue001"), display=display)
    converted = re.sub("<mi>([\ue000\ue001])</mi>", r"<mo>\1</mo>", converted)
    converted = converted.replace("<mo>&#x02016;", '<mo stretchy="false">&#x02016;')
    converted = _MINUS_SIGN.sub(r'\1<mo form="prefix">', converted)
    return converted.replace("\ue000", "&lt;").replace("\ue001", "&gt;")


@functools.cache
def _cleaner() -> nh3.Cleaner:
    def modest(_tag: str, name: str, value: str) -> str | None:
        is_length = name in ("width", "linethickness")
        return None if is_length and not _MODEST_LENGTH.fullmatch(value) else value

    tags = {*_TEXT_TAGS.split(), *_MATH_TAGS.split()}
    return nh3.Cleaner(tags=tags, attributes=_ATTRIBUTES, attribute_filter=modest)
