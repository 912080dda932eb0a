"""The feedback page of each student, and the report on the class."""

import shlex
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lis640.assessment.model import Task
from lis640.gradebook.book import Gradebook
from lis640.gradebook.groups import wrong_answers
from lis640.gradebook.marks import Mark
from lis640.gradebook.receipts import Attachment
from lis640.gradebook.review import Doubt
from lis640.gradebook.standing import Standing
from lis640.gradebook.standings import Standings
from lis640.publish.analysis import report_tables
from lis640.render.html import render
from lis640.render.images import data_address

if TYPE_CHECKING:
    from lis640.publish.typeset import Typeset

BANDS = 10
MAX_IMAGE_BYTES = 5_000_000  # a larger one is only named
_IMAGES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "svg": "svg+xml"}


@dataclass(frozen=True)
class _Rate:
    name: str
    statuses: Counter[str]
    mean: float
    points: float


def feedback_page(student: Standing) -> bytes:
    outline = student.among.outline
    numbers = {name: n for name, n in outline.numbers.items() if name in student.marks}
    return render(
        "student.html",
        student=student,
        title=outline.title,
        numbers=numbers,
        typeset={t.name: _typeset(student, t) for t in outline.tasks if t.name in numbers},
        image=partial(_image, student.among.book),
    ).encode()


def report_page(standings: Standings, review: Sequence[Doubt], folder: Path) -> bytes:
    students = standings.students
    scores = [s.score for s in students if s.score is not None]
    graded = [s for s in students if s.status == "graded"]
    groups = wrong_answers(graded)
    asked = standings.terms.keys() & standings.outline.questions
    return render(
        "report.html",
        title=standings.outline.title,
        points=standings.points,
        students=students,
        by_id={student.id: student for student in reversed(students)},
        counts=Counter(s.label for s in students),
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bands=_bands(scores, standings.points),
        rates=list(_rates(standings, graded)),
        mistakes=[group for group in groups if group.mistake],
        behaviours=[group for group in groups if not group.mistake],
        tables=report_tables(standings, graded),
        written=[task for task in standings.outline.written if task.name in standings.terms],
        questions={name: standings.terms[name].task for name in asked},
        typeset=_typeset,
        review=review,
        adjust=lambda *words: shlex.join(["lis640", "adjust", str(folder), *words]),
    ).encode()


def _typeset(student: Standing, task: Task) -> "Typeset":
    """Homework that is all code never loads the libraries for Markdown and maths."""
    from lis640.publish.typeset import Typeset

    return Typeset.for_student(student, task)


def _image(book: Gradebook, attachment: Attachment) -> str:
    """As an address, or nothing if it is no picture. Within <img>, no script of an SVG runs."""
    kind = _IMAGES.get(attachment.name.rpartition(".")[2].lower())
    content = book.content(attachment.digest) if kind else b""
    is_shown = 0 < len(content) <= MAX_IMAGE_BYTES
    return data_address(kind, content) if kind and is_shown else ""


def _bands(scores: Sequence[float], points: float) -> list[int]:
    """How many scored in each tenth of the points. Full marks count in the last."""
    shares = [score / points for score in scores if points]
    counts = Counter(min(BANDS - 1, int(round(share * BANDS, 6))) for share in shares)
    return [counts[band] for band in range(BANDS)]


def _rates(standings: Standings, graded: Sequence[Standing]) -> Iterator[_Rate]:
    """Answers that await a mark are left out."""
    for name, terms in standings.terms.items():
        if marks := [s.marks[name] for s in graded if s.marks[name].score is not None]:
            mean = statistics.fmean(mark.result.score for mark in marks)
            yield _Rate(name, Counter(map(_outcome, marks)), mean, terms.points)


def _outcome(mark: Mark) -> str:
    """Full marks from a person are a pass."""
    result = mark.result
    return (
        "passed"
        if result.status == "marked" and result.score >= result.max_score
        else result.status
    )
