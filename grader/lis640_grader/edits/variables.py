"""Edits that put one variable, attribute or key in the place of another."""

import ast
import itertools
from collections import defaultdict
from functools import lru_cache

from ..wire import Sort
from .function import Edit, Function, together
from .rule import EditKind, Edits, is_read, rule
from .scope import NUMBERS, Scope, called
from .twins import partners

_PLACES = ast.Name, ast.Attribute, ast.Subscript
_VALUES: tuple[Sort, ...] = (*NUMBERS, "array")


@lru_cache(maxsize=4096)
def _distance(one: str, other: str) -> float:
    """From 0 for names that are easily confused, such as `bn1` and `bn2`, to 2."""
    a, b = one.lower(), other.lower()
    if len(a) == len(b) and sum(x != y for x, y in zip(a, b, strict=True)) <= 1:
        return 0
    if a in b or b in a:
        return 0.5
    pairs, others = {*itertools.pairwise(a)}, {*itertools.pairwise(b)}
    return 2 - 2 * len(pairs & others) / max(len(pairs | others), 1)


def _replacements(node: ast.expr, names: list[str], f: Function, scope: Scope) -> Edits:
    own, sort = scope.path(node), scope.sort(node)
    is_undefined = isinstance(node, ast.Name) and own not in scope.held
    fitting = scope.variables(node, *(NUMBERS if sort == "float" else [sort]))
    valued = scope.variables(node, *_VALUES)
    for rank, name in enumerate(name for name in names if name != own):
        if name in fitting or is_undefined:
            differs = len({scope.axes(node), scope.axes(name)} - {None}) > 1
            distance = _distance(own, name) * (0.6 if sort == "int" else 1)
            yield f.becomes(node, name, distance + (1 if differs else 0) + min(rank / 10, 1))
        elif sort in _VALUES and name in valued:
            yield f.becomes(node, name, _distance(own, name) + 3.5)


def _is_variable(node: ast.expr, f: Function, scope: Scope) -> bool:
    path = scope.path(node)
    if isinstance(node, ast.Name):
        is_global = path not in scope.defined and not is_read(node, f)
        is_global |= path in ("np", "torch", "F", "nn", "math")
        return not is_global and path not in ("self", "ctx")
    return path in scope.held or path.startswith(("self.", "ctx.")) or path.endswith("']")


