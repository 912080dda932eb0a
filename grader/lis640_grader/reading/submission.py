"""One student's code, gathered from a file, a folder or a zip."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from .files import MB, ONE_STUDENT, archive_files, folder_files, is_stray, read_file
from .sources import SOURCE_SUFFIX, SourceFile, read_source

MAX_CODE = 1 * MB
MAX_WORDS = 100_000  # and line ends. These, more than bytes, are what parsing costs.
MAX_FILES = 1000
MAX_ZIP_DEPTH = 3
_WORD = re.compile(r"[\w.]+|[\n;]")


@dataclass(frozen=True)
class Submission:
    id: str
    files: tuple[SourceFile, ...]
    notes: tuple[str, ...] = ()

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
    """The id and the files of a script, a notebook, a folder or a zip."""
    if not os.path.lexists(path):
        raise InputError(f"There is no file or folder called {path}.")
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises without permission)
        return path.resolve().name, folder_files(path)
    if _is_zip(path.name):
        return path.stem, archive_files(path)
    if SOURCE_SUFFIX.search(path.name):
        return SOURCE_SUFFIX.sub("", path.name), {path.name.lstrip("."): read_file(path)}
    raise InputError(f"{path.name} is not a .py file, a notebook (.ipynb), a folder or a .zip.")


def submission_from_files(id: str, files: Mapping[str, bytes]) -> Submission:
    """Reads the scripts, notebooks and zips among `files`, which are known to be one student's.

    An unreadable file becomes a note. With no readable one, this raises InputError.
    """
    found = list(_gather(files, "", 0, _Budget()))
    sources = tuple(item for item in found if isinstance(item, SourceFile))
    notes = tuple(item for item in found if isinstance(item, str))
    if not sources:
        raise InputError(" ".join(notes[:5]) or f"{id} holds no .py file and no notebook.")
    return Submission(id, sources, notes)


@dataclass
class _Budget:
    """What one submission has used, over all the zips within it."""

    files: int = 0
    entries: int = 0
    size: int = 0
    code: int = 0
    words: int = 0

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

    def spend_code(self, file: SourceFile) -> None:
        size = sum(len(cell.text) for cell in file.cells)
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
) -> Iterator[SourceFile | str]:
    """Yields each source file, or a note on why it cannot be read."""
    budget.spend_entries(len(files))
    for name in sorted(files):
        if is_stray(name) or not (SOURCE_SUFFIX.search(name) or _is_zip(name) or name[-1:] == "/"):
            continue
        path = prefix + name
        try:
            data = files[name]
            budget.spend_file(data)
            if not _is_zip(name):
                file = read_source(path, data)
                budget.spend_code(file)
                yield file
            elif depth < MAX_ZIP_DEPTH:
                yield from _gather(archive_files(data, name=path), path + "/", depth + 1, budget)
            else:
                yield f"{path} was not opened: zips are nested more than {MAX_ZIP_DEPTH} deep."
        except _TooMuch:
            raise
        except InputError as error:
            yield str(error)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")
