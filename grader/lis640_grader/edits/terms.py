"""Edits that add or drop a term, a factor or an operation."""

import ast
import itertools
import math

from .function import Function
from .rule import VALUES, EditKind, Edits, is_read, is_whole, placement, rule
from .scope import NUMBERS, Scope, called

_PLAIN_FUNCTIONS = ("abs", "sqrt", "exp", "log", "sign")


def _depth(node: ast.expr, f: Function, among: tuple[type[ast.operator], ...]) -> float | None:
    """The cost of adding to it: least for a whole value. None inside a chain of other operators,
    where it would come to the same as adding to the chain."""
    parent = f.parents[node]
    if not is_read(node, f) or isinstance(parent, ast.Subscript) and parent.value is node:
        return None
    if _joins_branches(node, f):
        return None
    if is_whole(node, f):
        return placement(node, f)
    if isinstance(parent, ast.BinOp):
        return 1 if isinstance(parent.op, among) else None
    if isinstance(parent, ast.Call) and called(parent) in _PLAIN_FUNCTIONS:
        return 0.5
    return None if isinstance(parent, ast.UnaryOp) else 1.5


def _joins_branches(node: ast.expr, f: Function) -> bool:
    """Whether it only hands on what an `if` made. A factor here could hide two faults there."""
    inner = getattr(getattr(node, "func", None), "value", node)  # the `out` of `out.astype(...)`
    if not isinstance(inner, ast.Name):
        return False
    statement = next(outer for outer in f.ancestors(node) if isinstance(outer, ast.stmt))
    branches = [
        s for s in f.tree.body if isinstance(s, ast.If) and s.orelse and s.lineno < node.lineno
    ]
    if (
        not branches
        or statement not in f.tree.body
        or any(isinstance(n, ast.BinOp) for n in ast.walk(statement))
    ):
        return False
    stores = (n for n in ast.walk(branches[-1]) if isinstance(getattr(n, "ctx", None), ast.Store))
    return sum(getattr(store, "id", "") == inner.id for store in stores) > 1


def _term_cost(node: ast.expr, f: Function) -> float | None:
    return _depth(node, f, (ast.Mult, ast.Div, ast.FloorDiv, ast.Pow, ast.MatMult))


def _factor_cost(node: ast.expr, f: Function) -> float | None:
    return _depth(node, f, (ast.Add, ast.Sub, ast.Pow))


def _is_real(node: ast.expr, scope: Scope) -> bool:
    return scope.sort(node) in ("array", "float")


def _given_arrays(scope: Scope) -> list[str]:
    given = (name for name, line in scope.defined.items() if not line and name in scope.held)
    return [name for name in given if scope.held[name].sort == "array"]


@rule(EditKind.EXTRA, 6.5, ast.BinOp, ast.IfExp)
def dropped_terms(node: ast.BinOp | ast.IfExp, f: Function, _: Scope) -> Edits:
    parts = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.body, node.orelse)
    yield from (f.becomes(node, f.text(part), rank) for rank, part in enumerate(parts))


@rule(EditKind.EXTRA, 3.5, ast.Call, ast.Attribute)
def dropped_functions(node: ast.Call | ast.Attribute, f: Function, scope: Scope) -> Edits:
    if isinstance(node, ast.Attribute):
        if node.attr in ("T", "mT"):
            yield f.becomes(node, f.text(node.value))
    elif called(node) in _PLAIN_FUNCTIONS and (subject := scope.subject(node)):
        yield f.becomes(node, f.text(subject))


@rule(EditKind.EXTRA, 6.5, ast.Call, ast.Subscript, ast.Attribute)
def dropped_operations(node: ast.Call | ast.Subscript, f: Function, scope: Scope) -> Edits:
    inner = scope.subject(node) if isinstance(node, ast.Call) else node.value
    if inner and is_read(node, f) and not scope.is_module(inner):
        yield f.becomes(node, f.text(inner), 0 if scope.sort(inner) == scope.sort(node) else 1)
    if isinstance(node, ast.Call) and called(node) in ("max", "min", "maximum", "minimum"):
        yield from (f.becomes(node, f.text(other), 1) for other in node.args[1:])


