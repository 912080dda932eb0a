"""A formula as a tree, and its one unambiguous spelling."""

from collections.abc import Iterator
from typing import NamedTuple


class Node(NamedTuple):
    """`op` is an operator, a function's name, or one of these:

    - "number", "variable", "constant": a leaf, spelt in `text`;
    - "compare": a chain such as 0 < x <= 6, with its signs in `text`; worth 1 or 0;
    - "cases": value, condition, value, condition, ..., and perhaps a last value for the rest;
    - "steps": formulas joined by equals signs, which has a value only where they agree.
    """

    op: str
    args: tuple["Node", ...] = ()
    text: str = ""

    @property
    def is_condition(self) -> bool:
        return self.op in ("compare", "and", "or") or self == TRUE

    @property
    def variables(self) -> list[str]:
        return sorted({node.text for node in self.walk() if node.op == "variable"})

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending.extend(node.args)


E = Node("constant", text="e")
TRUE = Node("constant", text="true")

_BINDING = {"cases": 0, "steps": 0, "or": 1, "and": 2, "compare": 3, "+": 4, "-": 4}
_BINDING |= {"*": 5, "/": 5, "negative": 5, "^": 6}
_TIGHTEST = 7


def show(node: Node, least_binding: int = 0) -> str:
    """Reading this text gives the same formula again."""
    binding = _BINDING.get(node.op, _TIGHTEST)
    match node.op, node.args:
        case _, ():
            text = node.text
        case "negative", (operand,):
            text = f"-{show(operand, binding)}"
        case "^", (base, exponent):
            text = f"{show(base, _TIGHTEST)}^{show(exponent, _TIGHTEST)}"
        case "*" | "/", (left, right):
            # (1/2)*x is bracketed for the student who typed 1/2x and meant 1/(2x).
            text = f"{show(left, binding + (left.op == '/'))}{node.op}{show(right, binding + 1)}"
        case "+" | "-" | "and" | "or", (left, right):
            text = f"{show(left, binding)} {node.op} {show(right, binding + 1)}"
        case "compare" | "steps", (first, *rest):
            links = zip(node.text.split(), rest, strict=True)
            text = show(first, 4) + "".join(f" {sign} {show(side, 4)}" for sign, side in links)
        case "cases", args:
            parts = [show(arg, 1) for arg in args]
            text = " else ".join(" if ".join(parts[at : at + 2]) for at in range(0, len(args), 2))
        case name, args:
            text = f"{name}({', '.join(map(show, args))})"
    return f"({text})" if binding < least_binding else text
