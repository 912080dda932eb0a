"""Small automatic changes to a reference, each of which should cost marks."""

import ast
import copy
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ..authoring.declaration import Exercise
from ..authoring.editing import Code, Place, place_of, rebuilt, source_at, used_by

# `>` is never turned into `>=`: they differ only on kinks and ties, which no case may test.
_OPERATORS: dict[type[ast.AST], type[ast.AST]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Div,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.Lt: ast.Gt,
    ast.LtE: ast.GtE,
    ast.Gt: ast.Lt,
    ast.GtE: ast.LtE,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
_PAIRS = "sum:mean max:min amax:amin argmax:argmin maximum:minimum exp:log sin:cos var:std"
_CALLS = {a: b for pair in _PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}
# Where a result lives and how precise it is are not graded.
_UNGRADED = ("dtype", "device")


@dataclass(frozen=True)
class Mutant:
    reference: Code
    place: Place
    source: str
    before: str
    after: str

    def build(self) -> Code:
        return rebuilt(self.reference, {self.place: self.source})


def mutants_of(exercise: Exercise, others: Collection[str] = ()) -> Iterator[Mutant]:
    """Mutates the reference and its helpers, but not the `others`, which are audited apart."""
    home, method = place_of(exercise.reference), exercise.name.partition(".")[2]
    apart = {other.partition(".")[0] for other in others}
    places = [home]
    for place in places:
        source = source_at(place)
        tree: ast.AST = ast.parse(source).body[0]
        if method and place == home:
            tree = next(n for n in ast.walk(tree) if getattr(n, "name", None) == method)
        used = dict.fromkeys(used_by(tree, place.module))
        places += [other for other in used if other not in places and other.name not in apart]
        unjudged = _unjudged(tree, exercise) if place == home else set()
        for changed in dict.fromkeys(_mutations(tree, source, unjudged)):
            yield Mutant(exercise.reference, place, changed, *_changed_line(source, changed))


def _unjudged(function: ast.AST, exercise: Exercise) -> set[ast.AST]:
    """The code that goes only into results such as `_cache`."""
    found: set[ast.AST] = set()
    if exercise.steps or exercise.driver:  # these may feed such a result back in
        return found
    nodes = list(ast.walk(function))
    for node in nodes:
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple):
            for name, value in zip(exercise.returns.split(), node.value.elts, strict=False):
                found.update(ast.walk(value) if name.startswith("_") else ())
    reads = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    for node in reversed(nodes):
        match node:
            case ast.Assign([ast.Name(name)]) if all(n in found for n in reads if n.id == name):
                found.update(ast.walk(node))
    return found


def _mutations(tree: ast.AST, source: str, unjudged: set[ast.AST]) -> Iterator[str]:
    for function in (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)):
        defaults = [*function.args.defaults, *filter(None, function.args.kw_defaults)]
        for root in [*defaults, *function.body]:
            for node in (n for n in _graded_nodes(root) if n not in unjudged):
                for other in _alternatives(node, function):
                    yield _spliced(source, node, other)


def _graded_nodes(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    if isinstance(node, ast.keyword) and node.arg in _UNGRADED:
        return
    if isinstance(node, ast.Raise | ast.Assert | ast.arg | ast.JoinedStr | ast.FunctionDef):
        return
    if isinstance(node, ast.Attribute) and node.attr in _UNGRADED:
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield node
    for child in ast.iter_child_nodes(node):
        if child is not getattr(node, "annotation", None) and not _is_free_size(child, node):
            yield from _graded_nodes(child)


def _is_free_size(child: ast.AST, parent: ast.AST) -> bool:
    """The -1 of a reshape: to NumPy, any negative size means the same."""
    is_reshape = isinstance(parent, ast.Call) and getattr(parent.func, "attr", "") == "reshape"
    return is_reshape and ast.unparse(child) == "-1"


def _alternatives(node: ast.AST, function: ast.FunctionDef) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right)
            if type(op) in _OPERATORS:
                yield _with(node, op=_OPERATORS[type(op)]())
        case ast.AugAssign(target, op, value):
            yield ast.Assign([target], value, lineno=0)
            if type(op) in _OPERATORS:
                yield _with(node, op=_OPERATORS[type(op)]())
        case ast.Compare(_, [op], _) if type(op) in _OPERATORS:
            yield _with(node, ops=[_OPERATORS[type(op)]()])
        case ast.UnaryOp(_, operand) | ast.Attribute(operand, "T" | "mT"):
            yield operand
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(float(value)):
            yield ast.Constant(value / 2 if value >= 0.01 else 0.1)
        case ast.Attribute(_, name) if name in _CALLS:
            yield _with(node, attr=_CALLS[name])
        case ast.Call(ast.Attribute(owner, "abs" | "sqrt" | "exp" | "log" | "sign"), args):
            yield args[0] if args else owner
        case ast.Expr(ast.Call()):
            yield ast.Pass()
        case ast.Name(name, ast.Load()):
            yield from map(ast.Name, _neighbour(name, node.lineno, function))


def _neighbour(name: str, line: int, function: ast.FunctionDef) -> list[str]:
    """The variable that was defined next after this one: the likeliest to be confused with it."""
    stored = sorted(
        (n for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)),
        key=lambda n: (n.lineno, n.col_offset),
    )
    defined = [a.arg for a in function.args.args] + [n.id for n in stored if n.lineno < line]
    names = [n for n in dict.fromkeys(defined) if n not in ("self", "ctx", "_")]
    return [names[(names.index(name) + 1) % len(names)]] if name in names and names[1:] else []


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _spliced(source: str, node: ast.expr | ast.stmt, other: ast.AST) -> str:
    lines = source.encode().splitlines(keepends=True)  # columns count bytes
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    end = sum(map(len, lines[: (node.end_lineno or 0) - 1])) + (node.end_col_offset or 0)
    text = ast.unparse(other)
    if isinstance(other, ast.BinOp | ast.Compare | ast.IfExp) or text.startswith("-"):
        text = f"({text})"
    return (source.encode()[:start] + text.encode() + source.encode()[end:]).decode()


def _changed_line(source: str, changed: str) -> tuple[str, str]:
    pairs = zip(source.splitlines(), changed.splitlines(), strict=False)
    before, after = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
    return before.strip(), after.strip()
