"""Opens a download, whichever LMS made it, and finds each student's files."""

import os
import posixpath
import zipfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.roster import Roster
from lis640.gradebook.book import FILE as GRADEBOOK
from lis640.gradebook.book import is_output
from lis640.gradebook.receipts import Receipt
from lis640.intake.attempts import lms_receipts
from lis640.intake.layouts import GRADESCOPE_METADATA, lms_files
from lis640.intake.plain import holds_a_class, plain_receipts, sole_container, top_name
from lis640.intake.whose import MANY, without_look_alikes
from lis640.render.words import first_few
from lis640_grader.errors import InputError
from lis640_grader.reading import Limits, archive_files, folder_files
from lis640_grader.reading.files import MB, LazyFiles, is_stray, read_file
from lis640_grader.reading.kinds import Kind, kind_of, stem_of

# Each student's own limits apply when their files are read.
WHOLE_CLASS = Limits(total_bytes=50_000 * MB, entries=2_000_000, depth=2000)
MAX_STUDENTS, MAX_WRAPPERS = 50_000, 20


@dataclass(frozen=True)
class Download:
    path: Path
    receipts: tuple[Receipt, ...]
    ignored: tuple[str, ...]  # files that are nobody's
    contents: Mapping[str, bytes]

    def files(self, receipt: Receipt) -> Mapping[str, bytes]:
        """A student's files under their own names, read on demand."""
        return _renamed(self.contents, receipt.files)

    @property
    def doubts(self) -> list[str]:
        listed = ", ".join(first_few(self.ignored, 10))
        left_out = f"Left out, as no student's submission: {listed}." if listed else ""
        return [doubt for doubt in (left_out, _legacy_names(self.path)) if doubt]


def open_download(
    path: Path,
    skip: Collection[Path] = (),
    earlier: Collection[Receipt] = (),
    one_student: bool = False,
    roster: Roster | None = None,
) -> Download:
    """`skip` are the instructor's own files and folders, which may lie among the students'.

    `earlier` are the gradebook's submissions, so that a student keeps their id from run to run.
    """
    path = path.resolve()
    known = {top_name(p): h.id for h in earlier if not h.lms for p in h.files.values()}
    files = _own(path, skip) if one_student else _unwrapped(_contents(path, skip), path, known)
    ids = {receipt.id for receipt in earlier}
    listed = {person.id for person in roster.people} if roster and roster.lms == "Canvas" else set()
    named = without_look_alikes(lms_files(files, ids | listed), files, ids)
    logins = {key for p in roster.people for key in (p.id, *p.aliases)} if roster else set()
    receipts = lms_receipts(named, files, ids if any(r.lms for r in earlier) else ids | logins)
    rest = _beside({upload.path for upload in named}, files)
    taken = {receipt.id for receipt in receipts}
    for receipt in plain_receipts(rest, known, files):
        if named:
            doubt = f"It is not named as {named[0].lms} names a submission."
            id = top_name(min(receipt.files.values())) if receipt.id in taken else receipt.id
            receipt = replace(receipt, id=id, doubts=(*receipt.doubts, doubt))
        receipts.append(receipt)
    if any(posixpath.basename(name) == GRADESCOPE_METADATA for name in files):
        from lis640.intake.gradescope import with_submitters

        described = with_submitters(receipts, files)
    else:
        described = receipts
    _check_count(path, len(receipts))
    used = {upload.path for upload in named}.union(*(h.files.values() for h in receipts))
    ignored = [p for p in files if p not in used and not p.endswith(GRADESCOPE_METADATA)]
    described.sort(key=lambda receipt: receipt.id)
    return Download(path, tuple(described), tuple(ignored), files)


def _contents(path: Path, skip: Collection[Path]) -> Mapping[str, bytes]:
    """A lone file, or what an LMS has named as one student's, is a download of one."""
    if path.is_dir():
        files = _without_ours(
            _with_empty_folders(path, folder_files(path, WHOLE_CLASS)), path, skip
        )
    elif kind_of(path.name) is Kind.ARCHIVE:
        files = _unpacked(path, path.name)
    else:
        return _own(path, skip)
    named = lms_files([f"{path.name}/" if path.is_dir() else path.name])
    return _own(path, skip) if named and not lms_files(files) and _is_small(files) else files


def _unpacked(archive: Path | bytes, name: str) -> Mapping[str, bytes]:
    packed = archive_files(archive, WHOLE_CLASS, name)
    return _renamed(packed, {_repaired(name): name for name in packed})


