"""Edits of whole statements: where they stand, and whether they have any effect."""

import ast
import re
from collections.abc import Iterator

from .function import Edit, Function, Splice, insertion, together
from .rule import EditKind, Edits, rule
from .scope import Scope, called

SIMPLE = ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break
_BLOCKS = ast.For, ast.While, ast.If, ast.With
_ACTIONS = {"step", "zero_grad", "backward", "eval", "train", "zero_"}
_PURE_METHODS = {
    *("relu", "sigmoid", "tanh", "exp", "sqrt", "abs", "softmax", "clamp", "clip", "flip"),
    *("reshape", "view", "flatten", "permute", "transpose", "squeeze", "unsqueeze"),
}
_WITHOUT_EFFECT = _PURE_METHODS | {"log", "pad", "max_pool2d", "avg_pool2d"}
_METHODS = {"sum", "mean", "max", "min", "item", "t", "clone", "copy", "numel", "lower", "strip"}


def _block(node: ast.stmt, f: Function) -> list[ast.stmt]:
    parent = f.parents[node]
    blocks = (getattr(parent, field, []) for field in ("body", "orelse", "finalbody"))
    return next((block for block in blocks if node in block), [node])


def _shifted(nodes: list[ast.stmt], column: int, f: Function, cost: float = 0) -> Edit:
    """Moves whole statements so that they start at this column."""
    first, old = nodes[0], nodes[0].col_offset
    indent = f.line(first.lineno)[:1] * column
    lines = range(first.lineno, (nodes[-1].end_lineno or 0) + 1)
    starts = [f.position(line, 0) for line in lines if f.line(line)[:old].isspace()]
    return Edit(tuple(Splice(start, start + old, indent) for start in starts), cost)


def lack_of_effect(node: ast.stmt) -> EditKind | None:
    """The fault of a statement that cannot do what it was plainly written for."""
    match node:
        case ast.Expr(ast.Attribute(_, name)) if name in _ACTIONS:
            return EditKind.NEVER_CALLED
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), name), args, words)):
            is_pure = name in (_WITHOUT_EFFECT if owner in ("F", "torch", "np") else _PURE_METHODS)
            in_place = len(args) > 1 or any(word.arg in ("inplace", "out") for word in words)
            return EditKind.NOT_KEPT if is_pure and owner != "self" and not in_place else None
    return None


@rule(EditKind.NEVER_CALLED, 1, ast.Attribute)
def calls_never_made(node: ast.Attribute, f: Function, _: Scope) -> Edits:
    parent, is_class = f.parents[node], node.attr[:1].isupper() and node.attr != "T"
    is_method = is_class or node.attr in _ACTIONS | _WITHOUT_EFFECT | _METHODS
    if (is_method or isinstance(parent, ast.Expr)) and getattr(parent, "func", None) is not node:
        yield insertion(f.end(node), "()")


@rule(EditKind.NOT_KEPT, 1, ast.Expr)
def results_not_kept(node: ast.Expr, f: Function, scope: Scope) -> Edits:
    value = node.value
    if isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq):
        yield Edit((f.operator_after(value.left)._replace(text="="),))
    elif isinstance(value, ast.BinOp):
        yield insertion(f.start(node), f"{f.text(value.left)} = ")
    if isinstance(value, ast.BinOp | ast.Call) and f.text(value)[:6] != "print(":
        cost = 0 if lack_of_effect(node) or isinstance(value, ast.BinOp) else 4
        used = [scope.path(part) for part in ast.walk(value)]
        for name in scope.variables(node, "array", "float")[:8]:
            yield insertion(f.start(node), f"{name} = ", cost if name in used else cost + 3)


