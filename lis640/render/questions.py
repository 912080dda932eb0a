"""A question and its answer as Markdown, for any screen or page."""

from collections.abc import Iterable, Iterator

from lis640_grader.questions import Question, pipe_table
from lis640_grader.questions.model import LETTERS, ChoiceForm, Form, OrderForm, TableForm


def question_markdown(question: Question) -> str:
    """The prompt, with its lettered options or its table of blanks."""
    return f"{question.prompt}\n\n{form_markdown(question.answer.form)}".strip()


def form_markdown(form: Form) -> str:
    if isinstance(form, ChoiceForm | OrderForm):
        return _options(form, LETTERS[: len(form.options)])
    return _filled(form, "?" * len(form.blanks)) if isinstance(form, TableForm) else ""


def answer_markdown(question: Question) -> str:
    from lis640_grader.marking import typed

    form = question.answer.form
    text = typed(form, question.answer.text)
    if isinstance(form, ChoiceForm | OrderForm):
        return f"**Answer:**  \n{_options(form, text.split(', '))}"
    if isinstance(form, TableForm):
        return f"**Answer:**\n\n{_filled(form, text.split('; '))}"
    return f"**Answer:** `{text}`"


def question_texts(question: Question) -> Iterator[str]:
    """Every piece of Markdown that its author wrote."""
    form = question.answer.form
    yield from (question.prompt, question.hint, question.solution)
    yield from (known.explanation for known in question.answer.misconceptions)
    if isinstance(form, ChoiceForm | OrderForm):
        yield from form.options
    if isinstance(form, TableForm):
        yield from (c for row in (form.header, *form.rows) for c in row if isinstance(c, str))


def _options(form: ChoiceForm | OrderForm, letters: Iterable[str]) -> str:
    """Options of several lines, such as code, need paragraphs of their own."""
    is_long = any("\n" in option.strip() for option in form.options)
    between, after_letter = ("\n\n", "\n\n") if is_long else ("  \n", " ")
    return between.join(
        f"**{letter}.**{after_letter}{form.options[LETTERS.index(letter)]}" for letter in letters
    )


def _filled(form: TableForm, entries: Iterable[str]) -> str:
    from lis640.render.markdown import as_cell

    entry = iter(entries)
    rows = [[as_cell(c) if isinstance(c, str) else next(entry) for c in row] for row in form.rows]
    return pipe_table([*map(as_cell, form.header)], rows)