def _is_small(files: Iterable[str]) -> bool:
    """A class's own folder may be named like a student's, as in lis_640_101_hw."""
    return len({top_name(path) for path in files}) < MANY


def _own(path: Path, skip: Collection[Path]) -> Mapping[str, bytes]:
    if not path.is_dir():
        return LazyFiles({path.name: partial(read_file, path)})
    files = _without_ours(folder_files(path), path, skip)
    return _renamed(files, {f"{path.name}/{name}": name for name in files})


def _unwrapped(
    files: Mapping[str, bytes], path: Path, known: Collection[str]
) -> Mapping[str, bytes]:
    """Takes off the folders and zips that hold the whole class."""
    for _ in range(MAX_WRAPPERS):
        if not (folder := sole_container(files)) or not (inside := _inside(folder, files)):
            break
        if named := len(lms_files(files)):
            if len(lms_files(inside)) < named or not folder.endswith("/"):
                break
        elif GRADESCOPE_METADATA not in inside and (
            folder in known or not holds_a_class(folder, inside, stem_of(path.name))
        ):
            break
        files = inside
    return files


def _inside(container: str, files: Mapping[str, bytes]) -> Mapping[str, bytes]:
    if container.endswith("/"):
        names = {path.removeprefix(container): path for path in files if path.startswith(container)}
        return _renamed(files, names)
    try:
        return _unpacked(files[container], container)
    except InputError:
        return {}  # it is then read as one student's, which tells what is wrong with it


def _with_empty_folders(folder: Path, files: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """A student whose folder is empty has handed in nothing, and is told so."""

    def refuse() -> bytes:
        raise InputError("The folder is empty.")

    tops = {top_name(path) for path in files}
    folders = (f"{e.name}/" for e in os.scandir(folder) if e.is_dir(follow_symlinks=False))
    empty = [f for f in folders if f.isprintable() and f not in tops and not is_stray(f)]
    readers = {path: partial(files.__getitem__, path) for path in files}
    return LazyFiles({**dict.fromkeys(empty, refuse), **readers})


def _repaired(name: str) -> str:
    """Many archivers write UTF-8 names without saying so, which zipfile reads as code page 437."""
    with suppress(UnicodeError):
        return name.encode("cp437").decode()
    return name


def _legacy_names(path: Path) -> str:
    """A warning, if a zip's names are in some old code page, which cannot be told from them."""
    members = zipfile.ZipFile(path).infolist() if zipfile.is_zipfile(path) else []
    unflagged = (m.filename for m in members if not (m.flag_bits & 0x800 or m.filename.isascii()))
    if name := next((name for name in unflagged if _repaired(name) == name), ""):
        return (
            f"The names in {path.name} are not Unicode, so students may not be recognised: one is "
            f"read as '{name}'. Unpack it on the computer that made it, and grade that folder."
        )
    return ""


def _without_ours(
    files: Mapping[str, bytes], root: Path, skip: Iterable[Path]
) -> Mapping[str, bytes]:
    inside = [p.relative_to(root) for p in map(Path.resolve, skip) if p.is_relative_to(root)]
    outputs = [p.removesuffix(GRADEBOOK) for p in files if posixpath.basename(p) == GRADEBOOK]
    skipped = {path.as_posix() for path in inside}
    folders = tuple(f"{name}/" for name in skipped)

    def is_ours(path: str) -> bool:
        written = any(path.startswith(f) and is_output(path.removeprefix(f)) for f in outputs)
        return written or path in skipped or path.startswith(folders)

    return _renamed(files, {path: path for path in files if not is_ours(path)})


def _beside(named: Collection[str], files: Iterable[str]) -> list[str]:
    """The paths that may be other students': not those in a folder with an LMS's files."""
    folders = {top_name(path) for path in named}
    return [path for path in files if top_name(path) not in folders]


def _renamed(files: Mapping[str, bytes], names: Mapping[str, str]) -> Mapping[str, bytes]:
    return LazyFiles({new: partial(files.__getitem__, old) for new, old in names.items()})


def _check_count(path: Path, count: int) -> None:
    if not count:
        raise InputError(f"{path} holds no submission: no file or folder of any student.")
    if count > MAX_STUDENTS:
        raise InputError(f"{path} holds {count:,} submissions. The limit is {MAX_STUDENTS:,}.")
