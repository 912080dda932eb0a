"""What grading returns: plain data for the terminal, JSON, pages and the gradebook.

Any string here may hold a student's text.
"""

from dataclasses import dataclass
from typing import Literal

# The last two are of tasks that await a person's mark, and that have one.
Status = Literal[
    "passed", "failed", "error", "timeout", "forbidden", "missing", "pending", "marked"
]


@dataclass(frozen=True)
class Shown:
    """A value as feedback shows it: `text` always, and the first numbers of an array as a grid."""

    name: str
    text: str
    grid: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class Difference:
    """One returned value beside the expected one. `wrong` holds (row, column) of their grids."""

    yours: Shown
    expected: Shown
    wrong: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Example:
    """The smallest failing case."""

    label: str
    call: str
    inputs: tuple[Shown, ...]
    differences: tuple[Difference, ...]


@dataclass(frozen=True)
class Line:
    """Where a fault lies. Cells and their lines count from 1, and a script has no cell."""

    file: str
    cell: int | None
    line: int


@dataclass(frozen=True)
class ExerciseResult:
    name: str
    status: Status
    score: float
    max_score: float
    mistake: str | None = None
    message: str = ""
    example: Example | None = None
    table: tuple[tuple[str, ...], ...] = ()  # its first row is the header
    printed: str = ""
    code: str = ""  # the student's definition, unless it passed
    behaviour: str = ""  # equal for wrong answers that returned the same values
    doubt: str = ""  # why the student may deserve more, for a person to look at
    lines: tuple[Line, ...] = ()  # the likeliest first
    edit: str = ""  # the change that mends it, for graders alone


@dataclass(frozen=True)
class SubmissionResult:
    id: str
    exercises: tuple[ExerciseResult, ...]
    notes: tuple[str, ...] = ()  # about the files, such as a cell that does not parse
    basis: str = ""  # words for which list of tasks was graded

    @property
    def score(self) -> float:
        return round(sum(exercise.score for exercise in self.exercises), 4)

    @property
    def max_score(self) -> float:
        return round(sum(exercise.max_score for exercise in self.exercises), 4)
