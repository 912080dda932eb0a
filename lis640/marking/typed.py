"""Marks one sitting's questions. What cannot be marked waits for a person: it is never a zero."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lis640.assessment.model import Exam, ExerciseTask, Paper, Task, WrittenTask
from lis640.assessment.papers import stamps_in
from lis640.gradebook.records import Mark, by_hand
from lis640.gradebook.rulings import (
    Ruling,
    Terms,
    also_right,
    assigned_versions,
    ruled_on,
    terms_of,
)
from lis640.intake.answer_sheets import Entry
from lis640.intake.filing import Sitting
from lis640.intake.rosters import fold
from lis640.intake.submissions import decoded
from lis640.marking.spoiled import spoiled
from lis640.student.answers import Typed, marked, typed_answers
from lis640_grader.marking import mark
from lis640_grader.questions import Question
from lis640_grader.result import ExerciseResult

MAX_KEPT = 20_000  # characters of an answer, for whoever marks it
_GONE = "Its answer cell was deleted, typed over or made a text cell. Look in the notebook."
_BLANK = re.compile(r"[-–—−]+|\(?blank\)?", re.IGNORECASE)


@dataclass(frozen=True)
class Script:
    """A sitting to mark, and those of its questions that lack a mark."""

    id: str
    sitting: Sitting
    names: Sequence[str]


@dataclass(frozen=True)
class Marked:
    """`to_run` are the code exercises that are left for the code grader."""

    marks: Sequence[Mark] = ()
    to_run: Sequence[str] = ()
    notes: Sequence[str] = ()
    failure: str = ""


@dataclass(frozen=True)
class Marker:
    exam: Exam
    rulings: Sequence[Ruling]

    @cached_property
    def terms(self) -> dict[str, Terms]:
        return {task.name: terms_of(task, self.rulings) for task in self.exam.outline.tasks}

    def __call__(self, script: Script) -> Marked:
        sitting = script.sitting
        notebook = decoded(sitting.notebook) if sitting.notebook else None
        typed = typed_answers(notebook, blanks=True) if notebook else {}
        paper = self.paper_of(script.id, sitting)
        if isinstance(paper, str):
            return Marked(failure=paper)
        # A notebook with no answers, beside a row of the sheet, holds only the code.
        if sitting.entries and not any(answer.text for answer in typed.values()):
            typed = {}
        marks, to_run = [], []
        for task in (task for task in self.exam.outline.tasks if task.name in script.names):
            entry = sitting.entries.get(task.name)
            decided = self.terms[task.name].free or (entry and _is_filled(entry.mark))
            if isinstance(task, ExerciseTask) and notebook and not decided:
                to_run.append(task.name)
            else:
                absent = _GONE if typed else "Nothing has been entered for it yet."
                marks.append(self._mark(task, paper, entry, typed.get(task.name), absent))
        return Marked(marks, to_run, notebook.notes if notebook else ())

    def paper_of(self, id: str, sitting: Sitting) -> Paper | str:
        """Or else why it is in doubt. Students see these words, so they name nobody."""
        if version := assigned_versions(self.rulings).get(id):
            return self._papers[fold(version)]
        own = self._own.get(sitting.student)
        files = decoded(sitting.notebook).files if sitting.notebook else ()
        stamps = stamps_in(cell.text for file in files for cell in file.cells)
        if sitting.notebook and not stamps:
            return "It does not say which paper it is, so it may be the wrong file."
        claims = sorted({*stamps, sitting.version} - {""})
        if unknown := [claim for claim in claims if fold(claim) not in self._papers]:
            return f"This exam has no version {unknown[0][:40]}."
        papers = {paper.version: paper for paper in (self._papers[fold(c)] for c in claims)}
        if len(papers) > 1:
            return f"It mixes the versions {' and '.join(papers)}."
        paper = next(iter(papers.values()), own)
        if paper is None:
            return "Its version is not given, and no paper was built for this id."
        if paper.owner.id and not sitting.student:
            return f"It is version {paper.version}, and who handed it in cannot be told for sure."
        if paper is not own and own:
            return f"It is version {paper.version}, which was not built for whoever handed it in."
        return paper

    @cached_property
    def _papers(self) -> dict[str, Paper]:
        return self.exam.by_version

    @cached_property
    def _own(self) -> dict[str, Paper]:
        return {paper.owner.id: paper for paper in self.exam.papers if paper.owner.id}

    def _mark(
        self, task: Task, paper: Paper, entry: Entry | None, typed: Typed | None, absent: str
    ) -> Mark:
        """A mark on the sheet comes before an answer there, and that before the notebook's."""
        name, terms, text = task.name, self.terms[task.name], typed.text if typed else ""
        if terms.free:
            message = "Everyone gets full marks for this question."
            return Mark(ExerciseResult(name, "passed", terms.points, terms.points, None, message))
        if entry and _is_filled(entry.mark):
            return _from_sheet(task, terms.points, entry.mark, text or entry.answer)
        if entry and _is_filled(entry.answer):
            typed = Typed(entry.answer)
        elif not (entry or typed):
            return _waiting(name, terms.points, absent)
        if not (typed and typed.text):
            return Mark(
                ExerciseResult(name, "missing", 0, terms.points, None, "It was left blank.")
            )
        if isinstance(task, WrittenTask | ExerciseTask):
            return _waiting(name, terms.points, "It is to be marked by hand.", typed.text)
        question = paper.questions[name]
        result = self._result(name, question, typed)
        if result.status != "passed" and entry and (why := spoiled(entry.answer, question)):
            return _waiting(name, terms.points, why, typed.text)
        if result.status == "error":
            fault = "is not between its quotes" if typed.problem else "cannot be read"
            return Mark(result, f"The answer {typed.text[:60]!r} {fault}.", pending=True)
        return Mark(result)

    def _result(self, name: str, question: Question, typed: Typed) -> ExerciseResult:
        terms = self.terms[name]
        result = marked(name, question, terms.points, typed)
        if result.status != "failed" or not terms.accepted:
            return result
        others = also_right(question, [(r, ruled_on(self.exam, r)) for r in terms.accepted])
        found = [mark(version, typed.text) for version in (question, *others)]
        cells = [any(cell) for cell in zip(*(one.parts for one in found), strict=True)]
        credit = sum(cells) / len(cells) if cells else max(one.credit for one in found)
        if credit == 1:
            message = f"Your answer, read as {found[0].reading}, was accepted on regrading."
            return ExerciseResult(name, "passed", terms.points, terms.points, None, message)
        return replace(result, score=round(credit * terms.points, 4))


def _is_filled(cell: str) -> bool:
    return bool(cell) and not _BLANK.fullmatch(cell)


def _from_sheet(task: Task, points: float, text: str, answer: str) -> Mark:
    """The sheet's marks are out of the points that were printed."""
    given = _number(text)
    if not 0 <= given <= task.points:
        why = f"The mark {text[:60]!r} is not a number from 0 to {task.points:g}."
        return _waiting(task.name, points, why, answer)
    score = round(given / task.points * points, 4)
    return Mark(by_hand(task.name, score, points, answer[:MAX_KEPT]), by_hand=True)


def _number(text: str) -> float:
    try:
        return float(unicodedata.normalize("NFKC", text).replace(",", "."))
    except ValueError:
        return math.nan


def _waiting(name: str, points: float, why: str, text: str = "") -> Mark:
    result = ExerciseResult(name, "error", 0, points, None, why, code=text[:MAX_KEPT])
    return Mark(result, why, pending=True)
