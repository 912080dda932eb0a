"""Marks what was typed, in a notebook or from paper. What cannot be marked waits for a person."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from lis640.assessment.model import Assessment, Paper, QuestionTask
from lis640.gradebook.ledger import PaperAnswer, Ruling, author_of
from lis640.gradebook.marks import Terms
from lis640.gradebook.receipts import Response
from lis640.gradebook.responses import responses_of
from lis640.gradebook.standing import Standing
from lis640.student.answers import Typed, marked
from lis640.student.scheme import BY_HAND
from lis640.student.stamps import if_same_draw, stamps_in
from lis640_grader.marking import mark, read, typed
from lis640_grader.questions import Answer, Question
from lis640_grader.questions.model import LETTERS, ChoiceForm, NumberForm, OrderForm
from lis640_grader.result import ExerciseResult

_GONE = "Its answer cell was deleted, typed over or made a text cell. Look in the notebook."
_MONTH = r"(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-zé]*\.?"
_DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?([ T].*)?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?( .*)?|\d+:\d\d(:\d\d)?.*"
    rf"|\d\d?[-./ ]+{_MONTH}([-/ ]\d+)?|{_MONTH}[-/ ]\d+(, \d+)?",
    re.IGNORECASE,
)
_DAY_NUMBERS = range(43_831, 54_789)  # what a date from 2020 to 2049 shows as, made text again


@dataclass(frozen=True)
class TypedWork:
    """One student's answers to the tasks that lack a result, as plain data for another process."""

    paper: Paper
    responses: Mapping[str, Response]  # from their notebook
    on_paper: Mapping[str, Sequence[PaperAnswer]]  # for each task to mark
    stamps: set[str]

    @classmethod
    def of(cls, student: Standing, paper: Paper, names: Sequence[str]) -> "TypedWork":
        responses = responses_of(student)
        # A notebook with no answers, beside a row of a sheet, holds only the code.
        if student.sat_on_paper and not any(r.text or r.attachments for r in responses.values()):
            responses = {}
        on_paper = {
            name: [entry for entry in student.entries_on(name) if isinstance(entry, PaperAnswer)]
            for name in names
        }
        stamps = stamps_in(student.submission) if student.submission else set()
        return cls(paper, responses, on_paper, stamps)


