"""Writes the output folder's files, and keeps any that someone has edited."""

import hashlib
import itertools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from lis640.gradebook.book import FILE, Gradebook
from lis640.storage.files import write_atomically
from lis640_grader.errors import InputError

PAGES, EDITED = "feedback", "edited"
REPORT, GRADES, WORKBOOK = "report.html", "grades.csv", "grades.xlsx"
CANVAS, MOODLE, REVIEW = "canvas.csv", "moodle.csv", "review.csv"

Written = dict[str, list[str]]  # the digests that each file may have if nobody has edited it


def is_output(name: str) -> bool:
    """Whether this path within an output folder is one that we write."""
    tables = name in (REPORT, GRADES, WORKBOOK, CANVAS, MOODLE, REVIEW)
    return tables or bool(re.match(rf"{FILE}|{PAGES}/(.*\.html)?$|{EDITED}/", name))


def write_outputs(book: Gradebook, folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Also removes earlier outputs that no longer apply. Returns where edited files were kept."""
    before: Written = book.fact("written", dict[str, list[str]]) or {}
    now = {name: [_digest(content)] for name, content in files.items()}
    # Noted first, so that a run killed halfway takes none of its own files for an edited one.
    either = {name: before.get(name, []) + now.get(name, []) for name in before | now}
    book.set_fact("written", either)
    try:
        (folder / PAGES).mkdir(exist_ok=True)
        kept = list(_replace(folder, files, either))
    except OSError as error:
        raise InputError(
            f"{error.filename} cannot be replaced: {error.strerror}. Close it if it is open, then "
            f"run: lis640 report {folder}"
        ) from error
    book.set_fact("written", now)
    return kept


def _replace(folder: Path, files: Mapping[str, bytes], ours: Written) -> Iterator[Path]:
    for name, digests in ours.items():
        path = folder / name
        content = path.read_bytes() if path.exists() else None
        if content == files.get(name):
            continue
        if content is not None and _digest(content) not in digests:
            yield _set_aside(path, folder / EDITED)
        if name in files:
            write_atomically(path, files[name])
        else:
            path.unlink(missing_ok=True)


def _set_aside(path: Path, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    names = (folder / f"{path.stem}.{number}{path.suffix}" for number in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
