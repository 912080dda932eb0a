"""Decides which of the statements that bind a name a given reader sees."""

import ast
import builtins
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from types import CodeType

from . import shapes
from .modules import Library, Module, Step, imports_reference
from .statements import Def, Import

MAX_ALIASES = 50


class Rank(IntEnum):
    """How good a statement's claim is to define a function. The best wins, then the last."""

    DATA = 0
    STUB = 1
    BROKEN = 2
    POSSIBLE = 3
    REAL = 4


@dataclass(frozen=True)
class Binding:
    binders: tuple[Step, ...] = ()  # tried in turn, until one gives the name a value
    amenders: tuple[Step, ...] = ()  # all run


class Bindings:
    def __init__(self, library: Library) -> None:
        self.library = library
        self._binders: dict[tuple[Module, str], list[Step]] = {}
        self._claims: dict[tuple[Step, str], tuple[Rank, Step]] = {}
        self._depth = 0

    def definitions(self, module: Module, name: str) -> list[Step]:
        """The statements that define a function or class of this name, best first."""
        steps = [step for step in self._all(module, name) if self.rank(step, name)]
        if len(steps) > 1:
            steps.sort(key=lambda s: (self.rank(s, name), not _hidden(s), s.position), reverse=True)
        return steps

    def rank(self, step: Step, name: str) -> Rank:
        return self.claim(step, name)[0]

    def claim(self, step: Step, name: str) -> tuple[Rank, Step]:
        """The step's rank, and the definition behind it if it is an alias or an import."""
        if (step, name) not in self._claims:
            self._claims[step, name] = Rank.DATA, step  # what a cycle comes to
            if self._depth < MAX_ALIASES:
                self._depth += 1
                self._claims[step, name] = self._judge(step, name)
                self._depth -= 1
        return self._claims[step, name]

    def exported(self, module: Module, name: str) -> Binding:
        """What the name means to another module, or to the grader."""
        if found := self.definitions(module, name):
            return self._binding(found, name, found[0], found[0].position)
        return self._binding(self._visible(module, name)[::-1], name, None, len(module.steps))

    def seen_later(self, reader: Step, name: str) -> Binding:
        """What the name means inside a function that `reader` defines."""
        module = reader.module
        steps = self._visible(module, name)
        if not steps:
            return self._set_by_call(module, name)
        end = reader.position + 1 if module.is_notebook else len(module.steps)
        order = _nearest(steps, end)
        if len(steps) > 1:
            order = self._unshadowed(order, reader, name)
        return self._binding(order, name, reader, reader.position)

    def seen_now(self, reader: Step, name: str) -> Binding:
        """What the name means while `reader` itself runs."""
        steps = [step for step in self._visible(reader.module, name) if step is not reader]
        order = _nearest(steps, reader.position)
        if len(order) > 1 and self.rank(order[0], name) in (Rank.STUB, Rank.BROKEN):
            order = [step for step in self.definitions(reader.module, name) if step is not reader]
        binding = self._binding(order, name, reader, reader.position)
        if name in reader.statement.amends:
            return Binding(binding.binders)  # the earlier changes have been made by now
        if order and isinstance(order[0].node, ast.ClassDef):
            return binding
        earlier = (step for step in binding.amenders if step.position < reader.position)
        return Binding(binding.binders, tuple(earlier))

    def _all(self, module: Module, name: str) -> list[Step]:
        """Every statement that binds the name, star imports included."""
        steps = module.binders.get(name, [])
        if "*" not in module.binders or not name.isidentifier():
            return steps
        if (module, name) not in self._binders:
            self._binders[module, name] = steps  # what a cycle of imports comes to
            self._depth += 1
            stars = [self._star(star, name) for star in module.binders["*"]]
            self._depth -= 1
            merged = [*steps, *filter(None, stars)]
            self._binders[module, name] = sorted(merged, key=lambda step: step.position)
        return self._binders[module, name]

    def _star(self, star: Step, name: str) -> Step | None:
        """What `from ... import *` amounts to for one name."""
        node, own = star.node, star.module.binders.get(name, [])
        assert isinstance(node, ast.ImportFrom)
        if source := self.library.source_of(star):
            theirs = self._all(source, name) if self._depth < MAX_ALIASES else []
            if all(map(_hidden, theirs)) or (
                own and (name[0] == "_" or all(map(_is_star, theirs)))
            ):
                return None
        elif not imports_reference(node):
            return None if any(isinstance(step.node, Def) for step in own) else star
        elif hasattr(builtins, name) or not all(shapes.is_stub(step.node) for step in own):
            return None
        alias = ast.copy_location(ast.alias(name), node)
        single = ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node)
        return replace(star, statement=replace(star.statement, node=single, binds=(name,)))

    def _visible(self, module: Module, name: str) -> list[Step]:
        """A script's `__main__` block counts only for names that nothing else binds."""
        steps = self._all(module, name)
        shown = [step for step in steps if not _hidden(step)]
        return shown if not all(map(_is_star, shown)) else steps

    def _unshadowed(self, order: list[Step], reader: Step, name: str) -> list[Step]:
        """Looks past old definitions, and past experiments that reuse a function's name."""
        nearest = order[0]
        if isinstance(nearest.node, Import) and not self.rank(nearest, name):
            return order
        found = self.definitions(reader.module, name)
        if found and self.rank(found[0], name) != Rank.POSSIBLE and not nearest.statement.fault:
            is_function = self.rank(nearest, name) not in (Rank.DATA, Rank.POSSIBLE)
            if is_function or shapes.calls(reader.node, name):
                return found
        imports = [step for step in order if isinstance(step.node, Import) and not _is_star(step)]
        if imports and reader.module.is_notebook and not self.rank(nearest, name):
            if shapes.takes_attribute(reader.node, name) or shapes.calls(reader.node, name):
                return imports
        if nearest.statement.fault:
            return found if self.rank(found[0], name) == Rank.REAL else _parsed_first(order)
        return order

    def _set_by_call(self, module: Module, name: str) -> Binding:
        """`setup()`, where `setup` sets the name under `global` and nothing else does."""
        if hasattr(builtins, name):
            return Binding()
        for call, steps in module.binders.items():
            setters = module.binders.get(call[:-2], ()) if call.endswith("()") else ()
            if any(name in setter.statement.compiled.writes for setter in setters):
                return Binding(amenders=(steps[0],))
        return Binding()

    def _binding(self, order: Iterable[Step], name: str, reader: Step | None, at: int) -> Binding:
        binders: list[Step] = []
        for step in order:
            binders.append(step)
            if not step.statement.optional:
                break
        return Binding(tuple(binders), self._amenders(binders, name, reader, at) if binders else ())

    def _amenders(
        self, binders: list[Step], name: str, reader: Step | None, at: int
    ) -> tuple[Step, ...]:
        """The changes made in place to the bound object, without later experiments."""
        module, start = binders[0].module, min(step.position for step in binders)
        steps = module.amenders.get(name, []) + self._registrations(binders[0], name)
        if not steps:
            return ()
        latest = max(step.position for step in binders)
        rebound = (s for s in module.binders.get(name, ()) if s.position > latest)
        is_module = isinstance(binders[0].node, Import)
        end = (
            len(module.steps)
            if is_module
            else next((s.position for s in rebound), len(module.steps))
        )
        known = {word for step in binders for word in step.statement.compiled.words}
        wanted = reader.statement.compiled.words if reader else frozenset()
        kept = []
        for step in sorted(steps, key=lambda step: step.position):
            key = step.statement.key
            if isinstance(step.node, Import):
                needed = is_module
            elif not start < step.position < end or _hidden(step):
                needed = False
            elif _adds_method(step, binders[0]) or (key in wanted and key not in known):
                needed = True
            elif self._calls_own_code(step):
                needed = key in wanted and (step.position < at or not module.is_notebook)
            else:
                needed = step.position < at or step.cell is binders[0].cell and latest > at
                needed |= not module.is_notebook
            if needed:
                kept.append(step)
                known |= step.statement.compiled.words
        return tuple(kept)

    def _registrations(self, binder: Step, name: str) -> list[Step]:
        """For `TABLE = {}`: the functions whose decorator puts them into it."""
        match binder.node:
            case ast.Assign(value=ast.Dict(keys=[]) | ast.List(elts=[])):
                binders = binder.module.binders
                return [
                    step
                    for step in binder.module.steps
                    if getattr(step.node, "decorator_list", None)
                    and any(
                        name in decorator.statement.compiled.later
                        for used in step.statement.compiled.now
                        for decorator in binders.get(used, ())
                    )
                ]
        return []

    def _calls_own_code(self, step: Step) -> bool:
        """`results["a"] = train()` records an experiment."""
        own = (name for name in step.statement.compiled.now if self.definitions(step.module, name))
        return any(shapes.calls(step.node, name) for name in own)

    def _judge(self, step: Step, name: str) -> tuple[Rank, Step]:
        node = step.node
        if step.statement.fault:
            return Rank.BROKEN, step
        if isinstance(node, Def):
            if not isinstance(step.statement.compiled.code, CodeType):
                return Rank.BROKEN, step
            patched = any(
                _adds_method(patch, step) and patch.position > step.position
                for patch in step.module.amenders.get(name, ())
            )
            return Rank.STUB if shapes.is_stub(node) and not patched else Rank.REAL, step
        possible = Rank.POSSIBLE if step.module.is_notebook else Rank.REAL
        if isinstance(node, ast.ImportFrom):
            if source := self.library.source_of(step):
                found = self.definitions(source, node.names[0].name)
                return self.claim(found[0], node.names[0].name) if found else (Rank.DATA, step)
            return possible if imports_reference(node) else Rank.DATA, step
        if not isinstance(node, ast.Assign):
            return Rank.DATA, step
        if isinstance(node.value, ast.Name):
            found = list(self.seen_now(step, node.value.id).binders)
            if found and not (
                isinstance(found[0].node, Import) and not self.rank(found[0], node.value.id)
            ):
                return self.claim(found[0], node.value.id)
        if shapes.makes_function(node.value) or self._built_by_factory(step, node.value, name):
            return Rank.REAL, step
        return possible if shapes.is_reference(node.value) else Rank.DATA, step

    def _built_by_factory(self, step: Step, value: ast.expr, name: str) -> bool:
        if not isinstance(value, ast.Call):
            return False
        call = value.func if isinstance(value.func, ast.Call) else value
        maker = shapes.last_name(call.func) or ""
        if maker in ("lru_cache", "cache", "no_grad", "wraps", "lambdify"):
            return True
        makers = self.definitions(step.module, maker) if maker != name else []
        return bool(makers) and shapes.is_factory(self.claim(makers[0], maker)[1].node)


def _nearest(steps: list[Step], end: int) -> list[Step]:
    """Those before `end`, latest first, then those after it, for cells run out of order."""
    after = [step for step in steps if step.position >= end]
    return [step for step in steps if step.position < end][::-1] + after


def _parsed_first(order: list[Step]) -> list[Step]:
    return sorted(order, key=lambda step: step.statement.fault is not None)


def _hidden(step: Step) -> bool:
    return step.statement.main_only and not step.module.is_notebook


def _is_star(step: Step) -> bool:
    return step.statement.binds == ("*",)


def _adds_method(step: Step, owner: Step) -> bool:
    """`Net.forward = forward`, or a decorator that registers a function."""
    match step.node:
        case ast.Assign(value=value) | ast.Expr(value=ast.Call(args=[_, _, value])):
            is_class = isinstance(owner.node, ast.ClassDef | ast.ImportFrom)
            return is_class and (shapes.is_reference(value) or shapes.makes_function(value))
    return isinstance(step.node, Def)
