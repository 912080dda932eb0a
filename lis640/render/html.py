"""Results as HTML. Templates escape every value, so students' text stays text.

A fragment carries its styles inline and takes its text colour from its surroundings, so that it
reads the same in a page of ours, in Jupyter and in Colab, light or dark.
"""

import functools
import math
from typing import Any

import jinja2

from lis640.render.words import with_controls_shown
from lis640_grader.result import Difference, ExerciseResult

FAINTEST, STRONGEST = 0.18, 0.6  # the opacity of a wrong cell; text stays readable on both


@functools.lru_cache(maxsize=1000)  # most of a class's results are the same few passes
def exercise_html(result: ExerciseResult, explanation: str = "", code_shown: bool = False) -> str:
    """`explanation` follows its message, and may be `Markup`."""
    return render("exercise.html", exercise=result, explanation=explanation, code_shown=code_shown)


def render(template: str, **values: Any) -> str:
    """Fills in a template of this package. Pages extend `page.html`."""
    text = _environment().get_template(template).render(values)
    return with_controls_shown(text)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"heat": _heat, "points": lambda points: f"{round(points, 2) + 0:g}"}
    environment.globals["exercise_html"] = exercise_html
    return environment


def _heat(difference: Difference) -> dict[tuple[int, int], float]:
    """The opacity of each wrong cell: the further from the expected value, the stronger."""
    yours, expected = difference.yours.grid, difference.expected.grid
    if not (yours and expected):
        return {}
    gaps = {(r, c): abs(float(yours[r][c]) - float(expected[r][c])) for r, c in difference.wrong}
    widest = max(filter(math.isfinite, gaps.values()), default=0)
    shares = {cell: gap / widest if gap < widest else 1 for cell, gap in gaps.items()}
    return {cell: round(FAINTEST + (STRONGEST - FAINTEST) * s, 2) for cell, s in shares.items()}
