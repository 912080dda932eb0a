"""What a gradebook holds."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from lis640.assessment.late import LatePolicy
from lis640_grader.result import ExerciseResult, Status

Lms = Literal["", "Canvas", "Moodle", "Blackboard", "Gradescope"]
WHOLE = ""  # the item of an adjustment to a whole submission


class Item(Struct, frozen=True):
    """An exercise or a question. A result of another version of it no longer counts."""

    name: str
    points: float
    version: str
    number: int = 0  # as printed on an exam's paper


class Table(Struct, frozen=True):
    """A further section of the class report. Its first row is the header."""

    title: str
    text: str
    rows: tuple[tuple[str, ...], ...]


class Setup(Struct, frozen=True):
    """What everyone is marked on."""

    title: str
    seed: str
    items: tuple[Item, ...]
    basis: str = ""  # words for where the list of items came from
    late: LatePolicy | None = None
    tables: tuple[Table, ...] = ()

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.items]

    @property
    def points(self) -> float:
        return round(sum(item.points for item in self.items), 4)


class Handin(Struct, frozen=True):
    """What a download tells of one student's submission, before any file of it is read."""

    id: str
    files: dict[str, str]  # from the student's own name for a file to its path in the download
    lms: Lms = ""
    name: str = ""
    aliases: tuple[str, ...] = ()  # such as an email address
    order: int = 0  # higher for a later attempt, where the LMS tells
    submitted: datetime | None = None
    flagged_late: bool = False
    doubts: tuple[str, ...] = ()  # for whoever grades: they may name other students


class Receipt(Struct, frozen=True):
    """A submission as it was read. Results for another `digest` no longer count."""

    handin: Handin
    download: str
    digest: str
    problem: str = ""  # why it cannot be marked
    page: str = ""  # the gradebook fills in this and the rest
    earlier: tuple[str, ...] = ()  # the digests that it replaced
    rivalry: str = ""  # what to know of another submission under the same id
    notes: tuple[str, ...] = ()  # from marking, for the student
    failure: str = ""  # why the last attempt at marking gave no result


class Mark(Struct, frozen=True):
    result: ExerciseResult
    review: str = ""  # why someone must look at it; it is settled by giving it a score
    pending: bool = False  # it has no score until someone gives it one
    by_hand: bool = False  # so it says nothing of how the answer behaves


class Adjustment(Struct, frozen=True):
    """A person's decision on one item of one student, or on the WHOLE submission."""

    student: str
    item: str
    score: float | None = None
    add: float = 0
    comment: str = ""
    digest: str = ""  # of the submission that it was made for
    was: float = 0  # the automatic score at that time
    group: str = ""  # the group that it was made for, if any

    @property
    def changes_points(self) -> bool:
        return self.score is not None or self.add != 0

    def applied(self, score: float) -> float:
        return round(max(0, (score if self.score is None else self.score) + self.add), 4)


def by_hand(name: str, score: float, points: float, answer: str) -> ExerciseResult:
    status: Status = "passed" if score >= points else "failed"
    return ExerciseResult(name, status, score, points, None, "It was marked by hand.", code=answer)
