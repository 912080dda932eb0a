"""The answer sheet: a row per paper, with a cell for each answer and another for each mark."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lis640.assessment.model import Outline, Paper, QuestionTask
from lis640.assessment.roster import columns, fold
from lis640.intake.rosters import MAX_TITLE_ROWS
from lis640.storage.spreadsheets import Rows, read_sheets
from lis640_grader.errors import InputError

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".csv", ".tsv", ".txt")
_COLUMN = re.compile(
    r"q[\s_]*(\d+)[\W_]*(answer|mark)s?(.*?)(?:\(out of.*|[ _]out[ _]of[ _]\d.*)?$",
    re.IGNORECASE | re.DOTALL,
)
_FOOTER = re.compile("totals?|sum|average|mean")
_HELP = [
    "Type what the student wrote in the answer column, or the points in the mark column.",
    "A mark overrides the answer beside it. Written questions and code have only a mark column.",
    "Type - where the student left the answer blank. An empty cell means: not yet entered.",
    "Check the version against the paper. If the paper shows another, type that one.",
    "Choices are letters: B, or A, C. A vector is 1, 2. A matrix is 1, 2; 3, 4, row by row.",
    "A table is its blanks, row by row, between semicolons, with ? for one left empty.",
    "Leave a row as it is if the student was absent, or sat the exam in a notebook.",
]


@dataclass(frozen=True)
class Row:
    number: int
    id: str
    name: str
    version: str
    cells: dict[str, tuple[str, str]]  # the answer and the mark, by task


def sheet_bytes(outline: Outline, papers: Sequence[Paper]) -> bytes:
    """Every cell is a text cell, also the empty ones, so that 3/4 does not become a date."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    header = ["id", "name", "version", *_headers(outline)]
    with Workbook(file, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})
        sheet, text = workbook.add_worksheet("Answers"), {"num_format": "@"}
        for at, title in enumerate(header):
            shade = {"bg_color": "#FFF2CC"} if " mark: " in title else {}
            sheet.set_column(at, at, 24, workbook.add_format(text | shade))
            look = {"bold": True, "text_wrap": True, "valign": "top", "bottom": 1}
            sheet.write_string(0, at, title, workbook.add_format(text | shade | look))
        for number, paper in enumerate((p for p in papers if p.owner.id), 1):
            for at, value in enumerate([paper.owner.id, paper.owner.name, paper.version]):
                sheet.write_string(number, at, value)
        sheet.set_row(0, 48)
        sheet.freeze_panes(1, 2)
        workbook.add_worksheet("How to fill it in").write_column(0, 0, _HELP)
    return file.getvalue()


def read_rows(path: Path, outline: Outline) -> tuple[list[Row], str]:
    """Of every sheet that has the header, as when each TA has a tab, with any warning."""
    sheets, warning = read_sheets(path)
    found = [(rows, at) for rows in sheets if (at := _header_index(rows)) is not None]
    if not found:
        raise InputError(
            f"{path} is not an answer sheet: no row has a header such as '{_headers(outline)[0]}'. "
            "Fill in the answers.xlsx that `lis640 exam build` wrote."
        )
    return [row for rows, start in found for row in _rows(path, rows, start, outline)], warning


def _headers(outline: Outline) -> list[str]:
    tasks = list(enumerate(outline.tasks, 1))
    answers = [f"Q{at} answer: {task.name}" for at, task in tasks if isinstance(task, QuestionTask)]
    return answers + [f"Q{at} mark: {task.name} (out of {task.points:g})" for at, task in tasks]


def _header_index(rows: Rows) -> int | None:
    heads = rows[:MAX_TITLE_ROWS]
    return next((at for at, row in enumerate(heads) if any(map(_COLUMN.match, row))), None)


def _rows(path: Path, rows: Rows, start: int, outline: Outline) -> Iterator[Row]:
    header = rows[start]
    places = _places(path, header, outline)
    ids, names, versions = (columns(header, f"(student)?{t}") for t in ("id", "name", "version"))
    if not ids:
        raise InputError(f"{path} has no column called id. Put its header back.")
    for number, row in enumerate(rows[start + 1 :], start + 2):
        if row == header or not any(row):
            continue
        typed = {place: _as_typed(row[at]) for place, at in places.items() if row[at]}
        cells = {n: (typed.get((n, "answer"), ""), typed.get((n, "mark"), "")) for n, _ in typed}
        id, name, version = (row[at[0]] if at else "" for at in (ids, names, versions))
        if cells and not (id or name):
            raise InputError(f"{path}, row {number}, has answers but no id. Type the student's id.")
        if (id or name) and (version or not _FOOTER.fullmatch(fold(id or name))):
            yield Row(number, id, name, version, cells)


def _places(path: Path, header: list[str], outline: Outline) -> dict[tuple[str, str], int]:
    """From a question's name, and "answer" or "mark", to its column."""
    tasks, places = dict(enumerate(outline.tasks, 1)), []
    for at, title in enumerate(header):
        if found := _COLUMN.match(title):
            task, kind = tasks.get(int(found[1][:9])), found[2].lower()
            if task is None or fold(found[3]) not in ("", fold(task.name)):
                raise InputError(f"{path} is another exam's sheet: this one has no {title!r}.")
            places.append(((task.name, kind), at))
    for (name, kind), count in Counter(place for place, _ in places).items():
        if count > 1:
            raise InputError(f"{path} has {count} {kind} columns for {name}. Keep one.")
    return dict(places)


def _as_typed(cell: str) -> str:
    """Outside a text cell, people type '3/4 to keep it as it is."""
    return cell.removeprefix("'")
