"""Learning-rate decay."""

import math
from random import Random

from lis640_grader.questions import (
    Plot,
    Question,
    Wrong,
    factor,
    num,
    number,
    series,
    template,
)


@template
def step_decay_rate(rng: Random) -> Question:
    from lis640_solutions.optimizers import step_decay

    lr, every, drops = rng.choice([0.4, 0.8, 1.6]), rng.choice([10, 20, 30]), rng.randint(2, 3)
    epoch = drops * every + rng.randint(3, every - 1)
    rate = step_decay(lr, epoch, every, 0.5)
    wrong = [
        Wrong(
            "not-floored",
            lr * 0.5 ** (epoch / every),
            "The rate falls in steps, and is constant between them.",
        ),
        Wrong("cuts-not-compounded", lr / 2, "The rate is halved again after each period."),
        Wrong(
            "decays-early", rate / 2, f"The next halving is only at epoch {(drops + 1) * every}."
        ),
    ]
    epochs = range(4 * every)
    schedule = series("rate", epochs, [step_decay(lr, at, every, 0.5) for at in epochs])
    return Question(
        prompt=f"""
            The learning rate starts at {lr} in epoch 0, and is halved every {every} epochs, first
            in epoch {every}. What is it in epoch {epoch}?
        """,
        answer=number(rate, decimals=3, wrong=wrong),
        hint="Count the halvings that have happened.",
        solution=rf"There have been $\lfloor {epoch} / {every} \rfloor = {drops}$ halvings, so "
        rf"the rate is ${lr} \cdot 0.5^{drops} = {num(rate)}$.",
        solution_figure=(Plot((schedule,), x_label="epoch", y_label="learning rate"),),
    )


@template
def cosine_decay_rate(rng: Random) -> Question:
    from lis640_solutions.optimizers import cosine_decay

    lr, third, part = (
        rng.choice([0.1, 0.2, 0.4, 0.8]),
        rng.choice([10, 20, 30, 50]),
        rng.randint(1, 2),
    )
    cosine, rate = math.cos(math.pi * part / 3), cosine_decay(lr, part * third, 3 * third)
    wrong = [
        Wrong(
            "linear-decay",
            lr * (1 - part / 3),
            "That is a straight line. The cosine falls slowly at both ends.",
        ),
        Wrong("cosine-not-rescaled", 2 * rate, r"$1 + \cos$ runs from 2 to 0, so halve it."),
    ]
    return Question(
        prompt=f"""
            Cosine decay takes the learning rate from {lr} at epoch 0 down to 0 at epoch
            {3 * third}, along half a period of a cosine. What is the rate at epoch {part * third}?
        """,
        answer=number(rate, decimals=3, wrong=wrong),
        hint=r"Shift and scale $\cos(\pi t / T)$ so that it runs from 1 to 0.",
        solution=rf"$\cos(\pi \cdot {part * third} / {3 * third}) = {num(cosine)}$, so the rate "
        rf"is ${lr} \cdot (1 + {factor(cosine)}) / 2 = {num(rate)}$.",
    )
