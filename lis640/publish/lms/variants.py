"""Questions, recast as the few kinds that an LMS can mark. Their text is HTML."""

import hashlib
import html
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random
from typing import Any

from lis640.assessment.model import ExerciseTask, Task, WrittenTask
from lis640.render.plots import figure_png
from lis640.render.prose_html import block_html, inline_html
from lis640_grader.marking import how_to_answer, typed, value_at
from lis640_grader.marking.marks import RIGHT_WITHIN
from lis640_grader.marking.reading import read_known
from lis640_grader.questions import Answer, Plot, Question
from lis640_grader.questions.model import (
    ArrayForm,
    CellForm,
    ChoiceForm,
    Domain,
    FormulaForm,
    NumberForm,
    OrderForm,
    ShapeForm,
    TableForm,
)

POINT_DECIMALS, POINTS_TRIED = 3, 30


@dataclass(frozen=True)
class Option:
    text: str
    right: bool
    feedback: str = ""


@dataclass(frozen=True)
class Choice:
    options: Sequence[Option]
    several: bool = False


@dataclass(frozen=True)
class Blank:
    """A number or a shape to type. `wrong` holds known wrong values, explained in Markdown."""

    form: CellForm
    value: Any
    wrong: Sequence[tuple[Any, str]] = ()


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Sequence[str | Blank]]

    @property
    def blanks(self) -> list[Blank]:
        return [cell for row in self.rows for cell in row if isinstance(cell, Blank)]


@dataclass(frozen=True)
class Ordering:
    """Each text with its place in the right order, counted from 1."""

    texts: Sequence[tuple[str, int]]


@dataclass(frozen=True)
class Essay:
    guide: str


@dataclass(frozen=True)
class Variant:
    """One draw of a task, and how it is answered."""

    text: str
    response: Choice | Blank | Grid | Ordering | Essay
    question: Question | None = None
    changes: Sequence[str] = ()  # how it differs from the question on paper, in any LMS


@dataclass(frozen=True)
class Pool:
    """A task's variants, of which the LMS gives each student one."""

    number: int
    task: Task
    variants: Sequence[Variant]

    @property
    def title(self) -> str:
        return f"Q{self.number:02} {self.task.name}"


@dataclass
class Losses:
    """What an export could not carry, and of which questions."""

    questions: dict[str, dict[str, None]] = field(default_factory=dict)

    def note(self, pool: Pool, *losses: str) -> None:
        for loss in losses:
            self.questions.setdefault(loss, {})[pool.title] = None

    def lines(self) -> list[str]:
        return [f"- {loss}\n  {', '.join(titles)}" for loss, titles in self.questions.items()]


def task_variant(task: WrittenTask | ExerciseTask) -> Variant:
    if isinstance(task, WrittenTask):
        rubric = "".join(f"<li>{inline_html(item.line)}</li>" for item in task.rubric)
        return Variant(block_html(task.prompt), Essay(f"<ul>{rubric}</ul>"))
    text = f"{block_html(task.listing.lesson)}<pre>{html.escape(task.listing.stub)}</pre>"
    change = "Code is not run: it is an essay, to be marked by hand."
    return Variant(text, Essay(f"<pre>{html.escape(task.solution)}</pre>"), changes=[change])


def question_variant(question: Question) -> Variant:
    answer, text = question.answer, block_html(question.prompt)
    form, right = answer.form, read_known(answer.form, answer.text)
    wrong = [(read_known(form, m.text), m.explanation) for m in answer.misconceptions]
    match form:
        case FormulaForm():
            return _formula_variant(question, form, text)
        case NumberForm() | ShapeForm():
            return Variant(text, Blank(form, right, wrong), question)
        case ChoiceForm():
            why = {at: inline_html(words) for chosen, words in wrong for at in {*chosen} - {*right}}
            options = [
                Option(inline_html(option), at in right, why.get(at, ""))
                for at, option in enumerate(form.options)
            ]
            return Variant(text, Choice(options, form.several), question)
        case OrderForm():
            places = [(inline_html(o), right.index(at) + 1) for at, o in enumerate(form.options)]
            change = "An ordering is a matching, and no wrong order has feedback of its own."
            return Variant(text, Ordering(places), question, [change])
        case ArrayForm():
            change = "A vector or matrix has a box per entry, which shows its size."
            return Variant(text, _array(form, right, wrong), question, [change])
        case TableForm():
            return Variant(text, _table(form, right, wrong), question)


def number_text(value: Fraction | float, decimals: int = 10) -> str:
    """Never with an exponent, nor as -0."""
    scaled = round(Fraction(value) * 10**decimals)
    whole, part = divmod(abs(scaled), 10**decimals)
    sign = "-" if scaled < 0 else ""
    return f"{sign}{whole}.{part:0{decimals}}".rstrip("0").rstrip(".")


def tolerance(form: NumberForm) -> Fraction:
    """How far off a right answer may be."""
    return Fraction(0) if form.decimals is None else RIGHT_WITHIN / 10**form.decimals


