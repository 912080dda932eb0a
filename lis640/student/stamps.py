"""The stamp in a notebook's comments, which tells whose paper it is and with which numbers."""

import re
from dataclasses import replace

from lis640.storage.stored import digest
from lis640_grader.questions.model import Question
from lis640_grader.reading import Submission
from lis640_grader.result import ExerciseResult

OTHER_DRAW = "other-question-set"
# Consonants alone spell no word, and no spreadsheet takes them for a number.
_ALPHABET = "BCDFGHJKLMNPQRSTVWXZ"
# Homework that version 0.1 handed out says "Question set".
_STAMP = re.compile(
    rf"# (?:Paper|Question set) ([{_ALPHABET}]{{4}}-[{_ALPHABET}]{{4}}|[0-9a-f]{{6}}\b)"
)
_MESSAGE = (
    "This answer cannot be marked: the notebook's questions were drawn from another seed. "
    "Grade with the .seed and .released.json files that lay beside the assignment at its release."
)


def stamp_of_number(number: int) -> str:
    """For a paper of one's own, on which it is printed too."""
    letters = "".join(_ALPHABET[number // len(_ALPHABET) ** at % len(_ALPHABET)] for at in range(8))
    return f"{letters[:4]}-{letters[4:]}"


def stamp_of_draw(question: Question) -> str:
    """For the paper that a class shares. It is too short to give the seed away."""
    return digest(f"set {question.seed}".encode())[:6]


def stamp_comment(stamp: str) -> str:
    return f"# Paper {stamp}"


def stamps_in(submission: Submission) -> set[str]:
    return {stamp for text in submission.texts for stamp in _STAMP.findall(text)}


def if_same_draw(result: ExerciseResult, question: Question, stamps: set[str]) -> ExerciseResult:
    """The result of an answer to a shared paper. Work without a stamp is taken to answer it."""
    if not stamps or stamp_of_draw(question) in stamps or result.status == "missing":
        return result
    return replace(result, status="pending", score=0, mistake=OTHER_DRAW, message=_MESSAGE)