@rule(EditKind.RETURN, 2, *SIMPLE, *_BLOCKS)
def missing_returns(node: ast.stmt, f: Function, scope: Scope) -> Edits:
    if isinstance(node, ast.Return) and not node.value:
        yield from (f.becomes(node, f"return {name}") for name in scope.variables(node)[:6])
    is_last = all(_block(n, f)[-1] is n for n in [node, *f.ancestors(node)][:-1])  # type: ignore[arg-type]
    if not is_last or isinstance(node, ast.Return) or f.name.endswith("__init__"):
        return
    if isinstance(node, ast.Expr):
        is_printed = isinstance(node.value, ast.Call) and called(node.value) == "print"
        text = f.text(node.value)
        yield f.becomes(node, f"return {text.removeprefix('print') if is_printed else text}")
    if f.parents[node] is f.tree:
        indent = f.line(node.lineno)[: node.col_offset]
        for rank, name in enumerate(scope.variables(ast.Pass(lineno=node.end_lineno or 0))[:12]):
            yield insertion(f.end(node), f"\n{indent}return {name}", rank / 2)


@rule(EditKind.INDENTATION, 4.5, *SIMPLE, *_BLOCKS)
def indentations(node: ast.stmt, f: Function, _: Scope) -> Edits:
    block = _block(node, f)
    at, outer = block.index(node), f.parents[node]
    if at and isinstance(outer, _BLOCKS):  # out of its block, with all that follows it there
        cost = -2 if isinstance(node, ast.Return) else 0 if node is block[-1] else 1.5
        for level, above in enumerate(a for a in f.ancestors(node) if isinstance(a, _BLOCKS)):
            yield _shifted(block[at:], above.col_offset, f, cost + level)
    inner, cost = block[at - 1] if at else None, 0.5
    while isinstance(inner, _BLOCKS):  # into the block above it
        inner = (getattr(inner, "orelse", None) or inner.body)[-1]
        for count in range(1, min(len(block) - at, 4) + 1):
            yield _shifted(block[at : at + count], inner.col_offset, f, cost + count - 1)
        cost += 1


@rule(EditKind.MISPLACED, 8.5, *SIMPLE)
def moved_statements(node: ast.stmt, f: Function, _: Scope) -> Edits:
    """To before or after another one nearby, which may be in or out of a loop."""
    others: list[ast.stmt] = sorted((n for n in f.parents if isinstance(n, SIMPLE)), key=f.start)
    at, gone = others.index(node), f.becomes(node, "pass")
    for to in range(max(at - 5, 0), min(at + 6, len(others))):
        other, cost = others[to], abs(to - at) / 2
        crosses = f.parents[other] is not f.parents[node]
        if to < at or (crosses and to > at):
            yield together(gone, insertion(f.start(other), f"{f.text(node)}; "), cost=cost)
        if to > at or (crosses and to < at):
            yield together(gone, insertion(f.end(other), f"; {f.text(node)}"), cost=cost)


@rule(EditKind.EXTRA, 6, ast.Expr)
def dropped_calls(node: ast.Expr, f: Function, _: Scope) -> Edits:
    if isinstance(node.value, ast.Call):
        yield f.becomes(node, "pass")


@rule(EditKind.EXTRA, 6.5, ast.Assign, ast.AugAssign, ast.Break, ast.Continue, ast.Assert, ast.If)
def dropped_statements(node: ast.stmt, f: Function, scope: Scope) -> Edits:
    match node:
        case ast.If(test):
            yield from (f.becomes(test, word, 1.5) for word in ("True", "False"))
        case ast.Break():
            yield f.becomes(node, "continue")
        case ast.Assign([ast.Name(name)]) if scope.defined.get(name) == node.lineno:
            pass
        case _:
            yield f.becomes(node, "pass")


