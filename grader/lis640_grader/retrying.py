"""Finds the setting that code is written for: its dtype, its device and its kind of array.

Only an exception, or code that names NumPy alone where tensors are given (or the reverse), leads to
another attempt. One setting serves every case, and no error's wording is read.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

from .sandbox import Limits, Stopped
from .sandbox.contract import too_slow
from .wire import Arrays, Attempt, Plan, Run, Setting

# Runs these cases, or all, within a CPU limit of its own.
Try = Callable[[Setting, tuple[int, ...] | None, Limits], Attempt]
# The share of a run's values that are right.
Merit = Callable[[Run], float]

MAX_TRIAL_CASES = 3
GPU_SLOWDOWN = 3  # the pretence slows every torch call, which is no fault of the code
_NOT_UNDERSTOOD = ("TypeError", "AttributeError")
_TAKE_ONLY_TENSORS = ("apply", "apply_and_differentiate", "run_network")


def unjudged(run: Run) -> float:
    return 1.0


def best_run(
    attempt: Try, plan: Plan, limits: Limits, merit: Merit = unjudged, swap_arrays: bool = True
) -> tuple[Run, Setting]:
    """The run in the plainest setting in which the code gets furthest, and that setting."""
    first = attempt(Setting(plan.float32), None, limits)
    search = _Search(attempt, plan, limits, merit, first)
    if not search.is_settled:
        for setting in _other_settings(plan, swap_arrays):
            search.consider(setting)
            if search.is_settled:
                break
    if search.stops and len(search.best.run.failures) == len(plan.calls):
        raise next(iter(search.stops.values()))  # it got past its exception, to an endless loop
    return search.best.run, search.setting


def _other_settings(plan: Plan, swap_arrays: bool) -> Iterator[Setting]:
    """The stub's arrays come first: `x.var(0)` is wrong for a tensor, and right for an array."""
    kinds: list[Arrays] = ["as in the stub"]
    if swap_arrays and _admits_either_kind(plan):
        kinds.append("swapped")
        if plan.driver and plan.driver.text:
            kinds.append("swapped past the driver")
    for arrays in kinds:
        for gpu in (False, True):
            for float32 in sorted({plan.float32, True}):
                if (setting := Setting(float32, gpu, arrays)) != Setting(plan.float32):
                    yield setting


def _admits_either_kind(plan: Plan) -> bool:
    if plan.driver and not plan.driver.text and plan.driver.built_in in _TAKE_ONLY_TENSORS:
        return False
    return {"torch", "numpy"}.isdisjoint(plan.banned)  # an array's methods need no import


class _Search:
    def __init__(self, attempt: Try, plan: Plan, limits: Limits, merit: Merit, first: Attempt):
        self._attempt, self._plan, self._limits, self._merit = attempt, plan, limits, merit
        self.best, self.setting = first, Setting(plan.float32)
        self.stops: dict[Setting, Stopped] = {}

    @property
    def is_settled(self) -> bool:
        if self.best.run.forbidden or self.best.run.failures:
            return bool(self.best.run.forbidden) or not self.best.progress
        is_swapped = self.setting.arrays != "as in the stub"
        return is_swapped or not self._is_foreign(self.best) or self._merit(self.best.run) == 1

    def consider(self, setting: Setting) -> None:
        if any(_extends(setting, stopped) for stopped in self.stops):
            return
        with suppress(Stopped):
            if self.best.run.failures:
                self._after_exception(setting)
            elif setting.arrays != "as in the stub" and _same_numbers(setting, self.setting):
                self._after_wrong_values(setting)

    def _after_exception(self, setting: Setting) -> None:
        """A few failing cases show cheaply whether all are worth running."""
        cases = self._trial_cases()
        found = self._run(setting, cases)
        if not found.run.forbidden:
            if not any(self._gets_further(found, setting, case) for case in cases):
                return
            if len(cases) < len(self._plan.calls):
                found = self._run(setting, None)
        if found.run.forbidden or (
            len(found.run.failures) <= len(self.best.run.failures)
            and self._merit(found.run) >= self._merit(self.best.run)
        ):
            self.best, self.setting = found, setting

    def _after_wrong_values(self, setting: Setting) -> None:
        found = self._run(setting, None)
        if not found.run.forbidden and self._merit(found.run) > self._merit(self.best.run):
            self.best, self.setting = found, setting

    def _trial_cases(self) -> tuple[int, ...]:
        """The smallest case for each place at which the code raises."""
        calls, smallest = self._plan.calls, dict[tuple[int, ...], int]()
        for case in sorted(self.best.progress, key=lambda case: len(calls[case].args)):
            smallest.setdefault(self.best.progress[case], case)
        return tuple(smallest.values())[:MAX_TRIAL_CASES]

    def _gets_further(self, found: Attempt, setting: Setting, case: int) -> bool:
        new, old = found.run.failures.get(case), self.best.run.failures[case]
        if new is None:
            return True
        # Torch code with one slip gets further on arrays, to an error that makes no sense to it.
        if setting.arrays != self.setting.arrays and not self._is_foreign(found):
            return False
        here, before = found.progress.get(case, ()), self.best.progress[case]
        if here != before:
            return here > before
        # One call may have two faults, of which the setting has cured the first.
        if setting.arrays != self.setting.arrays:
            return old.kind in _NOT_UNDERSTOOD and new.kind not in _NOT_UNDERSTOOD
        return (new.kind, new.text) != (old.kind, old.text) and _extends(setting, self.setting)

    def _is_foreign(self, attempt: Attempt) -> bool:
        return attempt.written_for not in (None, self._plan.arrays)

    def _run(self, setting: Setting, cases: tuple[int, ...] | None) -> Attempt:
        given = self._limits
        limits = Limits(given.cpu_seconds * GPU_SLOWDOWN, given.memory_mb) if setting.gpu else given
        try:
            return self._attempt(setting, cases, limits)
        except Stopped as stopped:
            self.stops[setting] = too_slow(given) if stopped.cause == "timeout" else stopped
            raise


def _extends(setting: Setting, base: Setting) -> bool:
    keeps_arrays = base.arrays in ("as in the stub", setting.arrays)
    return keeps_arrays and setting.float32 >= base.float32 and setting.gpu >= base.gpu


def _same_numbers(one: Setting, other: Setting) -> bool:
    return (one.float32, one.gpu) == (other.float32, other.gpu)
