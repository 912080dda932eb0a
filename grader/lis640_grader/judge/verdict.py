"""Judges one run: its status, score and feedback."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..edits.rule import Kind
from ..repair.findings import Findings
from ..result import ExerciseResult
from ..wire import Failure, Run, Table
from .credit import Slips, is_effortless, is_finite, share_earned
from .example import example_of
from .follow_through import following_through, gradient_checks
from .measuring import by_rubric
from .mistakes import Diagnosis, failing_trait, named_mistakes, symptom_of
from .old_names import modern_spelling
from .patterns import forgotten_return, general_diagnoses, has_extra_axis
from .pointing import pointed, pointers
from .regions import wrong_regions
from .standard import Check, Standard
from .tables import first_difference

_ADVICE = {
    "EOFError": "Nobody is there to answer input() during grading.",
    "SystemExit": "Return the result instead of calling exit.",
    "ModuleNotFoundError": "That module is neither in the submission nor installed for grading.",
    "MemoryError": "It asked for more memory than an exercise may use.",
}
# A hint would tell the student to write what they can see that they wrote.
_SPEAK_FOR_THEMSELVES = Kind.NEVER_CALLED, Kind.NOT_KEPT


@dataclass(frozen=True)
class Context:
    """What a verdict may need beyond the run. The defaults suit code that stands alone."""

    line: Callable[[str, int], str | None] = lambda place, number: None
    probe: Callable[[], Run | None] = lambda: None
    forward_is_close: Callable[[], bool] = lambda: False  # wrong, yet a real attempt
    findings: Callable[[Run], Findings] = lambda run: Findings()


@dataclass(frozen=True)
class Verdict:
    result: ExerciseResult
    findings: Findings = Findings()
    failing: float = 0  # the share of the cases
    is_close: Callable[[], bool] = lambda: False  # whether it is wrong, yet a real attempt


def judge(standard: Standard, run: Run, context: Context | None = None) -> ExerciseResult:
    return verdict_on(standard, run, context or Context()).result


def verdict_on(standard: Standard, raw: Run, context: Context) -> Verdict:
    key = standard.key
    if raw.forbidden:
        message = (
            f"It uses {raw.forbidden}, which is not allowed in this exercise: the point is to "
            "work it out yourself."
        )
        return Verdict(
            ExerciseResult(key.name, "forbidden", 0, key.points, "banned-shortcut", message)
        )
    with np.errstate(all="ignore"):
        run = standard.comparable(raw)
        if key.rubric and all(run.layouts):
            return _by_rubric(standard, run, context)
        if standard.accepts(run):
            return Verdict(ExerciseResult(key.name, "passed", key.points, key.points))
        is_idle = bool(key.measure) and all(
            not values or is_effortless(values[0], args)
            for values, args in zip(raw.values(), standard.arguments, strict=True)
        )
        return _WrongAnswer(standard, run, context, is_idle).verdict()


def _by_rubric(standard: Standard, run: Run, context: Context) -> Verdict:
    result = by_rubric(standard.key, run)
    if result.status == "passed" or not (faults := context.findings(run).faults):
        return Verdict(result)
    remark = result.message.rpartition("\n")[2]
    return Verdict(
        pointed(
            replace(result, message="\n".join([*pointers(faults, context.line), remark])), faults
        )
    )


def share_right(standard: Standard, run: Run) -> float:
    """For choosing between runs. A rubric has no right values, so there only finishing counts."""
    if standard.key.rubric:
        return float(all(run.layouts))
    with np.errstate(all="ignore"):
        checks = standard.checks(standard.comparable(run))
    return sum(check.right for check in checks) / len(checks)


class _WrongAnswer:
    def __init__(self, standard: Standard, run: Run, context: Context, is_idle: bool) -> None:
        self.standard, self.key, self.run, self.context = standard, standard.key, run, context
        self.checks, self.is_idle = standard.checks(run), is_idle
        self.wrong = [check for check in self.checks if not check.right]
        self.failing = {check.case for check in self.wrong}
        self.case = min(self.failing, key=lambda case: (self.key.cases[case].size, case))
        self.named = named_mistakes(standard, run, self.checks)
        self.patterns = general_diagnoses(standard, self.checks)
        self.findings = context.findings(run)

    def verdict(self) -> Verdict:
        key, run, faults = self.key, self.run, self.findings.faults
        diagnoses = self._diagnoses()
        difference = ""
        table: Table = ()
        if self.case in run.tables and self.case in key.accepted[0].tables:
            tables = run.tables[self.case], key.accepted[0].tables[self.case]
            difference, table = first_difference(*tables)
        is_plain = bool(faults) and all(fault.kind in _SPEAK_FOR_THEMSELVES for fault in faults)
        lines = [
            *(diagnosis.message for diagnosis in diagnoses if not is_plain),
            *pointers(faults, self.context.line),
            *(wrong_regions(self.checks) if not faults and not key.is_one_result else ()),
            difference,
            *self._incidents(),
            self._extent(),
        ]
        share = self._share(self.checks, [*self.patterns, *diagnoses], self._following_through)
        result = ExerciseResult(
            key.name,
            "error" if self.failing <= run.failures.keys() else "failed",
            round(share * key.points, 4),
            key.points,
            next((diagnosis.id for diagnosis in diagnoses if diagnosis.id), None),
            "\n".join(filter(None, lines)),
            example_of(self.standard, self.case, self.checks),
            table,
            run.printed,
            behaviour=self._behaviour(),
        )
        failing = len(self.failing) / len(key.cases)
        return Verdict(
            pointed(result, faults), self.findings, failing, lambda: self._is_close(self.checks)
        )

    def _share(self, checks: list[Check], found: list[Diagnosis], near: list[Check]) -> float:
        slips = Slips(
            {*filter(has_extra_axis, self.wrong), *near},
            {name: d.id for d in found if d.id and d.id != "follow-through" for name in d.outputs},
            self.findings.mended,
            any(fault.kind and fault.kind.adds_work for fault in self.findings.faults),
            self.is_idle,
        )
        return share_earned(self.standard, checks, slips)

    def _is_close(self, checks: list[Check]) -> bool:
        """No declared mistake counts, so that what an author names never moves another mark."""
        return (
            not all(check.right for check in checks) and self._share(checks, self.patterns, []) > 0
        )

    def _diagnoses(self) -> list[Diagnosis]:
        follows = [self._follow_through_note()] if self._following_through else []
        explained = {name for diagnosis in self.named + follows for name in diagnosis.outputs}
        rest = [check for check in self.checks if check.name not in explained]
        patterns = general_diagnoses(self.standard, rest) if explained else self.patterns
        found = [*self.named, *patterns, *self._beside_overflows(rest), *follows]
        if len(self.run.misfits) == len(self.key.cases):
            found += filter(None, [forgotten_return(self.run.misfits.values())])
        # The failing cases alone prove nothing. With one fault behind them all, they do.
        is_one_fault = self.findings.is_complete and len(self.findings.faults) == 1
        symptom = symptom_of(self.key, self.run, failing_trait(self.key, self.failing))
        if symptom and is_one_fault and not any(diagnosis.id for diagnosis in found):
            found.insert(
                0, Diagnosis(symptom.id, symptom.hint, frozenset(c.name for c in self.wrong))
            )
        return found

    def _beside_overflows(self, checks: list[Check]) -> list[Diagnosis]:
        """What else is wrong with outputs that overflow in some cases."""
        overflows = {check.case for check in checks if not is_finite(check)}
        finite = [check for check in checks if check.case not in overflows]
        wrong = {check.case for check in finite if not check.right}
        if not overflows or 2 * len(wrong) <= len({check.case for check in finite}):
            return []
        named = named_mistakes(self.standard, self.run, finite)
        rest = [check for check in finite if not any(check.name in d.outputs for d in named)]
        also = "It is also wrong in cases that have no NaN or infinity."
        return [*named, *general_diagnoses(self.standard, rest)] or [
            Diagnosis(None, also, frozenset())
        ]

    @cached_property
    def _following_through(self) -> list[Check]:
        if not self.key.gradient:
            return []
        gradients = gradient_checks(self.standard, self.checks)
        if not any(not check.right and check.yours is not None for check in gradients):
            return []
        if self.key.gradient.forward == self.key.name:
            is_close = self._is_close([check for check in self.checks if check not in gradients])
        else:
            is_close = self.context.forward_is_close()
        probe = self.context.probe() if is_close else None
        return following_through(self.standard, gradients, probe, self.run.float32) if probe else []

    def _follow_through_note(self) -> Diagnosis:
        assert self.key.gradient
        forward = self.key.gradient.forward
        culprit = forward if forward != self.key.name else self.checks[0].name
        message = (
            f"Your gradients are consistent with your own {culprit}, so they earn follow-through "
            f"credit. The fault is in {culprit}: fix that first, then update the gradients."
        )
        outputs = frozenset(check.name for check in self._following_through)
        return Diagnosis("follow-through", message, outputs)

    def _incidents(self) -> list[str]:
        """The first exception and the first misfit, those of the shown case if it has them."""
        order = sorted(self.failing, key=lambda case: case != self.case)
        raised = [self._raised(case) for case in order if case in self.run.failures]
        misfits = [f"It returned {self.run.misfits[c]}." for c in order if c in self.run.misfits]
        return raised[:1] + misfits[:1]

    def _raised(self, case: int) -> str:
        failure = self.run.failures[case]
        when = "It" if case == self.case else f"In the case “{self.key.cases[case].label}” it"
        place, line = self._place(failure)
        spelling = modern_spelling(failure, line)
        # NumPy follows an old name with a page of its history.
        said = failure.text.partition("\n")[0] if spelling else failure.text
        text = f"{when} raised {failure.kind}" + (f": {said}" if said else "")
        at = f"  at {place}: {line.strip()[:200]}" if place else ""
        return "\n".join(filter(None, [text, at, spelling or _ADVICE.get(failure.kind)]))

    def _place(self, failure: Failure) -> tuple[str, str]:
        """The last of the student's own lines on the way to it: where it is, and its text."""
        for place, number in reversed(failure.frames):
            if (line := self.context.line(place, number)) is not None:
                return f"{place}, line {number}", line
        return "", ""

    def _extent(self) -> str:
        failing, total = len(self.failing), len(self.key.cases)
        trait = failing_trait(self.key, self.failing)
        if trait:
            return f"It fails only when {trait} ({failing} of {total} cases)."
        passes = Counter(check.name for check in self.checks if check.right)
        right = [name for name, count in passes.items() if count == total]
        extent = f"It fails {failing} of {total} cases."
        if right and not self.key.measure:
            return f"{extent} Right in all of them: {', '.join(right)}."
        return extent

    def _behaviour(self) -> str:
        """A random function never repeats its numbers, so only which checks fail counts there."""
        digest = hashlib.sha256()
        for check in self.wrong:
            failure = self.run.failures.get(check.case)
            digest.update(repr((check.case, check.position, failure and failure.kind)).encode())
            if isinstance(check.yours, np.ndarray) and not self.key.measure:
                rounded = np.nan_to_num(check.yours.round(3) + 0)
                digest.update(repr(rounded.shape).encode() + rounded.tobytes())
            elif isinstance(check.yours, str):
                digest.update(check.yours.encode())
        return digest.hexdigest()[:12]
