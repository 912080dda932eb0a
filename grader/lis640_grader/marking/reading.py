"""Reads an answer from its form alone, without knowing the right one."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..questions.model import (
    LETTERS,
    ArrayForm,
    CellForm,
    ChoiceForm,
    Form,
    FormulaForm,
    NumberForm,
    OrderForm,
    ShapeForm,
    TableForm,
)
from .arithmetic import mp
from .evaluation import Calculator
from .formulas import MAX_LENGTH, read_formula, respelt
from .numbers import read_array, read_number, read_shape, show_number, unbracketed, without_printing
from .options import read_options
from .outcome import Unreadable
from .spelling import TracedText
from .tree import show

MAX_LIST_LENGTH = 1500


@dataclass(frozen=True)
class Reading:
    """`value` is a formula's tree, a Fraction, or a tuple: of Fractions, of a matrix's rows, of
    option indices, or of a table's blanks, with None for one left empty."""

    value: Any
    shown: str


def read(form: Form, text: str) -> Reading:
    """How the text is read as an answer of this form. Raises `Unreadable` if it is none."""
    limit = MAX_LIST_LENGTH if isinstance(form, ArrayForm | TableForm) else MAX_LENGTH
    given = respelt(text, limit)
    is_numeric = not isinstance(form, FormulaForm | ChoiceForm | OrderForm)
    value = _value(form, without_printing(given) if is_numeric else given)
    return Reading(value, _shown(form, value, rounded=False))


def read_known(form: Form, text: str) -> Any:
    """The value of a right answer or a misconception, which may use what students may not."""
    if isinstance(form, FormulaForm):
        return _known_formula(text, tuple(form.variables))
    return _known_value(form, text)


@functools.lru_cache(maxsize=1024)
def _known_formula(text: str, variables: tuple[str, ...]) -> Any:
    return read_formula(respelt(text), variables, only_these=True)


@functools.lru_cache(maxsize=1024)
def _known_value(form: Form, text: str) -> Any:
    return _value(form, respelt(text, len(text)), exact=True)


def typed(form: Form, text: str) -> str:
    """An `Answer`'s or a `Misconception`'s text as a student would type it."""
    return _shown(form, read_known(form, text), rounded=True)


def value_at(form: FormulaForm, text: str, point: Mapping[str, float]) -> float | None:
    """The value of an `Answer`'s or a `Misconception`'s formula, or None where it has none."""
    exact = {name: mp.mpf(str(value)) for name, value in point.items()}
    try:
        return float(Calculator().value(read_known(form, text), exact))
    except ArithmeticError:
        return None


def _value(form: Form, text: TracedText, exact: bool = False) -> Any:
    """With `exact`, a point is always a decimal point, as in the text that lis640 writes."""
    match form:
        case FormulaForm():
            return read_formula(text, list(form.variables), form.forbidden, only_these=True)
        case NumberForm():
            whole = form.decimals is None and not exact
            unit = form.unit if isinstance(form.unit, str) else ""
            return read_number(text, whole, () if exact else form.forbidden, unit)
        case ArrayForm():
            return read_array(text, form.shape, form.decimals is None and not exact)
        case ShapeForm():
            return read_shape(text, whole=not exact)
        case ChoiceForm() | OrderForm():
            return read_options(text, form)
        case TableForm():
            cells = _cells(form, text)
            if not any(cell.string for _, cell in cells):
                raise Unreadable("There is no answer here.")
            return tuple(_value(f, cell, exact) if cell.string else None for f, cell in cells)


def _cells(form: TableForm, text: TracedText) -> list[tuple[CellForm, TracedText]]:
    forms = [blank for _, blank in form.blanks]
    text = text.sub(r"(?<![^;\s])[-?](?=\s*(?:[;\n]|$))", "")
    splits = [text.split(at) for at in (";", r";[ \t]*\n?|\n\s*|\t", r",\s+|[;\n]")]
    if ShapeForm() not in forms:
        splits += [unbracketed(text).split(at) for at in (r",\s+|;", r",(?!\d{3}\b|0\d)")]
    for cells in splits:
        if len(cells) == len(forms) + 1 and not cells[-1].string:
            cells.pop()
        if len(cells) == len(forms):
            return list(zip(forms, cells, strict=True))
    raise Unreadable(
        f"Give {len(forms)} entries between semicolons, not {max(map(len, splits[:3]))}. "
        "Put ? for one that you do not know."
    )


def _shown(form: Form, value: Any, rounded: bool) -> str:
    match form:
        case FormulaForm():
            return show(value)
        case NumberForm() | ArrayForm():
            return _numbers(value, form.decimals if rounded else None)
        case ShapeForm():
            return "x".join(map(show_number, value))
        case ChoiceForm() | OrderForm():
            return ", ".join(LETTERS[index] for index in value)
        case TableForm():
            cells = zip(form.blanks, value, strict=True)
            return "; ".join("?" if v is None else _shown(f, v, rounded) for (_, f), v in cells)


def _numbers(value: Any, decimals: int | None) -> str:
    if isinstance(value, Fraction):
        return show_number(value, decimals)
    return f"[{', '.join(_numbers(item, decimals) for item in value)}]"


def how_to_answer(form: Form) -> str:
    """A line of plain text for the student, with the precision where there is one."""
    match form:
        case FormulaForm():
            terms = f" in {', '.join(form.variables)}" if form.variables else ""
            return f"Give a formula{terms}{_without(form.forbidden)}."
        case NumberForm(decimals=None):
            return f"Give a whole number{_without(form.forbidden)}."
        case NumberForm():
            return f"Give a number {_precision(form.decimals)}{_without(form.forbidden)}."
        case ArrayForm():
            kind = "vector, as in [1, 2]" if len(form.shape) == 1 else "matrix, as in [1, 2; 3, 4]"
            return f"Give a {kind}, {_precision(form.decimals)}."
        case ShapeForm():
            return "Give a shape, with x between the sizes."
        case ChoiceForm():
            return "Give the letter of every right option." if form.several else "Give one letter."
        case OrderForm():
            return "Give all the letters, in order."
        case TableForm():
            return _how_to_fill(form)


def _how_to_fill(form: TableForm) -> str:
    blanks = [blank for _, blank in form.blanks]
    places = [b.decimals for b in blanks if isinstance(b, NumberForm) and b.decimals is not None]
    shapes = " Put x between a shape's sizes." if ShapeForm() in blanks else ""
    numbers = f" Give numbers {_precision(max(places))}." if places else ""
    return f"Fill in the blanks row by row, with semicolons between them.{shapes}{numbers}"


def _without(forbidden: tuple[str, ...]) -> str:
    return f", without {' or '.join(forbidden)}" if forbidden else ""


def _precision(decimals: int | None) -> str:
    if decimals is None:
        return "in whole numbers"
    return "to 1 decimal place" if decimals == 1 else f"to {decimals} decimal places"
