"""Gathers the statements that some names reach into a program for `loader.load`."""

import ast
import marshal
from collections.abc import Sequence
from dataclasses import dataclass
from types import CodeType

from .bindings import Binding, Bindings
from .bytecode import relabel
from .loader import Link, Record
from .modules import Module, Step
from .statements import Def

BY_NAME = {"globals", "eval"}  # with these, a function may use any other


@dataclass(frozen=True)
class Linked:
    record: Record
    needs: tuple[Step, ...]
    opens: frozenset[str]  # the student's modules that it imports


@dataclass(frozen=True)
class Reach:
    steps: dict[Step, Linked]
    exports: dict[str, dict[str, Binding]]  # what is taken from each imported module


class Linker:
    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._library = bindings.claims.library
        self._linked: dict[Step, Linked] = {}
        self._numbers: dict[Step | Module, int] = {}

    def program(self, roots: Sequence[tuple[str, Binding]]) -> bytes:
        reach = self.reach([binding for _, binding in roots])
        records = {self._number(step): linked.record for step, linked in reach.steps.items()}
        modules = {
            key: (
                self._number(module) if (module := self._library.by_key.get(key)) else -1,
                {name: self._link(binding) for name, binding in exports.items()},
                self._library.children.get(key, {}),
            )
            for key, exports in reach.exports.items()
        }
        return marshal.dumps((records, modules, [(name, self._link(b)) for name, b in roots]))

    def reach(self, roots: Sequence[Binding]) -> Reach:
        reach = Reach({}, {})
        words: set[str] = set()
        pending = [step for binding in roots for step in binding.binders + binding.amenders]
        while pending:
            while pending:
                if (step := pending.pop()) not in reach.steps:
                    linked = reach.steps[step] = self._link_step(step)
                    pending += linked.needs
                    words |= step.statement.compiled.words
                    for key in linked.opens:
                        reach.exports.setdefault(key, {})
            pending = self._export(reach.exports, words)
        return reach

    def _export(self, exports: dict[str, dict[str, Binding]], words: set[str]) -> list[Step]:
        """Takes from the imported modules each name that the reached code mentions."""
        steps: list[Step] = []
        keys = list(exports)
        for key in keys:
            for name, child in self._library.children.get(key, {}).items():
                if name in words and child not in exports:
                    exports[child] = {}
                    keys.append(child)
            if module := self._library.by_key.get(key):
                names = words if "*" in module.binders else words & module.binders.keys()
                if "getattr" in words:
                    names = names | _functions(module)
                for name in sorted(names - exports[key].keys()):
                    binding = exports[key][name] = self._bindings.exported(module, name)
                    steps += binding.binders + binding.amenders
        return steps

    def _link_step(self, step: Step) -> Linked:
        if step not in self._linked:
            compiled = step.statement.compiled
            now = {name: self._bindings.seen_now(step, name) for name in compiled.now}
            names = compiled.later
            if not BY_NAME.isdisjoint(names):
                names |= _functions(step.module) | (compiled.words & step.module.binders.keys())
            later = {name: self._bindings.seen_later(step, name) for name in names}
            imports = self._imports(step)
            code = compiled.code
            record: Record = (
                relabel(code, step.cell.place)
                if isinstance(code, CodeType)
                else step.describe(code),
                self._number(step.module),
                {name: self._link(binding) for name, binding in now.items()},
                {name: self._link(binding) for name, binding in later.items()},
                imports,
                step.is_star,
            )
            bindings = [*now.values(), *later.values()]
            needs = tuple(s for binding in bindings for s in binding.binders + binding.amenders)
            opens = frozenset(key for keys in imports.values() for key in keys)
            self._linked[step] = Linked(record, needs, opens)
        return self._linked[step]

    def _imports(self, step: Step) -> dict[tuple[str, int], tuple[str, ...]]:
        found = {}
        for node in step.statement.compiled.imports:
            for alias in node.names:
                if isinstance(node, ast.ImportFrom):
                    name, level, member = node.module or "", node.level, alias.name
                else:
                    name, level, member = alias.name, 0, ""
                if keys := self._library.locate(step.module, name, level, member):
                    found[name, level] = keys
        return found

    def _link(self, binding: Binding) -> Link:
        return tuple(map(self._number, binding.binders)), tuple(map(self._number, binding.amenders))

    def _number(self, item: Step | Module) -> int:
        return self._numbers.setdefault(item, len(self._numbers))


def _functions(module: Module) -> set[str]:
    return {step.node.name for step in module.steps if isinstance(step.node, Def)}
