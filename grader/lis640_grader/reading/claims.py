"""Which statements bind a name, and how good each one's claim is to define a function."""

import ast
import builtins
from dataclasses import replace
from enum import IntEnum
from types import CodeType

from . import syntax
from .modules import Library, Module, Step, imports_reference
from .parsing import broken_methods
from .statements import Def, Import, root_name

MAX_ALIASES = 50


class Rank(IntEnum):
    """How surely a statement defines a function. The best wins, and among equals the last."""

    DATA = 0
    STUB = 1
    BROKEN = 2  # does not parse, or gives up half way
    POSSIBLE = 3  # `f = module.thing`
    REAL = 4


class Claims:
    def __init__(self, library: Library) -> None:
        self.library = library
        self._binders: dict[tuple[Module, str], list[Step]] = {}
        self._claims: dict[tuple[Step, str], tuple[Rank, Step]] = {}
        self._depth = 0

    def binders(self, module: Module, name: str) -> list[Step]:
        """Every statement that binds the name, in order, star imports included."""
        steps = module.binders.get(name, [])
        if "*" not in module.binders or not name.isidentifier() or self._depth > MAX_ALIASES:
            return steps
        if (module, name) not in self._binders:
            self._binders[module, name] = steps  # what a cycle of imports comes to
            self._depth += 1
            stars = [self._star(star, name, steps) for star in module.binders["*"]]
            self._depth -= 1
            merged = [*steps, *filter(None, stars)]
            self._binders[module, name] = sorted(merged, key=lambda step: step.position)
        return self._binders[module, name]

    def definitions(self, module: Module, name: str) -> list[Step]:
        """The statements that define a function or class of this name, best first."""

        def strength(step: Step) -> tuple[int, bool, int]:
            # In a script a later alias replaces a function; in a notebook it is an experiment.
            best = Rank.REAL if module.is_notebook else Rank.POSSIBLE
            return min(self.rank(step, name), best), not step.is_hidden, step.position

        steps = [step for step in self.binders(module, name) if self.rank(step, name)]
        return sorted(steps, key=strength, reverse=True) if len(steps) > 1 else steps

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

    def adds_method(self, step: Step) -> bool:
        """`Net.forward = forward`, the same by `setattr`, or by a decorator."""
        match step.node:
            case ast.Assign(value=value) | ast.Expr(value=ast.Call(args=[_, _, value])):
                return bool(self._value(step, value)[0])
        return isinstance(step.node, Def)

    def _star(self, star: Step, name: str, own: list[Step]) -> Step | None:
        """What `from ... import *` amounts to for one name."""
        node = star.node
        assert isinstance(node, ast.ImportFrom)
        if source := self.library.source_of(star):
            theirs = [step for step in self.binders(source, name) if not step.is_hidden]
            listed = source.binders.get("__all__")
            public = name in listed[-1].statement.compiled.words if listed else name[0] != "_"
            certain = not all(step.is_star for step in theirs)
            if not theirs or not (public or certain and not own) or (own and not certain):
                return None
            if not certain:
                return replace(star, statement=replace(star.statement, node=_only(node, name)))
        elif not imports_reference(node):
            return None if any(isinstance(step.node, Def) for step in own) else star
        elif hasattr(builtins, name) or not all(syntax.is_stub(step.node) for step in own):
            return None
        optional = bool(star.statement.within)
        plain = replace(star.statement, node=_only(node, name), binds=(name,), optional=optional)
        return replace(star, statement=plain)

    def _judge(self, step: Step, name: str) -> tuple[Rank, Step]:
        node = step.node
        if fault := step.statement.fault:
            return Rank.BROKEN if fault.is_definition else Rank.DATA, step
        if isinstance(node, Def):
            return self._definition(step, name), step
        if isinstance(node, ast.Assign):
            return self._value(step, node.value)
        if isinstance(node, ast.ImportFrom) and (source := self.library.source_of(step)):
            theirs = node.names[0].name
            if found := self.definitions(source, theirs):
                return self.claim(found[0], theirs)
        elif imports_reference(node):
            return Rank.POSSIBLE, step
        return Rank.DATA, step

    def _definition(self, step: Step, name: str) -> Rank:
        if not isinstance(step.statement.compiled.code, CodeType) or broken_methods(step.node):
            return Rank.BROKEN
        patches = (s for s in step.module.amenders.get(name, ()) if s.position > step.position)
        is_stub = syntax.is_stub(step.node) and not any(map(self.adds_method, patches))
        if is_stub:
            return Rank.STUB
        return Rank.BROKEN if syntax.is_unfinished(step.node) else Rank.REAL

    def _value(self, step: Step, value: ast.expr) -> tuple[Rank, Step]:
        """Tells `f = other` and `f = partial(...)` from `f = f(x)` and `f = results["f"]`."""
        if syntax.makes_function(value) or self._calls_factory(step, value):
            return Rank.REAL, step
        if isinstance(value, ast.IfExp):
            either = self._value(step, value.body)[0] or self._value(step, value.orelse)[0]
            return Rank.POSSIBLE if either else Rank.DATA, step
        if isinstance(value, ast.Attribute) and value.attr in step.module.methods:
            return Rank.POSSIBLE, step
        root = root_name(value)
        source = self._source(step, root) if root else None
        if not root or source is None:
            return Rank.DATA, step
        if isinstance(value, ast.Name) and self.rank(source, root):
            return self.claim(self._source_definition(step, source, root), root)
        holds = isinstance(source.node, Import | ast.ClassDef) or syntax.is_table(source.node)
        return Rank.POSSIBLE if holds else Rank.DATA, step

    def _source(self, step: Step, name: str) -> Step | None:
        others = [other for other in self.binders(step.module, name) if other is not step]
        return next(iter(nearest(others, step.position)), None)

    def _source_definition(self, step: Step, source: Step, name: str) -> Step:
        """An alias of a stub follows the real definition, wherever that stands."""
        if self.rank(source, name) > Rank.BROKEN:
            return source
        return self.definitions(step.module, name)[0]

    def _calls_factory(self, step: Step, value: ast.expr) -> bool:
        maker = syntax.last_name(value.func) if isinstance(value, ast.Call) else None
        found = self.definitions(step.module, maker) if maker else []
        return bool(maker and found and syntax.is_factory(self.claim(found[0], maker)[1].node))


def nearest(steps: list[Step], end: int) -> list[Step]:
    """The steps before `end`, latest first, then those after it, for cells run out of order."""
    after = [step for step in steps if step.position >= end]
    return [step for step in steps if step.position < end][::-1] + after


def _only(star: ast.ImportFrom, name: str) -> ast.ImportFrom:
    alias = ast.copy_location(ast.alias(name), star)
    return ast.copy_location(ast.ImportFrom(star.module, [alias], star.level), star)
