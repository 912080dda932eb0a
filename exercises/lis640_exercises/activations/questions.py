"""Questions on activation functions."""

import math
from random import Random

from lis640_grader.questions import (
    Plot,
    Question,
    Wrong,
    choice,
    curve,
    exam_template,
    factor,
    formula,
    num,
    number,
    template,
)


def _sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


@exam_template
def sigmoid_derivative(rng: Random) -> Question:
    k = rng.randint(2, 9)
    s = f"sigmoid({k}x)"
    return Question(
        prompt=rf"Let $f(x) = \sigma({k}x)$, where $\sigma$ is the sigmoid. What is $f'(x)$?",
        answer=formula(
            f"{k} {s} (1 - {s})",
            ["x"],
            wrong=[Wrong("no-chain-rule", f"{s} (1 - {s})", "The inner derivative is missing.")],
        ),
        hint="Use the chain rule.",
        solution=rf"$f'(x) = {k}\sigma({k}x)(1 - \sigma({k}x))$.",
        solution_figure=(Plot((curve("f", lambda x: _sigmoid(k * x), -2, 2),), x_label="x"),),
    )


@template
def sigmoid_backward_value(rng: Random) -> Question:
    s, upstream = rng.choice([0.1, 0.2, 0.3, 0.6, 0.8]), rng.choice([-3, -2, 2, 4])
    gradient = upstream * s * (1 - s)
    return Question(
        prompt=rf"""
            A sigmoid unit gave the output ${s}$, and the upstream gradient is ${upstream}$.

            What gradient does it pass back?
        """,
        answer=number(
            gradient,
            decimals=2,
            wrong=[Wrong("value-for-slope", upstream * s, r"You used $\sigma$, not $\sigma'$.")],
        ),
        hint=r"$\sigma' = \sigma(1 - \sigma)$.",
        solution=rf"${factor(upstream)} \cdot {s} \cdot {num(1 - s)} = {num(gradient)}$.",
    )


@exam_template
def dead_relu_cure(rng: Random) -> Question:
    return Question(
        prompt="Many ReLUs of a network have died. Which activation avoids that?",
        answer=choice(
            "Leaky ReLU",
            wrong=[
                Wrong("saturating-cure", "Sigmoid", "Sigmoid saturates on both sides."),
                Wrong("no-activation", "None at all", "The network would be linear."),
            ],
        ),
        hint="Think of the slope below zero.",
        solution=r"Leaky ReLU has slope $\alpha > 0$ below zero, so a gradient always flows.",
    )
