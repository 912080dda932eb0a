"""Writes a folder's files: none until all are ready, and never so that someone's edit is lost."""

import itertools
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from lis640.assessment.model import INSTRUCTOR
from lis640.storage.files import remove_drafts, write_atomically
from lis640.storage.stored import digest, json_format
from lis640_grader.errors import InputError

FORMAT = 2
MANIFEST, ASIDE = ".lis640-release.json", "not-applied"
_DRAFTS, _DIGEST_SIZE = ".draft-", 24

Files = Mapping[str, bytes | None]  # None removes a file
Record = dict[str, list[str]]  # the digests that each file may have if nobody has edited it


class Writer:
    """`remember` stores the record, wherever its owner keeps that."""

    def __init__(self, folder: Path, record: Record, remember: Callable[[Record], None]) -> None:
        self.folder, self.record, self._remember = folder, record, remember
        self._present: dict[str, str | None] = {}

    def is_edited(self, name: str, content: bytes | None) -> bool:
        """Whether writing this would lose something that we did not write."""
        return self._digest_at(name) not in (None, _digest(content), *self.record.get(name, ()))

    def has_written(self, name: str, content: bytes | None) -> bool:
        return _digest(content) in self.record.get(name, ())

    def move_aside(self, name: str, folder: str) -> Path:
        path, aside = self.folder / name, self.folder / folder
        aside.mkdir(exist_ok=True)
        names = (aside / f"{path.stem}.{number}{path.suffix}" for number in itertools.count(1))
        self._present[name] = None
        return path.rename(next(name for name in names if not name.exists()))

    def write(self, files: Files) -> None:
        """Whatever can fail, such as a full disk, does so before the first file is in its place."""
        new = {name: _digest(content) for name, content in files.items()}
        changes = [name for name in files if self._digest_at(name) != new[name]]
        self.folder.mkdir(parents=True, exist_ok=True)
        self._tidy()
        with tempfile.TemporaryDirectory(prefix=_DRAFTS, dir=self.folder) as drafts:
            for number, name in enumerate(changes):
                if (content := files[name]) is not None:
                    Path(drafts, str(number)).write_bytes(content)
                    self._make_folder_for(name)
            # Both, so that a run killed halfway takes none of its own files for an edited one.
            both = {n: [*self.record.get(n, ()), *filter(None, [new[n]])] for n in changes}
            self._remember(self.record | both)
            for number, name in enumerate(changes):
                if files[name] is None:
                    (self.folder / name).unlink(missing_ok=True)
                else:
                    Path(drafts, str(number)).replace(self.folder / name)
        kept = {name: digests for name, digests in self.record.items() if name not in files}
        self.record = kept | {name: [own] for name, own in new.items() if own}
        self._present |= new
        self._remember(self.record)

    def _make_folder_for(self, name: str) -> None:
        if name.startswith((f"{INSTRUCTOR}/", f"{ASIDE}/")):
            (self.folder / name.partition("/")[0]).mkdir(mode=0o700, exist_ok=True)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)

    def _tidy(self) -> None:
        """What a killed run left behind."""
        for drafts in self.folder.glob(f"{_DRAFTS}*"):
            shutil.rmtree(drafts, ignore_errors=True)
        for folder in {".", *(name.rpartition("/")[0] for name in self.record)}:
            remove_drafts(self.folder / folder)

    def _digest_at(self, name: str) -> str | None:
        if name not in self._present:
            path = self.folder / name
            self._present[name] = _digest(path.read_bytes()) if path.exists() else None
        return self._present[name]


@dataclass(frozen=True)
class Edited:
    kept: list[str]  # left as they are
    aside: list[str]  # those of them whose new version lies under ASIDE


class _Manifest(msgspec.Struct, frozen=True):
    format: int = FORMAT
    files: dict[str, list[str] | str] = {}  # format 1 has one whole digest for each


def write_handouts(folder: Path, files: Mapping[str, bytes], prune: bool = True) -> Edited:
    """An edited handout stays in its place. With `prune`, what this release lacks goes."""

    def remember(record: Record) -> None:
        manifest = _Manifest(files=dict(record))
        write_atomically(folder / MANIFEST, msgspec.json.encode(manifest, order="sorted"))

    try:
        writer = Writer(folder, _read_manifest(folder), remember)
        wanted: dict[str, bytes | None] = {**dict.fromkeys(writer.record if prune else ()), **files}
        kept = [name for name in files if writer.is_edited(name, files[name])]
        aside = [name for name in kept if not writer.has_written(name, files[name])]
        wanted |= {f"{ASIDE}/{name}": files[name] for name in aside}
        writer.write({n: data for n, data in wanted.items() if not writer.is_edited(n, data)})
    except OSError as error:
        raise InputError(
            f"{error.filename or folder} cannot be written: {error.strerror}."
        ) from error
    return Edited(kept, aside)


def _read_manifest(folder: Path) -> Record:
    """Without one that can be read, every file that differs counts as edited."""
    try:
        content = (folder / MANIFEST).read_bytes()
        json_format(content, folder, FORMAT)
        files = msgspec.json.decode(content, type=_Manifest).files
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
    return {
        name: [digests[:_DIGEST_SIZE]] if isinstance(digests, str) else digests
        for name, digests in files.items()
        if not Path(name).is_absolute() and ".." not in Path(name).parts
    }


def _digest(content: bytes | None) -> str | None:
    return None if content is None else digest(content)[:_DIGEST_SIZE]
