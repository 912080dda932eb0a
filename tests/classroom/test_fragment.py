"""The HTML for one exercise, as a notebook shows it."""

import subprocess
import sys

from lis640.render.html import exercise_html
from lis640_grader.result import Difference, Example, ExerciseResult, Shown


def test_a_larger_difference_is_drawn_stronger_in_the_surrounding_text_colour(open_page, tmp_path):
    yours = Shown("out", "shape (4,)", (("1", "2.1", "7", "nan"),))
    expected = Shown("out", "shape (4,)", (("1", "2", "3", "4"),))
    difference = Difference(yours, expected, ((0, 1), (0, 2), (0, 3)))
    table = (("", "layer"), ("1 yours", "<i>Linear"), ("1 expected", "Conv2d"))
    example = Example("four numbers", "f(x)", (), (difference,))
    fragment = exercise_html(ExerciseResult("f", "failed", 0, 1, example=example, table=table))
    (tmp_path / "cell.html").write_text(f'<body style="color:#eee;background:#111">{fragment}')
    with open_page(tmp_path / "cell.html") as page:
        styles = page.locator("table:has-text('nan') td").evaluate_all(
            "cells => cells.map(getComputedStyle).map(s => [s.color, s.backgroundColor])"
        )
        assert "<i>Linear" in page.inner_text("table")
    assert {colour for colour, _ in styles} == {"rgb(238, 238, 238)"}
    right, near, far, undefined = (float(fill[:-1].split(",")[3]) for _, fill in styles)
    assert 0 == right < near < far == undefined


def test_it_imports_nothing_heavy():
    heavy = "{'torch', 'numpy', 'rich'} & {*sys.modules}"
    check = f"import sys, lis640.render.html; sys.exit(bool({heavy}))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
