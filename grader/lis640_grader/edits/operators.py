"""Edits of signs, operators, brackets and numbers."""

import ast
import itertools
from collections.abc import Iterator

from .function import Edit, Function, Splice, insertion, together
from .rule import VALUES, EditKind, Edits, is_read, is_whole, rule
from .scope import NUMBERS, Scope, called

_SIGNS = {"+": "-", "-": "+"}
_INVERSES = {"*": "/", "/": "*", "//": "/", "%": "//", "**": "*", "@": "*", "&": "|", "|": "&"}
_CONFUSED = {
    "+": "* /",
    "-": "* /",
    "*": "+ @ - //",
    "/": "// - +",
    "//": "% *",
    "%": "/",
    "^": "**",
}
_OPPOSITES = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "!=", "!=": "=="}


def _operator(node: ast.BinOp | ast.AugAssign | ast.Compare, f: Function) -> Splice:
    """Without the `=` of `+=`."""
    if isinstance(node, ast.AugAssign):
        start, end, text = f.operator_after(node.target)
        return Splice(start, end - 1, text[:-1])
    return f.operator_after(node.left)


def _written(old: Splice, *texts: str | None, step: float = 0.5) -> Edits:
    for rank, text in enumerate(filter(None, texts)):
        yield Edit((old._replace(text=text),), rank * step)


@rule(EditKind.SIGN, 5, ast.BinOp, ast.AugAssign, ast.UnaryOp)
def flipped_signs(node: ast.BinOp | ast.AugAssign | ast.UnaryOp, f: Function, _: Scope) -> Edits:
    if isinstance(node, ast.UnaryOp):
        yield f.becomes(node, f.text(node.operand))
    else:
        old = _operator(node, f)
        yield from _written(old, _SIGNS.get(old.text))


