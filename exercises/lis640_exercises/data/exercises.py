"""Splitting, measuring and normalising data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from torch import Tensor

from lis640_grader import Case, Draw, exercise
from lis640_solutions import data

from ..extremes import FAR_BELOW_ZERO, FINITE_START, from_finite_start


def measure_split(parts: Any, n: int, *fractions: float) -> dict[str, Any]:
    train, val, test = parts
    found: dict[str, Any] = {
        "sizes of train, val and test": [len(train), len(val), len(test)],
        "number of axes in each part": [part.ndim for part in parts],
    }
    used = np.concatenate(parts)
    distinct = np.unique(used)
    found["parts repeat an index (1 = yes)"] = len(distinct) < len(used)
    found["parts hold just the indices 0 to n - 1 (1 = yes)"] = np.array_equal(
        distinct, np.arange(n)
    )
    if n >= 100:
        # By Hoeffding's bound, the mean of m >= 10 indices drawn fairly is this far from the middle
        # with probability 2 * exp(-20) = 4e-9. All three parts are unbroken runs far more rarely.
        parts = [part for part in parts if len(part)]
        central = all(abs(p.mean() - (n - 1) / 2) < n * (10 / len(p)) ** 0.5 for p in parts)
        runs = all(np.ptp(part) == len(part) - 1 for part in parts)
        found["indices are shuffled before the split (1 = yes)"] = central and not runs
    return found


@exercise(data.split_indices, returns="train val test", measure=measure_split, banned=["sklearn"])
def split_indices(draw: Draw) -> Iterator[Case]:
    """The **training** set fits the weights, the **validation** set chooses the
    hyper-parameters, and the **test** set is used once, at the end. No example may be in two of
    them, or a score would reward memorising. Data often arrives sorted by class or by date, so
    shuffle first and cut afterwards.
    """
    yield Case("20 examples, 70/15/15", 20, 0.7, 0.15)
    # Every fraction is in twentieths, so 20 more examples change nothing about the rounding.
    for label, least, fractions in [
        ("80/10/10", 30, [0.8, 0.1]),
        ("sizes that need rounding", 41, [0.7, 0.15]),
        ("a validation size that rounds up", 27, [0.6, 0.25]),
        ("two sizes that both round down", 22, [0.6, 0.2]),
        ("many examples, 70/15/15", 100, [0.7, 0.15]),
        ("many examples, 80/10/10", 200, [0.8, 0.1]),
        ("more validation than test", 200, [0.5, 0.35]),
        ("more test than validation", 200, [0.6, 0.1]),
        ("little training data", 200, [0.25, 0.25]),
        ("the default fractions", 900, []),
    ]:
        yield Case(label, least + 20 * draw.integer(0, 15 if least >= 100 else 2), *fractions)


split_indices.slip(
    "not-shuffled",
    "The parts are cut from the indices in their original order. If the data is sorted by class, "
    "whole classes then never reach training. Shuffle all the indices before you cut.",
    {"torch.randperm(n)": "torch.arange(n)"},
)
split_indices.slip(
    "sizes-truncated",
    "The sizes are rounded down. int() drops the fraction, and the docstring asks for the nearest "
    "whole number.",
    {"round(n * train_fraction)": "int(n * train_fraction)", "round(n * val": "int(n * val"},
)
split_indices.slip(
    "test-overlaps-validation",
    "The test part starts where training ends, so it holds the validation indices too. A test "
    "score is honest only on data that chose nothing.",
    {"order[val_end:]": "order[train_end:]"},
)
split_indices.slip(
    "size-for-end",
    "The validation size is used as the place where that part ends. It starts after the training "
    "part, so it ends at the sum of the two sizes.",
    {"train_end + round": "round"},
)
split_indices.slip(
    "drawn-with-replacement",
    "Some indices come up twice and others never, as when they are drawn one by one. Shuffle all "
    "of them once, and cut that one order.",
    {"torch.randperm(n)": "torch.randint(n, (n,))"},
)
split_indices.slip(
    "fraction-of-the-rest",
    "val_fraction is applied to what training left over. It is a fraction of all n examples.",
    {"round(n * val_fraction)": "round((n - train_end) * val_fraction)"},
    {"round(n * val_fraction)": "int((n - train_end) * val_fraction)"},
)
split_indices.slip(
    "rest-split-in-half",
    "Validation and test each get half of what is left, whatever val_fraction says. They need "
    "not be the same size.",
    {"round(n * val_fraction)": "(n - train_end) // 2"},
)


def _tinted(draw: Draw, n: int, channels: int, height: int, width: int) -> Any:
    """Images whose channels differ, and which differ from each other in brightness."""
    tint = draw.distinct(channels, 1, 1) + draw.distinct(n, 1, 1, 1)
    spread = draw.distinct(channels, 1, 1, low=0.3, high=2)
    return draw.normal(n, channels, height, width, mean=tint, std=spread)


_SHAPES = {
    "two small images": (2, 2, 2, 2),
    "one image": (1, 3, 2, 3),
    "one channel": (3, 1, 2, 2),
    "one pixel per image": (4, 2, 1, 1),
    "colour images": (4, 3, 4, 4),
    "wide images": (2, 3, 2, 5),
    "tall images": (2, 3, 5, 2),
    "every axis the same length": (3, 3, 3, 3),
    "five channels": (2, 5, 3, 2),
}


@exercise(data.channel_statistics, returns="mean std", weights={"mean": 1, "std": 1})
def channel_statistics(draw: Draw) -> Iterator[Case]:
    r"""Networks train best on inputs near zero with a spread near one. For images we measure each
    colour channel over the whole training set, all $NHW$ values at once:

    $$\mu_c = \frac{1}{NHW}\sum_{n,i,j} x_{ncij} \qquad
    \sigma_c = \sqrt{\frac{1}{NHW}\sum_{n,i,j} (x_{ncij} - \mu_c)^2}$$

    $\sigma$ is the standard deviation, and $\sigma^2$ the variance.
    """
    for label, shape in _SHAPES.items():
        yield Case(label, _tinted(draw, *shape))
    yield Case("pixel values up to 255", draw.uniform(3, 3, 4, 4, high=255))


@channel_statistics.variant
def _unbiased(images: Tensor) -> tuple[Tensor, Tensor]:
    return images.mean(dim=(0, 2, 3)), images.std(dim=(0, 2, 3))


_STD = "images.std(dim=(0, 2, 3), correction=0)"
channel_statistics.slip(
    "variance-for-std",
    "That is the variance, σ². The standard deviation σ is its square root.",
    {_STD: "images.var(dim=(0, 2, 3), correction=0)"},
    {_STD: "images.var(dim=(0, 2, 3))"},
)
channel_statistics.slip(
    "mean-of-image-stds",
    "You average each image's own standard deviation. That leaves out how much the images differ "
    "from each other: measure all of a channel's values together.",
    {_STD: "images.std(dim=(2, 3), correction=0).mean(dim=0)"},
    {_STD: "images.std(dim=(2, 3)).mean(dim=0)"},
)
channel_statistics.slip(
    "reshape-mixes-channels",
    "Reshaping does not move the channel axis: it only cuts the same run of numbers differently, "
    "so each of your rows mixes channels. Move the axis first, or reduce over the other three.",
    *(
        {"images.mean(dim=(0, 2, 3))": f"{flat}.mean({axis})", _STD: f"{flat}.std({axis}, {bias})"}
        for flat, axis in [
            ("images.reshape(images.shape[1], -1)", 1),
            ("images.reshape(-1, images.shape[1])", 0),
        ]
        for bias in ("correction=0", "correction=1")
    ),
)
channel_statistics.slip(
    "statistics-over-wrong-axes",
    "The statistics are taken over the wrong axes. Images are (N, C, H, W), and there is one mean "
    "and one standard deviation per channel, so only that axis is left at the end.",
    *({"dim=(0, 2, 3)": f"dim={axes}"} for axes in [(0, 1, 2), (2, 3), 0, (1, 2, 3), (0, 1, 2, 3)]),
)


@exercise(data.normalize_images, returns="out", banned=["torchvision"])
def normalize_images(draw: Draw) -> Iterator[Case]:
    r"""Normalising puts every channel on the same scale: $\hat x = (x - \mu_c) / \sigma_c$.

    Validation and test images are normalised with the *training* set's $\mu$ and $\sigma$, so that
    a pixel value means the same thing to the network wherever it comes from.
    """
    for label, shape in _SHAPES.items():
        mean, std = draw.signed(shape[1]), draw.distinct(shape[1], low=0.2, high=0.8)
        yield Case(label, draw.uniform(*shape), mean, std)
    mean, std = draw.uniform(3, low=90, high=160), draw.uniform(3, low=40, high=80)
    yield Case("pixel values up to 255", draw.uniform(2, 3, 2, 4, high=255), mean, std)


_NORMALISED = "(images - mean[:, None, None]) / std[:, None, None]"
normalize_images.slip(
    "statistics-along-width",
    "A (C,) tensor broadcasts along the last axis, which is the width. Give mean and std axes of "
    "length 1, so that they line up with the channels.",
    {_NORMALISED: "(images - mean) / std"},
)
normalize_images.slip(
    "divides-before-subtracting",
    "Only one term is divided by std. Subtract the mean first, then divide the whole difference.",
    {_NORMALISED: "images - mean[:, None, None] / std[:, None, None]"},
    {_NORMALISED: "images / std[:, None, None] - mean[:, None, None]"},
)
normalize_images.slip(
    "std-taken-for-variance",
    "std is already the standard deviation σ, not the variance σ²: it needs no root or square.",
    {"/ std[": "/ std.sqrt()["},
    {"/ std[": "/ std.square()["},
)
normalize_images.slip(
    "uses-own-statistics",
    "You use the statistics of these images instead of the given ones. Every split must be "
    "normalised with the training set's.",
    *(
        {"    return (": f"    mean, std = images.mean((0, 2, 3)), {std}\n    return ("}
        for std in (_STD, "images.std(dim=(0, 2, 3))")
    ),
)


@exercise(
    data.classification_accuracy,
    returns="accuracy",
    banned=["sklearn"],
    edges=["large negative scores"],
)
def classification_accuracy(draw: Draw) -> Iterator[Case]:
    """A classifier predicts the class with the highest score, and its accuracy is the fraction of
    predictions that are right. Compare it on two sets: low on both means **underfitting** (high
    bias); high on training but low on validation means **overfitting** (high variance).
    """
    few, several = draw.integer(5, 9), draw.integer(7, 19)
    for label, n, classes, right in [
        ("one example, right", 1, 3, 1),
        ("one example, wrong", 1, 3, 0),
        ("two classes", few + 2, 2, draw.integer(1, few + 1)),
        ("as many examples as classes", few, few, draw.integer(1, few - 1)),
        ("more classes than examples", few - 2, 10, draw.integer(1, few - 3)),
        ("all right", 6, 3, 6),
        ("all wrong", 6, 3, 0),
        ("one wrong", several, 4, several - 1),
        ("a minibatch", 32, 10, draw.integer(5, 14)),
        ("a hundred examples", 100, 5, draw.integer(55, 95)),
    ]:
        scores = draw.distinct(n, classes, low=-5, high=3)
        wrong = draw.generator.permutation(n) >= right
        y = (scores.argmax(1) + wrong * draw.integers(n, low=1, high=classes - 1)) % classes
        yield Case(label, scores, y)
    scores = draw.distinct(several, 4, **FAR_BELOW_ZERO)
    y = np.where(np.arange(several) < 2, scores.argmin(1), scores.argmax(1))
    yield Case("large negative scores", scores, y)


classification_accuracy.slip(
    "accuracy-not-a-fraction",
    "The right predictions are counted well, but the result must be a fraction from 0 to 1: "
    "neither a count nor a percentage.",
    {" / len(right)": ""},
    {" / len(right)": " / len(right) * 100"},
)
classification_accuracy.slip(
    "argmax-over-examples",
    "The highest score is sought down each column. Each example is a row, so look along the row.",
    {"dim=1": "dim=0"},
)
classification_accuracy.slip(
    *FINITE_START, *from_finite_start("scores.argmax(dim=1)", "scores.amax(dim=1) > -100")
)
classification_accuracy.slip(
    "error-rate",
    "That is the error rate: the fraction of predictions that are wrong.",
    {"== y": "!= y"},
)
