"""Exercises on the parts of a training loop, and then on a whole one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lis640_grader import Case, Code, Draw, exercise
from lis640_solutions import training

from ..extremes import FAR_ABOVE_ZERO, FAR_BELOW_ZERO, FINITE_START
from . import whole_loop
from .whole_loop import NEVER_STEPPED, NEVER_ZEROED

Batches = list[tuple[Tensor, Tensor]]


def take_steps(
    train_step: Code, batches: Batches, w: Tensor, lr: float, arrives_training: bool
) -> tuple[Any, Tensor]:
    # Batchnorm tells the modes apart, and unlike dropout it draws no random numbers.
    linear = torch.nn.Linear(w.shape[1], w.shape[0], bias=False)
    linear.weight.data.copy_(w)
    model = torch.nn.Sequential(linear, torch.nn.BatchNorm1d(len(w)))
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    losses = [train_step(model.train(arrives_training), optimizer, x, y) for x, y in batches]
    return losses[-1], linear.weight.detach().cpu()


@exercise(
    training.train_step,
    driver=take_steps,
    returns="loss weights",
    preload=["torch._dynamo"],
    weights={"loss": 1, "weights": 2},
)
def train_step(draw: Draw) -> Iterator[Case]:
    """Every step of training is the same: a forward pass to the loss, a backward pass to the
    gradients, and an update of the weights. `loss.backward()` only computes gradients, and it
    *adds* them to what is already in each `.grad`. It is the optimizer that changes the weights.
    """
    for steps, training_mode in (1, True), (2, True), (4, True), (1, False), (3, False):
        size, classes = draw.integer(5, 8), draw.integer(3, 4)
        batches = [
            (draw.normal(size, 3), draw.integers(size, high=classes - 1)) for _ in range(steps)
        ]
        label = "1 step" if steps == 1 else f"{steps} steps"
        if not training_mode:
            label += ", after validating"
        yield Case(label, batches, draw.normal(classes, 3), draw.number(0.2, 0.6), training_mode)


train_step.slip(
    "optimizer-never-stepped",
    NEVER_STEPPED,
    {"    optimizer.step()\n": ""},
    {"optimizer.step()": "optimizer.zero_grad(); optimizer.step()"},
)
train_step.slip("gradients-never-zeroed", NEVER_ZEROED, {"    optimizer.zero_grad()\n": ""})
train_step.slip(
    "left-in-evaluation-mode",
    "After validation the model is still in evaluation mode, so dropout and batchnorm do not act "
    "as they should in training. Switch it back before the forward pass.",
    {"    model.train()\n": ""},
)
train_step.slip(
    "softmax-twice",
    "Softmax is applied twice. torch's cross-entropy takes raw scores and applies it itself.",
    {"model(x), y": "model(x).softmax(dim=1), y"},
)
train_step.slip(
    "sum-not-mean",
    "The loss is summed over the minibatch. Take the mean, or the step grows with the batch size.",
    {"model(x), y": 'model(x), y, reduction="sum"'},
)


def validate(
    evaluate_accuracy: Code, batches: Batches, running_mean: Tensor, arrives_training: bool
) -> Any:
    model = torch.nn.BatchNorm1d(len(running_mean))
    model.get_buffer("running_mean").copy_(running_mean)
    return evaluate_accuracy(model.train(arrives_training), batches)


@exercise(
    training.evaluate_accuracy, driver=validate, returns="accuracy", edges=["large negative scores"]
)
def evaluate_accuracy(draw: Draw) -> Iterator[Case]:
    """Validation asks how the model does on data that it was not trained on, so it must run as
    it will in use: in evaluation mode, where dropout is off and batchnorm uses its running
    statistics. No gradients are needed, and `torch.no_grad()` saves their time and memory.
    """
    for label, sizes, training_mode in [
        ("one minibatch", [23], False),
        ("equal minibatches", [13, 13, 13], False),
        ("a short last minibatch", [16, 16, 5], False),
        ("straight after training", [41], True),
        ("straight after training, equal minibatches", [17, 17], True),
        ("straight after training, a short last minibatch", [20, 20, 3], True),
    ]:
        mean = draw.distinct(4, low=-3, high=3)
        batches = []
        for size in sizes:
            scores, guesses = draw.normal(size, 4), draw.integers(size, high=3)
            right = draw.uniform(size) < draw.number(0.3, 0.9)
            batches.append((scores, np.where(right, (scores - mean).argmax(axis=1), guesses)))
        yield Case(label, batches, mean, training_mode)
    scores = draw.distinct(draw.integer(11, 29), 4, **FAR_BELOW_ZERO)
    y = np.where(np.arange(len(scores)) < 2, scores.argmin(axis=1), scores.argmax(axis=1))
    yield Case("large negative scores", [(scores, y)], np.zeros(4), False)


evaluate_accuracy.slip(
    "left-in-training-mode",
    "The model is left in training mode, so batchnorm uses each minibatch's own statistics and "
    "dropout still drops. Switch it to evaluation mode first: `torch.no_grad()` does not.",
    {"    model.eval()\n": ""},
)
evaluate_accuracy.slip(
    "mean-of-minibatch-accuracies",
    "The minibatches' accuracies are averaged, which gives a short minibatch too much weight. "
    "Count the correct examples, and divide once by the number of examples.",
    {".sum()) for": ".sum()) / len(y) for", "sum(len(y) for _, y in batches)": "len(batches)"},
)
evaluate_accuracy.slip(
    "last-minibatch-only",
    "Only the last minibatch counts. Add up over all of them.",
    {"in batches)": "in batches[-1:])"},
)
evaluate_accuracy.slip(
    "percentage",
    "This is a percentage. Return a fraction from 0 to 1.",
    {"return correct": "return 100 * correct"},
)


def search(grid_search: Code, lrs: list[float], strengths: list[float], losses: Tensor) -> Any:
    def validation_loss(lr: float, strength: float) -> float:
        return losses[lrs.index(lr), strengths.index(strength)].item()

    return grid_search(validation_loss, list(lrs), list(strengths))


@exercise(
    training.grid_search,
    driver=search,
    returns="lr strength",
    weights={"lr": 1, "strength": 1},
    edges=["all losses are large", "the largest rate diverges", "the two largest rates diverge"],
)
def grid_search(draw: Draw) -> Iterator[Case]:
    """The learning rate and the strength of the penalty are *hyper-parameters*: gradient descent
    does not learn them. Train once for each combination, and keep the one that does best on the
    validation set, never on the test set. Spread the values by factors, such as 0.1, 0.01, 0.001.
    """
    for label, rows, columns, lowest, diverged in [
        ("a 2 x 2 grid", 2, 2, 0.2, 0),
        ("more rates than strengths", 4, 2, 0.2, 0),
        ("more strengths than rates", 3, 5, 0.2, 0),
        ("all losses are large", 3, 3, 150, 0),
        ("the largest rate diverges", 4, 3, 0.2, 1),
        ("the two largest rates diverge", 4, 4, 0.2, 2),
    ]:
        lrs = [draw.number(2 / 3**i, 4 / 3**i) for i in range(rows)]
        strengths = [draw.number(0.2 / 3**i, 0.4 / 3**i) for i in range(columns)]
        losses = draw.distinct(rows, columns, low=lowest, high=lowest + 2)
        if diverged:  # the best has neither the rate nor the strength of the first pair
            losses[-1, -1] = lowest / 2
        elif rows > columns:  # nor is it the worst's, or any pairing's of first with first
            losses[2, 1], losses[0, 0] = lowest / 2, lowest + 3
        elif rows < columns:
            losses[1, 3], losses[-1, -1] = lowest / 2, lowest + 3
        losses[:diverged] = np.nan
        yield Case(label, lrs, strengths, losses)
    # The best is not the first, where a search that finds nothing may end.
    losses = np.roll(np.sort(draw.distinct(16, **FAR_ABOVE_ZERO)), draw.integer(2, 15)).reshape(
        4, 4
    )
    yield Case("all losses are large", lrs, strengths, losses)


grid_search.slip(
    "highest-loss-wins",
    "It picks the highest loss. A higher accuracy is better, but a lower loss is.",
    {"min(": "max("},
)
grid_search.slip(
    *FINITE_START,
    *(
        {"not math.isnan(losses[pair])": f"losses[pair] < {start}"}
        | {"min(finished,": f"{nothing} if not finished else min(finished,"}
        for start in ("100", "9999")
        for nothing in ("None", "(None, None)")
    ),
)
grid_search.slip(
    "diverged-run-wins",
    "A run that diverged wins. Every comparison with NaN is false, so nothing ever beats it. "
    "Leave those runs out.",
    {" if not math.isnan(losses[pair])": ""},
)
grid_search.slip(
    "not-every-combination",
    "The rates and strengths are paired off, first with first. Try every rate with every strength.",
    {"itertools.product(": "zip("},
)

train_cnn = whole_loop.train_cnn
