"""What a piece of syntax looks like: a stub, a function, a wrapper."""

import ast

from .statements import Def, root_name

PLAIN_BASES = {"object", "Module", "Function", "Dataset", "Optimizer"}
WRAPPERS = {"partial", "vectorize", "vmap", "staticmethod", "classmethod", "compile", "script"}
WRAPPERS |= {"cache", "lru_cache", "no_grad", "wraps", "lambdify"}


def is_stub(node: ast.AST) -> bool:
    match node:
        case ast.ClassDef():
            parts = [part for part in node.body if isinstance(part, Def)]
            if inherits(node) and all(part.name == "__init__" for part in parts):
                return bool(parts) and isinstance(parts[0].body[-1], ast.Raise)
            return all(map(is_stub, parts)) if parts else _is_blank(node.body)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return _is_blank(node.body)
    return False


def is_unfinished(node: ast.AST) -> bool:
    """A function that does some work, never returns, and raises NotImplementedError."""
    match node:
        case ast.FunctionDef(body=[*_, ast.Raise() as last]) if _is_blank([last]):
            return not any(isinstance(part, ast.Return) for part in ast.walk(node))
    return False


def inherits(node: ast.ClassDef) -> bool:
    """Whether a base class might supply the answer."""
    return any(last_name(base) not in PLAIN_BASES for base in node.bases)


def last_name(node: ast.expr) -> str | None:
    """`c` in `a.b.c`."""
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", None)


def is_alias(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and not isinstance(node.value, ast.Lambda)


def is_none(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and _is_nothing(node.value, set())


def is_table(node: ast.stmt) -> bool:
    """A dictionary of what may be functions."""
    match node:
        case ast.Assign(value=ast.Dict(values=[ast.Lambda() | ast.Attribute() | ast.Name(), *_])):
            return True
    return False


def makes_function(value: ast.expr) -> bool:
    if isinstance(value, ast.Call):
        return last_name(getattr(value.func, "func", value.func)) in WRAPPERS
    return isinstance(value, ast.Lambda)


def is_factory(node: ast.AST) -> bool:
    """A function that returns a function, or a class whose instances can be called."""
    if not isinstance(node, Def):
        return False
    inner = {part.name for part in ast.walk(node) if isinstance(part, Def) and part is not node}
    if isinstance(node, ast.ClassDef):
        return bool(inner & {"__call__", "forward"})
    results = [part.value for part in ast.walk(node) if isinstance(part, ast.Return) and part.value]
    values = [value for result in results for value in getattr(result, "elts", [result])]
    return any(makes_function(value) or root_name(value) in inner for value in values)


def calls(node: ast.AST, name: str) -> bool:
    return any(
        isinstance(p, ast.Call) and getattr(p.func, "id", "") == name for p in ast.walk(node)
    )


def takes_attribute(node: ast.AST, name: str) -> bool:
    return any(isinstance(p, ast.Attribute) and root_name(p) == name for p in ast.walk(node))


def outline(node: ast.AST) -> str:
    """Equal for two definitions that differ only in layout, comments and docstring."""
    parts = node.body[bool(ast.get_docstring(node)) :] if isinstance(node, Def) else [node]
    try:
        return "".join(map(ast.dump, parts))
    except (RecursionError, ValueError):
        return str(id(node))


def differ(one: ast.AST, other: ast.AST) -> bool:
    return outline(one) != outline(other)


def _is_blank(body: list[ast.stmt]) -> bool:
    """Only the scaffold that a handout has: nothing is computed before it returns or gives up."""
    blanks: set[str] = set()
    for node in body:
        match node:
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                pass
            case ast.Expr(
                value=ast.Call(func=ast.Attribute(attr="__init__"), args=[], keywords=[])
            ):
                pass
            case ast.Raise(exc=ast.Call(func=error) | (ast.Name() as error)):
                return last_name(error) in ("NotImplementedError", "NotImplemented")
            case ast.Return(value=value):
                return value is None or _is_nothing(value, blanks)
            case ast.Assign(targets=targets, value=value) if _is_nothing(value, blanks):
                names = (part for target in targets for part in getattr(target, "elts", [target]))
                blanks.update(name.id for name in names if isinstance(name, ast.Name))
            case ast.Assign(targets=[ast.Name(id="cache")], value=ast.Name() | ast.Tuple()) if (
                blanks
            ):
                blanks.add("cache")
            case _:
                return False
    return True


def _is_nothing(value: ast.expr, blanks: set[str]) -> bool:
    match value:
        case ast.Constant():
            return value.value is None or value.value is ...
        case ast.Name():
            return value.id in blanks or value.id == "NotImplemented"
        case ast.Tuple():
            return all(_is_nothing(part, blanks) for part in value.elts)
    return False