@rule(EditKind.STATEMENT, 5.5, *SIMPLE)
def missing_statements(node: ast.stmt, f: Function, scope: Scope) -> Edits:
    def actions(names: list[str], *methods: str) -> list[str]:
        steps = [f"{name}.{method}" for name in names for method in methods]
        return [f"{step}()" for step in steps if not scope.reads[step]]

    steps = actions(scope.variables(node, "optimizer"), "zero_grad", "step")
    steps += actions([n for n in scope.variables(node, "layer") if "." not in n], "eval", "train")
    steps += actions([name for name in scope.variables(node) if "loss" in name][:2], "backward")
    if gradients := [path for path in scope.reads if path.endswith(".grad")]:
        steps.append("; ".join(f"{gradient} = None" for gradient in gradients))
    if f.name.endswith("__init__") and node in f.tree.body[:2] and not scope.reads["super"]:
        steps.append("type(self).__base__.__init__(self)")
    items = [path for path in scope.variables(node) if path.endswith("']")]
    steps += [f"{count} += 1" for count in scope.variables(node, "int") if count in ("t", *items)]
    if isinstance(node, ast.Return):  # state that is never stored
        values = [name for name in scope.variables(node, "array") if name.isidentifier()]
        steps += [f"{item} = {name}" for item in items[:10] for name in values[:6]]
        for owner, key in _fetched(f, scope):
            names = [name for name in scope.variables(node) if name.isidentifier()]
            steps += [f"{owner}[{key!r}] = {name}" for name in names if name[0] == key[:1]]
    for step in (step for step in steps if not step.startswith("self.")):
        # Many places would do. The likeliest is beside a line about the same thing.
        subject, block = re.findall(r"[a-zA-Z]\w*", step.partition("=")[0]), _block(node, f)
        is_near = not {*subject}.isdisjoint(re.findall(r"\w+", f.text(node)))
        is_mode = step.endswith((".eval()", ".train()", ".zero_grad()", "(self)"))
        is_first = node in block[:2]
        cost = 0 if (is_first if is_mode else is_near) else 1 if "backward" in f.text(node) else 2
        if is_mode or not is_near or isinstance(node, ast.Return) or "backward" in f.text(node):
            yield insertion(f.start(node), f"{step}; ", cost)
        if not isinstance(node, ast.Return) and (is_near or node is block[-1]):
            yield insertion(f.end(node), f"; {step}", cost + 1 if is_mode else cost)


def _fetched(f: Function, scope: Scope) -> Iterator[tuple[str, str]]:
    for node in f.parents:
        match node:
            case ast.Call(ast.Attribute(owner, "get"), [ast.Constant(str(key)), *_]):
                yield scope.path(owner), key


@rule(EditKind.STATEMENT, 5, ast.If)
def missing_updates(node: ast.If, f: Function, scope: Scope) -> Edits:
    """The best so far, which a search compares with and never updates."""
    if isinstance(test := node.test, ast.Compare) and isinstance(node.body[0], SIMPLE):
        for best, new in (test.left, test.comparators[0]), (test.comparators[0], test.left):
            if isinstance(best, ast.Name):
                yield insertion(f.start(node.body[0]), f"{best.id} = {f.text(new)}; ")


@rule(EditKind.COPY, 6.5, ast.Assign, ast.AugAssign)
def missing_copies(node: ast.Assign | ast.AugAssign, f: Function, scope: Scope) -> Edits:
    if isinstance(node, ast.AugAssign):
        if scope.sort(node.target) == "array" and isinstance(node.target, ast.Name):
            name, op = node.target.id, f.operator_after(node.target).text[:-1]
            yield f.becomes(node, f"{name} = {name} {op} {f.operand(node.value)}", 1)
    elif isinstance(node.value, ast.BinOp) and f.text(node.value.left) == f.text(node.targets[0]):
        sign = f.operator_after(node.value.left)
        yield Edit((Splice(f.end(node.targets[0]), sign.end, f" {sign.text}="),), 1.5)
    elif isinstance(node.value, ast.Name | ast.Subscript) and scope.sort(node.value) == "array":
        yield insertion(f.end(node.value), scope.spelt(".clone()", ".copy()"))
