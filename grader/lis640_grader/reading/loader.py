"""Runs a program made by `Code.program`, in the confined worker, which has no files.

A statement runs when a name that it binds is first used, and never otherwise. So a missing
package or data set costs nothing until it is needed, and then raises its own error from its own
line. The student's modules are never put into `sys.modules`.
"""

import builtins
import inspect
import marshal
from collections import ChainMap
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from types import CodeType, ModuleType, SimpleNamespace, TracebackType
from typing import Any

Link = tuple[tuple[int, ...], tuple[int, ...]]  # statements that bind a name; that then change it
Links = dict[str, Link]
Imports = dict[tuple[str, int], tuple[str, ...]]
# Code or its syntax error, module, names read now and later, own imports, is a star import.
Record = tuple[CodeType | str, int, Links, Links, Imports, bool]
Failure = tuple[Exception, TracebackType | None]

UNBOUND = object()
IPYTHON = {"display": print}  # a builtin in notebooks
NO_LINK: Link = (), ()

_unpacked = lru_cache(maxsize=1)(marshal.loads)


def load(program: bytes, edited: Sequence[CodeType] = ()) -> list[object]:
    """The objects that the program was made for, in fresh namespaces, with `edited` functions."""
    records, modules, roots = _unpacked(program) if edited else marshal.loads(program)
    for new in edited:
        records = {number: (_with(new, code), *rest) for number, (code, *rest) in records.items()}
    run = _Run(records, modules)
    objects = []
    for dotted, link in roots:
        name, *attributes = dotted.split(".")
        value = run.value(name, link)
        if value is UNBOUND:
            raise NameError(f"name '{name}' is not defined")
        for attribute in attributes:
            value = getattr(value, attribute)
        objects.append(value)
    return objects


def is_version_of(old: CodeType, new: CodeType) -> bool:
    """Code with other free variables, as `super()` brings, would crash Python in its place."""
    here, there = ((c.co_filename, c.co_firstlineno, c.co_name, c.co_freevars) for c in (old, new))
    return here == there


def _with(new: CodeType, part: Any) -> Any:
    if not isinstance(part, CodeType) or part.co_filename != new.co_filename:
        return part
    if is_version_of(part, new):
        return new
    if part.co_flags & inspect.CO_OPTIMIZED:  # only modules and classes hold what is edited
        return part
    return part.replace(co_consts=tuple([_with(new, inner) for inner in part.co_consts]))


class _OnDemand(dict[str, Any]):
    """A scope that fetches a name when Python first looks for it."""

    def __init__(self, fetch: Callable[[str], object]) -> None:
        self._fetch = fetch

    def __missing__(self, name: str) -> object:
        value = self._fetch(name)
        if value is UNBOUND:
            raise KeyError(name)
        self[name] = value
        return value

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or self._fetch(str(name)) is not UNBOUND


class _Space:
    """The globals of some statements. Its `__builtins__` supplies what they lack."""

    def __init__(self, run: "_Run") -> None:
        self.run = run
        self.links: Links = {}
        self.imports: Imports = {}
        self.module = ModuleType("__main__")  # dataclasses need a name that is in sys.modules
        supply = _OnDemand(self._fetch)
        supply.update(__import__=self._import, __build_class__=builtins.__build_class__)
        vars(self.module).update(__builtins__=supply, __file__="submission.py")

    def _fetch(self, name: str) -> object:
        if name == "globals" and not self.links.get(name, NO_LINK)[0]:
            return lambda: ChainMap(vars(self.module), _OnDemand(self._own))
        value = self._own(name)
        return getattr(builtins, name, IPYTHON.get(name, UNBOUND)) if value is UNBOUND else value

    def _own(self, name: str) -> object:
        value = self.run.value(name, self.links.get(name, NO_LINK))
        return vars(self.module).get(name, value)  # it may just have been set under `global`

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> object:
        keys = self.imports.get((name, level))
        if keys is None and level:
            raise ModuleNotFoundError(f"No module named '{'.' * level}{name}'", name=name)
        if keys is None and name == "past.builtins" and fromlist == ("xrange",):
            return SimpleNamespace(xrange=range)  # in handouts that date from Python 2
        if keys is None:
            return builtins.__import__(name, globals, locals, fromlist, level)
        chain = [self.run.module(key) for key in keys]
        for member in fromlist or ():
            if not hasattr(chain[-1], member):
                raise ImportError(f"cannot import name '{member}' from '{name or '.'}'")
        if fromlist:
            return chain[-1]
        for parent, part, child in zip(chain, name.split(".")[1:], chain[1:], strict=False):
            setattr(parent, part, child)
        return chain[0]


class _Run:
    def __init__(
        self, records: dict[int, Record], modules: dict[str, tuple[int, Links, dict[str, str]]]
    ) -> None:
        self._records, self._modules = records, modules
        self._spaces: dict[int | str, _Space] = {}
        self._scopes: dict[int, dict[str, Any]] = {}
        self._failures: dict[int, Failure] = {}

    def value(self, name: str, link: Link) -> object:
        binders, amenders = link
        for number in amenders:
            self._execute(number)
        for number in binders:
            scope = self._execute(number)
            if name in scope:
                return scope[name]
        failed = [number for number in binders if number in self._failures]
        for number in failed:
            error, traceback = self._failures[number]
            if not self._records[number][5]:
                raise error.with_traceback(traceback)
        if failed and not hasattr(builtins, name):
            cause = self._failures[failed[0]][0]
            raise NameError(f"name '{name}' is not defined, and an `import *` failed: {cause}")
        return UNBOUND

    def module(self, key: str) -> ModuleType:
        number = self._modules[key][0]
        module = self._space(number if number >= 0 else key).module
        vars(module).setdefault("__getattr__", partial(self._attribute, key))
        return module

    def _attribute(self, key: str, name: str) -> object:
        _, exports, children = self._modules[key]
        value = self.value(name, exports[name]) if name in exports else UNBOUND
        if value is not UNBOUND:
            return value
        if children.get(name) in self._modules:
            return self.module(children[name])
        raise AttributeError(f"module '{key.replace('/', '.')}' has no attribute '{name}'")

    def _space(self, key: int | str) -> _Space:
        if key not in self._spaces:
            self._spaces[key] = _Space(self)
        return self._spaces[key]

    def _execute(self, number: int) -> dict[str, Any]:
        """Runs a statement once, and returns the names that it bound."""
        if number in self._scopes:
            return self._scopes[number]
        self._scopes[number] = {}  # what a cycle sees
        code, module, now, later, imports, _ = self._records[number]
        # A module's statements share their globals, unless they see different values of a name.
        space, links = self._space(module), now | later
        if any(space.links.get(name, link) != link for name, link in links.items()):
            space = _Space(self)
        space.links.update(links)
        space.imports.update(imports)
        scope = _OnDemand(lambda name: self.value(name, now.get(name, NO_LINK)))
        try:
            if isinstance(code, str):
                raise SyntaxError(code)
            exec(code, vars(space.module), scope)
            self._scopes[number] = dict(scope)
        except Exception as error:
            # Python would take a KeyError from a scope to mean that the name is not there.
            shown = LookupError(f"no key {error}") if isinstance(error, KeyError) else error
            self._failures[number] = shown, error.__traceback__
        return self._scopes[number]
