"""What each student handed in: a notebook, a row of an answer sheet, or both."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lis640.assessment.model import Exam
from lis640.gradebook.book import Gradebook
from lis640.gradebook.linking import Link, link
from lis640.gradebook.records import Handin, Receipt
from lis640.intake.answer_sheets import SUFFIXES, Entry, Row, read_rows
from lis640.intake.downloads import open_download
from lis640.intake.plain import may_hold_code
from lis640.intake.rosters import Person, Roster, id_key
from lis640.intake.submissions import read_submissions
from lis640_grader.errors import InputError


class Sitting(Struct, frozen=True):
    student: str  # who handed it in, as the id that their paper was built for; or empty
    notebook: bytes = b""  # an encoded Submission
    handed_as: str = ""  # the id that the notebook came under
    version: str = ""  # as the sheet has it
    entries: dict[str, Entry] = {}


def sitting_of(book: Gradebook, receipt: Receipt) -> Sitting:
    return msgspec.msgpack.decode(book.work(receipt), type=Sitting)


def check_answers(path: Path) -> None:
    """A scan or a document would otherwise be filed as a student of its name."""
    if path.is_file() and not (path.suffix.lower() in SUFFIXES or may_hold_code(path.name)):
        raise InputError(
            f"{path} is no notebook, zip or answer sheet. Save a sheet as .xlsx or .csv, and "
            "type answers on paper into one."
        )


def receive(book: Gradebook, exam: Exam, path: Path, own: Sequence[Path]) -> list[str]:
    """Adds these answers to what the gradebook has. Returns doubts about no one student."""
    if path.is_file() and path.suffix.lower() in SUFFIXES:
        _receive_rows(book, exam, path)
        return []
    earlier = [receipt.handin for receipt in book.receipts().values() if receipt.handin.files]
    download = open_download(path, own, earlier)
    _receive_notebooks(book, exam, read_submissions(download))
    return download.doubts


def _receive_notebooks(book: Gradebook, exam: Exam, read: list[tuple[Receipt, bytes]]) -> None:
    filed = _Filed(book)
    students, arrivals = _students([receipt.handin for receipt, _ in read], exam, book.roster), []
    for receipt, notebook in read:
        id, student = receipt.handin.id, students[receipt.handin.id]
        stored, sitting = filed.find(id, student, as_notebook=True)
        handin = replace(receipt.handin, id=stored.handin.id if stored else filed.free(id))
        if stored and stored.handin.id != id:  # filed under the id that the sheet gave
            handin = replace(handin, lms="", name=stored.handin.name)
        # A notebook adds to a row of the sheet, and is no rival to it.
        download = stored.download if stored and not sitting.notebook else receipt.download
        sitting = replace(sitting, student=student, notebook=notebook, handed_as=id)
        arrivals.append(_arrival(replace(receipt, handin=handin, download=download), sitting))
    book.receive(arrivals)


def _receive_rows(book: Gradebook, exam: Exam, path: Path) -> None:
    """A cell left empty keeps what another sheet gave, but clears what this one did."""
    rows, source, filed = read_rows(path, exam.outline), str(path.resolve()), _Filed(book)
    if not any(row.entries for row in rows):
        raise InputError(f"{path} has no answer and no mark in it. Was it saved after typing?")
    handins = [Handin(row.id or row.name, {}, name=row.name) for row in rows]
    students, arrivals, emptied = _students(handins, exam, book.roster), [], []
    for handin, row in _merged(path, zip(handins, rows, strict=True), students):
        student = students[handin.id]
        stored, sitting = filed.find(handin.id, student, as_notebook=False)
        kept = {name: entry for name, entry in sitting.entries.items() if entry.source != source}
        if not (row.entries or kept != sitting.entries):
            continue
        entries = dict(sorted((kept | row.entries).items()))
        version = (row.version if row.entries else sitting.version) if entries else ""
        if stored and not (entries or sitting.notebook):
            emptied.append(stored)
            continue
        receipt = Receipt(replace(handin, id=filed.free(student or handin.id)), source, "")
        receipt = Receipt(stored.handin, stored.download, "") if stored else receipt
        sitting = replace(sitting, student=student, version=version, entries=entries)
        arrivals.append(_arrival(receipt, sitting))
    book.receive(arrivals)
    for receipt in emptied:
        book.remove(receipt)


def _merged(
    path: Path, rows: Iterable[tuple[Handin, Row]], students: dict[str, str]
) -> list[tuple[Handin, Row]]:
    """One student may have several rows, as long as they do not disagree."""
    found: dict[str, tuple[Handin, Row]] = {}
    for handin, row in rows:
        key = id_key(students[handin.id] or handin.id)
        first = found.get(key, (handin, row))[1]
        both = first.entries.keys() & row.entries.keys()
        if any(first.entries[name] != row.entries[name] for name in both) or (
            first.entries and row.entries and first.version.upper() != row.version.upper()
        ):
            raise InputError(
                f"{path}: rows {first.number} and {row.number} are both for {handin.id!r}, "
                "and they disagree. Keep one."
            )
        if row.entries or key not in found:
            entries = first.entries | row.entries
            found[key] = handin, Row(row.number, row.id, row.name, row.version, entries)
    return list(found.values())


def _students(handins: Sequence[Handin], exam: Exam, roster: Roster | None) -> dict[str, str]:
    """Whose each is. The roster given for grading may know ids that the build's did not."""
    owners = [paper.owner for paper in exam.papers if paper.owner.id]
    people = tuple(Person(o.id, o.name, (*o.aliases, o.stem)) for o in owners)
    built = Roster(people, exam.roster.lms if exam.roster else "", [])
    listed = link(handins, roster) if roster else {}
    known_as = [
        Handin(h.id, {}, name=p.name, aliases=(p.id, *p.aliases)) if p else h
        for h in handins
        for p in [_only(listed.get(h.id, Link()))]
    ]
    direct, indirect = link(handins, built), link(known_as, built)
    found = {h.id: _only(direct[h.id]) or _only(indirect[h.id]) for h in handins}
    return {id: person.id if person else "" for id, person in found.items()}


def _only(found: Link) -> Person | None:
    return found.person or (found.candidates[0] if len(found.candidates) == 1 else None)


def _arrival(receipt: Receipt, sitting: Sitting) -> tuple[Receipt, bytes]:
    work = msgspec.msgpack.encode(sitting)
    return replace(receipt, digest=hashlib.sha256(work).hexdigest()), work


class _Filed:
    """The gradebook's sittings, so that a student's notebook and row come together."""

    def __init__(self, book: Gradebook) -> None:
        self.receipts = book.receipts()
        self._by_student: dict[str, list[tuple[Receipt, Sitting]]] = {}
        for id, receipt in self.receipts.items():
            sitting = sitting_of(book, receipt)
            self._by_student.setdefault(id_key(sitting.student or id), []).append(
                (receipt, sitting)
            )

    def find(self, id: str, student: str, as_notebook: bool) -> tuple[Receipt | None, Sitting]:
        """A second notebook under another name is another submission, for a person to judge."""
        own = self._by_student.get(id_key(student or id), [])
        own = [(r, s) for r, s in own if s.student == student]
        fitting = [(r, s) for r, s in own if not as_notebook or s.handed_as in ("", id)]
        if not fitting and id in self.receipts:  # it was nobody's until the roster grew
            fitting = [(r, s) for r, s in self._by_student.get(id_key(id), []) if not s.student]
        return fitting[0] if fitting else (None, Sitting(student))

    def free(self, id: str) -> str:
        """An LMS's number for one student may be the roster's for another."""
        return self.free(f"{id}+") if id in self.receipts else id
