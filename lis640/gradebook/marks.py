"""Works a mark out from the judge's result and the ledger. Nothing here is stored."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from msgspec import Struct, structs

from lis640.assessment.model import Task
from lis640.gradebook.ledger import Entry, HandMark, PaperAnswer, Ruling, author_of, is_by
from lis640.gradebook.receipts import Response
from lis640_grader.result import ExerciseResult


class Terms(Struct, frozen=True):
    """How one task is marked, after the rulings on it."""

    task: Task
    points: float
    dropped: bool = False
    free_since: int = 0  # the number of the entry that gave everyone full marks
    accepted: tuple[Ruling, ...] = ()


class Decision(Struct, frozen=True):
    """What people have made of one task, or of a total."""

    score: float | None = None  # None where they have left it as it was
    marks: tuple[HandMark, ...] = ()  # those that give points, in the order that they apply
    comments: tuple[str, ...] = ()
    conflict: tuple[Entry, ...] = ()
    obstacle: str = ""  # why there is no mark

    @property
    def fixed_by(self) -> HandMark | None:
        """The last mark that set the score, rather than add to it."""
        return next((mark for mark in reversed(self.marks) if mark.score is not None), None)


class Mark(Struct, frozen=True):
    """One student's mark for one task. A pending one has 0 in its `result`, but no score."""

    result: ExerciseResult
    judged: ExerciseResult  # before any person's decision
    response: Response
    decision: Decision = Decision()

    @property
    def score(self) -> float | None:
        return None if self.result.status == "pending" else self.result.score


def terms_of(task: Task, rulings: Iterable[Ruling]) -> Terms:
    terms = Terms(task, task.points)
    for ruling in (ruling for ruling in rulings if ruling.task == task.name):
        match ruling.rule:
            case "drop":
                terms = structs.replace(terms, dropped=True)
            case "full marks":
                terms = structs.replace(terms, free_since=ruling.number)
            case "points" if ruling.out_of == task.points:  # or else the source has changed since
                terms = structs.replace(terms, points=ruling.points)
            case "accept mistake" | "accept answer":
                terms = structs.replace(terms, accepted=(*terms.accepted, ruling))
    return terms


def mark_of(
    terms: Terms, response: Response, judged: ExerciseResult, entries: Sequence[Entry]
) -> Mark:
    """`entries` are those in force on this student's response to this task."""
    points = terms.points
    if judged.max_score != points:
        score = rescaled(judged.score, judged.max_score, points)
        judged = replace(
            judged, score=points if judged.status == "passed" else score, max_score=points
        )
    if not (entries or terms.free_since):
        return Mark(judged, judged, response)
    marks = [entry for entry in entries if isinstance(entry, HandMark)]
    decision = decide(marks, None if judged.status == "pending" else judged.score, points)
    if terms.free_since:
        decision = _after_full_marks(decision, marks, judged.score, terms)
        message = "Everyone gets full marks for this."
        judged = ExerciseResult(judged.name, "passed", points, points, message=message)
    elif judged.status == "missing":
        decision = _against_blanks(decision, entries)
    return Mark(_decided(judged, decision), judged, response, decision)


def decide(marks: Sequence[HandMark], base: float | None, points: float) -> Decision:
    """`base` is the score without any of them, or None while a person must give it."""
    marks = _without_outranked(marks)
    replaced = {number for mark in marks for number in mark.replaces}
    counted = [mark for mark in marks if mark.changes_points and mark.number not in replaced]
    own = [mark for mark in counted if not mark.group]
    if any(mark.score is not None for mark in own):
        counted = own
    # Sheets and groups give what a person then builds on, whenever they are corrected.
    counted.sort(key=lambda mark: not (mark.sheet or mark.group))
    decision = Decision(None, tuple(counted), _comments(marks))
    score = base
    for mark in counted:
        if mark.unusable:
            why = f"The mark {mark.unusable!r} is not a number from 0 to {mark.out_of:g}."
            return structs.replace(decision, obstacle=why)
        start = score if mark.score is None else rescaled(mark.score, mark.out_of, points)
        add = rescaled(mark.add, mark.out_of, points) if mark.task else mark.add
        after = None if start is None else start + add
        overrides = mark.score is not None and mark is not counted[0]
        if overrides and score is not None and not is_same_score(score, after):
            return _in_conflict(decision, counted)
        score = after
    if not counted or score is None:
        return decision
    return structs.replace(decision, score=round(max(0, score), 4))


def rescaled(score: float, out_of: float, points: float) -> float:
    """To three places, since a score's own fourth is rounded."""
    return score if out_of in (0, points) else round(score / out_of * points, 3)


def is_same_score(one: float, other: float | None) -> bool:
    return other is not None and math.isclose(one, other, abs_tol=0.002)


def _without_outranked(marks: Sequence[HandMark]) -> list[HandMark]:
    """A group's points do not reach a student who had their own first, or has a score of their own.

    Points added to a group's score stay added to it when that is corrected.
    """
    pointed = [mark for mark in marks if mark.changes_points]
    own = [m.number for m in pointed if not m.group and (m is pointed[0] or m.score is not None)]
    return [m for m in marks if not (m.group and m.changes_points and own and m.number > own[0])]


def _comments(marks: Sequence[HandMark]) -> tuple[str, ...]:
    """The comment on a score goes when another person, or another comment, replaces that."""

    def is_overruled(old: HandMark) -> bool:
        newer = (mark for mark in marks if old.number in mark.replaces)
        return old.score is not None and any(m.comment or not is_by(old, m.by) for m in newer)

    return tuple(dict.fromkeys(m.comment for m in marks if m.comment and not is_overruled(m)))


def _in_conflict(decision: Decision, entries: Sequence[Entry]) -> Decision:
    shown = "; ".join(f"{entry.words} ({author_of(entry)})" for entry in entries)
    why = (
        f"Its marks conflict: {shown}. A new score, or yours again with --seen, replaces them all."
    )
    return structs.replace(decision, score=None, conflict=tuple(entries), obstacle=why)


def _against_blanks(decision: Decision, entries: Sequence[Entry]) -> Decision:
    """One sheet may give points for what another says was left blank."""
    marks = [mark for mark in decision.marks if mark.sheet]
    marking = {entry.sheet for entry in entries if isinstance(entry, HandMark)}
    blanks = [e for e in entries if isinstance(e, PaperAnswer) and e.sheet not in marking]
    if blanks and any(mark.score for mark in marks):
        return _in_conflict(decision, [*blanks, *marks])
    return decision


def _after_full_marks(
    decision: Decision, marks: Sequence[HandMark], judged: float, terms: Terms
) -> Decision:
    """A bonus from before the ruling stays. Only an adjustment made since can take points off."""
    before = [mark for mark in marks if mark.number < terms.free_since or mark.sheet]
    since = [mark for mark in marks if mark not in before]
    bonus = decide(before, judged, terms.points)
    if not any(mark.changes_points for mark in since) and (bonus.score or 0) > terms.points:
        return structs.replace(bonus, comments=decision.comments)
    base = max(terms.points, bonus.score or 0)
    return structs.replace(decide(since, base, terms.points), comments=decision.comments)


def _decided(judged: ExerciseResult, decision: Decision) -> ExerciseResult:
    if decision.obstacle:
        return replace(judged, status="pending", score=0)
    if decision.score is None:
        return judged
    if judged.status in ("pending", "missing"):
        return ExerciseResult(judged.name, "marked", decision.score, judged.max_score)
    return replace(judged, status="marked", score=decision.score)
