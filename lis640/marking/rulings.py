"""Checks a ruling against the assessment, enters it in the ledger, and judges what it touches."""

import math

from msgspec.structs import replace

from lis640.assessment.model import Assessment, ExerciseTask, Paper, QuestionTask
from lis640.assessment.roster import fold
from lis640.assessment.settings import MAX_POINTS
from lis640.gradebook.book import Gradebook
from lis640.gradebook.ledger import Entry, PaperVersion, Ruling, undoing
from lis640.gradebook.standings import Standings
from lis640.marking.updating import set_up, update
from lis640.marking.workers import Workers
from lis640_grader.errors import InputError, unknown_name
from lis640_grader.key import decode_key
from lis640_grader.marking import Unreadable, read


def rule(book: Gradebook, asked: Ruling, workers: Workers) -> None:
    """`asked` is as the user gave it: its task may be a number, its version a student's id."""
    assessment = book.assessment()
    with book.transaction():
        standings = Standings(book)
        ruling = _checked(standings, replace(asked, task=_task_name(standings, asked.task)))
        if ruling.rule == "accept answer":
            ruling = _acceptance(standings, assessment, ruling)
        _append_unless_last(standings, ruling)
    _update(book, assessment, workers)


def undo_rulings(book: Gradebook, task: str, by: str, reason: str, workers: Workers) -> None:
    with book.transaction():
        standings = Standings(book)
        name = _task_name(standings, task)
        if not (undos := undoing((r for r in standings.ledger.rulings if r.task == name), by)):
            raise InputError(f"There is no ruling on {name} to undo.")
        book.append(replace(undo, comment=reason) for undo in undos)
    _update(book, book.assessment(), workers)


def assign(book: Gradebook, asked: PaperVersion, workers: Workers) -> None:
    """Its student may be any name for them, and its version the id that a paper was built for."""
    exam = book.assessment()
    if not (exam and exam.outline.is_exam):
        raise InputError(f"{book.folder} is homework, whose students all have the same paper.")
    with book.transaction():
        standings = Standings(book)
        if (student := standings.one(asked.student)).receipt is None:
            raise InputError(f"{asked.student} has handed nothing in.")
        version = _paper(exam, asked.version).version
        _append_unless_last(standings, replace(asked, student=student.key, version=version))
    _update(book, exam, workers)


def _update(book: Gradebook, assessment: Assessment | None, workers: Workers) -> None:
    """Only where a result is lacking, so that points can be ruled on without running any code."""
    if assessment and any(student.status == "ungraded" for student in Standings(book).students):
        set_up(book, assessment, book.setup.basis)
        update(book, assessment, workers)


def _append_unless_last(standings: Standings, entry: Entry) -> None:
    """The very same command again adds nothing."""
    same = (e for e in standings.ledger.in_force if entry.task == e.task)
    last = [e for e in same if entry.student in ("", e.student)][-1:]
    if [replace(e, at=None, number=0) for e in last] != [entry]:
        standings.book.append([entry])


def _task_name(standings: Standings, typed: str) -> str:
    if (name := standings.outline.name_of(typed)) not in standings.outline.names:
        raise unknown_name("task", typed, standings.outline.names)
    return name


def _checked(standings: Standings, ruling: Ruling) -> Ruling:
    name = ruling.task
    if name not in standings.terms and ruling.rule != "drop":
        raise InputError(f"{name} has been dropped. Bring it back with --undo first.")
    if ruling.rule == "drop" and list(standings.terms) == [name]:
        raise InputError(f"{name} is the only task left, so it cannot be dropped.")
    if ruling.rule != "points":
        return ruling
    if not (math.isfinite(ruling.points) and 0 < ruling.points <= MAX_POINTS):
        raise InputError(f"--points must be above 0 and at most {MAX_POINTS}. Or use --drop.")
    if not (out_of := standings.terms[name].task.points):
        raise InputError(
            f"{name} has no points to scale. Give it some under [points], and grade again."
        )
    return replace(ruling, out_of=out_of)


def _acceptance(standings: Standings, assessment: Assessment | None, asked: Ruling) -> Ruling:
    if assessment is None:
        raise InputError(
            "An earlier lis640 graded this. Run its `lis640 grade` command once more first."
        )
    task = standings.terms[asked.task].task
    if isinstance(task, ExerciseTask):
        return _accepted_in_code(assessment, asked)
    if not isinstance(task, QuestionTask):
        raise InputError(f"{task.name} has no typed answer. Rescore it with `lis640 adjust`.")
    questions = [paper.questions[task.name] for paper in assessment.papers]
    mistakes = {known.id for question in questions for known in question.answer.misconceptions}
    if asked.text in mistakes:
        if asked.version:
            raise InputError("A mistake is accepted on every paper. Leave out --version.")
        return replace(asked, rule="accept mistake")
    named = f" Its named mistakes are: {', '.join(sorted(mistakes))}." if mistakes else ""
    if not asked.version and len({(q.content, repr(q.answer.form)) for q in questions}) > 1:
        raise InputError(
            f"{task.name} differs between papers. Add --version to say which one the answer is "
            f"for, or name a mistake to accept on them all.{named}"
        )
    is_exam = assessment.outline.is_exam
    paper = _paper(assessment, asked.version) if asked.version and is_exam else assessment.papers[0]
    try:
        shown = read(paper.questions[task.name].answer.form, asked.text).shown
    except Unreadable as error:
        raise InputError(f"{asked.text!r} cannot be read. {error.problem}{named}") from None
    if "?" in shown:
        raise InputError("Give every blank of the table, and no ?.")
    return replace(asked, text=shown, version=paper.version if is_exam else "")


def _accepted_in_code(assessment: Assessment, asked: Ruling) -> Ruling:
    """Only a mistake whose values are known on every case can be told from it with more bugs."""
    key = next(key for key in map(decode_key, assessment.keys) if key.name == asked.task)
    whole = [m.id for m in key.mistakes if m.run and not (m.run.failures or m.run.misfits)]
    if asked.text not in whole or key.rubric:
        choice = f"Choose from: {', '.join(whole)}. " if whole and not key.rubric else ""
        raise InputError(
            f"{asked.task} has no mistake {asked.text!r} that can be accepted. {choice}"
            "`lis640 adjust --group` rescores any group of wrong answers."
        )
    return replace(asked, rule="accept mistake", version="")


def _paper(exam: Assessment, name: str) -> Paper:
    """By its version, or by the id that it was built for."""
    if paper := exam.by_owner.get(name) or exam.by_version.get(fold(name)):
        return paper
    raise InputError(f"No paper has the version or the student id {name!r}.")
