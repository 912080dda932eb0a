"""Reads from a declaration how its code is called: driver, parameters, bans, kind of array."""

import ast
import builtins
import dis
import inspect
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import Any, Literal

import torch

from ..wire import Call, Plan, StoredFunction, pack
from ..worker import drivers
from ..worker.banned_names import AUTOGRAD, problem_with
from .cases import Case
from .declaration import Code, Exercise, name_of


@dataclass(frozen=True)
class Calling:
    exercise: Exercise

    @property
    def is_function_class(self) -> bool:
        reference = self.exercise.reference
        return isinstance(reference, type) and issubclass(reference, torch.autograd.Function)

    @property
    def takes_upstream(self) -> bool:
        exercise = self.exercise
        return bool(exercise.backward_of or (self.is_function_class and exercise.gradient_of))

    @cached_property
    def signature(self) -> inspect.Signature:
        """What a case's arguments are."""
        exercise = self.exercise
        if exercise.driver:
            return _without(exercise.driver, 1 + len(exercise.uses))
        if self.is_function_class:
            return _without(exercise.reference.forward, 1)  # type: ignore[attr-defined]
        return _without(exercise.backward_of or exercise.reference, 0)

    @cached_property
    def takes_cache(self) -> bool:
        _, *rest = [*inspect.signature(self.exercise.reference).parameters, None]
        return bool(self.exercise.backward_of) and not {*rest[:-1]} <= {*self.signature.parameters}

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """What the driver's arguments are."""
        own = tuple(self.signature.parameters)
        if not self.exercise.backward_of:
            return ("grad_out", *own) if self.takes_upstream else own
        backward = tuple(inspect.signature(self.exercise.reference).parameters)
        return (backward[0], *own) if self.takes_cache else backward

    @property
    def others(self) -> list[Code]:
        """The references that the driver needs beside the one under test."""
        forward = self.exercise.backward_of
        return [forward] if forward and self.takes_cache else list(self.exercise.uses)

    @cached_property
    def banned(self) -> tuple[str, ...]:
        for problem in filter(None, map(problem_with, self.exercise.banned)):
            raise self.exercise.fault(problem)
        autograd = [AUTOGRAD] if self.exercise.gradient_of else []
        return tuple(dict.fromkeys([*self.exercise.banned, *autograd]))

    @property
    def arrays(self) -> Literal["torch", "numpy"]:
        module = vars(inspect.getmodule(self.exercise.reference) or builtins)
        homes = (getattr(v, "__module__", getattr(v, "__name__", "")) for v in module.values())
        uses_torch = any(str(home).partition(".")[0] == "torch" for home in homes)
        return self.exercise.arrays or ("torch" if uses_torch else "numpy")

    @property
    def description(self) -> str:
        """What feedback says was called, with {} for the arguments."""
        name = self.exercise.name
        if self.exercise.driver:
            return f"{name}, given {{}}"
        if self.is_function_class:
            return f"{name}.apply and its backward pass, given {{}}"
        if self.takes_cache:
            return f"{name} on the cache of {name_of(self.others[0])}, given {{}}"
        if steps := self.exercise.steps:
            return f"{name}({{}}), once for each item of {steps.each}"
        return f"{name}({{}})"

    @property
    def driver(self) -> StoredFunction | None:
        exercise = self.exercise
        if exercise.driver:
            return self.source_of(exercise.driver, "torch", "np")
        if steps := exercise.steps:
            (each,), carry = self.positions(steps.each), self.positions(steps.carry)
            count = self.positions(steps.count)[0] if steps.count else None
            return built_in(drivers.steps, each=each, carry=carry, count=count)
        if self.is_function_class and exercise.gradient_of:
            wrt = self.positions(exercise.gradient_of)
            return built_in(drivers.apply_and_differentiate, wrt=wrt)
        if self.is_function_class:
            return built_in(drivers.apply)
        return built_in(drivers.through_cache) if self.takes_cache else None

    def plan(self, arguments: Sequence[tuple[Any, ...]], forms: Sequence[Any]) -> Plan:
        return Plan(
            needs=tuple(map(name_of, [self.exercise.reference, *self.others])),
            calls=tuple(Call(pack(a), form) for a, form in zip(arguments, forms, strict=True)),
            driver=self.driver,
            arrays=self.arrays,
            float32=self.exercise.float32,
            banned=self.banned,
            preload=tuple(self.exercise.preload),
            keywords=self.keywords,
        )

    @property
    def keywords(self) -> dict[str, tuple[int, tuple[str, ...]]]:
        """Arguments travel by position, so these say which to pass by name."""
        exercise, found = self.exercise, {}
        for code in (
            () if exercise.driver else filter(None, [exercise.reference, exercise.backward_of])
        ):
            parameters = inspect.getfullargspec(code)
            if parameters.kwonlyargs:
                found[name_of(code)] = len(parameters.args), tuple(parameters.kwonlyargs)
        return found

    def by_position(self, case: Case) -> tuple[Any, ...]:
        """A parameter that the case leaves out, before one that it names, gets its default."""
        bound = self.signature.bind(*case.args, **case.keywords)
        if not case.keywords:
            return case.args
        known = list(self.signature.parameters)
        if unknown := case.keywords.keys() - {*known}:
            raise TypeError(f"only a driver can pass {unknown.pop()}")
        bound.apply_defaults()
        return tuple(bound.arguments.values())[: max(map(known.index, case.keywords)) + 1]

    def with_upstream(self, upstream: Any, args: tuple[Any, ...]) -> tuple[Any, ...]:
        given = dict(zip(self.signature.parameters, args, strict=False))
        if self.takes_cache or self.is_function_class:
            return (upstream, *args)
        return (upstream, *(given[name] for name in self.parameters[1:] if name in given))

    def positions(self, names: str) -> list[int]:
        known = list(self.signature.parameters)
        wanted = names.replace(",", " ").split()
        for name in wanted:
            if name not in known:
                raise self.exercise.fault(f"'{name}' is no parameter. Use {', '.join(known)}.")
        return [known.index(name) for name in wanted]

    def source_of(self, function: Code, *given: str) -> StoredFunction:
        """A function's source, to store in a key. `given` are the globals that it may use."""
        if function in drivers.BUILT_IN.values():
            return built_in(function)
        outside = {*_globals_used(function.__code__), *function.__code__.co_freevars}
        if lacking := outside - {*given, *vars(builtins)}:
            raise self.exercise.fault(
                f"{function.__name__} travels as source text, so it cannot use "
                f"{', '.join(sorted(lacking))}. Import or define that inside it."
            )
        if function.__name__ == "<lambda>":
            raise self.exercise.fault("a driver or measure cannot be a lambda. Write it with def.")
        # Without comments, so that editing one changes no key.
        text = ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
        return StoredFunction(function.__name__, f"from __future__ import annotations\n{text}")


def built_in(function: Code, **settings: Any) -> StoredFunction:
    name = next(name for name, driver in drivers.BUILT_IN.items() if driver is function)
    return StoredFunction(name, settings=settings)


def _without(function: Code, leading: int) -> inspect.Signature:
    return inspect.Signature(list(inspect.signature(function).parameters.values())[leading:])


def _globals_used(code: CodeType) -> Iterator[str]:
    yield from (op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_used(constant)