@rule(EditKind.TERM, 4.5, *VALUES)
def unused_terms(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if (depth := _term_cost(node, f)) is None or not _is_real(node, scope):
        return
    for name in scope.unused(node, "float", "array"):
        text, cost = f"{f.text(node)} + {name}", depth if scope.is_given(name) else depth + 1.5
        yield f.becomes(node, text, cost)
        yield f.becomes(node, f"{f.text(node)} - {name}", cost + 2.5)
        for index in _indices(node, f) if scope.axes(name) else ():
            yield f.becomes(node, f"{text}[{index}]", cost)
        for axes in (":, None, None", ":, None") if scope.axes(name) == 1 else ():
            yield f.becomes(node, f"{text}[{axes}]", cost + 2.5)


@rule(EditKind.FACTOR, 4.5, *VALUES)
def unused_factors(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if (depth := _factor_cost(node, f)) is None or (sort := scope.sort(node)) == "other":
        return
    counts = scope.variables(node, "int")
    for name in scope.unused(node, *(["int"] if sort == "int" else [*NUMBERS, "array"])):
        text, cost = f"{f.operand(node)} * {name}", depth if scope.is_given(name) else depth + 2
        yield f.becomes(node, text, cost + 3 if name in counts and sort != "int" else cost)
        yield f.becomes(node, f"{f.operand(node)} / {name}", cost + 2)
        for index in _indices(node, f) if scope.axes(name) else ():
            yield f.becomes(node, f"{text}[{index}]", depth)


def _indices(node: ast.expr, f: Function) -> list[str]:
    """The counters of the loops around it, from the outside in."""
    loops = [outer for outer in f.ancestors(node) if isinstance(outer, ast.For)]
    return [loop.target.id for loop in reversed(loops) if isinstance(loop.target, ast.Name)]


@rule(EditKind.FACTOR, 6, *VALUES)
def scalings(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if (cost := _factor_cost(node, f)) is None or not _is_real(node, scope):
        return
    text = f.operand(node)
    counts = [name for name in scope.used(node, "int") if name not in _indices(node, f)][::-1]
    counts += [f"len({name})" for name in _given_arrays(scope)[:1]]
    for rank, count in enumerate(counts[:8]):
        yield f.becomes(node, f"{text} / {count}", cost + min(rank, 3))
        yield f.becomes(node, f"{text} * {count}", cost + min(rank, 3) + 3)
        yield f.becomes(
            node, f"{text} / {count} ** 0.5", cost + (1.5 if count in scope.unused(node) else 4)
        )
    yield f.becomes(node, f"2 * {text}", cost + 0.5)
    yield f.becomes(node, f"{text} / 2", cost + 1.5)
    for name in scope.variables(node, "float")[:8]:
        yield f.becomes(node, f"{text} * {name}", cost + 2)
        yield f.becomes(node, f"{text} / {name}", cost + 3)
        yield f.becomes(node, f"{text} * (1 - {name})", cost + 2)
        yield f.becomes(node, f"{text} / (1 - {name})", cost + 2)
    for one, other in itertools.pairwise(counts[:8]) if is_whole(node, f) else ():
        yield f.becomes(node, f"{text} / ({one} * {other})", cost + 3)
    for name in _given_arrays(scope)[:2]:
        size = scope.spelt("numel()", "size")
        yield f.becomes(node, f"{text} / {name}.{size}", cost + 2.5)
        yield f.becomes(node, f"{text} / {name}.shape[-1]", cost + 4)
        yield f.becomes(node, f"{text} / {name}.shape[-1] ** 0.5", cost + 4)


@rule(EditKind.FACTOR, 8.5, *VALUES)
def array_factors(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if (cost := _factor_cost(node, f)) is None or not _is_real(node, scope):
        return
    text = f.operand(node)
    for rank, name in enumerate(scope.used(node, "array")[:16]):
        yield f.becomes(node, f"{text} * {name}", cost + rank / 8)
        yield f.becomes(node, f"{text} * ({name} > 0)", cost + rank / 8 + 1)
        yield f.becomes(node, f"{text} * (1 - {name})", cost + rank / 8 + 3)


@rule(EditKind.TERM, 7, *VALUES)
def added_terms(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if (cost := _term_cost(node, f)) is None or not _is_real(node, scope):
        return
    text, scalars = f.text(node), scope.variables(node, "float")[:6]
    yield f.becomes(node, f"1 - {f.operand(node)}", cost)
    yield from (f.becomes(node, f"{text} {sign} 1", cost + 1) for sign in "+-")
    for rank, name in enumerate([*scalars, *scope.used(node, "array")[:12]]):
        extra = 0 if name in scalars else 2 + rank / 8
        yield f.becomes(node, f"{text} + {name}", cost + extra)
        yield f.becomes(node, f"{text} - {name}", cost + extra + 1)


@rule(EditKind.TERM, 6, ast.Name, ast.BinOp, ast.Call, ast.Subscript)
def counting_terms(node: ast.expr, f: Function, scope: Scope) -> Edits:
    """Sizes, bounds and indices."""
    is_size = scope.sort(node) == "int" or (
        scope.sort(node) == "float" and isinstance(f.parents[node], ast.Call)
    )
    if not is_size or not is_read(node, f):
        return
    text, operand = f.text(node), f.operand(node)
    counts = scope.variables(node, "int")[:30]
    given = [name for name in counts if scope.is_given(name)]
    if (cost := _term_cost(node, f)) is not None:
        yield from (f.becomes(node, f"{text} {s} 1", cost + rank) for rank, s in enumerate("+-"))
        for name in counts:
            extra = cost + (2 if name in given else 4) - (2 if name in scope.unused(node) else 0)
            yield f.becomes(node, f"{text} + {name}", extra)
            yield f.becomes(node, f"{text} + 2 * {name}", extra + 0.5)
            yield f.becomes(node, f"{text} - {name}", extra + 1)
    if (cost := _factor_cost(node, f)) is not None:
        yield f.becomes(node, f"2 * {operand}", cost)
        yield f.becomes(node, f"{operand} // 2", cost + 2)
        for name in counts:
            extra = (
                cost
                + (1 if name in given or "stride" in name else 3)
                - (2 if text in _indices(node, f) else 0)
            )
            yield f.becomes(node, f"{operand} * {name}", extra)
            yield f.becomes(node, f"{operand} // {name}", extra + 3)


@rule(EditKind.OPERATION, 7.5, *VALUES)
def added_operations(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if not is_read(node, f) or scope.sort(node) == "other":
        return
    text, cost = f.operand(node), placement(node, f) if is_whole(node, f) else 1
    yield f.becomes(node, f"{text} ** 2", cost + 2 if scope.sort(node) == "int" else cost)
    if scope.sort(node) in NUMBERS and isinstance(node, ast.BinOp):
        yield from (
            f.becomes(node, f"{end}, {f.text(node)})", cost + 1) for end in ("max(0", "min(1")
        )
    is_divisor = isinstance(getattr(f.parents[node], "op", None), ast.Div)
    if scope.sort(node) == "int" and not is_divisor:
        return
    yield f.becomes(node, f"{text} ** 0.5", cost)
    yield f.becomes(node, f"abs({f.text(node)})", cost + 2)
    yield f.becomes(node, f"1 / {text}", cost + 3)
    if scope.sort(node) in NUMBERS:
        yield f.becomes(node, f"int({f.text(node)})", cost)
        yield f.becomes(node, f"{text} * {math.pi}", cost + 3)
        return
    if isinstance(getattr(f.parents[node], "op", None), ast.Mult):
        yield f.becomes(node, f"{text} > 0", cost)
    methods = "clip(min=0) sum() mean() clip(0,1) sum(0) sum(1) mean(0) argmax(1)"
    methods += scope.spelt(" double() exp() log() sign() tanh() sigmoid() item()", " astype(float)")
    for rank, method in enumerate(methods.split()):
        yield f.becomes(node, f"{text}.{method}", cost + 0.5 + rank / 4)
    for name in ("exp", "log", "sign", "tanh") if scope.reads["np"] else ():
        yield f.becomes(node, f"np.{name}({f.text(node)})", cost + 3)


@rule(EditKind.OPERATION, 3, ast.BinOp)
def missing_powers(node: ast.BinOp, f: Function, scope: Scope) -> Edits:
    """In `1 - t ** 2` and `1 - rate ** step`."""
    if isinstance(node.op, ast.Sub) and f.text(node.left) in ("1", "1.0"):
        steps = scope.variables(node, "int")[-3:] if scope.sort(node.right) == "float" else []
        is_divisor = isinstance(getattr(f.parents[node], "op", None), ast.Div)
        for power in ("2", *steps):
            cost = 0 if is_divisor and power in steps else 2.5
            yield f.becomes(node.right, f"{f.operand(node.right)} ** {power}", cost)


@rule(EditKind.OPERATION, 5, ast.Call, ast.Name, ast.BinOp)
def skipped_layers(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if is_read(node, f) and scope.sort(node) == "array" and scope.variables(node, "layer"):
        cost = 1 if isinstance(node, ast.Name) else 0
        yield f.becomes(node, f"{f.operand(node)}.relu()", cost)
        for layer in scope.variables(node, "layer"):
            is_unused = layer in scope.unused(node)
            yield f.becomes(node, f"{layer}({f.text(node)})", cost if is_unused else cost + 4)
