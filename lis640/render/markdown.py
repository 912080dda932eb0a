"""The Markdown, with LaTeX, in which questions and exam files are written."""

import html
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _formula(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Between the marks that MathJax looks for, in Canvas and in Moodle."""
    tex = html.escape(tokens[at].content.strip(), quote=False)
    return rf"\({tex}\)" if tokens[at].type == "math_inline" else f"$${tex}$$"


# HTML stays text, and "$5 or $10" is no formula.
PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
PARSER.use(dollarmath_plugin, allow_labels=False, allow_space=False, double_inline=True)
for _kind in ("math_inline", "math_inline_double", "math_block"):
    PARSER.add_render_rule(_kind, _formula)


def block_html(markdown: str) -> str:
    return str(PARSER.render(markdown)).replace("<table>", '<table border="1" cellpadding="4">')


def inline_html(markdown: str) -> str:
    return str(PARSER.renderInline(markdown))
