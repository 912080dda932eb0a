"""The cells of a question: what is asked, and where to answer."""

import base64

from lis640.render.cells import IMAGE, Cell, Python, Text
from lis640.render.plots import figure_png
from lis640.render.questions import answer_markdown, question_markdown
from lis640_grader.marking import how_to_answer, typed
from lis640_grader.questions import Question


def question_cells(name: str, question: Question, heading: str, solved: bool = False) -> list[Cell]:
    """`heading` is Markdown. Unless `solved`, nothing here tells of the answer."""
    form, parts = question.answer.form, [heading, question_markdown(question)]
    if question.figure:
        parts.append(f"{IMAGE}{base64.b64encode(figure_png(question.figure)).decode()})")
    asked = Text("\n\n".join([*parts, f"*{how_to_answer(form)}*"]))
    if not solved:
        return [asked, answer_cell(name)]
    worked = Text(f"{answer_markdown(question)}\n\n{question.solution}")
    return [asked, answer_cell(name, typed(form, question.answer.text)), worked]


def answer_cell(name: str, text: str = "") -> Python:
    return Python(f'lis640.answer("{name}", r"""\n{text}\n""")')
