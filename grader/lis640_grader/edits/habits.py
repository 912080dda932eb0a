"""Edits for what beginners in deep learning leave out, or carry over from another library."""

import ast
import itertools
import math
import re
from collections.abc import Iterator

from .function import Edit, Function, insertion, together
from .rule import VALUES, EditKind, Edits, is_read, is_whole, placement, rule
from .scope import Scope, called

_WEIGHT = re.compile(r"(^|[.'])w\w*\W*$", re.IGNORECASE)  # `W1`, `self.w` or `params['W1']`


def _calls(f: Function, *names: str) -> list[ast.Call]:
    return [node for node in f.parents if isinstance(node, ast.Call) and called(node) in names]


@rule(EditKind.TERM, 2.5, ast.Call, ast.BinOp)
def epsilons(node: ast.Call | ast.BinOp, f: Function, scope: Scope) -> Edits:
    for eps in [name for name in scope.variables(node, "float") if "eps" in name.lower()][:1]:
        if eps in f.text(node):
            return
        if isinstance(node, ast.Call):
            if called(node) in ("sqrt", "rsqrt", "log") and (inner := scope.subject(node)):
                yield f.becomes(inner, f"{f.text(inner)} + {eps}")
                yield f.becomes(node, f"{f.text(node)} + {eps}", 0.5)
        elif isinstance(node.op, ast.Pow):
            yield f.becomes(node.left, f"{f.text(node.left)} + {eps}", 1)
        elif isinstance(node.op, ast.Div) and scope.sort(node.right) == "array":
            yield f.becomes(node.right, f"{f.text(node.right)} + {eps}", 1)
            yield f.becomes(node.right, f"({f.text(node.right)} + {eps}) ** 0.5", 2)


