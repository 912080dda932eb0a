"""Decides which of the statements that bind a name a given reader sees."""

import ast
import builtins
from dataclasses import dataclass

from . import syntax
from .amendments import amendments, setup_calls
from .claims import Claims, Rank, nearest
from .modules import Module, Step, imports_reference
from .statements import Def, Import


@dataclass(frozen=True)
class Binding:
    binders: tuple[Step, ...] = ()  # tried in turn, until one gives the name a value
    amenders: tuple[Step, ...] = ()  # all run


class Bindings:
    def __init__(self, claims: Claims) -> None:
        self.claims = claims

    def defined(self, module: Module, name: str) -> Binding:
        """The function or class of this name."""
        found = self.claims.definitions(module, name)
        return self._binding(found, name, found[0]) if found else Binding()

    def exported(self, module: Module, name: str) -> Binding:
        """What the name means to another module."""
        order = self._visible(module, name)[::-1]
        found = self.claims.definitions(module, name)
        if found and self.claims.rank(found[0], name) != Rank.POSSIBLE:
            order = found + order
        return self._binding(order, name, None)

    def seen_later(self, reader: Step, name: str) -> Binding:
        """What the name means inside a function that `reader` defines."""
        module = reader.module
        steps = self._visible(module, name)
        order = nearest(steps, reader.position + 1 if module.is_notebook else len(module.steps))
        if len(steps) > 1 or (steps and hasattr(builtins, name)):
            order = self._unshadowed(order, reader, name)
        binding = self._binding(order, name, reader)
        if not hasattr(builtins, name) and all(syntax.is_none(s.node) for s in binding.binders):
            return Binding(binding.binders, binding.amenders + setup_calls(module, name))
        return binding

    def seen_now(self, reader: Step, name: str) -> Binding:
        """What the name means while `reader` itself runs."""
        steps = [step for step in self._visible(reader.module, name) if step is not reader]
        order = nearest(steps, reader.position)
        if order and self.claims.rank(order[0], name) in (Rank.STUB, Rank.BROKEN):
            order = [s for s in self.claims.definitions(reader.module, name) if s is not reader]
        elif order and hasattr(builtins, name) and order[0].position > reader.position:
            order = []
        if name in reader.statement.amends:
            return Binding(_attempts(order))  # the earlier changes have been made by now
        binding = self._binding(order, name, reader)
        if order and isinstance(order[0].node, ast.ClassDef):
            return binding
        end = max((step.position for step in (reader, *binding.binders)), default=0)
        return Binding(binding.binders, tuple(s for s in binding.amenders if s.position <= end))

    def _visible(self, module: Module, name: str) -> list[Step]:
        """Broken constants and a script's `__main__` block count only if nothing else does."""
        steps = self.claims.binders(module, name)
        if len(steps) < 2:
            return steps
        shown = [
            step
            for step in steps
            if not step.is_hidden and (not step.statement.fault or self.claims.rank(step, name))
        ]
        return steps if all(step.is_star for step in shown) else shown

    def _unshadowed(self, order: list[Step], reader: Step, name: str) -> list[Step]:
        """Looks past old definitions, and past experiments that reuse a name."""
        first, rank = order[0], self.claims.rank(order[0], name)
        found = self.claims.definitions(reader.module, name)
        if rank > Rank.BROKEN and syntax.is_alias(first.node):
            return order  # a setting, such as `activation = relu`
        if rank or isinstance(first.node, Import):
            return found + order if rank else order
        is_called = syntax.calls(reader.node, name)
        functions = [step for step in found if self.claims.rank(step, name) != Rank.POSSIBLE]
        if is_called and functions:
            return functions + order
        if not reader.module.is_notebook:
            return order
        imports = [step for step in order if isinstance(step.node, Import) and not step.is_star]
        if imports and (is_called or syntax.takes_attribute(reader.node, name)):
            return imports
        return [] if is_called and hasattr(builtins, name) else order

    def _binding(self, order: list[Step], name: str, reader: Step | None) -> Binding:
        binders = _attempts(order)
        return Binding(binders, amendments(self.claims, binders, name, reader) if binders else ())


def _attempts(order: list[Step]) -> tuple[Step, ...]:
    """Up to the first that is sure to bind. After an import, which may be absent, its stand-ins."""
    for index, step in enumerate(order):
        if not step.statement.optional:
            rest = order[index + 1 :] if isinstance(step.node, Import) else []
            others = (s for s in rest if isinstance(s.node, Import | Def) and not s.is_star)
            stand_ins = [s for s in others if not syntax.is_stub(s.node)]
            return (*order[: index + 1], *([] if imports_reference(step.node) else stand_ins))
    return tuple(order)
