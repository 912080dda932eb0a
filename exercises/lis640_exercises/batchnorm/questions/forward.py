"""The forward pass, in training and in test mode."""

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

from ...question_tools import dot, nonzero, squares, tensor, total
from .shared import VARIANCE_FOR_STD, feature_batch, normalised


@template
def batch_mean_and_variance(rng: Random) -> Question:
    x = tensor([rng.randint(0, 12) for _ in range(4)])
    mean, var = x.mean(), x.var(correction=0)
    if mean % 1:
        raise Redraw
    wrong = [
        Wrong(
            "variance-as-standard-deviation",
            [mean, var.sqrt()],
            r"That is the standard deviation $\sigma$. The variance is $\sigma^2$.",
        ),
        Wrong(
            "unbiased-variance",
            [mean, x.var()],
            "Batchnorm normalises with the variance divided by $N$, not $N - 1$.",
        ),
        Wrong(
            "variance-not-averaged",
            [mean, 4 * var],
            "That is the sum of the squared deviations. Divide by $N$.",
        ),
    ]
    return Question(
        prompt=rf"""
            One feature has the values $x = {tex_array(x)}$ over a batch of $N = 4$. Give the $\mu$
            and $\sigma^2$ with which batchnorm normalises it, in that order. Divide by $N$ for
            both.
        """,
        answer=array([mean, var], decimals=2, wrong=wrong),
        hint=r"$\sigma^2$ is the mean squared distance from $\mu$.",
        solution=rf"$\mu = ({total(x)}) / 4 = {num(mean)}$, and the variance is "
        rf"$\sigma^2 = ({squares(x - mean)}) / 4 = {num(var)}$.",
    )


@template
def batchnorm_formula(rng: Random) -> Question:
    domains = {
        "x": None,
        "m": None,
        "v": (0.2, 5.0),
        "gamma": None,
        "beta": None,
        "epsilon": (0.05, 1.0),
    }
    wrong = [
        Wrong(
            "variance-as-standard-deviation",
            "gamma*(x - m)/(v + epsilon) + beta",
            "Divide by the standard deviation: the square root is missing.",
        ),
        Wrong(
            "eps-misplaced",
            "gamma*(x - m)/(sqrt(v) + epsilon) + beta",
            r"In batchnorm, $\epsilon$ goes inside the root.",
        ),
        Wrong(
            "scale-and-shift",
            "gamma*((x - m)/sqrt(v + epsilon) + beta)",
            "Scale first, then shift.",
        ),
        Wrong(
            "eps-dropped",
            "gamma*(x - m)/sqrt(v) + beta",
            r"Without $\epsilon$, a constant feature divides by zero.",
        ),
    ]
    return Question(
        prompt=r"""
            A feature has the batch mean $m$ and the batch variance $v$. Write batchnorm's output
            for the value $x$, with the scale $\gamma$, the shift $\beta$, and a small $\epsilon$
            that is added to the variance.
        """,
        answer=formula("gamma*(x - m)/sqrt(v + epsilon) + beta", domains, wrong=wrong),
        hint="First give the feature mean 0 and variance 1. Then scale it and shift it.",
        solution=r"Normalise, $\hat{x} = (x - m) / \sqrt{v + \epsilon}$. Then scale and shift, "
        r"$y = \gamma \hat{x} + \beta$.",
    )


