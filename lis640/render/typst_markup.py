"""Markdown and LaTeX as Typst markup. Text goes in string literals, so that it stays text."""

import functools
import re

from markdown_it.tree import SyntaxTreeNode
from tex2typst import tex2typst

from lis640.render.markdown import PARSER
from lis640.render.typesetting import literal
from lis640_grader.errors import InputError

# A number that stands alone: \frac12 has no 12 in it. A sign counts as part of it
# where an entry or an operand begins.
_NUMBER = re.compile(
    r"(?:(?:(?<=[&,=\\}] )|(?<=[(\[]))-)?(?<![\w^.#])(?<![\^_] )\d+(?:\{,\}\d{3})*(?:\.\d+)?"
)
_SLOT = re.compile(r"8642(\d{4})7")
_QUOTE = re.compile(r'(?<!\\)"')
_WRAPPERS = {"strong": "strong", "heading": "strong", "em": "emph", "blockquote": "pad(left: 1em)"}


def content(markdown: str) -> str:
    """Papers differ mostly in their numbers, so each wording is converted just once."""
    numbers: list[str] = []

    def slot(found: re.Match[str]) -> str:
        numbers.append(found[0])
        return f"8642{len(numbers) - 1:04}7"

    def number(found: re.Match[str]) -> str:
        text = numbers[int(found[1])]
        if "{,}" not in text or len(_QUOTE.findall(wording, 0, found.start())) % 2:
            return text.replace("{,}", ",")
        return re.sub(r"\d.*", lambda digits: literal(digits[0].replace("{,}", ",")), text)

    wording = converted(_NUMBER.sub(slot, markdown))
    return _SLOT.sub(number, wording)


@functools.lru_cache(maxsize=20_000)
def converted(markdown: str) -> str:
    return _block(SyntaxTreeNode(PARSER.parse(markdown)))


def _block(node: SyntaxTreeNode) -> str:
    parts = [_markup(child) for child in node.children]
    return (
        "[" + ("" if node.type in ("inline", "strong", "em", "link") else "\n\n").join(parts) + "]"
    )


def _markup(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text" | "softbreak":
            return f"#{literal(node.content or ' ' * (node.type == 'softbreak'))}"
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


def _formula(tex: str) -> str:
    try:
        formula = tex2typst(tex.strip(), frac_to_slash=False).strip()
    except (ValueError, RuntimeError) as error:
        shown = _SLOT.sub("n", tex.strip())
        raise InputError(f"The formula ${shown}$ cannot be typeset. Check its LaTeX.") from error
    formula = re.sub(r"\| ([^|]+) \|", r"|\1|", formula)
    return re.sub(r'(?<=\w") (?=\()', "", formula)  # |w| and ReLU(x), as tight as TeX sets them
