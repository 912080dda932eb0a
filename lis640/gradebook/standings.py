"""Where each student stands: results, adjustments and lateness, brought together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

from lis640.assessment.late import LatePolicy, parse_time
from lis640.gradebook.book import Gradebook
from lis640.gradebook.linking import Link, link, name_keys
from lis640.gradebook.records import WHOLE, Adjustment, Mark, Receipt, Setup, by_hand
from lis640.intake.rosters import Person, fold, id_key
from lis640_grader.errors import InputError
from lis640_grader.result import ExerciseResult

Status = Literal["graded", "unreadable", "ungraded", "missing"]


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    share_lost: float = 0
    doubt: str = ""


@dataclass(frozen=True)
class Standing:
    """A submission, or a person of the roster who has none."""

    setup: Setup
    receipt: Receipt | None
    link: Link
    marks: Mapping[str, Mark]
    adjustments: Mapping[str, Adjustment] = field(default_factory=dict)
    lateness: Lateness = Lateness()

    @property
    def person(self) -> Person | None:
        return self.link.person

    @property
    def id(self) -> str:
        return self.receipt.handin.id if self.receipt else self.person.id if self.person else ""

    @property
    def key(self) -> str:
        """What adjustments are filed under: a roster's ids and an LMS's may overlap."""
        return self.id if self.receipt else _absent_key(self.id)

    @property
    def keys(self) -> list[str]:
        """Also the one that they had while they were missing."""
        return [self.key, *([_absent_key(self.person.id)] if self.person else [])]

    @property
    def name(self) -> str:
        listed = self.person.name if self.person else ""
        return listed or (self.receipt.handin.name if self.receipt else "")

    @property
    def status(self) -> Status:
        if self.receipt is None:
            return "missing"
        if self.receipt.problem:
            return "unreadable"
        return "graded" if len(self.marks) == len(self.setup.items) else "ungraded"

    @cached_property
    def pending(self) -> list[str]:
        """The items that await a person's mark. Until then the score is provisional."""
        if WHOLE in self.adjustments and self.adjustments[WHOLE].score is not None:
            return []
        settled = {item for item, made in self.adjustments.items() if made.changes_points}
        waiting = {item for item, mark in self.marks.items() if mark.pending} - settled
        return [item for item in self.setup.names if item in waiting] if waiting else []

    @property
    def label(self) -> str:
        return "provisional" if self.pending else self.status

    @property
    def final_score(self) -> float | None:
        return None if self.pending else self.score

    @property
    def problem(self) -> str:
        """Why there are no results."""
        if self.receipt is None:
            return "Nothing was handed in."
        unfinished = "Grading has not finished. Run the same command again."
        graded = self.status == "graded"
        return "" if graded else self.receipt.problem or self.receipt.failure or unfinished

    @cached_property
    def automatic(self) -> dict[str, ExerciseResult]:
        return {
            item.name: self.marks[item.name].result
            if item.name in self.marks
            else ExerciseResult(item.name, "error", 0, item.points, message=self.problem)
            for item in self.setup.items
        }

    @cached_property
    def exercises(self) -> tuple[ExerciseResult, ...]:
        return tuple(map(self._adjusted, self.automatic.values()))

    def _adjusted(self, result: ExerciseResult) -> ExerciseResult:
        if (made := self.adjustments.get(result.name)) is None:
            return result
        score, mark = made.applied(result.score), self.marks.get(result.name)
        if mark and mark.pending and made.changes_points:
            return by_hand(result.name, score, result.max_score, result.code)
        return replace(result, score=score)

    @property
    def earned(self) -> float:
        return round(sum(exercise.score for exercise in self.exercises), 4)

    @property
    def penalty(self) -> float:
        return round(self.earned * self.lateness.share_lost, 4)

    @cached_property
    def score(self) -> float | None:
        """None is no grade, which is not a zero."""
        whole = self.adjustments.get(WHOLE, Adjustment(self.key, WHOLE))
        adjusted = any(made.changes_points for made in self.adjustments.values())
        pending = self.status == "ungraded" and whole.score is None
        if pending or not (self.status == "graded" or adjusted):
            return None
        return whole.applied(self.earned - self.penalty)

    @property
    def max_score(self) -> float:
        return round(sum(exercise.max_score for exercise in self.exercises), 4)

    def automatic_score(self, item: str) -> float:
        results = self.automatic.values()
        return round(sum(result.score for result in results if item in (WHOLE, result.name)), 4)

    @cached_property
    def known_as(self) -> set[str]:
        """Every id and name that a person might use for this student."""
        ids = [self.id, *(self.receipt.handin.aliases if self.receipt else ())]
        ids += [self.person.id, *self.person.aliases] if self.person else []
        return {*map(id_key, ids), *name_keys(self.name)}


class Directory:
    """Finds students by an id, a login, an email address or a name."""

    def __init__(self, standings: list[Standing]) -> None:
        self._exact = {standing.id: standing for standing in reversed(standings)}
        self._known: dict[str, list[Standing]] = {}
        for standing in standings:
            for key in standing.known_as:
                self._known.setdefault(key, []).append(standing)

    def find(self, who: str) -> list[Standing]:
        if who in self._exact:
            return [self._exact[who]]
        return self._known.get(id_key(who)) or self._known.get(fold(who), [])


def class_standings(book: Gradebook) -> list[Standing]:
    """The submissions by id, then whoever is missing."""
    standings = list(_without_lateness(book))
    if (policy := book.setup.late) is None:
        return standings
    directory, extended = Directory(standings), {}
    for who, due in policy.extensions.items():
        if len(found := directory.find(who)) == 1:
            extended[found[0].key] = due
    return [replace(s, lateness=_lateness(s, policy, extended.get(s.key))) for s in standings]


def _without_lateness(book: Gradebook) -> Iterator[Standing]:
    receipts, roster = book.receipts(), book.roster
    marks, adjustments = book.marks(), book.adjustments()
    links = link([receipt.handin for receipt in receipts.values()], roster) if roster else {}

    standings = [
        Standing(book.setup, r, links.get(id, Link()), marks[id]) for id, r in receipts.items()
    ]
    present = {person for found in links.values() for person in (found.person, *found.candidates)}
    absent = (person for person in (roster.people if roster else ()) if person not in present)
    for standing in [*standings, *(Standing(book.setup, None, Link(p), {}) for p in absent)]:
        filed = (adjustments.get(key, {}) for key in reversed(standing.keys))
        yield replace(standing, adjustments={i: made for own in filed for i, made in own.items()})


def _absent_key(id: str) -> str:
    return f"/roster/{id}"


def _lateness(standing: Standing, policy: LatePolicy, extended: datetime | None) -> Lateness:
    if standing.receipt is None:
        return Lateness()
    handin, listed = standing.receipt.handin, standing.person.submitted if standing.person else ""
    try:
        submitted = parse_time(listed) if listed else handin.submitted
        days = policy.days_late(submitted, extended or policy.due) if submitted else 0
    except InputError as error:
        return Lateness(doubt=f"No late penalty was applied. {error}")
    if submitted is None and handin.flagged_late:
        return Lateness(doubt="Canvas calls it late but gives no time: no penalty was applied.")
    if submitted is None and handin.lms != "Canvas" and policy.share_lost(1_000_000):
        return Lateness(doubt="The time of handing in is not known: no late penalty was applied.")
    return Lateness(days, policy.share_lost(days))