@rule(EditKind.VARIABLE, 3.5, *_PLACES)
def unused_variables(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if isinstance(node.ctx, ast.Load) and _is_variable(node, f, scope):  # type: ignore[attr-defined]
        yield from _replacements(node, scope.unused(node), f, scope)


@rule(EditKind.VARIABLE, 6, *_PLACES)
def other_variables(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if isinstance(node.ctx, ast.Load) and _is_variable(node, f, scope):  # type: ignore[attr-defined]
        yield from _replacements(node, scope.used(node)[:40], f, scope)


@rule(EditKind.VARIABLE, 6.5, *_PLACES)
def other_targets(node: ast.expr, f: Function, scope: Scope) -> Edits:
    path = scope.path(node)
    if path and isinstance(node.ctx, ast.Store):  # type: ignore[attr-defined]
        undefined = [name for name in scope.reads if name not in scope.held and name.isidentifier()]
        for edit in _replacements(node, scope.variables(node)[:30], f, scope):
            yield edit._replace(cost=edit.cost + (2 if scope.reads[path] else -1))
        for name in undefined if not scope.reads[path] else ():
            yield f.becomes(node, name, _distance(path, name) - 1)


@rule(EditKind.VARIABLE, 3, ast.Attribute)
def repeated_attributes(node: ast.Attribute, f: Function, scope: Scope) -> Edits:
    """A line that was copied with its `self.bn1`, where `self.bn2` comes next."""
    path = scope.path(node)
    if isinstance(node.ctx, ast.Store) and path[-1:] in list("012345678"):
        earlier = (n for n in f.parents if isinstance(getattr(n, "ctx", None), ast.Store))
        if any(scope.path(n) == path and f.start(n) < f.start(node) for n in earlier):
            yield f.becomes(node, f"{path[:-1]}{int(path[-1]) + 1}")


@rule(EditKind.VARIABLE, 4, ast.Constant)
def fixed_numbers(node: ast.Constant, f: Function, scope: Scope) -> Edits:
    """A number that stands where a variable should."""
    if scope.sort(node) in NUMBERS or isinstance(node.value, bool):
        unused, ints = scope.unused(node), scope.variables(node, "int")
        sorts = ("bool",) if isinstance(node.value, bool) else NUMBERS
        for name in scope.variables(node, *sorts)[:20]:
            cost = 0 if name in unused and scope.is_given(name) else 4
            yield f.becomes(
                node, name, cost if (name in ints) == (scope.sort(node) == "int") else cost + 1.5
            )


@rule(EditKind.VARIABLE, 7.5, ast.Name, ast.BinOp, ast.Call, ast.Subscript, ast.Dict)
def whole_expressions(node: ast.expr, f: Function, scope: Scope) -> Edits:
    """A variable for an expression that was worked out anew, or a number for a variable."""
    if (
        not is_read(node, f)
        or (sort := scope.sort(node)) == "other"
        and not isinstance(node, ast.Dict)
    ):
        return
    if not isinstance(node, ast.Name):
        yield from (f.becomes(node, name) for name in scope.unused(node, sort)[:6])
        yield from (f.becomes(node, name, 3) for name in scope.used(node, sort)[:10])
    yield from (f.becomes(node, number, 1.5) for number in ("0", "1"))


@rule(EditKind.VARIABLE, 6.5, ast.Name, ast.Call, ast.Subscript, ast.Attribute)
def other_sizes(node: ast.expr, f: Function, scope: Scope) -> Edits:
    """Between the length of an axis, the number of elements, and a variable."""
    if not is_read(node, f) or scope.sort(node) != "int":
        return
    measured = scope.subject(node) if isinstance(node, ast.Call) else getattr(node, "value", None)
    measured = measured.value if isinstance(measured, ast.Attribute) else measured
    is_divisor = isinstance(getattr(f.parents[node], "op", None), ast.Div)
    if measured and scope.sort(measured) == "array":
        arrays, cost = [f.operand(measured)], 0
    else:
        arrays, cost = scope.variables(node, "array")[::-1][:2] if is_divisor else [], 2
    for array in arrays:
        for size in ("shape[0]", scope.spelt("numel()", "size"), "shape[1]", "shape[-1]"):
            yield f.becomes(node, f"{array}.{size}", cost)


@rule(EditKind.ORDER, 6.5, ast.Tuple, ast.List, ast.Call)
def swapped_items(node: ast.Tuple | ast.List | ast.Call, f: Function, scope: Scope) -> Edits:
    items = node.args if isinstance(node, ast.Call) else node.elts
    for (i, one), (j, other) in itertools.combinations(enumerate(items[:30]), 2):
        if f.text(one) != f.text(other) and (j - i == 1 or len(items) <= 8):
            cost = (0 if j - i == 1 else 1) + (0 if scope.sort(one) == scope.sort(other) else 2)
            yield f.exchanged(one, other, cost)
    if len(items) == 4:  # such as the four sides of a padding
        yield together(f.exchanged(items[0], items[2]), f.exchanged(items[1], items[3]), cost=2)
    if isinstance(node, ast.Call):
        for one_word, other_word in itertools.combinations(node.keywords, 2):
            yield f.exchanged(one_word.value, other_word.value, 1.5)
        subject = scope.subject(node)
        if called(node) in ("dot", "mm", "matmul") and subject and subject not in items and items:
            yield f.exchanged(subject, items[0])


@rule(EditKind.ORDER, 7.5, ast.Assign, ast.AugAssign, ast.Return, ast.Expr)
def swapped_variables(node: ast.stmt, f: Function, scope: Scope) -> Edits:
    """Two variables that have changed places, all through a statement."""
    uses: dict[str, list[ast.AST]] = {}
    for part in ast.walk(node):
        if part in f.parents and scope.path(part) in scope.held and is_read(part, f):
            uses.setdefault(scope.path(part), []).append(part)
    for one, other in itertools.combinations(list(uses)[:12], 2):
        if scope.held[one].sort == scope.held[other].sort != "other":
            edits = [f.becomes(n, b) for a, b in [(one, other), (other, one)] for n in uses[a]]
            yield together(*edits, cost=_distance(one, other))


@rule(EditKind.VARIABLE, 4.5, ast.Assign, ast.AugAssign, ast.Return)
def other_families(node: ast.stmt, f: Function, scope: Scope) -> Edits:
    """Such as `running_mean` and `running_var` for `mean` and `var`, all through a statement."""
    names = [
        n for n in ast.walk(node) if isinstance(n, ast.Name) and n in f.parents and is_read(n, f)
    ]
    visible, renamings = scope.variables(node), defaultdict[tuple[str, ...], list[Edit]](list)
    for name, other in itertools.product(names[:20], visible[:30]):
        own, its = name.id.split("_"), other.split("_")
        if own != its and (shared := {*own} & {*its}) and name.id in visible:
            pattern = ("_".join("*" if part in shared else part for part in w) for w in (own, its))
            renamings[tuple(pattern)].append(f.becomes(name, other))
    for edits in renamings.values():
        if len({edit.splices[0].text for edit in edits}) > 1:
            yield together(*edits)


@rule(EditKind.VARIABLE, 4.5, ast.Assign, ast.Slice)
def other_directions(node: ast.Assign | ast.Slice, f: Function, _: Scope) -> Edits:
    """The height's formula, copied for the width and left as it was."""
    partner = partners(f)
    names = [n for n in ast.walk(node) if isinstance(n, ast.Name) and n in f.parents]
    names = [n for n in names if n.id in partner and isinstance(n.ctx, ast.Load)]
    if 0 < len(names) <= 3:
        yield together(*(f.becomes(name, partner[name.id]) for name in names))


@rule(EditKind.FUNCTION, 6, ast.Name)
def other_helpers(node: ast.Name, f: Function, scope: Scope) -> Edits:
    """One of the student's own functions or classes for another that the function uses."""
    others = [name for name in scope.reads if name.isidentifier() and name not in scope.defined]
    for other in others if node.id in others else ():
        if other != node.id and len(other) > 5 and (distance := _distance(node.id, other)) < 1.3:
            yield f.becomes(node, other, distance)


@rule(EditKind.VARIABLE, 8.5, ast.Constant)
def other_words(node: ast.Constant, f: Function, _: Scope) -> Edits:
    if isinstance(node.value, str) and not isinstance(f.parents[node], ast.Expr):
        constants = (n.value for n in f.parents if isinstance(n, ast.Constant))
        words = [word for word in constants if isinstance(word, str) and len(word) < 20]
        for word in list(dict.fromkeys([*words, "constant"]))[:12]:
            yield f.becomes(node, repr(word), _distance(node.value, word))
