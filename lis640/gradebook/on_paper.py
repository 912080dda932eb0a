"""What was typed in from paper: a sheet's cells as entries, and which paper they answer."""

import math
import re
import unicodedata
from collections.abc import Iterator

from lis640.assessment.model import Assessment, Paper, Task
from lis640.assessment.roster import fold
from lis640.gradebook.ledger import HandMark, PaperAnswer, PaperVersion
from lis640.gradebook.standing import Standing
from lis640.student.stamps import stamps_in

_BLANK = re.compile(r"[-–—−]*|\(?blank\)?", re.IGNORECASE)


def cell_entries(task: Task, answer: str, mark: str) -> Iterator[HandMark | PaperAnswer]:
    """For a task's two cells, which are not both empty. Marks are out of the printed points."""
    has_answer, has_mark = (not _BLANK.fullmatch(cell) for cell in (answer, mark))
    if has_answer or not has_mark:
        yield PaperAnswer(answer if has_answer else "", task=task.name)
    if has_mark and 0 <= _number(mark) <= task.points:
        yield HandMark(_number(mark), out_of=task.points, task=task.name)
    elif has_mark:
        yield HandMark(unusable=mark[:60], out_of=task.points, task=task.name)


def paper_of(assessment: Assessment, student: Standing) -> Paper | str:
    """The paper that a student sat or, in words that name nobody, why that is in doubt."""
    if not assessment.outline.is_exam:
        return assessment.papers[0]
    assert student.receipt
    known, owner = assessment.by_version, student.receipt.owner
    versions = [entry for entry in student.entries if isinstance(entry, PaperVersion)]
    if assigned := [entry.version for entry in versions if not entry.sheet]:
        return known[fold(assigned[-1])]
    stamps = stamps_in(student.submission) if student.submission else set()
    if student.submission and not stamps:
        return "It does not say which paper it is, so it may be the wrong file."
    claims = sorted({*stamps, *(entry.version for entry in versions)})
    if unknown := [claim for claim in claims if fold(claim) not in known]:
        return f"This exam has no version {unknown[0][:40]}."
    papers = {paper.version: paper for paper in (known[fold(claim)] for claim in claims)}
    if len(papers) > 1:
        return f"It mixes the versions {' and '.join(papers)}."
    own = assessment.by_owner.get(owner)
    paper = next(iter(papers.values()), own)
    if paper is None:
        return "Its version is not given, and no paper was built for this id."
    if paper.owner.id and not owner:
        return f"It is version {paper.version}, and who handed it in cannot be told for sure."
    if own and paper is not own:
        return f"It is version {paper.version}, which was not built for whoever handed it in."
    return paper


def _number(text: str) -> float:
    try:
        return float(unicodedata.normalize("NFKC", text).replace(",", "."))
    except ValueError:
        return math.nan