@dataclass(frozen=True)
class TypedMarker:
    assessment: Assessment
    terms: Mapping[str, Terms]

    def __call__(self, work: TypedWork) -> list[tuple[Response, ExerciseResult]]:
        return [self._marked(self.terms[name], work) for name in work.on_paper]

    def _marked(self, terms: Terms, work: TypedWork) -> tuple[Response, ExerciseResult]:
        """An answer on paper comes before the notebook's."""
        name, is_exam = terms.task.name, self.assessment.outline.is_exam
        response, answers = work.responses.get(name), work.on_paper[name]
        if any(answer.text for answer in answers):
            return self._from_paper(terms, work.paper, answers, response or Response())
        if response is None and not answers and (is_exam or name not in work.paper.questions):
            absent = (
                _GONE if work.responses or not is_exam else "Nothing has been entered for it yet."
            )
            return Response(), _pending(terms, absent)
        if response and response.problem and not response.text:
            return response, _pending(terms, response.problem)
        if response is None or not (response.text or response.attachments):
            message = "It was left blank." if is_exam or response else "No answer was given."
            return response or Response(), ExerciseResult(
                name, "missing", 0, terms.task.points, message=message
            )
        result = self._result(terms, work.paper, Typed(response.text, response.problem))
        if name in work.paper.questions and not is_exam:
            result = if_same_draw(result, work.paper.questions[name], work.stamps)
        return response, result

    def _from_paper(
        self, terms: Terms, paper: Paper, answers: Sequence[PaperAnswer], handed: Response
    ) -> tuple[Response, ExerciseResult]:
        last = max(answers, key=lambda answer: bool(answer.text))
        response = Response(last.text, source=last.sheet, at=last.at, digest=handed.digest)
        results = {a.text: self._result(terms, paper, Typed(a.text)) for a in answers if a.text}
        readings = {(r.status, r.behaviour) for r in results.values()}
        if len(readings) > 1 or not all(answer.text for answer in answers):
            shown = "; ".join(f"{answer.words} ({author_of(answer)})" for answer in answers)
            return response, _pending(terms, f"The sheets conflict: {shown}.")
        result, question = results[last.text], paper.questions.get(terms.task.name)
        if (
            question
            and result.status != "passed"
            and (why := spreadsheet_damage(last.text, question))
        ):
            result = _pending(terms, why)
        return response, result

    def _result(self, terms: Terms, paper: Paper, answer: Typed) -> ExerciseResult:
        task = terms.task
        if not isinstance(task, QuestionTask):
            return _pending(terms, BY_HAND)
        question = paper.questions[task.name]
        result = marked(task.name, question, task.points, answer)
        if result.status == "error" and self.assessment.outline.is_exam:
            fault = "is not between its quotes" if answer.problem else "cannot be read"
            return replace(
                result, status="pending", message=f"The answer {answer.text[:60]!r} {fault}."
            )
        if result.status != "failed" or not terms.accepted:
            return result
        versions = [question, *self._also_right(question, terms.accepted)]
        found = [mark(version, answer.text) for version in versions]
        cells = [any(cell) for cell in zip(*(one.parts for one in found), strict=True)]
        credit = sum(cells) / len(cells) if cells else max(one.credit for one in found)
        if credit == 1:
            message = f"Your answer, read as {found[0].reading}, was accepted on regrading."
            return ExerciseResult(task.name, "passed", task.points, task.points, None, message)
        return replace(result, score=round(credit * task.points, 4))

    def _also_right(self, question: Question, accepted: Sequence[Ruling]) -> Iterator[Question]:
        """The question again, once for each accepted answer, with that as its right one."""
        papers = self.assessment.papers
        for ruling in accepted:
            paper = next((paper for paper in papers if paper.version == ruling.version), papers[0])
            ruled_on = paper.questions[ruling.task]
            if ruling.rule == "accept mistake":
                texts = [m.text for m in question.answer.misconceptions if m.id == ruling.text]
            elif ruled_on.content == question.content:
                texts = [_relettered(ruling.text, ruled_on, question)]
            else:
                texts = []
            form = question.answer.form
            yield from (structs.replace(question, answer=Answer(form, text)) for text in texts)


def spreadsheet_damage(text: str, question: Question) -> str:
    """What a spreadsheet has probably made out of what was typed, or nothing."""
    form = question.answer.form
    is_count = isinstance(form, NumberForm) and form.decimals is None
    near_right = is_count and abs(float(question.answer.text)) > 1000
    is_day = bool(re.fullmatch("[0-9]{5}", text)) and int(text) in _DAY_NUMBERS and not near_right
    if is_day or _DATE.fullmatch(text):
        made = "a date"
    elif re.fullmatch(r"-?\d([.,]\d+)?E\+\d\d", text):
        made = "a rounded number"
    elif re.fullmatch(r"#[A-ZÄÖÜ/0]+[?!]?|#+|Err:\d+", text):
        made = "an error"
    else:
        return ""
    return f"A spreadsheet has turned the answer into {made}: {text[:40]}. Type it in a text cell."


def _pending(terms: Terms, why: str) -> ExerciseResult:
    return ExerciseResult(terms.task.name, "pending", 0, terms.task.points, message=why)


def _relettered(text: str, given_for: Question, question: Question) -> str:
    theirs, ours = given_for.answer.form, question.answer.form
    if isinstance(theirs, ChoiceForm | OrderForm) and isinstance(ours, ChoiceForm | OrderForm):
        options = (theirs.options[at] for at in read(theirs, text).value)
        return typed(ours, ", ".join(LETTERS[ours.options.index(option)] for option in options))
    return text
