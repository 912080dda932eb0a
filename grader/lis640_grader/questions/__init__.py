"""What an author needs to write quiz and exam questions. See docs/questions.md."""

from .answers import Wrong, array, choice, choices, formula, number, ordering, shape, table
from .model import Answer, Plot, Question
from .selecting import QuestionSource, select
from .templates import Redraw, Template, exam_template, template, templates_in
from .writing import curve, factor, num, pipe_table, series, tex_array

__all__ = [
    "QuestionSource",
    "select",
    "Answer",
    "Plot",
    "Question",
    "Redraw",
    "Template",
    "Wrong",
    "array",
    "choice",
    "choices",
    "curve",
    "exam_template",
    "factor",
    "formula",
    "num",
    "number",
    "ordering",
    "pipe_table",
    "series",
    "shape",
    "table",
    "template",
    "templates_in",
    "tex_array",
]
