"""The course's exercises, with an instructor's own. From the cache they come without torch."""

import contextlib
import importlib
import importlib.util
import shutil
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from lis640.storage.files import cache_folder, write_atomically
from lis640.storage.stored import digest, digest_of, read_cached, write_cached
from lis640_grader.errors import InputError, unknown_name
from lis640_grader.listing import Listing

if TYPE_CHECKING:
    from lis640_grader.authoring.declaration import Exercise
    from lis640_grader.key import Key

_PACKAGES = ("lis640_grader", "lis640_exercises", "lis640_solutions")
_KEPT_SECONDS = 7 * 24 * 3600
_WHERE_NAMES_ARE = (
    "`lis640 list` shows the names. Your own need an assignment with their file under `include`."
)


@dataclass(frozen=True)
class _Catalogue:
    listings: tuple[Listing, ...]
    declared: dict[str, list[str]]  # by each of the instructor's files, replacements included
    files: dict[str, str]  # a digest of each of the instructor's files that went into it


class Course:
    """`files` are an instructor's. An exercise there replaces a built-in one of its name."""

    def __init__(self, files: Sequence[Path] = ()) -> None:
        self.files = tuple(file.resolve() for file in files)

    def __reduce__(self) -> tuple[type["Course"], tuple[Sequence[Path]]]:
        """Declarations hold lambdas, so a process that is not forked loads its own."""
        return Course, (self.files,)

    @cached_property
    def listings(self) -> dict[str, Listing]:
        return {listing.name: listing for listing in self._catalogue.listings}

    @cached_property
    def topics(self) -> dict[str, list[str]]:
        topics: dict[str, list[str]] = {}
        for listing in self.listings.values():
            topics.setdefault(listing.topic, []).append(listing.name)
        return topics

    @property
    def private_files(self) -> list[Path]:
        """The instructor's files, and the modules that they import from beside them."""
        return [Path(file) for file in self._catalogue.files]

    def select(self, names: Iterable[str]) -> list[str]:
        """The exercises that these topics and exercises stand for, each once, in this order."""
        own = self._catalogue.declared
        groups = self.topics | {stem: self.topics.get(stem, []) + own[stem] for stem in own}
        groups |= {name: [name] for name in self.listings}
        folded = {name.casefold(): group for name, group in groups.items()}
        chosen: list[str] = []
        for name in map(str.strip, names):
            group = groups.get(name) or folded.get(name.casefold())
            if group is None:
                raise unknown_name("topic or exercise", name, groups, _WHERE_NAMES_ARE)
            chosen += group
        return list(dict.fromkeys(chosen))

    def keys(
        self, names: Iterable[str], seed: int, points: Mapping[str, float]
    ) -> tuple["Key", ...]:
        """Their keys, then those of the forward passes that their feedback leans on."""
        names = list(dict.fromkeys(names))
        unbuilt = [name for name in names if not self._key_file(name, seed).exists()]
        if unbuilt and threading.active_count() == 1:  # a notebook's kernel is not safe to fork
            from lis640.parallel import each

            _ = self.declarations  # imported once, where processes are forked
            each("Building keys", partial(self.key, seed=seed), unbuilt[::-1])  # slow ones first
        keys = {name: self.key(name, seed) for name in names}
        for key in list(keys.values()):
            for name in [*key.plan.needs, *([key.gradient.forward] if key.gradient else [])]:
                if name not in keys and name in self.listings:
                    keys[name] = self.key(name, seed)
        return tuple(replace(key, points=points.get(n, key.points)) for n, key in keys.items())

    def key(self, name: str, seed: int) -> "Key":
        from lis640_grader.key import decode_key, encode_key

        path = self._key_file(name, seed)
        with contextlib.suppress(OSError, InputError):
            return decode_key(path.read_bytes())
        from lis640_grader.authoring.keys import build_key

        encoded = encode_key(build_key(self.declarations[name], seed))
        write_atomically(path, encoded)
        return decode_key(encoded)

    @cached_property
    def declarations(self) -> dict[str, "Exercise"]:
        """Imports torch and the reference."""
        from lis640_exercises import TOPICS
        from lis640_grader.authoring.declaration import declared_in
        from lis640_grader.authoring.files import load_file

        found: dict[str, Exercise] = {}
        modules = [(t, importlib.import_module(f"lis640_exercises.{t}.exercises")) for t in TOPICS]
        modules += [(file.stem, load_file(file)) for file in self.files]
        for topic, module in modules:
            for exercise in declared_in(module):
                replaced = found.get(exercise.name)
                exercise.topic = exercise.topic or (replaced.topic if replaced else topic)
                found[exercise.name] = exercise
        return found

    def _key_file(self, name: str, seed: int) -> Path:
        return self._folder / f"{digest_of(self._catalogue.files, name, str(seed))}.key"

    @cached_property
    def _catalogue(self) -> _Catalogue:
        path = self._folder / f"{digest_of(repr(self.files))}.catalogue"
        with contextlib.suppress(OSError, msgspec.DecodeError):
            cached = msgspec.msgpack.decode(read_cached(path) or b"", type=_Catalogue)
            if cached.files == _digests(map(Path, cached.files)):
                return cached
        from lis640_grader.authoring.declaration import declared_in
        from lis640_grader.authoring.files import files_beside, load_file
        from lis640_grader.authoring.stubs import listing_of

        listings = tuple(map(listing_of, self.declarations.values()))
        declared: dict[str, list[str]] = {}
        for file in self.files:
            for exercise in declared_in(load_file(file)):
                declared.setdefault(file.stem, []).append(exercise.name)
        digests = _digests(f for own in self.files for f in files_beside(own))
        catalogue = _Catalogue(listings, declared, digests)
        write_cached(path, msgspec.msgpack.encode(catalogue))
        return catalogue

    @cached_property
    def _folder(self) -> Path:
        """Named by the content of all code that goes into a key."""
        specs = map(importlib.util.find_spec, _PACKAGES)
        roots = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
        content = b"".join(f.read_bytes() for root in roots for f in sorted(root.rglob("*.py")))
        folder = cache_folder() / "keys" / digest(content)[:24]
        folder.mkdir(parents=True, exist_ok=True)
        _forget_unused(folder)
        return folder


def _forget_unused(in_use: Path) -> None:
    """Not at once, since another installation may be sharing the cache."""
    with contextlib.suppress(OSError):
        in_use.touch()
        for folder in in_use.parent.iterdir():
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def _digests(files: Iterable[Path]) -> dict[str, str]:
    return {str(file): digest(file.read_bytes()) for file in files}
