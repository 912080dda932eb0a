"""The gradebook: one SQLite file. Each change is a transaction, so a killed run loses nothing."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from lis640.gradebook.arrivals import page_name, settle
from lis640.gradebook.records import Adjustment, Mark, Receipt, Setup
from lis640.intake.rosters import Roster
from lis640_grader.errors import InputError, refuse_newer

T = TypeVar("T")
FILE, FORMAT = "gradebook.sqlite", 1
WAIT_SECONDS = 2  # for another command to close it
_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE submissions (id TEXT PRIMARY KEY, digest TEXT NOT NULL, receipt TEXT NOT NULL);
CREATE TABLE sources (digest TEXT PRIMARY KEY, work BLOB NOT NULL);
CREATE TABLE results (
    student TEXT, item TEXT, digest TEXT NOT NULL, seed TEXT NOT NULL, version TEXT NOT NULL,
    mark TEXT NOT NULL, PRIMARY KEY (student, item)
);
CREATE TABLE adjustments (
    student TEXT, item TEXT, adjustment TEXT NOT NULL, PRIMARY KEY (student, item)
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@contextmanager
def open_gradebook(folder: Path | None, create: bool = True) -> Iterator["Gradebook"]:
    """Without a folder it is kept in memory. One command at a time may have it open.

    A new one in which nothing was begun, as after bad input, is removed again.
    """
    path = folder / FILE if folder else None
    made, book = _create(path, create) if path and not path.exists() else [], None
    try:
        with closing(sqlite3.connect(path or ":memory:", timeout=WAIT_SECONDS)) as database:
            _claim(database, path)
            book = Gradebook(database, folder)
            if not (book.setup.items or create):
                raise InputError(f"{path} holds no grades yet. Grade the class first.")
            yield book
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise InputError(f"{path} is in use by another command. Let that finish.") from None
        if path and not all(os.access(place, os.W_OK) for place in (path, path.parent)):
            raise InputError(f"{path} is read-only, or its folder is. Work on a copy.") from error
        raise InputError(f"{path} cannot be used as a gradebook: {error}.") from error
    finally:
        if made and book and not book.setup.items:
            _remove(*made)


class Gradebook:
    def __init__(self, database: sqlite3.Connection, folder: Path | None) -> None:
        self._database, self.folder = database, folder

    def fact(self, name: str, shape: type[T]) -> T | None:
        """A value of which the gradebook holds one, such as the setup or the roster."""
        row = self._database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return self._decoded(row[0], shape) if row else None

    def set_fact(self, name: str, value: object) -> None:
        self._write("REPLACE INTO facts VALUES (?, ?)", [(name, _json(value))])

    @property
    def roster(self) -> Roster | None:
        return self.fact("roster", Roster)

    @cached_property
    def setup(self) -> Setup:
        return self.fact("setup", Setup) or Setup("", "", ())

    def begin(self, setup: Setup, roster: Roster | None = None, anew: bool = False) -> None:
        """Sets what everyone is marked on. `anew` discards the results, but no adjustment."""
        stored = self.setup
        if stored.items and not anew and (stored.title, stored.seed) != (setup.title, setup.seed):
            other = "another seed" if stored.title == setup.title else "another assignment"
            raise self.mixing(other)
        if anew:
            self._write("DELETE FROM results", [()])
            self.set_fact("dropped", {})
        if roster:
            self.set_fact("roster", roster)
        self.set_fact("setup", setup)
        self.setup = setup

    def mixing(self, other: str) -> InputError:
        title = f" ({self.setup.title})" if self.setup.title else ""
        return InputError(
            f"{self.folder} holds grades for {other}{title}. Choose a new folder with --out, "
            "or add --regrade to grade everyone in this one again."
        )

    def receipts(self) -> dict[str, Receipt]:
        rows = self._database.execute("SELECT id, receipt FROM submissions ORDER BY id")
        return {id: self._decoded(receipt, Receipt) for id, receipt in rows}

    def receive(self, arrivals: Iterable[tuple[Receipt, bytes]]) -> None:
        """Files each submission with its work: whatever marking it takes, in the marker's form."""
        stored, dropped = self.receipts(), self.dropped
        pages = {receipt.page.casefold() for receipt in stored.values()}
        with self._database:
            for arrived, work in arrivals:
                id = arrived.handin.id
                if dropped.get(id) == arrived.digest:
                    continue
                if id in stored:
                    receipt = settle(stored[id], arrived)
                else:
                    receipt = replace(arrived, page=page_name(id, pages))
                    pages.add(receipt.page.casefold())
                stored[id] = receipt
                self._database.execute("REPLACE INTO sources VALUES (?, ?)", [arrived.digest, work])
                self._file(receipt)

    @property
    def dropped(self) -> dict[str, str]:
        """The digest of each submission that is to stay out, by its id."""
        return self.fact("dropped", dict[str, str]) or {}

    def drop(self, receipt: Receipt) -> None:
        """Its adjustments stay, and apply to any other submission under its id."""
        self.set_fact("dropped", self.dropped | {receipt.handin.id: receipt.digest})
        self.remove(receipt)

    def remove(self, receipt: Receipt) -> None:
        """Unlike a dropped submission, it may come again."""
        self._write("DELETE FROM submissions WHERE id = ?", [(receipt.handin.id,)])

    def work(self, receipt: Receipt) -> bytes:
        query = "SELECT work FROM sources WHERE digest = ?"
        return bytes(self._database.execute(query, [receipt.digest]).fetchone()[0])

    def marks(self) -> dict[str, dict[str, Mark]]:
        """By student and item: those that are for today's submission, seed and version."""
        versions = {item.name: item.version for item in self.setup.items}
        marks: dict[str, dict[str, Mark]] = defaultdict(dict)
        for student, item, version, mark in self._database.execute(
            "SELECT student, item, version, mark FROM results JOIN submissions "
            "ON id = student AND results.digest = submissions.digest WHERE seed = ?",
            [self.setup.seed],
        ):
            if versions.get(item) == version:
                marks[student][item] = self._decoded(mark, Mark)
        return marks

    def unmarked(self) -> Iterator[tuple[Receipt, list[str]]]:
        """Each readable submission that lacks results, with the items that it lacks."""
        marks = self.marks()
        for id, receipt in self.receipts().items():
            names = [name for name in self.setup.names if name not in marks[id]]
            if names and not receipt.problem:
                yield receipt, names

    def record(
        self, receipt: Receipt, marks: Iterable[Mark], notes: Iterable[str] = (), failure: str = ""
    ) -> None:
        """`receipt` is as `unmarked` gave it. With a `failure`, the next run tries again."""
        versions = {item.name: item.version for item in self.setup.items}
        id, seed = receipt.handin.id, self.setup.seed
        rows = [
            (id, m.result.name, receipt.digest, seed, versions[m.result.name], _json(m))
            for m in marks
        ]
        notes = tuple(dict.fromkeys([*receipt.notes * (len(rows) < len(versions)), *notes]))
        with self._database:
            self._database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", rows)
            self._file(replace(receipt, notes=notes, failure=failure))

    def adjustments(self) -> Mapping[str, dict[str, Adjustment]]:
        """By student and item."""
        found: dict[str, dict[str, Adjustment]] = defaultdict(dict)
        for student, item, text in self._database.execute("SELECT * FROM adjustments"):
            found[student][item] = self._decoded(text, Adjustment)
        return found

    def adjust(self, made: Iterable[Adjustment], removed: Iterable[Adjustment] = ()) -> None:
        with self._database:
            self._database.executemany(
                "DELETE FROM adjustments WHERE student = ? AND item = ?",
                [(old.student, old.item) for old in removed],
            )
            self._database.executemany(
                "REPLACE INTO adjustments VALUES (?, ?, ?)",
                [(new.student, new.item, _json(new)) for new in made],
            )

    def _file(self, receipt: Receipt) -> None:
        row = receipt.handin.id, receipt.digest, _json(receipt)
        self._database.execute("REPLACE INTO submissions VALUES (?, ?, ?)", row)

    def _write(self, statement: str, rows: Iterable[tuple[Any, ...]]) -> None:
        with self._database:
            self._database.executemany(statement, rows)

    def _decoded(self, text: str, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(text, type=shape)
        except msgspec.DecodeError as error:
            raise InputError(f"The gradebook in {self.folder} is damaged: {error}.") from error


def _claim(database: sqlite3.Connection, path: Path | None) -> None:
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    version = database.execute("PRAGMA user_version").fetchone()[0]
    refuse_newer(path, version, FORMAT)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
    database.executescript(_SCHEMA if version == 0 else "BEGIN EXCLUSIVE; COMMIT;")


def _create(path: Path, allowed: bool) -> list[Path]:
    """Returns the file, then the folders that had to be made for it."""
    if not allowed:
        raise InputError(f"{path.parent} holds no {FILE}. Grade first, and name that folder.")
    made = [path, *(folder for folder in path.parents if not folder.exists())]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # it holds the seed
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    return made


def _remove(file: Path, *folders: Path) -> None:
    with suppress(OSError):
        file.unlink()
        for folder in folders:
            folder.rmdir()


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
