"""Markdown written out again, so that Jupyter and Colab can read it only as we did."""

import functools
import re
import textwrap

from markdown_it.tree import SyntaxTreeNode

from lis640.render.images import Images, address_of, in_words
from lis640.render.markdown import parse

_MARKUP = re.compile(
    r"[\\`*<&$|~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:]|$)|@(?=@)"
    r"|^[-+=>#]|(?<=^\d)[.)](?= |$)|(?<=^\d\d)[.)](?= |$)|#$|\n"
)
_RULES = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}


@functools.lru_cache(maxsize=2000)
def notebook_markdown(markdown: str, images: Images = ()) -> str:
    """Images are written into it, since Colab knows no attachments."""
    return _Writer(images).blocks(SyntaxTreeNode(parse(markdown)))


def as_text(text: str) -> str:
    """Markdown that shows just this text."""
    return _MARKUP.sub(_escaped, text)


def _escaped(found: re.Match[str]) -> str:
    """Jupyter seeks formulas again in the finished page, but never across elements."""
    char = found[0]
    if char in "$\\":
        return f"<span>&#{ord(char)};</span>"
    return f"\\{char}" if char in "*_-+#.)" else f"&#{ord(char)};"


class _Writer:
    def __init__(self, images: Images, in_table: bool = False) -> None:
        self.images, self.in_table = images, in_table

    def blocks(self, node: SyntaxTreeNode) -> str:
        return ("\n" if _is_tight(node) else "\n\n").join(map(self._block, node.children))

    def _block(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "heading":
                return f"{'#' * int(node.tag[1])} {' '.join(self._inside(node).splitlines())}"
            case "fence" | "code_block":
                fence, code = _ticks(node.content, 3), node.content.removesuffix("\n")
                return f"{fence}{node.info}\n{code}\n{fence}"
            case "blockquote":
                return textwrap.indent(self.blocks(node), "> ", lambda _: True)
            case "bullet_list" | "ordered_list":
                gap = "\n" if any(map(_is_tight, node.children)) else "\n\n"
                return gap.join(map(self._item, node.children))
            case "table":
                return self._table(node)
            case "hr":
                return "***"
        return self._inside(node)

    def _item(self, item: SyntaxTreeNode) -> str:
        mark = f"{item.info}{item.markup} "
        return mark + textwrap.indent(self.blocks(item), " " * len(mark)).lstrip(" ")

    def _table(self, table: SyntaxTreeNode) -> str:
        rows = [row.children for part in table.children for row in part.children]
        writer = _Writer(self.images, in_table=True)
        header, *body = ([writer._inside(cell) for cell in row] for row in rows)
        rule = [_RULES.get(str(cell.attrs.get("style")), "---") for cell in rows[0]]
        return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])

    def _inside(self, node: SyntaxTreeNode) -> str:
        return "".join(map(self._inline, node.children))

    def _inline(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "text":
                return as_text(node.content)
            case "softbreak":
                return "\n"
            case "hardbreak":
                return "  \n"
            case "em" | "strong":
                return f"{node.markup}{self._inside(node)}{node.markup}"
            case "code_inline":
                code = node.content.replace("|", r"\|") if self.in_table else node.content
                return f"{node.markup} {code} {node.markup}" if "`" in code else f"`{code}`"
            case "formula" | "displayed_formula":
                mark = "$" if node.type == "formula" else "$$"
                return (
                    mark + (_without_bars(node.content) if self.in_table else node.content) + mark
                )
            case "link":
                target = str(node.attrs["href"]).replace("(", "%28").replace(")", "%29")
                return f"[{self._inside(node)}]({target.replace('$', '%24')})"
            case "image":
                name = str(node.attrs["src"])
                if not (address := address_of(name, self.images)):
                    return as_text(in_words(node.content, name))
                description = re.sub(r"[^\w ,.:;'()-]", " ", node.content)
                return f"![{description}]({address})"
        return self._inside(node)


def _is_tight(item: SyntaxTreeNode) -> bool:
    return any(child.type == "paragraph" and child.hidden for child in item.children)


def _ticks(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _without_bars(tex: str) -> str:
    """Not every notebook finds a table's formulas before it cuts its rows into cells."""
    bars = {"|": r"\vert ", r"\|": r"\Vert "}
    parts = r"\\(?:text\w*|begin\{array\})\{[^{}]*\}|\\.|\|"
    return re.sub(parts, lambda found: bars.get(found[0], found[0]), tex).rstrip()
