"""Compiles a statement and reads the global names that it uses from the compiler's own result."""

import __future__

import ast
import inspect
import warnings
from dataclasses import dataclass
from opcode import opmap
from types import CodeType

from .parsing import Fault

# Annotations are never evaluated, so they may name things that are absent.
FLAGS = __future__.annotations.compiler_flag
COMPREHENSIONS = {"<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"}
LOAD_GLOBAL, LOAD_NAME = opmap["LOAD_GLOBAL"], opmap["LOAD_NAME"]
STORE_GLOBAL, IMPORT_NAME = opmap["STORE_GLOBAL"], opmap["IMPORT_NAME"]


@dataclass(frozen=True)
class Compiled:
    code: CodeType | Fault
    now: frozenset[str] = frozenset()  # read as the statement runs
    later: frozenset[str] = frozenset()  # read when a function that it defines is called
    writes: frozenset[str] = frozenset()  # set under `global`
    words: frozenset[str] = frozenset()  # every name, attribute and string in it
    imports: tuple[ast.Import | ast.ImportFrom, ...] = ()


def compile_statement(node: ast.stmt, fault: Fault | None) -> Compiled:
    if fault:
        return Compiled(fault)
    try:
        top = _compile(node)
    except SyntaxError as error:
        line = error.lineno or node.lineno
        return Compiled(Fault(line, error.msg, None, True, line, line))
    now, later, writes, words = set[str](), set[str](), set[str](), set[str]()
    importing = False
    pending = [(top, now)]
    while pending:
        code, reads = pending.pop()
        raw = code.co_code
        operations, arguments = raw[::2], raw[1::2]
        reads.update(_names(code, operations, arguments, LOAD_GLOBAL))
        reads.update(_names(code, operations, arguments, LOAD_NAME))
        writes.update(_names(code, operations, arguments, STORE_GLOBAL))
        importing |= IMPORT_NAME in operations
        words.update(code.co_names)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                pending.append((constant, later if _is_function(constant) else reads))
            elif isinstance(constant, str | tuple):
                items = constant if isinstance(constant, tuple) else (constant,)
                words.update(item for item in items if isinstance(item, str))
    nodes = ast.walk(node) if importing else ()
    imports = tuple(inner for inner in nodes if isinstance(inner, ast.Import | ast.ImportFrom))
    return Compiled(
        top, frozenset(now), frozenset(later), frozenset(writes), frozenset(words), imports
    )


def relabel(code: CodeType, place: str) -> CodeType:
    constants = tuple(relabel(c, place) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_filename=place, co_consts=constants)


def _compile(node: ast.stmt) -> CodeType:
    try:
        with warnings.catch_warnings(action="ignore"):
            code: CodeType = compile(ast.Module([node], []), "", "exec", FLAGS, True, optimize=0)
    except (RecursionError, MemoryError):
        raise SyntaxError("the code is nested too deeply") from None
    return code


def _is_function(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_OPTIMIZED) and code.co_name not in COMPREHENSIONS


def _names(code: CodeType, operations: bytes, arguments: bytes, wanted: int) -> list[str]:
    """The names that one kind of instruction refers to. `dis` would take ten times as long."""
    names, found, index = code.co_names, [], operations.find(wanted)
    if index >= 0 and len(names) > 127:  # arguments no longer fit a byte; too many is harmless
        return list(names)
    while index >= 0:
        found.append(names[arguments[index] >> (wanted == LOAD_GLOBAL)])
        index = operations.find(wanted, index + 1)
    return found
