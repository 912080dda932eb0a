"""Grades one student's exercises, wherever their code runs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import msgspec

from .confined import ConfinedStudent
from .examination import Examination, Student
from .judge.standard import Standard
from .key import Key
from .reading import Code, Flaw, Submission
from .result import ExerciseResult, SubmissionResult
from .sandbox import Lane, Limits


class Grader:
    """Keys beyond those graded let feedback point at a forward pass or helper that is at fault.

    Results hold the edits that mend them only `for_graders`.
    """

    def __init__(
        self,
        keys: Iterable[Key],
        limits: Limits | None = None,
        for_graders: bool = False,
        hurry: bool = False,
    ) -> None:
        self.standards = {key.name: Standard(key) for key in keys}
        self.limits, self.for_graders, self.hurry = limits or Limits(), for_graders, hurry

    def plans(self) -> bytes:
        """For `Sandbox.prepare`: inputs and drivers, and no answer."""
        keys = (standard.key for standard in self.standards.values())
        return msgspec.msgpack.encode([plan for key in keys for plan in key.plans])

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
        results = Examination(self.standards, self.limits, student, self.hurry).results(names)
        return tuple(r if self.for_graders or not r.edit else replace(r, edit="") for r in results)


def _with_flaws(result: ExerciseResult, flaws: Sequence[Flaw]) -> ExerciseResult:
    notes = dict.fromkeys([result.message, *(flaw.note for flaw in flaws)])
    doubts = dict.fromkeys(filter(None, [result.doubt, *(flaw.doubt for flaw in flaws)]))
    separator = " " if result.status == "missing" else "\n"  # a missing answer is told in one line
    return replace(result, message=separator.join(filter(None, notes)), doubt=" ".join(doubts))
