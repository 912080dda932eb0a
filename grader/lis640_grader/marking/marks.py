"""The one way that quizzes, homework and exams mark an answer."""

import itertools
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..questions.model import (
    Answer,
    ArrayForm,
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
from .reading import read, read_known, typed

# In units of the last place asked for. A half may be rounded either way.
RIGHT_WITHIN, NEAR_WITHIN = Fraction(51, 100), Fraction(151, 100)
_TOLD_APART_FROM = Fraction(1998, 1000)

Closeness = Callable[[Fraction, Fraction], bool]  # of two numbers, in those units


def mark(question: Question, text: str) -> Mark:
    answer, form = question.answer, question.answer.form
    right = read_known(form, answer.text)
    try:
        reading = read(form, text)
        credit, parts = _credit(form, reading.value, right)
        if credit == 1:
            return Mark("correct", 1.0, reading.shown, parts=parts)
        named = _named(answer, reading.value)
        is_near = not named and _same(form, reading.value, right, _is_near)
        return Mark("incorrect", credit, reading.shown, named, parts, near_miss=is_near)
    except Unreadable as error:
        return Mark.unreadable(error)


def confusable(answer: Answer) -> str | None:
    """Says which two of the right answer and its misconceptions a student's could both match."""
    form = answer.form
    known = [("the right answer", read_known(form, answer.text))]
    known += [(f"'{m.id}'", read_known(form, m.text)) for m in answer.misconceptions]
    for (one, a), (other, b) in itertools.combinations(known, 2):
        if one != other and _same(form, b, a, _is_confusable):
            return f"Too close to tell apart: {one} and {other}."
    return None


def key_fault(question: Question) -> str | None:
    """Says why the right answer, typed as the key prints it, is not marked right."""
    form = question.answer.form
    text = typed(form, question.answer.text)
    if (found := mark(question, text)).status == "correct":
        return None
    why = found.problem or "It has a value at too few points. Give its variables their domains."
    return f"Its own answer, {text[:80]}, is not marked right. {why}"


def marking_faults(question: Question) -> list[str]:
    """The key must pass, and no known wrong answer may pass or be a near miss."""
    faults = [fault] if (fault := key_fault(question)) else []
    for known in question.answer.misconceptions:
        found = mark(question, typed(question.answer.form, known.text))
        if found.status == "correct" or found.near_miss:
            faults.append(f"The wrong answer '{known.id}' is not told from the right one.")
    return faults


def _is_right(given: Fraction, known: Fraction) -> bool:
    return abs(given - known) <= RIGHT_WITHIN


def _is_near(given: Fraction, known: Fraction) -> bool:
    return abs(given - known) <= NEAR_WITHIN


def _is_confusable(given: Fraction, known: Fraction) -> bool:
    return max(abs(given - known), abs(round(given) - known)) <= _TOLD_APART_FROM


def _credit(form: Form, given: Any, right: Any) -> tuple[float, tuple[bool, ...]]:
    """Part credit follows Canvas, whose rules are fixed, so that a mark is the same everywhere."""
    match form:
        case TableForm():
            parts = _same_cells(form, given, right)
            return sum(parts) / len(parts), parts
        case ArrayForm():
            return _share_of_entries(given, right, form.decimals), ()
        case OrderForm():
            return sum(a == b for a, b in zip(given, right, strict=True)) / len(right), ()
        case ChoiceForm(several=True):
            return max(0, sum(1 if tick in right else -1 for tick in given)) / len(right), ()
    return float(_same(form, given, right)), ()


def _share_of_entries(given: Any, right: Any, decimals: int | None) -> float:
    """Nothing for an array of another size, whose entries have no counterparts."""
    if not _same_size(given, right):
        return float(_close(given, right, decimals, _is_right))
    pairs = zip(given, right, strict=True)
    return sum(_share_of_entries(a, b, decimals) for a, b in pairs) / len(right)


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


def _same(form: Form, given: Any, known: Any, closeness: Closeness = _is_right) -> bool:
    if isinstance(form, FormulaForm):
        return equivalent(given, known, form.variables)
    if isinstance(form, TableForm):
        return all(_same_cells(form, given, known, closeness))
    if isinstance(form, ChoiceForm | OrderForm):
        return bool(given == known)
    return _close(given, known, None if isinstance(form, ShapeForm) else form.decimals, closeness)


def _same_cells(
    form: TableForm, given: Any, known: Any, closeness: Closeness = _is_right
) -> tuple[bool, ...]:
    cells = zip(form.blanks, given, known, strict=True)
    return tuple(_same(blank, a, b, closeness) for (_, blank), a, b in cells)


def _same_size(given: Any, known: Any) -> bool:
    return isinstance(given, tuple) and isinstance(known, tuple) and len(given) == len(known)


def _close(given: Any, known: Any, decimals: int | None, closeness: Closeness) -> bool:
    if _same_size(given, known):
        return all(_close(a, b, decimals, closeness) for a, b in zip(given, known, strict=True))
    if not (isinstance(given, Fraction) and isinstance(known, Fraction)):
        return False
    if decimals is None:
        if given.denominator == 1 or known.denominator == 1:
            return given == known
        decimals = 1  # A misconception need not be whole, and students round it.
    scale = Fraction(10) ** decimals
    return closeness(given * scale, known * scale)
