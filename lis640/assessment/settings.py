"""Reads an exam file, and settles which questions every paper has."""

import hashlib
import itertools
import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from lis640.assessment.model import ExerciseTask, Outline, QuestionTask, Section, Task, WrittenTask
from lis640.assessment.papers import derived_seed
from lis640.assessment.source import LimitsTable
from lis640.course.exercises import Course
from lis640.course.questions import all_templates
from lis640.course.sources import Solutions, stub_preamble, with_prerequisites
from lis640.storage.files import read_toml
from lis640.student.quiz.bank import select
from lis640_grader.errors import InputError, unknown_name
from lis640_grader.questions import Template

FORMAT, MAX_TASKS = 1, 300
# What TOML makes of \frac, \beta, \theta, \rho and \nabla.
_EATEN_MACRO = re.compile(
    r"[\f\x08\r][a-z]+|\$[^$\n]*?(?P<macro>\t[a-z]+|\n(?:abla|eq|u|e)(?![a-z]))(?=[^$\n]*\$)"
)
Points = Annotated[float, Meta(gt=0, le=10_000)]
Prose = Annotated[str, Meta(max_length=20_000)]
Title = Annotated[str, Meta(max_length=200)]


class WrittenTable(Struct, frozen=True, forbid_unknown_fields=True):
    prompt: Prose
    rubric: Prose | list[Prose]
    name: str = ""
    points: Points | None = None
    lines: Annotated[int, Meta(ge=1, le=30)] = 8


class SectionTable(Struct, frozen=True, forbid_unknown_fields=True):
    title: Title = ""
    instructions: Prose = ""
    points: Points = 1  # for each of its questions
    questions: str | list[str] = []
    topics: str | list[str] = []
    draw: Annotated[int, Meta(ge=1)] | None = None
    exercises: str | list[str] = []
    written: list[WrittenTable] = []


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    title: Title
    sections: list[SectionTable] = []
    instructions: Prose = ""
    questions: str | list[str] = []  # these five make a first section, without a title
    topics: str | list[str] = []
    draw: Annotated[int, Meta(ge=1)] | None = None
    exercises: str | list[str] = []
    written: list[WrittenTable] = []
    include: str | list[str] = []
    points: dict[str, Points] = {}
    versions: Annotated[int, Meta(ge=1, le=26)] = 3
    pool: Annotated[int, Meta(ge=1, le=100)] = 10
    page: Literal["letter", "a4"] = "letter"
    limits: LimitsTable = LimitsTable()
    format: Annotated[int, Meta(le=FORMAT)] = FORMAT

    @property
    def all_sections(self) -> list[SectionTable]:
        keys = "questions", "topics", "draw", "exercises", "written"
        first = SectionTable(**{key: getattr(self, key) for key in keys})
        return [first] * (first != SectionTable() or not self.sections) + self.sections


