"""The one way that quizzes, homework and exams mark an answer."""

import itertools
from fractions import Fraction
from typing import Any

from ..questions.model import (
    Answer,
    ChoiceForm,
    Form,
    FormulaForm,
    Misconception,
    OrderForm,
    Question,
    ShapeForm,
    TableForm,
)
from .equivalence import equivalent
from .outcome import Mark, Unreadable
from .reading import read, read_known

# Just short of a whole unit in the last place: rounding either way is right, and no more.
_LAST_PLACE = Fraction(999, 1000)


def mark(question: Question, text: str) -> Mark:
    answer, form = question.answer, question.answer.form
    right = read_known(form, answer.text)
    try:
        reading = read(form, text)
        credit, parts = _credit(form, reading.value, right)
        if credit == 1:
            return Mark("correct", 1.0, reading.shown, parts=parts)
        return Mark("incorrect", credit, reading.shown, _named(answer, reading.value), parts)
    except Unreadable as error:
        return Mark.unreadable(error)


def confusable(answer: Answer) -> str | None:
    """Says which two of the right answer and its misconceptions a student's could both match."""
    form = answer.form
    known = [("the right answer", read_known(form, answer.text))]
    known += [(f"'{m.id}'", read_known(form, m.text)) for m in answer.misconceptions]
    for (one, a), (other, b) in itertools.combinations(known, 2):
        if one != other and _same(form, b, a, slack=2):
            return f"Too close to tell apart: {one} and {other}."
    return None


def _credit(form: Form, given: Any, right: Any) -> tuple[float, tuple[bool, ...]]:
    if isinstance(form, TableForm):
        parts = _same_cells(form, given, right)
        return sum(parts) / len(parts), parts
    if isinstance(form, ChoiceForm) and form.several:
        # Ticking everything earns nothing.
        found = len(set(given) & set(right)) / len(right)
        fallen_for = len(set(given) - set(right)) / max(1, len(form.options) - len(right))
        return max(0.0, found - fallen_for), ()
    return float(_same(form, given, right)), ()


def _named(answer: Answer, given: Any) -> Misconception | None:
    form, right = answer.form, read_known(answer.form, answer.text)

    def shows(wrong: Any) -> bool:
        if isinstance(form, TableForm):
            cells = zip(_same_cells(form, given, wrong), wrong, right, strict=True)
            return all(same for same, wrong_cell, right_cell in cells if wrong_cell != right_cell)
        if isinstance(form, ChoiceForm):
            return set(wrong) - set(right) <= set(given)
        return _same(form, given, wrong)

    return next((m for m in answer.misconceptions if shows(read_known(form, m.text))), None)


def _same(form: Form, given: Any, known: Any, slack: int = 1) -> bool:
    if isinstance(form, FormulaForm):
        return equivalent(given, known, form.variables)
    if isinstance(form, TableForm):
        return all(_same_cells(form, given, known, slack))
    if isinstance(form, ChoiceForm | OrderForm):
        return bool(given == known)
    return _near(given, known, None if isinstance(form, ShapeForm) else form.decimals, slack)


def _same_cells(form: TableForm, given: Any, known: Any, slack: int = 1) -> tuple[bool, ...]:
    cells = zip(form.blanks, given, known, strict=True)
    return tuple(_same(blank, a, b, slack) for (_, blank), a, b in cells)


def _near(given: Any, known: Any, decimals: int | None, slack: int) -> bool:
    """Near both as it stands and once rounded, so that 0.59 is not 0.5 to one decimal place."""
    if isinstance(given, tuple) and isinstance(known, tuple) and len(given) == len(known):
        return all(_near(a, b, decimals, slack) for a, b in zip(given, known, strict=True))
    if not (isinstance(given, Fraction) and isinstance(known, Fraction)):
        return False
    if decimals is None:
        if given.denominator == 1 or known.denominator == 1:
            return given == known
        decimals = 1  # A misconception need not be whole, and students round it.
    tolerance = slack * _LAST_PLACE / Fraction(10) ** decimals
    return max(abs(given - known), abs(round(given, decimals) - known)) <= tolerance
