"""Checks a ruling against the exam, records it, and marks again what it touches."""

import math
from collections.abc import Callable
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.model import GRADES, Exam, Outline, Paper, QuestionTask, Task, load_exam
from lis640.gradebook.adjusting import select
from lis640.gradebook.book import Gradebook, open_gradebook
from lis640.gradebook.rulings import Ruling, rulings_of, terms_of
from lis640.intake.rosters import fold
from lis640.marking.exam import update
from lis640.publish.grades import Published
from lis640_grader.errors import InputError, unknown_name
from lis640_grader.marking import Unreadable, read

MAX_POINTS = 10_000


def regrade(folder: Path, asked: Ruling, trust: bool) -> Published:
    """`asked` is as the user gave it: its question may be a number, its version a student's id."""
    exam = load_exam(folder)
    if not (folder / GRADES).is_dir():
        raise InputError(f"Nothing has been graded in {folder}. Run `lis640 exam grade` first.")
    with open_gradebook(folder / GRADES, create=False) as book:
        check: Callable[[Exam, Gradebook, Ruling], Ruling]
        check = _assignment if asked.kind == "assign" else _of_question
        ruling, earlier = (
            replace(check(exam, book, asked), date=str(date.today())),
            rulings_of(book),
        )
        if not earlier or replace(earlier[-1], date=ruling.date) != ruling:
            _rescale_adjustments(book, exam.outline, earlier, ruling)
            book.set_fact("rulings", [*earlier, ruling])
        return update(folder, exam, book, trust)


def _assignment(exam: Exam, book: Gradebook, asked: Ruling) -> Ruling:
    (student,) = select(book, [asked.subject]).students
    if student.receipt is None:
        raise InputError(f"{asked.subject} has handed nothing in.")
    return replace(asked, subject=student.id, version=_paper(exam, asked.version).version)


def _of_question(exam: Exam, book: Gradebook, asked: Ruling) -> Ruling:
    task = _task(exam.outline, asked.subject)
    ruling, terms = replace(asked, subject=task.name), terms_of(task, rulings_of(book))
    if asked.kind == "undo" and terms == terms_of(task, []):
        raise InputError(f"There is no ruling on {task.name} to undo.")
    if terms.dropped and asked.kind not in ("undo", "drop"):
        raise InputError(f"{task.name} has been dropped. Bring it back with --undo first.")
    if asked.kind == "drop" and book.setup.names == [task.name]:
        raise InputError(f"{task.name} is the only question left, so it cannot be dropped.")
    if asked.kind == "points" and not (
        math.isfinite(asked.points) and 0 < asked.points <= MAX_POINTS
    ):
        raise InputError(f"--points must be above 0 and at most {MAX_POINTS}. Or use --drop.")
    return _acceptance(exam, task, ruling) if asked.kind == "accept answer" else ruling


def _acceptance(exam: Exam, task: Task, asked: Ruling) -> Ruling:
    if not isinstance(task, QuestionTask):
        raise InputError(f"{task.name} has no typed answer. Rescore it with `lis640 adjust`.")
    questions = [paper.questions[task.name] for paper in exam.papers]
    mistakes = {known.id for question in questions for known in question.answer.misconceptions}
    if asked.text in mistakes:
        if asked.version:
            raise InputError("A mistake is accepted on every paper. Leave out --version.")
        return replace(asked, kind="accept mistake")
    named = f" Its named mistakes are: {', '.join(sorted(mistakes))}." * bool(mistakes)
    if not asked.version and len({(q.content, repr(q.answer.form)) for q in questions}) > 1:
        raise InputError(
            f"{task.name} differs between papers. Add --version to say which one the answer is "
            f"for, or name a mistake to accept on them all.{named}"
        )
    paper = _paper(exam, asked.version) if asked.version else exam.papers[0]
    try:
        shown = read(paper.questions[task.name].answer.form, asked.text).shown
    except Unreadable as error:
        raise InputError(f"{asked.text!r} cannot be read. {error.problem}{named}") from None
    if "?" in shown:
        raise InputError("Give every blank of the table, and no ?.")
    return replace(asked, text=shown, version=paper.version)


def _task(outline: Outline, name: str) -> Task:
    known = {task.name: task for task in outline.tasks}
    for at, task in enumerate(outline.tasks, 1):
        if name == task.name or name.lower() in (str(at), f"q{at}"):
            return task
    raise unknown_name("question", name, known)


def _paper(exam: Exam, name: str) -> Paper:
    """By its version, or by the id that it was built for."""
    owned = (paper for paper in exam.papers if name and paper.owner.id == name)
    if paper := next(owned, None) or exam.by_version.get(fold(name)):
        return paper
    raise InputError(f"No paper has the version or the student id {name!r}.")


def _rescale_adjustments(
    book: Gradebook, outline: Outline, earlier: list[Ruling], ruling: Ruling
) -> None:
    """Three points of four, given by hand, are six of eight when the points double."""
    for task in (task for task in outline.tasks if task.name == ruling.subject):
        factor = terms_of(task, [*earlier, ruling]).points / terms_of(task, earlier).points
        book.adjust(
            replace(
                made,
                score=None if made.score is None else round(made.score * factor, 4),
                add=round(made.add * factor, 4),
                was=round(made.was * factor, 4),
            )
            for own in book.adjustments().values()
            if (made := own.get(task.name))
        )
