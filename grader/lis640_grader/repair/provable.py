"""The faults that can be proved of an answer which no edit mends."""

import ast
from collections.abc import Iterable, Iterator

from ..edits.function import Function
from ..edits.statements import lack_of_effect
from .failing_case import FailingCase, is_searched
from .findings import FaultyLine
from .suspects import behind, has_run, own_lines, statements


def provable_faults(failing: FailingCase) -> tuple[FaultyLine, ...]:
    for proof in (_unknown_name, _run_without_effect, _wrong_layer, _only_line):
        if found := [fault for f in failing.functions for fault in proof(f, failing)]:
            return tuple(found)
    return ()


def without_effect(functions: Iterable[Function]) -> tuple[FaultyLine, ...]:
    return tuple(
        FaultyLine(function, (statement.lineno,), kind.value, kind)
        for function in filter(is_searched, functions)
        for statement in statements(function)
        if (kind := lack_of_effect(statement))
    )


def _run_without_effect(function: Function, failing: FailingCase) -> Iterator[FaultyLine]:
    lines = failing.evidence.failing.lines
    return (fault for fault in without_effect([function]) if (function.file, *fault.lines) in lines)


def _unknown_name(function: Function, failing: FailingCase) -> Iterator[FaultyLine]:
    if failing.failure and failing.failure.kind == "NameError":
        place, line = failing.failure.frames[-1] if failing.failure.frames else ("", 0)
        if place == function.place and any(line in own_lines(s) for s in statements(function)):
            yield FaultyLine(function, (line,), "it uses a name that has no value")


def _wrong_layer(function: Function, failing: FailingCase) -> Iterator[FaultyLine]:
    file, line = failing.layer.made or ("", 0)
    if file == function.file and function.first <= line <= (function.tree.end_lineno or 0):
        yield FaultyLine(function, (line,), "this layer is the first that is not as it should be")


def _only_line(function: Function, failing: FailingCase) -> Iterator[FaultyLine]:
    """The one statement that goes into a wrong output and into no right one."""
    evidence = failing.evidence
    if function.name != evidence.exercise or not evidence.right or len(failing.functions) > 1:
        return
    own = behind(function, evidence.wrong) - behind(function, evidence.right)
    ran = [s for s in own if has_run(s, function, evidence.failing) and _reads_variables(s)]
    returned = [s.value for s in statements(function) if isinstance(s, ast.Return)]
    items = [getattr(value, "elts", [])[at:][:1] for value in returned for at in evidence.wrong]
    if len(ran) == 1 and all(item and isinstance(item[0], ast.Name) for item in items):
        yield FaultyLine(function, (ran[0].lineno,), "no other line works out the wrong result")


def _reads_variables(statement: ast.stmt) -> bool:
    """Not a placeholder, such as `dx = None`."""
    nodes = ast.walk(statement)
    return any(isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) for node in nodes)
