"""Each loss by itself."""

import math
from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    array,
    formula,
    num,
    number,
    template,
    tex_array,
)

from ...question_tools import nonzero, tensor, total
from .shared import (
    LOG_BASE_10,
    cross_entropy_working,
    require_steady_entropy,
    sample_losses,
    svm_working,
)


@template
def softmax_probabilities(rng: Random) -> Question:
    from lis640_solutions.losses import softmax_forward

    whole, shift = rng.choice([10, 20]), rng.choice([5, 100, 1000])
    first, second = rng.sample(range(2, whole // 2 + 1), 2)
    weights = tensor([first, second, whole - first - second])
    if weights.min() < 2:
        raise Redraw
    scores = weights.log() + shift
    p = softmax_forward(scores[None])[0]
    wrong = [
        Wrong(
            "no-exponential",
            scores / scores.sum(),
            "You divided the scores by their sum. Exponentiate them first.",
        ),
        Wrong(
            "not-normalised", weights, "Divide by the sum, so that the probabilities add up to 1."
        ),
    ]
    written = ", ".join(rf"{shift} + \ln {num(weight)}" for weight in weights)
    return Question(
        prompt=f"What is the softmax of the scores $[{written}]$?",
        answer=array(p, decimals=2, wrong=wrong),
        hint="Adding the same number to every score does not change the softmax.",
        solution=rf"""
            Subtract {shift} from every score: its factor cancels in the fraction. The exponentials
            are then ${tex_array(weights)}$, with sum {whole}, so the probabilities are
            ${tex_array(p)}$.
        """,
    )


@template
def cross_entropy_value(rng: Random) -> Question:
    scores, y = rng.sample(range(-1, 4), 3), rng.randrange(3)
    _, loss = sample_losses(scores, y)
    require_steady_entropy(scores, y, loss)
    wrong = [
        Wrong("minus-sign-missing", -loss, r"The loss is $-\ln p$, which is never negative."),
        Wrong("logarithm-base", loss / math.log(10), LOG_BASE_10),
        Wrong(
            "logarithm-missing",
            math.exp(-loss),
            r"That is the right class's probability $p$. The loss is $-\ln p$.",
        ),
    ]
    return Question(
        prompt=f"""
            A sample has the scores $s = {tex_array(scores)}$ and the label $y = {y}$, counting
            from 0. What is its softmax cross-entropy loss, with the natural logarithm?
        """,
        answer=number(loss, decimals=2, wrong=wrong),
        hint="Find the softmax probability of the right class first.",
        solution=rf"""
            Exponentiate the scores, and divide the right class's share by the sum:
            $L = {cross_entropy_working(scores, y)} \approx {num(loss, 2)}$.
        """,
    )


@template
def loss_of_equal_scores(rng: Random) -> Question:
    svm = Wrong("svm-for-cross-entropy", "C - 1", "That is the SVM loss of equal scores.")
    entropy = Wrong("cross-entropy-for-svm", "ln(C)", "That is the cross-entropy of equal scores.")
    name, right, wrong, solution = rng.choice(
        [
            (
                "softmax cross-entropy loss (natural logarithm)",
                entropy.value,
                [
                    svm,
                    Wrong(
                        "logarithm-missing",
                        "1/C",
                        r"That is the probability $p$. The loss is "
                        r"$-\ln p$.",
                    ),
                    Wrong(
                        "minus-sign-missing", "-ln(C)", r"That is $\ln p$. The loss is $-\ln p$."
                    ),
                ],
                r"Each class has probability $1/C$, so the loss is $-\ln(1/C) = \ln C$.",
            ),
            (
                "multi-class SVM loss (margin 1, summed over the wrong classes)",
                svm.value,
                [
                    entropy,
                    Wrong("right-class-counted", "C", "The right class is left out of the sum."),
                ],
                r"Each of the $C - 1$ wrong classes costs $\max(0, 0 + 1) = 1$, so the loss is "
                r"$C - 1$.",
            ),
        ]
    )
    return Question(
        prompt=f"An untrained network gives all $C$ classes the same score. What is one sample's "
        f"{name}, in terms of $C$?",
        answer=formula(right, {"C": range(2, 50)}, wrong=wrong),
        hint="Put a score of 0 for every class into the definition.",
        solution=f"{solution} Compare your first loss with this value to catch bugs early.",
    )


@template
def cross_entropy_gradient(rng: Random) -> Question:
    from lis640_solutions.losses import cross_entropy_loss

    low, high = sorted(rng.sample(range(1, 10), 2))
    p, y = tensor([low, high - low, 10 - high]) / 10, rng.randrange(3)
    gradient = cross_entropy_loss(p.log()[None], tensor([y]).long())[1][0]
    wrong = [
        Wrong(
            "minus-sign-missing",
            -gradient,
            "That is the direction that lowers the loss. The gradient points the other way.",
        ),
        Wrong(
            "only-right-class",
            gradient.clamp(max=0),
            "The wrong classes' scores matter too, through the softmax's sum.",
        ),
        Wrong("right-class-not-subtracted", p, "Subtract 1 at the right class."),
    ]
    return Question(
        prompt=f"""
            The softmax of a sample's scores is $p = {tex_array(p)}$, and its label is $y = {y}$,
            counting from 0. What is the gradient of its cross-entropy loss (natural logarithm)
            with respect to the **scores**?
        """,
        answer=array(gradient, decimals=2, wrong=wrong),
        hint=r"Differentiate $L = -s_y + \ln \sum_j e^{s_j}$.",
        solution=f"The gradient is $p$ minus the one-hot label: "
        f"${tex_array(p)} - {tex_array((p - gradient).round())} = {tex_array(gradient)}$.",
    )


@template
def svm_loss_value(rng: Random) -> Question:
    from lis640_solutions.losses import svm_loss

    scores, y, margin = rng.sample(range(-3, 8), 4), rng.randrange(4), rng.choice([1, 2])
    loss = float(svm_loss(tensor([scores]), tensor([y]).long(), margin)[0])
    terms = [score - scores[y] + margin for j, score in enumerate(scores) if j != y]
    wrong = [
        Wrong("right-class-counted", loss + margin, "The right class is left out of the sum."),
        Wrong(
            "hinge-missing",
            sum(terms),
            "A class that loses by more than the margin costs 0, never less.",
        ),
        Wrong(
            "margin-ignored", sum(max(0, term - margin) for term in terms), "The margin is missing."
        ),
    ]
    return Question(
        prompt=f"""
            A sample has the scores $s = {tex_array(scores)}$ and the label $y = {y}$, counting
            from 0. What is its multi-class SVM loss with margin {margin}, summed over the wrong
            classes?
        """,
        answer=number(loss, wrong=wrong),
        hint="A wrong class costs the amount by which it fails to trail the right one by the "
        "margin.",
        solution=rf"""
            Each wrong class $j$ costs $\max(0, s_j - s_y + {margin})$:

            ${svm_working(scores, y, margin)} = {num(loss)}$.
        """,
    )


@template
def binary_cross_entropy_formula(rng: Random) -> Question:
    wrong = [
        Wrong(
            "sigmoid-of-one-minus",
            "-(y*ln(sigmoid(z)) + (1 - y)*ln(sigmoid(1 - z)))",
            r"The probability of class 0 is $1 - \sigma(z)$, which is not $\sigma(1 - z)$.",
        ),
        Wrong(
            "minus-sign-missing",
            "y*ln(sigmoid(z)) + (1 - y)*ln(1 - sigmoid(z))",
            "That is the log-likelihood. The loss is its negative.",
        ),
        Wrong(
            "second-term-missing",
            "-y*ln(sigmoid(z))",
            "A sample with $y = 0$ must cost something too.",
        ),
    ]
    return Question(
        prompt=r"""
            A classifier outputs a logit $z$, and $\sigma(z)$ is its probability of class 1. Write
            the binary cross-entropy of one sample with the label $y$, which is 0 or 1. Use the
            natural logarithm.
        """,
        answer=formula(
            "-(y*ln(sigmoid(z)) + (1 - y)*ln(1 - sigmoid(z)))",
            {"z": (-4, 4), "y": range(2)},
            wrong=wrong,
        ),
        hint="It is minus the logarithm of the right class's probability. Use $y$ and $1 - y$ as "
        "switches.",
        solution=r"""
            Class 1 has probability $\sigma(z)$ and class 0 has $1 - \sigma(z)$, so
            $L = -(y \ln \sigma(z) + (1 - y) \ln(1 - \sigma(z)))$.
        """,
    )


@template
def binary_hinge_value(rng: Random) -> Question:
    from lis640_solutions.losses import binary_hinge_loss

    scores = tensor([nonzero(rng, 6) / 2 for _ in range(4)])
    y = tensor(rng.sample([1, 1, -1, -1], 4))
    loss, costs = binary_hinge_loss(scores, y)[0], (1 - y * scores).relu()
    wrong = [
        Wrong("loss-not-averaged", costs.sum(), "That is the sum. Divide by the four samples."),
        Wrong(
            "hinge-missing",
            (1 - y * scores).mean(),
            "A sample beyond the margin costs 0, never less.",
        ),
        Wrong(
            "margin-ignored",
            (-y * scores).relu().mean(),
            "The margin is missing: $ys$ must reach 1 before a sample is free.",
        ),
    ]
    return Question(
        prompt=f"""
            Four samples have the scores $s = {tex_array(scores)}$ and the labels
            $y = {tex_array(y)}$. What is their mean binary hinge loss, with margin 1?
        """,
        answer=number(loss, decimals=2, wrong=wrong),
        hint="The product $ys$ is positive when the prediction is right. How far is it short of 1?",
        solution=rf"""
            The products $ys$ are ${tex_array(y * scores)}$, and each sample costs
            $\max(0, 1 - ys)$. The mean is $({total(costs)}) / 4 = {num(loss)}$.
        """,
    )
