"""Bias and variance: telling underfitting from overfitting, and curing each."""

import math
from random import Random

from lis640_grader.questions import (
    Plot,
    Question,
    Wrong,
    choices,
    series,
    template,
)

from ...question_tools import choice_among

UNDERFITTING = Wrong(
    "sees-underfitting",
    "Underfitting (high bias)",
    "An underfitting model does badly even on its training set.",
)


OVERFITTING = Wrong(
    "sees-overfitting",
    "Overfitting (high variance)",
    "An overfitting model does well in training and far worse in validation.",
)


GOOD_FIT = Wrong(
    "sees-good-fit",
    "A good fit (low bias and variance)",
    "A good fit does well on both sets, with only a small gap between them.",
)


@template
def diagnose_curves(rng: Random) -> Question:
    low, high = rng.randint(2, 5), rng.randint(38, 48)
    right, train, val, reading = rng.choice(
        [
            (UNDERFITTING, high, high + 3, "Both errors level off far above 5%"),
            (
                OVERFITTING,
                low,
                high - 10,
                "Training error is low and validation error is far higher",
            ),
            (GOOD_FIT, low, low + 2, "Both errors end near 5%, close together"),
        ]
    )
    epochs, pace = range(31), rng.uniform(3, 5)
    curves = tuple(
        series(label, epochs, [end + (90 - end) * math.exp(-epoch / pace) for epoch in epochs])
        for label, end in [("training", train), ("validation", val)]
    )
    return Question(
        prompt="The best models get about 5% of this task's images wrong. What do these curves of "
        "your model show?",
        figure=(Plot(curves, x_label="epoch", y_label="error (%)"),),
        answer=choice_among([UNDERFITTING, OVERFITTING, GOOD_FIT], right),
        hint="First compare the training error with 5%, then the validation error with the "
        "training error.",
        solution=f"{reading}: they end at about {train}% and {val}%. {right.explanation}",
    )


@template
def cure_overfitting(rng: Random) -> Question:
    cures = [
        "Collect more training data",
        "Augment the training images",
        "Add dropout",
        "Raise the L2 penalty",
    ]
    wrong = [
        Wrong(
            "more-capacity-for-overfitting",
            "Add more hidden units",
            "More capacity makes it easier still to memorise the training set.",
        ),
        Wrong(
            "longer-training-for-overfitting",
            "Train for many more epochs",
            "The training set is already learnt. More epochs tend to widen the gap.",
        ),
        Wrong(
            "less-regularization-for-overfitting",
            "Remove the L1 penalty",
            "Less regularization lets the model fit noise more freely.",
        ),
    ]
    train, val = rng.randint(98, 100), rng.randint(62, 75)
    return Question(
        prompt=f"A network has {train}% training accuracy and {val}% validation accuracy. Which "
        f"are standard cures for its problem?",
        answer=choices(
            rng.sample(cures, rng.randint(2, 3)), wrong=rng.sample(wrong, rng.randint(2, 3))
        ),
        hint="Name the problem first: is it bias or variance?",
        solution=f"""
            A gap of {train - val} points is overfitting (high variance). More data, real or
            augmented, helps, and so does more regularization, such as dropout or a penalty. More
            capacity or more epochs only fit the training set more closely.
        """,
    )


@template
def cure_underfitting(rng: Random) -> Question:
    cures = ["Use a larger network", "Train for more epochs", "Lower the L2 penalty"]
    wrong = [
        Wrong(
            "more-data-for-underfitting",
            "Collect more data",
            "The model cannot even fit the data that it has. More data cures variance.",
        ),
        Wrong(
            "regularization-for-underfitting",
            "Raise the dropout rate",
            "Regularization makes the training set harder still to fit.",
        ),
        Wrong(
            "early-stop-for-underfitting",
            "Stop training earlier",
            "Stopping early fights overfitting. This model has not learnt enough.",
        ),
    ]
    train = rng.randint(55, 68)
    return Question(
        prompt=f"""
            A network has {train}% training accuracy and {train - rng.randint(1, 2)}% validation
            accuracy, on a task where 95% is possible. Which are standard cures for its problem?
        """,
        answer=choices(
            rng.sample(cures, rng.randint(2, 3)), wrong=rng.sample(wrong, rng.randint(2, 3))
        ),
        hint="Name the problem first: is it bias or variance?",
        solution=f"""
            With only {train}% on its own training set, and hardly any gap, the network underfits
            (high bias). It needs more capacity, more training or less regularization. More data,
            dropout and early stopping treat the opposite problem.
        """,
    )
