"""A generated question, as plain data that msgspec encodes and validates.

A `Form` says what an answer looks like and may be shown to students. An `Answer` adds the right
value and the known wrong ones, each kept as text that the form reads.

Prose is Markdown (paragraphs, bold, code, lists, pipe tables) with `$LaTeX$` and `$$LaTeX$$`.
"""

from string import ascii_uppercase
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

LETTERS = ascii_uppercase


class Domain(Struct, frozen=True):
    """The values that a formula's variable takes."""

    low: float
    high: float
    whole: bool = False


class FormulaForm(Struct, frozen=True, tag="formula"):
    """A variable with no domain takes any real value."""

    variables: dict[str, Domain | None]
    forbidden: tuple[str, ...] = ()


class NumberForm(Struct, frozen=True, tag="number"):
    """Right within 0.51 of the last decimal place, or with none, exact. `unit` may be typed too."""

    decimals: int | None = None
    forbidden: tuple[str, ...] = ()
    unit: str | UnsetType = UNSET  # so that a stored paper without one is written as it was


class ArrayForm(Struct, frozen=True, tag="array"):
    """A vector, with shape (n,), or a matrix. Each entry is marked as a number."""

    shape: tuple[int, ...]
    decimals: int | None = None


class ShapeForm(Struct, frozen=True, tag="shape"):
    pass


class ChoiceForm(Struct, frozen=True, tag="choice"):
    """Answered by letter: `B`, or `A, C` when several may be right."""

    options: tuple[str, ...]
    several: bool = False


class OrderForm(Struct, frozen=True, tag="order"):
    """Answered by every option's letter, first to last: `C, A, B`."""

    options: tuple[str, ...]


CellForm = NumberForm | ShapeForm


class TableForm(Struct, frozen=True, tag="table"):
    """A cell is given text or a blank. Answered by the blanks, row by row, between semicolons."""

    header: tuple[str, ...]
    rows: tuple[tuple[str | CellForm, ...], ...]

    @property
    def blanks(self) -> list[tuple[str, CellForm]]:
        """Each blank's label, such as "conv1, Parameters", and its form."""
        return [
            (f"{row[0] if isinstance(row[0], str) else f'row {number}'}, {column}", cell)
            for number, row in enumerate(self.rows, 1)
            for column, cell in zip(self.header, row, strict=True)
            if not isinstance(cell, str)
        ]


Form = FormulaForm | NumberForm | ArrayForm | ShapeForm | ChoiceForm | OrderForm | TableForm


class Misconception(Struct, frozen=True):
    id: str
    text: str
    explanation: str


class Answer(Struct, frozen=True):
    """Numbers in `text` keep their full precision; `marking.typed` rounds them for display."""

    form: Form
    text: str
    misconceptions: tuple[Misconception, ...] = ()


class Series(Struct, frozen=True):
    label: str
    x: tuple[float, ...]
    y: tuple[float, ...]
    style: Literal["line", "points"] = "line"


class Plot(Struct, frozen=True):
    """Labels are plain text, without LaTeX."""

    series: tuple[Series, ...]
    title: str = ""
    x_label: str = ""
    y_label: str = ""


class Question(Struct, frozen=True, kw_only=True):
    """A template fills in the first six fields. A figure is plots side by side."""

    prompt: str
    answer: Answer
    hint: str
    solution: str
    figure: tuple[Plot, ...] = ()
    solution_figure: tuple[Plot, ...] = ()
    template: str = ""
    topic: str = ""
    seed: int = 0

    @property
    def content(self) -> object:
        """Equal for two questions that differ at most in the order of their options."""
        form = self.answer.form
        asked = frozenset(form.options) if isinstance(form, ChoiceForm | OrderForm) else repr(form)
        return self.prompt, self.figure, asked
