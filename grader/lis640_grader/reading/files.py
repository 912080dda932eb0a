"""Folders and archives as mappings from a relative path to bytes, read on demand.

Listing raises InputError when the whole is unusable; looking a path up, when that file is.
"""

import io
import os
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from ..errors import InputError
from .tars import Allowance, Overdrawn, Tar, is_tar

MB = 2**20
MAX_PATH = 4096
STRAY_FOLDERS = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "venv"}
ENVIRONMENT_MARKERS = {"pyvenv.cfg", "conda-meta"}
DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)
TAR_DAMAGE = (*DAMAGE, tarfile.TarError, IndexError, OverflowError, RecursionError)
MAX_RATIO = 100  # of a class's gzip, which is unpacked to disk. Notebooks come to less than 20.


@dataclass(frozen=True)
class Limits:
    """The defaults suit one student."""

    file_bytes: int = 100 * MB
    total_bytes: int = 500 * MB
    entries: int = 100_000
    depth: int = 32


ONE_STUDENT = Limits()


class LazyFiles(Mapping[str, bytes]):
    def __init__(self, readers: Mapping[str, Callable[[], bytes]]) -> None:
        self._readers = dict(sorted(readers.items()))

    def __getitem__(self, path: str) -> bytes:
        return self._readers[path]()

    def __contains__(self, path: object) -> bool:
        return path in self._readers

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)


def is_stray(path: str) -> bool:
    """Hidden files and folders, and what editors, archivers and installers leave behind."""
    return any(part.startswith(".") or part in STRAY_FOLDERS for part in path.split("/"))


def read_file(path: Path, limits: Limits = ONE_STUDENT) -> bytes:
    try:
        _check_size(path.name, _regular_size(path), limits)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None


