"""Momentum, in the summing and the moving-average form."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    factor,
    formula,
    num,
    number,
    template,
)

from ...question_tools import dot, nonzero, product, tensor
from .shared import ASCENT


@template
def momentum_by_hand(rng: Random) -> Question:
    from lis640_solutions.optimizers import momentum_step

    start, (g1, g2) = rng.randint(1, 9), (nonzero(rng, 6), nonzero(rng, 6))
    rho, lr = rng.choice([0.5, 0.8, 0.9]), rng.choice([0.1, 0.5])
    w1, v1 = momentum_step(tensor(start), tensor(g1), tensor(0), lr, rho)
    w2, v2 = momentum_step(w1, tensor(g2), v1, lr, rho)
    wrong = [
        Wrong(
            "momentum-ignored",
            start - lr * (g1 + g2),
            "That is plain SGD. The velocity keeps part of the first gradient.",
        ),
        Wrong(
            "moving-average-form",
            start + (1 - rho) * (w2 - start),
            r"You weighted the gradient by $1 - \rho$. The summing form adds it whole.",
        ),
        Wrong("gradient-ascent", 2 * start - w2, ASCENT),
    ]
    return Question(
        prompt=rf"""
            SGD with momentum, in the summing form, sets $v$ to $\rho v + g$ and then steps with
            $v$. It starts from $w = {start}$ and $v = 0$, with $\rho = {rho}$ and the learning
            rate {lr}.

            What is $w$ after two steps, with the gradients $g_1 = {g1}$ and $g_2 = {g2}$?
        """,
        answer=number(w2, decimals=2, wrong=wrong),
        hint="In each step, update the velocity first, and subtract the learning rate times the "
        "new one.",
        solution=f"""
            - Step 1: $v = {g1}$ and $w = {start} - {product(lr, v1)} = {num(w1)}$
            - Step 2: $v = {product(rho, v1)} + {factor(g2)} = {num(v2)}$ and
            $w = {num(w1)} - {product(lr, v2)} = {num(w2)}$
        """,
    )


@template
def momentum_average_by_hand(rng: Random) -> Question:
    from lis640_solutions.optimizers import momentum_average_step

    old, grad, beta = nonzero(rng, 6), nonzero(rng, 9), rng.choice([0.75, 0.8, 0.9])
    _, v = momentum_average_step(tensor(0), tensor(grad), tensor(old), 1, beta)
    wrong = [
        Wrong(
            "average-reversed",
            (1 - beta) * old + beta * grad,
            r"The weights are swapped: $\beta$ belongs to the old velocity.",
        ),
        Wrong(
            "summing-form",
            beta * old + grad,
            r"That is the summing form. A moving average weights the gradient by $1 - \beta$.",
        ),
    ]
    return Question(
        prompt=rf"""
            Momentum in the **moving-average** form has the momentum coefficient $\beta = {beta}$.
            The velocity is $v = {old}$, and the new gradient is $g = {grad}$. What is the new
            velocity?
        """,
        answer=number(v, decimals=2, wrong=wrong),
        hint=r"The two weights add up to 1, and a larger $\beta$ means a longer memory.",
        solution=rf"$\beta v + (1 - \beta) g = {dot([beta, 1 - beta], [old, grad])} = {num(v)}$.",
    )


@template
def terminal_velocity(rng: Random) -> Question:
    wrong = [
        Wrong("moving-average-form", "g", "That is the limit in the moving-average form."),
        Wrong(
            "two-steps-only",
            "g*(1 + rho)",
            "That is the velocity after two steps. It keeps growing.",
        ),
    ]
    return Question(
        prompt=r"""
            Momentum in the summing form sets $v$ to $\rho v + g$, where $0 < \rho < 1$. If the
            gradient $g$ never changes, which value does $v$ approach?
        """,
        answer=formula("g/(1 - rho)", {"g": None, "rho": (0.1, 0.95)}, wrong=wrong),
        hint="At the limit, an update leaves $v$ as it is.",
        solution=r"""
            Solve $v = \rho v + g$ to get $v = g / (1 - \rho)$. With $\rho = 0.9$, steps grow to
            ten times those of plain SGD. The moving-average form approaches just $g$.
        """,
    )
