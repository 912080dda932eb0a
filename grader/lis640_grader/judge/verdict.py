"""Judges one run: its status, score and feedback."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..edits.rule import EditKind
from ..repair.findings import FaultyLine, Findings
from ..repair.state import State
from ..result import ExerciseResult
from ..wire import Run, Table
from .credit import Slips, is_effortless, is_finite, share_earned
from .example import example_of
from .failures import behaviour, extent, incidents
from .follow_through import following_through, gradient_checks
from .measuring import by_rubric
from .mistakes import Diagnosis, failing_trait, named_mistakes, symptom_of
from .patterns import forgotten_return, general_diagnoses, has_extra_axis
from .pointing import pointed, pointers
from .regions import wrong_regions
from .standard import Check, Standard
from .tables import first_difference


@dataclass(frozen=True)
class Context:
    """What a verdict may need beyond the run. The defaults suit code that stands alone."""

    line: Callable[[str, int], str | None] = lambda place, number: None
    probe: Callable[[], Run | None] = lambda: None
    forward_is_close: Callable[[], bool] = lambda: False  # wrong, yet a real attempt
    # It is also told whether the mark, or else all the diagnosis, hangs on what it finds.
    findings: Callable[[State, bool], Findings] = lambda state, is_needed: Findings()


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
    key, mark = standard.key, by_rubric(standard.key, run)
    if mark.least >= 1:
        return Verdict(
            ExerciseResult(key.name, "passed", key.points, key.points, None, mark.remark)
        )
    faults = context.findings(State(standard, (), run, []), False).faults
    hints = [known.hint for known in key.mistakes if known.id == mark.mistake]
    lines = [*(() if _are_plain(faults) else hints), *pointers(faults, context.line), mark.remark]
    result = ExerciseResult(
        key.name,
        "failed",
        round(mark.share * key.points, 4),
        key.points,
        mark.mistake,
        "\n".join(filter(None, lines)),
        printed=run.printed,
        behaviour=f"{mark.mistake} {mark.least}",
    )
    return Verdict(pointed(result, faults))


def _are_plain(faults: Sequence[FaultyLine]) -> bool:
    """Whether a hint would tell the student to write what they can see that they wrote."""
    return bool(faults) and all(
        f.kind in (EditKind.NEVER_CALLED, EditKind.NOT_KEPT) for f in faults
    )


def share_right(standard: Standard, run: Run) -> float:
    """For choosing between runs. A rubric has no right values, so there only finishing counts."""
    if standard.key.rubric:
        return float(all(run.layouts))
    with np.errstate(all="ignore"):
        checks = standard.checks(standard.comparable(run))
    return sum(check.right for check in checks) / len(checks)


def _beside_overflows(checks: list[Check]) -> list[Check]:
    """The checks of the cases without NaN or infinity, if some have it and most others fail too."""
    overflows = {check.case for check in checks if not is_finite(check)}
    finite = [check for check in checks if check.case not in overflows]
    wrong = {check.case for check in finite if not check.right}
    return finite if overflows and 2 * len(wrong) > len({check.case for check in finite}) else []


class _WrongAnswer:
    def __init__(self, standard: Standard, run: Run, context: Context, is_idle: bool) -> None:
        self.standard, self.key, self.run, self.context = standard, standard.key, run, context
        self.state = State(standard, (), run, standard.checks(run))
        self.checks, self.is_idle = self.state.checks, is_idle
        self.wrong = [check for check in self.checks if not check.right]
        self.failing = {check.case for check in self.wrong}
        self.case = min(self.failing, key=lambda case: (self.key.cases[case].size, case))
        self.named = named_mistakes(standard, run, self.checks)
        self.patterns = self.state.patterns
        self.unaided = [
            *self.patterns,
            *general_diagnoses(standard, _beside_overflows(self.checks)),
        ]
        known, all_mended = [*self.named, *self.unaided], frozenset(c.name for c in self.wrong)
        least, most = (
            self._share(self.checks, known, [], Findings(mended=mended))
            for mended in (frozenset(), all_mended)
        )
        self.findings = context.findings(self.state, least != most or not any(d.id for d in known))

    def verdict(self) -> Verdict:
        key, run, faults = self.key, self.run, self.findings.faults
        diagnoses = self._diagnoses()
        difference = ""
        table: Table = ()
        if self.case in run.tables and self.case in key.accepted[0].tables:
            tables = run.tables[self.case], key.accepted[0].tables[self.case]
            difference, table = first_difference(*tables)
        lines = [
            *(diagnosis.message for diagnosis in diagnoses if not _are_plain(faults)),
            *pointers(faults, self.context.line),
            *(wrong_regions(self.checks) if not faults and not key.is_one_result else ()),
            difference,
            *incidents(key, run, self.case, self.context.line),
            extent(key, self.checks),
        ]
        # What is found without the declared mistakes counts too, so that none lowers a mark.
        found = [*diagnoses, *self.unaided]
        share = self._share(self.checks, found, self._following_through, self.findings)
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
            behaviour=behaviour(key, run, self.wrong),
        )
        failing = len(self.failing) / len(key.cases)
        return Verdict(
            pointed(result, faults), self.findings, failing, lambda: self._is_close(self.checks)
        )

    def _share(
        self, checks: list[Check], found: list[Diagnosis], near: list[Check], findings: Findings
    ) -> float:
        slips = Slips(
            {*filter(has_extra_axis, self.wrong), *near},
            [
                (name, d.id)
                for d in found
                if d.id and d.id != "follow-through"
                for name in d.outputs - d.unproven
            ],
            findings.mended,
            any(fault.kind and fault.kind.adds_work for fault in findings.faults),
            self.is_idle,
        )
        return share_earned(self.standard, checks, slips)

    def _is_close(self, checks: list[Check]) -> bool:
        """No declared mistake counts, so that what an author names never moves another mark."""
        return not all(check.right for check in checks) and bool(
            self._share(checks, self.unaided, [], self.findings)
            or self._share(checks, self.unaided, [], self.context.findings(self.state, True))
        )

    def _diagnoses(self) -> list[Diagnosis]:
        follows = [self._follow_through_note()] if self._following_through else []
        explained = {name for diagnosis in self.named + follows for name in diagnosis.outputs}
        rest = [check for check in self.checks if check.name not in explained]
        patterns = general_diagnoses(self.standard, rest) if explained else self.patterns
        found = [*self.named, *patterns, *self._other_faults(rest), *follows]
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

    def _other_faults(self, checks: list[Check]) -> list[Diagnosis]:
        """What else is wrong with outputs that overflow in some cases."""
        if not (finite := _beside_overflows(checks)):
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
