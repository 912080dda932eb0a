"""Why a person should look at a student's mark."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from lis640.assessment.model import WrittenTask
from lis640.gradebook.groups import group_id
from lis640.gradebook.ledger import HandMark, Seen
from lis640.gradebook.marks import Decision, Mark, is_same_score, rescaled
from lis640.gradebook.receipts import Receipt
from lis640.render.words import first_few
from lis640.student.answers import UNREADABLE

if TYPE_CHECKING:
    from lis640.gradebook.standing import Standing

MAX_NAMED = 3
_SUSPECT: dict[str | None, str] = {
    "timeout": "It ran out of time. The code may be right, but slow.",
    "forbidden": "It uses a banned shortcut.",
    UNREADABLE: "The answer cannot be read, and has no points.",
}


class Doubt(Struct, frozen=True):
    """An entry of the review list."""

    reason: str
    task: str = ""
    holds: bool = False  # it keeps the student out of LMS uploads
    needs_mark: bool = False  # so having seen it settles nothing
    id: str = ""  # empty for one about the class
    name: str = ""


def doubts_about(student: "Standing") -> list[Doubt]:
    """Those that nobody has settled."""
    if student.is_excused:
        return []
    found = [*_of_submission(student), *_of_tasks(student), *_of_total(student)]
    if student.excused_from and (student.receipt or student.adjustments):
        title = "No one column has this assignment's title, so that may be the one."
        found.append(
            Doubt(f"Canvas excuses them from {student.excused_from[0]}. {title}", holds=True)
        )
    seen = {
        reason
        for entry in student.entries
        if isinstance(entry, Seen) and entry.response == student.digest
        for reason in entry.reasons
    }
    left = (d for d in found if d.reason and (d.needs_mark or d.reason not in seen))
    return [replace(doubt, id=student.id, name=student.name) for doubt in left]


def _of_submission(student: "Standing") -> Iterator[Doubt]:
    if (receipt := student.receipt) is None:
        return
    yield from map(Doubt, (student.link.doubt, *receipt.doubts))
    fixed = student.total.fixed_by
    is_decided = bool(fixed and not student.is_outdated(fixed))
    yield Doubt(receipt.rivalry, holds=receipt.disputed and not is_decided)
    if is_decided:
        return
    is_all_by_hand = all(mark.decision.fixed_by for mark in student.marks.values())
    yield Doubt(student.problem, holds=student.status == "unreadable" and not is_all_by_hand)
    yield Doubt(receipt.crowd, holds=True)
    yield Doubt(_whose(student, receipt), holds=True)
    if student.lateness.doubt and student.earned:
        cure = "Give the time with: adjust ID --submitted TIME, or in a roster column `submitted`."
        yield Doubt(f"{student.lateness.doubt} {cure}", holds=True)
    statuses = {mark.result.status for mark in student.marks.values()}
    if statuses - {"pending"} == {"missing"} and not student.sat_on_paper:
        yield Doubt("It answers nothing. It may be the wrong file.", holds=bool(receipt.notes))
    # Other notes are for the student. What they can cost is the doubt of the exercise concerned.
    is_right = all(mark.judged.status in ("passed", "pending") for mark in student.marks.values())
    if receipt.notes and not is_right and student.submission:
        unread = " ".join(first_few(student.submission.notes, MAX_NAMED))
        yield Doubt(unread and f"A file that may hold answers was not read. {unread}", holds=True)


def _whose(student: "Standing", receipt: Receipt) -> str:
    roster, person = student.among.roster, student.person
    if receipt.other_ids and not (roster and roster.lms == "Canvas"):
        others = " or ".join(receipt.other_ids)
        return f"Its name also reads as user {others}'s. Pass Canvas's gradebook as --roster."
    is_listed = receipt.group and roster and person and roster.lms == "Moodle"
    if is_listed and roster and person not in roster.members_of(receipt.group):
        return f"It is the work of {receipt.group}, and the worksheet no longer has them in it."
    return ""


def _of_tasks(student: "Standing") -> Iterator[Doubt]:
    for name, mark in student.marks.items():
        if name in student.pending:
            why = mark.decision.obstacle or mark.judged.message
            yield Doubt(f"{name}: {why}", name, holds=True, needs_mark=True)
        elif mark.decision.marks:
            yield from _of_hand_marks(student, name, mark)
        elif mark.result.status not in ("passed", "pending") and name in student.results:
            yield from _of_result(student, name, mark)
    for name in dict.fromkeys(made.task for made in student.adjustments):
        if name and name not in student.among.outline.names:
            reason = f"The adjustment for {name} does not count, as that is no longer graded."
            yield Doubt(reason, name)


def _of_result(student: "Standing", name: str, mark: Mark) -> Iterator[Doubt]:
    if doubt := mark.result.doubt:
        # One cause is one entry, filed under the first of its tasks that nobody has marked.
        alike = {n: other for n, other in student.marks.items() if other.result.doubt == doubt}
        unmarked = (n for n, other in alike.items() if not other.decision.marks)
        if name == next(n for n in unmarked if alike[n].result.status not in ("passed", "pending")):
            yield Doubt(f"{', '.join(first_few([*alike], MAX_NAMED))}: {doubt}", name, holds=True)
    if why := _SUSPECT.get(mark.result.status) or _SUSPECT.get(mark.result.mistake):
        yield Doubt(f"{name}: {why}", name)
    groups = student.among.adjusted_groups
    if groups and not mark.decision.comments and (group := group_id(mark.judged)) in groups:
        yield Doubt(f"{name}: it is in the group {group}, but lacks that group's adjustment.", name)


def _of_hand_marks(student: "Standing", name: str, mark: Mark) -> Iterator[Doubt]:
    made, judged, what = _leading(mark.decision), mark.judged, f"The adjustment for {name}"
    deserves_more = made.score is not None and judged.score > mark.result.score
    if student.is_outdated(made):
        # Nothing else vouches for the mark of a written answer that has changed.
        holds = deserves_more or isinstance(student.among.terms[name].task, WrittenTask)
        yield Doubt(_outdated(what, made), name, holds)
    elif made.was is not None and name in student.results and judged.status != "pending":
        was = rescaled(made.was, made.out_of, judged.max_score)
        if not is_same_score(was, judged.score):
            change = f"the automatic score was {was:g}, which is now {judged.score:g}"
            yield Doubt(f"{what} was made when {change}. It still applies.", name, deserves_more)


def _of_total(student: "Standing") -> Iterator[Doubt]:
    total, points = student.total, student.among.points
    if total.obstacle:
        yield Doubt(f"The total: {total.obstacle}", holds=True, needs_mark=True)
    elif total.marks:
        made = _leading(total)
        if student.is_outdated(made):
            yield Doubt(_outdated("The adjustment for the total", made))
        if made.score is not None and made.was is not None and student.status != "ungraded":
            was = rescaled(made.was, made.out_of, points)
            if not is_same_score(was, student.subtotal):
                yield Doubt(
                    f"The total is fixed at {total.score:g}, which hides a later change: the tasks "
                    f"came to {was:g}, and now come to {student.subtotal:g}.",
                    holds=True,
                )


def _leading(decision: Decision) -> HandMark:
    """The mark whose author last looked at the whole response."""
    return decision.fixed_by or decision.marks[-1]


def _outdated(what: str, made: HandMark) -> str:
    if made.response:
        return f"{what} was made for a submission that has been replaced. It still applies."
    return f"{what} was made before anything was handed in. It still applies."
