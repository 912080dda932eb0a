"""Turns a gradebook into the files beside it, and tells what has changed since last time."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec import Struct

from lis640.gradebook.book import (
    CANVAS,
    EDITED,
    MOODLE,
    PAGES,
    REPORT,
    REVIEW,
    TABLE,
    WORKBOOK,
    Gradebook,
)
from lis640.gradebook.review import Doubt
from lis640.gradebook.standing import Standing
from lis640.gradebook.standings import Standings
from lis640.publish.pages import feedback_page, report_page
from lis640.publish.uploads import MOODLE_AGAIN, canvas_upload, grade_rows, left_out, moodle_upload
from lis640.publish.writing import Files, Record, Writer
from lis640.storage.spreadsheets import csv_bytes, xlsx_bytes
from lis640_grader.errors import InputError

LOCK, WAIT_SECONDS = ".lis640-lock", 3600
Scores = dict[str, float | None]  # by task, with the total under ""


class Move(Struct, frozen=True):
    id: str
    name: str
    before: float | None
    after: float | None
    items: tuple[str, ...]  # the tasks whose score changed


class _Last(Struct, frozen=True):
    """What was published last."""

    scores: dict[str, Scores]  # by the key of each student
    entry: int | None = None  # the ledger's last, if every page was up to date with it


@dataclass(frozen=True)
class Publication:
    standings: Standings
    review: list[Doubt]
    moved: list[Move] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # with a remark on each
    remarks: list[str] = field(default_factory=list)


def publish(book: Gradebook, doubts: Sequence[str] = (), every_page: bool = True) -> Publication:
    """`doubts` are this run's own, about no one student.

    Without `every_page`, only the pages that new entries or new scores touch are made again.
    """
    if book.folder is None:
        return Publication(standings := Standings(book), _review(standings, doubts))
    with _turn_at(book.folder):
        standings, last = Standings(book), book.fact("published", _Last)
        record = book.fact("written", Record) or {}
        writer = Writer(book.folder, record, partial(book.set_fact, "written"))
        students = [student for student in standings.students if student.receipt]
        touched = students if every_page else _touched(standings, students, last)
        remarks = _write(writer, _pages(touched))  # first: they need no other student's results

        scores = {student.key: _scores(student) for student in standings.students}
        moves = {s: move for s in standings.students if last and (move := _move(s, scores, last))}
        review, done = _review(standings, doubts), set(touched)
        rest = [s for s in students if s not in done and (s in moves or _page(s) not in record)]
        uploads = {CANVAS: canvas_upload(standings), MOODLE: moodle_upload(standings)}
        files = _pages(rest) | _tables(standings, review, book.folder)
        files |= {name: upload.content for name, upload in uploads.items() if upload.content}
        gone = writer.record.keys() - files.keys() - set(map(_page, students))
        remarks += _write(writer, {**dict.fromkeys(gone), **files})
        book.set_fact("published", _Last(scores, len(standings.ledger.entries)))

    listed = dict.fromkeys([REPORT, f"{PAGES}/", TABLE, WORKBOOK], "")
    for name, upload in uploads.items():
        if upload.content:
            listed[name] = upload.remark
            remarks += [f"{name} leaves out {who}: see {REVIEW}." for who in left_out(standings)]
        elif upload.remark:
            remarks.append(upload.remark)
    if last and MOODLE in listed:
        remarks.append(MOODLE_AGAIN)
    if every_page and standings.roster and standings.roster.warning:
        remarks.append(standings.roster.warning)
    return Publication(standings, review, list(moves.values()), listed, remarks)


@contextmanager
def _turn_at(folder: Path) -> Iterator[None]:
    """Commands publish in turn, so the last shows every mark. The gradebook itself stays free."""
    with closing(sqlite3.connect(folder / LOCK, timeout=WAIT_SECONDS)) as lock:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")  # a lock that every system has, and that dies with us
        yield


def _touched(standings: Standings, students: list[Standing], last: _Last | None) -> list[Standing]:
    if last is None or last.entry is None:
        return students
    keys = {entry.student for entry in standings.ledger.entries[last.entry :]}
    return students if "" in keys else [s for s in students if not keys.isdisjoint(s.keys)]


def _write(writer: Writer, files: Files) -> list[str]:
    """Returns a remark on each file that someone had edited."""
    try:
        edited = [name for name in files if writer.is_edited(name, files[name])]
        kept = [writer.move_aside(name, EDITED) for name in edited]
        writer.write(files)
    except OSError as error:
        raise InputError(
            f"{error.filename2 or error.filename} cannot be replaced: {error.strerror}. No mark is "
            f"lost. Close it if it is open, then run: lis640 report {writer.folder}"
        ) from error
    return [
        f"An output file had been edited. It is kept as {path}, but its changes do not count: "
        "make them with `lis640 adjust`."
        for path in kept
    ]


def _page(student: Standing) -> str:
    assert student.receipt
    return f"{PAGES}/{student.receipt.page}.html"


def _pages(students: Iterable[Standing]) -> dict[str, bytes]:
    return {_page(student): feedback_page(student) for student in students}


def _tables(standings: Standings, review: list[Doubt], folder: Path) -> dict[str, bytes]:
    rows = list(grade_rows(standings))
    doubts = [("id", "name", "reason"), *((doubt.id, doubt.name, doubt.reason) for doubt in review)]
    return {
        REPORT: report_page(standings, review, folder),
        TABLE: csv_bytes(rows),
        WORKBOOK: xlsx_bytes(rows),
        REVIEW: csv_bytes(doubts),
    }


def _review(standings: Standings, doubts: Sequence[str]) -> list[Doubt]:
    return [*map(Doubt, doubts), *standings.review]


def _scores(student: Standing) -> Scores:
    return {"": student.score} | {name: mark.score for name, mark in student.marks.items()}


def _move(student: Standing, scores: dict[str, Scores], last: _Last) -> Move | None:
    # Someone who is missing now may have had work under their own id.
    keys = student.keys if student.receipt else [*student.keys, student.id]
    earlier = (
        last.scores[key]
        for key in keys
        if key in last.scores and (key == student.key or key not in scores)
    )
    before, after = next(earlier, {"": None}), scores[student.key]
    if before == after:
        return None
    changed = [n for n in before | after if n and (before.get(n) or 0) != (after.get(n) or 0)]
    tasks = tuple(changed) if before[""] is not None and after[""] is not None else ()
    has_moved = tasks or before[""] != after[""]
    return Move(student.id, student.name, before[""], after[""], tasks) if has_moved else None
