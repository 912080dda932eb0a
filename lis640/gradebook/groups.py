"""Wrong answers, grouped: by their named mistake, or else by behaving identically."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from lis640.gradebook.standings import Standing
from lis640_grader.result import ExerciseResult

# These say where to look, and not what the answer does.
VAGUE = ("relies-on-wrong-exercise", "follow-through")


@dataclass(frozen=True)
class Group:
    id: str
    exercise: str
    mistake: str | None
    members: tuple[Standing, ...]

    @property
    def adjusted(self) -> int:
        return sum(self.exercise in member.adjustments for member in self.members)

    @property
    def scores(self) -> list[float]:
        """Those who share a named mistake may differ in what else is wrong."""
        return sorted({member.automatic[self.exercise].score for member in self.members})

    @property
    def sample(self) -> ExerciseResult:
        """The shortest code is the quickest to read."""
        results = (member.automatic[self.exercise] for member in self.members)
        return min(results, key=lambda result: len(result.code))


def group_id(result: ExerciseResult) -> str | None:
    if result.status in ("passed", "missing"):
        return None
    if result.mistake and result.mistake not in VAGUE:
        return f"{result.name}:{result.mistake}"
    behaviour = repr((result.status, result.behaviour or result.message))
    return f"{result.name}:{hashlib.sha256(behaviour.encode()).hexdigest()[:8]}"


def wrong_answers(standings: Iterable[Standing]) -> list[Group]:
    """The largest groups first."""
    members: dict[tuple[str, str, str | None], list[Standing]] = defaultdict(list)
    for standing in standings:
        for name, mark in standing.marks.items():
            if not (mark.pending or mark.by_hand) and (id := group_id(mark.result)):
                mistake = mark.result.mistake
                members[id, name, None if mistake in VAGUE else mistake].append(standing)
    groups = [Group(*key, tuple(students)) for key, students in members.items()]
    return sorted(groups, key=lambda group: (-len(group.members), group.id))
