"""One constructor for each kind of answer. Numbers may be Python, torch, NumPy or sympy values."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET

from ..errors import AuthoringError
from .model import (
    LETTERS,
    Answer,
    ArrayForm,
    CellForm,
    ChoiceForm,
    Domain,
    Form,
    FormulaForm,
    Misconception,
    NumberForm,
    OrderForm,
    ShapeForm,
    TableForm,
)

Domains = Mapping[str, Domain | tuple[float, float] | range | None]


class Wrong(NamedTuple):
    """What a student with one misconception answers, given in the same way as the right answer."""

    id: str
    value: Any
    explanation: str


def formula(
    right: Any,
    variables: Sequence[str] | Domains,
    *,
    forbidden: Iterable[str] = (),
    wrong: Iterable[Wrong] = (),
) -> Answer:
    """Text or a sympy expression. A variable's domain is (low, high), a `range` or None."""
    return _answer(FormulaForm(as_domains(variables), tuple(forbidden)), str, right, wrong)


def as_domains(variables: Sequence[str] | Domains) -> dict[str, Domain | None]:
    def domain(given: Domain | tuple[float, float] | range | None) -> Domain | None:
        if isinstance(given, range):
            return Domain(given[0], given[-1], whole=True)
        if isinstance(given, tuple | list):
            # JSON has no infinity.
            return Domain(max(float(given[0]), -1e300), min(float(given[1]), 1e300))
        return given

    if isinstance(variables, Mapping):
        return {str(name): domain(given) for name, given in variables.items()}
    return dict.fromkeys(map(str, variables))


def number(
    right: Any,
    *,
    decimals: int | None = None,
    unit: str = "",
    forbidden: Iterable[str] = (),
    wrong: Iterable[Wrong] = (),
) -> Answer:
    """A whole number, or with `decimals` any number. It may be typed as an expression."""
    _require_precision([right], decimals)
    form = NumberForm(decimals, tuple(forbidden), unit or UNSET)
    return _answer(form, _number_text, right, wrong)


def array(right: Any, *, decimals: int | None = None, wrong: Iterable[Wrong] = ()) -> Answer:
    """A vector or a matrix."""
    rows = as_lists(right)
    is_matrix = isinstance(rows[0], list)
    _require_precision(sum(rows, []) if is_matrix else rows, decimals)
    size = (len(rows), len(rows[0])) if is_matrix else (len(rows),)
    return _answer(ArrayForm(size, decimals), _array_text, right, wrong)


def shape(right: Sequence[int], *, wrong: Iterable[Wrong] = ()) -> Answer:
    return _answer(ShapeForm(), lambda sizes: "x".join(map(_number_text, sizes)), right, wrong)


def choice(right: str, *, wrong: Iterable[Wrong]) -> Answer:
    """One right option. Each `Wrong` holds another option's text."""
    return _options([right], list(wrong), several=False)


def choices(right: Sequence[str], *, wrong: Iterable[Wrong]) -> Answer:
    """Select all that apply."""
    return _options(right, list(wrong), several=True)


def ordering(right: Sequence[str], *, wrong: Iterable[Wrong] = ()) -> Answer:
    """Items in their right order. Each `Wrong` holds the same items in another."""

    def letters(items: Sequence[str]) -> str:
        return ", ".join(LETTERS[right.index(item)] for item in items)

    return _answer(OrderForm(tuple(right)), letters, right, wrong)


def table(header: Sequence[str], rows: Sequence[Sequence[str | Answer]]) -> Answer:
    """A cell is given text, or a `number` or `shape` to fill in. The first column names the row."""
    if any(len(row) != len(header) for row in rows):
        raise AuthoringError("Every row of a table needs as many cells as its header.")
    blanks = [cell for row in rows for cell in row if isinstance(cell, Answer)]
    texts = [blank.text for blank in blanks]
    misconceptions = tuple(
        Misconception(m.id, "; ".join([*texts[:at], m.text, *texts[at + 1 :]]), m.explanation)
        for at, blank in enumerate(blanks)
        for m in blank.misconceptions
    )
    form = TableForm(tuple(header), tuple(tuple(map(_cell, row)) for row in rows))
    return Answer(form, "; ".join(texts), misconceptions)


def as_lists(values: Any) -> Any:
    """A tensor, array or nested sequence as nested lists."""
    values = values.tolist() if hasattr(values, "tolist") else values
    return [as_lists(item) for item in values] if isinstance(values, Sequence) else values


def _answer(form: Form, text: Callable[[Any], str], right: Any, wrong: Iterable[Wrong]) -> Answer:
    known = tuple(Misconception(w.id, text(w.value), w.explanation) for w in wrong)
    return Answer(form, text(right), known)


def _options(right: Sequence[str], wrong: list[Wrong], several: bool) -> Answer:
    if not right or len(right) + len(wrong) > len(LETTERS):
        raise AuthoringError(f"A choice needs a right option, and {len(LETTERS)} options at most.")
    form = ChoiceForm((*right, *(w.value for w in wrong)), several)
    chosen = list(LETTERS[: len(right)])
    known = tuple(
        Misconception(w.id, ", ".join([*chosen, letter]) if several else letter, w.explanation)
        for letter, w in zip(LETTERS[len(right) :], wrong, strict=False)
    )
    return Answer(form, ", ".join(chosen), known)


def _cell(cell: str | Answer) -> str | CellForm:
    if not isinstance(cell, Answer):
        return str(cell)
    if not isinstance(cell.form, CellForm):
        raise AuthoringError("A table's blank must be a number(...) or a shape(...).")
    return cell.form


def _require_precision(values: Iterable[Any], decimals: int | None) -> None:
    if decimals is None and not all(float(value).is_integer() for value in values):
        raise AuthoringError("The answer is not a whole number: state its precision in decimals=.")


def _number_text(value: Any) -> str:
    if not math.isfinite(value):
        raise AuthoringError(f"An answer must be a finite number, not {value}.")
    return str(int(value)) if float(value).is_integer() else f"{float(value):.12g}"


def _array_text(values: Any) -> str:
    values = as_lists(values)
    if not isinstance(values, list):
        return _number_text(values)
    return f"[{', '.join(map(_array_text, values))}]"
