"""Where each student stands: results, the ledger and lateness, brought together."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Literal

from lis640.assessment.late import Lateness, parse_time
from lis640.assessment.model import ExerciseTask
from lis640.assessment.roster import Person, fold, id_key
from lis640.gradebook.book import Gradebook
from lis640.gradebook.ledger import ABSENT, Drop, Entry, HandMark, PaperAnswer, PaperVersion
from lis640.gradebook.linking import Link, link, name_keys
from lis640.gradebook.marks import Decision, Mark, decide, mark_of, terms_of
from lis640.gradebook.receipts import Receipt, Response, decoded
from lis640.gradebook.review import Doubt, doubts_about
from lis640_grader.errors import InputError, unknown_name
from lis640_grader.reading import Submission
from lis640_grader.result import ExerciseResult

Status = Literal["graded", "unreadable", "ungraded", "missing"]


class Standings:
    """The whole class at one moment. A student's results are read when they are first needed."""

    def __init__(self, book: Gradebook) -> None:
        with book.transaction(write=False):
            self.setup, self.roster, self.ledger = book.setup, book.roster, book.ledger()
            receipts = book.receipts().values()
        self.book, self.outline = book, self.setup.outline
        every = (terms_of(task, self.ledger.rulings) for task in self.outline.tasks)
        self.terms = {terms.task.name: terms for terms in every if not terms.dropped}
        self.points = round(sum(terms.points for terms in self.terms.values()), 4)
        out = {r.id: r for r in receipts if _is_dropped(r, self.ledger.about([r.id]))}
        self.dropped = list(islice(self._linked(list(out.values())), len(out)))
        rows = {entry.student for entry in self.ledger.in_force if entry.sheet}
        counting = [r for r in receipts if r.id not in out and (r.digest or r.id in rows)]
        self.students = list(self._linked(counting))

    def _linked(self, receipts: list[Receipt]) -> Iterator["Standing"]:
        """The submissions by id, then whoever is missing."""
        links = link(receipts, self.roster) if self.roster else {}
        present = {person for own in links.values() for person in (own.person, *own.candidates)}
        absent = (p for p in (self.roster.people if self.roster else ()) if p not in present)
        found: list[tuple[Receipt | None, Link]] = [(r, links.get(r.id, Link())) for r in receipts]
        for receipt, own in [*found, *((None, Link(person)) for person in absent)]:
            student = Standing(self, receipt, own)
            student.entries = self.ledger.about(student.keys)
            yield student

    def find(self, who: str) -> list["Standing"]:
        """By an id, a login, an email address or a name."""
        if who in self._by_id:
            return [self._by_id[who]]
        return self._by_alias.get(id_key(who)) or self._by_alias.get(fold(who), [])

    def one(self, who: str, dropped_first: bool = False) -> "Standing":
        """Like `find`, but a dropped submission will do, and anything else is an error."""
        dropped = [s for s in self.dropped if s.id == who or {id_key(who), fold(who)} & s.known_as]
        found = self.find(who) or dropped
        if dropped_first and not any(student.receipt or student.adjustments for student in found):
            found = dropped or found
        if len(found) > 1:
            choice = ", ".join(repr(student.id) for student in found)
            raise InputError(f"'{who}' matches several students. Use one of their ids: {choice}.")
        if not found:
            ids = filter(str.isprintable, self._by_id)
            raise unknown_name("student", who, ids, "The ids are in grades.csv.")
        return found[0]

    @cached_property
    def adjusted_groups(self) -> set[str]:
        return {e.group for e in self.ledger.in_force if isinstance(e, HandMark) and e.group}

    @cached_property
    def extended(self) -> dict[str, datetime]:
        """The due time of each student who has their own, by their key."""
        granted = self.setup.late.extensions.items() if self.setup.late else ()
        return {found[0].key: due for who, due in granted if len(found := self.find(who)) == 1}

    @cached_property
    def review(self) -> list[Doubt]:
        """Everything doubtful, for a person to look at. None of it goes to students."""
        granted = self.setup.late.extensions if self.setup.late else ()
        unmatched = [
            Doubt(f"The extension for '{who}' was not applied: it matches {count} students.")
            for who in granted
            if (count := len(self.find(who))) != 1
        ]
        return unmatched + [doubt for student in self.students for doubt in student.doubts]

    @cached_property
    def _by_id(self) -> dict[str, "Standing"]:
        return {student.id: student for student in reversed(self.students)}

    @cached_property
    def _by_alias(self) -> dict[str, list["Standing"]]:
        found = defaultdict(list)
        for student in self.students:
            for key in student.known_as:
                found[key].append(student)
        return found


