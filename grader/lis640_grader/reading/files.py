"""Folders and zip archives as mappings from a relative path to bytes, read on demand.

Listing raises InputError when the whole is unusable; looking a path up, when that file is.
"""

import io
import os
import posixpath
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..errors import InputError

MB = 2**20
STRAY_FOLDERS = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "venv"}
ENVIRONMENT_MARKERS = {"pyvenv.cfg", "conda-meta"}
DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)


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
    source: Path | bytes, limits: Limits = ONE_STUDENT, name: str = "The archive"
) -> Mapping[str, bytes]:
    """The files in a zip, without stray ones. Nothing is unpacked to disk."""
    if isinstance(source, Path):
        name = source.name
    archive = _open_archive(source, name, limits)
    _check_count(name, len(archive.infolist()), limits)
    members = {_member_path(name, info, limits): info for info in archive.infolist()}
    environments = tuple({folder for path in members if (folder := _environment(path))})
    kept = {
        path: info
        for path, info in members.items()
        if not (info.filename.endswith(("/", "\\")) or is_stray(path))
        and not path.startswith(environments)
    }
    if (size := sum(info.file_size for info in kept.values())) > limits.total_bytes:
        raise InputError(
            f"{name} is too large: it unpacks to {size // MB:,} MB, "
            f"and the limit is {limits.total_bytes // MB:,} MB."
        )
    readers = {}
    for path, info in kept.items():
        if info.flag_bits & 1:
            raise InputError(f"{name} is encrypted. Zip it again without a password.")
        if not stat.S_ISLNK(info.external_attr >> 16):
            readers[path] = partial(_read_member, archive, info, limits)
        elif _leaves(_link_target(archive, info, path)):
            raise InputError(f"{name} holds a link that leaves its folder: {path}.")
    return LazyFiles(readers)


def _open_archive(source: Path | bytes, name: str, limits: Limits) -> zipfile.ZipFile:
    try:
        if isinstance(source, bytes):
            return zipfile.ZipFile(io.BytesIO(source))
        if _regular_size(source) > limits.total_bytes:
            raise InputError(f"{name} is too large: the limit is {limits.total_bytes // MB:,} MB.")
        return zipfile.ZipFile(source)
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or not a zip archive"
        raise InputError(f"{name} cannot be read: {cause}.") from None


def _member_path(name: str, info: zipfile.ZipInfo, limits: Limits) -> str:
    path = posixpath.normpath(info.filename.replace("\\", "/"))
    if _leaves(path) and path != "/":
        raise InputError(f"{name} holds a path that leaves its folder: {info.filename!r}.")
    _check_depth(name, path, limits)
    return path


def _leaves(path: str) -> bool:
    return re.match(r"/|\.\.(/|$)|[A-Za-z]:/", path) is not None


def _environment(path: str) -> str:
    """The virtual environment that this path marks, or ''."""
    found = re.match(r"(.+/)(pyvenv\.cfg$|conda-meta/)", path)
    return found[1] if found else ""


def _link_target(archive: zipfile.ZipFile, info: zipfile.ZipInfo, path: str) -> str:
    target = _read_member(archive, info, Limits(file_bytes=4096)).decode(errors="replace")
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, limits: Limits) -> bytes:
    _check_size(info.filename, info.file_size, limits)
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
