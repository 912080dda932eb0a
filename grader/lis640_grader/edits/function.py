"""One function's text, and edits of it that leave every line's number as it was."""

import __future__

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from types import CodeType
from typing import Any, NamedTuple

Operation = ast.BinOp | ast.Compare | ast.BoolOp | ast.UnaryOp | ast.IfExp

_SEEN_THROUGH = (
    ast.comprehension | ast.withitem | ast.arguments | ast.ExceptHandler | ast.match_case
)
_OPERATOR = re.compile(r"(?:[\s)\\]|#.*)*((?:\*\*|//|[-+*/%@^&|<>=!])=?)")
_NEEDS_NO_BRACKETS = re.compile(r"[\w.]+(?:\([^()]*\)|\[[^\[\]]*\])?")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Edit(NamedTuple):
    splices: tuple[Splice, ...]
    cost: float = 0  # one more for each halving of its likelihood


def together(*edits: Edit, cost: float = 0) -> Edit:
    return Edit(tuple(splice for edit in edits for splice in edit.splices), cost)


def insertion(position: int, text: str, cost: float = 0) -> Edit:
    return Edit((Splice(position, position, text),), cost)


@dataclass(frozen=True)
class Function:
    """A function or method. `source` is a module that holds it alone, on its own lines."""

    file: str  # as its compiled code names it
    place: str  # as feedback names it
    name: str  # `relu_forward`, or `Linear.forward`
    first: int
    source: str

    @cached_property
    def tree(self) -> ast.FunctionDef:
        """Raises SyntaxError if the text needs mending first, as a line of IPython's does."""
        with warnings.catch_warnings(action="ignore"):
            node: Any = ast.parse(self.source)
        while not isinstance(node, ast.FunctionDef):
            node = node.body[0]
        return node

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        """Of each statement, expression and keyword in it."""
        found: dict[ast.AST, ast.AST] = {}
        pending: list[ast.AST] = [self.tree]
        for node in pending:
            for child in _children(node):
                found[child] = node
                pending.append(child)
        return found

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def line(self, number: int) -> str:
        return self.source[self._starts[number - 1] : self._starts[number] - 1]

    def line_at(self, position: int) -> int:
        return self.source.count("\n", 0, position) + 1

    def start(self, node: Any) -> int:
        return self.position(node.lineno, node.col_offset)

    def end(self, node: Any) -> int:
        return self.position(node.end_lineno, node.end_col_offset)

    def position(self, line: int, column: int) -> int:
        if not self.source.isascii():  # columns count bytes
            column = len(self.line(line).encode()[:column].decode())
        return self._starts[line - 1] + column

    def text(self, node: Any) -> str:
        """On one line."""
        is_one_line = node.lineno == node.end_lineno
        return self.source[self.start(node) : self.end(node)] if is_one_line else ast.unparse(node)

    def operand(self, node: ast.AST) -> str:
        """Its text, fit to stand beside any operator."""
        return f"({self.text(node)})" if isinstance(node, Operation) else self.text(node)

    def operator_after(self, left: ast.AST) -> Splice:
        found = _OPERATOR.match(self.source, self.end(left))
        start, end = found.span(1) if found else (self.end(left), self.end(left))
        return Splice(start, end, self.source[start:end])

    def becomes(self, node: ast.AST, text: str, cost: float = 0) -> Edit:
        parent = self.parents.get(node)
        binds = isinstance(parent, Operation | ast.Attribute) or (
            isinstance(parent, ast.Subscript) and parent.value is node
        )
        if binds and not _NEEDS_NO_BRACKETS.fullmatch(text) and not self.is_bracketed(node):
            text = f"({text})"
        return Edit((Splice(self.start(node), self.end(node), text),), cost)

    def is_bracketed(self, node: ast.AST) -> bool:
        start, end = self.start(node), self.end(node)
        before, after = self.source[max(start - 80, 0) : start], self.source[end : end + 80]
        return before.rstrip().endswith("(") and after.lstrip().startswith(")")

    def exchanged(self, one: ast.AST, other: ast.AST, cost: float = 0) -> Edit:
        pairs = (one, other), (other, one)
        return together(*(self.becomes(a, self.text(b)) for a, b in pairs), cost=cost)

    def spliced(self, splices: Iterable[Splice]) -> str:
        source = self.source
        for start, end, text in sorted(splices, reverse=True):
            lost = source.count("\n", start, end) - text.count("\n")
            source = source[:start] + text + " \\\n" * lost + source[end:]
        return source

    def edited(self, splices: Iterable[Splice]) -> "Function":
        return replace(self, source=self.spliced(splices))

    @cached_property
    def compiled(self) -> CodeType:
        """The function's own code. Raises SyntaxError."""
        source = self.source.replace(
            "except:", "except Exception:"
        )  # or no endless loop could be ended
        code: CodeType = compile(
            source, self.file, "exec", __future__.annotations.compiler_flag, True
        )
        for name in self.name.split("."):
            code = next(c for c in code.co_consts if getattr(c, "co_name", None) == name)
        return code

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.source.split("\n"))]


def functions_in(node: ast.stmt, file: str, place: str, text: str) -> Iterator[Function]:
    """The function that a statement of this text defines, or the methods of its class."""
    owner, parts = (node.name, node.body) if isinstance(node, ast.ClassDef) else ("", [node])
    for part in (part for part in parts if isinstance(part, ast.FunctionDef)):
        first = min([part.lineno, *(decorator.lineno for decorator in part.decorator_list)])
        own = "\n".join(text.split("\n", part.end_lineno or 0)[first - 1 : part.end_lineno])
        if not owner and (indent := own[: len(own) - len(own.lstrip())]):
            own = re.sub(f"(?m)^{indent}", "", own)
        header = [f"class {owner}:"] if owner else []
        lines = [*[""] * (first - 1 - len(header)), *header, own, ""]
        yield Function(file, place, f"{owner}.{part.name}".lstrip("."), first, "\n".join(lines))


def _children(node: ast.AST) -> Iterator[ast.AST]:
    """Without annotations, and without f-strings, whose parts have no place of their own."""
    for field in node._fields if not isinstance(node, ast.JoinedStr) else ():
        if field not in ("annotation", "returns", "decorator_list", "ctx", "op", "ops"):
            value = getattr(node, field)
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, _SEEN_THROUGH):
                    yield from _children(child)
                elif isinstance(child, ast.expr | ast.stmt | ast.keyword):
                    yield child
