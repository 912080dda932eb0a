"""The open-ended exercise: a student's own CNN and loop, judged on held-out images.

The driver runs beside the student's code and is given no held-out labels. The judge counts the
right predictions itself.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lis640_grader import Case, Code, Draw, Limits, exercise
from lis640_solutions import training

SIZE, CLASSES, STEPS = 16, 5, 200
TRAINING_IMAGES, HELD_OUT_IMAGES = 1600, 500
WAVELENGTHS = (2.4, 4.2, 16)
NOISE = 0.5

NEVER_STEPPED = (
    "The weights never change. The backward pass only computes gradients: the optimizer's step "
    "must follow it, before they are cleared, and the optimizer must hold this model's parameters."
)
NEVER_ZEROED = (
    "The gradients are never zeroed. Each backward pass adds to the ones already there, so every "
    "step also repeats all the earlier ones. Clear them once per step."
)


def weaves(draw: Draw, kinds: NDArray[Any], count: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Noisy woven patterns as bytes, and their labels. A class has its spacing down and across."""
    labels = draw.integers(count, high=len(kinds) - 1)
    wavelengths = kinds[labels, :, None] * draw.uniform(count, 2, 1, low=0.9, high=1.1)
    waves = np.cos(2 * math.pi * (np.arange(SIZE) / wavelengths + draw.uniform(count, 2, 1)))
    images = waves[:, 0, :, None] + waves[:, 1, None, :] + draw.normal(count, SIZE, SIZE, std=NOISE)
    return (32 * images[:, None] / images.std()).clip(-127, 127).astype(np.int8), labels


