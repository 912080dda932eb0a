"""AdaGrad and RMSProp. Each question takes eps as 0, so it does not matter where eps goes."""

import math
from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    exam_template,
    num,
    number,
    template,
    tex_array,
)

from ...question_tools import dot, product, require_steady, tensor
from .shared import ASCENT

NO_ROOT = "Divide by the square root of the squared gradients, not by the squares themselves."


@exam_template
def adagrad_steep_and_flat(rng: Random) -> Question:
    from lis640_solutions.optimizers import adagrad_step

    # Pairs of gradients whose squares add up to a square.
    steep, flat = (
        rng.sample(pair, 2) for pair in rng.sample([(3, 4), (7, 24), (5, 12), (8, 15)], 2)
    )
    first, second = tensor([steep, flat]).T * tensor([rng.choice([2, 10]), 0.1])
    lr = rng.choice([0.5, 1, 2])
    w1, squared = adagrad_step(first * 0, first, first * 0, lr, eps=0)
    w2, squared = adagrad_step(w1, second, squared, lr, eps=0)
    for before, after in zip(w1.tolist(), w2.tolist(), strict=True):
        require_steady(after, [before - round(before - after, 3)], decimals=2)
    wrong = [
        Wrong(
            "plain-sgd",
            -lr * (first + second),
            "That is plain SGD. AdaGrad scales each weight's step by its own history.",
        ),
        Wrong("square-root-missing", -lr * (1 / first + second / squared), NO_ROOT),
        Wrong(
            "squares-not-accumulated",
            2 * w1,
            "The second step divides by the root of the sum of both squared gradients.",
        ),
        Wrong("gradient-ascent", -w2, ASCENT),
    ]
    return Question(
        prompt=rf"""
            Two weights start at $w = [0, 0]$. The loss is steep along the first and flat along the
            second: the gradients of two steps are $g_1 = {tex_array(first)}$ and
            $g_2 = {tex_array(second)}$.

            What is $w$ after these two steps of AdaGrad, with the learning rate {lr} and
            $\epsilon = 0$?
        """,
        answer=array(w2, decimals=2, wrong=wrong),
        hint="Each weight keeps a sum of its squared gradients, the current one included, and "
        "divides by its root.",
        solution=rf"""
            - Step 1: the sums of squares are ${tex_array(first**2)}$, with roots
            ${tex_array(first)}$. Each weight moves by the learning rate, to ${tex_array(w1)}$.
            - Step 2: the sums are ${tex_array(squared)}$, with roots
            ${tex_array(squared.sqrt())}$. The step is
            ${lr} \cdot g_2 / \text{{root}} \approx {tex_array(w1 - w2, 3)}$, so
            $w \approx {tex_array(w2, 2)}$.

            However much the gradients differ, the two weights move distances of a similar size.
        """,
    )


@exam_template
def adagrad_step_sizes(rng: Random) -> Question:
    from lis640_solutions.optimizers import adagrad_step

    ratio, flat, t = (
        rng.choice([4, 9, 16, 25]),
        rng.choice([0.1, 0.2, 0.5]),
        rng.choice([4, 16, 25, 100]),
    )
    grad, lr = tensor([ratio * flat, flat]), rng.choice([0.2, 0.4, 1, 2])
    moved = -adagrad_step(grad * 0, grad, (t - 1) * grad**2, lr, eps=0)[0]
    wrong = [
        Wrong(
            "plain-sgd",
            lr * grad,
            "That is plain SGD. AdaGrad scales each weight's step by its own history.",
        ),
        Wrong("square-root-missing", lr / (t * grad), NO_ROOT),
        Wrong(
            "squares-not-accumulated",
            [lr, lr],
            "That is the first step. The sum of squares keeps growing.",
        ),
    ]
    return Question(
        prompt=rf"""
            Two weights get the same gradient $g = {tex_array(grad)}$ at every step: one direction
            is steep and the other flat. AdaGrad has the learning rate {lr} and $\epsilon = 0$.

            By how much does each weight decrease in step {t} alone? The first step is step 1.
        """,
        answer=array(moved, decimals=3, wrong=wrong),
        hint="Write the sum of squared gradients after $t$ steps in terms of $g$.",
        solution=rf"""
            The sum of squares is ${t} g^2$, with root ${math.isqrt(t)} g$. So $g$ cancels, and
            both weights decrease by ${lr} / {math.isqrt(t)} = {num(moved[0])}$.

            AdaGrad damps the steep direction and speeds up the flat one. Its steps also keep
            shrinking, which RMSProp cures.
        """,
    )


@template
def rmsprop_by_hand(rng: Random) -> Question:
    from lis640_solutions.optimizers import rmsprop_step

    # With these, the new average is a square.
    decay, old, size = rng.choice(
        [(0.8, 1, 4), (0.75, 12, 8), (0.8, 11, 1), (0.8, 4, 8), (0.9, 6, 6), (0.75, 5, 7)]
    )
    start, grad, lr = rng.randint(1, 9), rng.choice([-1, 1]) * size, rng.choice([0.3, 0.5, 0.6, 1])
    w, average = rmsprop_step(tensor(start), tensor(grad), tensor(old), lr, decay, eps=0)
    wrong = [
        Wrong(
            "average-reversed",
            start - lr * grad / math.sqrt((1 - decay) * old + decay * grad**2),
            "The weights are swapped: the decay rate belongs to the old average.",
        ),
        Wrong(
            "squares-never-fade",
            start - lr * grad / math.sqrt(old + grad**2),
            "That is AdaGrad's sum. RMSProp keeps a moving average.",
        ),
        Wrong("square-root-missing", start - lr * grad / average, NO_ROOT),
    ]
    return Question(
        prompt=rf"""
            RMSProp has the decay rate {decay}, the learning rate {lr} and $\epsilon = 0$. A weight
            is $w = {start}$, and its average of squared gradients so far is $s = {old}$. What is
            $w$ after a step with the gradient $g = {grad}$?
        """,
        answer=number(w, decimals=2, wrong=wrong),
        hint="Update the moving average of $g^2$ first, then divide the step by its root.",
        solution=rf"""
            The average becomes ${dot([decay, 1 - decay], [old, grad**2])} = {num(average)}$. So
            $w = {start} - {product(lr, grad)} / \sqrt{{{num(average)}}} = {num(w)}$.
        """,
    )
