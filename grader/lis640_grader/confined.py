"""Runs a submission's code in a confined worker, and believes nothing that it sends back."""

import functools
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Self, TypeVar

import msgspec

from .reading import Code
from .retrying import Merit, best_run, unjudged
from .sandbox import Lane, Limits, Stopped, Worker
from .wire import Attempt, Plan, Run, RunRequest, Setting, Trial, TrialRequest, Tried

Reply = TypeVar("Reply", Attempt, Tried)


class ConfinedStudent:
    """One worker serves the student, with a new one after it has been stopped or worn out."""

    def __init__(self, code: Code, lane: Lane) -> None:
        self._code, self._lane = code, lane
        self._worker: Worker | None = None
        self.find, self.line = functools.cache(code.find), code.line
        self.functions, self._program = code.functions, functools.cache(code.program)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._dismiss()

    def run(self, plan: Plan, limits: Limits, merit: Merit = unjudged) -> tuple[Run, Setting]:
        return best_run(functools.partial(self._attempt, plan), plan, limits, merit)

    def tried(self, plan: Plan, trial: Trial, limits: Limits) -> Tried:
        def is_sound(found: Tried) -> bool:
            counts = (0, len(trial.cases)) if trial.observe else (len(trial.versions), 0)
            fits = all(_fits(run, plan, trial.cases) for run in found.runs)
            return fits and (len(found.runs), len(found.observations)) == counts

        request = TrialRequest(plan.id, self._program(plan.needs), trial)
        return self._ask(request, limits, Tried, is_sound)

    def _attempt(
        self, plan: Plan, setting: Setting, cases: tuple[int, ...] | None, limits: Limits
    ) -> Attempt:
        def is_sound(found: Attempt) -> bool:
            return found.progress.keys() <= found.run.failures.keys() and _fits(
                found.run, plan, cases
            )

        request = RunRequest(plan.id, self._program(plan.needs), setting, cases)
        return self._ask(request, limits, Attempt, is_sound)

    def _ask(
        self, request: object, limits: Limits, kind: type[Reply], is_sound: Callable[[Reply], bool]
    ) -> Reply:
        if self._worker and self._worker.worn:
            self._dismiss()
        is_used = self._worker is not None
        self._worker = self._worker or self._lane.spawn()
        try:
            reply = self._worker.ask(msgspec.msgpack.encode(request), limits)
            return _checked(reply, kind, is_sound)
        except Stopped as stopped:
            self._dismiss()
            if is_used and stopped.cause == "crash":  # perhaps by what an earlier exercise left
                return self._ask(request, limits, kind, is_sound)
            raise

    def _dismiss(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None


def _checked(reply: bytes, kind: type[Reply], is_sound: Callable[[Reply], bool]) -> Reply:
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        if is_sound(found := msgspec.msgpack.decode(reply, type=kind)):
            return found
    raise Stopped("crash", "It interfered with the process that ran it, so no result came back.")


def _fits(run: Run, plan: Plan, cases: tuple[int, ...] | None) -> bool:
    """Whether every call has either its values or a reason, and the numbers fill the shapes."""
    every = {*range(len(plan.calls))}
    if not run.failures.keys() <= every:
        return False
    excused = run.failures.keys() | run.misfits.keys() | every - {*(cases or every)}
    counts = [0 if index in excused else call.values for index, call in enumerate(plan.calls)]
    if counts != [len(layout) for layout in run.layouts]:
        return False
    shapes = [shape for layout in run.layouts for shape in layout if not isinstance(shape, str)]
    if any(0 in shape and math.prod(filter(None, shape)) > 2**31 for shape in shapes):
        return False
    return 8 * sum(map(math.prod, shapes)) == len(run.numbers)
