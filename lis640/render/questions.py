"""A question and its answer as Markdown, for any screen or page."""

import re
from collections.abc import Iterable

from lis640_grader.marking import typed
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
    form = question.answer.form
    text = typed(form, question.answer.text)
    if isinstance(form, ChoiceForm | OrderForm):
        return f"**Answer:**  \n{_options(form, text.split(', '))}"
    if isinstance(form, TableForm):
        return f"**Answer:**\n\n{_filled(form, text.split('; '))}"
    return f"**Answer:** `{text}`"


def tables_as_lists(markdown: str) -> str:
    """Each row of each pipe table as a list item, for a screen too narrow for the table."""

    def as_list(table: re.Match[str]) -> str:
        header, _, *rows = (re.split(r"(?<!\\)\|", line)[1:-1] for line in table[0].splitlines())
        cells = (zip(header, row, strict=False) for row in rows)
        items = ("  \n  ".join(f"{h.strip()}: {c.strip()}" for h, c in row) for row in cells)
        return "".join(f"- {item}\n" for item in items)

    return re.sub(r"(?m)^\|.*\n\|[-: |]+\n(?:\|.*\n?)+", as_list, markdown)


def _options(form: ChoiceForm | OrderForm, letters: Iterable[str]) -> str:
    return "  \n".join(f"**{letter}.** {form.options[LETTERS.index(letter)]}" for letter in letters)


def _filled(form: TableForm, entries: Iterable[str]) -> str:
    entry = iter(entries)
    rows = [[cell if isinstance(cell, str) else next(entry) for cell in row] for row in form.rows]
    return pipe_table(form.header, rows)
