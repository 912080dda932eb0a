"""Turns a gradebook into the output folder's files, and tells what has changed since last time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lis640.gradebook.book import Gradebook
from lis640.gradebook.records import WHOLE, Handin, Setup
from lis640.gradebook.review import Doubt, review_list
from lis640.gradebook.standings import Standing, class_standings
from lis640.intake.rosters import Roster
from lis640.publish import output
from lis640.publish.uploads import canvas_export, grade_rows, moodle_export
from lis640.storage.spreadsheets import csv_bytes, xlsx_bytes

Scores = dict[str, float | None]  # by item, with the total under WHOLE


@dataclass(frozen=True)
class Move:
    id: str
    name: str
    before: float | None
    after: float | None
    items: tuple[str, ...]  # those whose score changed


@dataclass(frozen=True)
class Published:
    setup: Setup
    standings: list[Standing]
    review: list[Doubt]
    moved: list[Move] = field(default_factory=list)
    folder: Path | None = None
    files: dict[str, str] = field(default_factory=dict)  # with a remark on each
    remarks: list[str] = field(default_factory=list)


def publish(book: Gradebook, doubts: Sequence[str] = ()) -> Published:
    """`doubts` are this run's own, about no one student."""
    setup, folder, standings = book.setup, book.folder, class_standings(book)
    if dropped := sorted(book.dropped.keys() - {s.id for s in standings if s.receipt}):
        doubts = [*doubts, f"Dropped, until --regrade: {', '.join(dropped)}."]
    review = [Doubt("", "", reason) for reason in doubts] + review_list(setup, standings)
    if folder is None:
        return Published(setup, standings, review)
    exports = {
        output.CANVAS: canvas_export(setup, standings, book.roster),
        output.MOODLE: moodle_export(setup, standings, book.roster),
    }
    uploads = {name: export.content for name, export in exports.items() if export.content}
    files = _own_files(setup, standings, review, folder) | uploads
    remarks = [export.remark for export in exports.values() if export.remark and not export.content]
    if left_out := _left_out(standings, book.roster):
        remarks += [f"{name} leaves out {left_out}: see {output.REVIEW}." for name in uploads]
    remarks += [
        f"An output file had been edited. It is kept as {path}, but its changes do not count: "
        "make them with `lis640 adjust`."
        for path in output.write_outputs(book, folder, files)
    ]
    scores = {standing.key: _scores(standing) for standing in standings}
    before = book.fact("published", dict[str, Scores])
    book.set_fact("published", scores)
    moved = list(_moves(standings, before)) if before else []
    listed = dict.fromkeys([output.REPORT, f"{output.PAGES}/", output.GRADES, output.WORKBOOK], "")
    listed |= {name: exports[name].remark for name in uploads}
    return Published(setup, standings, review, moved, folder, listed, remarks)


def _own_files(
    setup: Setup, standings: list[Standing], review: list[Doubt], folder: Path
) -> dict[str, bytes]:
    from lis640.publish.pages import feedback_page, report_page

    rows = list(grade_rows(setup, standings))
    doubts = [("id", "name", "reason"), *((doubt.id, doubt.name, doubt.reason) for doubt in review)]
    return {
        **{f"{output.PAGES}/{s.receipt.page}": feedback_page(s) for s in standings if s.receipt},
        output.REPORT: report_page(setup, standings, review, folder),
        output.GRADES: csv_bytes(rows),
        output.WORKBOOK: xlsx_bytes(rows),
        output.REVIEW: csv_bytes(doubts),
    }


def _left_out(standings: Sequence[Standing], roster: Roster | None) -> str:
    """Words for the submissions whose grade no LMS will get."""

    def uploaded(standing: Standing, handin: Handin) -> bool:
        known = standing.person if roster and roster.lms else handin.lms == "Canvas"
        return bool(known) and standing.final_score is not None

    count = sum(not uploaded(s, s.receipt.handin) for s in standings if s.receipt)
    noun = "submission" if count == 1 else "submissions"
    return f"{count} {noun} with no final grade or no student in the LMS" if count else ""


def _scores(standing: Standing) -> Scores:
    return {WHOLE: standing.score} | {result.name: result.score for result in standing.exercises}


def _moves(standings: Sequence[Standing], published: dict[str, Scores]) -> Iterator[Move]:
    for standing in standings:
        earlier = (published[key] for key in standing.keys if key in published)
        before, after = next(earlier, {WHOLE: None}), _scores(standing)
        graded_twice = before[WHOLE] is not None and after[WHOLE] is not None
        changed = [n for n in before | after if n and before.get(n, 0) != after.get(n, 0)]
        items = tuple(changed) if graded_twice else ()
        if items or before[WHOLE] != after[WHOLE]:
            yield Move(standing.id, standing.name, before[WHOLE], after[WHOLE], items)
