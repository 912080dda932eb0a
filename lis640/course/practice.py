"""Keeps the questions that a kit can show apart from those that earn marks.

A kit holds the course's templates at the public seeds, and papers avoid what those give away.
Where that would leave a paper nothing to ask, the template stays out of kits instead. Kits of
version 0.1.0 hold every template, so a change to one may rule draws out, but must not alter them.
"""

import functools
import itertools

from lis640.course.questions import all_templates
from lis640_grader.questions import Question, Template
from lis640_grader.questions.model import LETTERS, ChoiceForm, OrderForm, TableForm

PUBLIC_SEEDS = range(20)
_SEEDS_TO_FIND_MORE = range(20, 80)


def may_practise(template: Template) -> bool:
    """Whether kits may hold it: it is the course's, and has questions to spare for papers."""
    return _is_the_courses(template) and _has_more(template)


def is_exhausted(template: Template) -> bool:
    """Whether the public seeds give away all that it asks."""
    return _is_the_courses(template) and not _has_more(template)


def is_public(template: Template, question: Question) -> bool:
    """Whether a public seed gives away this question of the template."""
    return _is_the_courses(template) and not _shown(template).isdisjoint(_given_away(question))


def unseen_question(template: Template, seed: int) -> Question:
    """The first question from this seed on that no kit can show, unless it `is_exhausted`."""
    drawn = map(template.generate, itertools.count(seed))
    return next(one for one in drawn if is_exhausted(template) or not is_public(template, one))


@functools.cache
def _is_the_courses(template: Template) -> bool:
    """An instructor's own templates are in no kit."""
    return template in all_templates().values()


@functools.cache
def _has_more(template: Template) -> bool:
    return not all(is_public(template, template.generate(seed)) for seed in _SEEDS_TO_FIND_MORE)


@functools.cache
def _shown(template: Template) -> set[object]:
    return {fact for seed in PUBLIC_SEEDS for fact in _given_away(template.generate(seed))}


def _given_away(question: Question) -> list[object]:
    """A right option is known to be right, whichever others stand beside it."""
    form = question.answer.form
    if isinstance(form, OrderForm | TableForm):
        return [question.content]
    if not isinstance(form, ChoiceForm):
        return [(question.prompt, question.figure)]
    right = (form.options[LETTERS.index(letter)] for letter in question.answer.text.split(", "))
    return [(question.prompt, question.figure, option) for option in right]
