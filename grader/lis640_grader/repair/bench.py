"""Runs versions of an answer and judges them, within a budget that no clock decides."""

import marshal
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..edits.function import Function
from ..judge.credit import is_finite
from ..judge.standard import Check, Standard
from ..wire import Observation, Plan, Run, Setting, Trial, Tried, run_of

# A try is charged for the work in it, in units of about a microsecond.
BUDGET = 2_000_000
PER_TRY, PER_CASE, PER_NODE, PER_LINE, PER_LAYER = 90, 40, 1.6, 9, 350
ELEMENTS_PER_UNIT, PARAMETERS_PER_UNIT = 60, 8000

Version = tuple[Function, ...]  # the functions that differ from the student's own


@dataclass(frozen=True)
class Answer:
    """A wrong answer as it was run, and the way to run it again."""

    standard: Standard
    plan: Plan
    setting: Setting
    functions: Sequence[Function]
    tried: Callable[[Trial], Tried]


@dataclass(frozen=True)
class State:
    """A version, and how it does on all cases."""

    standard: Standard
    version: Version
    run: Run
    checks: list[Check]

    @cached_property
    def wrong(self) -> frozenset[tuple[int, str]]:
        """Each wrong value's case and name."""
        return frozenset((check.case, check.name) for check in self.checks if not check.right)

    @cached_property
    def failing(self) -> list[int]:
        """The smallest first, but edges and overflows last: they may be a fault of their own."""
        cases = self.standard.key.cases
        overflows = {check.case for check in self.checks if not is_finite(check)}
        return sorted(
            {case for case, _ in self.wrong},
            key=lambda case: (cases[case].edge, case in overflows, cases[case].size, case),
        )

    @cached_property
    def passing(self) -> list[int]:
        cases = self.standard.key.cases
        return sorted({*range(len(cases))} - {*self.failing}, key=lambda n: (cases[n].size, n))

    @cached_property
    def progress(self) -> tuple[int, int]:
        """How many values are right, and how many cases give values of the right shapes."""
        shapes = zip(self.run.layouts, self.standard.key.accepted[0].layouts, strict=True)
        return -len(self.wrong), sum(own == right for own, right in shapes)

    @cached_property
    def _numbers(self) -> list[bytes]:
        return [run_of([values]).numbers for values in self.run.values()]

    def wrong_in(self, case: int) -> set[str]:
        return {name for other, name in self.wrong if other == case}

    def differs_from(self, run: Run, case: int) -> bool:
        """Whether a run of this one case gives other values, or raises otherwise but no sooner."""
        if not (failure := run.failures.get(case)):
            return run.numbers != self._numbers[case] or run.layouts[case] != self.run.layouts[case]
        own = self.run.failures.get(case)
        if not own or not own.frames or not failure.frames:
            return False
        here, there = ([line for _, line in each.frames] for each in (failure, own))
        depth = min(len(here), len(there))
        return here[-depth:] > there[-depth:] or (
            here[-1] == there[-1] and failure.text != own.text and failure.kind == own.kind
        )

    def mends(self, before: "State") -> frozenset[str]:
        """The outputs that are no longer wrong, or only on edges, as they were not before."""

        def names(state: State, edges: bool) -> set[str]:
            key = self.standard.key
            found = {name for case, name in state.wrong if edges or not key.cases[case].edge}
            return {c.name for c in before.checks} if found and key.is_one_result else found

        ordinary = names(before, False) - names(self, False)
        return frozenset(ordinary | names(before, True) - names(self, True))


class Bench:
    def __init__(self, answer: Answer) -> None:
        self.answer, self.standard = answer, answer.standard
        self.spent = 0.0
        self.price, self._max_lines = 0.0, 0  # of running one case

    def observe(self, version: Version, cases: Sequence[int]) -> tuple[Observation, ...]:
        """The first of these cases also sets the price of a try."""
        trial = Trial(self.answer.setting, tuple(cases), (_packed(version),), observe=True)
        observations = self.answer.tried(trial).observations
        seen, lines = observations[0], sum(observations[0].lines.values())
        self.price = (
            PER_CASE
            + PER_LINE * max(lines, 0)
            + seen.elements / ELEMENTS_PER_UNIT
            + sum(PER_LAYER + max(use.parameters, 0) / PARAMETERS_PER_UNIT for use in seen.layers)
        )
        if any("while " in function.source for function in self.answer.functions):
            self._max_lines = 2000 + 20 * min(lines, 10**6)
        self.spent += 3 * len(cases) * self.price
        return observations

    def runs(self, versions: Sequence[bytes], cases: Sequence[int]) -> Sequence[Run]:
        self.spent += len(versions) * (PER_TRY + len(cases) * self.price)
        most = self._max_lines * (1 if len(cases) == 1 else 10 * len(cases))
        trial = Trial(self.answer.setting, tuple(sorted(cases)), tuple(versions), most)
        return self.answer.tried(trial).runs if versions else ()

    def pack(self, version: Version, nodes: int) -> bytes | None:
        """None for a version that does not compile."""
        self.spent += PER_NODE * nodes
        try:
            return _packed(version)
        except (SyntaxError, ValueError, RecursionError, MemoryError, StopIteration):
            return None

    def wrong_in(self, run: Run, case: int) -> set[str]:
        key = self.standard.key
        if run.forbidden or not run.layouts[case]:
            return {*key.cases[case].outputs}
        return self.standard.wrong_in(run, case)

    def state(self, version: Version) -> State | None:
        """None if it runs something banned."""
        (run,) = self.runs([_packed(version)], range(len(self.standard.key.cases)))
        if run.forbidden:
            return None
        run = self.standard.comparable(run)
        checks = [] if self.standard.accepts(run) else self.standard.checks(run)
        return State(self.standard, version, run, checks)


def _packed(version: Version) -> bytes:
    with warnings.catch_warnings(action="ignore"):
        return marshal.dumps(tuple(function.compiled for function in version))
