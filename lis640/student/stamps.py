"""Tells when a notebook asked other numbers than the grader has, as after a seed was lost."""

import hashlib
import re

from lis640_grader.questions.model import Question
from lis640_grader.reading import Submission
from lis640_grader.result import ExerciseResult

OTHER_DRAW = "other-question-set"
_LABEL = re.compile(r"^# Question set [0-9a-f]{6}\b", re.MULTILINE)
_MESSAGE = (
    "This answer cannot be marked: the notebook's questions were drawn from another seed. "
    "Grade with the .seed and .released.json files that lay beside the assignment at its release."
)


def draw_label(question: Question) -> str:
    """A comment for the notebook. It is too short to give the seed away."""
    return f"# Question set {hashlib.sha256(f'set {question.seed}'.encode()).hexdigest()[:6]}"


def labels_in(submission: Submission) -> set[str]:
    cells = (cell for file in submission.files for cell in file.cells)
    return {label for cell in cells for label in _LABEL.findall(cell.text)}


def if_same_draw(result: ExerciseResult, question: Question, labels: set[str]) -> ExerciseResult:
    """Work without a label is taken to answer this draw."""
    if not labels or draw_label(question) in labels or result.status == "missing":
        return result
    return ExerciseResult(result.name, "error", 0, result.max_score, OTHER_DRAW, _MESSAGE)
