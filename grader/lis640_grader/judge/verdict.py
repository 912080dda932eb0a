"""Judges one run: its status, score and feedback."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..result import ExerciseResult
from ..wire import Failure, Run, Table
from .credit import share_earned
from .example import example_of
from .follow_through import following_through, gradient_checks
from .measuring import by_rubric
from .mistakes import Diagnosis, failing_trait, named_mistakes, symptom_of
from .old_names import modern_spelling
from .patterns import forgotten_return, general_diagnoses, has_extra_axis
from .standard import Check, Standard
from .tables import first_difference

_ADVICE = {
    "EOFError": "Nobody is there to answer input() during grading.",
    "SystemExit": "Return the result instead of calling exit.",
    "ModuleNotFoundError": "That module is neither in the submission nor installed for grading.",
    "MemoryError": "It asked for more memory than an exercise may use.",
}


@dataclass(frozen=True)
class Context:
    """What a verdict may need beyond the run. The defaults suit code that stands alone."""

    line: Callable[[str, int], str | None] = lambda place, number: None
    probe: Callable[[], Run | None] = lambda: None
    forward_result: Callable[[], ExerciseResult | None] = lambda: None


def judge(standard: Standard, run: Run, context: Context | None = None) -> ExerciseResult:
    key = standard.key
    if run.forbidden:
        message = (
            f"It uses {run.forbidden}, which is not allowed in this exercise: the point is to "
            "work it out yourself."
        )
        return ExerciseResult(key.name, "forbidden", 0, key.points, "banned-shortcut", message)
    with np.errstate(all="ignore"):
        run = standard.comparable(run)
        if key.rubric and all(run.layouts):
            return by_rubric(key, run)
        if standard.accepts(run):
            return ExerciseResult(key.name, "passed", key.points, key.points)
        return _WrongAnswer(standard, run, context or Context()).result()


def share_right(standard: Standard, run: Run) -> float:
    """For choosing between runs. A rubric has no right values, so there only finishing counts."""
    if standard.key.rubric:
        return float(all(run.layouts))
    with np.errstate(all="ignore"):
        checks = standard.checks(standard.comparable(run))
    return sum(check.right for check in checks) / len(checks)


class _WrongAnswer:
    def __init__(self, standard: Standard, run: Run, context: Context) -> None:
        self.standard, self.key, self.run, self.context = standard, standard.key, run, context
        self.checks = standard.checks(run)
        self.wrong = [check for check in self.checks if not check.right]
        self.failing = {check.case for check in self.wrong}
        self.case = min(self.failing, key=lambda case: (self.key.cases[case].size, case))
        self.named = named_mistakes(standard, run, self.checks)

    def result(self) -> ExerciseResult:
        key, run = self.key, self.run
        near_misses = {*filter(has_extra_axis, self.wrong), *self._following_through}
        diagnoses = self._diagnoses()
        difference = ""
        table: Table = ()
        if self.case in run.tables and self.case in key.accepted[0].tables:
            tables = run.tables[self.case], key.accepted[0].tables[self.case]
            difference, table = first_difference(*tables)
        lines = [d.message for d in diagnoses] + [difference, *self._incidents(), self._extent()]
        return ExerciseResult(
            key.name,
            "error" if self.failing <= run.failures.keys() else "failed",
            round(share_earned(key, self.checks, near_misses) * key.points, 4),
            key.points,
            next((diagnosis.id for diagnosis in diagnoses if diagnosis.id), None),
            "\n".join(filter(None, lines)),
            example_of(self.standard, self.case, self.checks),
            table,
            run.printed,
            behaviour=self._behaviour(),
        )

    def _diagnoses(self) -> list[Diagnosis]:
        follows = [self._follow_through_note()] if self._following_through else []
        explained = {name for diagnosis in self.named + follows for name in diagnosis.outputs}
        rest = [check for check in self.checks if check.name not in explained]
        found = [*self.named, *general_diagnoses(self.standard, rest), *follows]
        if len(self.run.misfits) == len(self.key.cases):
            found += filter(None, [forgotten_return(self.run.misfits.values())])
        symptom = symptom_of(self.key, self.run, failing_trait(self.key, self.failing))
        if symptom and not any(diagnosis.id for diagnosis in found):
            found.insert(0, Diagnosis(symptom.id, symptom.hint, frozenset()))
        return found

    @cached_property
    def _following_through(self) -> list[Check]:
        if not self.key.gradient:
            return []
        gradients = gradient_checks(self.standard, self.checks)
        wrong = any(not check.right and check.yours is not None for check in gradients)
        probe = (
            self.context.probe() if wrong and self._forward_is_a_wrong_attempt(gradients) else None
        )
        return following_through(self.standard, gradients, probe, self.run.float32) if probe else []

    def _forward_is_a_wrong_attempt(self, gradients: list[Check]) -> bool:
        """A real attempt earned credit or matches a named mistake."""
        assert self.key.gradient
        if self.key.gradient.forward != self.key.name:
            forward = self.context.forward_result()
            if forward is None or forward.status not in ("failed", "error"):
                return False
            return forward.score > 0 or forward.mistake not in (None, "returns-none")
        values = [check for check in self.checks if check not in gradients]
        diagnoses = [*self.named, *general_diagnoses(self.standard, values)]
        named = any(d.id and values[0].name in d.outputs for d in diagnoses)
        earned = share_earned(self.key, values, ()) > 0
        return not all(check.right for check in values) and (named or earned)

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
        names = dict.fromkeys(check.name for check in self.checks)
        right = [name for name in names if all(check.name != name for check in self.wrong)]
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
