"""A person's decisions about some students, or about a whole group, as entries of the ledger."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from lis640.assessment.model import RubricItem, WrittenTask
from lis640.assessment.times import readings_of
from lis640.gradebook.book import Gradebook
from lis640.gradebook.groups import wrong_answers
from lis640.gradebook.ledger import (
    Drop,
    Entry,
    HandedIn,
    HandMark,
    Identity,
    Seen,
    Undo,
    is_by,
    undoing,
)
from lis640.gradebook.linking import link
from lis640.gradebook.marks import Terms, rescaled
from lis640.gradebook.receipts import Receipt
from lis640.gradebook.standing import Standing
from lis640.gradebook.standings import Standings
from lis640_grader.errors import InputError, unknown_name


@dataclass(frozen=True)
class Adjuster:
    """Who decides, and about what. An empty `task` is the total."""

    by: str
    since: datetime  # when they last looked: they have seen no later entry
    students: Sequence[str] = ()
    task: str = ""
    group: str = ""

    def mark(
        self,
        book: Gradebook,
        score: float | None = None,
        add: float = 0,
        comment: str = "",
        ticks: Sequence[int] = (),
        seen: bool = False,
    ) -> list[Entry]:
        """`ticks` are rubric items, which give the score. With `seen`, that replaces anyone's."""
        if not all(math.isfinite(number) for number in (score or 0, add)):
            raise InputError("Points must be a number.")
        comment = comment.encode(errors="replace").decode()

        def entries(student: Standing, task: str) -> Iterator[Entry]:
            made = HandMark(score=score, add=add, comment=comment, group=self.group, by=self.by)
            if ticks:
                made = _by_rubric(made, student.among.terms.get(task), ticks)
            yield from self._marks(student, _placed(made, student, task), seen)

        return self._append(book, entries)

    def undo(self, book: Gradebook) -> list[Entry]:
        """Takes back a drop, or else one's own marks, or another's, or the last other entry."""

        def entries(student: Standing, task: str) -> list[Entry]:
            on_task = [entry for entry in student.entries_on(task) if not entry.sheet]
            marks = [entry for entry in on_task if isinstance(entry, HandMark)]
            asked = [mark for mark in marks if mark.group == self.group]
            marks = asked if self.group else asked or marks
            drops = [e for e in on_task if isinstance(e, Drop) and student in student.among.dropped]
            own = [mark for mark in marks if is_by(mark, self.by)]
            last = student.among.ledger.last_on.get((student.key, task))
            if isinstance(last, Undo) and is_by(last, self.by):
                marks = own  # the same command again must not go on to another's
            others = [e for e in on_task if isinstance(e, Seen | HandedIn | Identity)]
            return undoing(drops or own or marks or ([] if self.group else others[-1:]), self.by)

        if made := self._append(book, entries, dropped_too=True):
            return made
        raise InputError(
            f"There is no adjustment to {self.group or self.task or 'the total'} to undo."
        )

    def drop(self, book: Gradebook) -> list[Entry]:
        def entries(student: Standing, task: str) -> Iterator[Entry]:
            if student.receipt is None:
                raise InputError(f"{student.id!r} has no submission to drop.")
            if student not in student.among.dropped:
                yield Drop(response=student.digest, student=student.key, by=self.by)

        return self._append(book, entries, dropped_too=True)

    def see(self, book: Gradebook, comment: str = "") -> list[Entry]:
        """Settles review entries, and changes no points."""

        def entries(student: Standing, task: str) -> Iterator[Entry]:
            doubts = [doubt for doubt in student.doubts if task in ("", doubt.task)]
            if reasons := tuple(doubt.reason for doubt in doubts if not doubt.needs_mark):
                yield Seen(
                    reasons,
                    student.digest,
                    student=student.key,
                    task=task,
                    by=self.by,
                    comment=comment,
                )

        return self._append(book, entries)

    def set_time(self, book: Gradebook, text: str, comment: str = "") -> list[Entry]:
        """Says when the work was handed in."""

        def entries(student: Standing, task: str) -> Iterator[Entry]:
            if not ((policy := student.among.setup.late) and student.receipt):
                raise InputError(
                    "--submitted needs a submission, and an assignment with a due time."
                )
            first, *others = readings_of(text, policy.zone)
            if others:
                raise InputError(f"'{text}' can be read in several ways: write 2030-01-31 23:59.")
            yield HandedIn(first, student.digest, student=student.key, by=self.by, comment=comment)

        return self._append(book, entries)

    def identify(self, book: Gradebook, who: str, comment: str = "") -> list[Entry]:
        """Says whose the work is, by anything that the roster knows them by."""

        def entries(student: Standing, task: str) -> Iterator[Entry]:
            roster = student.among.roster
            if not (roster and student.receipt and len(self.students) == 1):
                raise InputError("--is needs one submission, and a gradebook that has a roster.")
            if not (person := link([Receipt(who)], roster)[who].person):
                raise InputError(f"No one person of the roster is called '{who}'. Give their id.")
            yield Identity(person.id, student=student.key, by=self.by, comment=comment)

        return self._append(book, entries)

    def _append(
        self,
        book: Gradebook,
        entries: Callable[[Standing, str], Iterator[Entry] | list[Entry]],
        dropped_too: bool = False,
    ) -> list[Entry]:
        """In one transaction, so that each decision is made on all those before it."""
        with book.transaction():
            standings = Standings(book)
            students, task = self._chosen(standings, dropped_too)
            if not dropped_too and (gone := [s.id for s in students if s in standings.dropped]):
                raise InputError(f"{gone[0]!r} has been dropped. Bring it back with --undo first.")
            made = [entry for student in students for entry in entries(student, task)]
            book.append(made)
        return made

    def _chosen(self, standings: Standings, dropped_first: bool) -> tuple[Sequence[Standing], str]:
        if self.group:
            groups = {found.id: found for found in wrong_answers(standings.students)}
            if self.group not in groups:
                raise unknown_name("group", self.group, groups)
            return groups[self.group].members, groups[self.group].task
        students = list(dict.fromkeys(standings.one(who, dropped_first) for who in self.students))
        task = standings.outline.name_of(self.task)
        known = {*standings.terms, *(made.task for one in students for made in one.adjustments)}
        if task and task not in known:
            raise unknown_name("task", task, known - {""})
        return students, task

    def _marks(self, student: Standing, made: HandMark, seen: bool) -> Iterator[HandMark]:
        """Nothing, if the very same mark stands already."""
        decision = student.marks[made.task].decision if made.task else student.total
        marks = [entry for entry in student.entries_on(made.task) if isinstance(entry, HandMark)]
        rivals = [m for m in marks if m.changes_points and bool(m.group) == bool(made.group)]
        replaced = twins = [mark for mark in student.adjustments if _is_repeat(made, mark)]
        if made.score is not None:
            # Another person's mark for the same response stays, to be shown as a conflict.
            is_shown = all(e.at is None or e.at < self.since for e in decision.conflict)
            saw_all = seen or (decision.conflict and is_shown)
            own = [mark for mark in rivals if is_by(mark, self.by)]
            replaced = (
                rivals if saw_all else [m for m in rivals if m in own or student.is_outdated(m)]
            )
            signed = [mark for mark in own if not mark.sheet]
            twins = [] if seen and decision.conflict else [m for m in twins if m in signed[-1:]]
        if not any(_is_current(twin, made) for twin in twins):
            numbers = {number for mark in replaced for number in (mark.number, *mark.replaces)}
            yield replace(made, replaces=tuple(sorted(numbers)))


