"""Brings an exam's gradebook up to date: new answers in, what lacks a mark marked, pages out."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.model import GRADES, Exam, ExerciseTask, load_exam
from lis640.gradebook.book import Gradebook, open_gradebook
from lis640.gradebook.records import Item, Setup
from lis640.gradebook.rulings import assigned_versions, rulings_of
from lis640.intake.filing import check_answers, receive, sitting_of
from lis640.intake.rosters import read_roster
from lis640.marking import typed as marking
from lis640.marking.homework import record_outcomes
from lis640.marking.jobs import Job
from lis640.marking.typed import Marker, Script
from lis640.marking.versions import code_digest, judging_code, marking_code, version_of
from lis640.marking.workers import on_this_machine
from lis640.parallel import each
from lis640.publish.exam_report import publish_exam
from lis640.publish.grades import Published
from lis640.student.scheme import Scheme
from lis640_grader.errors import InputError
from lis640_grader.key import decode_key


def grade_exam(
    folder: Path, answers: Sequence[Path], roster: Path | None, trust: bool
) -> Published:
    for path in answers:
        check_answers(path)
    exam, given = load_exam(folder), read_roster(roster) if roster else None
    with open_gradebook(folder / GRADES) as book:
        if given:
            book.set_fact("roster given", True)
        if listed := given or (None if book.fact("roster given", bool) else exam.roster):
            book.set_fact("roster", listed)
        own = [(folder / GRADES).parent, *filter(None, [roster]), *map(Path, exam.private)]
        doubts = [doubt for path in answers for doubt in receive(book, exam, path, own)]
        if not book.receipts():
            raise InputError("No answers have been handed in. Name a folder, a zip or a sheet.")
        return update(folder, exam, book, trust, doubts)


def update(
    folder: Path, exam: Exam, book: Gradebook, trust: bool, doubts: Sequence[str] = ()
) -> Published:
    marker = Marker(exam, rulings_of(book))
    book.begin(Setup(exam.outline.title, exam.seed, _items(marker), "the exam's questions"))
    unmarked, jobs = list(book.unmarked()), []
    scripts = [Script(r.handin.id, sitting_of(book, r), names) for r, names in unmarked]
    for (receipt, _), script, marked in zip(
        unmarked, scripts, each("Marking", marker, scripts), strict=True
    ):
        book.record(receipt, marked.marks, marked.notes, marked.failure)
        if marked.to_run:
            jobs.append(Job(script.id, script.sitting.notebook, tuple(marked.to_run)))
    if jobs:
        _run_code(folder, book, marker, jobs, trust)
    return publish_exam(folder, exam, book, doubts)


def _items(marker: Marker) -> tuple[Item, ...]:
    """A question is marked again when its terms, a paper's assignment or our own code changes."""
    shared = code_digest(Path(marking.__file__)), assigned_versions(marker.rulings)
    items = []
    for number, task in enumerate(marker.exam.outline.tasks, 1):
        if not (terms := marker.terms[task.name]).dropped:
            code = judging_code() if isinstance(task, ExerciseTask) else marking_code()
            items.append(Item(task.name, terms.points, version_of(shared, code, terms), number))
    return tuple(items)


def _run_code(folder: Path, book: Gradebook, marker: Marker, jobs: list[Job], trust: bool) -> None:
    exam, points = marker.exam, {name: terms.points for name, terms in marker.terms.items()}
    hidden = {
        str(folder),
        *exam.private,
        *(receipt.download for receipt in book.receipts().values()),
    }
    with on_this_machine(None, trust) as graders:
        keys = [replace(k, points=points.get(k.name, k.points)) for k in map(decode_key, exam.keys)]
        scheme = Scheme(tuple(task.name for task in exam.outline.coded), tuple(keys), exam.limits)
        outcomes = graders(jobs, scheme, list(map(Path, hidden)))
        record_outcomes(book, "Running code", outcomes, len(jobs))
