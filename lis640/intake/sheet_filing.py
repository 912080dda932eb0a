"""Enters an answer sheet in the ledger: what has changed in it since it was last read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as changed
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.model import Assessment
from lis640.assessment.roster import id_key
from lis640.gradebook.book import Gradebook
from lis640.gradebook.ledger import Entry, HandMark, PaperVersion, is_by, undoing
from lis640.gradebook.on_paper import cell_entries
from lis640.gradebook.receipts import Receipt
from lis640.gradebook.responses import responses_of
from lis640.gradebook.standings import Standings
from lis640.intake.answer_sheets import Row, read_rows
from lis640.intake.filing import Filing
from lis640.render.words import first_few
from lis640_grader.errors import InputError


def file_sheet(book: Gradebook, exam: Assessment, path: Path, by: str = "") -> list[str]:
    """Each sheet speaks only for itself: no other's cell is touched. Returns remarks on it."""
    rows, warning = read_rows(path, exam.outline)
    with book.transaction():
        sheet, ledger = book.name_for(path), book.ledger()
        before, is_known = (
            _given_by(sheet, by, ledger.in_force),
            any(e.sheet == sheet for e in ledger.entries),
        )
        if not (is_known or any(row.cells for row in rows)):
            raise InputError(f"{path} has no answer and no mark in it. Was it saved after typing?")
        filed = dict(_filed(Filing(book, exam), path, rows))
        entries, remarks = list(_entries(exam, filed)), [warning] if warning else []
        earlier = {entry.student for entry in before.values()}
        if entries and earlier and earlier.isdisjoint(filed):  # it is used for the next pile
            listed = ", ".join(first_few(sorted(earlier), 5))
            remarks.append(f"{sheet} no longer lists {listed}. What it gave them stays.")
            book.retire(sheet)
            sheet, before = book.name_for(path), {}
        now = {_cell(entry): replace(entry, sheet=sheet, by=by) for entry in entries}
        gone = [entry for cell, entry in before.items() if cell not in now]
        new = [entry for cell, entry in now.items() if cell not in before]
        book.append([*undoing(gone, by, sheet), *_against_responses(book, new)])
    blank = {id for id, row in filed.items() if not row.cells}
    for other in sorted({e.sheet for e in ledger.in_force if e.student in blank} - {"", sheet}):
        if not any(place.exists() for place in book.places(other)):
            remarks.append(
                f"{other} is no longer where it was, but what it gave still counts. If {sheet} is "
                "that sheet, give it its old name and place to take back the rows that you cleared."
            )
    return remarks


def _given_by(sheet: str, by: str, in_force: Sequence[Entry]) -> dict[Entry, Entry]:
    """By what each says. Two people who sign a file of one name have a sheet each."""
    entries = [entry for entry in in_force if entry.sheet == sheet]
    signer = by or (entries[-1].by if entries else "")
    return {_cell(entry): entry for entry in entries if is_by(entry, signer)}


def _cell(entry: Entry) -> Entry:
    """What it says, whoever entered it and whenever."""
    entry = replace(entry, response="") if isinstance(entry, HandMark) else entry
    return replace(entry, by="", sheet="", at=None, number=0)


def _filed(filing: Filing, path: Path, rows: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    """Each row under the id of its student's receipt, which is made if they have none."""
    named = [Receipt(row.id or row.name, name=row.name) for row in rows]
    owners = filing.owners(named)
    for receipt, row in _merged(path, zip(named, rows, strict=True), owners):
        owner = owners[receipt.id]
        stored = filing.find(receipt.id, owner, as_notebook=False)
        if stored or row.cells:
            receipt = stored or replace(receipt, id=filing.free_id(owner or receipt.id))
            filing.put(replace(receipt, owner=owner))
            yield receipt.id, row


def _merged(
    path: Path, rows: Iterator[tuple[Receipt, Row]], owners: dict[str, str]
) -> list[tuple[Receipt, Row]]:
    """One student may have several rows, as long as they do not disagree."""
    found: dict[str, tuple[Receipt, Row]] = {}
    for receipt, row in rows:
        key = id_key(owners[receipt.id] or receipt.id)
        first = found.get(key, (receipt, row))[1]
        both = first.cells.keys() & row.cells.keys()
        if any(first.cells[name] != row.cells[name] for name in both) or (
            first.cells and row.cells and first.version.upper() != row.version.upper()
        ):
            raise InputError(
                f"{path}: rows {first.number} and {row.number} are both for {receipt.id!r}, "
                "and they disagree. Keep one."
            )
        if row.cells or key not in found:
            found[key] = receipt, changed(row, cells=first.cells | row.cells)
    return list(found.values())


def _entries(exam: Assessment, filed: dict[str, Row]) -> Iterator[Entry]:
    tasks = exam.outline.tasks
    for id, row in filed.items():
        for task in (task for task in tasks if task.name in row.cells):
            yield from (replace(e, student=id) for e in cell_entries(task, *row.cells[task.name]))
        if row.cells and row.version:
            yield PaperVersion(row.version, student=id)


def _against_responses(book: Gradebook, entries: Sequence[Entry]) -> Iterator[Entry]:
    """A mark is for what the student's notebook, if they have one, says now."""
    marked = {entry.student for entry in entries if isinstance(entry, HandMark)}
    students = (s for s in Standings(book).students if s.id in marked)
    responses = {student.id: responses_of(student) for student in students}
    for entry in entries:
        response = responses.get(entry.student, {}).get(entry.task)
        if response and isinstance(entry, HandMark):
            entry = replace(entry, response=response.digest)
        yield entry
