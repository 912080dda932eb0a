"""Your own exercises and questions. They form a topic that is named after this file."""

import math

import torch

from lis640_grader import Case, exercise
from lis640_grader.questions import Question, Wrong, number, template


# The model answer. Students get its signature and docstring, and never its body.
def swish(x, beta):
    """Return x * sigmoid(beta * x) for each element of x, where |beta * x| <= 30."""
    return x / (1 + torch.exp(-beta * x))


# The test cases. This docstring is the lesson in the notebook.
@exercise(swish, banned=["silu"])
def swish_cases(draw):
    r"""Swish, $x \cdot \sigma(\beta x)$, is a smooth ReLU. A larger $\beta$ sharpens its corner."""
    yield Case("a vector", draw.signed(3), draw.number(1.5, 3))
    yield Case("a matrix", draw.signed(2, 3), draw.number(0.2, 0.8))
    yield Case("large inputs", draw.signed(4, low=4, high=8), draw.number(0.2, 0.8))


# A known mistake: its id, the hint that students get, and wrong code that shows it.
@swish_cases.mistake("beta-ignored", "The result does not change with beta. Where does it belong?")
def _(x, beta):
    return x / (1 + torch.exp(-x))


# A question for quizzes, homework and exams. Each draw has other numbers.
@template
def swish_value(rng):
    x, beta = rng.randint(-20, 20) / 10, rng.choice([0.5, 2, 3])
    gate = 1 / (1 + math.exp(-beta * x))
    return Question(
        prompt=rf"Swish is $x \cdot \sigma({beta} x)$. What is its value at $x = {x}$?",
        answer=number(
            x * gate,
            decimals=3,
            wrong=[Wrong("gate-only", gate, "That is the sigmoid alone. Multiply it by $x$.")],
        ),
        hint=r"$\sigma(z) = 1 / (1 + e^{-z})$",
        solution=rf"${x} \cdot \sigma({beta * x:g}) \approx {x * gate:.3f}$",
    )
