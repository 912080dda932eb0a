"""Tells code that is written for NumPy from code that is written for torch."""

import builtins
import dis
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import torch

from ..wire import Library
from .own_code import is_library, names_in, own_functions

_PYTHON = {name for home in (builtins, math, list, dict, set, str) for name in dir(home)} - {"copy"}
_METHODS = {*dir(np.ndarray), *dir(torch.Tensor)}
_PLAIN = _METHODS | _PYTHON
_ONLY_NUMPY = {*dir(np.ndarray)} - {*dir(torch.Tensor), *dir(torch)} - _PYTHON
_ONLY_TORCH = {*dir(torch.Tensor)} - {*dir(np.ndarray), *dir(np)} - _PYTHON
_PACKAGES: dict[str, Library] = {"numpy": "numpy", "scipy": "numpy", "torch": "torch"}
# For imports inside a function, and for globals that the run did not reach.
_USUAL: dict[str, Library] = {**_PACKAGES, "np": "numpy", "F": "torch", "nn": "torch"}
_READS_A_GLOBAL = ("LOAD_GLOBAL", "LOAD_NAME", "IMPORT_NAME")


def may_be_foreign(objects: Iterable[Any], given: Library) -> bool:
    """A quick look, which spares `written_for` most torch code that raises nothing."""
    return given != "torch" or not all(map(_is_plain_torch, objects))


def _is_plain_torch(found: Any) -> bool:
    """A bare function that names torch, or that names only methods and builtins."""
    if type(found) is not FunctionType or found.__closure__ or vars(found):
        return False
    names = {*names_in(found.__code__)}
    if "torch" in names:
        return True
    if "numpy" in names or _fetched(found.__globals__, names):
        return False
    return names <= _PLAIN and all(type(d) in (int, float, bool) for d in found.__defaults__ or ())


def written_for(objects: Iterable[Any]) -> Library | None:
    """The one library that the code names, or else its helpers, or else whose methods it uses."""
    signs = _Signs()
    functions = [function for found in objects for function in own_functions(found)]
    helpers = signs.read(functions)
    if len(signs.libraries) != 1:
        while helpers:
            helpers = signs.read(helpers)
    if len(signs.libraries) == 1:
        return signs.libraries.pop()
    if signs.attributes.isdisjoint(_ONLY_NUMPY) == signs.attributes.isdisjoint(_ONLY_TORCH):
        return None
    return "torch" if signs.attributes.isdisjoint(_ONLY_NUMPY) else "numpy"


class _Signs:
    def __init__(self) -> None:
        self.libraries: set[Library] = set()
        self.attributes: set[str] = set()
        self._seen: set[FunctionType] = set()

    def read(self, functions: list[FunctionType]) -> list[FunctionType]:
        """Notes what these functions name, and returns the helpers among it."""
        helpers = []
        for function in {*functions} - self._seen:
            self._seen.add(function)
            for value in self._named_by(function):
                if library := _PACKAGES.get(_package(value)):
                    self.libraries.add(library)
                elif not isinstance(value, ModuleType | BuiltinFunctionType):
                    helpers += own_functions(value) or own_functions(type(value))
        return helpers

    def _named_by(self, function: FunctionType) -> Iterator[Any]:
        names = {*names_in(function.__code__)}
        known = _fetched(function.__globals__, names)
        usual = {name for name in names if name.partition(".")[0] in _USUAL}
        # `x.sqrt()` and `x.numpy()` name no global. Only the bytecode tells, which is slow.
        if unclear := (known.keys() | usual) & _METHODS:
            unclear -= {*_globals_in(function.__code__)}
        self.attributes |= names - known.keys() - usual | unclear
        self.libraries |= {_USUAL[n.partition(".")[0]] for n in usual - known.keys() - unclear}
        for name in known.keys() - unclear:
            yield known[name]
            if isinstance(known[name], ModuleType):
                yield from _used_from(known[name], names)
        yield from function.__defaults__ or ()
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # empty
                yield cell.cell_contents


def _fetched(scope: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """The loader keeps globals in `__builtins__` once used. To ask for others would run code."""
    homes = _supply(scope), scope
    found = {name: home[name] for home in homes for name in home.keys() & names}
    return {name: value for name, value in found.items() if value is not vars(builtins).get(name)}


def _supply(scope: dict[str, Any]) -> dict[str, Any]:
    supply = scope.get("__builtins__")
    return supply if isinstance(supply, dict) and supply is not vars(builtins) else {}


def _used_from(module: ModuleType, names: set[str]) -> list[Any]:
    """What a module of the student's own gave to the code, or used on its behalf."""
    scope = vars(module)
    if is_library(scope.get("__file__") or "<frozen"):
        return []
    return [*_fetched(scope, names).values(), *_supply(scope).values()]


def _globals_in(code: CodeType) -> Iterator[str]:
    yield from (i.argval for i in dis.get_instructions(code) if i.opname in _READS_A_GLOBAL)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_in(constant)


def _package(value: Any) -> str:
    """Where a module, function or class comes from. Data says nothing of the code that uses it."""
    if isinstance(value, ModuleType):
        return str(vars(value).get("__name__")).partition(".")[0]
    with suppress(Exception):  # Any global may come here, whatever its __getattr__ does.
        if callable(value):
            home = getattr(value, "__module__", None) or type(value).__module__
            return home.partition(".")[0]
    return ""
