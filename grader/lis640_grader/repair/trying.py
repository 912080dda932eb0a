"""Runs versions of an answer and judges them, within a budget that no clock decides."""

import marshal
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..edits.function import Function
from ..judge.standard import Standard
from ..sandbox import Stopped
from ..wire import Observation, Plan, Run, Setting, Trial, Tried, run_of
from .state import State, Version

# A try is charged for the work in it, in units of about a microsecond.
BUDGET = 1_000_000
PER_TRY, PER_CASE, PER_NODE, PER_LINE, PER_LAYER = 90, 40, 1.6, 9, 500
PER_MEASURED, PER_STOP = 0.1, BUDGET / 3
ELEMENTS_PER_UNIT, PARAMETERS_PER_UNIT = 200, 8000


@dataclass(frozen=True)
class Repairable:
    """A wrong answer as it was run, and the way to run it again."""

    standard: Standard
    plan: Plan
    setting: Setting
    functions: Sequence[Function]
    tried: Callable[[Trial], Tried]


class TrialRunner:
    def __init__(self, answer: Repairable) -> None:
        self.answer, self.standard = answer, answer.standard
        self.spent = 0.0
        self.price, self._max_lines = 0.0, 0  # of running one case

    def observe(self, version: Version, cases: Sequence[int]) -> tuple[Observation, ...]:
        """The first of these cases also sets the price of a try."""
        trial = Trial(
            self.answer.setting, tuple(cases), (_packed(version),), self._max_lines, observe=True
        )
        observations = self.answer.tried(trial).observations
        seen, lines = observations[0], sum(observations[0].lines.values())
        self.price = (
            PER_CASE
            + PER_LINE * max(lines, 0)
            + seen.elements / ELEMENTS_PER_UNIT
            + sum(PER_LAYER + max(use.parameters, 0) / PARAMETERS_PER_UNIT for use in seen.layers)
        )
        if not version and any("while" in function.source for function in self.answer.functions):
            self._max_lines = 2000 + 20 * min(lines, 10**6)
        return observations

    def runs(self, versions: Sequence[bytes], cases: Sequence[int]) -> Sequence[Run]:
        self.spent += len(versions) * (PER_TRY + len(cases) * self.price)
        most = self._max_lines * (1 if len(cases) == 1 else 10 * len(cases))
        trial = Trial(self.answer.setting, tuple(sorted(cases)), tuple(versions), most)
        try:
            runs = self.answer.tried(trial).runs
        except Stopped:  # an edit asked for too much time or memory
            self.spent += PER_STOP
            return [run_of([[] for _ in self.standard.key.cases])] * len(versions)
        endless = (
            run for run in runs if any(f.kind == "EndlessLoop" for f in run.failures.values())
        )
        self.spent += most * sum(1 for _ in endless)
        each = PER_MEASURED if self.standard.key.measure else 1 / ELEMENTS_PER_UNIT
        self.spent += each * sum(len(run.numbers) // 8 for run in runs)
        return runs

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
