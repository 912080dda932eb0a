"""Every decision about marks. Entries are appended and never changed: undoing is another one."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import Literal

from msgspec import Struct

from lis640.assessment.model import RubricItem

ABSENT = "/roster/"  # before the id of someone who has handed nothing in: an LMS's ids may overlap


class _Entry(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    student: str = ""  # empty for a ruling
    task: str = ""  # empty for the total, or the whole submission
    comment: str = ""
    by: str = ""  # empty where nobody signed it, as on a sheet
    sheet: str = ""  # the answer sheet that it was read from
    at: datetime | None = None  # the gradebook fills in this and the number
    number: int = 0


class HandMark(_Entry, frozen=True, tag="mark"):
    """Points or a comment from a person. `score` and `add` are shares of `out_of`."""

    score: float | None = None
    add: float = 0
    out_of: float = 0
    ticked: tuple[RubricItem, ...] = ()
    unusable: str = ""  # what a sheet has in place of a number
    group: str = ""  # the group of wrong answers that it was given to, if any
    response: str = ""  # the digest of the response that it was given for
    was: float | None = None  # the score that it overrode
    replaces: tuple[int, ...] = ()  # the marks that its author had seen
    covers: tuple[str, ...] = ()  # unmarked tasks that a total of format 1 stands in for

    @property
    def changes_points(self) -> bool:
        return self.score is not None or bool(self.add or self.unusable)

    @property
    def words(self) -> str:
        parts = [f"marked {self.unusable!r}"] if self.unusable else []
        if self.score is not None:
            parts.append(f"{self.score:g} / {self.out_of:g}")
        if self.add:
            parts.append(f"{self.add:+g}")
        parts += [f"[{item.line}]" for item in self.ticked]
        words = " ".join(parts) or "a comment"
        return f"{words}, with the group {self.group}" if self.group else words


class PaperAnswer(_Entry, frozen=True, tag="answer"):
    """What a student wrote on paper, as someone typed it. It is empty if they left it blank."""

    text: str = ""

    @property
    def words(self) -> str:
        return f"answered {self.text!r}" if self.text else "left blank"


class PaperVersion(_Entry, frozen=True, tag="version"):
    """Which paper a student sat. One that a person assigns outranks a sheet's."""

    version: str

    @property
    def words(self) -> str:
        return f"sat version {self.version}"


class HandedIn(_Entry, frozen=True, tag="time"):
    """When a submission was handed in, where its download does not say so for sure."""

    time: datetime
    response: str = ""

    @property
    def words(self) -> str:
        return f"handed in at {self.time.isoformat(' ', 'minutes')}"


class Identity(_Entry, frozen=True, tag="identity"):
    """Whose a submission is."""

    person: str  # their id on the roster

    @property
    def words(self) -> str:
        return f"is {self.person} of the roster"


class Seen(_Entry, frozen=True, tag="seen"):
    """Settles these entries of the review list, until another submission arrives."""

    reasons: tuple[str, ...]
    response: str = ""

    @property
    def words(self) -> str:
        return f"seen: {' '.join(self.reasons)}"


class Drop(_Entry, frozen=True, tag="drop"):
    """Keeps a submission out, until anything else arrives under its id."""

    response: str = ""

    @property
    def words(self) -> str:
        return "submission dropped"


Rule = Literal["drop", "full marks", "points", "accept mistake", "accept answer"]


class Ruling(_Entry, frozen=True, tag="ruling"):
    """How a task is marked for everyone."""

    rule: Rule
    text: str = ""  # a mistake's id, or an answer
    version: str = ""  # of the paper that the answer is for
    points: float = 0
    out_of: float = 0  # the points that the source gave the task

    @property
    def words(self) -> str:
        asked = f", as asked on version {self.version}" if self.version else ""
        return {
            "drop": "dropped",
            "full marks": "full marks for everyone",
            "points": f"now out of {self.points:g}",
            "accept mistake": f"accepts the answer of the mistake {self.text}",
            "accept answer": f"accepts {self.text}{asked}",
        }[self.rule]


class Undo(_Entry, frozen=True, tag="undo"):
    undoes: tuple[int, ...]

    @property
    def words(self) -> str:
        return f"undoes {', '.join(f'#{number}' for number in self.undoes)}"


Entry = HandMark | PaperAnswer | PaperVersion | HandedIn | Identity | Seen | Drop | Ruling | Undo


class Ledger:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self.undone = {n for entry in self.entries if isinstance(entry, Undo) for n in entry.undoes}
        self.in_force = [
            e for e in self.entries if e.number not in self.undone and not isinstance(e, Undo)
        ]
        self.rulings = [entry for entry in self.in_force if isinstance(entry, Ruling)]
        self._by_student: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.in_force:
            self._by_student[entry.student].append(entry)

    def about(self, keys: Iterable[str]) -> list[Entry]:
        """What is in force for a student who has been filed under these keys, oldest first."""
        own = (entry for key in keys for entry in self._by_student.get(key, ()))
        return sorted(own, key=lambda entry: entry.number)

    @cached_property
    def replaced(self) -> set[int]:
        marks = (entry for entry in self.in_force if isinstance(entry, HandMark))
        return {number for mark in marks for number in mark.replaces}

    @cached_property
    def last_on(self) -> dict[tuple[str, str], Entry]:
        """By student and task."""
        return {(entry.student, entry.task): entry for entry in self.entries}

    def fate_of(self, entry: Entry) -> str:
        """Why it no longer counts, or nothing."""
        if entry.number in self.undone:
            return "undone"
        return "replaced" if entry.number in self.replaced else ""


def author_of(entry: Entry) -> str:
    if entry.by and entry.sheet:
        return f"{entry.by}, in {entry.sheet}"
    return entry.by or entry.sheet or "a grader"


def is_by(entry: Entry, name: str) -> bool:
    """An entry that nobody signed is anyone's."""
    return entry.by.casefold() in ("", name.casefold())


def undoing(entries: Iterable[Entry], by: str = "", sheet: str = "") -> list[Entry]:
    """An entry for each student and task among them."""
    numbers = defaultdict(list)
    for entry in entries:
        numbers[entry.student, entry.task].append(entry.number)
    return [
        Undo(tuple(own), student=student, task=task, by=by, sheet=sheet)
        for (student, task), own in numbers.items()
    ]
