"""Item analysis, as tables for the class report. Answers that await a mark are left out."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from lis640.assessment.model import Outline, Paper, Written
from lis640.gradebook.records import Table
from lis640.gradebook.rulings import Ruling
from lis640.gradebook.standings import Standing
from lis640_grader.questions import Question

MIN_STUDENTS, MIN_GAP, SIGNIFICANCE = 5, 0.25, 0.01


@dataclass(frozen=True)
class _Response:
    share: float  # of the question's points
    rest: float  # the student's points on the other questions
    blank: bool
    mistake: str | None
    paper: Paper


def report_tables(
    outline: Outline, sat: Sequence[tuple[Standing, Paper]], rulings: Sequence[Ruling]
) -> tuple[Table, ...]:
    responses, numbers = _responses(sat), outline.numbers
    names = sorted(responses, key=numbers.__getitem__)
    items = Table(
        "Item analysis",
        "Difficulty is the mean share of the points: lower is harder. Discrimination is the "
        "correlation with the score on the other questions: below 0.2, look at the question.",
        (
            ("Question", "Marked", "Blank", "Difficulty", "Discrimination", "Misconceptions"),
            *((f"{numbers[name]}. {name}", *_figures(responses[name])) for name in names),
        ),
    )
    variants = Table(
        "Variants that were markedly harder",
        f"At least {MIN_GAP:.0%} of the points below the rest, and unlikely to be chance.",
        (
            ("Question", "As on version", "Students", "Their mean", "The others'", "Prompt"),
            *(row for n in names if n in outline.generated for row in _harder(n, responses[n])),
        ),
    )
    log = Table(
        "Regrading",
        "Every run applies these, in this order.",
        (
            ("Date", "Of", "Ruling", "Reason"),
            *((r.date, r.subject, r.words, r.reason) for r in rulings),
        ),
    )
    written = [_to_mark(task, sat) for task in outline.tasks if isinstance(task, Written)]
    return tuple(table for table in (items, variants, log, *written) if len(table.rows) > 1)


def _responses(sat: Sequence[tuple[Standing, Paper]]) -> Mapping[str, list[_Response]]:
    responses = defaultdict(list)
    for standing, paper in sat:
        earned = standing.earned
        for result in (
            result for result in standing.exercises if result.name not in standing.pending
        ):
            mistake = result.mistake if result.status == "failed" else None
            share, blank = result.score / result.max_score, result.status == "missing"
            responses[result.name].append(
                _Response(share, earned - result.score, blank, mistake, paper)
            )
    return responses


def _figures(responses: Sequence[_Response]) -> tuple[str, ...]:
    shares, rests = [r.share for r in responses], [round(r.rest, 4) for r in responses]
    telling = len(responses) >= MIN_STUDENTS and len({*shares}) > 1 and len({*rests}) > 1
    mistakes = Counter(r.mistake for r in responses if r.mistake).most_common()
    return (
        str(len(responses)),
        str(sum(r.blank for r in responses)),
        f"{statistics.fmean(shares):.2f}",
        f"{statistics.correlation(shares, rests):.2f}" if telling else "n/a",
        ", ".join(f"{mistake} ({count})" for mistake, count in mistakes),
    )


def _wording(question: Question) -> str:
    return re.sub(r"\(?-?[\d.]*\d\)?", "", question.prompt)


def _harder(name: str, responses: Sequence[_Response]) -> Iterator[tuple[str, ...]]:
    """A variant is the very same question or, where few share one, the same wording."""
    groupings: list[Callable[[Question], object]] = [lambda question: question.content, _wording]
    groups: dict[object, list[int]] = defaultdict(list)
    for at, response in enumerate(responses):
        for grouping in groupings:
            groups[grouping(response.paper.questions[name])].append(at)
    sizes = range(MIN_STUDENTS, len(responses) - MIN_STUDENTS + 1)
    tested = dict.fromkeys(tuple(group) for group in groups.values() if len(group) in sizes)
    shares = [response.share for response in responses]
    spread, total = statistics.pstdev(shares), sum(shares)
    for group in tested:
        size, others, theirs = len(group), len(shares) - len(group), sum(shares[at] for at in group)
        mean, rest = theirs / size, (total - theirs) / others
        if rest - mean < MIN_GAP:
            continue
        chance = statistics.NormalDist(0, spread * (1 / size + 1 / others) ** 0.5).cdf(mean - rest)
        if chance * len(tested) < SIGNIFICANCE:
            paper = responses[group[0]].paper
            prompt = " ".join(paper.questions[name].prompt.split())[:200]
            yield name, paper.version, str(size), f"{mean:.2f}", f"{rest:.2f}", prompt


def _to_mark(task: Written, sat: Sequence[tuple[Standing, Paper]]) -> Table:
    answers = [(s.id, s.marks[task.name].result.code) for s, _ in sat if task.name in s.marks]
    rows = [(id, text) for id, text in answers if text]
    return Table(
        f"Written answers: {task.name}",
        f"Rubric: {' · '.join(task.rubric)}",
        (("Id", "Answer"), *rows),
    )
