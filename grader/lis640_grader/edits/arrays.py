"""Edits of axes, shapes, indices and slices."""

import ast
import itertools

from .function import Function, insertion, together
from .rule import VALUES, EditKind, Edits, is_read, is_whole, rule
from .scope import Scope, called

REDUCTIONS = {
    *("sum", "mean", "max", "min", "amax", "amin", "var", "std", "argmax", "argmin", "norm"),
    *("logsumexp", "any", "all", "prod"),
}
_ALONG_AXES = REDUCTIONS | {
    *("softmax", "log_softmax", "sort", "argsort", "topk", "flip", "cat", "stack", "concatenate"),
    *("cumsum", "mode", "roll", "flatten", "squeeze", "unsqueeze", "expand_dims"),
}
_AXES = "0", "1", "-1", "(0, 2, 3)", "(2, 3)", "2", "3", "(1, 2, 3)", "(1, 2)", "-2", "(0, 1)"


def with_argument(call: ast.Call, text: str, f: Function, cost: float = 0) -> Edits:
    last = max([*call.args, *call.keywords], key=f.end, default=None)
    yield (
        insertion(f.end(last), f", {text}", cost)
        if last
        else insertion(f.end(call) - 1, text, cost)
    )


def _axis(call: ast.Call, scope: Scope) -> ast.expr | None:
    named = (word.value for word in call.keywords if word.arg in ("dim", "axis", "dims"))
    return next(
        itertools.chain(named, scope.options(call)[called(call) in ("topk", "roll") :]), None
    )


def _keeps_axes(call: ast.Call) -> bool:
    return any(word.arg in ("keepdim", "keepdims") for word in call.keywords)


@rule(EditKind.AXIS, 4, ast.Call)
def other_axes(node: ast.Call, f: Function, scope: Scope) -> Edits:
    name, subject = called(node), scope.subject(node)
    if name not in _ALONG_AXES or not subject or isinstance(node.func, ast.Name):
        return
    most = max((held.axes for held in scope.held.values()), default=4)
    choices = [*enumerate(_AXES if most > 2 else _AXES[:3])]
    word, keep = scope.spelt("dim", "axis"), scope.spelt("keepdim=True", "keepdims=True")
    if axis := _axis(node, scope):
        yield from (
            f.becomes(axis, text, rank / 3) for rank, text in choices if text != f.text(axis)
        )
        if name in REDUCTIONS:
            yield f.becomes(node, f"{f.operand(subject)}.{name}()", 1.5)
        if name in REDUCTIONS and isinstance(axis, ast.Tuple | ast.List):  # however many there are
            rows = f"{f.operand(subject)}.reshape(len({f.text(subject)}), -1)"
            yield f.becomes(node, f"{rows}.{name}(1)", 1)
        return
    # Given an axis, torch's max and min return their indices too.
    values = ".values" if scope.arrays == "torch" and name in ("max", "min") else ""
    if values and most > 2:
        yield f.becomes(node, f"{f.operand(subject)}.a{name}(dim=(-2, -1))", 1.5)
    for rank, text in choices:
        for extra in ("", f", {keep}") if name in REDUCTIONS and not _keeps_axes(node) else ("",):
            for edit in with_argument(node, f"{word}={text}{extra}", f):
                yield together(edit, insertion(f.end(node), values), cost=0.5 + rank / 3)


@rule(EditKind.SHAPE, 4.5, ast.Call)
def kept_axes(node: ast.Call, f: Function, scope: Scope) -> Edits:
    if called(node) in REDUCTIONS and _axis(node, scope) and not _keeps_axes(node):
        yield from with_argument(node, scope.spelt("keepdim=True", "keepdims=True"), f)


