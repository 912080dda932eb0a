"""Tells a code cell that was turned into Markdown or raw from a lesson, a prompt or a copy."""

import ast
import re
from collections.abc import Iterable, Sequence

from . import syntax
from .statements import Def, Statement, statements

MAX_TEXT = 100_000
_FENCED = re.compile(r"^ {0,3}(```|~~~).*?(^ {0,3}\1|\Z)", re.MULTILINE | re.DOTALL)
_ANSWER = r"""(?:\w+\.)?answer\(\s*["']"""
_CODE = rf"def \w+ *\(|class \w+ *[:(]|import [\w.]+(?: as \w+)?$|from [\w.]+ import |{_ANSWER}"
_HAS_CODE = re.compile(f"^(?:{_CODE})", re.MULTILINE)
_HAS_ANSWER = re.compile(f"^{_ANSWER}", re.MULTILINE)
# Jupyter's keys 1 to 6 make a cell Markdown, and its first line a heading.
_HEADING = re.compile(rf"\A#{{1,6}} (?=(?:{_CODE}))", re.MULTILINE)
_WORDS = "def ", "class ", "import ", "answer("


def code_in(text: str) -> str:
    """The cell without its examples, if the rest has code. Lines keep their numbers."""
    if len(text) > MAX_TEXT or not any(word in text for word in _WORDS):
        return ""
    text = _FENCED.sub(lambda fenced: "\n" * fenced[0].count("\n"), _HEADING.sub("", text))
    return text if _HAS_CODE.search(text) else ""


def adds_to(texts: Sequence[str], code_cells: Sequence[str]) -> list[bool]:
    """Whether each text has an answer, a definition or an import that no code cell has."""
    real = {name for cell in code_cells for name in real_names(statements(cell))}
    copies = {cell.strip() for cell in code_cells}
    return [
        text.strip() not in copies
        and bool(_HAS_ANSWER.search(text) or real_names(statements(text)) - real)
        for text in texts
    ]


def real_names(found: Iterable[Statement]) -> set[str]:
    """What is imported, or defined other than as a stub. A method is named `Class.method`."""
    names: set[str] = set()
    for statement in found:
        node = statement.node
        if isinstance(node, Def | ast.Import | ast.ImportFrom) and not syntax.is_stub(node):
            names.update(statement.binds)
        if isinstance(node, ast.ClassDef):
            methods = (part for part in node.body if isinstance(part, Def))
            names.update(f"{node.name}.{m.name}" for m in methods if not syntax.is_stub(m))
    return names
