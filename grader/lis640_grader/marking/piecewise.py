"""Piecewise formulas, however they are worded.

`1 if x>0 else 0`, `if x>0 then 1 else 0`, `1 for x>0, 0 for x<0`, `x>0 ? 1 : 0` and LaTeX's
`1 & x>0 \\\\ 0 & otherwise` all come to pairs of a value and a condition, and perhaps a last value.
"""

from typing import NamedTuple

from .outcome import Unreadable
from .tokens import Token
from .tree import Node

JOINERS = ("if", "else", "and", "or", ",", ";", ":", "?")
_ADVICE = "Give one formula. Write cases as in: a if x > 0 else b."


class Clause(NamedTuple):
    """A value or a condition, with the words and signs that stand before it."""

    joiners: list[Token]
    position: int
    node: Node

    def follows(self, kind: str) -> bool:
        return any(token.kind == kind for token in self.joiners)


def assemble(clauses: list[Clause], trailing: list[Token]) -> Node:
    for token in clauses[0].joiners:
        if token.kind not in ("if", ";"):
            raise Unreadable(f"'{token.text}' does not fit here.", token.position)
    for token in trailing:
        if token.kind not in ("else", ",", ";") and trailing[-1].kind not in ("else", ",", ";"):
            raise Unreadable("The formula stops short.", token.position)
    clauses = _joined(_joined(clauses, "and"), "or")
    ends_in_else = any(token.kind == "else" for token in trailing)
    if len(clauses) == 1 and not ends_in_else and not clauses[0].follows("if"):
        return clauses[0].node
    parts = [
        part for pair in zip(clauses[::2], clauses[1::2], strict=False) for part in _case(*pair)
    ]
    last = clauses[-1]
    if len(clauses) % 2 == 0 and not ends_in_else:
        return Node("cases", tuple(parts))
    if len(clauses) % 2 == 0 or not parts or last.follows("if") or last.follows("or"):
        raise Unreadable(_ADVICE, last.position)
    return Node("cases", (*parts, last.node))


def _joined(clauses: list[Clause], word: str) -> list[Clause]:
    """Joins conditions by `and` or `or`. Between a condition and a value, `and` is a comma."""
    joined = clauses[:1]
    for clause in clauses[1:]:
        left = joined[-1].node
        is_link = [token.kind for token in clause.joiners] == [word]
        if is_link and left.is_condition and clause.node.is_condition:
            joined[-1] = joined[-1]._replace(node=Node(word, (left, clause.node)))
        else:
            joined.append(clause)
    return joined


def _case(first: Clause, second: Clause) -> tuple[Node, Node]:
    if not second.follows("else") and not second.follows("or"):
        if second.node.is_condition and not first.follows("if"):
            return first.node, second.node
        if first.node.is_condition and not second.follows("if"):
            return second.node, first.node
    raise Unreadable(_ADVICE, second.position)