def _placed(made: HandMark, student: Standing, task: str) -> HandMark:
    """With the response and the points that it is made against."""
    if not task:
        if made.score is not None and student.pending:
            raise InputError(
                f"The total of {student.id!r} cannot be fixed while these await a mark: "
                f"{', '.join(student.pending)}. Name one with --task."
            )
        out_of, response, was = student.among.points, student.digest, student.subtotal
        is_judged = student.status != "ungraded"
    elif mark := student.marks.get(task):
        if made.add and made.score is None and mark.score is None:
            raise InputError(f"{task} of {student.id!r} has no mark to add to. Give it a --score.")
        out_of, response, was = mark.judged.max_score, mark.response.digest, mark.judged.score
        is_judged = task in student.results and mark.judged.status != "pending"
    else:
        raise InputError(f"{task} is no longer graded. Its adjustments can only be undone.")
    if made.score is not None and not 0 <= made.score <= out_of:
        raise InputError(f"--score must be from 0 to {out_of:g}. For a bonus, use --add.")
    made = replace(made, student=student.key, task=task, out_of=out_of, response=response)
    return replace(made, was=was) if is_judged else made


def _by_rubric(made: HandMark, terms: Terms | None, ticks: Sequence[int]) -> HandMark:
    """The items' points are out of those that the source gives the task."""
    if not (terms and isinstance(task := terms.task, WrittenTask)):
        raise InputError("--rubric needs a written task. Name one with --task.")
    priced: dict[int, RubricItem] = {
        number: item for number, item in enumerate(task.rubric, 1) if item.points is not None
    }
    if not priced:
        raise InputError(f"No item of the rubric of {task.name} has points. Use --score.")
    if set(ticks) - priced.keys():
        listed = "; ".join(f"{number}. {item.line}" for number, item in priced.items())
        raise InputError(f"These items of {task.name} can be ticked: {listed}")
    ticked = tuple(priced[number] for number in sorted(set(ticks)))
    only_deducts = all((item.points or 0) <= 0 for item in priced.values())
    score = sum(item.points or 0 for item in ticked) + (task.points if only_deducts else 0)
    score = rescaled(min(max(score, 0), task.points), task.points, terms.points)
    return replace(made, score=round(score, 4), ticked=ticked)


def _is_repeat(made: HandMark, earlier: HandMark) -> bool:
    """Whether the same command made both."""
    ours, theirs = ((m.task, m.score, m.add, m.comment, m.group, m.ticked) for m in (made, earlier))
    return ours == theirs and is_by(earlier, made.by)


def _is_current(earlier: HandMark, made: HandMark) -> bool:
    """If not, making it again confirms it."""
    if not made.changes_points:
        return True
    is_bonus = made.score is None and not made.task
    same_points = is_bonus or (earlier.out_of, earlier.was) == (made.out_of, made.was)
    return same_points and earlier.response == made.response
