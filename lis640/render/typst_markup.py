"""Markdown and LaTeX as Typst markup. Text goes in string literals, so that it stays text."""

import functools
import re

from markdown_it.tree import SyntaxTreeNode
from tex2typst import tex2typst

from lis640.render.markdown import PARSER
from lis640.render.typesetting import literal
from lis640_grader.errors import InputError

# A number with thousands separators, as in 1{,}200, or a \text{...} that may hold one.
_GROUPED = re.compile(r"\\text\{(?:[^{}]|\{,\})*\}|\d+(?:\{,\}\d{3})+(?:\.\d+)?")
_WRAPPERS = {"strong": "strong", "heading": "strong", "em": "emph", "blockquote": "pad(left: 1em)"}


@functools.lru_cache(maxsize=20_000)
def content(markdown: str) -> str:
    """The Markdown as a Typst content block, in its square brackets."""
    return _block(SyntaxTreeNode(PARSER.parse(markdown)))


def _block(node: SyntaxTreeNode) -> str:
    parts = [_markup(child) for child in node.children]
    return (
        "[" + ("" if node.type in ("inline", "strong", "em", "link") else "\n\n").join(parts) + "]"
    )


def _markup(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return f"#{literal(node.content)}"
        case "softbreak":
            return '#" "'
        case "hardbreak":
            return "#linebreak()"
        case "code_inline":
            return f"#raw({literal(node.content)})"
        case "fence" | "code_block":
            return f"#code({literal(node.content.rstrip())})"
        case "math_inline":
            return f"${_formula(node.content)}$"
        case "math_block" | "math_inline_double":
            return f"#fitted($ {_formula(node.content)} $)"
        case "bullet_list":
            return f"#list({', '.join(map(_block, node.children))})"
        case "ordered_list":
            items = ", ".join(map(_block, node.children))
            return f"#enum(start: {node.attrs.get('start', 1)}, {items})"
        case "table":
            rows = [row.children for part in node.children for row in part.children]
            cells = ", ".join(_block(cell) for row in rows for cell in row)
            return f"#data({len(rows[0])}, {cells})"
        case "hr":
            return "#line(length: 100%)"
        case "link" if node.markup != "autolink":
            return f"{_block(node)[1:-1]}#{literal(' (' + str(node.attrs['href']) + ')')}"
        case kind if kind in _WRAPPERS:
            return f"#{_WRAPPERS[kind]}{_block(node)}"
    return _block(node)[1:-1]


@functools.lru_cache(maxsize=20_000)
def _formula(tex: str) -> str:
    tex = tex.strip()
    try:
        formula = tex2typst(_GROUPED.sub(_as_text, tex), frac_to_slash=False).strip()
    except (ValueError, RuntimeError) as error:
        raise InputError(f"The formula ${tex}$ cannot be typeset. Check its LaTeX.") from error
    formula = re.sub(r"\| ([^|]+) \|", r"|\1|", formula)
    return re.sub(r'(?<=\w") (?=\()', "", formula)  # |w| and ReLU(x), as tight as TeX sets them


def _as_text(grouped: re.Match[str]) -> str:
    """In a formula, Typst would put a space after each comma, or take it to end an argument."""
    text = grouped[0].replace("{,}", ",")
    return text if text.startswith("\\") else rf"\text{{{text}}}"