@template
def batchnorm_by_hand(rng: Random) -> Question:
    (x, mean, std), gamma, beta = feature_batch(rng), rng.choice([2, 3, 5, 10]), nonzero(rng, 4)
    x_hat, out = normalised(x, 1, 0), normalised(x, gamma, beta)
    wrong = [
        Wrong("variance-as-standard-deviation", gamma * x_hat / std + beta, VARIANCE_FOR_STD),
        Wrong(
            "scale-and-shift",
            x_hat,
            r"That is $\hat{x}$. Now scale by $\gamma$ and shift by $\beta$.",
        ),
        Wrong("scale-and-shift", gamma * (x_hat + beta), "Scale first, then shift."),
        Wrong(
            "unbiased-variance",
            gamma * (x - mean) / x.std() + beta,
            "Divide the variance by $N$, not $N - 1$.",
        ),
    ]
    return Question(
        prompt=rf"""
            One feature has the values $x = {tex_array(x)}$ over a batch. What does batchnorm make
            of them in training mode, with $\gamma = {gamma}$ and $\beta = {beta}$? Divide the
            variance by $N$, and take $\epsilon = 0$.
        """,
        answer=array(out, decimals=1, wrong=wrong),
        hint="Find the batch's mean and standard deviation, normalise, then scale and shift.",
        solution=rf"""
            $\mu = {mean}$ and $\sigma^2 = ({squares(x - mean)}) / 4 = {std**2}$, so
            $\sigma = {std}$.

            Then $\hat{{x}} = (x - \mu) / \sigma = {tex_array(x_hat)}$, and
            $\gamma \hat{{x}} + \beta = {tex_array(out)}$.
        """,
    )


@template
def running_mean_update(rng: Random) -> Question:
    from lis640_solutions.batchnorm import batchnorm_forward

    running, mean = rng.sample(range(1, 21), 2)
    momentum, one = rng.choice([0.01, 0.1]), tensor([1])
    batch = tensor([[mean - 1], [mean + 1]])
    new = batchnorm_forward(batch, one, one, running * one, one, True, momentum)[1][0]
    wrong = [
        Wrong(
            "momentum-reversed",
            (1 - momentum) * mean + momentum * running,
            "The weights are swapped. A running mean is mostly its old value, so that one batch "
            "moves it only a little.",
        ),
        Wrong(
            "running-mean-not-decayed",
            running + momentum * mean,
            "The old value must shrink too, so that the two weights add up to 1.",
        ),
    ]
    return Question(
        prompt=f"""
            A batchnorm layer keeps a slowly changing running mean, with the two weights
            {num(1 - momentum)} and {momentum}. The running mean is {running}, and a training batch
            with mean {mean} arrives. What is the new running mean?
        """,
        answer=number(new, decimals=2, wrong=wrong),
        hint="It should sum up many batches. Which of the two values gets the large weight?",
        solution=f"The old value gets the large weight: "
        f"${dot([1 - momentum, momentum], [running, mean])} = {num(new)}$.",
    )


@template
def batchnorm_in_test_mode(rng: Random) -> Question:
    x, gamma, beta = tensor(rng.sample(range(1, 13), 2)), rng.randint(2, 4), nonzero(rng, 3)
    mean, std = rng.randint(1, 6), rng.choice([2, 4, 5])
    out = normalised(x, gamma, beta, running=(mean, std**2))
    wrong = [
        Wrong(
            "test-mode-wrong-statistics",
            normalised(x, gamma, beta),
            "You used the batch's own statistics. Test mode uses the running ones.",
        ),
        Wrong(
            "variance-as-standard-deviation", gamma * (x - mean) / std**2 + beta, VARIANCE_FOR_STD
        ),
        Wrong("switched-off-in-test-mode", x, "Unlike dropout, batchnorm still acts in test mode."),
    ]
    return Question(
        prompt=rf"""
            A batchnorm layer has $\gamma = {gamma}$, $\beta = {beta}$, the running mean {mean} and
            the running variance {std**2}. In **test** mode it gets a batch of two samples,
            $x = {tex_array(x)}$. What does it output? Take $\epsilon = 0$.
        """,
        answer=array(out, decimals=2, wrong=wrong),
        hint="At test time, one sample's output must not depend on the rest of the batch.",
        solution=rf"""
            Test mode uses the running statistics:
            $\hat{{x}} = (x - {mean}) / \sqrt{{{std**2}}} = {tex_array((x - mean) / std)}$. Then
            $\gamma \hat{{x}} + \beta = {tex_array(out)}$.
        """,
    )
