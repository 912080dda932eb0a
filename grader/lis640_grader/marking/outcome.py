"""What comes of reading and marking a typed answer."""

from dataclasses import dataclass
from typing import Literal

from ..questions.model import Misconception

NEAR_MISS = "The last decimal place is off by one. Keep more digits, and round only at the end."


class Unreadable(Exception):
    """Text that is no answer of the form asked for. That is not the same as a wrong answer."""

    def __init__(self, problem: str, position: int = 0) -> None:
        super().__init__(problem)
        self.problem = problem
        self.position = position


@dataclass(frozen=True)
class Mark:
    """`reading` is how the text was read, and `parts` says which blanks of a table are right.

    For unreadable text, `problem` says why and `position` is the index of the character at fault.
    A `near_miss` is incorrect only by one unit in the last place, and is no known mistake.
    """

    status: Literal["correct", "incorrect", "unreadable"]
    credit: float = 0.0
    reading: str = ""
    misconception: Misconception | None = None
    parts: tuple[bool, ...] = ()
    problem: str = ""
    position: int | None = None
    near_miss: bool = False

    @classmethod
    def unreadable(cls, error: Unreadable) -> "Mark":
        return cls("unreadable", problem=error.problem, position=error.position)
