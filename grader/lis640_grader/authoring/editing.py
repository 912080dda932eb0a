"""Recompiles a reference with edits to its source, for mistakes and mutants."""

import ast
import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

Code = Callable[..., Any]


class EditError(Exception):
    pass


class Place(NamedTuple):
    """A top-level function or class."""

    module: str
    name: str


def place_of(code: Code) -> Place:
    return Place(code.__module__, code.__qualname__.partition(".")[0])


def source_at(place: Place) -> str:
    return _definitions(place.module)[place.name][0]


def edited(reference: Code, edits: Mapping[str, str]) -> Code:
    """Applies each edit wherever it fits in the nearest definition that holds its old text."""
    home = place_of(reference)
    own_first = sorted(reached(home), key=lambda place: place.module != home.module)
    sources = {place: source_at(place) for place in own_first}
    for old, new in edits.items():
        holder = next((place for place, source in sources.items() if old in source), None)
        if holder is None:
            raise EditError(f"the text {old!r} is not in {home.name}. Copy it exactly.")
        sources[holder] = sources[holder].replace(old, new)
    return rebuilt(reference, sources)


def rebuilt(reference: Code, sources: Mapping[Place, str]) -> Code:
    """The reference as it is with these definitions changed, in copies of its modules."""
    places = reached(place_of(reference))
    copies = {place.module: ModuleType(place.module) for place in places}
    stand_ins: dict[int, object] = {id(sys.modules[name]): copy for name, copy in copies.items()}

    def relink() -> None:
        for name, copy in copies.items():
            original = vars(sys.modules[name])
            vars(copy).update({key: stand_ins.get(id(v), v) for key, v in original.items()})

    relink()
    for place in reversed(places):
        namespace = vars(copies[place.module])
        exec(_compiled(sources.get(place) or source_at(place)), namespace)
        stand_ins[id(vars(sys.modules[place.module])[place.name])] = namespace[place.name]
        relink()
    path = reference.__qualname__.split(".")
    home: Any = copies[reference.__module__]
    found: Code = functools.reduce(getattr, path, home)
    return found


@functools.cache
def reached(start: Place) -> tuple[Place, ...]:
    """This definition, then those that it uses in its package or folder, nearest first."""
    places = [start]
    for place in places:
        used = used_by(_definitions(place.module)[place.name][1], place.module)
        places += [other for other in dict.fromkeys(used) if other not in places]
    return tuple(places)


def used_by(code: ast.AST, module: str) -> Iterator[Place]:
    """The definitions that it names, as `helper` or as `helpers.helper`."""
    names = vars(sys.modules[module])
    for node in ast.walk(code):
        match node:
            case ast.Name(name):
                value = names.get(name)
            case ast.Attribute(ast.Name(owner), name) if inspect.ismodule(names.get(owner)):
                value = vars(names[owner]).get(name)
            case _:
                continue
        if isinstance(value, type | FunctionType):
            place = place_of(value)
            if _are_siblings(module, place.module) and place.name in _definitions(place.module):
                yield place


def _are_siblings(one: str, other: str) -> bool:
    files = [getattr(sys.modules.get(name), "__file__", None) or "" for name in (one, other)]
    same_package = one.partition(".")[0] == other.partition(".")[0]
    same_folder = Path(files[0]).parent == Path(files[1]).parent
    return files[1].endswith(".py") and (same_package or same_folder)


@functools.cache
def _definitions(module: str) -> dict[str, tuple[str, ast.stmt]]:
    source = inspect.getsource(sys.modules[module])
    lines = source.split("\n")
    definitions: dict[str, tuple[str, ast.stmt]] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            first = min(part.lineno for part in [node, *node.decorator_list])
            definitions[node.name] = "\n".join([*lines[first - 1 : node.end_lineno], ""]), node
    return definitions


@functools.lru_cache(maxsize=1024)
def _compiled(source: str) -> CodeType:
    return compile(f"from __future__ import annotations\n{source}", "<edited reference>", "exec")
