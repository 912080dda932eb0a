"""Reading loss curves, and tuning hyper-parameters."""

import math
from collections.abc import Callable
from random import Random

from lis640_grader.questions import (
    Plot,
    Question,
    Wrong,
    choices,
    num,
    number,
    pipe_table,
    series,
    template,
)

from ...question_tools import choice_among, product

EPOCHS = range(21)


def _loss_plot(**curves: Callable[[int], float]) -> tuple[Plot]:
    lines = tuple(series(label, EPOCHS, map(loss, EPOCHS)) for label, loss in curves.items())
    return (Plot(lines, x_label="epoch", y_label="loss"),)


@template
def diagnose_learning_rate(rng: Random) -> Question:
    start, pace = math.log(10), rng.uniform(0.8, 1.2)
    high, low, good = verdicts = [
        Wrong(
            "sees-rate-too-high",
            "It is too high: lower it",
            "Too high a rate makes the loss jump about or grow.",
        ),
        Wrong(
            "sees-rate-too-low",
            "It is too low: raise it",
            "Too low a rate makes the loss fall slowly, in nearly a straight line.",
        ),
        Wrong(
            "sees-good-rate",
            "It is about right: keep it",
            "A good rate makes the loss fall fast and then level off at a low value.",
        ),
    ]
    losses: dict[Wrong, Callable[[int], float]] = {
        high: lambda epoch: start * 1.07 ** (pace * epoch) + 0.6 * (epoch % 2),
        low: lambda epoch: start - 0.006 * pace * epoch,
        good: lambda epoch: 0.1 + (start - 0.1) * math.exp(-pace * epoch / 3),
    }
    right = rng.choice(verdicts)
    return Question(
        prompt="This is the training loss of a CNN on ten classes. A good run ends near 0.1. What "
        "does it say about the learning rate?",
        figure=_loss_plot(training=losses[right]),
        answer=choice_among(verdicts, right),
        hint="Read the numbers on the loss axis as well as the curve's shape.",
        solution=f"The loss goes from {num(start, 1)} to {num(losses[right](EPOCHS[-1]), 1)}. "
        f"{right.explanation}",
    )


@template
def early_stopping_epoch(rng: Random) -> Question:
    best, floor = rng.choice([5, 10, 15]), rng.uniform(0.7, 1.0)

    def validation(epoch: int) -> float:
        return floor + (
            (2.3 - floor) * (1 - epoch / best) ** 1.5 if epoch < best else 0.08 * (epoch - best)
        )

    options = {
        epoch: Wrong(
            f"stops-at-epoch-{epoch}",
            f"Epoch {epoch}",
            "The validation loss is still falling there."
            if epoch < best
            else "By then the validation loss has risen again: the model overfits.",
        )
        for epoch in (5, 10, 15, 20)
    }
    return Question(
        prompt="You saved the weights every five epochs. Which should you keep?",
        figure=_loss_plot(
            training=lambda epoch: 2.3 * math.exp(-1.5 * epoch / best), validation=validation
        ),
        answer=choice_among(options.values(), options[best]),
        hint="Which curve tells you how the model does on data that it has not trained on?",
        solution=f"The validation loss is lowest at epoch {best}. After that only the training "
        f"loss falls: the model overfits. Keeping that point is early stopping.",
    )


@template
def grid_search_cost(rng: Random) -> Question:
    rates, decays, sizes, epochs = (
        rng.randint(3, 6),
        rng.randint(2, 5),
        rng.randint(2, 3),
        rng.choice([5, 10, 20]),
    )
    runs = rates * decays * sizes
    wrong = [
        Wrong(
            "not-every-combination",
            (rates + decays + sizes) * epochs,
            "A grid tries every combination, so the counts multiply.",
        ),
        Wrong("runs-for-epochs", runs, f"That is the number of runs. Each takes {epochs} epochs."),
    ]
    return Question(
        prompt=f"""
            A grid search covers {rates} learning rates, {decays} strengths of weight decay and
            {sizes} minibatch sizes. Each run trains for {epochs} epochs. How many epochs is that
            in all?
        """,
        answer=number(runs * epochs, wrong=wrong),
        hint="Count the combinations first.",
        solution=f"There are ${product(rates, decays, sizes)} = {runs}$ runs, so "
        f"${product(runs, epochs)} = {runs * epochs}$ epochs.",
    )


@template
def accuracy_to_report(rng: Random) -> Question:
    train, val, test = (
        rng.sample(scores, 4) for scores in (range(90, 100), range(80, 88), range(76, 86))
    )
    chosen, fitted = val.index(max(val)), train.index(max(train))
    wrong = [
        Wrong(
            "tunes-on-test",
            max(test),
            "Picking the run by its test accuracy makes that figure too optimistic.",
        ),
        Wrong(
            "reports-validation",
            max(val),
            "The winner's validation accuracy is too optimistic, as it was chosen for it.",
        ),
        Wrong(
            "tunes-on-training",
            test[fitted],
            "That run was chosen by training accuracy, which rewards memorising.",
        ),
    ]
    rates = [0.1, 0.03, 0.01, 0.003]
    runs = pipe_table(
        ["Learning rate", "Training", "Validation", "Test"],
        zip(rates, train, val, test, strict=True),
    )
    return Question(
        prompt=f"""
            You tune the learning rate and get these accuracies, in percent. Which figure should
            you report as the tuned model's accuracy on new data?

            {runs}
        """,
        answer=number(test[chosen], unit="%", wrong=wrong),
        hint="One column chooses the run, and another gives the figure.",
        solution=f"Validation chooses the rate {rates[chosen]}, with {max(val)}%. Report that "
        f"run's test accuracy, {test[chosen]}%. The other runs need never have been tested.",
    )


@template
def spot_hyper_parameters(rng: Random) -> Question:
    true = [
        "The learning rate",
        "The minibatch size",
        "The dropout probability",
        "The number of filters in a layer",
    ]
    wrong = [
        Wrong(
            "weights-as-hyper-parameters",
            "The weights of a filter",
            "Gradient descent learns them.",
        ),
        Wrong(
            "biases-as-hyper-parameters", "The last layer's biases", "Gradient descent learns them."
        ),
        Wrong(
            "gamma-as-hyper-parameter",
            "Batchnorm's scale and shift",
            "They are learnt, like any weight.",
        ),
    ]
    return Question(
        prompt="Which of these are hyper-parameters?",
        answer=choices(
            rng.sample(true, rng.randint(2, 3)), wrong=rng.sample(wrong, rng.randint(2, 3))
        ),
        hint="Who sets it: you, or the optimizer?",
        solution="""
            Hyper-parameters, such as the learning rate, the minibatch size, the dropout
            probability and the layers' sizes, are set by you and compared on validation data.
            Weights, biases and batchnorm's scale and shift are learnt.
        """,
    )
