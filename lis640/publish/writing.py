"""Writes a release: nothing until all of it is ready, and never over a file that was edited."""

import hashlib
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from lis640_grader.errors import InputError, refuse_newer

FORMAT = 1
MANIFEST, ASIDE, PRIVATE = ".lis640-release.json", "not-applied", "instructor"


class _Manifest(msgspec.Struct, frozen=True):
    format: int = FORMAT
    files: dict[str, str] = {}  # the digest of each, as it was written


@dataclass(frozen=True)
class Written:
    kept: list[str]  # edited, and left as they are
    aside: list[str]  # those of them whose new version lies under ASIDE


def write_release(folder: Path, files: Mapping[str, bytes], prune: bool = True) -> Written:
    """With `prune`, what an earlier release wrote and this one lacks goes, unless it was edited."""
    try:
        return _write(folder, files, prune)
    except OSError as error:
        raise InputError(
            f"{error.filename or folder} cannot be written: {error.strerror}."
        ) from error


def _write(folder: Path, files: Mapping[str, bytes], prune: bool) -> Written:
    before, new = _read_manifest(folder), {name: _digest(data) for name, data in files.items()}
    gone = [name for name in before if prune and name not in files]
    present = {name: _digest_at(folder / name) for name in [*files, *gone]}
    kept = [n for n, digest in present.items() if digest not in (None, before.get(n), new.get(n))]
    aside = [name for name in kept if name in files and new[name] != before.get(name)]
    changes = {n: data for n, data in files.items() if n not in kept and present[n] != new[n]}
    record = {n: d for n, d in before.items() if n not in gone}
    record |= {name: digest for name, digest in new.items() if name not in kept}
    for name in aside:
        place = f"{ASIDE}/{name}"
        if _digest_at(folder / place) in (None, before.get(place), new[name]):
            changes[place], record[place] = files[name], new[name]
    manifest = msgspec.json.encode(_Manifest(FORMAT, record), order="sorted")
    _put(folder, {**changes, MANIFEST: manifest})
    for name in {*gone} - {*kept, *record}:
        (folder / name).unlink(missing_ok=True)
    return Written([name for name in kept if name not in record or name in files], aside)


def _put(folder: Path, files: Mapping[str, bytes]) -> None:
    """Whatever can fail, such as a full disk, does so before the first file is in its place."""
    folder.mkdir(parents=True, exist_ok=True)
    drafts = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder))
    try:
        for number, (name, content) in enumerate(files.items()):
            (drafts / str(number)).write_bytes(content)
            if name.startswith((f"{PRIVATE}/", f"{ASIDE}/")):
                (folder / name.partition("/")[0]).mkdir(mode=0o700, exist_ok=True)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for number, name in enumerate(files):
            (drafts / str(number)).replace(folder / name)
    finally:
        shutil.rmtree(drafts)


def _read_manifest(folder: Path) -> dict[str, str]:
    """Without one that can be read, every file that differs counts as edited."""
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest)
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
    refuse_newer(folder, manifest.format, FORMAT)
    inner = (n for n in manifest.files if not Path(n).is_absolute() and ".." not in Path(n).parts)
    return {name: manifest.files[name] for name in inner}


def _digest_at(path: Path) -> str | None:
    try:
        return _digest(path.read_bytes())
    except FileNotFoundError:
        return None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
