"""Splits top-level code into small statements, each of which can be run on its own.

What binds no name and changes no named object (training, plots, downloads) is dropped here.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from .bytecode import Compiled, compile_statement
from .parsing import MAX_FAULTS, BrokenMethod, Fault, parse

Def = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom
FILLERS = {"append", "extend", "insert", "add", "update", "setdefault", "register"}
COMPILERS = {"torch.jit.script", "torch.compile", "jit", "njit", "numba.jit", "numba.njit"}
MAX_CACHED_TEXT = 20_000
MAX_NESTING = 50


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    binds: tuple[str, ...] = ()
    amends: tuple[str, ...] = ()  # objects that it changes in place
    key: str | None = None  # the attribute or item that it sets
    calls: str | None = None  # for `setup()`, which is wanted only if it sets a missing global
    within: tuple[ast.expr | ast.With, ...] = ()  # conditions and contexts, outermost first
    optional: bool = False  # may leave its names as they were
    main_only: bool = False
    fault: Fault | None = None

    @cached_property
    def compiled(self) -> Compiled:
        compiled = self._compile()
        for _ in range(MAX_FAULTS):
            if not (isinstance(compiled.code, Fault) and _isolate(self.node, compiled.code)):
                break
            compiled = self._compile()
        return compiled

    def _compile(self) -> Compiled:
        node = self.node
        for outer in reversed(self.within):
            if isinstance(outer, ast.With):
                node = ast.copy_location(ast.With(outer.items, [node]), outer)
            else:
                node = ast.copy_location(ast.If(outer, [node], []), outer)
        return compile_statement(node, self.fault)


def statements(text: str) -> tuple[Statement, ...]:
    """Most cells are the same across a class, so the result is cached by text."""
    return _cached(text) if len(text) < MAX_CACHED_TEXT else _statements(text)


def root_name(node: ast.expr) -> str | None:
    """`a` in `a.b[0].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _isolate(node: ast.stmt, fault: Fault) -> bool:
    """Confines to its method an error that only the compiler sees, such as a stray `break`."""
    body = node.body if isinstance(node, ast.ClassDef) else []
    for index, part in enumerate(body):
        first, last = part.lineno, part.end_lineno or part.lineno
        if type(part) is ast.FunctionDef and first <= fault.line <= last:
            body[index] = BrokenMethod.of(replace(fault, name=part.name, first=first, last=last))
            return True
    return False


def _statements(text: str) -> tuple[Statement, ...]:
    found: list[Statement] = []
    for item in parse(text):
        if isinstance(item, Fault):
            node = ast.Pass(lineno=item.first, end_lineno=item.last, col_offset=0, end_col_offset=0)
            found.append(Statement(node, (item.name,) if item.name else (), fault=item))
        else:
            try:
                found += list(_split([item]))
            except RecursionError:
                fault = Fault(item.lineno, "the code is nested too deeply", None, False, 0, 0)
                found.append(Statement(item, fault=fault))
    return tuple(found)


_cached = lru_cache(maxsize=512)(_statements)


def _split(body: Iterable[ast.stmt]) -> Iterator[Statement]:
    for node in body:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                node.decorator_list = [d for d in node.decorator_list if not _only_speeds_up(d)]
                yield Statement(node, (node.name,), _decorated(node), node.name)
            case ast.Import() | ast.ImportFrom():
                yield from _imports(node)
            case ast.Assign():
                yield from _assignments(node)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                yield from _assignments(ast.copy_location(ast.Assign([target], value), node))
            case ast.AugAssign():
                yield _assignment(node, [node.target])
            case ast.Expr(value=ast.Call() as call):
                yield from _call(node, call)
            case ast.If():
                yield from _branches(node)
            case ast.Try():
                yield from _attempt(node)
            case ast.With():
                for inner in _split(node.body):
                    plain = isinstance(inner.node, Def | Import)
                    yield inner if plain else replace(inner, within=(node, *inner.within))
            case ast.For() if all(map(_is_light, ast.walk(node))):
                inside = list(_split(node.body))
                amends = tuple({name: None for inner in inside for name in inner.amends})
                yield Statement(node, tuple(_bound(inside)), amends, optional=True)


def _only_speeds_up(decorator: ast.expr) -> bool:
    """Compilers leave the meaning alone, and need source files or tools that the worker lacks."""
    return ast.unparse(getattr(decorator, "func", decorator)) in COMPILERS


def _decorated(node: Def) -> tuple[str, ...]:
    """`Net` in `@add_to_class(Net)`, and `f` in `@f.register`."""
    names = []
    for decorator in node.decorator_list:
        call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
        if isinstance(call.func, ast.Attribute) and call.func.attr in FILLERS:
            names.append(root_name(call.func))
        names += [argument.id for argument in call.args if isinstance(argument, ast.Name)]
    return tuple(filter(None, names))


def _imports(node: Import) -> Iterator[Statement]:
    """One statement per name, so that a missing package spoils no other."""
    for alias in node.names:
        name = alias.asname or alias.name.partition(".")[0]
        if isinstance(node, ast.ImportFrom):
            single = ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node)
            if node.module != "__future__":
                yield Statement(single, (name,), optional=name == "*")
        else:
            amends = (name,) if "." in alias.name and not alias.asname else ()
            plain = ast.copy_location(ast.Import([alias]), node)
            yield Statement(plain, (name,), amends, optional=bool(amends))


def _assignments(node: ast.Assign) -> Iterator[Statement]:
    """`a, b = 1, load()` is two statements, unless one side mentions the other."""
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            used = {name.id for name in ast.walk(node.value) if isinstance(name, ast.Name)}
            if (
                len(targets) == len(values)
                and all(isinstance(name, ast.Name) and name.id not in used for name in targets)
                and not any(isinstance(value, ast.Starred) for value in values)
            ):
                for target, value in zip(targets, values, strict=True):
                    yield _assignment(
                        ast.copy_location(ast.Assign([target], value), node), [target]
                    )
                return
    yield _assignment(node, node.targets)


def _assignment(node: ast.stmt, targets: list[ast.expr]) -> Statement:
    binds, amends, key, pending = [], [], None, list(targets)
    while pending:
        match target := pending.pop():
            case ast.Name():
                binds.append(target.id)
            case ast.Tuple() | ast.List():
                pending += target.elts
            case ast.Starred():
                pending.append(target.value)
            case _:
                amends.append(root_name(target))
                key = target.attr if isinstance(target, ast.Attribute) else _text(target)
    return Statement(node, tuple(binds), tuple(filter(None, amends)), key)


def _text(node: ast.expr) -> str | None:
    node = node.slice if isinstance(node, ast.Subscript) else node
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _call(node: ast.stmt, call: ast.Call) -> Iterator[Statement]:
    match call:
        case ast.Call(func=ast.Name(id="setattr"), args=[ast.Name(id=name), key, _]):
            yield Statement(node, amends=(name,), key=_text(key))
        case ast.Call(func=ast.Attribute(attr=method)) if method in FILLERS or method[-1] == "_":
            if owner := root_name(call.func):
                yield Statement(node, amends=(owner,))
        case ast.Call(func=ast.Name(id=name), args=[], keywords=[]):
            yield Statement(node, calls=name)


def _is_light(node: ast.AST) -> bool:
    """A loop that fills a table calls only builtins, math and `append`; training calls more."""
    match node:
        case ast.Call(func=ast.Name(id=name)):
            return hasattr(builtins, name)
        case ast.Call(func=ast.Attribute(attr=method) as function):
            return method in FILLERS or method == "items" or root_name(function) == "math"
    return not isinstance(node, ast.Call | ast.While)


def _branches(node: ast.If) -> Iterator[Statement]:
    if isinstance(node.test, ast.Constant):
        yield from _split(node.body if node.test.value else node.orelse)
    elif _tests_main(node.test):
        yield from (replace(inner, main_only=True) for inner in _split(node.body))
        yield from _split(node.orelse)
    else:
        flag = f"<if {node.lineno}>"
        yield Statement(_set(flag, node.test, node), (flag,))
        yield from (_guarded(inner, flag, True) for inner in _split(node.body))
        yield from (_guarded(inner, flag, False) for inner in _split(node.orelse))


def _tests_main(test: ast.expr) -> bool:
    match test:
        case ast.BoolOp(op=ast.And()):
            return any(map(_tests_main, test.values))
        case ast.Compare(ops=[ast.Eq() | ast.In()], comparators=[right]):
            return "__name__" in (root_name(test.left), root_name(right))
    return False


def _attempt(node: ast.Try) -> Iterator[Statement]:
    """The handlers come first, as defaults, and the body overrides them if its imports work."""
    body = list(_split(node.body + node.orelse))
    rescue = list(_split(inner for handler in node.handlers[::-1] for inner in handler.body))
    flag = f"<try {node.lineno}>"
    probes = [inner for inner in node.body if _is_probe(inner)]
    worked, failed = (_set(flag, ast.Constant(value), node) for value in (True, False))
    handler = ast.copy_location(ast.ExceptHandler(None, None, [failed]), node)
    handler.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)
    yield Statement(ast.copy_location(ast.Try([*probes, worked], [handler], [], []), node), (flag,))
    contested = _bound(body).keys() & _bound(rescue).keys()
    for inner in rescue:
        default = contested.intersection(inner.binds)
        yield replace(inner, optional=True) if default else _guarded(inner, flag, False)
    for inner in body:
        depends = contested.intersection(inner.binds) and not isinstance(inner.node, Def)
        yield _guarded(inner, flag, True) if depends else replace(inner, optional=True)
    yield from _split(node.finalbody)


def _is_probe(node: ast.stmt) -> bool:
    if isinstance(node, Import):
        return node.names[0].name != "*"
    return isinstance(node, ast.Expr) and root_name(node.value) is not None


def _bound(found: Iterable[Statement]) -> dict[str, None]:
    return {name: None for statement in found for name in statement.binds}


def _set(flag: str, value: ast.expr, at: ast.stmt) -> ast.stmt:
    target = ast.copy_location(ast.Name(flag, ast.Store()), at)
    if not hasattr(value, "lineno"):
        ast.copy_location(value, at)
    return ast.copy_location(ast.Assign([target], value), at)


def _guarded(inner: Statement, flag: str, wanted: bool) -> Statement:
    if len(inner.within) > MAX_NESTING:
        raise RecursionError
    name = ast.copy_location(ast.Name(flag, ast.Load()), inner.node)
    test = name if wanted else ast.copy_location(ast.UnaryOp(ast.Not(), name), inner.node)
    return replace(inner, within=(test, *inner.within), optional=True)
