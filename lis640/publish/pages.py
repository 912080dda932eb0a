"""The feedback page of each student, and the report on the class."""

import shlex
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lis640.gradebook.groups import wrong_answers
from lis640.gradebook.records import Setup
from lis640.gradebook.review import Doubt
from lis640.gradebook.standings import Standing
from lis640.render.html import render
from lis640_grader.result import ExerciseResult

BANDS = 10


@dataclass(frozen=True)
class _Rate:
    name: str
    statuses: Counter[str]
    mean: float
    points: float


def feedback_page(standing: Standing) -> bytes:
    return render("student.html", student=standing, title=standing.setup.title).encode()


def report_page(
    setup: Setup, standings: Sequence[Standing], review: Sequence[Doubt], folder: Path
) -> bytes:
    scores = [s.score for s in standings if s.score is not None]
    graded = [s for s in standings if s.status == "graded"]
    groups = wrong_answers(graded)
    return render(
        "report.html",
        setup=setup,
        students=standings,
        by_id={standing.id: standing for standing in reversed(standings)},
        counts=Counter(s.label for s in standings),
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bands=_bands(standings),
        rates=list(_rates(graded)),
        mistakes=[group for group in groups if group.mistake],
        behaviours=[group for group in groups if not group.mistake],
        review=review,
        adjust=lambda group: shlex.join(["lis640", "adjust", str(folder), "--group", group.id]),
    ).encode()


def _bands(standings: Sequence[Standing]) -> list[int]:
    """How many scored in each tenth of the points. Full marks count in the last."""
    shares = [s.score / s.max_score for s in standings if s.score is not None and s.max_score]
    counts = Counter(min(BANDS - 1, int(round(share * BANDS, 6))) for share in shares)
    return [counts[band] for band in range(BANDS)]


def _rates(graded: Sequence[Standing]) -> Iterator[_Rate]:
    """Answers that await a mark are left out."""
    marked = defaultdict[str, list[ExerciseResult]](list)
    for standing in graded:
        for result in standing.exercises:
            marked[result.name] += [result] * (result.name not in standing.pending)
    for name, results in marked.items():
        if results:
            mean = statistics.fmean(result.score for result in results)
            statuses = Counter[str](result.status for result in results)
            yield _Rate(name, statuses, mean, max(result.max_score for result in results))
