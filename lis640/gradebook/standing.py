"""Where one student stands: results, the ledger and lateness, brought together."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from lis640.assessment.late import Lateness, LatePolicy
from lis640.assessment.model import ExerciseTask
from lis640.assessment.roster import Person, id_key
from lis640.assessment.times import readings_of
from lis640.gradebook.ledger import ABSENT, Entry, HandedIn, HandMark, PaperAnswer, PaperVersion
from lis640.gradebook.linking import Link, name_keys
from lis640.gradebook.marks import Decision, Mark, decide, mark_of
from lis640.gradebook.receipts import Receipt, Response, decoded
from lis640.gradebook.review import Doubt, doubts_about
from lis640_grader.errors import InputError
from lis640_grader.reading import Submission
from lis640_grader.result import ExerciseResult
from lis640_grader.result import Status as ResultStatus

if TYPE_CHECKING:
    from lis640.gradebook.standings import Standings

Status = Literal["graded", "unreadable", "ungraded", "missing"]
_LATE_ON_CANVAS = (
    "Canvas marks it late, but its downloads do not say how late. SpeedGrader shows the time."
)
_STALE = "The roster's time is that of the work which this replaced."


@dataclass(eq=False)
class Standing:
    """A submission, or a person of the roster who has none."""

    among: "Standings"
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
        group = name_keys(self.receipt.group) if self.receipt and self.receipt.group else ()
        return {*map(id_key, ids), *name_keys(self.name), *group}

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
        # A mark for one task of an exam shows that there is a paper, with more on it.
        has_paper = (
            self.among.outline.is_exam
            and not self.receipt
            and any(m.task for m in self.adjustments if m.changes_points)
        )
        status: ResultStatus = "pending" if has_paper else "error"
        marks = {}
        for name, terms in self.among.terms.items():
            response, result = self.results.get(name) or (
                Response(digest=self.digest),
                ExerciseResult(name, status, 0, terms.points, message=self.problem),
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
        policy, receipt, roster = self.among.setup.late, self.receipt, self.among.roster
        if not (policy and receipt):
            return Lateness()
        try:
            granted = roster.extensions_of(self.person) if roster and self.person else []
            dues = [max(readings_of(text, policy.zone)) for text in granted]
            dues += filter(None, [self.among.extended.get(self.key)])
            if readings := self._times_handed_in(policy):
                return policy.lateness(readings, dues)
            doubt = (
                _LATE_ON_CANVAS if receipt.flagged_late else "The time of handing in is not known."
            )
            is_on_time = not receipt.digest or (
                receipt.lms == "Canvas" and not receipt.flagged_late
            )
        except InputError as error:
            doubt, is_on_time = str(error), False
        return Lateness(doubt=doubt if policy.costs_anything and not is_on_time else "")

    def _times_handed_in(self, policy: LatePolicy) -> list[datetime]:
        """A person's word comes before the roster's, and that before the download's."""
        given = [
            e.time for e in self.entries if isinstance(e, HandedIn) and e.response == self.digest
        ]
        if not given and (roster := self.among.roster) and self.person and self.person.submitted:
            if self.receipt and self.receipt.stale_time == self.person.submitted:
                raise InputError(_STALE)
            return readings_of(self.person.submitted, policy.zone, roster.dayfirst)
        downloaded = self.receipt.submitted if self.receipt else None
        return given[-1:] or ([downloaded] if downloaded else [])

    @cached_property
    def excused_from(self) -> list[str]:
        """The columns of Canvas's gradebook that these grades may be for, and that excuse them."""
        roster, (columns, _) = self.among.roster, self.among.canvas_columns
        if not (roster and self.person):
            return []
        return [roster.rows[0][at] for at in columns if roster.is_excused(self.person, at)]

    @property
    def is_excused(self) -> bool:
        return bool(self.excused_from) and self.among.canvas_columns[1]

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
        if (self.status == "ungraded" or self.is_nobodys) and not self.total.fixed_by:
            return None
        if self.total.score is not None:
            return self.total.score
        by_hand = (mark.decision.score is not None for mark in self.marks.values())
        return self.subtotal if self.status == "graded" or any(by_hand) else None

    @property
    def is_nobodys(self) -> bool:
        """Whether it may be several students' work, and nobody has said that it is not."""
        crowd = self.receipt.crowd if self.receipt else ""
        return bool(crowd) and any(doubt.reason == crowd for doubt in self.doubts)

    @cached_property
    def doubts(self) -> list[Doubt]:
        return doubts_about(self)

    @cached_property
    def is_provisional(self) -> bool:
        return self.score is not None and any(doubt.holds for doubt in self.doubts)

    @property
    def final_score(self) -> float | None:
        """What an LMS may be told."""
        return None if self.is_provisional or self.is_excused else self.score

    @property
    def label(self) -> str:
        if self.is_excused or self.is_nobodys:
            return "excused" if self.is_excused else "ungraded"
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
