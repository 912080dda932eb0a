"""An assessment: all that marking a homework or an exam takes, without the course."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from lis640.assessment.late import LatePolicy
from lis640.assessment.roster import Roster, fold
from lis640.render.images import Images
from lis640.render.words import points_text
from lis640.storage.files import write_atomically
from lis640.storage.stored import json_format
from lis640_grader.errors import InputError
from lis640_grader.listing import Listing
from lis640_grader.questions import Question
from lis640_grader.sandbox import Limits

FORMAT = 2
STUDENT, INSTRUCTOR = "student", "instructor"
STORED, GRADES = f"{INSTRUCTOR}/exam.json", f"{INSTRUCTOR}/grades"
INSTRUCTIONS = ""  # stands for them where texts and images go by the names of tasks
_PRICED = re.compile(
    r"[(\[]?([-+−]?\d*[.,]?\d+) ?(?:points?|pts?|marks?)\b\.?(?:[)\]]:?| ?[:–—-]) *(.*)",
    re.IGNORECASE | re.DOTALL,
)


class RubricItem(Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    points: float | None = None  # without any, it is advice for the marker

    @classmethod
    def from_line(cls, line: str) -> "RubricItem":
        """Such as `2 points: fewer parameters`."""
        if priced := _PRICED.fullmatch(line):
            return cls(priced[2], float(priced[1].replace("−", "-").replace(",", ".")))
        return cls(line)

    @property
    def line(self) -> str:
        return self.text if self.points is None else f"{points_text(self.points)}: {self.text}"


class QuestionTask(Struct, frozen=True, tag="generated"):
    """Each paper has a question from the template of this name."""

    name: str
    points: float


class WrittenTask(Struct, frozen=True, tag="written"):
    name: str
    points: float
    prompt: str
    rubric: tuple[RubricItem, ...]
    lines: int


class ExerciseTask(Struct, frozen=True, tag="coded"):
    name: str
    points: float
    listing: Listing
    solution: str = ""  # only where keys are printed


Task = QuestionTask | WrittenTask | ExerciseTask


class Section(Struct, frozen=True):
    title: str
    instructions: str
    tasks: tuple[Task, ...]


class Outline(Struct, frozen=True):
    """What every paper shares."""

    title: str
    instructions: str = ""
    sections: tuple[Section, ...] = ()
    page: str = "letter"
    preamble: tuple[str, ...] = ()  # the imports and constants that its stubs need
    is_exam: bool = False  # or else its students share one paper
    images: dict[str, Images] = {}  # by the task whose text names them

    @property
    def tasks(self) -> list[Task]:
        return [task for section in self.sections for task in section.tasks]

    @property
    def names(self) -> list[str]:
        return [task.name for task in self.tasks]

    @property
    def numbers(self) -> dict[str, int]:
        """As students see them. Homework's exercises go by their names alone."""
        numbered = (t for t in self.tasks if self.is_exam or not isinstance(t, ExerciseTask))
        return {task.name: number for number, task in enumerate(numbered, 1)}

    @property
    def questions(self) -> list[str]:
        return [task.name for task in self.tasks if isinstance(task, QuestionTask)]

    @property
    def exercises(self) -> list[ExerciseTask]:
        return [task for task in self.tasks if isinstance(task, ExerciseTask)]

    @property
    def written(self) -> list[WrittenTask]:
        return [task for task in self.tasks if isinstance(task, WrittenTask)]

    @property
    def points(self) -> float:
        return round(sum(task.points for task in self.tasks), 4)

    def images_of(self, name: str) -> Images:
        return self.images.get(name, ())

    def name_of(self, typed: str) -> str:
        """The name of the task that `7` or `Q7` stands for. Anything else is taken for a name."""
        names = {str(number): name for name, number in self.numbers.items()}
        return typed if typed in self.names else names.get(typed.lower().removeprefix("q"), typed)


class Owner(Struct, frozen=True):
    """A student of the roster or, with no id, whoever is handed the version `letter`."""

    id: str = ""
    name: str = ""
    aliases: tuple[str, ...] = ()
    letter: str = ""
    stem: str = ""  # of the paper's files

    @property
    def label(self) -> str:
        named = f"{self.name} ({self.id})" if self.name and self.name != self.id else self.id
        return named or f"version {self.letter}"


class Paper(Struct, frozen=True):
    owner: Owner
    stamp: str  # tells it from any other paper, also of another assessment
    questions: dict[str, Question]

    @property
    def version(self) -> str:
        return self.owner.letter or self.stamp


class Assessment(Struct, frozen=True, dict=True):
    outline: Outline
    seed: str
    source: str  # a digest of the settings that its papers depend on
    keys: tuple[bytes, ...]  # of its exercises, and of those that feedback may blame
    limits: Limits
    private: tuple[str, ...]  # its source file, then all else that students' code must not read
    papers: tuple[Paper, ...] = ()
    roster: Roster | None = None
    builds: tuple[int, ...] = ()  # how many papers there were after each
    late: LatePolicy | None = None
    gpu: bool = False
    format: int = FORMAT

    @cached_property
    def by_owner(self) -> dict[str, Paper]:
        return {paper.owner.id: paper for paper in self.papers if paper.owner.id}

    @cached_property
    def by_version(self) -> dict[str, Paper]:
        """By stamp and by letter, each folded."""
        return {fold(name): paper for paper in self.papers for name in (paper.stamp, paper.version)}

    def source_near(self, folder: Path) -> Path:
        """Where the source file of the exam in `folder` is now, if the two have moved together."""
        built_from = Path(self.private[0])
        above = (parent / built_from.name for parent in folder.resolve().parents)
        return next((path for path in above if path.is_file()), built_from)


def store_exam(folder: Path, exam: Assessment) -> None:
    try:
        (folder / INSTRUCTOR).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error
    write_atomically(folder / STORED, msgspec.json.encode(exam), mode=0o600)


def load_exam(folder: Path) -> Assessment:
    path = folder / STORED
    try:
        content = path.read_bytes()
        if json_format(content, path, FORMAT) == 1:
            content = _from_format_1(content)
        return msgspec.json.decode(content, type=Assessment)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{folder} holds no {STORED}. Name the folder that `lis640 exam build -o` made."
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (msgspec.DecodeError, KeyError) as error:
        raise InputError(f"{path} is damaged: {error}. Restore it from a copy.") from error


def _from_format_1(content: bytes) -> bytes:
    """Its rubrics were lines of text."""
    exam: dict[str, Any] = msgspec.json.decode(content, type=dict[str, msgspec.Raw])
    outline = msgspec.json.decode(exam["outline"])
    for task in (task for section in outline["sections"] for task in section["tasks"]):
        if "rubric" in task:
            task["rubric"] = [RubricItem.from_line(line) for line in task["rubric"]]
    return msgspec.json.encode(exam | {"outline": outline | {"is_exam": True}, "format": FORMAT})
