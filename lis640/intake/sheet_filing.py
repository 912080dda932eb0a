"""Enters an answer sheet in the ledger: what has changed in it since it was last read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as changed
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.model import Assessment
from lis640.assessment.roster import id_key
from lis640.gradebook.book import Gradebook
from lis640.gradebook.ledger import Entry, HandMark, PaperVersion, undoing
from lis640.gradebook.on_paper import cell_entries
from lis640.gradebook.receipts import Receipt
from lis640.gradebook.responses import responses_of
from lis640.gradebook.standings import Standings
from lis640.intake.answer_sheets import Row, read_rows
from lis640.intake.filing import Filing
from lis640.render.words import counted
from lis640_grader.errors import InputError


def file_sheet(book: Gradebook, exam: Assessment, path: Path, by: str = "") -> list[str]:
    """Each sheet speaks only for itself: no other's cell is touched. Returns remarks on it."""
    rows, warning = read_rows(path, exam.outline)
    with book.transaction():
        sheet = book.name_for(path)
        before = {_cell(e): e for e in book.ledger().in_force if e.sheet == sheet}
        if not (before or any(row.cells for row in rows)):
            raise InputError(f"{path} has no answer and no mark in it. Was it saved after typing?")
        filed = dict(_filed(Filing(book, exam), path, rows))
        now = {_cell(e): replace(e, sheet=sheet, by=by) for e in _entries(exam, filed)}
        earlier = {entry.student for entry in before.values()}
        # A file that is used again for the next pile of papers takes back none of the last.
        is_next_pile = bool(now) and earlier.isdisjoint(filed)
        gone = [entry for cell, entry in before.items() if cell not in now and not is_next_pile]
        new = [entry for cell, entry in now.items() if cell not in before]
        book.append([*undoing(gone, by, sheet), *_against_responses(book, new)])
    stay = f"{sheet} no longer lists {counted(len(earlier), 'student')}. What it gave them stays."
    return [remark for remark in (warning, stay if earlier and is_next_pile else "") if remark]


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