@rule(EditKind.SIGN, 6, *VALUES)
def negations(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if isinstance(node, ast.UnaryOp) and isinstance(call := node.operand, ast.Call) and call.args:
        inside = f.becomes(call.args[0], f"-{f.operand(call.args[0])}")
        yield together(Edit((Splice(f.start(node), f.start(call), ""),)), inside)
    if not is_read(node, f) or isinstance(node, ast.UnaryOp) or scope.sort(node) == "other":
        return
    parent = f.parents[node]
    if isinstance(node, ast.Compare):
        return
    if is_whole(node, f) or isinstance(parent, ast.Call | ast.keyword | ast.Slice | ast.Tuple):
        yield f.becomes(
            node, f"-{f.operand(node)}", 1 if isinstance(parent, ast.Tuple | ast.Slice) else 0
        )
    elif isinstance(parent, ast.BinOp) and _is_sum(parent) and parent.left is node:
        yield insertion(f.start(node), "-", 1)


@rule(EditKind.OPERATOR, 5.5, ast.BinOp, ast.AugAssign)
def inverse_operators(node: ast.BinOp | ast.AugAssign, f: Function, _: Scope) -> Edits:
    old = _operator(node, f)
    yield from _written(old, _INVERSES.get(old.text))


@rule(EditKind.OPERATOR, 5.5, ast.BinOp, ast.AugAssign)
def confused_operators(node: ast.BinOp | ast.AugAssign, f: Function, scope: Scope) -> Edits:
    old, right = _operator(node, f), node.right if isinstance(node, ast.BinOp) else node.value
    # A power of two whole numbers can take for ever, and cannot be interrupted.
    is_safe = scope.sort(node) != "int" or getattr(right, "value", None) in (2, 3)
    if old.text == "*" and is_safe and scope.sort(right) in NUMBERS:
        yield from _written(old, "**")
    yield from _written(old, *_CONFUSED.get(old.text, "").split(), step=1)
    if isinstance(node, ast.BinOp) and old.text in ("/", "//"):
        yield f.becomes(node, f"-(-{f.operand(node.left)} // {f.operand(right)})", 3)


@rule(EditKind.OPERATOR, 7, ast.Call)
def elementwise_products(node: ast.Call, f: Function, scope: Scope) -> Edits:
    subject, others = scope.subject(node), scope.options(node)
    if called(node) in ("dot", "mm", "matmul") and subject and others:
        yield f.becomes(node, f"{f.operand(subject)} * {f.operand(others[0])}")


@rule(EditKind.COMPARISON, 4.5, ast.Compare)
def opposite_comparisons(node: ast.Compare, f: Function, _: Scope) -> Edits:
    old = _operator(node, f)
    yield from _written(old, _OPPOSITES.get(old.text))


@rule(EditKind.COMPARISON, 4.5, ast.UnaryOp, ast.Compare)
def nearby_conditions(node: ast.UnaryOp | ast.Compare, f: Function, _: Scope) -> Edits:
    if isinstance(node, ast.Compare):
        old = _operator(node, f)
        yield from _written(old, {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}.get(old.text))
    elif isinstance(node.op, ast.Not | ast.Invert):
        yield f.becomes(node, f.text(node.operand))


@rule(EditKind.COMPARISON, 3.5, ast.BoolOp)
def other_conjunctions(node: ast.BoolOp, f: Function, _: Scope) -> Edits:
    word = " or " if isinstance(node.op, ast.And) else " and "
    yield f.becomes(node, word.join(map(f.text, node.values)))
    yield from (f.becomes(node, f.text(value), 2) for value in node.values)


@rule(EditKind.COMPARISON, 7.5, ast.Compare, ast.If, ast.IfExp)
def other_conditions(node: ast.expr | ast.If, f: Function, scope: Scope) -> Edits:
    match node:
        case ast.Compare():
            old = _operator(node, f)
            yield from _written(old, *(text for text in _OPPOSITES if old.text), step=0.5)
        case ast.If(test) | ast.IfExp(test):
            yield f.becomes(test, f"not {f.operand(test)}", 1)
            pairs = itertools.combinations(scope.variables(node, "int")[:6], 2)
            for rank, (a, b) in enumerate(pairs):
                yield f.becomes(test, f"{f.text(test)} or {a} != {b}", 6 + rank / 10)
            for name in scope.variables(node, "int")[:6]:
                yield f.becomes(test, f"{f.text(test)} or {name} != 1", 6)


@rule(EditKind.UPDATE, 5.5, ast.AugAssign)
def overwrites(node: ast.AugAssign, f: Function, _: Scope) -> Edits:
    yield from _written(f.operator_after(node.target), "=")


@rule(EditKind.UPDATE, 3, ast.Assign)
def accumulations(node: ast.Assign, f: Function, scope: Scope) -> Edits:
    target = node.targets[0]
    is_new = isinstance(target, ast.Name) and scope.defined.get(target.id) == node.lineno
    if not is_new and not isinstance(target, ast.Tuple):
        in_loop = any(isinstance(outer, ast.For | ast.While) for outer in f.ancestors(node))
        for edit in _written(f.operator_after(target), "+=", "-=", "*=", "/=", step=1.5):
            yield edit._replace(cost=edit.cost if in_loop else edit.cost + 3)


@rule(EditKind.ORDER, 5.5, ast.BinOp, ast.IfExp)
def swapped_operands(node: ast.BinOp | ast.IfExp, f: Function, _: Scope) -> Edits:
    if isinstance(node, ast.IfExp):
        yield f.exchanged(node.body, node.orelse)
    elif isinstance(node.op, ast.Sub | ast.Div | ast.MatMult | ast.FloorDiv | ast.Mod):
        yield f.exchanged(node.left, node.right, 0 if isinstance(node.op, ast.Sub) else 1.5)
    elif isinstance(node.left, ast.BinOp) and isinstance(node.right, ast.BinOp):
        # The two weights of a running average.
        yield f.exchanged(node.left.left, node.right.left, 0.5)
        yield f.exchanged(node.left.right, node.right.right, 1.5)


def _is_sum(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)


def _chain(node: ast.expr, f: Function) -> Iterator[ast.BinOp | ast.Compare]:
    """The operations that it is written with, outside all brackets, from left to right."""
    if isinstance(node, ast.BinOp | ast.Compare):
        right = node.right if isinstance(node, ast.BinOp) else node.comparators[0]
        yield from () if f.is_bracketed(node.left) else _chain(node.left, f)
        yield node
        yield from () if f.is_bracketed(right) else _chain(right, f)


@rule(EditKind.BRACKETS, 5, ast.BinOp, ast.Compare)
def brackets(node: ast.BinOp | ast.Compare, f: Function, _: Scope) -> Edits:
    parent = f.parents[node]
    if isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute) and f.is_bracketed(node):
        opening, closing = f.source.rindex("(", 0, f.start(node)), f.source.index(")", f.end(node))
        yield Edit((Splice(opening, closing + 1, f.text(node)),), 1)
    elif isinstance(parent, ast.BinOp | ast.Compare):
        return
    chain = list(_chain(node, f))[:12]
    operators = [_operator(part, f) for part in chain]
    starts = [f.start(node), *(op.end + (f.source[op.end] == " ") for op in operators)]
    ends = [*(op.start - (f.source[op.start - 1] == " ") for op in operators), f.end(node)]
    as_it_is = {(f.start(part), f.end(part)) for part in chain}
    for first, last in itertools.combinations(range(len(starts)), 2):
        inside = {op.text for op in operators[first:last]}
        beside = {op.text for op in operators[max(first - 1, 0) : last + 1]}
        if (starts[first], ends[last]) not in as_it_is and beside not in ({"+"}, {"*"}):
            cost = 0 if inside & {"+", "-", "<", ">"} else 1.5
            yield together(insertion(starts[first], "("), insertion(ends[last], ")"), cost=cost)
    for at in (at for at, op in enumerate(operators[1:-1], start=1) if op.text in "*/"):
        sides = zip([starts[0], ends[at], starts[at + 1], ends[-1]], "()()", strict=True)
        yield together(*itertools.starmap(insertion, sides), cost=1)


