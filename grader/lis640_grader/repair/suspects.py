"""Ranks the statements that a failing case ran by how likely each is to be at fault."""

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ..edits.function import Function
from ..wire import Observation, Spot
from .findings import Change

# What each reason to think a statement innocent adds to the cost of its edits.
FEEDS_A_RIGHT_OUTPUT = 2
RUNS_IN_A_RIGHT_CASE = 2
DID_NOT_RAISE = 2
OTHER_LAYER = 5


@dataclass(frozen=True)
class Evidence:
    failing: Observation
    passing: Observation | None
    raised: Sequence[Spot]  # the way to an exception, by place and line
    layers: Collection[Spot]  # the lines of a network's first wrong layer
    # Where the right and the wrong values stand in the tuple that the exercise returns.
    exercise: str
    right: Collection[int]
    wrong: Collection[int]


def suspects(function: Function, evidence: Evidence) -> dict[ast.AST, float]:
    """A cost for each node of the statements that ran."""
    ran = [s for s in statements(function) if has_run(s, function, evidence.failing)]
    costs = dict.fromkeys(ran, 0.0)
    if function.name == evidence.exercise:
        for statement in behind(function, evidence.right) & {*ran}:
            costs[statement] += FEEDS_A_RIGHT_OUTPUT
    if evidence.passing:
        shared = [s for s in ran if has_run(s, function, evidence.passing)]
        for statement in shared if len(shared) < len(ran) else ():
            costs[statement] += RUNS_IN_A_RIGHT_CASE
    raising = {line for place, line in evidence.raised if place == function.place}
    for statement in ran if evidence.raised and not evidence.layers else ():
        costs[statement] += DID_NOT_RAISE * raising.isdisjoint(own_lines(statement))
    found: dict[ast.AST, float] = {}
    for node, parent in function.parents.items():
        cost = costs.get(node) if isinstance(node, ast.stmt) else found.get(parent)
        if cost is not None:
            found[node] = cost
    for node in found if evidence.layers else ():
        lines = range(node.lineno, node.end_lineno + 1)  # type: ignore[attr-defined]
        if not any((function.file, line) in evidence.layers for line in lines):
            found[node] += OTHER_LAYER
    return found


def statements(function: Function) -> list[ast.stmt]:
    found = (node for node in function.parents if isinstance(node, ast.stmt))
    return sorted(found, key=lambda node: (node.lineno, node.col_offset))


def own_lines(statement: ast.stmt) -> range:
    """Of a loop or a branch, only those of its header."""
    body = getattr(statement, "body", None)
    last = max(body[0].lineno - 1, statement.lineno) if body else statement.end_lineno or 0
    return range(statement.lineno, last + 1)


def has_run(statement: ast.stmt, function: Function, observation: Observation) -> bool:
    return any((function.file, line) in observation.lines for line in own_lines(statement))


def behind(function: Function, positions: Collection[int]) -> set[ast.stmt]:
    """The statements that go into these places of the returned tuple."""
    found: set[ast.stmt] = set()
    wanted: set[str] = set()
    for statement in reversed(statements(function) if positions else []):
        match statement:
            case ast.Return(ast.Tuple(items)):
                for item in (item for at, item in enumerate(items) if at in positions):
                    wanted.update(_names(item))
            case ast.Assign() | ast.AugAssign() | ast.Expr() if wanted & _changed(statement):
                found.add(statement)
                wanted.update(_names(statement))
    return found


def _changed(statement: ast.Assign | ast.AugAssign | ast.Expr) -> set[str]:
    if isinstance(statement, ast.Expr):
        targets = [statement.value.func] if isinstance(statement.value, ast.Call) else []
    else:
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    parts = [part for target in targets for part in getattr(target, "elts", [target])]
    return {name for part in parts for name in _root(part)}


def _root(node: ast.expr) -> Iterator[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id


def _names(node: ast.AST) -> Iterator[str]:
    return (part.id for part in ast.walk(node) if isinstance(part, ast.Name))


def feeders(change: Change) -> tuple[int, ...]:
    """The lines that make a variable which the edit touches, and which no other line reads."""
    function, found = change.function, []
    names = [node for node in function.parents if isinstance(node, ast.Name)]
    for name in (name for name in names if isinstance(name.ctx, ast.Load)):
        start, end = function.start(name), function.end(name)
        if any(start - 3 <= each.start <= end and each.end <= end for each in change.edit.splices):
            found += _makers(name, names, function)
    return tuple(dict.fromkeys(line for line in found if line not in change.lines))


def _makers(name: ast.Name, names: list[ast.Name], function: Function) -> list[int]:
    others = [other for other in names if other.id == name.id and other.lineno != name.lineno]
    if len(others) != 1 or not isinstance(others[0].ctx, ast.Store):
        return []
    match function.parents[others[0]]:
        case ast.For(iter=ast.Name() as items):
            return _makers(items, names, function)
        case ast.For() | ast.Assign():
            return [others[0].lineno]
    return []
