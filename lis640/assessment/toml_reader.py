"""Reads the TOML file of a homework or an exam, and settles what its names stand for."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.frozen import Frozen, exercises_key, frozen_file, questions_key, read_frozen
from lis640.assessment.model import (
    ExerciseTask,
    Outline,
    Owner,
    Paper,
    QuestionTask,
    Section,
    Task,
)
from lis640.assessment.papers import draw_templates
from lis640.assessment.settings import SectionTable, Settings, listed, prose
from lis640.assessment.wording import as_worded
from lis640.course.exercises import Course
from lis640.course.practice import unseen_question
from lis640.course.questions import all_templates
from lis640.storage.files import read_toml
from lis640.storage.seeds import private_seed, seed_file
from lis640.student.stamps import stamp_of_draw
from lis640_grader.errors import InputError, unknown_name
from lis640_grader.questions import Question, Template, select
from lis640_grader.sandbox import Limits

MAX_TASKS = 300


class TomlReader:
    """Without a file, it has the built-in course, the installation's seed, and no tasks."""

    def __init__(
        self,
        path: Path | None = None,
        is_exam: bool = False,
        seed: int | None = None,
        released: bool = True,
    ) -> None:
        """Unless `released` is False, homework's lists stand for what they did at its release."""
        self.path, self.is_exam, self._seed = path, is_exam, seed
        self.settings = read_toml(path, Settings) if path else Settings("")
        self.course = Course(
            [path.parent / n for n in listed(self.settings.include)] if path else []
        )
        self.limits = Limits(self.settings.limits.cpu_seconds, self.settings.limits.memory_mb)
        self._released = read_frozen(path) if path and released and not is_exam else Frozen()

    @cached_property
    def seed(self) -> int:
        if self._seed is not None:
            return self._seed
        if self.path and frozen_file(self.path).exists() and not seed_file(self.path).exists():
            raise InputError(
                f"{seed_file(self.path)} is missing, and {self.path.name} was released with it. "
                "Restore it from a copy. If nothing has been handed out, delete "
                f"{frozen_file(self.path).name} to start afresh."
            )
        return private_seed(self.path)

    @cached_property
    def templates(self) -> dict[str, Template]:
        return all_templates(self.course.files)

    @cached_property
    def outline(self) -> Outline:
        settings, sections = self.settings, list(self._sections())
        tasks = [task for section in sections for task in section.tasks]
        self._check(tasks)
        points = self._own_points(tasks)
        final = {
            t.name: replace(t, points=points.get(t.name, t.points)) for t in self._worded(tasks)
        }
        sections = [replace(s, tasks=tuple(final[t.name] for t in s.tasks)) for s in sections]
        with self._blaming("instructions"):
            front = settings.title, prose(settings.instructions)
        images = self._released.images
        return Outline(*front, tuple(sections), settings.page, is_exam=self.is_exam, images=images)

    @cached_property
    def frozen(self) -> Frozen:
        """What homework's lists stand for. Its questions are the same for every student."""
        tables, frozen = self.settings.all_sections, Frozen()
        for number, table in enumerate(tables, 1):
            names = self._released.exercises.get(exercises_key(table), listed(table.exercises))
            frozen.exercises[exercises_key(table)] = self._exercises(names, table)
            key = questions_key(table, number)
            if (questions := self._released.questions.get(key)) is None:
                templates = self._templates[number - 1] if table.questions or table.topics else []
                questions = {t.name: unseen_question(t, self._question_seed) for t in templates}
            frozen.questions[key] = questions
        return frozen

    @cached_property
    def paper(self) -> Paper:
        """The one that homework's students share."""
        questions = {n: q for own in self.frozen.questions.values() for n, q in own.items()}
        return Paper(Owner(), next(map(stamp_of_draw, questions.values()), ""), questions)

    def _sections(self) -> Iterator[Section]:
        for number, table in enumerate(self.settings.all_sections, 1):
            points = table.points or 1
            if self.is_exam:
                asked = [template.name for template in self._templates[number - 1]]
                names = self._exercises(listed(table.exercises), table)
            else:
                asked = list(self.frozen.questions[questions_key(table, number)])
                names = self.frozen.exercises[exercises_key(table)]
            questions = [QuestionTask(name, points) for name in asked]
            exercises = [
                ExerciseTask(
                    found.name, points if table.points or self.is_exam else found.points, found
                )
                for found in (self.course.listings[name] for name in names)
            ]
            with self._blaming("written", table):
                written = [
                    each.task(f"written_{number}_{place}", points)
                    for place, each in enumerate(table.written, 1)
                ]
                first: list[Task] = (
                    [*questions, *exercises] if self.is_exam else [*exercises, *questions]
                )
                if not (first or written):
                    raise InputError("It is empty. Give questions, topics, exercises or written.")
                yield Section(table.title, prose(table.instructions), (*first, *written))

    @cached_property
    def _templates(self) -> list[list[Template]]:
        """Of each section. Named questions are set aside first, so that no draw repeats one."""
        tables, found = self.settings.all_sections, []
        taken = {name.lower() for table in tables for name in listed(table.questions)}
        for table in tables:
            with self._blaming("questions", table):
                own = select(self.templates.values(), listed(table.questions))
                if table.draw and not table.topics:
                    raise InputError('`draw` needs topics to draw from: topics = ["conv"].')
                topics = select(self.templates.values(), listed(table.topics))
                free = [t for t in topics if not {t.name.lower(), t.topic.lower()} & taken]
                own += draw_templates(free, table.draw, self.seed) if table.draw else free
            taken |= {template.name.lower() for template in own}
            found.append(own)
        return found

    @property
    def _question_seed(self) -> int:
        return int.from_bytes(hashlib.sha256(f"questions {self.seed}".encode()).digest()[:7])

    def _exercises(self, names: list[str], table: SectionTable) -> list[str]:
        if not names:
            return []
        _ = self.course.listings  # a fault in an included file is not this list's
        with self._blaming("exercises", table):
            return self.course.select(names)

    def _check(self, tasks: list[Task]) -> None:
        if self.path and not tasks:
            cure = 'Add exercises = ["activations"], or questions, topics or written.'
            raise InputError(f"{self.path}: `exercises` is missing or empty. {cure}")
        if len(tasks) > MAX_TASKS:
            raise InputError(f"{self.path} has {len(tasks)} tasks. The limit is {MAX_TASKS}.")
        for name, count in Counter(task.name for task in tasks).items():
            if count > 1:
                raise InputError(f"{self.path} asks {name} twice. Remove or rename one.")
        for task in () if self.is_exam else tasks:
            if not isinstance(task, ExerciseTask) and task.name in self.course.listings:
                raise InputError(f"{self.path}: {task.name} names an exercise too. Rename it.")

    def _worded(self, tasks: list[Task]) -> Iterator[Task]:
        asked = [task.name for task in tasks if isinstance(task, ExerciseTask)]
        with self._blaming("wording"):
            wording = {name: prose(text) for name, text in self.settings.wording.items()}
            for name in wording.keys() - set(asked):
                cure = 'Name one of this file\'s, and put a method in quotes: "Linear.forward".'
                raise unknown_name("exercise", name, asked, cure)
        for task in tasks:
            if isinstance(task, ExerciseTask):
                task = replace(task, listing=as_worded(task.listing, wording, asked, self.is_exam))
            yield task

    def _own_points(self, tasks: list[Task]) -> dict[str, float]:
        """A topic's points go to each of its tasks that has none of its own."""
        names, points = {task.name for task in tasks}, dict[str, float]()
        for name in sorted(self.settings.points, key=lambda name: name in names):
            if not (members := self.members(name, tasks)):
                cure = f"`points` has {name}, but no list of tasks does."
                raise InputError(
                    f"{self.path}, in `points`: {unknown_name('task', name, names, cure)}"
                )
            points |= dict.fromkeys(members, self.settings.points[name])
        return points

    def members(self, name: str, tasks: list[Task]) -> list[str]:
        """Those of the tasks that a name or a topic stands for."""
        wanted = {name.casefold()}
        if any(isinstance(task, ExerciseTask) for task in tasks):
            with suppress(InputError):
                wanted |= {found.casefold() for found in self.course.select([name])}
        asked: dict[str, Template] | dict[str, Question]
        asked = self.templates if self.is_exam else self.paper.questions
        wanted |= {n.casefold() for n, q in asked.items() if q.topic.casefold() == name.casefold()}
        return [task.name for task in tasks if task.name.casefold() in wanted]

    @contextmanager
    def _blaming(self, key: str, table: SectionTable | None = None) -> Iterator[None]:
        """Says where in the file a fault lies."""
        try:
            yield
        except InputError as error:
            numbers = (n for n, own in enumerate(self.settings.sections, 1) if own is table)
            place = next((f"section {number}" for number in numbers), f"in `{key}`")
            raise InputError(f"{self.path}, {place}: {error}") from error