class ExamFile:
    def __init__(self, path: Path) -> None:
        self.path, self.settings = path, read_toml(path, Settings)
        self.includes = tuple(path.parent / name for name in _listed(self.settings.include))
        self.course = Course(self.includes)

    @property
    def digest(self) -> str:
        """Of the settings that a paper depends on. More versions may be added later."""
        settings = msgspec.json.encode(replace(self.settings, versions=1), order="sorted")
        return hashlib.sha256(settings).hexdigest()

    @cached_property
    def templates(self) -> dict[str, Template]:
        return all_templates(self.includes)

    def outline(self, seed: int) -> Outline:
        """Named questions are set aside first, so that no draw repeats one."""
        settings, sections = self.settings, []
        tables = settings.all_sections
        taken = {name.strip().lower() for table in tables for name in _listed(table.questions)}
        for number, table in enumerate(tables, 1):
            try:
                tasks = [*self._tasks(table, number, seed, taken)]
                if not tasks:
                    raise InputError("It is empty. Give questions, topics, exercises or written.")
            except InputError as error:
                raise InputError(f"{self.path}, section {number}: {error}") from error
            taken |= {task.name.lower() for task in tasks}
            tasks = [replace(t, points=settings.points.get(t.name, t.points)) for t in tasks]
            sections.append(Section(table.title, _prose(table.instructions), tuple(tasks)))
        front, preamble = (settings.title, _prose(settings.instructions)), self._preamble(sections)
        return self._checked(Outline(*front, tuple(sections), settings.page, preamble))

    def _tasks(
        self, table: SectionTable, number: int, seed: int, taken: set[str]
    ) -> Iterator[Task]:
        named = self._select(table.questions)
        for template in [*named, *self._drawn(table, seed, taken)]:
            yield QuestionTask(template.name, table.points)
        for name in self.course.select(_listed(table.exercises)) if table.exercises else ():
            yield ExerciseTask(
                name, table.points, self.course.listings[name], Solutions(self.course).code(name)
            )
        for place, written in enumerate(table.written, 1):
            name = written.name or f"written_{number}_{place}"
            if not (name.isidentifier() and name.isascii() and len(name) <= 60):
                raise InputError(f"'{name}' cannot be a name. Use letters, digits and _.")
            rubric = tuple(map(_prose, _listed(written.rubric)))
            points = written.points or table.points
            yield WrittenTask(name, points, _prose(written.prompt), rubric, written.lines)

    def _drawn(self, table: SectionTable, seed: int, taken: set[str]) -> list[Template]:
        """From each topic in turn, and those that vary before those that do not."""
        if table.draw and not table.topics:
            raise InputError('`draw` needs topics to draw from: topics = ["conv"].')
        free = [
            template
            for template in self._select(table.topics)
            if not {template.name.lower(), template.topic.lower()} & taken
        ]
        if table.draw is None:
            return free
        if table.draw > len(free):
            raise InputError(f"It draws {table.draw}, but its topics have only {len(free)} left.")
        ranked = sorted(free, key=lambda template: derived_seed(seed, "draw", template.name))
        ranked.sort(key=lambda template: not template.varies())
        by_topic = [
            [t for t in ranked if t.topic == s] for s in dict.fromkeys(t.topic for t in ranked)
        ]
        in_turn = filter(None, itertools.chain(*itertools.zip_longest(*by_topic)))
        return sorted(itertools.islice(in_turn, table.draw), key=free.index)

    def _select(self, names: str | list[str]) -> list[Template]:
        return select(self.templates.values(), [name.strip() for name in _listed(names)])

    def _preamble(self, sections: list[Section]) -> tuple[str, ...]:
        names = [
            t.name for section in sections for t in section.tasks if isinstance(t, ExerciseTask)
        ]
        for name in names:
            for needed in set(with_prerequisites(self.course, [name])) - set(names):
                raise InputError(f"{self.path}: {name} cannot be run without {needed}. Add it.")
        return tuple(stub_preamble(self.course, names))

    def _checked(self, outline: Outline) -> Outline:
        names = Counter(task.name for task in outline.tasks)
        if twice := [name for name, count in names.items() if count > 1]:
            raise InputError(f"{self.path} asks {twice[0]} twice. Remove or rename one.")
        if len(names) > MAX_TASKS:
            raise InputError(f"{self.path} has {len(names)} questions. The limit is {MAX_TASKS}.")
        for name in self.settings.points.keys() - names.keys():
            raise InputError(f"{self.path}, in `points`: {unknown_name('question', name, names)}")
        return outline


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _prose(text: str) -> str:
    """A line break in a file saved on Windows is the same line break."""
    text = textwrap.dedent(text.replace("\r\n", "\n")).strip()
    if eaten := _EATEN_MACRO.search(text):
        macro = json.dumps(eaten["macro"] or eaten[0]).strip('"')
        raise InputError(
            f"Between double quotes, TOML takes the start of {macro} for a special character. "
            "Put text with LaTeX between 'single' quotes."
        )
    return text
