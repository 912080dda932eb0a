"""One student's code, gathered from a file, a folder or an archive."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from .files import MB, ONE_STUDENT, archive_files, folder_files, is_stray, read_file
from .kinds import (
    UNTOLD,
    Kind,
    is_exported_page,
    is_notebook,
    kind_of,
    may_hold_code,
    stem_of,
    why_not_read,
)
from .sources import SourceFile, read_source
from .tars import Allowance

MAX_CODE = 1 * MB
MAX_WORDS = 100_000  # and line ends. These, more than bytes, are what parsing costs.
MAX_FILES = 1000
MAX_ARCHIVE_DEPTH = 3
MAX_LOOKS = 20  # into files whose names do not tell whether they are notebooks
_WORD = re.compile(r"[\w.]+|[\n;]")


@dataclass(frozen=True)
class Submission:
    id: str
    files: tuple[SourceFile, ...]
    notes: tuple[str, ...] = ()  # on files that cannot be read

    @property
    def texts(self) -> list[str]:
        """The code of every cell and script."""
        return [cell.text for file in self.files for cell in file.cells]


class _TooMuch(InputError):
    """A limit on the whole submission, which leaving out one file would not cure."""


def read_submission(path: Path) -> Submission:
    """Reads what is known to be one student's work."""
    return submission_from_files(*submission_files(path))


def submission_files(path: Path) -> tuple[str, Mapping[str, bytes]]:
    """The id and the files of a script, a notebook, a folder or an archive."""
    if not os.path.lexists(path):
        raise InputError(f"There is no file or folder called {path}.")
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises without permission)
        return path.resolve().name, folder_files(path)
    if kind_of(path.name) is Kind.ARCHIVE:
        return stem_of(path.name), archive_files(path)
    if may_hold_code(path.name) or (kind_of(path.name) in UNTOLD and is_notebook(read_file(path))):
        return stem_of(path.name), {path.name.lstrip("."): read_file(path)}
    raise InputError(
        why_not_read(path.name)
        or f"{path.name} is not a .py file, a notebook (.ipynb), a folder, a .zip or a .tar.gz."
    )


def submission_from_files(id: str, files: Mapping[str, bytes]) -> Submission:
    """Reads the scripts, notebooks and archives among `files`, known to be one student's.

    An unreadable file becomes a note. With no readable one, this raises InputError.
    """
    found = list(_gather(files, "", 0, _Budget()))
    sources = tuple(item for item in found if isinstance(item, SourceFile))
    notes = [item for item in found if isinstance(item, str)]
    printed = [item for item in found if isinstance(item, _Printed)]
    if not sources:
        notes = notes or [
            f"{id} holds no .py file and no notebook.",
            *(why_not_read(item.path) for item in printed),
        ]
        raise InputError(" ".join(notes[:5]))
    if not any(file.is_notebook for file in sources):
        stems = {stem_of(file.path) for file in sources}
        notes += [why_not_read(p.path) for p in printed if p.is_export and p.stem not in stems]
    return Submission(id, sources, tuple(notes))


@dataclass(frozen=True)
class _Printed:
    """A document or a web page. Beside code it is a report, unless it stands for a notebook."""

    path: str
    is_export: bool

    @property
    def stem(self) -> str:
        return stem_of(self.path)


@dataclass
class _Budget:
    """What one submission has used, over all the archives within it."""

    files: int = 0
    entries: int = 0
    size: int = 0
    code: int = 0
    words: int = 0
    looks: int = 0
    unpacking: Allowance = field(default_factory=lambda: Allowance(ONE_STUDENT.total_bytes))

    def spend_entries(self, count: int) -> None:
        self.entries += count
        if self.entries > 2 * ONE_STUDENT.entries:
            raise _TooMuch("The submission's archives hold too many files.")

    def spend_file(self, data: bytes) -> None:
        self.files += 1
        self.size += len(data)
        if self.files > MAX_FILES or self.size > ONE_STUDENT.total_bytes:
            raise _TooMuch(
                f"One submission may hold {MAX_FILES:,} scripts, notebooks and zips, of "
                f"{ONE_STUDENT.total_bytes // MB} MB in all. For many students, add --class."
            )

    def look(self, files: Mapping[str, bytes], name: str) -> bytes:
        """The contents of a file that is probably no code, as long as that stays cheap."""
        self.looks += 1
        with suppress(InputError):
            return files[name] if self.looks <= MAX_LOOKS else b""
        return b""

    def spend_code(self, file: SourceFile) -> None:
        size = sum(len(cell.text) for cell in file.cells + file.text_cells)
        if size > MAX_CODE:
            raise InputError(f"{file.path} is too large: the limit is {MAX_CODE // MB} MB of code.")
        is_small = self.code + size < MAX_WORDS
        words = 0 if is_small else sum(len(_WORD.findall(cell.text)) for cell in file.cells)
        if words > MAX_WORDS:
            raise InputError(f"{file.path} is too long: the limit is {MAX_WORDS:,} words of code.")
        self.code += size
        self.words += words
        if self.code > 4 * MAX_CODE or self.words > 4 * MAX_WORDS:
            raise _TooMuch(
                f"One submission may hold {4 * MAX_CODE // MB} MB of code, in {4 * MAX_WORDS:,} "
                "words. For many students, add --class."
            )


def _gather(
    files: Mapping[str, bytes], prefix: str, depth: int, budget: _Budget
) -> Iterator[SourceFile | _Printed | str]:
    """Yields each source file and document, or a note on why a file cannot be read."""
    budget.spend_entries(len(files))
    kinds = {name: kind_of(name) for name in sorted(files) if not is_stray(name)}
    lacks_notebook = Kind.NOTEBOOK not in kinds.values()
    untold = [name for name, kind in kinds.items() if kind in UNTOLD and lacks_notebook]
    for name in sorted(untold, key=lambda name: name.count("/")):
        if is_notebook(budget.look(files, name)):
            kinds[name] = Kind.NOTEBOOK
    for name, kind in kinds.items():
        path = prefix + name
        try:
            if kind is Kind.CLOSED_ARCHIVE:
                yield why_not_read(path)
            elif kind in (Kind.PAGE, Kind.DOCUMENT):
                may_be_export = kind is Kind.PAGE and lacks_notebook
                yield _Printed(path, may_be_export and is_exported_page(budget.look(files, name)))
            elif kind is Kind.NOTEBOOK or may_hold_code(name):
                yield from _read(files[name], path, depth, budget)
        except _TooMuch:
            raise
        except InputError as error:
            yield str(error)


def _read(
    data: bytes, path: str, depth: int, budget: _Budget
) -> Iterator[SourceFile | _Printed | str]:
    budget.spend_file(data)
    if kind_of(path) is not Kind.ARCHIVE:
        file = read_source(path, data)
        budget.spend_code(file)
        yield file
    elif depth < MAX_ARCHIVE_DEPTH:
        inside = archive_files(data, name=path, allowance=budget.unpacking)
        yield from _gather(inside, path + "/", depth + 1, budget)
    else:
        yield f"{path} was not opened: archives are nested more than {MAX_ARCHIVE_DEPTH} deep."
