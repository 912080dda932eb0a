"""Brings an exam's gradebook up to date: new answers in, what lacks a mark marked, pages out."""

import hashlib
import inspect
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec.structs import replace

from lis640.classroom.gradebook import Gradebook, open_gradebook
from lis640.classroom.graders import on_this_machine
from lis640.classroom.homework import record_outcome
from lis640.classroom.pool import Job
from lis640.classroom.publishing import Published, publish
from lis640.classroom.records import Item, Receipt, Setup
from lis640.classroom.roster import read_roster
from lis640.classroom.standings import Standing, class_standings
from lis640.classroom.summary import progress
from lis640.classroom.versions import judging_code
from lis640.exams.analysis import report_tables
from lis640.exams.marking import Marker, Script
from lis640.exams.model import GRADES, Exam, Paper, load_exam
from lis640.exams.parallel import each
from lis640.exams.rulings import assigned_versions, rulings_of
from lis640.exams.sittings import receive, sitting_of
from lis640.homework.scheme import Scheme
from lis640_grader.errors import InputError
from lis640_grader.key import decode_key


def grade_exam(
    folder: Path, answers: Sequence[Path], roster: Path | None, trust: bool
) -> Published:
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
    setup = Setup(exam.outline.title, exam.seed, _items(marker), "the exam's questions")
    book.begin(setup)
    receipts, scripts = {}, []
    for receipt, names in book.unmarked():
        receipts[receipt.handin.id] = receipt
        scripts.append(Script(receipt.handin.id, sitting_of(book, receipt), names))
    jobs = []
    for script, marked in zip(scripts, each("Marking", marker, scripts), strict=True):
        book.record(receipts[script.id], marked.marks, marked.notes, marked.failure)
        if marked.to_run:
            jobs.append(Job(script.id, script.sitting.notebook, tuple(marked.to_run)))
    if jobs:
        downloads = {Path(receipt.download) for receipt in book.receipts().values()}
        _run_code(book, marker, jobs, receipts, [folder, *downloads], trust)
    sat = [
        (standing, paper)
        for standing in class_standings(book)
        if standing.receipt and standing.status == "graded"
        if isinstance(
            paper := marker.paper_of(standing.id, sitting_of(book, standing.receipt)), Paper
        )
    ]
    book.begin(replace(setup, tables=report_tables(exam.outline, sat, marker.rulings)))
    published = publish(book, doubts)
    published.remarks.extend(_next_steps(folder, published.standings))
    return published


def _next_steps(folder: Path, standings: Sequence[Standing]) -> Iterator[str]:
    if any(standing.pending for standing in standings):
        yield "Give the marks that are awaited in the answer sheet, or with:"
        yield f"  lis640 adjust {shlex.quote(str(folder / GRADES))} ID --question NAME --score N"
    if any(standing.status == "ungraded" for standing in standings):
        yield "Where the version is in doubt, say which one to mark it as:"
        yield f"  lis640 exam assign {shlex.quote(str(folder))} ID VERSION"


def _items(marker: Marker) -> tuple[Item, ...]:
    """A question is marked again when its terms, a paper's assignment or our own code changes."""
    code = judging_code(), Path(inspect.getfile(Marker)).read_bytes()
    shared = code, assigned_versions(marker.rulings)
    return tuple(
        Item(
            name,
            terms.points,
            hashlib.sha256(msgspec.json.encode((shared, terms))).hexdigest()[:16],
        )
        for name, terms in marker.terms.items()
        if not terms.dropped
    )


def _run_code(
    book: Gradebook,
    marker: Marker,
    jobs: list[Job],
    receipts: dict[str, Receipt],
    hidden: list[Path],
    trust: bool,
) -> None:
    exam, points = marker.exam, {name: terms.points for name, terms in marker.terms.items()}
    with on_this_machine(None, trust) as graders:
        keys = [replace(k, points=points.get(k.name, k.points)) for k in map(decode_key, exam.keys)]
        scheme = Scheme(tuple(task.name for task in exam.outline.coded), tuple(keys), exam.limits)
        outcomes = graders(jobs, scheme, [*hidden, *map(Path, exam.private)])
        with progress("Running code", len(jobs)) as advance, closing(outcomes):
            for job, outcome in outcomes:
                record_outcome(book, receipts[job.id], outcome)
                advance()
