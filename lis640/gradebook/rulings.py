"""Decisions made after the exam. The gradebook keeps them all, and every run applies them."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from lis640.assessment.model import Exam, Task
from lis640.gradebook.book import Gradebook
from lis640_grader.marking import read, typed
from lis640_grader.questions import Answer, Question
from lis640_grader.questions.model import LETTERS, ChoiceForm, OrderForm

Kind = Literal["drop", "full marks", "points", "accept mistake", "accept answer", "undo", "assign"]


class Ruling(Struct, frozen=True):
    kind: Kind
    subject: str  # a question or, for "assign", a submission
    text: str = ""  # a mistake's id, or an answer
    version: str = ""  # of the paper that the answer is for, or that is assigned
    points: float = 0
    reason: str = ""
    date: str = ""

    @property
    def words(self) -> str:
        return {
            "drop": "Dropped",
            "full marks": "Full marks for everyone",
            "points": f"Now out of {self.points:g}",
            "accept mistake": f"Accepts the answer of the mistake {self.text}",
            "accept answer": f"Accepts {self.text}, as asked on version {self.version}",
            "undo": "Earlier rulings undone",
            "assign": f"Marked as version {self.version}",
        }[self.kind]


class Terms(Struct, frozen=True):
    """How one question is marked now."""

    points: float
    dropped: bool = False
    free: bool = False
    accepted: tuple[Ruling, ...] = ()


def rulings_of(book: Gradebook) -> list[Ruling]:
    return book.fact("rulings", list[Ruling]) or []


def terms_of(task: Task, rulings: Iterable[Ruling]) -> Terms:
    terms = Terms(task.points)
    for ruling in (ruling for ruling in rulings if ruling.subject == task.name):
        match ruling.kind:
            case "drop":
                terms = replace(terms, dropped=True)
            case "full marks":
                terms = replace(terms, free=True)
            case "points":
                terms = replace(terms, points=ruling.points)
            case "accept mistake" | "accept answer":
                terms = replace(terms, accepted=(*terms.accepted, ruling))
            case "undo":
                terms = Terms(task.points)
    return terms


def assigned_versions(rulings: Iterable[Ruling]) -> dict[str, str]:
    return {ruling.subject: ruling.version for ruling in rulings if ruling.kind == "assign"}


def also_right(question: Question, accepted: Sequence[tuple[Ruling, Question]]) -> list[Question]:
    """The question again, once for each accepted answer, with that as its right one.

    Each ruling comes with the question as it stood on the ruling's own paper.
    """
    texts = []
    for ruling, ruled_on in accepted:
        if ruling.kind == "accept mistake":
            texts += [m.text for m in question.answer.misconceptions if m.id == ruling.text]
        elif ruled_on.content == question.content:
            texts.append(_relettered(ruling.text, ruled_on, question))
    return [replace(question, answer=Answer(question.answer.form, text)) for text in texts]


def ruled_on(exam: Exam, ruling: Ruling) -> Question:
    paper = next((p for p in exam.papers if p.version == ruling.version), exam.papers[0])
    return paper.questions[ruling.subject]


def _relettered(text: str, given_for: Question, question: Question) -> str:
    theirs, ours = given_for.answer.form, question.answer.form
    if isinstance(theirs, ChoiceForm | OrderForm) and isinstance(ours, ChoiceForm | OrderForm):
        options = (theirs.options[at] for at in read(theirs, text).value)
        return typed(ours, ", ".join(LETTERS[ours.options.index(option)] for option in options))
    return text