def folder_files(folder: Path, limits: Limits = ONE_STUDENT) -> Mapping[str, bytes]:
    """The files under a folder, without stray ones. Links to folders are not followed."""
    root = Path(os.path.realpath(folder))
    readers: dict[str, Callable[[], bytes]] = {}
    pending, count = [""], 0
    while pending:
        prefix = pending.pop()
        _check_depth(folder.name, prefix, limits)
        try:
            entries = list(os.scandir(root / prefix))
        except OSError as error:
            message = f"The folder {prefix or folder} cannot be read: {error.strerror}."
            if not prefix:
                raise InputError(message) from None
            readers[prefix] = partial(_refuse, message)
            continue
        if prefix and any(entry.name in ENVIRONMENT_MARKERS for entry in entries):
            continue
        count += len(entries)
        _check_count(folder.name, count, limits)
        for entry in entries:
            path = prefix + entry.name
            if is_stray(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(path + "/")
            elif entry.is_symlink() and os.path.isdir(entry.path):  # noqa: PTH112 (never raises)
                message = f"{_printable(path)} is a link to a folder, so it was not read."
                readers[_printable(path) + "/"] = partial(_refuse, message)
            else:
                readers[_printable(path)] = partial(_read_inside, root, path, limits)
    return LazyFiles(readers)


def archive_files(
    source: Path | bytes,
    limits: Limits = ONE_STUDENT,
    name: str = "The archive",
    allowance: Allowance | None = None,
) -> Mapping[str, bytes]:
    """The files in a zip or a tar, without stray ones. Nothing is unpacked under its own name.

    The archives within one submission share an `allowance`.
    """
    if isinstance(source, Path):
        name = source.name
    entries = _entries(source, name, limits, allowance)
    _check_count(name, len(entries), limits)
    members = {_member_path(name, entry.name, limits): entry for entry in entries}
    environments = tuple({folder for path in members if (folder := _environment(path))})
    kept = {
        path: entry
        for path, entry in members.items()
        if not (entry.name.endswith(("/", "\\")) or is_stray(path))
        and not path.startswith(environments)
    }
    if (size := sum(entry.size for entry in kept.values())) > limits.total_bytes:
        raise InputError(
            f"{name} is too large: it unpacks to {size // MB:,} MB, "
            f"and the limit is {limits.total_bytes // MB:,} MB."
        )
    readers = {}
    for path, entry in kept.items():
        if entry.is_encrypted:
            raise InputError(f"{name} is encrypted. Zip it again without a password.")
        if not entry.is_link:
            readers[path] = partial(_read_entry, entry, limits)
        elif _leaves(_link_target(entry, path)):
            raise InputError(f"{name} holds a link that leaves its folder: {path}.")
    return LazyFiles(readers)


class _Entry(NamedTuple):
    name: str  # a folder's ends in a slash
    size: int
    read: Callable[[], bytes]  # of a link, its target
    is_link: bool = False
    is_encrypted: bool = False


def _entries(
    source: Path | bytes, name: str, limits: Limits, allowance: Allowance | None
) -> list[_Entry]:
    """The contents tell a zip from a tar, as students rename one to the other."""
    try:
        size = len(source) if isinstance(source, bytes) else _regular_size(source)
        if size > limits.total_bytes:
            raise InputError(f"{name} is too large: the limit is {limits.total_bytes // MB:,} MB.")
        with _opened(source) as file:
            start = file.read(512)
        if not is_tar(start):
            archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
            return [_zip_entry(archive, info) for info in archive.infolist()]
        most = min(limits.total_bytes, max(ONE_STUDENT.total_bytes, MAX_RATIO * size))
        tar = Tar(_opened(source), allowance or Allowance(most))
        return list(islice(_tar_entries(tar), limits.entries + 1))
    except Overdrawn:
        raise InputError(f"{name} is too large: the limit is {most // MB:,} MB unpacked.") from None
    except TAR_DAMAGE as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or not a zip or tar archive"
        raise InputError(f"{name} cannot be read: {cause}.") from None


def _opened(source: Path | bytes) -> IO[bytes]:
    return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def _zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> _Entry:
    is_link, is_encrypted = stat.S_ISLNK(info.external_attr >> 16), bool(info.flag_bits & 1)
    read = partial(_read_zipped, archive, info)
    return _Entry(info.filename, info.file_size, read, is_link, is_encrypted)


def _tar_entries(tar: Tar) -> Iterator[_Entry]:
    files: dict[str, _Entry] = {}
    for info in tar.entries():
        if max(len(info.name), len(info.linkname)) > MAX_PATH:
            raise tarfile.ReadError("a path is too long")
        if info.isdir():
            yield _Entry(f"{info.name}/", 0, bytes)
        elif info.issym():
            yield _Entry(info.name, 0, info.linkname.encode, is_link=True)
        elif info.islnk() and info.linkname in files:  # a second name of an earlier file
            yield files[info.linkname]._replace(name=info.name)
        elif info.isreg() and not info.issparse():
            files[info.name] = _Entry(info.name, info.size, partial(tar.read, info))
            yield files[info.name]
        else:
            yield _Entry(info.name, 0, partial(_refuse, f"{info.name} is not a regular file."))


def _member_path(name: str, member: str, limits: Limits) -> str:
    path = posixpath.normpath(member.replace("\\", "/"))
    if _leaves(path) and path != "/":
        raise InputError(f"{name} holds a path that leaves its folder: {member!r}.")
    _check_depth(name, path, limits)
    return path


def _leaves(path: str) -> bool:
    return re.match(r"/|\.\.(/|$)|[A-Za-z]:/", path) is not None


def _environment(path: str) -> str:
    """The virtual environment that this path marks, or ''."""
    found = re.match(r"(.+/)(pyvenv\.cfg$|conda-meta/)", path)
    return found[1] if found else ""


def _link_target(entry: _Entry, path: str) -> str:
    target = _read_entry(entry, Limits(file_bytes=MAX_PATH)).decode(errors="replace")
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))


def _read_entry(entry: _Entry, limits: Limits) -> bytes:
    _check_size(entry.name, entry.size, limits)
    return entry.read()


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    # zipfile bounds its memory for these two methods only.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{info.filename} uses unusual compression. Make an ordinary zip.")
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except DAMAGE:
        raise InputError(f"{info.filename} cannot be unpacked: the archive is damaged.") from None


def _read_inside(root: Path, path: str, limits: Limits) -> bytes:
    if not Path(os.path.realpath(root / path)).is_relative_to(root):
        raise InputError(f"{path} is a link that leaves the folder, so it was not read.")
    return read_file(root / path, limits)


def _regular_size(path: Path) -> int:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path.name} is a pipe, socket or device, not a regular file.")
    return status.st_size


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _refuse(message: str) -> bytes:
    raise InputError(message)


def _check_size(name: str, size: int, limits: Limits) -> None:
    if size > limits.file_bytes:
        raise InputError(
            f"{name} is too large: {size // MB:,} MB, "
            f"and the limit is {limits.file_bytes // MB:,} MB."
        )


def _check_count(name: str, count: int, limits: Limits) -> None:
    if count > limits.entries:
        raise InputError(f"{name} holds too many files: the limit is {limits.entries:,}.")


def _check_depth(name: str, path: str, limits: Limits) -> None:
    if path.count("/") > limits.depth:
        raise InputError(f"{name} has folders nested more than {limits.depth} deep.")
