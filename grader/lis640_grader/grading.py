"""Grades one student's exercises, wherever their code runs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import msgspec

from .confined import ConfinedStudent
from .judge.standard import Standard
from .judge.verdict import Context, judge, share_right
from .key import Key
from .reading import Code, Definition, Flaw, Submission
from .result import ExerciseResult, Status, SubmissionResult
from .retrying import Merit
from .sandbox import Lane, Limits, Stopped
from .wire import Plan, Run

MAX_CODE_SHOWN = 6000


class Student(Protocol):
    """A student's code: a submission in a confined worker, or the live objects of a notebook."""

    def find(self, name: str) -> Definition | None: ...
    def line(self, place: str, number: int) -> str | None: ...
    def run(self, plan: Plan, limits: Limits, merit: Merit = ...) -> Run: ...


class Grader:
    """Keys beyond those graded let feedback point at a forward pass or helper that is at fault."""

    def __init__(self, keys: Iterable[Key], limits: Limits | None = None) -> None:
        self.standards = {key.name: Standard(key) for key in keys}
        self.limits = limits or Limits()

    def plans(self) -> bytes:
        """For `Sandbox.prepare`: inputs and drivers, and no answer."""
        keys = [standard.key for standard in self.standards.values()]
        probes = [key.gradient.probe for key in keys if key.gradient]
        return msgspec.msgpack.encode([key.plan for key in keys] + probes)

    def grade(self, submission: Submission, names: Sequence[str], lane: Lane) -> SubmissionResult:
        code = Code(submission)
        with ConfinedStudent(code, lane) as student:
            results = self.results(student, names)
        flaws = {
            result.name: code.flaws(self.standards[result.name].key.plan.needs, self.standards)
            for result in results
            if result.status != "passed"
        }
        costly = (flaw.note for found in flaws.values() for flaw in found)
        notes = dict.fromkeys([*submission.notes, *code.notes, *costly])
        results = tuple(_with_flaws(result, flaws.get(result.name, [])) for result in results)
        return SubmissionResult(submission.id, results, tuple(notes))

    def results(self, student: Student, names: Sequence[str]) -> tuple[ExerciseResult, ...]:
        marking = _Marking(self, student)
        return tuple(marking.with_blame(name) for name in names)


class _Marking:
    def __init__(self, grader: Grader, student: Student) -> None:
        self.grader, self.student = grader, student
        self.done: dict[str, ExerciseResult] = {}

    def with_blame(self, name: str) -> ExerciseResult:
        """Adds the student's code, and points at any exercise that it calls and that is wrong."""
        result, definition = self.result(name), self.student.find(name)
        if result is None:
            raise KeyError(name)
        if definition is None or result.status in ("passed", "missing"):
            return result
        result = replace(result, code=definition.source[:MAX_CODE_SHOWN])
        called = definition.reaches | {*self.grader.standards[name].key.plan.needs}
        own = {name, name.partition(".")[0]}  # a method's class fails because of the method
        culprits = [other for other in sorted(called - own) if self._spoils(other, result)]
        if not culprits or result.mistake == "follow-through":
            return result
        blame = (
            f"This relies on your {' and '.join(culprits)}, which does not pass yet. "
            "The fault may lie there, so fix that first."
        )
        mistake = result.mistake or "relies-on-wrong-exercise"
        return replace(result, mistake=mistake, message=f"{blame}\n{result.message}")

    def result(self, name: str) -> ExerciseResult | None:
        if name not in self.done and name in self.grader.standards:
            self.done[name] = self._judged(self.grader.standards[name])
        return self.done.get(name)

    def _spoils(self, name: str, caller: ExerciseResult) -> bool:
        called = self.result(name)
        if called is None or called.status == "passed":
            return False
        return (called.status == "forbidden") == (caller.status == "forbidden")

    def _judged(self, standard: Standard) -> ExerciseResult:
        key = standard.key
        if refused := self._refusal(key):
            return refused
        try:
            run = self.student.run(key.plan, self._limits(key), partial(share_right, standard))
        except Stopped as stopped:
            status: Status = "timeout" if stopped.cause == "timeout" else "error"
            return _zero(key, status, stopped.detail, behaviour=stopped.cause)
        context = Context(
            self.student.line,
            lambda: self._probe(key),
            lambda: self.result(key.gradient.forward) if key.gradient else None,
        )
        return judge(standard, run, context)

    def _refusal(self, key: Key) -> ExerciseResult | None:
        """The result for code that there is no point in running."""
        for name in key.plan.needs:
            definition, own = self.student.find(name), name == key.name
            if definition and definition.syntax_error:
                return _zero(key, "error", definition.syntax_error, mistake="syntax-error")
            if definition is None or definition.is_stub:
                state = "is still the stub" if definition else "is not defined"
                if own:
                    return _zero(key, "missing", f"{name} {state}.")
                return _zero(key, "error", f"It cannot be run without {name}, which {state}.")
        return None

    def _probe(self, key: Key) -> Run | None:
        assert key.gradient
        try:
            return self.student.run(key.gradient.probe, self._limits(key))
        except Stopped:
            return None

    def _limits(self, key: Key) -> Limits:
        """An exercise that asks for more than the assignment gives gets it."""
        given, asked = self.grader.limits, key.limits or self.grader.limits
        return Limits(
            max(given.cpu_seconds, asked.cpu_seconds), max(given.memory_mb, asked.memory_mb)
        )


def _with_flaws(result: ExerciseResult, flaws: Sequence[Flaw]) -> ExerciseResult:
    notes = dict.fromkeys([result.message, *(flaw.note for flaw in flaws)])
    doubts = dict.fromkeys(filter(None, [result.doubt, *(flaw.doubt for flaw in flaws)]))
    separator = " " if result.status == "missing" else "\n"  # a missing answer is told in one line
    return replace(result, message=separator.join(filter(None, notes)), doubt=" ".join(doubts))


def _zero(
    key: Key, status: Status, message: str, mistake: str | None = None, behaviour: str = ""
) -> ExerciseResult:
    return ExerciseResult(key.name, status, 0, key.points, mistake, message, behaviour=behaviour)
