"""Item analysis, as tables for the class report. Answers that await a mark are left out."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lis640.assessment.model import Assessment
from lis640.gradebook.ledger import PaperVersion, Ruling, author_of
from lis640.gradebook.standing import Standing
from lis640.gradebook.standings import Standings
from lis640_grader.questions import Question

MIN_STUDENTS, MIN_GAP, SIGNIFICANCE = 5, 0.25, 0.01


@dataclass(frozen=True)
class Table:
    """A section of the class report. Its first row is the header."""

    title: str
    text: str
    rows: Sequence[Sequence[str]]
    ends_in_prompt: bool = False  # whether its last column is Markdown


class Sample(NamedTuple):
    """How one student did on one task."""

    share: float  # of its points
    rest: float  # their points on the other tasks
    blank: bool
    mistake: str | None
    paper: str  # its version


def report_tables(standings: Standings, graded: Sequence[Standing]) -> list[Table]:
    numbers = standings.outline.numbers
    samples = {name: own for name in standings.terms if (own := list(_samples(graded, name)))}
    titles = {name: f"{numbers[name]}. {name}" if name in numbers else name for name in samples}
    items = Table(
        "Item analysis",
        "Difficulty is the mean share of the points: lower is harder. Discrimination is the "
        "correlation with the score on the other tasks: below 0.2, look at the task.",
        [
            ("Task", "Marked", "Blank", "Difficulty", "Discrimination", "Mistakes"),
            *((titles[name], *_figures(own)) for name, own in samples.items()),
        ],
    )
    is_varied = standings.outline.is_exam and len(graded) >= 2 * MIN_STUDENTS
    exam = standings.assessment if is_varied else None
    asked = [name for name in standings.outline.questions if name in samples]
    variants = Table(
        "Variants that were markedly harder",
        f"At least {MIN_GAP:.0%} of the points below the rest, and unlikely to be chance.",
        [
            ("Question", "As on version", "Students", "Their mean", "The others'", "Prompt"),
            *(row for name in asked if exam for row in harder_variants(exam, name, samples[name])),
        ],
        ends_in_prompt=True,
    )
    log = Table(
        "Regrading",
        "Every run applies these. `lis640 history` also shows those that were undone.",
        [("Date", "Of", "Ruling", "Reason", "By"), *_rulings(standings)],
    )
    return [table for table in (items, variants, log) if len(table.rows) > 1]


def _rulings(standings: Standings) -> Iterator[tuple[str, ...]]:
    for entry in standings.ledger.in_force:
        if isinstance(entry, Ruling | PaperVersion) and not entry.sheet:
            day = str(entry.at.astimezone().date()) if entry.at else ""
            yield day, entry.task or entry.student, entry.words, entry.comment, author_of(entry)


def _samples(graded: Sequence[Standing], name: str) -> Iterator[Sample]:
    for student in graded:
        result, judged = student.marks[name].result, student.marks[name].judged
        if student.receipt and result.status != "pending" and result.max_score:
            share, rest = result.score / result.max_score, student.earned - result.score
            mistake = judged.mistake if judged.status == "failed" else None
            yield Sample(share, rest, result.status == "missing", mistake, student.receipt.paper)


def _figures(samples: Sequence[Sample]) -> tuple[str, ...]:
    shares, rests = [r.share for r in samples], [round(r.rest, 4) for r in samples]
    telling = len(samples) >= MIN_STUDENTS and len({*shares}) > 1 and len({*rests}) > 1
    mistakes = Counter(r.mistake for r in samples if r.mistake).most_common()
    return (
        str(len(samples)),
        str(sum(r.blank for r in samples)),
        f"{statistics.fmean(shares):.2f}",
        f"{statistics.correlation(shares, rests):.2f}" if telling else "n/a",
        ", ".join(f"{mistake} ({count})" for mistake, count in mistakes),
    )


def _wording(question: Question) -> str:
    return re.sub(r"\(?-?[\d.]*\d\)?", "", question.prompt)


def harder_variants(
    exam: Assessment, name: str, samples: Sequence[Sample]
) -> Iterator[tuple[str, ...]]:
    """A variant is the very same question or, where few share one, the same wording."""
    questions = {paper.version: paper.questions[name] for paper in exam.papers}
    samples = [sample for sample in samples if sample.paper in questions]
    groupings: list[Callable[[Question], object]] = [lambda question: question.content, _wording]
    groups: dict[object, list[int]] = defaultdict(list)
    for at, sample in enumerate(samples):
        for grouping in groupings:
            groups[grouping(questions[sample.paper])].append(at)
    sizes = range(MIN_STUDENTS, len(samples) - MIN_STUDENTS + 1)
    tested = dict.fromkeys(tuple(group) for group in groups.values() if len(group) in sizes)
    shares = [sample.share for sample in samples]
    spread, total = statistics.pstdev(shares or [0]), sum(shares)
    for group in tested:
        size, others, theirs = len(group), len(shares) - len(group), sum(shares[at] for at in group)
        mean, rest = theirs / size, (total - theirs) / others
        if rest - mean < MIN_GAP:
            continue
        chance = statistics.NormalDist(0, spread * (1 / size + 1 / others) ** 0.5).cdf(mean - rest)
        if chance * len(tested) < SIGNIFICANCE:
            paper = samples[group[0]].paper
            yield name, paper, str(size), f"{mean:.2f}", f"{rest:.2f}", questions[paper].prompt
