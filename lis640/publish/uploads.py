"""Grades as tables: our own, and the files that Canvas and Moodle import."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lis640.gradebook.records import Setup
from lis640.gradebook.standings import Standing
from lis640.intake.rosters import Roster, columns, fold, maximum_column
from lis640.storage.spreadsheets import Value, csv_bytes, number_text

_NUMBER = re.compile(r"\d+([.,]\d+)?([Ee]\+?\d\d?)?")


@dataclass(frozen=True)
class Export:
    """A file for an LMS, if one can be made, and what to know before uploading it."""

    content: bytes | None = None
    remark: str = ""


def grade_rows(setup: Setup, standings: Sequence[Standing]) -> Iterator[list[Value]]:
    """A student without a grade has empty cells, and a reason."""
    more = ["days_late", "late_penalty", "roster_id", "comments", "problem", "feedback"]
    yield ["id", "name", "status", "score", "max_score", *setup.names, *more]
    for s in standings:
        comments = [
            f"{i}: {a.comment}" if i else a.comment for i, a in s.adjustments.items() if a.comment
        ]
        yield [
            *(s.id, s.name, s.label, s.score, s.max_score),
            *(None if s.score is None or e.name in s.pending else e.score for e in s.exercises),
            *(s.lateness.days, s.penalty, s.person.id if s.person else ""),
            *(" | ".join(comments), s.problem, s.receipt.page if s.receipt else ""),
        ]


def canvas_export(setup: Setup, standings: Sequence[Standing], roster: Roster | None) -> Export:
    """One column, and only graded students, since an empty cell may clear a grade."""
    title = re.sub("(Final|Current) Score", r"\1 score", setup.title) or "lis640"
    graded = [s for s in standings if s.final_score is not None]
    if roster and roster.lms == "Canvas":
        return _canvas_from_gradebook(setup, graded, roster, title)
    rows: list[list[Value]] = [
        [s.name or s.id, s.id, "", s.score]
        for s in graded
        if s.receipt and s.receipt.handin.lms == "Canvas" and s.receipt.handin.name
    ]
    header: list[list[Value]] = [
        ["Student", "ID", "Section", title],
        ["Points Possible", "", "", setup.points],
    ]
    return Export(csv_bytes(header + rows)) if rows else Export()


def _canvas_from_gradebook(
    setup: Setup, graded: Sequence[Standing], roster: Roster, title: str
) -> Export:
    header, kept = roster.rows[0], columns(roster.rows[0], "section")[0] + 1
    possible = next((row for row in roster.rows if fold(row[0]) == "pointspossible"), None)
    titles = [fold(re.sub(r"\W\d+\W$", "", text)) for text in header]
    matching = [index for index in range(kept, len(header)) if titles[index] == fold(title)]
    maximum, remark = "", f"Canvas will ask which assignment the column '{title}' is."
    if len(matching) == 1:
        title, maximum = header[matching[0]], possible[matching[0]] if possible else ""
        remark = _scaling(setup, maximum)
    rows = [
        [*header[:kept], title],
        ["Points Possible", *[""] * (kept - 1), maximum or number_text(setup.points)],
        *([*roster.rows[s.person.row][:kept], _scaled(s, maximum)] for s in graded if s.person),
    ]
    return Export(csv_bytes(rows, ";" if "," in maximum else ","), remark)


def moodle_export(setup: Setup, standings: Sequence[Standing], roster: Roster | None) -> Export:
    """The worksheet as it came, since Moodle expects its headers in the user's language."""
    if not roster or roster.lms != "Moodle":
        from_moodle = any(s.receipt and s.receipt.handin.lms == "Moodle" for s in standings)
        return Export(
            None, "Pass Moodle's grading worksheet as --roster to fill it in." * from_moodle
        )
    column = maximum_column(roster.rows)
    if column is None or not _points(roster.rows[roster.people[0].row][column]):
        return Export(
            None, "The worksheet has no Maximum Grade in points, so it was not filled in."
        )
    grade = next(iter(columns(roster.rows[0], "grade")), column - 1)
    rows, maximum = [list(row) for row in roster.rows], roster.rows[roster.people[0].row][column]
    for standing in standings:
        if standing.person and standing.final_score is not None:
            # Moodle skips a grade above the maximum.
            rows[standing.person.row][grade] = _scaled(standing, maximum, capped=True)
    over = sum((s.score or 0) > s.max_score for s in standings if s.person)
    capped = f" Scores above the maximum were lowered to it: {over}." * bool(over)
    return Export(csv_bytes(filter(any, rows)), (_scaling(setup, maximum) + capped).strip())


def _points(text: str) -> float:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else 0


def _scaled(standing: Standing, maximum: str, capped: bool = False) -> str:
    """Out of the LMS's own maximum, and with its decimal mark."""
    score = min(standing.score or 0, standing.max_score) if capped else standing.score or 0
    if _points(maximum) and standing.max_score:
        score *= _points(maximum) / standing.max_score
    return number_text(round(score, 2)).replace(".", "," if "," in maximum else ".")


def _scaling(setup: Setup, maximum: str) -> str:
    if _points(maximum) == setup.points:
        return ""
    if not _points(maximum):
        return f"Scores are out of {setup.points:g}. Check that the LMS's maximum is the same."
    return f"Scores are scaled from {setup.points:g} to the LMS's {_points(maximum):g} points."