@dataclass(eq=False)
class Standing:
    """A submission, or a person of the roster who has none."""

    among: Standings
    receipt: Receipt | None
    link: Link
    entries: list[Entry] = field(default_factory=list)  # those in force, oldest first

    @property
    def person(self) -> Person | None:
        return self.link.person

    @property
    def id(self) -> str:
        return self.receipt.id if self.receipt else self.person.id if self.person else ""

    @property
    def name(self) -> str:
        listed = self.person.name if self.person else ""
        return listed or (self.receipt.name if self.receipt else "")

    @property
    def keys(self) -> list[str]:
        """What entries are filed under. Those from when they were missing go by the roster's id."""
        absent = [ABSENT + self.person.id] if self.person else []
        return [self.receipt.id, *absent] if self.receipt else absent

    @property
    def key(self) -> str:
        return self.keys[0]

    @cached_property
    def known_as(self) -> set[str]:
        """Every id and name that a person might use for this student."""
        ids = [self.id, *(self.receipt.aliases if self.receipt else ())]
        ids += [self.person.id, *self.person.aliases] if self.person else []
        return {*map(id_key, ids), *name_keys(self.name)}

    @property
    def digest(self) -> str:
        return self.receipt.digest if self.receipt else ""

    @cached_property
    def submission(self) -> Submission | None:
        code = self.receipt.code if self.receipt else ""
        return decoded(self.among.book.content(code)) if code else None

    @cached_property
    def sat_on_paper(self) -> bool:
        return any(entry.sheet for entry in self.entries)

    def entries_on(self, task: str) -> list[Entry]:
        return self._by_task.get(task, [])

    def basis(self, task: str) -> str:
        """All that the judge's result for a task depends on."""
        assert self.receipt
        terms, receipt = self.among.terms[task], self.receipt
        work = receipt.code if isinstance(terms.task, ExerciseTask) else receipt.digest
        basis = f"{self.among.setup.versions[task]} {work[:16]} {receipt.owner}"
        if not (self.entries or terms.accepted):
            return basis
        own = [*self.entries_on(""), *self.entries_on(task)]
        typed = [entry for entry in own if isinstance(entry, PaperAnswer | PaperVersion)]
        numbers = "".join(f" #{entry.number}" for entry in [*typed, *terms.accepted])
        return f"{basis}{numbers} on paper" if self.sat_on_paper else f"{basis}{numbers}"

    @cached_property
    def results(self) -> dict[str, tuple[Response, ExerciseResult]]:
        """The judge's, where they are for today's work and today's tasks."""
        stored = self.among.book.results(self.receipt.id) if self.receipt else {}
        return {
            task: (response, result)
            for task, (basis, response, result) in stored.items()
            if task in self.among.terms and basis == self.basis(task)
        }

    @cached_property
    def status(self) -> Status:
        if self.receipt is None:
            return "missing"
        if self.receipt.problem and not self.sat_on_paper:
            return "unreadable"
        return "graded" if len(self.results) == len(self.among.terms) else "ungraded"

    @property
    def problem(self) -> str:
        """Why there are no results."""
        if self.receipt is None:
            return "Nothing was handed in."
        if self.status == "ungraded":
            return self.receipt.failure or "Grading has not finished. Run the same command again."
        return self.receipt.problem

    @cached_property
    def marks(self) -> dict[str, Mark]:
        marks = {}
        for name, terms in self.among.terms.items():
            response, result = self.results.get(name) or (
                Response(digest=self.digest),
                ExerciseResult(name, "error", 0, terms.points, message=self.problem),
            )
            marks[name] = mark_of(terms, response, result, self.entries_on(name))
        return marks

    def is_outdated(self, made: HandMark) -> bool:
        """Whether it was given for something other than what is handed in now."""
        if made.sheet and not made.response:  # it is for what stands on paper
            return False
        response = self.marks[made.task].response.digest if made.task else self.digest
        return made.response not in (response, self.digest)

    @cached_property
    def earned(self) -> float:
        return round(sum(mark.result.score for mark in self.marks.values()), 4)

    @cached_property
    def lateness(self) -> Lateness:
        policy, receipt = self.among.setup.late, self.receipt
        if not (policy and receipt):
            return Lateness()
        listed = self.person.submitted if self.person else ""
        try:
            if submitted := parse_time(listed) if listed else receipt.submitted:
                return policy.lateness(submitted, self.among.extended.get(self.key))
        except InputError as error:
            return Lateness(doubt=f"No late penalty was applied. {error}")
        if receipt.flagged_late:
            return Lateness(doubt="Canvas calls it late but gives no time: no penalty was applied.")
        if receipt.digest and receipt.lms != "Canvas" and policy.costs_anything:
            return Lateness(
                doubt="The time of handing in is not known: no late penalty was applied."
            )
        return Lateness()

    @property
    def penalty(self) -> float:
        return round(self.earned * self.lateness.share_lost, 4)

    @property
    def subtotal(self) -> float:
        """The score before any adjustment to the total."""
        return round(self.earned - self.penalty, 4)

    @cached_property
    def total(self) -> Decision:
        marks = [entry for entry in self.entries_on("") if isinstance(entry, HandMark)]
        return decide(marks, self.subtotal, self.among.points) if marks else Decision()

    @cached_property
    def pending(self) -> list[str]:
        """The tasks that await a person's mark."""
        covered = self.total.fixed_by.covers if self.total.fixed_by else ()
        return [n for n, mark in self.marks.items() if mark.score is None and n not in covered]

    @cached_property
    def score(self) -> float | None:
        """None is no grade, which is not a zero."""
        if self.status == "ungraded" and not self.total.fixed_by:
            return None
        if self.total.score is not None:
            return self.total.score
        by_hand = (mark.decision.score is not None for mark in self.marks.values())
        return self.subtotal if self.status == "graded" or any(by_hand) else None

    @cached_property
    def doubts(self) -> list[Doubt]:
        return doubts_about(self)

    @cached_property
    def is_provisional(self) -> bool:
        return self.score is not None and any(doubt.holds for doubt in self.doubts)

    @property
    def final_score(self) -> float | None:
        """What an LMS may be told."""
        return None if self.is_provisional else self.score

    @property
    def label(self) -> str:
        return "provisional" if self.is_provisional and self.status == "graded" else self.status

    @property
    def adjustments(self) -> list[HandMark]:
        """The marks and comments that people gave, other than on a sheet, and have not replaced."""
        marks = (e for e in self.entries if isinstance(e, HandMark) and not e.sheet)
        return [mark for mark in marks if mark.number not in self.among.ledger.replaced]

    @cached_property
    def _by_task(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self.entries:
            found[entry.task].append(entry)
        return found


def _is_dropped(receipt: Receipt, entries: list[Entry]) -> bool:
    last = next((e for e in reversed(entries) if e.sheet or isinstance(e, Drop)), None)
    return isinstance(last, Drop) and last.response == receipt.digest
