"""The gradebook: one SQLite file that many processes use at once, in short transactions."""

import itertools
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lis640.assessment.late import LatePolicy
from lis640.assessment.model import GRADES, STORED, Assessment, Outline, load_exam
from lis640.assessment.roster import Roster
from lis640.gradebook.ledger import Entry, Ledger
from lis640.gradebook.receipts import Receipt, Response
from lis640.storage.files import path_from
from lis640_grader.result import ExerciseResult

T = TypeVar("T")
FILE, FORMAT = "gradebook.sqlite", 2
# What is written beside it.
PAGES, EDITED = "feedback", "edited"
REPORT, TABLE, WORKBOOK = "report.html", "grades.csv", "grades.xlsx"
CANVAS, MOODLE, REVIEW = "canvas.csv", "moodle.csv", "review.csv"

SCHEMA = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
    "CREATE TABLE receipts (student TEXT PRIMARY KEY, receipt TEXT NOT NULL)",
    "CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    """CREATE TABLE results (
        student TEXT, task TEXT, basis TEXT NOT NULL, response TEXT NOT NULL, result TEXT NOT NULL,
        PRIMARY KEY (student, task))""",
    "CREATE TABLE ledger (number INTEGER PRIMARY KEY, entry TEXT NOT NULL)",
    *(
        f"CREATE TRIGGER no_{change} BEFORE {change} ON ledger "
        "BEGIN SELECT RAISE(ABORT, 'the ledger is only ever appended to'); END"
        for change in ("update", "delete")
    ),
    f"PRAGMA user_version = {FORMAT}",
)
_RESPONSE, _RESULT = msgspec.json.Decoder(Response), msgspec.json.Decoder(ExerciseResult)

# With its basis: all that it was made from, so that it counts only while that stays the same.
StoredResult = tuple[str, Response, ExerciseResult]


class Setup(Struct, frozen=True):
    """What everyone is marked on."""

    outline: Outline
    seed: str = ""
    versions: dict[str, str] = {}  # by task: it changes whenever judging again could differ
    basis: str = ""  # words for where the list of tasks came from
    late: LatePolicy | None = None


class Gradebook:
    def __init__(self, database: sqlite3.Connection, folder: Path | None) -> None:
        self.database, self.folder = database, folder

    @contextmanager
    def transaction(self, write: bool = True, flush: bool = True) -> Iterator[None]:
        """All or nothing. Without `flush`, a power cut may take back what can be made again."""
        if self.database.in_transaction:
            yield
            return
        self.database.execute(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
        with self.database:
            self.database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield

    def fact(self, name: str, shape: type[T]) -> T | None:
        """A value of which the gradebook holds one, such as the setup or the roster."""
        row = self.database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return msgspec.json.decode(row[0], type=shape) if row else None

    def set_fact(self, name: str, value: object) -> None:
        self._write("REPLACE INTO facts VALUES (?, ?)", [(name, _json(value))])

    @property
    def roster(self) -> Roster | None:
        return self.fact("roster", Roster)

    @property
    def setup(self) -> Setup:
        return self.fact("setup", Setup) or Setup(Outline(""))

    @property
    def exam_folder(self) -> Path | None:
        return exam_folder_of(self.folder) if self.folder else None

    def assessment(self) -> Assessment | None:
        """An exam's lies in its folder. Homework's is here, once this version has graded it."""
        folder = self.exam_folder
        return load_exam(folder) if folder else self.fact("assessment", Assessment)

    def name_for(self, path: Path) -> str:
        """A sheet's or a download's name here. It stays when the file and we move together."""
        path = path.resolve()
        if self.folder is None:
            return path.name
        with self.transaction(flush=False):
            places, here = self._places, [path_from(path, self.folder.resolve()), str(path)]
            known = (name for way in here for name in places if way in places[name])
            numbered = (f"{path.name} ({number})" for number in itertools.count(2))
            names = itertools.chain([path.name, f"{path.parent.name}/{path.name}"], numbered)
            name = next(known, None) or next(name for name in names if name not in places)
            self.set_fact("places", places | {name: here})
        return name

    def retire(self, name: str) -> None:
        """The file in its place is another one from now on."""
        self.set_fact("places", self._places | {name: []})

    def places(self, name: str = "") -> list[Path]:
        """Where one sheet or download, or each, was last seen, and would be if it moved with us."""
        ways = (way for own, ways in self._places.items() if name in ("", own) for way in ways)
        return [(self.folder or Path()) / way for way in ways]

    @property
    def _places(self) -> dict[str, list[str]]:
        return self.fact("places", dict[str, list[str]]) or {}

    def receipts(self) -> dict[str, Receipt]:
        rows = self.database.execute("SELECT student, receipt FROM receipts ORDER BY student")
        return {id: msgspec.json.decode(receipt, type=Receipt) for id, receipt in rows}

    def file(self, receipts: Iterable[Receipt]) -> None:
        rows = [(receipt.id, _json(receipt)) for receipt in receipts]
        self._write("REPLACE INTO receipts VALUES (?, ?)", rows)

    def keep(self, contents: Mapping[str, bytes]) -> None:
        """By their digests. None is ever removed, so what an entry was made for can be seen."""
        query = "SELECT 1 FROM contents WHERE digest = ?"
        new = [
            row for row in contents.items() if not self.database.execute(query, row[:1]).fetchone()
        ]
        self._write("INSERT OR IGNORE INTO contents VALUES (?, ?)", new)

    def content(self, digest: str) -> bytes:
        query = "SELECT content FROM contents WHERE digest = ?"
        row = self.database.execute(query, [digest]).fetchone()
        return bytes(row[0]) if row else b""

    def results(self, student: str) -> dict[str, StoredResult]:
        query = "SELECT task, basis, response, result FROM results WHERE student = ?"
        return {
            task: (basis, _RESPONSE.decode(response), _RESULT.decode(result))
            for task, basis, response, result in self.database.execute(query, [student])
        }

    def record(self, receipt: Receipt, results: Iterable[StoredResult], **found: Any) -> None:
        """`found` are what marking sets in the receipt, unless a newer one has come meanwhile."""
        rows = [(receipt.id, r.name, basis, _json(given), _json(r)) for basis, given, r in results]
        with self.transaction(flush=False):
            query = "SELECT receipt FROM receipts WHERE student = ?"
            (text,) = self.database.execute(query, [receipt.id]).fetchone()
            if (current := msgspec.json.decode(text, type=Receipt)).digest == receipt.digest:
                self._write("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", rows)
                self.file([replace(current, **found)])

    def forget_results(self) -> None:
        self._write("DELETE FROM results", [()])

    def ledger(self) -> Ledger:
        rows = self.database.execute("SELECT entry FROM ledger ORDER BY number")
        return Ledger(
            msgspec.json.decode(f"[{','.join(row for (row,) in rows)}]", type=list[Entry])
        )

    def append(self, entries: Iterable[Entry], dated: bool = True) -> None:
        with self.transaction():
            (last,) = self.database.execute("SELECT max(number) FROM ledger").fetchone()
            now = datetime.now(UTC) if dated else None
            rows = [
                (number, _json(replace(entry, number=number, at=entry.at or now)))
                for number, entry in enumerate(entries, (last or 0) + 1)
            ]
            self._write("INSERT INTO ledger VALUES (?, ?)", rows)

    def _write(self, statement: str, rows: list[Any]) -> None:
        if rows:
            with self.transaction(flush=False):
                self.database.executemany(statement, rows)


def is_output(name: str) -> bool:
    """Whether this path within a gradebook's folder is one that we write."""
    tables = name in (REPORT, TABLE, WORKBOOK, CANVAS, MOODLE, REVIEW)
    return tables or bool(re.match(rf"{FILE}|{PAGES}/(.*\.html)?$|{EDITED}/", name))


def exam_folder_of(grades: Path) -> Path | None:
    """The folder of the exam that these are the grades of, if they are an exam's."""
    folder = grades.parent.parent if grades.match(GRADES) else grades.resolve().parent.parent
    return folder if grades.resolve().match(GRADES) and (folder / STORED).exists() else None


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
