"""An exam as it was built: all that marking takes, without the course's templates."""

from pathlib import Path

import msgspec
from msgspec import Struct

from lis640.intake.rosters import Roster, fold
from lis640_grader.errors import InputError, refuse_newer
from lis640_grader.listing import Listing
from lis640_grader.questions import Question
from lis640_grader.sandbox import Limits

FORMAT = 1
STUDENT, INSTRUCTOR = "student", "instructor"
STORED, GRADES = f"{INSTRUCTOR}/exam.json", f"{INSTRUCTOR}/grades"


class QuestionTask(Struct, frozen=True, tag="generated"):
    """Each paper has its own question from the template of this name."""

    name: str
    points: float


class WrittenTask(Struct, frozen=True, tag="written"):
    name: str
    points: float
    prompt: str
    rubric: tuple[str, ...]
    lines: int


class ExerciseTask(Struct, frozen=True, tag="coded"):
    name: str
    points: float
    listing: Listing
    solution: str


Task = QuestionTask | WrittenTask | ExerciseTask


class Section(Struct, frozen=True):
    title: str
    instructions: str
    tasks: tuple[Task, ...]


class Outline(Struct, frozen=True):
    """What every paper shares."""

    title: str
    instructions: str
    sections: tuple[Section, ...]
    page: str
    preamble: tuple[str, ...]  # the imports and constants that its stubs need

    @property
    def tasks(self) -> list[Task]:
        return [task for section in self.sections for task in section.tasks]

    @property
    def numbers(self) -> dict[str, int]:
        return {task.name: number for number, task in enumerate(self.tasks, 1)}

    @property
    def generated(self) -> list[str]:
        return [task.name for task in self.tasks if isinstance(task, QuestionTask)]

    @property
    def coded(self) -> list[ExerciseTask]:
        return [task for task in self.tasks if isinstance(task, ExerciseTask)]

    @property
    def points(self) -> float:
        return round(sum(task.points for task in self.tasks), 4)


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
    stamp: str  # tells it from any other paper, also of another exam
    questions: dict[str, Question]

    @property
    def version(self) -> str:
        return self.owner.letter or self.stamp


class Exam(Struct, frozen=True):
    outline: Outline
    seed: str
    source: str  # a digest of the exam file's settings
    keys: tuple[bytes, ...]  # of its code exercises
    limits: Limits
    private: tuple[str, ...]  # the instructor's files, which students' code must not read
    roster: Roster | None = None
    papers: tuple[Paper, ...] = ()
    builds: tuple[int, ...] = ()  # how many papers there were after each
    format: int = FORMAT

    @property
    def by_version(self) -> dict[str, Paper]:
        """By stamp and by letter, each folded."""
        return {fold(name): paper for paper in self.papers for name in (paper.stamp, paper.version)}


class _Header(Struct):
    format: int


def encode_exam(exam: Exam) -> bytes:
    return msgspec.json.encode(exam)


def load_exam(folder: Path) -> Exam:
    path = folder / STORED
    try:
        content = path.read_bytes()
        refuse_newer(path, msgspec.json.decode(content, type=_Header).format, FORMAT)
        return msgspec.json.decode(content, type=Exam)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{folder} holds no {STORED}. Name the folder that `lis640 exam build -o` made."
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged: {error}. Restore it from a copy.") from error


def points_text(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"