@rule(EditKind.SHAPE, 6.5, *VALUES)
def transposes(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if not is_read(node, f) or scope.sort(node) != "array" or scope.axes(node) == 0:
        return
    parent, text, axes = f.parents[node], f.operand(node), scope.axes(node)
    product = isinstance(getattr(parent, "op", None), ast.MatMult) or not {
        getattr(parent, "attr", ""),
        called(parent) if isinstance(parent, ast.Call) else "",
    }.isdisjoint({"dot", "mm", "matmul"})
    if axes in (2, None):
        yield f.becomes(node, f"{text}.T", -1.5 if product else 1 if is_whole(node, f) else 2)
    most = max((held.axes for held in scope.held.values()), default=0)
    for added in range(1, min(most - (axes or 1), 3) + 1) if axes else range(1, min(most, 3)):
        cost = 1 if axes and isinstance(parent, ast.BinOp) else 2.5
        yield f.becomes(node, f"{text}[...{', None' * added}]", cost)
    yield f.becomes(node, f"{text}.reshape(len({f.text(node)}), -1)", 3)
    yield f.becomes(node, f"{text}.flatten()", 3.5)
    for name in scope.variables(node, "array")[::-1][:3] if is_whole(node, f) else ():
        yield f.becomes(node, f"{text}.reshape({name}.shape)", 3)


@rule(EditKind.SHAPE, 6, ast.BinOp, ast.Call)
def other_products(node: ast.BinOp | ast.Call, f: Function, scope: Scope) -> Edits:
    """Every order of a matrix product's two sides, with and without their transposes."""
    if isinstance(node, ast.Call) and called(node) in ("dot", "mm", "matmul"):
        sides = [*filter(None, [scope.subject(node)]), *scope.options(node)]
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        sides = [node.left, node.right]
    else:
        return
    plain = [f.operand(side).removesuffix(".T").removesuffix(".t()") for side in sides]
    for a, b in itertools.permutations(plain) if len(plain) == 2 else ():
        for left, right in itertools.product([a, f"{a}.T"], [b, f"{b}.T"]):
            yield f.becomes(node, f"{left} @ {right}")


@rule(EditKind.SHAPE, 6.5, ast.Call)
def other_layouts(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """A reshape keeps the order of the numbers, where it is the axes that should move."""
    name, subject = called(node), scope.subject(node)
    sizes = scope.options(node)
    sizes = sizes[0].elts if len(sizes) == 1 and isinstance(sizes[0], ast.Tuple) else sizes
    if not subject or name not in ("reshape", "view", "permute", "transpose"):
        return
    text, permute = f.operand(subject), scope.spelt("permute", "transpose")
    listed = [f.text(size) for size in sizes]
    if name in ("permute", "transpose"):
        for order in itertools.permutations(listed) if 2 < len(listed) <= 4 else ():
            yield together(*map(f.becomes, sizes, order), cost=1)
        return
    yield f.becomes(node, f"{text}.T", 1)
    if len(listed) == 4:
        n, c, h, w = listed
        yield f.becomes(node, f"{text}.reshape({n}, {h}, {w}, {c}).{permute}(0, 3, 1, 2)")
    for shape in ("-1, 1", "1, -1", "-1, 1, 1", "1, -1, 1, 1", "-1, 1, 1, 1"):
        yield f.becomes(node, f"{text}.reshape({shape})", 1.5)


@rule(EditKind.INDEX, 6.5, ast.Slice)
def other_slices(node: ast.Slice, f: Function, scope: Scope) -> Edits:
    lower, upper = (f.text(end) if end else "" for end in (node.lower, node.upper))
    if lower and upper:
        yield f.becomes(node, f"{lower}:{lower} + {upper}")
        yield from (f.becomes(node, text, 2) for text in (f"{lower}:", f":{upper}", ":", lower))
    elif lower or upper:
        end = lower or upper
        others = [f"{upper}:{lower}", f"-{end}:", f":-{end}", f"1:{end} + 1", end, ":"]
        yield from (f.becomes(node, text, rank / 2) for rank, text in enumerate(others))
    for name in scope.variables(node, "int")[:30]:
        if lower:
            yield f.becomes(node, f"{lower}:{lower} + {name}", 3)
            yield f.becomes(node, f"{name}:-{name} or None", 3)
        elif not upper:
            yield f.becomes(node, name, 3)


@rule(EditKind.INDEX, 7, ast.Subscript)
def other_indices(node: ast.Subscript, f: Function, scope: Scope) -> Edits:
    """One more axis in the brackets, or one fewer."""
    if scope.sort(node.value) != "array":
        return
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    texts = [f.text(part) for part in parts]
    for at, text in enumerate(texts):
        if len(texts) > 1:
            yield f.becomes(node.slice, ", ".join(texts[:at] + texts[at + 1 :]), 1.5)
        if text != ":":
            yield f.becomes(parts[at], ":", 2.5)
    rows = f"range(len({f.text(node.value)}))"
    for at, added in [(0, ":"), (0, "..."), (len(texts), "None"), (0, rows), (1, "None")]:
        yield f.becomes(node.slice, ", ".join([*texts[:at], added, *texts[at:]]), 1)
    if texts[0] == ":":
        yield f.becomes(parts[0], rows)


@rule(EditKind.INDEX, 7.5, ast.Name, ast.Call, ast.Attribute)
def missing_indices(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if not is_read(node, f) or isinstance(f.parents[node], ast.Subscript):
        return
    if isinstance(node, ast.Call) and called(node) in ("max", "min", "sort", "topk", "mode"):
        yield from (insertion(f.end(node), f"[{position}]", -2) for position in (0, 1))
    elif scope.sort(node) in ("array", "arrays"):
        if scope.sort(node) == "arrays":
            yield from (insertion(f.end(node), f"[{position}]", -1) for position in (0, -1))
        loops = (outer.target for outer in f.ancestors(node) if isinstance(outer, ast.For))
        yield from (insertion(f.end(node), f"[{f.text(counter)}]") for counter in loops)
        for name in scope.variables(node, "array")[:10]:
            cost = 0 if name in scope.unused(node) else 4
            yield f.becomes(node, f"{name}[{f.text(node)}]", cost)
            yield insertion(f.end(node), f"[{name}]", cost)