def train_and_predict(
    train_cnn: Code, images: Tensor, labels: Tensor, held_out: Tensor, steps: int
) -> tuple[Any, ...]:
    from lis640_grader import Misfit, describe, watched_descent

    order = torch.cat([torch.randperm(len(images)) for _ in range(1 + 32 * steps // len(images))])
    batches = [(images[batch] / 32, labels[batch]) for batch in order.split(32)[:steps]]
    classes, scores, unsteady = int(labels.max()) + 1, torch.zeros(len(held_out), 1), False
    with watched_descent(steps) as descent:
        returned = train_cnn(batches, classes)
    if descent.steps <= steps:
        parts = returned if isinstance(returned, tuple) else [returned]
        model = next((part for part in parts if isinstance(part, torch.nn.Module)), None)
        if model is None:
            raise Misfit(f"{describe(returned)} where the trained model is expected")
        x = (held_out / 32).to(next(model.parameters(), torch.empty(0)))
        with torch.no_grad():
            as_returned, scores = model(x[:32]), torch.cat([*map(model.eval(), x.split(32))])
        if scores.ndim != 2 or len(scores) != len(x) or scores.shape[1] < classes:
            shape = tuple(as_returned.shape)
            raise Misfit(f"a model that gives shape {shape} where {(32, classes)} is expected")
        unsteady = not torch.allclose(as_returned, scores[:32], 1e-3, 1e-3, equal_nan=True)
    growth = descent.growth if scores.isfinite().all() else float("inf")
    filters = sum(w.ndim > 2 for w in descent.weights)
    counts = len(descent.losses), descent.steps, descent.stale_steps, filters
    return scores.argmax(dim=1), *counts, growth, unsteady


def measure(returned: list[Any], *args: Any, answers: NDArray[Any]) -> dict[str, float]:
    predictions, *observed = returned
    names = "backward passes", "steps", "stale steps", "convolutions", "growth", "unsteady"
    found = dict(zip(names, map(float, observed), strict=True))
    return {"accuracy": (predictions == answers).mean(), "allowed": args[-1], **found}


def rubric(found: dict[str, float]) -> tuple[float, str | None, str]:
    accuracy, steps = found["accuracy"], found["steps"]
    thresholds = (0.8, 1.0), (0.65, 0.75), (0.5, 0.5), (0, 0.0)
    share = next(share for least, share in thresholds if accuracy >= least)
    measured = f"Its accuracy on the held-out images is {accuracy:.1%}."
    remark = f"{measured} Full marks need 80%." if share < 1 else measured
    capped = f"{remark} Whatever the accuracy, it earns at most half"
    if not steps <= found["allowed"]:
        return 0, "too-many-steps", f"It was stopped after {found['allowed']:.0f} steps."
    if not found["backward passes"] > 0:
        return 0, "no-backward-pass", remark
    if found["stale steps"] > steps / 2:
        # What such a loop learns is a matter of luck, so a whole one earns the half of one slip.
        is_whole = found["convolutions"] and steps > found["allowed"] / 2
        share = 0.5 if is_whole else min(share, 0.5)
        reason = f"{measured} It earns at most half until the gradients are zeroed."
        return share, "gradients-never-zeroed", reason
    if share < 1 and found["growth"] > 20:
        return share, "loss-diverged", remark
    if not steps > 0:
        return 0, "optimizer-never-stepped", remark
    if found["unsteady"]:
        return min(share, 0.5), "left-in-training-mode", f"{capped} in training mode."
    if not found["convolutions"]:
        return min(share, 0.5), "no-convolution", f"{capped} without a convolution."
    if share < 1 and steps < found["allowed"] / 10:
        return share, "too-few-steps", f"Steps taken: {steps:.0f}. {remark}"
    advice = " Try another learning rate, Adam, batchnorm, or more filters."
    return share, None, remark + advice if share < 1 else remark


@exercise(
    training.train_cnn,
    points=4,
    driver=train_and_predict,
    measure=measure,
    rubric=rubric,
    float32=True,
    limits=Limits(cpu_seconds=120, memory_mb=2048),
    preload=["torch._dynamo"],
    open_ended=True,
)
def train_cnn(draw: Draw) -> Iterator[Case]:
    """Now put it all together: design a small CNN, and write the loop that trains it.

    The images are noisy woven patterns, and the classes differ in how far apart the threads lie.
    A pattern may be shifted by any amount, which defeats a linear classifier and suits a
    convolution. The classes are drawn afresh for grading, so weights saved earlier are no use.

    To train on a GPU, move the model and each minibatch to the same device. Choose it with
    `torch.cuda.is_available()`, and the same code runs in Colab and on the grader's CPU.
    """
    kinds = draw.generator.permutation([*itertools.product(WAVELENGTHS, repeat=2)])[:CLASSES]
    images, labels = weaves(draw, kinds, TRAINING_IMAGES)
    held_out, answers = weaves(draw, kinds, HELD_OUT_IMAGES)
    yield Case("woven patterns", images, labels, held_out, STEPS, hidden={"answers": answers})


train_cnn.slip("optimizer-never-stepped", NEVER_STEPPED, {"        optimizer.step()\n": ""})
train_cnn.slip("gradients-never-zeroed", NEVER_ZEROED, {"        optimizer.zero_grad()\n": ""})
train_cnn.slip(
    "no-backward-pass",
    "No gradients are computed, so nothing is learned. Each step needs a backward pass from the "
    "loss, before the optimizer's step.",
    {"        loss.backward()\n": ""},
)
train_cnn.slip(
    "left-in-training-mode",
    "The model is left in training mode: dropout still drops, or batchnorm uses each minibatch's "
    "own statistics, so the same image gets different scores. Return it in evaluation mode. "
    "`F.dropout` follows the mode only if it is given `training=self.training`.",
    {"model.eval()": "model"},
)
train_cnn.slip(
    "loss-diverged",
    "The loss diverged: it shot up, or became NaN, instead of falling. The usual cause is a "
    "learning rate that is too high, so try one ten times smaller.",
    {"lr=0.02": "lr=1e6"},
)
train_cnn.slip(
    "too-many-steps",
    "It takes more steps than there are minibatches. Go through them once: there are no epochs.",
    {"in batches:": "in batches * 2:"},
)
train_cnn.slip(
    "no-convolution",
    "The model trains no convolution, so it is not a CNN, and must learn each pattern afresh at "
    "every position.",
    {
        "    model = nn.Sequential(": "    model = nn.Sequential(nn.Flatten(), nn.Linear(256, 5))\n"
        "    unused = nn.Sequential("
    },
)
train_cnn.slip(
    "too-few-steps",
    "It updates the weights only a few times. Is the optimizer's step outside the loop, or the "
    "`return` inside it?",
    {"        optimizer.step()\n": "    optimizer.step()\n"},
)
