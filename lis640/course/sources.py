"""Source text for notebooks: what a stub needs above it, and a solution that stands alone."""

import ast
import functools
import importlib.util
import inspect
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lis640.course.exercises import Course

if TYPE_CHECKING:
    from lis640_grader.authoring.declaration import Exercise


@dataclass(frozen=True)
class _Statement:
    text: str
    node: ast.stmt


def with_prerequisites(course: Course, names: Sequence[str]) -> list[str]:
    """Each exercise after those that it is run with, or that its stub says it is built on."""
    from lis640_grader.authoring.calling import Calling
    from lis640_grader.authoring.declaration import name_of

    ordered: dict[str, None] = {}

    def add(name: str, waiting: tuple[str, ...]) -> None:
        exercise, stub = course.declarations[name], course.listings[name].stub
        own = _statements(exercise.reference.__module__).get(name.partition(".")[0], [])
        built_on = sorted(used for each in own for used in names_in(each.node) if used in stub)
        for other in [*map(name_of, Calling(exercise).others), *built_on]:
            if other in course.listings and other not in waiting:
                add(other, (*waiting, other))
        ordered.setdefault(name)

    for name in names:
        add(name, (name,))
    return list(ordered)


def stub_preamble(course: Course, names: Sequence[str]) -> Iterator[str]:
    """The library imports and constants that the stubs' signatures mention."""
    for name in names:
        exercise, owner = course.declarations[name], name.partition(".")[0]
        mentioned = names_in(ast.parse(course.listings[name].stub)) - {owner, *names}
        yield from _plain(course, exercise, mentioned, set())


def _plain(course: Course, exercise: "Exercise", names: set[str], seen: set[str]) -> Iterator[str]:
    module = exercise.reference.__module__
    for name in sorted(names - seen):
        for statement in _statements(module).get(name, ()):
            parts = ast.walk(statement.node)
            is_code = any(isinstance(p, ast.FunctionDef | ast.ClassDef | ast.Lambda) for p in parts)
            if is_code or _own_module(course, module, statement.node):
                raise exercise.fault(
                    f"its stub needs {name}, which students would not have. Use only "
                    "libraries, constants and other exercises in its signature."
                )
            yield from _plain(course, exercise, names_in(statement.node), seen | {name})
            yield statement.text


class Solutions:
    """Gives each reference with whatever it uses that no earlier one has brought along."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._seen: set[tuple[str, str]] = set()

    def code(self, exercise: str) -> str:
        place = self._course.declarations[exercise].reference.__module__, exercise.partition(".")[0]
        self._seen.discard(place)
        statements = list(dict.fromkeys(self._needed(*place)))
        imports = [text for text in statements if text.startswith(("import ", "from "))]
        rest = [text for text in statements if text not in imports]
        return "\n\n\n".join(filter(None, ["\n".join(imports), *rest]))

    def _needed(self, module: str, name: str) -> Iterator[str]:
        if (module, name) in self._seen:
            return
        self._seen.add((module, name))
        for statement in _statements(module).get(name, ()):
            if own := _own_module(self._course, module, statement.node):
                yield from self._imported(own, name, statement.node)
                continue
            for used in sorted(names_in(statement.node)):
                yield from self._needed(module, used)
            yield statement.text

    def _imported(self, module: str, name: str, node: ast.stmt) -> Iterator[str]:
        """Code that takes the place of an import from beside the reference."""
        if isinstance(node, ast.ImportFrom):
            yield from self._needed(module, node.names[0].name)
            if node.names[0].asname:
                yield f"{name} = {node.names[0].name}"
            return
        members = list(_statements(module))
        for member in members:
            yield from self._needed(module, member)
        yield "import types"
        yield f"{name} = types.SimpleNamespace({', '.join(f'{m}={m}' for m in members)})"


def names_in(node: ast.AST) -> set[str]:
    """The names that it reads."""
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def imports_in(module: ast.Module) -> dict[str, str]:
    """For each name that the module imports, a statement that imports just that."""
    found = (pair for node in module.body for pair in _single_imports(node))
    return {name: ast.unparse(node) for name, node in found}


@functools.cache
def _statements(module: str) -> dict[str, list[_Statement]]:
    """The top-level statements that bind each name."""
    text = inspect.getsource(sys.modules[module])
    lines, found = text.splitlines(), dict[str, list[_Statement]]()
    for node in ast.parse(text).body:
        for name, single in _single_imports(node):
            found.setdefault(name, []).append(_Statement(ast.unparse(single), single))
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        for name in _bound(node):
            source = "\n".join(lines[first - 1 : node.end_lineno])
            found.setdefault(name, []).append(_Statement(source, node))
    return found


def _single_imports(node: ast.stmt) -> Iterator[tuple[str, ast.stmt]]:
    if isinstance(node, ast.Import):
        yield from ((a.asname or a.name.partition(".")[0], ast.Import([a])) for a in node.names)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name, ast.ImportFrom(node.module, [alias], node.level)


def _bound(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return []
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _own_module(course: Course, importer: str, node: ast.stmt) -> str | None:
    """The module that this imports from, if it is the course's or the instructor's."""
    if isinstance(node, ast.Import):
        name = node.names[0].name
    elif isinstance(node, ast.ImportFrom):
        relative = "." * node.level + (node.module or "")
        name = importlib.util.resolve_name(relative, sys.modules[importer].__package__)
    else:
        return None
    file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    return name if name.startswith("lis640_solutions") or file in course.private_files else None
