"""The whole class: who has handed in, who is missing, and on what terms they are marked."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from itertools import islice

from lis640.assessment.model import Assessment
from lis640.assessment.roster import fold, id_key
from lis640.gradebook.book import Gradebook
from lis640.gradebook.ledger import Drop, Entry, HandMark, Identity
from lis640.gradebook.linking import Link, link
from lis640.gradebook.marks import terms_of
from lis640.gradebook.receipts import Receipt
from lis640.gradebook.review import Doubt
from lis640.gradebook.standing import Standing
from lis640_grader.errors import InputError, unknown_name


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

    def _linked(self, receipts: list[Receipt]) -> Iterator[Standing]:
        """The submissions by id, then whoever is missing."""
        known = {e.student: e.person for e in self.ledger.in_force if isinstance(e, Identity)}
        links = link(receipts, self.roster, known) if self.roster else {}
        present = {person for own in links.values() for person in (own.person, *own.candidates)}
        absent = (p for p in (self.roster.people if self.roster else ()) if p not in present)
        found: list[tuple[Receipt | None, Link]] = [(r, links.get(r.id, Link())) for r in receipts]
        for receipt, own in [*found, *((None, Link(person)) for person in absent)]:
            student = Standing(self, receipt, own)
            student.entries = self.ledger.about(student.keys)
            yield student

    def find(self, who: str) -> list[Standing]:
        """By an id, a login, an email address or a name."""
        if who in self._by_id:
            return [self._by_id[who]]
        return self._by_alias.get(id_key(who)) or self._by_alias.get(fold(who), [])

    def one(self, who: str, dropped_first: bool = False) -> Standing:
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
    def assessment(self) -> Assessment | None:
        return self.book.assessment()

    @cached_property
    def shows_solutions(self) -> bool:
        return bool(self.book.fact("solutions", bool))

    @cached_property
    def canvas_columns(self) -> tuple[list[int], bool]:
        """Those of Canvas's gradebook that these grades may be for, and whether that is sure."""
        if not (self.roster and self.roster.lms == "Canvas"):
            return [], False
        titled, every = self.roster.assignment_columns(self.outline.title)
        return titled or every, len(titled) == 1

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
        roster, is_unlinked = self.roster, any(student.link.doubt for student in self.students)
        unmatched += [Doubt(roster.warning)] if roster and roster.warning and is_unlinked else []
        return unmatched + [doubt for student in self.students for doubt in student.doubts]

    @cached_property
    def _by_id(self) -> dict[str, Standing]:
        return {student.id: student for student in reversed(self.students)}

    @cached_property
    def _by_alias(self) -> dict[str, list[Standing]]:
        found = defaultdict(list)
        for student in self.students:
            for key in student.known_as:
                found[key].append(student)
        return found


def _is_dropped(receipt: Receipt, entries: list[Entry]) -> bool:
    last = next((e for e in reversed(entries) if e.sheet or isinstance(e, Drop)), None)
    return isinstance(last, Drop) and last.response == receipt.digest
