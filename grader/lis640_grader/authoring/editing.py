"""Recompiles a reference with edits to its source, for mistakes and mutants."""

import ast
import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from types import CodeType
from typing import Any

Code = Callable[..., Any]


class EditError(Exception):
    pass


def edited(reference: Code, edits: Mapping[str, str]) -> Code:
    """Applies each edit wherever it fits in the nearest definition that holds its old text."""
    sources = dict(reached_sources(reference))
    for old, new in edits.items():
        holder = next((name for name, source in sources.items() if old in source), None)
        if holder is None:
            raise EditError(f"the text {old!r} is not in the reference. Copy it exactly.")
        sources[holder] = sources[holder].replace(old, new)
    return rebuilt(reference, sources.values())


def rebuilt(reference: Code, sources: Iterable[str]) -> Code:
    """The reference as these sources define it, in a copy of its module."""
    namespace = dict(vars(sys.modules[reference.__module__]))
    for source in reversed(list(sources)):
        exec(_compiled(source), namespace)
    first, *rest = reference.__qualname__.split(".")
    found: Code = functools.reduce(getattr, rest, namespace[first])
    return found


def reached_sources(reference: Code) -> dict[str, str]:
    """The source of the reference, then of what it uses in its own module, nearest first."""
    definitions = module_definitions(reference.__module__)
    reached = [reference.__qualname__.partition(".")[0]]
    for name in reached:
        reached += [used for used in definitions[name][1] if used not in reached]
    return {name: definitions[name][0] for name in reached}


@functools.cache
def module_definitions(module: str) -> dict[str, tuple[str, list[str]]]:
    """Each top-level function and class: its source, and the others that it names."""
    source = inspect.getsource(sys.modules[module])
    lines = source.splitlines(keepends=True)
    nodes = {
        node.name: node
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
    definitions = {}
    for name, node in nodes.items():
        first = min(part.lineno for part in [node, *node.decorator_list])
        named = dict.fromkeys(n.id for n in ast.walk(node) if isinstance(n, ast.Name))
        text = "".join(lines[first - 1 : node.end_lineno])
        definitions[name] = text, [used for used in named if used in nodes]
    return definitions


@functools.lru_cache(maxsize=1024)
def _compiled(source: str) -> CodeType:
    return compile(f"from __future__ import annotations\n{source}", "<edited reference>", "exec")
