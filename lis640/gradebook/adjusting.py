"""A TA's changes to the marks of some students, or of a whole group."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from lis640.gradebook.book import Gradebook
from lis640.gradebook.groups import wrong_answers
from lis640.gradebook.records import WHOLE, Adjustment
from lis640.gradebook.standings import Directory, Standing, class_standings
from lis640_grader.errors import InputError, unknown_name


@dataclass(frozen=True)
class Selection:
    students: Sequence[Standing]
    item: str
    group: str = ""


def select(book: Gradebook, who: Sequence[str], item: str = WHOLE, group: str = "") -> Selection:
    standings = class_standings(book)
    if group:
        groups = {found.id: found for found in wrong_answers(standings)}
        if group not in groups:
            raise unknown_name("group", group, groups)
        return Selection(groups[group].members, groups[group].exercise, group)
    directory = Directory(standings)
    students = [_only(directory.find(name), name, standings) for name in who]
    numbered = {str(i.number): i.name for i in book.setup.items if i.number}
    item = numbered.get(item.lower().removeprefix("q"), item)
    known = {*book.setup.names, *(name for student in students for name in student.adjustments)}
    if item != WHOLE and item not in known:
        raise unknown_name("exercise", item, known)
    return Selection(students, item)


def adjust(
    book: Gradebook, chosen: Selection, score: float | None, add: float | None, comment: str | None
) -> None:
    """New points replace earlier ones, so a repeated command adds nothing. None changes nothing."""
    if not all(math.isfinite(number) for number in (score or 0, add or 0)):
        raise InputError("Points must be a number.")
    made = []
    for student in chosen.students:
        old = student.adjustments.get(chosen.item, Adjustment(student.key, chosen.item))
        _check_range(student, chosen.item, score)
        points = (old.score, old.add) if score is None and add is None else (score, add or 0)
        made.append(
            Adjustment(
                student.key,
                chosen.item,
                *points,
                old.comment if comment is None else comment.encode(errors="replace").decode(),
                student.receipt.digest if student.receipt else "",
                student.automatic_score(chosen.item),
                chosen.group,
            )
        )
    book.adjust(made, removed=_existing(chosen))


def undo(book: Gradebook, chosen: Selection) -> None:
    if not _existing(chosen):
        raise InputError(f"There is no adjustment to {chosen.item or 'the total'} to undo.")
    book.adjust([], removed=_existing(chosen))


def drop(book: Gradebook, chosen: Selection) -> None:
    if absent := [student.id for student in chosen.students if student.receipt is None]:
        raise InputError(f"{absent[0]!r} has no submission to drop.")
    for receipt in filter(None, (student.receipt for student in chosen.students)):
        book.drop(receipt)


def _existing(chosen: Selection) -> list[Adjustment]:
    return [s.adjustments[chosen.item] for s in chosen.students if chosen.item in s.adjustments]


def _only(found: list[Standing], name: str, standings: list[Standing]) -> Standing:
    if len(found) > 1:
        choice = ", ".join(repr(student.id) for student in found)
        raise InputError(f"'{name}' matches several students. Use one of their ids: {choice}.")
    if not found:
        ids = [student.id for student in standings if student.id.isprintable()]
        error = str(unknown_name("student", name, ids))
        raise InputError(error.partition("Choose")[0] + " The ids are in grades.csv.")
    return found[0]


def _check_range(student: Standing, item: str, score: float | None) -> None:
    result = student.automatic.get(item)
    most = result.max_score if result else student.max_score
    if score is not None and not 0 <= score <= most:
        raise InputError(f"--score must be from 0 to {most:g}. For a bonus, use --add.")
