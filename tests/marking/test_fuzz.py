"""Seeded random input. LIS640_TEST_SEEDS asks for a longer run."""

import math
import os
from random import Random

import pytest
import sympy

from lis640_grader.marking import Unreadable, mark_formula, read
from lis640_grader.questions import array, choices, formula, number, ordering, shape, table

SEEDS = range(int(os.environ.get("LIS640_TEST_SEEDS", "6")))
WORDS = r"""
    x x y e α σ 0 1 2 9 . , ; : + - * / ^ ( ) ( ) [ ] { } | | _ < > = ' ? % & ! \ $ √ ² ⁻ ₁ ½ ⌊ ⌋
    1e9 1e-300 9^9 ** // <= if else and or otherwise exp log_ log sqrt max tanh sigma clamp
    where Piecewise min= np. d/dx \frac \left \sqrt \text{ \hat \begin{cases} \\ floor erf A
    with s= s -= above zero And( Rational( round None) x[1] ⟨ ⟩
"""
SCRAPS = [*WORDS.split(), *"  \n\t\0\x1b\ud800\u0302٣ßﷺİ"]
FORMS = [
    answer.form
    for answer in (
        formula("x", ["x", "y"]),
        number(1),
        array([[1, 2], [3, 4]], decimals=1),
        array([1, 2]),
        shape((1, 2)),
        choices(["x", "y"], wrong=[]),
        ordering(["x", "y"]),
        table(["a", "b"], [[number(1), shape((1, 2))]]),
    )
]
PYTHON = {"exp": math.exp, "tanh": math.tanh, "log": math.log, "sqrt": math.sqrt}
TEMPLATES = [
    "({}+{})", "({}-{})", "({}*{})", "({}/{})", "({})**2", "(-{})", "exp({})", "tanh({})",
    "abs({})", "max({},{})", "min({},{})",
    "log(1+({})**2)", "({} if x>{}+0.456 else {})", "sqrt({})",
]  # fmt: skip


def expression(rng, depth, templates=TEMPLATES):
    if not depth or rng.random() < 0.15:
        return rng.choice(["x", "x", "y", "1", "2", "3", "7"])
    return rng.choice(templates).format(*(expression(rng, depth - 1, templates) for _ in range(3)))


def python_value(text, x, y):
    try:
        return float(eval(text, {**PYTHON, "x": x, "y": y}))
    except (ArithmeticError, ValueError, TypeError):  # TypeError: a complex power.
        return None


@pytest.mark.parametrize("seed", SEEDS)
def test_any_text_is_read_or_pointed_at(seed):
    rng = Random(seed)
    for _ in range(60):
        scraps = list(expression(rng, 2)) if rng.random() < 0.5 else []
        for _ in range(rng.choice([1, 2, 3, 5, 30])):
            scraps.insert(rng.randint(0, len(scraps)), rng.choice(SCRAPS))
        text = "".join(scraps)
        assert mark_formula(text, "x + 0.123").status != "correct", text
        for form in FORMS:
            try:
                assert read(form, text).shown
            except Unreadable as error:
                assert 0 <= error.position <= len(text), text


@pytest.mark.parametrize("seed", SEEDS)
def test_formulas_that_python_tells_apart_never_match(seed):
    rng = Random(seed)
    for _ in range(15):
        expected = expression(rng, 3)
        at = rng.choice([at for at, char in enumerate(expected) if char in "1237y"] or [None])
        answer = expected if at is None else expected[:at] + rng.choice("x127") + expected[at + 1 :]
        points = [(rng.uniform(-9, 9), rng.uniform(-9, 9)) for _ in range(60)]
        values = [(python_value(answer, *p), python_value(expected, *p)) for p in points]
        defined = [(a, b) for a, b in values if a is not None and b is not None]
        if any(abs(a - b) > 1e-6 * (1 + abs(b)) for a, b in defined):
            assert mark_formula(answer, expected).status == "incorrect", (answer, expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_formulas_that_sympy_rearranged_always_match(seed):
    rng = Random(seed)
    smooth = ["({}+{})", "({}-{})", "({}*{})", "({}/(1+({})**2))", "({})**2", "exp(-x)", "tanh(y)"]
    for _ in range(4):
        expected = expression(rng, 2, smooth)
        rearranged = rng.choice([sympy.expand, sympy.together])(sympy.sympify(expected))
        for answer in (str(rearranged), sympy.latex(rearranged)):
            assert mark_formula(answer, expected).status == "correct", (answer, expected)
