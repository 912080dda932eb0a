"""Examines one student's answers: runs each, looks for its fault, and blames what it ran into."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol, get_args

from .edits.function import Function
from .judge.patterns import listed
from .judge.pointing import line_at
from .judge.standard import Standard
from .judge.verdict import Context, Verdict, share_right, verdict_on
from .key import Key
from .reading import Definition
from .repair.findings import Findings
from .repair.provable import without_effect
from .repair.search import search
from .repair.state import State
from .repair.trying import Repairable
from .result import ExerciseResult, Status
from .retrying import Merit
from .sandbox import Limits, Stopped
from .sandbox.contract import Cause
from .wire import Plan, Run, Setting, Trial, Tried

MAX_CODE_SHOWN = 6000
TRIAL_SECONDS = 2  # for a batch of edits on one case, which takes about a fortieth of that
MOSTLY = 0.75  # an answer that fails this share of its cases spoils whatever calls it


class Student(Protocol):
    """A student's code: a submission in a confined worker, or the live objects of a notebook."""

    def find(self, name: str) -> Definition | None: ...
    def functions(self, names: Sequence[str]) -> Sequence[Function]: ...
    def line(self, place: str, number: int) -> str | None: ...
    def run(self, plan: Plan, limits: Limits, merit: Merit = ...) -> tuple[Run, Setting]: ...
    def tried(self, plan: Plan, trial: Trial, limits: Limits) -> Tried: ...


@dataclass(frozen=True)
class _Ran:
    plan: Plan
    run: Run
    setting: Setting


