"""Questions and written tasks as the pages show them, with their text typeset."""

from dataclasses import dataclass, replace

from markupsafe import Markup

from lis640.assessment.model import Paper, Task
from lis640.assessment.roster import fold
from lis640.gradebook.standing import Standing
from lis640.render.images import Images, data_address
from lis640.render.prose_html import page_html, response_html
from lis640.render.questions import answer_markdown, form_markdown
from lis640.student.answers import in_message
from lis640.student.stamps import OTHER_DRAW
from lis640_grader.questions import Plot, Question
from lis640_grader.result import ExerciseResult


@dataclass(frozen=True)
class Typeset:
    """One task. Its question is that on the student's own paper, where that is known."""

    task: Task
    images: Images
    question: Question | None = None

    @classmethod
    def for_student(cls, student: Standing, task: Task) -> "Typeset":
        paper = _paper_of(student) if task.name in student.among.outline.questions else None
        is_theirs = paper and student.marks[task.name].judged.mistake != OTHER_DRAW
        question = paper.questions.get(task.name) if paper and is_theirs else None
        return cls(task, student.among.outline.images_of(task.name), question)

    def prose(self, markdown: str, inline: bool = False) -> Markup:
        return Markup(page_html(markdown, self.images, inline))

    @property
    def form(self) -> Markup:
        """The options, or the table of blanks."""
        return self.prose(form_markdown(self.question.answer.form) if self.question else "")

    @property
    def answer(self) -> Markup:
        return self.prose(answer_markdown(self.question) if self.question else "")

    def explained(self, result: ExerciseResult) -> tuple[ExerciseResult, Markup]:
        """The result without its mistake's explanation, and that typeset."""
        known = self.question.answer.misconceptions if self.question else ()
        given = {in_message(m): m.explanation for m in known if m.id == result.mistake}
        why = max((text for text in given if text in result.message), key=len, default="")
        message = result.message.replace(why, "").strip()
        return replace(result, message=message), self.prose(given.get(why, ""))

    @staticmethod
    def response(text: str) -> Markup:
        return Markup(response_html(text))

    @staticmethod
    def figure(plots: tuple[Plot, ...]) -> str:
        from lis640.render.plots import figure_png

        return data_address("png", figure_png(plots))


def _paper_of(student: Standing) -> Paper | None:
    if not (student.receipt and (assessment := student.among.assessment)):
        return None
    if not assessment.outline.is_exam:
        return assessment.papers[0]
    return assessment.by_version.get(fold(student.receipt.paper))
