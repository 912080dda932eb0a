"""One version of an answer, and how it does on all cases."""

from dataclasses import dataclass
from functools import cached_property

from ..edits.function import Function
from ..judge.credit import is_finite
from ..judge.mistakes import Diagnosis
from ..judge.patterns import general_diagnoses
from ..judge.standard import Check, Standard
from ..wire import Run, run_of

Version = tuple[Function, ...]  # the functions that differ from the student's own


@dataclass(frozen=True)
class State:
    standard: Standard
    version: Version
    run: Run
    checks: list[Check]

    @cached_property
    def patterns(self) -> list[Diagnosis]:
        return general_diagnoses(self.standard, self.checks)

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
