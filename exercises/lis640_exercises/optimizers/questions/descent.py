"""Full batch, minibatches and plain SGD."""

import math
from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    choices,
    exam_template,
    num,
    number,
    table,
    template,
    tex_array,
)

from ...question_tools import integers, nonzero, product, tensor
from .shared import ASCENT


@exam_template
def updates_per_run(rng: Random) -> Question:
    batch, epochs = rng.choice([32, 50, 64, 100, 128, 200]), rng.randint(3, 12)
    n = 500 * rng.randint(2, 20) + rng.choice([0, 50])
    per_epoch = math.ceil(n / batch)
    full = number(
        epochs,
        wrong=[
            Wrong(
                "update-per-sample",
                n * epochs,
                "Full batch averages all the samples into one update.",
            )
        ],
    )
    mini = number(
        per_epoch * epochs,
        wrong=[
            Wrong(
                "last-batch-dropped",
                n // batch * epochs,
                "The smaller last minibatch makes an update too.",
            ),
            Wrong("one-epoch-only", per_epoch, "That is one epoch."),
        ],
    )
    return Question(
        prompt=f"""
            You train on {n:,} samples for {epochs} epochs. How many times are the weights updated
            by each method? The last minibatch of an epoch is used even if it is smaller.
        """,
        answer=table(
            ["Method", "Updates"], [("Full batch", full), (f"Minibatches of {batch}", mini)]
        ),
        hint="An epoch is one pass over the data, and each batch gives one update.",
        solution=rf"""
            Full batch makes one update per epoch, so {epochs} in all.

            With minibatches, ${n} / {batch} \approx {num(n / batch, 2)}$ rounds up to {per_epoch}
            updates per epoch, so ${product(per_epoch, epochs)} = {per_epoch * epochs}$ in all, for
            about the same computation.
        """,
    )


@exam_template
def full_batch_or_minibatch(rng: Random) -> Question:
    batch, ratio = rng.choice([32, 50, 64, 100, 128]), rng.choice([100, 200, 400, 500, 1000])
    true = [
        f"One update takes about 1/{ratio} of the computation",
        f"An epoch has {ratio} times as many updates",
        "Each gradient is a noisy estimate of the full one",
        "One update needs less memory for activations",
    ]
    wrong = [
        Wrong(
            "minibatch-cheapens-epoch",
            f"An epoch takes about 1/{ratio} of the computation",
            "An epoch still visits every sample. Only each update is cheaper.",
        ),
        Wrong(
            "minibatch-always-descends",
            "Every update is sure to lower the whole set's loss",
            "A minibatch's gradient is noisy, so a step may raise the whole set's loss.",
        ),
        Wrong(
            "minibatch-discards-data",
            f"Only {batch} of the samples are ever trained on",
            "Each update takes a new minibatch, and an epoch uses them all.",
        ),
        Wrong(
            "minibatch-is-exact",
            "Each gradient equals the full-batch gradient",
            "They are equal only on average.",
        ),
    ]
    return Question(
        prompt=f"""
            On {batch * ratio:,} samples, you switch from full-batch gradient descent to random
            minibatches of {batch}. Which statements are now true?
        """,
        answer=choices(
            rng.sample(true, rng.randint(2, 3)), wrong=rng.sample(wrong, rng.randint(2, 3))
        ),
        hint="Keep one update and one epoch apart.",
        solution=f"""
            An update now uses 1/{ratio} of the data, so it takes that share of the work and less
            memory, and its gradient is right only on average. An epoch still visits every sample:
            it takes the same computation, but makes {ratio} updates in place of one.
        """,
    )


@template
def sgd_by_hand(rng: Random) -> Question:
    from lis640_solutions.optimizers import sgd_step

    w, grad, lr = (
        integers(rng, -4, 4, 3),
        tensor([nonzero(rng, 8) for _ in range(3)]),
        rng.choice([0.1, 0.2, 0.5]),
    )
    new = sgd_step(w, grad, lr)
    wrong = [
        Wrong("gradient-ascent", w + lr * grad, ASCENT),
        Wrong("learning-rate-ignored", w - grad, "Scale the gradient by the learning rate."),
    ]
    return Question(
        prompt=f"The weights are $w = {tex_array(w)}$ and their gradient is "
        f"$g = {tex_array(grad)}$. What are they after one step of SGD with the learning rate "
        f"{lr}?",
        answer=array(new, decimals=2, wrong=wrong),
        hint="The gradient points uphill.",
        solution=f"$w - {lr} g = {tex_array(w)} - {tex_array(lr * grad)} = {tex_array(new)}$.",
    )


@template
def problems_of_sgd(rng: Random) -> Question:
    true = [
        "It zigzags along steep directions",
        "It crawls along flat directions",
        "It slows down near saddle points",
        "Its minibatch gradients are noisy",
    ]
    wrong = [
        Wrong(
            "sgd-keeps-state",
            "It must store past gradients",
            "Plain SGD keeps no state. Momentum and Adam do.",
        ),
        Wrong(
            "sgd-decays-by-itself",
            "Its learning rate decays by itself",
            "That describes AdaGrad. SGD keeps the rate that you set.",
        ),
        Wrong(
            "sgd-needs-curvature",
            "It needs the loss's second derivatives",
            "It uses the gradient alone.",
        ),
    ]
    return Question(
        prompt="Which are problems of plain minibatch SGD?",
        answer=choices(
            rng.sample(true, rng.randint(2, 3)), wrong=rng.sample(wrong, rng.randint(2, 3))
        ),
        hint="Picture a long, narrow valley, and one learning rate for all directions.",
        solution="""
            Its step is the current, noisy gradient times one fixed rate. So it overshoots where
            the loss is steep, crawls where it is flat, and stalls where the gradient vanishes. It
            keeps no state and uses no second derivatives.
        """,
    )
