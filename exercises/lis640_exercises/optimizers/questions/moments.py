"""Adam, and how it relates to the other optimizers."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    choice,
    formula,
    num,
    template,
)

from ...question_tools import bullets, choice_among, product, tensor
from .shared import ASCENT

WRONG_CORRECTION = r"The correction has a power, $1 - \beta^t$, not the product $1 - \beta t$."


@template
def adam_first_step(rng: Random) -> Question:
    from lis640_solutions.optimizers import adam_step, adam_uncorrected_step

    start, grad, lr = (
        rng.randint(1, 9),
        rng.choice([-1, 1]) * rng.randint(2, 9),
        rng.choice([0.1, 0.2, 0.5]),
    )
    beta1, beta2 = rng.choice([(0.9, 0.9975), (0.8, 0.99), (0.5, 0.99), (0.9, 0.9996)])
    w, g, zero = tensor([start, grad, 0])
    plain, m, v = adam_uncorrected_step(w, g, zero, zero, lr, beta1, beta2, eps=0)
    corrected = adam_step(w, g, zero, zero, 1, lr, beta1, beta2, eps=0)[0]
    wrong = [
        Wrong(
            "no-bias-correction",
            [plain, plain],
            r"With correction, divide $m$ by $1 - \beta_1^t$ and $v$ by $1 - \beta_2^t$.",
        ),
        Wrong(
            "first-moment-only",
            [plain, w - lr * g / v.sqrt()],
            "Correct the second moment as well as the first.",
        ),
        Wrong("gradient-ascent", [2 * w - plain, 2 * w - corrected], ASCENT),
    ]
    return Question(
        prompt=rf"""
            Adam starts from $w = {start}$ with both moments at 0. It has $\beta_1 = {beta1}$,
            $\beta_2 = {beta2}$, the learning rate {lr} and $\epsilon = 0$. The first gradient is
            $g = {grad}$.

            Give $w$ after this step **without** bias correction, and then **with** it.
        """,
        answer=array([plain, corrected], decimals=2, wrong=wrong),
        hint=r"Both moments are moving averages, of $g$ and of $g^2$. The step is the learning "
        r"rate times $m / \sqrt{v}$.",
        solution=rf"""
            $m = {product(1 - beta1, grad)} = {num(m)}$ and
            $v = {product(1 - beta2, grad**2)} = {num(v)}$.

            - Without correction: $w = {start} - {product(lr, m)} / {num(v.sqrt())} = {num(plain)}$.
            - With it, $\hat{{m}} = m / {num(1 - beta1)} = {grad}$ and
            $\hat{{v}} = v / {num(1 - beta2)} = {grad**2}$, so
            $w = {start} - {product(lr, grad)} / {abs(grad)} = {num(corrected)}$.
        """,
    )


@template
def adam_correction_formula(rng: Random) -> Question:
    wrong = [
        Wrong("correction-times-t", "v/(1 - beta*t)", WRONG_CORRECTION),
        Wrong(
            "correction-without-t",
            "v/(1 - beta)",
            "That holds only at the first step. The correction fades as $t$ grows.",
        ),
        Wrong(
            "correction-formula",
            "v*(1 - beta^t)",
            "The average starts too small, so divide by that factor.",
        ),
    ]
    return Question(
        prompt=r"""
            Adam's second moment $v$ is a moving average with the decay rate $\beta$, and starts
            at 0. Write its bias-corrected value after step $t$, where the first step has $t = 1$.
        """,
        answer=formula(
            "v/(1 - beta^t)", {"v": (0.1, 5.0), "beta": (0.5, 0.99), "t": range(1, 12)}, wrong=wrong
        ),
        hint="If every squared gradient were 1, what would $v$ be after $t$ steps?",
        solution=r"After $t$ steps, the weights of the average add up to only $1 - \beta^t$. So "
        r"$\hat{v} = v / (1 - \beta^t)$.",
    )


@template
def adam_defaults(rng: Random) -> Question:
    def betas(first: float, second: float) -> str:
        return rf"$\beta_1 = {first}$, $\beta_2 = {second}$"

    wrong = [
        Wrong("wrong-default", betas(0.9, 0.99), r"The suggested $\beta_2$ has three nines."),
        Wrong(
            "betas-mixed-up",
            betas(0.999, 0.9),
            "It is the second moment that has the longer memory.",
        ),
        Wrong(
            "betas-complemented",
            betas(0.1, 0.001),
            r"Those are $1 - \beta$, the weights of the new gradient.",
        ),
    ]
    return Question(
        prompt="Which decay rates does the Adam paper suggest, and PyTorch use by default?",
        answer=choice(betas(0.9, 0.999), wrong=wrong),
        hint="One moment remembers about ten steps, and the other about a thousand.",
        solution=rf"{betas(0.9, 0.999)}. A moving average remembers about $1 / (1 - \beta)$ "
        rf"steps: 10 for the gradient, and 1000 for its square.",
    )


@template
def name_the_optimizer(rng: Random) -> Question:
    keeps = {
        "Momentum": "a decaying sum of the gradients, and nothing else",
        "AdaGrad": "a sum of all the squared gradients, which never shrinks",
        "RMSProp": "a moving average of the squared gradients, and nothing else",
        "Adam": "moving averages of both the gradients and their squares",
    }
    options = [
        Wrong(f"takes-for-{name.lower()}", name, f"{name} keeps {state}.")
        for name, state in keeps.items()
    ]
    right = rng.choice(options)
    return Question(
        prompt=f"For each weight, an optimizer keeps {keeps[right.value]}. Which is it?",
        answer=choice_among(options, right),
        hint="Gradients give a direction to keep. Squared gradients give each weight a step size.",
        solution=bullets(option.explanation for option in options),
    )
