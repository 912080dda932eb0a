"""Wrong answers, grouped: by their named mistake, or else by behaving identically."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lis640.storage.stored import digest
from lis640_grader.result import ExerciseResult

if TYPE_CHECKING:
    from lis640.gradebook.standing import Standing

# These say where to look, and not what the answer does.
VAGUE = ("relies-on-wrong-exercise", "follow-through")


@dataclass(frozen=True)
class Group:
    id: str
    task: str
    mistake: str | None
    members: tuple["Standing", ...]

    @property
    def adjusted(self) -> int:
        return sum(any(m.task == self.task for m in one.adjustments) for one in self.members)

    @property
    def scores(self) -> list[float]:
        """Those who share a named mistake may differ in what else is wrong."""
        return sorted({member.marks[self.task].judged.score for member in self.members})

    @property
    def sampled(self) -> "Standing":
        """The shortest code is the quickest to read."""
        return min(self.members, key=lambda member: len(member.marks[self.task].judged.code))

    @property
    def sample(self) -> ExerciseResult:
        return self.sampled.marks[self.task].judged


def group_id(result: ExerciseResult) -> str | None:
    if result.status in ("passed", "missing", "pending"):
        return None
    if result.mistake and result.mistake not in VAGUE:
        return f"{result.name}:{result.mistake}"
    behaviour = repr((result.status, result.behaviour or result.message))
    return f"{result.name}:{digest(behaviour.encode())[:8]}"


def wrong_answers(students: Iterable["Standing"]) -> list[Group]:
    """The largest groups first."""
    members: dict[tuple[str, str, str | None], list[Standing]] = defaultdict(list)
    for student in students:
        for name in student.results:
            judged = student.marks[name].judged
            if id := group_id(judged):
                members[id, name, None if judged.mistake in VAGUE else judged.mistake].append(
                    student
                )
    groups = [Group(*key, tuple(students)) for key, students in members.items()]
    return sorted(groups, key=lambda group: (-len(group.members), group.id))
