"""The practice questions for a kit. None gives away the answer to a question that earns marks."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from lis640.course.questions import all_templates
from lis640_grader.questions import Question, QuestionSource
from lis640_grader.questions.model import ArrayForm, NumberForm, ShapeForm

DRAWS = 20


@dataclass(frozen=True)
class _Variants:
    name: str
    topic: str
    star: bool
    questions: list[Question]

    def generate(self, seed: int) -> Question:
        return self.questions[seed % len(self.questions)]


def practice_for(
    topics: Collection[str], asked: Mapping[str, Question]
) -> Iterator[QuestionSource]:
    """From the course alone: an instructor's own templates stay with them."""
    topics = {*topics, *(question.topic for question in asked.values())}
    for name, template in all_templates().items():
        if template.topic not in topics:
            continue
        if name not in asked:
            yield template
        elif isinstance(asked[name].answer.form, NumberForm | ArrayForm | ShapeForm):
            # Options, formulas and tables recur in part, whatever the numbers.
            drawn = map(template.generate, range(DRAWS))
            if others := [question for question in drawn if _differs(question, asked[name])]:
                yield _Variants(name, template.topic, template.star, others)


def _differs(question: Question, asked: Question) -> bool:
    return question.prompt != asked.prompt and question.answer.text != asked.answer.text
