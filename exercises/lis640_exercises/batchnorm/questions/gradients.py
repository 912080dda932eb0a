"""The backward pass."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    num,
    number,
    template,
    tex_array,
)

from ...question_tools import dot, nonzero, tensor, total
from .shared import feature_batch, normalised


@template
def scale_and_shift_gradients(rng: Random) -> Question:
    from lis640_solutions.batchnorm import batchnorm_backward

    (x, mean, std), upstream = feature_batch(rng), tensor([nonzero(rng, 3) for _ in range(4)])
    _, (dgamma,), (dbeta,) = batchnorm_backward(upstream[:, None], x[:, None], tensor([1]), eps=0)
    x_hat = normalised(x, 1, 0)
    wrong = [
        Wrong(
            "dgamma-from-raw-input",
            [upstream @ x, dbeta],
            r"$\gamma$ multiplies $\hat{x}$, not $x$.",
        ),
        Wrong(
            "gradient-averaged",
            [dgamma / 4, dbeta / 4],
            "The samples' gradients add up. Nothing is averaged.",
        ),
    ]
    return Question(
        prompt=rf"""
            In training, batchnorm gets $x = {tex_array(x)}$ for one feature, with mean {mean} and
            variance {std**2}. The upstream gradient is
            $\partial L / \partial y = {tex_array(upstream)}$.

            Give $\partial L / \partial \gamma$ and $\partial L / \partial \beta$, in that order.
            Take $\epsilon = 0$.
        """,
        answer=array([dgamma, dbeta], decimals=1, wrong=wrong),
        hint=r"Every sample has $y = \gamma \hat{x} + \beta$, with the same $\gamma$ and $\beta$.",
        solution=rf"""
            $\hat{{x}} = (x - {mean}) / {std} = {tex_array(x_hat)}$.

            - For $\gamma$: ${dot(upstream, x_hat)} = {num(dgamma)}$
            - For $\beta$: ${total(upstream)} = {num(dbeta)}$
        """,
    )


@template
def batchnorm_input_gradient(rng: Random) -> Question:
    from lis640_solutions.batchnorm import batchnorm_backward

    x, _, std = feature_batch(rng)
    gamma, g = rng.choice([2, 3, 4]), nonzero(rng, 5)
    dx = batchnorm_backward(x.new_full((4, 1), g), x[:, None], tensor([gamma]), eps=0)[0]
    wrong = [
        Wrong(
            "statistics-treated-as-constants",
            g * gamma / std,
            "That treats the mean and variance as constants. In training they depend on $x$ too.",
        ),
        Wrong(
            "no-normalisation-gradient",
            g * gamma,
            r"That is the gradient for $\hat{x}$. It must still go back through the normalisation.",
        ),
    ]
    return Question(
        prompt=rf"""
            In training, batchnorm gets $x = {tex_array(x)}$ for one feature, with
            $\gamma = {gamma}$ and $\epsilon = 0$. The upstream gradient is ${g}$ for **every**
            sample. What is $\partial L / \partial x_1$?
        """,
        answer=number(round(float(dx[0]), 9), decimals=2, wrong=wrong),
        hint="With equal upstream gradients, only the sum of the outputs matters. What is that "
        "sum?",
        solution=rf"""
            The loss changes by ${g}$ times the change in the outputs' sum. The $\hat{{x}}$ always
            add up to 0, so that sum is $4\beta$ whatever $x$ is, and the gradient is 0. The path
            through the batch mean cancels the direct one.
        """,
    )
