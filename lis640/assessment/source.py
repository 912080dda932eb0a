"""An assignment: which exercises, for how many points, within which limits."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from msgspec import Meta, Struct

from lis640.assessment.frozen import Frozen, frozen_file, read_frozen
from lis640.assessment.late import LatePolicy, LateTable, late_policy
from lis640.course.exercises import Course
from lis640.storage.files import read_toml
from lis640.storage.seeds import private_seed, seed_file
from lis640_grader.errors import InputError
from lis640_grader.questions import Question
from lis640_grader.sandbox import Limits

if TYPE_CHECKING:
    from lis640.student.scheme import Scheme

FORMAT = 1


class LimitsTable(Struct, frozen=True, forbid_unknown_fields=True):
    cpu_seconds: Annotated[float, Meta(gt=0, le=86_400)] = Limits().cpu_seconds
    memory_mb: Annotated[int, Meta(ge=64, le=1_000_000)] = Limits().memory_mb


class AssignmentFile(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    exercises: list[str] = []
    questions: list[str] = []
    include: str | list[str] = []
    points: dict[str, Annotated[float, Meta(ge=0, le=10_000)]] = {}
    limits: LimitsTable = LimitsTable()
    gpu: bool = False
    due: Any = None  # a time or a day
    late: LateTable = LateTable()
    extensions: dict[str, Any] = {}
    format: Annotated[int, Meta(le=FORMAT)] = FORMAT


class Assignment:
    """Without a file, it has the built-in course, the installation's seed, and no exercises."""

    def __init__(self, path: Path | None = None, released: bool = True) -> None:
        """Unless `released` is False, its lists stand for what they did at its release."""
        self.path = path
        self.file = read_toml(path, AssignmentFile) if path else AssignmentFile("", [])
        include = [self.file.include] if isinstance(self.file.include, str) else self.file.include
        self.course = Course([path.parent / name for name in include] if path else [])
        self._frozen = read_frozen(path) if path and released else Frozen()
        self.limits = Limits(self.file.limits.cpu_seconds, self.file.limits.memory_mb)

    @cached_property
    def names(self) -> list[str]:
        """Its exercises."""
        if self.path and not self.file.exercises and not self.file.questions:
            cure = 'Add exercises = ["activations"].'
            raise InputError(f"{self.path}: `exercises` is missing or empty. {cure}")
        is_frozen = self._frozen.listed_exercises == self.file.exercises
        listed = self._frozen.exercises if is_frozen else self.file.exercises
        return self._select("exercises", listed)

    @cached_property
    def questions(self) -> dict[str, Question]:
        """The same for every student, at any `--seed`, since they are printed in the notebook."""
        from lis640.course.questions import find_templates

        if not self.file.questions or self._frozen.listed_questions == self.file.questions:
            return self._frozen.questions if self.file.questions else {}
        try:
            templates = find_templates(self.file.questions, self.course.files)
        except InputError as error:
            raise InputError(f"{self.path}, in `questions`: {error}") from error
        if both := [t.name for t in templates if t.name in self.course.listings]:
            raise InputError(
                f"{self.path}: {both[0]} names a question and an exercise. Rename one."
            )
        seed = int.from_bytes(hashlib.sha256(f"questions {self.seed}".encode()).digest()[:7])
        return {template.name: template.generate(seed) for template in templates}

    def members(self, name: str) -> list[str]:
        """The exercises, and those of its own questions, that a name stands for."""
        wanted, questions = name.casefold(), self.questions.items()
        asked = [n for n, q in questions if wanted in (n.casefold(), q.topic.casefold())]
        try:
            return [*self.course.select([name]), *asked]
        except InputError:
            if asked:
                return asked
            raise

    @cached_property
    def points(self) -> dict[str, float]:
        """A topic's points go to each of its exercises and questions that has none of its own."""
        points = {name: listing.points for name, listing in self.course.listings.items()}
        points |= dict.fromkeys(self.questions, 1.0)
        for name in sorted(self.file.points, key=lambda name: name in points):
            try:
                named = self.members(name)
            except InputError as error:
                raise InputError(f"{self.path}, in `points`: {error}") from error
            if not {*named} & {*self.names, *self.questions}:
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
        frozen = [frozen_file(self.path)] if self.path else []
        return [seed_file(self.path), *frozen, *self.course.private_files]

    def scheme(
        self, names: Sequence[str], seed: int | None = None, called: Sequence[str] = ()
    ) -> "Scheme":
        """`called` are not graded, but feedback may blame them. The seed defaults to our own."""
        from lis640.student.answers import Asked
        from lis640.student.scheme import Scheme

        asked = [Asked(n, self.questions[n], self.points[n]) for n in names if n in self.questions]
        exercises = [name for name in [*names, *called] if name not in self.questions]
        keys = self.course.keys(exercises, self.seed if seed is None else seed)
        keys = [msgspec.structs.replace(key, points=self.points[key.name]) for key in keys]
        return Scheme(tuple(names), tuple(keys), self.limits, tuple(asked))

    def _select(self, key: str, names: list[str]) -> list[str]:
        _ = self.course.listings  # a fault in an included file is not this key's
        try:
            return self.course.select(names)
        except InputError as error:
            raise InputError(f"{self.path}, in `{key}`: {error}") from error