class Examination:
    """One student's results. With `hurry`, no answer whose name settles its mark is searched."""

    def __init__(
        self, standards: Mapping[str, Standard], limits: Limits, student: Student, hurry: bool
    ) -> None:
        self._hurry = hurry
        self._found: dict[str, Findings] = {}
        self._standards, self._limits, self._student = standards, limits, student
        self._outcomes: dict[str, _Ran | ExerciseResult] = {}
        self._verdicts: dict[str, Verdict | None] = {}

    def results(self, names: Sequence[str]) -> list[ExerciseResult]:
        for name in names:  # before any edit runs, which might leave something behind
            self._outcome(name)
        return [self._with_blame(name) for name in names]

    def _outcome(self, name: str) -> _Ran | ExerciseResult:
        if name not in self._outcomes:
            standard = self._standards[name]
            own = self._outcomes[name] = self._ran(standard, standard.key.plan)
            self._outcomes[name] = self._alone(standard, own) or own
        return self._outcomes[name]

    def _ran(self, standard: Standard, plan: Plan) -> _Ran | ExerciseResult:
        key = standard.key
        if refused := self._refusal(key, plan.needs):
            return refused
        try:
            run, setting = self._student.run(
                plan, self._allowed(key), partial(share_right, standard)
            )
        except Stopped as stopped:
            status: Status = "timeout" if stopped.cause == "timeout" else "error"
            return replace(_zero(key, status, stopped.detail), behaviour=stopped.cause)
        return _Ran(plan, run, setting)

    def _alone(self, standard: Standard, own: _Ran | ExerciseResult) -> _Ran | None:
        """A backward pass on the reference's cache, if the student's own forward holds it back.

        A forward that passes gets no such help: the pair must work together.
        """
        key = standard.key
        forward = key.plan.needs[-1]
        if not key.alone or forward not in self._standards or self._passes(key.name):
            return None
        if self._passes(forward) or not isinstance(alone := self._ran(standard, key.alone), _Ran):
            return None

        def merit(ran: _Ran | ExerciseResult) -> tuple[float, int]:
            if not isinstance(ran, _Ran) or ran.run.forbidden:
                return 0, 0
            return share_right(standard, ran.run), sum(map(bool, ran.run.layouts))

        return alone if merit(alone) > merit(own) else None

    def _passes(self, name: str) -> bool:
        ran, standard = self._outcome(name), self._standards[name]
        if not isinstance(ran, _Ran) or ran.run.forbidden:
            return False
        return standard.accepts(standard.comparable(ran.run))

    def _refusal(self, key: Key, needs: Sequence[str]) -> ExerciseResult | None:
        """The result for code that there is no point in running."""
        for name in needs:
            definition, own = self._student.find(name), name == key.name
            if definition and definition.syntax_error:
                result = _zero(key, "error", definition.syntax_error)
                lines = (line_at(definition.place, definition.syntax_line),)
                return replace(result, mistake="syntax-error", lines=lines)
            if definition is None or definition.is_stub:
                state = "is still the stub" if definition else "is not defined"
                if own:
                    return _zero(key, "missing", f"{name} {state}.")
                return _zero(key, "error", f"It cannot be run without {name}, which {state}.")
        return None

    def _verdict(self, name: str) -> Verdict | None:
        """None for what is no exercise, and for one of two that call each other."""
        if name not in self._verdicts and name in self._standards:
            self._verdicts[name] = None
            outcome = self._outcome(name)
            if isinstance(outcome, _Ran):
                self._verdicts[name] = self._judged(name, outcome)
            else:
                self._verdicts[name] = Verdict(outcome, failing=1)
        return self._verdicts.get(name)

    def _judged(self, name: str, ran: _Ran) -> Verdict:
        standard = self._standards[name]

        def probe() -> Run | None:
            assert (gradient := standard.key.gradient)
            with suppress(Stopped):
                return self._student.run(gradient.probe, self._allowed(standard.key))[0]
            return None

        def forward_is_close() -> bool:
            assert (gradient := standard.key.gradient)
            forward = self._verdict(gradient.forward)
            return bool(forward and forward.is_close())

        findings = partial(self._findings, ran)
        return verdict_on(
            standard, ran.run, Context(self._student.line, probe, forward_is_close, findings)
        )

    def _findings(self, ran: _Ran, state: State, is_needed: bool) -> Findings:
        key = state.standard.key
        if key.rubric or (self._hurry and not is_needed):  # each try of a rubric trains a network
            return Findings(without_effect(self._student.functions(ran.plan.needs)))
        if key.name not in self._found:
            self._found[key.name] = self._searched(ran, state)
        return self._found[key.name]

    def _searched(self, ran: _Ran, state: State) -> Findings:
        standard = state.standard
        called, allowed = self._called(standard.key.name), self._allowed(standard.key)

        def tried(trial: Trial) -> Tried:
            seconds = TRIAL_SECONDS if len(trial.versions) > 1 else allowed.cpu_seconds
            return self._student.tried(ran.plan, trial, replace(allowed, cpu_seconds=seconds))

        faults = (fault for verdict in called.values() for fault in verdict.findings.faults)
        known = [change for fault in faults for change in fault.changes]
        trusted = {name for name, verdict in called.items() if verdict.result.status == "passed"}
        functions = self._student.functions(ran.plan.needs)
        return search(
            Repairable(standard, ran.plan, ran.setting, functions, tried),
            state,
            known,
            trusted,
        )

    def _called(self, name: str) -> dict[str, Verdict]:
        """The other exercises that its code reaches."""
        definition, outcome = self._student.find(name), self._outcome(name)
        plan = outcome.plan if isinstance(outcome, _Ran) else self._standards[name].key.plan
        called = {*plan.needs, *(definition.reaches if definition else ())}
        own = {name, name.partition(".")[0]}  # a method's class fails because of the method
        return {other: v for other in sorted(called - own) if (v := self._verdict(other))}

    def _with_blame(self, name: str) -> ExerciseResult:
        """Adds the student's code, and points at any wrong exercise that it ran into."""
        verdict, definition = self._verdict(name), self._student.find(name)
        assert verdict
        result = verdict.result
        if definition is None or result.status in ("passed", "missing"):
            return result
        result = replace(result, code=definition.source[:MAX_CODE_SHOWN])
        culprits = self._culprits(name, verdict)
        if not culprits or result.mistake == "follow-through":
            return result
        blame = (
            f"This relies on your {listed(culprits)}, which {'do' if culprits[1:] else 'does'} not "
            "pass yet. The fault may lie there, so fix that first."
        )
        mistake = result.mistake or "relies-on-wrong-exercise"
        return replace(result, mistake=mistake, message=f"{blame}\n{result.message}")

    def _culprits(self, name: str, verdict: Verdict) -> list[str]:
        key, called = self._standards[name].key, self._called(name)
        unusable = [other for other in key.plan.needs if self._refusal(key, [other])]
        if unusable and not isinstance(self._outcome(name), _Ran):  # it was never run
            return [other for other in unusable[:1] if other in called]
        return [other for other, its in called.items() if _spoils(other, its, verdict)]

    def _allowed(self, key: Key) -> Limits:
        """An exercise that asks for more than the assignment gives gets it."""
        given, asked = self._limits, key.limits or self._limits
        return Limits(
            max(given.cpu_seconds, asked.cpu_seconds), max(given.memory_mb, asked.memory_mb)
        )


def _spoils(name: str, called: Verdict, caller: Verdict) -> bool:
    """Whether the caller's failing case ran into the fault of an exercise that it reaches."""
    theirs, own, findings = called.result.status, caller.result.status, caller.findings
    if theirs == "passed" or (theirs == "forbidden") != (own == "forbidden"):
        return False
    if findings.ran is None:  # nobody saw which functions ran
        if caller.result.behaviour in get_args(Cause):
            return called.result.behaviour == caller.result.behaviour
        return own == "forbidden" or called.failing >= MOSTLY

    def is_its(function: str) -> bool:
        return name in (function, function.partition(".")[0])

    shared = {fault.function.name for fault in called.findings.faults}
    at_fault = [fault.function.name for fault in findings.faults]
    if any(is_its(function) or function in shared for function in at_fault):
        return True
    if called.result.mistake == "syntax-error":
        return own == "error" and not findings.is_complete
    return not findings.is_complete and called.failing >= MOSTLY and any(map(is_its, findings.ran))


def _zero(key: Key, status: Status, message: str) -> ExerciseResult:
    return ExerciseResult(key.name, status, 0, key.points, message=message)
