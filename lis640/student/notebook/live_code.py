"""A student's code as the live objects of a notebook, run in their own process."""

import ast
import functools
import linecache
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from msgspec.structs import replace

from lis640.student.notebook.kernel_copy import KernelCopy
from lis640_grader.edits.function import Function, functions_in
from lis640_grader.reading import Definition
from lis640_grader.reading.loader import is_version_of
from lis640_grader.reading.syntax import is_stub
from lis640_grader.retrying import Merit, best_run, unjudged
from lis640_grader.sandbox import Limits
from lis640_grader.wire import Attempt, Plan, Run, Setting, Trial, Tried
from lis640_grader.worker.bans import forbids_import
from lis640_grader.worker.own_code import is_library, names_in, own_functions
from lis640_grader.worker.running import Runner
from lis640_grader.worker.surroundings import random_state_kept
from lis640_grader.worker.timer import cpu_limit
from lis640_grader.worker.trials import tried

_BIG = ("builtins", "torch", "numpy")  # whose classes have many methods, and none of the student's


class LiveStudent:
    def __init__(self, names: Mapping[str, Any]) -> None:
        self._names = names
        self._files: dict[str, str] = {}  # by the place that feedback names
        self._copies: dict[str, KernelCopy] = {}

    def find(self, name: str) -> Definition | None:
        if not callable(found := self._object(name)):
            return None
        source, node = _source(found)
        reached = dict(_reached(found, set()))
        reaches = frozenset(name for (_, name), value in reached.items() if own_functions(value))
        line, stub = (node.lineno, is_stub(node)) if node else (0, False)
        return Definition(name, line, source, stub, None, reaches - {name.partition(".")[0]})

    def line(self, place: str, number: int) -> str | None:
        return linecache.getline(self._files[place], number) if place in self._files else None

    def functions(self, names: Sequence[str]) -> list[Function]:
        objects = [*map(self._object, names)]
        found: dict[tuple[str, int], Function] = {}
        for file, place in self._places(objects).items():
            text = "".join(linecache.getlines(file))
            for node in _definitions(text):  # classes come before their methods
                for function in functions_in(node, file, place, text):
                    found.setdefault((file, function.first), function)
        codes = (function.__code__ for function in _functions(objects))
        spots = dict.fromkeys((code.co_filename, code.co_firstlineno) for code in codes)
        return [found[spot] for spot in spots if spot in found]

    def run(self, plan: Plan, limits: Limits, merit: Merit = unjudged) -> tuple[Run, Setting]:
        objects = [*map(self._object, plan.needs)]
        for module in plan.preload:
            import_module(module)
        runner = Runner(plan)

        def attempt(setting: Setting, cases: tuple[int, ...] | None, limits: Limits) -> Attempt:
            with random_state_kept(), cpu_limit(limits), ExitStack() as undo:
                load = functools.partial(_with_bans_in_force, objects, plan.banned, undo)
                return runner.attempt(load, setting, cases)

        run, setting = best_run(attempt, plan, limits, merit)
        return _placed(run, self._places(objects)), setting

    def tried(self, plan: Plan, trial: Trial, limits: Limits) -> Tried:
        if plan.id not in self._copies:
            objects = [*map(self._object, plan.needs)]
            self._copies[plan.id] = KernelCopy(_Editor(plan, objects, self._places(objects)).tried)
        found: Tried = self._copies[plan.id].ask(limits, trial)
        return found

    def close(self) -> None:
        for copy in self._copies.values():
            copy.close()

    def _object(self, name: str) -> Any:
        first, *rest = name.split(".")
        if name in self._names:
            return self._names[name]
        return functools.reduce(lambda o, n: getattr(o, n, None), rest, self._names.get(first))

    def _places(self, objects: list[Any]) -> dict[str, str]:
        """Words for each cell or file, in place of the kernel's name for it."""
        places: dict[str, str] = {}
        for function in _functions(objects):
            file = function.__code__.co_filename
            is_cell = function.__globals__.get("__file__") != file
            owner = function.__qualname__.partition(".")[0]
            places.setdefault(file, f"the cell of {owner}" if is_cell else Path(file).name)
        self._files |= {place: file for file, place in places.items()}
        return places


class _Editor:
    """Puts edited code into live functions, which only a copy of the kernel may do."""

    def __init__(self, plan: Plan, objects: list[Any], places: Mapping[str, str]) -> None:
        self._runner, self._objects, self._places = Runner(plan), objects, places
        self._own = {function: function.__code__ for function in _functions(objects)}

    def tried(self, trial: Trial) -> Tried:
        with ExitStack() as undo:
            found = tried(self._runner, functools.partial(self._load, undo), trial)
        return replace(found, runs=tuple(_placed(run, self._places) for run in found.runs))

    def _load(self, undo: ExitStack, edited: Sequence[CodeType]) -> list[Any]:
        for function, old in self._own.items():
            function.__code__ = next((new for new in edited if is_version_of(old, new)), old)
        return _with_bans_in_force(self._objects, self._runner.plan.banned, undo)