@rule(EditKind.BRACKETS, 3.5, ast.BinOp, ast.Call)
def moved_brackets(node: ast.BinOp | ast.Call, f: Function, scope: Scope) -> Edits:
    """Between `sqrt(v) + eps` and `sqrt(v + eps)`, and the like."""
    if isinstance(node, ast.Call):
        inner = scope.subject(node)
        if isinstance(inner, ast.Call) and (core := scope.subject(inner)):  # the other way round
            first = f.source[f.start(node) : f.start(inner)], f.source[f.end(inner) : f.end(node)]
            text = f"{first[0]}{f.operand(core)}{first[1]}"
            outside = f.source[f.start(inner) : f.start(core)], f.source[f.end(core) : f.end(inner)]
            yield f.becomes(node, text.join(outside), 0.5)
        if isinstance(inner, ast.BinOp):
            sign = _operator(inner, f).text
            closing = insertion(f.end(node), f" {sign} {f.operand(inner.right)})")
            kept = f.becomes(inner, f.text(inner.left))
            yield together(insertion(f.start(node), "("), kept, closing)
            opening = insertion(f.start(node), f"({f.operand(inner.left)} {sign} ")
            kept = f.becomes(inner, f.text(inner.right))
            yield together(opening, kept, insertion(f.end(node), ")"), cost=1)
        return
    op, last = _operator(node, f), node.left
    if isinstance(last, ast.BinOp) and f.is_bracketed(last):  # `(1 - t) ** 2` for `(1 - t ** 2)`
        bracket = f.source.index(")", f.end(last))
        yield together(Edit((Splice(bracket, bracket + 1, ""),)), insertion(f.end(node), ")"))
    cut = Edit((Splice(op.start, f.end(node), ""),))
    while True:
        inner = scope.subject(last) if isinstance(last, ast.Call) else None
        if inner := inner or (last if last is not node.left and f.is_bracketed(last) else None):
            for text in dict.fromkeys([f.operand(inner), f.text(inner)]):
                yield together(f.becomes(inner, f"{text} {op.text} {f.operand(node.right)}"), cut)
        if not isinstance(last, ast.BinOp):
            break
        last = last.right
    if isinstance(node.right, ast.Call) and (inner := scope.subject(node.right)):
        joined = f.becomes(inner, f"{f.operand(node.left)} {op.text} {f.operand(inner)}")
        yield together(Edit((Splice(f.start(node), op.end, ""),)), joined, cost=1)


@rule(EditKind.NUMBER, 4.5, ast.Constant)
def nearby_numbers(node: ast.Constant, f: Function, _: Scope) -> Edits:
    match node.value:
        case bool(value):
            yield f.becomes(node, str(not value))
        case int(value):
            yield from (f.becomes(node, str(value + step)) for step in (1, -1))
        case float(value):
            yield f.becomes(node, str(value / 2 if value >= 0.01 else 0.1), 1)


@rule(EditKind.NUMBER, 8.5, ast.Constant)
def other_numbers(node: ast.Constant, f: Function, scope: Scope) -> Edits:
    if scope.sort(node) not in NUMBERS or not isinstance(value := node.value, int | float):
        return
    constants = (n for n in f.parents if isinstance(n, ast.Constant) and scope.sort(n) in NUMBERS)
    written = [n.value for n in constants if abs(n.lineno - node.lineno) <= 3]
    usual = [2 * value, 0, 1, -value, 2, 0.5, -1, 1 - value, 3, 10 * value, 255, 180]
    others = [*dict.fromkeys([*usual[:4], *written[:8], *usual[4:]])]
    for rank, other in enumerate(other for other in others if other != value):
        yield f.becomes(node, str(other), rank / 4)
    yield from (f.becomes(node, f"float('{sign}inf')", 1) for sign in ("-", ""))


@rule(EditKind.NUMBER, 4, ast.Constant, ast.BinOp)
def known_numbers(node: ast.Constant | ast.BinOp, f: Function, scope: Scope) -> Edits:
    if scope.numbers and scope.sort(node) in NUMBERS:
        value = getattr(node, "value", None)
        for other in (other for other in scope.numbers if other != value):
            is_near = isinstance(value, int | float) and value / 4 <= other <= 4 * value + 2
            yield f.becomes(node, str(other), 0 if is_near else 2)
