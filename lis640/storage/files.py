"""Where files are kept, how users' TOML is read, and how none is ever left half-written."""

import itertools
import os
import re
import time
import tomllib
import unicodedata
import uuid
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import platformdirs

from lis640_grader.errors import InputError, unknown_name

T = TypeVar("T")
MAX_TOML_BYTES = 2_000_000
DRAFT, _ABANDONED_SECONDS = ".draft", 60
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def write_atomically(path: Path, content: bytes, mode: int = 0o666) -> None:
    with _draft_of(path, mode) as draft:
        draft.write_bytes(content)
        draft.replace(path)


def create_once(path: Path, fill: Callable[[Path], object]) -> None:
    """Makes a private file appear whole. If another run gets there first, its file stands."""
    with _draft_of(path, 0o600) as draft:
        fill(draft)
        try:
            path.hardlink_to(draft)
        except OSError:
            if not path.exists():  # a drive without hard links
                draft.replace(path)


def path_from(path: Path, folder: Path) -> str:
    """The way to `path` from `folder`."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return path.resolve().as_posix()


def safe_stem(name: str, taken: Container[str]) -> str:
    """A file name that is safe on every system, and differs from the case-folded `taken`."""
    stem = re.sub(r"[^\w.@-]+", "_", unicodedata.normalize("NFKC", name))[:50].strip(".-") or "_"
    stem = f"_{stem}" if _DEVICE.match(stem) else stem
    stems = itertools.chain([stem], (f"{stem}~{n}" for n in itertools.count(2)))
    return next(stem for stem in stems if stem.casefold() not in taken)


@contextmanager
def _draft_of(path: Path, mode: int) -> Iterator[Path]:
    draft = path.with_name(f".{uuid.uuid4().hex}{DRAFT}")
    try:
        draft.touch(mode)
        yield draft
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
    remove_drafts(path.parent, older_than=_ABANDONED_SECONDS)


def remove_drafts(folder: Path, older_than: float = 0) -> None:
    """Tidies what a killed run left behind. A young draft may be another run's."""
    for draft in folder.glob(f".{'[0-9a-f]' * 32}{DRAFT}"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime >= older_than:
                draft.unlink()


def read_toml(path: Path, shape: type[T]) -> T:
    """`shape` is a msgspec type. A fault is reported with the key that has it."""
    try:
        if path.stat().st_size > MAX_TOML_BYTES:
            raise InputError(f"{path} is larger than {MAX_TOML_BYTES // 10**6} MB.")
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return msgspec.convert(table, shape, strict=False)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cure = 'Text needs straight quotes: title = "Homework 1".'
        if re.match("Unescaped|Invalid hex", str(error)):
            cure = "Put text with a backslash between 'single' quotes."
        raise InputError(f"{path} is not valid TOML: {error}. {cure}") from error
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {_explained(error, shape)}") from error


def _explained(error: msgspec.ValidationError, shape: Any) -> str:
    text = str(error).replace("`$.", "`").replace("Object missing required field", "add the key")
    text = text.replace("`array`", "a list in [brackets]").replace("`str`", "text in quotes")
    if unknown := re.match(r"Object contains unknown field `(.*?)`(.*)", text):
        definitions = msgspec.json.schema(shape)["$defs"].values()
        known = {key for definition in definitions for key in definition.get("properties", ())}
        if unknown[1] in known:
            return (
                f"`{unknown[1]}` is in the wrong place{unknown[2]}. A key belongs to the "
                "[heading] above it, so those of the whole file come before any heading."
            )
        return f"{unknown_name('key', unknown[1], known)}{unknown[2]}"
    if table := re.search(r"in \[brackets\].*, got `object` - at `(.*)`", text):
        return f"Its heading needs double brackets: [[{re.sub(r'.[0-9]+]', '', table[1])}]]."
    return f"{text}."


def data_folder() -> Path:
    """For what cannot be made again: the installation's seed, quiz history."""
    return _folder("data", platformdirs.user_data_path("lis640"))


def cache_folder() -> Path:
    """For what can: keys, downloaded data sets."""
    return _folder("cache", platformdirs.user_cache_path("lis640"))


def _folder(name: str, default: Path) -> Path:
    """LIS640_HOME moves them all."""
    home = os.environ.get("LIS640_HOME")
    folder = Path(home, name) if home else default
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        cure = "Set LIS640_HOME to a folder that you can write to."
        raise InputError(f"{folder} cannot be made: {error.strerror}. {cure}") from error
    return folder