def roundings(form: NumberForm, value: Fraction) -> list[Fraction]:
    """The value rounded as asked: the nearer way first, and near a half the other way too."""
    unit = Fraction(1, 10 ** (form.decimals or 0))
    both = {cut(value / unit) * unit for cut in (math.floor, math.ceil)}
    near = (one for one in both if abs(one - value) <= tolerance(form))
    return sorted(near, key=lambda one: (abs(one - value), one))


def shape_spellings(sizes: Sequence[Fraction]) -> list[str]:
    lists = [gap.join(map(number_text, sizes)) for gap in (", ", ",")]
    products = [gap.join(map(number_text, sizes)) for gap in ("x", " x ", "×", " × ")]
    bracketed = [f"{left}{text}{right}" for left, right in ("()", "[]") for text in lists]
    return list(dict.fromkeys([*products, *lists, *bracketed]))


def instructions(blanks: Sequence[Blank]) -> list[str]:
    """An LMS reads numbers, and not expressions."""
    forms = [
        NumberForm(e.form.decimals) if isinstance(e.form, NumberForm) else e.form for e in blanks
    ]
    return list(dict.fromkeys(map(how_to_answer, forms)))


def table_html(rows: Sequence[Sequence[str]]) -> str:
    lines = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<table border="1" cellpadding="4">{lines}</table>'


def figure_file(plots: tuple[Plot, ...]) -> tuple[str, bytes]:
    """A file name that tells students nothing of the figure, and its PNG."""
    png = figure_png(plots)
    return f"{hashlib.sha256(png).hexdigest()[:16]}.png", png


def _blanks(forms: Sequence[CellForm], right: Any, wrong: Sequence[tuple[Any, str]]) -> list[Blank]:
    return [
        Blank(form, value, [(values[at], why) for values, why in wrong if values[at] != value])
        for at, (form, value) in enumerate(zip(forms, right, strict=True))
    ]


def _array(form: ArrayForm, right: Any, wrong: Sequence[tuple[Any, str]]) -> Grid:
    def flat(values: Any) -> list[Fraction]:
        return [x for v in values for x in flat(v)] if isinstance(values, tuple) else [values]

    count, width = len(flat(right)), form.shape[-1]
    alike = [(flat(v), why) for v, why in wrong if (len(v), len(flat(v))) == (len(right), count)]
    blanks = _blanks([NumberForm(form.decimals)] * count, flat(right), alike)
    return Grid([blanks[start : start + width] for start in range(0, count, width)])


def _table(form: TableForm, right: Any, wrong: Sequence[tuple[Any, str]]) -> Grid:
    blanks = iter(_blanks([cell for _, cell in form.blanks], right, wrong))
    rows = [form.header, *form.rows]
    return Grid([[inline_html(c) if isinstance(c, str) else next(blanks) for c in r] for r in rows])


def _formula_variant(question: Question, form: FormulaForm, text: str) -> Variant:
    """A choice where there are enough wrong formulas for one, or else the value at a point."""
    answer, rng = question.answer, Random(question.seed)
    why = {typed(form, m.text): inline_html(m.explanation) for m in answer.misconceptions}
    if len(why) >= 2:
        texts = rng.sample([typed(form, answer.text), *why], len(why) + 1)
        options = [
            Option(f"<code>{html.escape(t)}</code>", t not in why, why.get(t, "")) for t in texts
        ]
        change = "A formula cannot be typed: it is chosen from among the known wrong ones."
        return Variant(text, Choice(options), question, [change])
    for _ in range(POINTS_TRIED):
        point = {name: _sample(domain, rng) for name, domain in form.variables.items()}
        if blank := _at_point(answer, form, point):
            where = ", ".join(f"{name} = {value:g}" for name, value in point.items())
            at = f" at {html.escape(where)}" if where else ""
            ask = f"<p>Give the formula's value{at}.</p>"
            change = "A formula cannot be typed: its value at one point is asked for."
            return Variant(text + ask, blank, question, [change])
    guide = f"<code>{html.escape(typed(form, answer.text))}</code>"
    return Variant(text, Essay(guide), question, ["A formula is an essay, to be marked by hand."])


def _sample(domain: Domain | None, rng: Random) -> float:
    """Near zero, where the domain allows."""
    low, high = (domain.low, domain.high) if domain else (-3, 3)
    low = max(low, min(-3, high - 6))
    high = min(high, low + 6)
    if domain and domain.whole:
        return rng.randint(round(low), round(high))
    return float(f"{low + (high - low) * rng.uniform(0.1, 0.9):.2g}")


def _at_point(answer: Answer, form: FormulaForm, point: dict[str, float]) -> Blank | None:
    """None where the value is easy to guess, or a known wrong formula gives it too."""
    right, unit = value_at(form, answer.text, point), 10**-POINT_DECIMALS
    values = [(value_at(form, m.text, point), m.explanation) for m in answer.misconceptions]
    wrong = [(Fraction(value), why) for value, why in values if value is not None]
    rivals = [0.0, *(float(value) for value, _ in wrong)]
    if right is None or any(abs(right - rival) < 10 * unit for rival in rivals):
        return None
    return Blank(NumberForm(POINT_DECIMALS), Fraction(right), wrong)
