"""Grades a class's homework: whatever in the gradebook lacks a current result."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from lis640.assessment.source import Assignment
from lis640.gradebook.book import Gradebook, open_gradebook
from lis640.gradebook.records import Handin, Mark, Receipt, Setup
from lis640.intake.downloads import Download, open_download
from lis640.intake.rosters import read_roster
from lis640.intake.submissions import called_by_any, decoded, defined_by_any, read_submissions
from lis640.marking.jobs import Job, Outcomes
from lis640.marking.submission import chosen_exercises, handout_advice
from lis640.marking.versions import items_of
from lis640.parallel import progress
from lis640.publish.grades import Published, publish
from lis640.student.answers import UNREADABLE
from lis640.student.scheme import Scheme
from lis640.student.stamps import OTHER_DRAW
from lis640_grader.errors import InputError
from lis640_grader.reading import read_submission
from lis640_grader.result import ExerciseResult

# Grades jobs, in any order, while keeping the paths from students' code.
Graders = Callable[[list[Job], Scheme, list[Path]], Outcomes]
_REVIEWED: dict[str | None, str] = {
    "timeout": "It ran out of time. The code may be right, but slow.",
    "forbidden": "It uses a banned shortcut.",
    UNREADABLE: "The answer cannot be read, and has no points.",
}


@dataclass(frozen=True)
class Request:
    path: Path
    whole_class: bool  # or else the path is one student's
    assignment: Assignment
    only: Sequence[str] = ()
    seed: int | None = None
    out: Path | None = None
    roster: Path | None = None
    regrade: bool = False


def grade_class(request: Request, graders: Graders) -> tuple[Published, int]:
    """Also returns how many submissions had to be graded."""
    assignment = request.assignment
    chosen, late = chosen_exercises(assignment, request.only), assignment.late_policy
    roster = read_roster(request.roster) if request.roster else None
    seed = assignment.seed if request.seed is None else request.seed
    own = [*filter(None, [assignment.path, request.out, request.roster]), *assignment.private_paths]
    with open_gradebook(request.out) as book:
        earlier = book.receipts().values()
        download = _open(request, own, [receipt.handin for receipt in earlier])
        arrivals = read_submissions(download, assignment.course.listings)
        new = [work for _, work in arrivals if work]
        works = list({*new, *(book.work(receipt) for receipt in earlier if not receipt.problem)})
        names, basis = chosen or _defined(request, book, arrivals, works)
        if request.only and book.setup.items and not request.regrade:
            _check_same_list(book, names)
        called = called_by_any(works, names, assignment.course.listings)
        scheme = assignment.scheme(names, seed, sorted(called))
        setup = Setup(assignment.file.title, str(seed), items_of(scheme), basis, late)
        book.begin(setup, roster, anew=request.regrade)
        book.receive(arrivals)
        marked = _mark(book, lambda jobs: graders(jobs, scheme, [request.path, *own]))
        advice = set() if chosen else {a for work in new for a in handout_advice(decoded(work))}
        return publish(book, [*download.doubts, *sorted(advice)]), marked


def _open(request: Request, own: list[Path], earlier: list[Handin]) -> Download:
    if request.whole_class:
        return open_download(request.path, own, earlier)
    read_submission(request.path, request.assignment.course.listings)  # refuses a whole class
    return open_download(request.path, own, earlier, one_student=True)


def _defined(
    request: Request, book: Gradebook, arrivals: list[tuple[Receipt, bytes]], works: list[bytes]
) -> tuple[list[str], str]:
    """One list for everyone: whatever any submission defines."""
    known, before = request.assignment.course.listings, set(book.setup.names)
    defined = defined_by_any((work for _, work in arrivals if work), known)
    if before and defined and not defined & before and not request.regrade:
        raise book.mixing("other exercises")
    defined |= defined_by_any(works, known.keys() - defined) if before else set()
    if not defined:
        problems = [f" {r.handin.id!r}: {r.problem!r}" for r, _ in arrivals if r.problem]
        raise InputError(
            f"No submission in {request.path} defines an exercise. `lis640 list` shows their "
            f"names.{''.join(problems[:3])}"
        )
    return [name for name in known if name in defined], "the exercises that any submission defines"


def _check_same_list(book: Gradebook, names: list[str]) -> None:
    """--only must not shrink everyone's total behind the TA's back."""
    if set(names) != set(book.setup.names):
        raise InputError(
            f"{book.mixing('other exercises than --only names')} "
            "Without --only, a rerun grades just what has changed."
        )


def _mark(book: Gradebook, grade: Callable[[list[Job]], Outcomes]) -> int:
    marks, jobs = book.marks(), []
    for receipt, names in book.unmarked():
        id = receipt.handin.id
        # Feedback on a wrong answer may blame an exercise that it calls.
        names += [n for n, mark in marks[id].items() if any(o in mark.result.code for o in names)]
        jobs.append(Job(id, book.work(receipt), tuple(names)))
    if jobs:
        record_outcomes(book, "Grading", grade(jobs), len(jobs))
    return len(jobs)


def record_outcomes(book: Gradebook, title: str, outcomes: Outcomes, total: int) -> None:
    """Each as it arrives, so that a killed run loses none."""
    receipts = book.receipts()
    with progress(title, total) as advance, closing(outcomes):
        for job, outcome in outcomes:
            if isinstance(outcome, str):
                book.record(receipts[job.id], [], failure=outcome)
            else:
                book.record(receipts[job.id], map(_as_mark, outcome.exercises), outcome.notes)
            advance()


def _as_mark(result: ExerciseResult) -> Mark:
    if result.mistake == OTHER_DRAW:
        return Mark(result, result.message, pending=True)
    return Mark(result, _REVIEWED.get(result.status) or _REVIEWED.get(result.mistake, ""))
