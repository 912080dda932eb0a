"""A rule gives the edits of one kind for a node."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

from .function import Edit, Function
from .scope import Scope

Edits = Iterator[Edit]
Generate = Callable[[Any, Function, Scope], Edits]


class EditKind(Enum):
    """What a student is told of the fault that such an edit mends. It never gives the edit away."""

    SIGN = "a sign is wrong"
    OPERATOR = "an operator is wrong"
    COMPARISON = "a condition is wrong"
    UPDATE = "check whether this should replace the old value or build on it"
    BRACKETS = "check the brackets, and what is worked out first"
    EXTRA = "something here does not belong"
    FACTOR = "a factor or a divisor is missing"
    TERM = "a term is missing"
    OPERATION = "an operation is missing"
    NUMBER = "a number is wrong"
    VARIABLE = "it uses the wrong variable or attribute"
    FUNCTION = "it calls the wrong function"
    ORDER = "two things are in the wrong order"
    ARGUMENT = "an argument is missing, wrong or misplaced"
    AXIS = "it works along the wrong axis"
    SHAPE = "the axes do not line up"
    INDEX = "an index or a slice is wrong"
    INDENTATION = "the indentation is wrong"
    MISPLACED = "this statement is in the wrong place"
    STATEMENT = "a statement is missing near here"
    COPY = "two names share one array, so a change to one changes the other"
    NEVER_CALLED = "the function is named but never called"
    NOT_KEPT = "the result is worked out but not kept"
    RETURN = "the result is never returned"

    __hash__ = object.__hash__  # an Enum's own is slow

    @cached_property
    def adds_work(self) -> bool:
        """Whether the edit does some of the exercise, which an idle answer must not be paid for."""
        return self in (
            EditKind.FACTOR,
            EditKind.TERM,
            EditKind.OPERATION,
            EditKind.STATEMENT,
            EditKind.FUNCTION,
        )

    @cached_property
    def is_movable(self) -> bool:
        """Whether such an edit can make up for a fault on another line."""
        others = (
            EditKind.SIGN,
            EditKind.EXTRA,
            EditKind.OPERATOR,
            EditKind.NUMBER,
            EditKind.SHAPE,
            EditKind.VARIABLE,
        )
        return self.adds_work or self in (*others, EditKind.ORDER, EditKind.COMPARISON)


@dataclass(frozen=True)
class EditRule:
    kind: EditKind
    cost: float  # of its likeliest edit
    nodes: tuple[type[ast.AST], ...]
    edits: Generate


def rule(kind: EditKind, cost: float, *nodes: type[ast.AST]) -> Callable[[Generate], EditRule]:
    return lambda edits: EditRule(kind, cost, nodes, edits)


# The expressions that stand for a number or an array.
VALUES = ast.Name, ast.BinOp, ast.Call, ast.Subscript, ast.Attribute, ast.UnaryOp, ast.Compare


def is_read(node: ast.AST, f: Function) -> bool:
    """Whether it is used as a value: not assigned to, called, or asked for its shape."""
    parent = f.parents[node]
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) or isinstance(parent, ast.Expr):
        return False
    is_described = getattr(parent, "attr", "") in ("shape", "dtype", "device", "size")
    return not is_described and getattr(parent, "func", None) is not node


def is_whole(node: ast.AST, f: Function) -> bool:
    """Whether it is all that is assigned, appended or returned, or one of several such values."""
    parent = f.parents[node]
    if isinstance(parent, ast.Tuple | ast.Dict | ast.List):
        return is_whole(parent, f)
    if getattr(getattr(parent, "func", None), "attr", "") == "append":
        return True
    is_statement = isinstance(parent, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return)
    return is_statement and getattr(parent, "value", None) is node


def placement(node: ast.AST, f: Function) -> float:
    """The cost of adding to a whole value. A variable that is just handed on looks unfinished."""
    if not isinstance(node, ast.Name):
        return 0
    is_one_of_several = isinstance(f.parents[node], ast.Tuple | ast.Dict) or node.id == "cache"
    return 0.5 if is_one_of_several else -0.5 if isinstance(f.parents[node], ast.Assign) else -0.25
