"""Training a CNN: the step, the loop, validation, and the search for hyper-parameters.

A model has two modes. In training mode dropout drops, and batchnorm uses each batch's own
statistics. In evaluation mode both are fixed, so an image's scores depend on that image alone.
"""

import itertools
import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def train_step(model: nn.Module, optimizer: torch.optim.Optimizer, x: Tensor, y: Tensor) -> float:
    """Take one optimizer step on the minibatch (x, y), and return its loss from before the step.

    The loss is softmax cross-entropy, as a mean over the minibatch. model(x) gives (N, C)
    scores, and y is (N,) integer labels. The function is called again and again with the same
    model and optimizer, and the model may arrive in either mode.
    """
    model.train()
    optimizer.zero_grad()
    loss = F.cross_entropy(model(x), y)
    loss.backward()
    optimizer.step()
    return loss.item()


def evaluate_accuracy(model: nn.Module, batches: list[tuple[Tensor, Tensor]]) -> float:
    """Return the fraction of all examples, from 0 to 1, that the model classifies correctly.

    batches is a list of (x, y) minibatches, which may differ in size. model(x) gives (N, C)
    scores, and y is (N,) integer labels. The model may have dropout and batchnorm, and may
    arrive in either mode. Its weights and running statistics must not change. A score can be
    of any size.
    """
    model.eval()
    with torch.no_grad():
        correct = sum(int((model(x).argmax(dim=1) == y).sum()) for x, y in batches)
    return correct / sum(len(y) for _, y in batches)


def grid_search(
    validation_loss: Callable[[float, float], float], lrs: list[float], strengths: list[float]
) -> tuple[float, float]:
    """Return the (lr, strength) with the lowest validation loss, out of every combination.

    validation_loss(lr, strength) trains a model with that learning rate and that strength of
    penalty, and returns its loss on the validation set. A run that diverged returns NaN, and
    never wins. At least one run does not diverge, and no two tie. A loss can be of any size.
    """
    losses = {pair: validation_loss(*pair) for pair in itertools.product(lrs, strengths)}
    finished = [pair for pair in losses if not math.isnan(losses[pair])]
    return min(finished, key=lambda pair: losses[pair])


def train_cnn(batches: list[tuple[Tensor, Tensor]], num_classes: int) -> nn.Module:
    """Build a CNN of your own design, train it, and return it in evaluation mode.

    batches is a list of 200 shuffled (x, y) minibatches. x is (32, 1, 16, 16) float32 images,
    already normalised, and y is (32,) integer labels from 0 to num_classes - 1. Update the
    weights at most once per minibatch: 200 steps in all. The layers, the optimizer and the
    learning rate are yours to choose. The model must map (N, 1, 16, 16) images to
    (N, num_classes) scores, and may be left on any device.

    It is graded on images that it has not seen: 80% accuracy earns full marks, 65% earns three
    quarters, and 50% earns half. A small network is enough. Whatever its accuracy, it earns at
    most half if it has no convolution, is left in training mode, or keeps old gradients.
    """
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = nn.Sequential(
        *(nn.Conv2d(1, 8, 3, padding=1), nn.MaxPool2d(2), nn.BatchNorm2d(8), nn.ReLU()),
        *(nn.Conv2d(8, 16, 3, padding=1), nn.MaxPool2d(2), nn.BatchNorm2d(16), nn.ReLU()),
        *(nn.Flatten(), nn.Linear(16 * 4 * 4, num_classes)),
    ).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.02, momentum=0.9)
    for x, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(x.to(device)), y.to(device))
        loss.backward()
        optimizer.step()
    return model.eval()
