"""An assignment: which exercises, for how many points, within which limits."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from msgspec import Meta, Struct

from lis640.course.exercises import Course
from lis640.files import read_toml
from lis640.late import LatePolicy, LateTable, late_policy
from lis640.seeds import private_seed, seed_file
from lis640_grader.errors import InputError
from lis640_grader.sandbox import Limits

if TYPE_CHECKING:
    from lis640.scheme import Scheme

FORMAT = 1


class LimitsTable(Struct, frozen=True, forbid_unknown_fields=True):
    cpu_seconds: Annotated[float, Meta(gt=0, le=86_400)] = Limits().cpu_seconds
    memory_mb: Annotated[int, Meta(ge=64, le=1_000_000)] = Limits().memory_mb


class AssignmentFile(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    exercises: list[str]
    include: str | list[str] = []
    points: dict[str, Annotated[float, Meta(ge=0, le=10_000)]] = {}
    limits: LimitsTable = LimitsTable()
    due: Any = None  # a time or a day
    late: LateTable = LateTable()
    extensions: dict[str, Any] = {}
    format: Annotated[int, Meta(le=FORMAT)] = FORMAT


class Assignment:
    """Without a file, it has the built-in course, the installation's seed, and no exercises."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.file = read_toml(path, AssignmentFile) if path else AssignmentFile("", [])
        include = [self.file.include] if isinstance(self.file.include, str) else self.file.include
        self.course = Course([path.parent / name for name in include] if path else [])
        self.limits = Limits(self.file.limits.cpu_seconds, self.file.limits.memory_mb)

    @cached_property
    def names(self) -> list[str]:
        if self.path and not self.file.exercises:
            raise InputError(f'{self.path}: `exercises` is empty. List some: ["activations"].')
        return self._select("exercises", self.file.exercises)

    @cached_property
    def points(self) -> dict[str, float]:
        """A topic's points go to each of its exercises, unless the exercise has its own."""
        points = {name: listing.points for name, listing in self.course.listings.items()}
        for name in sorted(self.file.points, key=lambda name: name in self.course.listings):
            named = self._select("points", [name])
            if not {*named} & {*self.names}:
                raise InputError(f"{self.path}: `points` has {name}, but `exercises` does not.")
            points |= dict.fromkeys(named, self.file.points[name])
        return points

    @property
    def late_policy(self) -> LatePolicy | None:
        try:
            return late_policy(self.file.due, self.file.late, self.file.extensions)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error

    @property
    def seed(self) -> int:
        return private_seed(self.path)

    @property
    def private_paths(self) -> list[Path]:
        """What students' code must not read, wherever it lies."""
        return [seed_file(self.path), *self.course.private_files]

    def scheme(
        self, names: Sequence[str], seed: int | None = None, called: Sequence[str] = ()
    ) -> "Scheme":
        """`called` are not graded, but feedback may blame them. The seed defaults to our own."""
        from lis640.scheme import Scheme

        keys = self.course.keys([*names, *called], self.seed if seed is None else seed)
        keys = [msgspec.structs.replace(key, points=self.points[key.name]) for key in keys]
        return Scheme(tuple(names), tuple(keys), self.limits)

    def _select(self, key: str, names: list[str]) -> list[str]:
        _ = self.course.listings  # a fault in an included file is not this key's
        try:
            return self.course.select(names)
        except InputError as error:
            raise InputError(f"{self.path}, in `{key}`: {error}") from error