@rule(EditKind.TERM, 3, ast.Call)
def row_maxima(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """What keeps a softmax from overflowing."""
    if called(node) != "exp" or not (scores := scope.subject(node)):
        return
    cost = 5 if _calls(f, "max", "amax") else 0  # then it is that line which is wrong
    largest = scope.spelt("amax(-1, keepdim=True)", "max(-1, keepdims=True)")
    yield f.becomes(scores, f"{f.text(scores)} - {f.operand(scores)}.{largest}", cost)
    if not (name := scope.path(scores.value if isinstance(scores, ast.Subscript) else scores)):
        return
    shift = f"{name} = {name} - {name}.{largest}"
    for statement in (n for n in f.parents if isinstance(n, ast.Assign | ast.AugAssign)):
        if statement.lineno <= node.lineno and any(
            map(name.__eq__, map(scope.path, ast.walk(statement.value)))
        ):
            yield insertion(f.start(statement), f"{shift}; ", cost + 0.5)
        elif statement.lineno < node.lineno and name == scope.path(
            getattr(statement, "targets", [node])[0]
        ):
            yield insertion(f.end(statement), f"; {shift}", cost + 0.25)


@rule(EditKind.TERM, 4.5, ast.Assign, ast.AugAssign, ast.Return)
def penalties(node: ast.Assign | ast.AugAssign | ast.Return, f: Function, scope: Scope) -> Edits:
    """A weight penalty, or its gradient."""
    floats = scope.variables(node, "float")
    strengths = [
        n for n in floats if any(word in n for word in ("reg", "lam", "decay", "strength"))
    ]
    weights = [n for n in scope.variables(node, "array") if _WEIGHT.search(n)]
    in_loop = any(isinstance(outer, ast.For) for outer in f.ancestors(node))
    for strength, w in itertools.product(strengths[:1], weights[:4]):
        squares, cost = f"({w} * {w}).sum()", 2 if in_loop else 0
        cost += 0 if strength in scope.unused(node) else 3
        for value in getattr(node.value, "elts", [node.value]) if node.value else ():
            target = node.target if isinstance(node, ast.AugAssign) else None
            for rank, term in enumerate([f"2 * {w}", squares, w, f"0.5 * {squares}"]):
                term, extra = f"{strength} * {term}", cost + rank / 2
                if target:
                    yield insertion(f.end(node), f"; {f.text(target)} += {term}", extra)
                else:
                    yield f.becomes(value, f"{f.text(value)} + {term}", extra + placement(value, f))


@rule(EditKind.FACTOR, 4.5, ast.AugAssign)
def missing_averages(node: ast.AugAssign, f: Function, scope: Scope) -> Edits:
    """A sum that is never divided by the count, before more is added to it."""
    divisions = (n for n in f.parents if isinstance(getattr(n, "op", None), ast.Div))
    divisors = (n.right if isinstance(n, ast.BinOp) else getattr(n, "value", n) for n in divisions)
    counts = [f.operand(divisor) for divisor in divisors if scope.sort(divisor) != "array"]
    for count in list(dict.fromkeys(counts))[:3] if f.parents[node] is f.tree else ():
        yield insertion(f.start(node), f"{f.text(node.target)} /= {count}; ")


@rule(EditKind.FACTOR, 4.5, ast.Assign, ast.AugAssign, ast.Return)
def bias_corrections(node: ast.stmt, f: Function, scope: Scope) -> Edits:
    """Divides each running average that a statement uses by its own `1 - rate ** t`."""
    rates = dict(_running_averages(node, f, scope))
    parts = [
        n for n in ast.walk(node) if n in f.parents and scope.path(n) in rates and is_read(n, f)
    ]
    is_copy = isinstance(node, ast.Assign)  # such as `m_hat, v_hat = m, v`
    parts = [n for n in parts if is_copy or not isinstance(f.parents[n], ast.Tuple)][:4]
    groups = [*itertools.combinations(parts, 2), *((part,) for part in parts)]
    for step, chosen in itertools.product(scope.variables(node, "int")[:3], groups):
        texts = (f"{f.text(n)} / (1 - {rates[scope.path(n)]} ** {step})" for n in chosen)
        edit = together(*map(f.becomes, chosen, texts), cost=0 if step in scope.unused(node) else 1)
        yield edit
        yield together(insertion(f.start(node), f"{step} += 1; "), edit, cost=edit.cost + 1)


def _running_averages(before: ast.stmt, f: Function, scope: Scope) -> Iterator[tuple[str, str]]:
    """Each variable that is made with a `1 - rate`, and that rate."""
    for made in (n for n in f.parents if isinstance(n, ast.Assign | ast.Expr)):
        targets = made.targets[0] if isinstance(made, ast.Assign) else made.value
        while isinstance(targets, ast.Call):  # `m.mul_(rate).add_(...)`
            targets = getattr(targets.func, "value", targets.func)
        sides = (getattr(side, "elts", [side]) for side in (targets, made.value))
        for target, value in zip(*sides, strict=False) if made.lineno < before.lineno else ():
            for part in ast.walk(value) if scope.path(target) else ():
                match part:
                    case ast.BinOp(ast.Constant(1), ast.Sub(), rate) if scope.path(rate):
                        yield scope.path(target), scope.path(rate)


@rule(EditKind.OPERATION, 3, ast.Assign)
def unregistered_layers(node: ast.Assign, f: Function, scope: Scope) -> Edits:
    """A module does not see the layers in a plain list."""
    is_attribute = scope.path(node.targets[0]).startswith("self.")
    if is_attribute and scope.reads["nn"] and scope.sort(node.value) == "other":
        yield f.becomes(node.value, f"nn.ModuleList({f.text(node.value)})")


@rule(EditKind.SHAPE, 2, ast.Call)
def moved_channels(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """Reshapes to rows of channels and back, which forget to move the channel axis."""
    images = scope.subject(node)
    if called(node) not in ("reshape", "view") or not images or scope.axes(images) not in (4, None):
        return
    permute, text = scope.spelt("permute", "transpose"), f.operand(images)
    rows = f.becomes(node, f"{text}.{permute}(0, 2, 3, 1).reshape(-1, {text}.shape[1])")
    yield rows._replace(cost=3)
    for back in _calls(f, "reshape", "view"):
        flat, sizes = scope.subject(back), ", ".join(map(f.text, scope.options(back)))
        if flat and f.start(back) > f.end(node):
            shape = f"[({sizes.lstrip('*')})[axis] for axis in (0, 2, 3, 1)]"
            restored = f"{f.operand(flat)}.reshape({shape}).{permute}(0, 3, 1, 2)"
            yield together(rows, f.becomes(back, restored))


@rule(EditKind.INDEX, 2, ast.Slice)
def crops(node: ast.Slice, f: Function, scope: Scope) -> Edits:
    """`p:-p` is empty when p is 0, and `1:-1` takes a padding of 1 for granted."""
    match node.upper:
        case ast.UnaryOp(ast.USub(), ast.Constant()) if node.lower:
            for name in [name for name in scope.variables(node, "int") if "p" in name.lower()][:4]:
                yield f.becomes(node, f"{name}:-{name} or None", 1)
        case ast.UnaryOp(ast.USub()):
            yield f.becomes(node.upper, f"{f.text(node.upper)} or None")
        case ast.Name(size) if not node.lower:
            for name in [name for name in scope.variables(node, "int") if "pad" in name][:2]:
                yield f.becomes(node, f"{name}:{name} + {size}", 3)


@rule(EditKind.INDEX, 5, ast.Call)
def last_windows(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """A loop over the starts of windows must stop while a whole one still fits."""
    if called(node) == "range" and len(node.args) == 3:
        for size in scope.variables(node, "int")[:30]:
            yield f.becomes(node.args[1], f"{f.text(node.args[1])} - {size} + 1")


@rule(EditKind.OPERATION, 3, ast.Call)
def unsorted_votes(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """A tie goes to whichever label comes first."""
    has_key = any(word.arg == "key" for word in node.keywords)
    if node.args and (has_key or called(node) == "Counter"):
        yield f.becomes(node.args[0], f"sorted({f.text(node.args[0])})")


@rule(EditKind.FUNCTION, 3, ast.Call, ast.IfExp, ast.Subscript, ast.BoolOp, ast.Attribute)
def other_libraries(node: ast.expr, f: Function, scope: Scope) -> Edits:
    """What works on a number, a list or another library's array, and not on this."""
    match node:
        case ast.BoolOp(op, values) if scope.sort(values[0]) == "array":
            yield f.becomes(
                node, (" & " if isinstance(op, ast.And) else " | ").join(map(f.operand, values))
            )
        case ast.Attribute(owner, "T") if (scope.axes(owner) or 3) > 2:
            yield f.becomes(node, f"{f.operand(owner)}.swapaxes(-1, -2)", 2)
        case ast.IfExp(test, body, orelse) if scope.sort(test) == "array":
            mask = f.operand(test)
            yield f.becomes(node, f"{mask} * {f.operand(body)} + ~{mask} * {f.operand(orelse)}")
        case ast.Call(_, [one, other]) if called(node) in ("max", "min", "maximum", "minimum"):
            array, bound = (one, other) if scope.sort(one) == "array" else (other, one)
            end = "min" if called(node).startswith("max") else "max"
            yield f.becomes(node, f"{f.operand(array)}.clip({end}={f.text(bound)})")
        case ast.Call(ast.Attribute(ast.Name("math"), name), [inner]) if (
            scope.sort(inner) == "array"
        ):
            text = scope.spelt(f"{f.operand(inner)}.{name}()", f"np.{name}({f.text(inner)})")
            yield f.becomes(node, text)
        case ast.Call(ast.Attribute(ast.Name("torch")), [inner, *_]) if scope.sort(inner) in (
            "int",
            "float",
        ):
            yield f.becomes(inner, f"torch.tensor({f.text(inner)})", 2)
        case ast.Subscript(owner, ast.Constant(str(key)), ast.Load()) if (
            scope.path(node) not in scope.held
        ):
            yield f.becomes(node, f"{f.operand(owner)}.get({key!r}, 0)", 2)
        case ast.Subscript(owner, index) if f.text(index).endswith("::-1"):
            yield f.becomes(node, f"{f.operand(owner)}[{f.text(index)[:-2]}].flip(-1)")


@rule(EditKind.ARGUMENT, 3, ast.Call)
def classes_as_functions(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """`nn.ReLU(x)` for `nn.ReLU()(x)`."""
    if called(node)[:1].isupper() and node.args and scope.sort(node.args[0]) == "array":
        yield insertion(f.end(node.func), "()")


@rule(EditKind.ARGUMENT, 5, ast.Call)
def usual_arguments(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """Padding on all four sides, and angles in radians."""
    if called(node) == "pad" and node.args[1:]:
        yield f.becomes(node.args[1], f"{f.operand(node.args[1])} * 2")
    angles = (
        [call.args[0] for call in _calls(f, "sin", "cos") if call.args]
        if called(node) == "cos"
        else []
    )
    if angles and any("deg" in name for name in scope.defined):
        made = (n for n in f.parents if isinstance(n, ast.Assign) and "deg" in f.text(n.value))
        for chosen in [[assignment.value] for assignment in made] or [angles]:
            yield together(*(f.becomes(a, f"{f.operand(a)} * {math.pi / 180}") for a in chosen))


@rule(EditKind.FUNCTION, 4.5, ast.Call)
def other_starts(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """A result that starts as a copy of an input, where it should start from zeros."""
    if called(node) in ("clone", "copy") and is_whole(node, f) and (inner := scope.subject(node)):
        yield f.becomes(node, f"0 * {f.operand(inner)}")


@rule(EditKind.TERM, 5, *VALUES)
def scale_and_shift(node: ast.expr, f: Function, scope: Scope) -> Edits:
    if is_whole(node, f) and scope.sort(node) == "array":
        for scale, shift in itertools.permutations(scope.unused(node, "array")[:3], 2):
            yield f.becomes(node, f"{scale} * {f.operand(node)} + {shift}")


@rule(EditKind.RETURN, 7, ast.Return)
def missing_results(node: ast.Return, f: Function, scope: Scope) -> Iterator[Edit]:
    """Such as the None that a backward pass owes to an argument without a gradient."""
    for rank, name in enumerate(["None", *scope.unused(node)[:4]]) if node.value else ():
        yield insertion(f.end(node), f", {name}", rank / 2)
