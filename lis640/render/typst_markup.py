"""Markdown and LaTeX as Typst markup. Text goes in string literals, so that it stays text."""

import functools
import io
import re

import PIL.Image
from markdown_it.tree import SyntaxTreeNode
from tex2typst import tex2typst

from lis640.render.images import Images, address_of, content_at, in_words
from lis640.render.markdown import parse
from lis640.render.mathml import broken_formula
from lis640.render.typesetting import literal

# A number with thousands separators, as in 1{,}200, or a \text{...} that may hold one.
_GROUPED = re.compile(r"\\text\{(?:[^{}]|\{,\})*\}|\d+(?:\{,\}\d{3})+(?:\.\d+)?")
_WRAPPERS = {"strong": "strong", "heading": "strong", "em": "emph", "blockquote": "pad(left: 1em)"}


@functools.lru_cache(maxsize=20_000)
def content(markdown: str, images: Images = (), inline: bool = False) -> str:
    """The Markdown as a Typst content block, in its square brackets."""
    return _block(SyntaxTreeNode(parse(markdown, inline)), images)


def _block(node: SyntaxTreeNode, images: Images) -> str:
    gap = "" if node.type in ("inline", "strong", "em", "link") else "\n\n"
    return f"[{gap.join(_markup(child, images) for child in node.children)}]"


def _markup(node: SyntaxTreeNode, images: Images) -> str:
    block = functools.partial(_block, images=images)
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
        case "formula":
            return f"${_formula(node.content, node.info)}$"
        case "displayed_formula":
            return f"#fitted($ {_formula(node.content, node.info)} $)"
        case "image":
            name = str(node.attrs["src"])
            address = address_of(name, images)
            return _picture(address) if address else f"#{literal(in_words(node.content, name))}"
        case "bullet_list":
            return f"#list({', '.join(map(block, node.children))})"
        case "ordered_list":
            items = ", ".join(map(block, node.children))
            return f"#enum(start: {node.attrs.get('start', 1)}, {items})"
        case "table":
            rows = [row.children for part in node.children for row in part.children]
            cells = ", ".join(block(cell) for row in rows for cell in row)
            return f"#data({len(rows[0])}, {cells})"
        case "hr":
            return "#line(length: 100%)"
        case "link" if node.markup != "autolink":
            return f"{block(node)[1:-1]}#{literal(' (' + str(node.attrs['href']) + ')')}"
        case kind if kind in _WRAPPERS:
            return f"#{_WRAPPERS[kind]}{block(node)}"
    return block(node)[1:-1]


@functools.lru_cache(maxsize=20_000)
def _formula(tex: str, written: str) -> str:
    try:
        tex = re.sub(r"\\[bB]igg?[lrm]?(?![a-zA-Z])", "", tex)  # Typst sizes brackets itself
        tex = re.sub(r"\\bm(?![a-zA-Z])", r"\\boldsymbol", tex)
        formula = tex2typst(_GROUPED.sub(_as_text, tex), frac_to_slash=False).strip()
    except (ValueError, RuntimeError) as error:
        raise broken_formula(written) from error
    formula = re.sub(r"\| ([^|]+) \|", r"|\1|", formula)
    return re.sub(r'(?<=\w") (?=\()', "", formula)  # |w| and ReLU(x), as tight as TeX sets them


@functools.lru_cache(maxsize=100)
def _picture(address: str) -> str:
    """Inside an SVG, since that is text, and the compiler may read no file."""
    width, height = PIL.Image.open(io.BytesIO(content_at(address)[1])).size
    size = f'width="{width}" height="{height}"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{address}"/></svg>'
    return f"#picture({literal(svg)}, {width}, {height})"


def _as_text(grouped: re.Match[str]) -> str:
    """In a formula, Typst would put a space after each comma, or take it to end an argument."""
    text = grouped[0].replace("{,}", ",")
    return text if text.startswith("\\") else rf"\text{{{text}}}"
