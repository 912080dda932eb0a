"""Grades as tables: our own, and the files that Canvas and Moodle import."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lis640.assessment.roster import Roster, columns, fold, maximum_column
from lis640.gradebook.standing import Standing
from lis640.gradebook.standings import Standings
from lis640.render.words import counted
from lis640.storage.spreadsheets import Value, Verbatim, csv_bytes, number_text

_NUMBER = re.compile(r"\d+([.,]\d+)?([Ee]\+?\d\d?)?")
_RUNS = re.compile(r"\s*(=|[@+-].*[(|!])", re.DOTALL)
MOODLE_AGAIN = (
    "Moodle skips a row whose grade is newer than its worksheet. If you have uploaded moodle.csv "
    'before, tick "Allow updating records that have been modified more recently in Moodle than in '
    'the spreadsheet" this time, or pass a fresh worksheet to `lis640 report --roster` first.'
)


@dataclass(frozen=True)
class Upload:
    """A file for an LMS, if one can be made, and what to know before uploading it."""

    content: bytes | None = None
    remark: str = ""


def grade_rows(standings: Standings) -> Iterator[list[Value]]:
    """A student without a grade has empty cells, and a reason."""
    more = ["days_late", "late_penalty", "roster_id", "comments", "problem", "feedback"]
    yield ["id", "name", "status", "score", "max_score", *standings.terms, *more]
    for s in standings.students:
        comments = [
            f"{n}: {text}" for n, mark in s.marks.items() for text in mark.decision.comments
        ]
        yield [
            *(s.id, s.name, s.label, s.score, standings.points),
            *(None if s.score is None else mark.score for mark in s.marks.values()),
            *(s.lateness.days, s.penalty, s.person.id if s.person else ""),
            " | ".join([*comments, *s.total.comments]),
            *(s.problem, f"{s.receipt.page}.html" if s.receipt else ""),
        ]


def left_out(standings: Standings) -> list[str]:
    """Words for the submissions whose grade no LMS will get, if there are any."""
    from_lms, count = standings.roster and standings.roster.lms, 0
    for student in standings.students:
        if student.receipt and not student.is_excused:
            is_known = student.person if from_lms else student.receipt.lms == "Canvas"
            count += not is_known or student.final_score is None
    words = f"{counted(count, 'submission')} with no final grade or no student in the LMS"
    return [words] if count else []


def canvas_upload(standings: Standings) -> Upload:
    """One column, and only graded students, since an empty cell may clear a grade."""
    title = re.sub("(Final|Current) Score", r"\1 score", standings.outline.title) or "lis640"
    graded, roster = [s for s in standings.students if s.final_score is not None], standings.roster
    if roster and roster.lms == "Canvas":
        found, is_sure = standings.canvas_columns
        column = found[0] if is_sure else None
        return _canvas_from_gradebook(standings.points, graded, roster, title, column)
    rows: list[list[Value]] = [
        [s.name or s.id, s.id, "", s.score]
        for s in graded
        if s.receipt and s.receipt.lms == "Canvas" and s.receipt.name
    ]
    header: list[list[Value]] = [
        ["Student", "ID", "Section", title],
        ["Points Possible", "", "", standings.points],
    ]
    return Upload(csv_bytes(header + rows)) if rows else Upload()


def _canvas_from_gradebook(
    points: float, graded: Sequence[Standing], roster: Roster, title: str, column: int | None
) -> Upload:
    header, kept = roster.rows[0], columns(roster.rows[0], "section")[0] + 1
    possible = next((row for row in roster.rows if fold(row[0]) == "pointspossible"), None)
    maximum, remark = "", f"Canvas will ask which assignment the column '{title}' is."
    if column is not None:
        title, maximum = header[column], possible[column] if possible else ""
        remark = _scaling(points, maximum)
    rows = [
        [*header[:kept], title if column is None else Verbatim(title)],
        ["Points Possible", *[""] * (kept - 1), maximum or number_text(points)],
        *(
            [*map(_returned, roster.rows[s.person.row][:kept]), _scaled(s, maximum)]
            for s in graded
            if s.person
        ),
    ]
    return Upload(csv_bytes(rows, ";" if "," in maximum else ","), remark)


def moodle_upload(standings: Standings) -> Upload:
    """The worksheet as it came, since Moodle expects its headers in the user's language."""
    roster, students = standings.roster, standings.students
    if not roster or roster.lms != "Moodle":
        if any(s.receipt and s.receipt.lms == "Moodle" for s in students):
            return Upload(None, "Pass Moodle's grading worksheet as --roster to fill it in.")
        return Upload()
    column = maximum_column(roster.rows)
    if column is None or not _points(roster.rows[roster.people[0].row][column]):
        return Upload(
            None, "The worksheet has no Maximum Grade in points, so it was not filled in."
        )
    grade = next(iter(columns(roster.rows[0], "grade")), column - 1)
    # Moodle reads the last column, of feedback, back in. No student writes there.
    rows = [[*map(_returned, row[:-1]), Verbatim(row[-1])] for row in roster.rows]
    maximum = roster.rows[roster.people[0].row][column]
    for standing in students:
        if standing.person and standing.final_score is not None:
            # Moodle skips a grade above the maximum.
            rows[standing.person.row][grade] = _scaled(standing, maximum, capped=True)
    over = sum((s.score or 0) > standings.points for s in students if s.person)
    capped = f" Scores above the maximum were lowered to it: {over}." if over else ""
    return Upload(
        csv_bytes(filter(any, rows)), (_scaling(standings.points, maximum) + capped).strip()
    )


def _returned(cell: str) -> str:
    """As the LMS gave it, unless a spreadsheet would run it: students write some cells."""
    return cell if _RUNS.match(cell) else Verbatim(cell)


def _points(text: str) -> float:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else 0


def _scaled(standing: Standing, maximum: str, capped: bool = False) -> str:
    """Out of the LMS's own maximum, and with its decimal mark."""
    score = min(standing.score or 0, standing.among.points) if capped else standing.score or 0
    if _points(maximum) and standing.among.points:
        score *= _points(maximum) / standing.among.points
    return number_text(round(score, 2)).replace(".", "," if "," in maximum else ".")


def _scaling(points: float, maximum: str) -> str:
    if _points(maximum) == points:
        return ""
    if not _points(maximum):
        return f"Scores are out of {points:g}. Check that the LMS's maximum is the same."
    return f"Scores are scaled from {points:g} to the LMS's {_points(maximum):g} points."
