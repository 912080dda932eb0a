"""Runs a submission's code in a confined worker, and believes nothing that it sends back."""

import functools
import math
from typing import Self

import msgspec

from .reading import Code
from .retrying import Merit, best_run, unjudged
from .sandbox import Lane, Limits, Stopped, Worker
from .wire import Attempt, Plan, Run, RunRequest, Setting

_attempts = msgspec.msgpack.Decoder(Attempt)


class ConfinedStudent:
    """One worker serves the student, with a new one after it has been stopped or worn out."""

    def __init__(self, code: Code, lane: Lane) -> None:
        self._code, self._lane = code, lane
        self._worker: Worker | None = None
        self.find, self.line = functools.cache(code.find), code.line

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._dismiss()

    def run(self, plan: Plan, limits: Limits, merit: Merit = unjudged) -> Run:
        program = self._code.program(plan.needs)
        return best_run(functools.partial(self._attempt, plan, program), plan, limits, merit)

    def _attempt(
        self,
        plan: Plan,
        program: bytes,
        setting: Setting,
        cases: tuple[int, ...] | None,
        limits: Limits,
    ) -> Attempt:
        request = msgspec.msgpack.encode(RunRequest(plan.id, program, setting, cases))
        if self._worker and self._worker.worn:
            self._dismiss()
        is_used = self._worker is not None
        self._worker = self._worker or self._lane.spawn()
        try:
            return _checked(self._worker.ask(request, limits), plan, cases)
        except Stopped as stopped:
            self._dismiss()
            if is_used and stopped.cause == "crash":  # perhaps by what an earlier exercise left
                return self._attempt(plan, program, setting, cases, limits)
            raise

    def _dismiss(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None


def _checked(reply: bytes, plan: Plan, cases: tuple[int, ...] | None) -> Attempt:
    try:
        attempt = _attempts.decode(reply)
        run, every = attempt.run, {*range(len(plan.calls))}
        skipped = every - {*cases} if cases else set()
        if attempt.progress.keys() <= run.failures.keys() <= every and _fits(run, plan, skipped):
            return attempt
    except (msgspec.DecodeError, ValueError, RecursionError):
        pass
    raise Stopped("crash", "It interfered with the process that ran it, so no result came back.")


def _fits(run: Run, plan: Plan, skipped: set[int]) -> bool:
    """Whether every call has either its values or a reason, and the numbers fill the shapes."""
    excused = run.failures.keys() | run.misfits.keys() | skipped
    counts = [0 if index in excused else call.values for index, call in enumerate(plan.calls)]
    if counts != [len(layout) for layout in run.layouts]:
        return False
    shapes = [shape for layout in run.layouts for shape in layout if not isinstance(shape, str)]
    if any(0 in shape and math.prod(filter(None, shape)) > 2**31 for shape in shapes):
        return False
    return 8 * sum(map(math.prod, shapes)) == len(run.numbers)
