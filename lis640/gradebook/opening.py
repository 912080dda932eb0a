"""Opens a gradebook's file: makes it, brings it up to date, or says what is wrong with it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from lis640.assessment.model import GRADES, STORED
from lis640.gradebook.book import FILE, FORMAT, SCHEMA, Gradebook
from lis640.storage.files import create_once
from lis640_grader.errors import InputError, refuse_newer

WAIT_SECONDS = 60  # for another command's transaction


@contextmanager
def open_grades(folder: Path) -> Iterator[Gradebook]:
    """One that has been graded. An exam's own folder stands for its grades."""
    grades = folder / GRADES if (folder / STORED).exists() else folder
    if not (grades / FILE).exists():
        command = "lis640 exam grade" if grades != folder else "lis640 grade --out"
        raise InputError(f"{grades} holds no {FILE}. Name a folder that `{command}` has graded.")
    with open_gradebook(grades) as book:
        if not book.setup.seed:
            raise InputError(f"{grades / FILE} holds no grades yet. Grade the class first.")
        yield book


@contextmanager
def open_gradebook(folder: Path | None) -> Iterator[Gradebook]:
    """Without a folder it is kept in memory. A new one that bad input leaves unused goes again."""
    if folder is None:
        with closing(_connect(":memory:")) as database:
            _lay_out(database)
            yield Gradebook(database, None)
        return
    path = folder / FILE
    made = [] if path.exists() else _create(path)
    with _explained(path), closing(_connect(path)) as database:
        book = _up_to_date(Gradebook(database, folder), path)
        try:
            yield book
        except InputError:
            if made and not book.setup.seed:
                database.close()
                _remove(*made)
            raise


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)


def _lay_out(database: sqlite3.Connection) -> None:
    database.execute("PRAGMA page_size = 16384")  # most of it is whole notebooks
    database.executescript(f"BEGIN; {'; '.join(SCHEMA)}; COMMIT; PRAGMA journal_mode = WAL")


def _create(path: Path) -> list[Path]:
    """Returns the file, then the folders that had to be made for it."""

    def fill(draft: Path) -> None:
        with closing(_connect(draft)) as database:
            _lay_out(database)

    made = [path, *(folder for folder in path.parents if not folder.exists())]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    create_once(path, fill)  # so a file without its tables is a damaged one, never a new one
    return made


def _up_to_date(book: Gradebook, path: Path) -> Gradebook:
    (format,) = book.database.execute("PRAGMA user_version").fetchone()
    refuse_newer(path, format, FORMAT)
    if format == 0:
        raise _damaged(path, "it has no tables")
    if format == 1:
        from lis640.gradebook.migration import migrate

        migrate(book, path)
    return book


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    if not path.stat().st_size:  # before SQLite would discard the log beside it
        raise _damaged(path, "it is empty")
    try:
        yield
    except msgspec.DecodeError as error:
        raise _damaged(path, error) from error
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            raise InputError(f"{path} is held by another program. Let that finish.") from None
        if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
            raise _damaged(path, error) from error
        if not all(os.access(place, os.W_OK) for place in (path, path.parent)):
            raise InputError(f"{path} is read-only, or its folder is. Work on a copy.") from error
        raise InputError(f"{path} cannot be used as a gradebook: {error}.") from error


def _damaged(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path} is damaged: {cause}. Restore it from a copy. Deleting it starts afresh, "
        "without any mark that was given by hand."
    )


def _remove(file: Path, *folders: Path) -> None:
    with suppress(OSError):
        file.unlink()
        for folder in folders:
            folder.rmdir()
