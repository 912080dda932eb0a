"""The source of a homework or an exam, and all that is made from it for grading."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.frozen import frozen_file
from lis640.assessment.late import LatePolicy, late_policy
from lis640.assessment.model import (
    INSTRUCTIONS,
    Assessment,
    ExerciseTask,
    Outline,
    Section,
)
from lis640.assessment.proofreading import (
    check_formulas_in,
    illustrated,
    outline_texts,
    questions_texts,
)
from lis640.assessment.toml_reader import TomlReader
from lis640.course.questions import template_folder
from lis640.storage.seeds import seed_file
from lis640.student.public import PublicCourse
from lis640.student.scheme import Asked, Scheme
from lis640_grader.errors import InputError
from lis640_grader.key import encode_key
from lis640_grader.listing import Listing


class Source(TomlReader):
    @cached_property
    def points(self) -> dict[str, float]:
        return {task.name: task.points for task in self.outline.tasks}

    @property
    def topics(self) -> set[str]:
        asked = (question.topic for question in self.paper.questions.values())
        return {*asked, *(task.listing.topic for task in self.outline.exercises)}

    @property
    def late_policy(self) -> LatePolicy | None:
        try:
            settings = self.settings
            return late_policy(settings.due, settings.late, settings.extensions, settings.timezone)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error

    @property
    def private_paths(self) -> list[Path]:
        """What students' code must not read, wherever it lies."""
        own = [self.path, frozen_file(self.path)] if self.path else []
        has_code = self.outline.exercises or not self.path
        files = self.course.private_files if has_code else self.course.files
        return [*own, seed_file(self.path), *files]

    @property
    def public(self) -> PublicCourse:
        forms = {name: question.answer.form for name, question in self.paper.questions.items()}
        names = [task.name for task in self.outline.exercises]
        title, written = self.outline.title, [task.name for task in self.outline.written]
        return PublicCourse(self.course, title, names, forms, self.points, self.limits, written)

    def chosen(self, only: Sequence[str]) -> tuple[list[str], str] | None:
        """The tasks that the user asked for, and words for them. None leaves it to the work."""
        if not only:
            return (self.outline.names, f"the tasks of {self.outline.title}") if self.path else None
        named = (
            self.members(name, self.outline.tasks) or self.course.select([name]) for name in only
        )
        names = list(dict.fromkeys(name for members in named for name in members))
        if self.path and not (names := [name for name in names if name in self.points]):
            raise InputError(f"--only names no task of {self.path}.")
        return names, "the tasks named by --only"

    def scheme(
        self,
        names: Sequence[str],
        called: Sequence[str] = (),
        seed: int | None = None,
        for_graders: bool = False,
    ) -> Scheme:
        """`called` are not graded, but feedback may blame them. `seed` is that of the cases."""
        questions = self.paper.questions
        asked = [Asked(n, questions[n], self.points[n]) for n in names if n in questions]
        written = {task.name: task.points for task in self.outline.written if task.name in names}
        exercises = [name for name in [*names, *called] if name not in {*questions, *written}]
        keys = self.course.keys(exercises, self.seed if seed is None else seed, self.points)
        return Scheme(tuple(names), keys, self.limits, tuple(asked), written, for_graders)

    def narrowed(self, names: Sequence[str]) -> Outline:
        """The outline of these tasks alone. Without a file, they are the course's exercises."""
        if not self.path:
            listings = [self.course.listings[name] for name in names]
            tasks = tuple(ExerciseTask(found.name, found.points, found) for found in listings)
            return Outline("", sections=(Section("", "", tasks),))
        sections = (
            replace(section, tasks=tuple(task for task in section.tasks if task.name in names))
            for section in self.outline.sections
        )
        return replace(self.outline, sections=tuple(s for s in sections if s.tasks))

    def proofread(self, outline: Outline, more: Sequence[Listing] = ()) -> Outline:
        """Fit to hand out, with its images. An exam's questions are left to their papers.

        `more` are exercises that are handed out with it. A released question keeps its images.
        """
        own = {listing.name: [listing.lesson] for listing in more} | outline_texts(outline)
        texts = own if self.is_exam else own | questions_texts(self.paper.questions.values())
        check_formulas_in(texts)
        return illustrated(outline, texts, self._folder_of, afresh=own)

    def _folder_of(self, name: str) -> Path:
        """That of the file in which a task's text is written."""
        if name in self.outline.questions and name in self.templates:
            return template_folder(self.templates[name])
        own = {INSTRUCTIONS, *self.settings.wording, *(task.name for task in self.outline.written)}
        if name not in own and name in self.course.listings:
            return self.course.declarations[name].file.parent
        return self.path.parent if self.path else Path()

    def assessment(self, outline: Outline, seed: int, called: Sequence[str] = ()) -> Assessment:
        """An exam's has no papers yet."""
        names = [*(task.name for task in outline.exercises), *called]
        keys = self.course.keys(names, seed, self.points) if names else ()
        if not self.is_exam:
            texts = outline_texts(outline) | questions_texts(self.paper.questions.values())
            with suppress(InputError):  # No mark waits for an image: pages then describe it.
                outline = illustrated(outline, texts, self._folder_of)
        return Assessment(
            outline,
            str(seed),
            self.settings.digest,
            tuple(map(encode_key, keys)),
            self.limits,
            tuple(str(path.resolve()) for path in self.private_paths),
            () if self.is_exam else (self.paper,),
            late=self.late_policy,
            gpu=self.settings.gpu,
        )