def _functions(objects: list[Any]) -> list[FunctionType]:
    """The student's functions that these may run, also by way of closures, modules and objects."""
    found: dict[FunctionType, None] = {}
    pending = list(objects)
    for value in pending:
        for function in (f for f in _behind(value) if f not in found):
            found[function] = None
            names = list(names_in(function.__code__))
            used = [function.__globals__[name] for name in names if name in function.__globals__]
            modules = (vars(module) for module in used if isinstance(module, ModuleType))
            own = (space for space in modules if not is_library(space.get("__file__") or "<frozen"))
            pending += [*used, *(space[name] for space in own for name in names if name in space)]
            with suppress(ValueError):  # an empty cell
                pending += [cell.cell_contents for cell in function.__closure__ or ()]
    return list(found)


def _behind(value: Any) -> list[FunctionType]:
    owner = value if isinstance(value, type) else type(value)
    getters = [member.fget for member in vars(owner).values() if isinstance(member, property)]
    parts = [value] if owner.__module__.startswith(_BIG) else [value, owner, *getters]
    return [function for part in parts for function in own_functions(part)]


def _placed(run: Run, places: Mapping[str, str]) -> Run:
    failures = {
        index: replace(found, frames=tuple((places.get(f, f), n) for f, n in found.frames))
        for index, found in run.failures.items()
    }
    return replace(run, failures=failures)


def _reached(
    found: Any, seen: set[tuple[int, str]]
) -> Iterator[tuple[tuple[FunctionType, str], Any]]:
    """Each global that the code uses, however indirectly: (its user, its name), and its value."""
    for function in own_functions(found):
        scope = function.__globals__
        for name in names_in(function.__code__):
            if name in scope and (id(scope), name) not in seen:
                seen.add((id(scope), name))
                yield (function, name), scope[name]
                yield from _reached(scope[name], seen)


def _with_bans_in_force(objects: list[Any], banned: tuple[str, ...], undo: ExitStack) -> list[Any]:
    """Grading runs `from numpy import tanh` after the ban is set. Here it ran long before."""
    undo.close()
    for (function, name), value in [each for found in objects for each in _reached(found, set())]:
        if (guarded := _guarded(value, banned)) is not value:
            undo.callback(function.__globals__.__setitem__, name, value)
            function.__globals__[name] = guarded
    return objects


def _guarded(value: Any, banned: tuple[str, ...]) -> Any:
    if isinstance(value, ModuleType):
        is_installed = is_library(vars(value).get("__file__") or "")  # unlike their own linear.py
        is_banned = is_installed and forbids_import(banned, value.__name__)
        return _Unimported(value.__name__) if is_banned else value
    if not callable(value) or own_functions(value):
        return value
    home = getattr(value, "__module__", None)
    if home and forbids_import(banned, home):
        return _Unimported(home)
    # A ufunc may not say where it is from, and `math.tanh` is not NumPy's.
    for module in filter(None, map(sys.modules.get, [home or "numpy", "scipy.special"])):
        tripwire = vars(module).get(getattr(value, "__name__", ""))
        if getattr(tripwire, "__wrapped__", None) is value:
            return tripwire
    return value


class _Unimported:
    """Something of a banned package. Its use imports that, as in grading, and so trips the ban."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return import_module(self._module)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return import_module(self._module)


def _source(found: Any) -> tuple[str, ast.stmt | None]:
    """The definition that made this object, if its text is still there and is all of it."""
    codes = [function.__code__ for function in own_functions(found)]
    if isinstance(found, type):
        own = {f.__code__ for member in vars(found).values() for f in own_functions(member)}
        codes = [code for code in codes if code in own]
    if len({code.co_filename for code in codes}) != 1:
        return "", None
    lines = linecache.getlines(codes[0].co_filename)
    for node in _definitions("".join(lines)):
        first = min(part.lineno for part in [node, *node.decorator_list])
        span = range(first, (node.end_lineno or first) + 1)
        if node.name == getattr(found, "__name__", "") and all(
            code.co_firstlineno in span for code in codes
        ):
            return "".join(lines[first - 1 : node.end_lineno]).rstrip(), node
    return "", None


@functools.lru_cache(maxsize=64)
def _definitions(text: str) -> list[ast.FunctionDef | ast.ClassDef]:
    with suppress(SyntaxError):
        nodes = ast.walk(ast.parse(text))
        return [node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return []
