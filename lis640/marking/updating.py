"""Brings a gradebook's results up to date, for homework and exams alike."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.model import Assessment, ExerciseTask, Outline, Paper
from lis640.gradebook.book import Gradebook, Setup
from lis640.gradebook.marks import Terms
from lis640.gradebook.on_paper import paper_of
from lis640.gradebook.responses import code_response
from lis640.gradebook.standing import Standing
from lis640.gradebook.standings import Standings
from lis640.marking.jobs import Job
from lis640.marking.versions import versions_of
from lis640.marking.workers import Workers
from lis640.parallel import each, progress
from lis640.student.scheme import Scheme
from lis640_grader.errors import InputError
from lis640_grader.key import Key, decode_key

LARGE_CLASS = 100  # submissions in one run

Work = dict[Standing, list[str]]  # the tasks that lack a result


def refuse_mixing(book: Gradebook, outline: Outline, seed: str) -> None:
    stored = book.setup
    if stored.seed and (stored.outline.title, stored.outline.is_exam) != (
        outline.title,
        outline.is_exam,
    ):
        raise mixing(book, "another assignment")
    if stored.seed not in ("", seed):
        raise mixing(book, "another seed")


def mixing(book: Gradebook, other: str) -> InputError:
    title = book.setup.outline.title
    return InputError(
        f"{book.folder} holds grades for {other}{f' ({title})' if title else ''}. Choose a new "
        "folder with --out, or add --regrade to grade everyone in this one again."
    )


def set_up(book: Gradebook, assessment: Assessment, basis: str) -> None:
    """Says what everyone is marked on."""
    versions = versions_of(assessment, _keys(assessment))
    with book.transaction():
        book.set_fact(
            "setup", Setup(assessment.outline, assessment.seed, versions, basis, assessment.late)
        )
        if book.folder and not assessment.outline.is_exam:
            book.set_fact("assessment", assessment)


def update(book: Gradebook, assessment: Assessment, workers: Workers) -> int:
    """Judges whatever lacks a current result. Returns how many students that took."""
    standings, papers = Standings(book), dict[Standing, Paper]()
    typed: Work = {}
    code: Work = {}
    for student in (s for s in standings.students if s.receipt and s.status == "ungraded"):
        assert student.receipt
        if isinstance(paper := paper_of(assessment, student), str):
            book.record(student.receipt, [], failure=paper)
            continue
        papers[student] = paper
        for name, terms in standings.terms.items():
            if name not in student.results:
                is_run = isinstance(terms.task, ExerciseTask) and student.receipt.code
                (code if is_run else typed).setdefault(student, []).append(name)
    if typed:
        _mark_typed(standings, assessment, typed, papers)
    if code:
        _run_code(standings, assessment, code, papers, workers)
    return len(papers)


def _mark_typed(
    standings: Standings, assessment: Assessment, work: Work, papers: Mapping[Standing, Paper]
) -> None:
    from lis640.marking.typed import TypedMarker, TypedWork

    answers = [TypedWork.of(student, papers[student], names) for student, names in work.items()]
    marked = each("Marking", TypedMarker(assessment, standings.terms), answers)
    with standings.book.transaction(flush=False):
        for student, found in zip(work, marked, strict=True):
            assert student.receipt
            results = [(student.basis(result.name), response, result) for response, result in found]
            standings.book.record(
                student.receipt, results, paper=papers[student].version, failure=""
            )


def _run_code(
    standings: Standings,
    assessment: Assessment,
    work: Work,
    papers: Mapping[Standing, Paper],
    workers: Workers,
) -> None:
    """Each outcome is recorded as it arrives, so that a killed run loses none."""
    book, students = standings.book, {student.id: student for student in work}
    exercises = tuple(
        n for n, terms in standings.terms.items() if isinstance(terms.task, ExerciseTask)
    )
    keys = (_as_ruled(key, standings.terms.get(key.name)) for key in _keys(assessment))
    hurry = workers.hurry and len(work) > LARGE_CLASS
    scheme = Scheme(exercises, tuple(keys), assessment.limits, for_graders=True, hurry=hurry)
    folder = book.exam_folder or book.folder
    hidden = [*map(Path, assessment.private), *book.places(), *([folder] if folder else [])]
    jobs = [_job(student, names, exercises) for student, names in work.items()]
    outcomes = workers.grade(jobs, scheme, hidden, assessment.gpu)
    with progress("Grading", len(jobs)) as advance, closing(outcomes):
        for job, outcome in outcomes:
            student = students[job.id]
            assert (receipt := student.receipt)
            if isinstance(outcome, str):
                book.record(receipt, [], failure=outcome)
            else:
                response = code_response(student)
                results = [(student.basis(r.name), response, r) for r in outcome.exercises]
                earlier = receipt.notes if len(results) < len(exercises) else ()
                notes = tuple(dict.fromkeys([*earlier, *outcome.notes]))
                book.record(
                    receipt, results, notes=notes, paper=papers[student].version, failure=""
                )
            advance()


def _job(student: Standing, names: list[str], exercises: Sequence[str]) -> Job:
    """A wrong answer that calls one of these is judged again too, as feedback may blame that."""
    assert student.receipt
    judged = ((name, result) for name, (_, result) in student.results.items() if name in exercises)
    callers = [name for name, result in judged if any(other in result.code for other in names)]
    return Job(student.id, student.among.book.content(student.receipt.code), (*names, *callers))


def _keys(assessment: Assessment) -> list[Key]:
    points = {task.name: task.points for task in assessment.outline.exercises}
    keys = map(decode_key, assessment.keys)
    return [replace(key, points=points.get(key.name, key.points)) for key in keys]


def _as_ruled(key: Key, terms: Terms | None) -> Key:
    """An accepted mistake becomes one more right convention, so a further bug still costs marks."""
    ids = {ruling.text for ruling in terms.accepted} if terms else set()
    runs = tuple(known.run for known in key.mistakes if known.id in ids and known.run)
    mistakes = tuple(known for known in key.mistakes if known.id not in ids)
    return replace(key, accepted=(*key.accepted, *runs), mistakes=mistakes)
