"""Everything doubtful, for a person to look at. None of it goes to students."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from lis640.gradebook.groups import group_id
from lis640.gradebook.records import WHOLE, Setup
from lis640.gradebook.standings import Directory, Standing


@dataclass(frozen=True)
class Doubt:
    id: str  # empty for one about the class
    name: str
    reason: str


def review_list(setup: Setup, standings: list[Standing]) -> list[Doubt]:
    adjusted = {made.group for s in standings for made in s.adjustments.values() if made.group}
    doubts = [Doubt("", "", reason) for reason in _of_extensions(setup, standings)]
    for standing in standings:
        reasons = [*_of_submission(standing), *_of_marks(standing, adjusted)]
        reasons += _of_adjustments(standing)
        doubts += [Doubt(standing.id, standing.name, reason) for reason in reasons if reason]
    return doubts


def _of_extensions(setup: Setup, standings: list[Standing]) -> Iterator[str]:
    if setup.late and setup.late.extensions:
        directory = Directory(standings)
        for who in setup.late.extensions:
            if (count := len(directory.find(who))) != 1:
                yield f"The extension for '{who}' was not applied: it matches {count} students."


def _of_submission(standing: Standing) -> Iterator[str]:
    if (receipt := standing.receipt) is None:
        return
    yield from (standing.link.doubt, receipt.rivalry, *receipt.handin.doubts)
    if WHOLE in standing.adjustments and standing.adjustments[WHOLE].changes_points:
        return
    yield from (standing.problem, standing.lateness.doubt)
    statuses = {result.status for result in standing.automatic.values()}
    if statuses == {"missing"}:
        yield "It answers nothing. It may be the wrong file."
    # A flaw in the files matters only if it may have cost marks, or won them for the wrong file.
    yield from (note for note in receipt.notes if statuses != {"passed"} or "was graded" in note)


def _of_marks(standing: Standing, adjusted_groups: Collection[str]) -> Iterator[str]:
    for name, mark in standing.marks.items():
        made = standing.adjustments.get(name)
        settled = made is not None and made.changes_points
        if mark.review and (name in standing.pending if mark.pending else not settled):
            yield f"{name}: {mark.review}"
        if not made and (group := group_id(mark.result)) in adjusted_groups:
            yield f"{name}: it is in the group {group}, but lacks that group's adjustment."


def _of_adjustments(standing: Standing) -> Iterator[str]:
    digest = standing.receipt.digest if standing.receipt else ""
    for item, made in standing.adjustments.items():
        what = f"The {'adjustment' if made.changes_points else 'comment'} for {item or 'the total'}"
        now = standing.automatic_score(item)
        if item != WHOLE and item not in standing.automatic:
            yield f"{what} does not count, as that is no longer graded."
        elif digest and not made.digest:
            yield f"{what} was made before anything was handed in. It still applies."
        elif made.digest != digest:
            yield f"{what} was made for a submission that has been replaced. It still applies."
        elif now != made.was and standing.status == "graded" and (item or made.score is not None):
            yield (
                f"{what} was made when the automatic score was {made.was:g}, "
                f"which is now {now:g}. It still applies."
            )
