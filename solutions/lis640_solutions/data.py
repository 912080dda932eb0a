"""Preparing data: split it, measure the training part, and normalise every part alike.

The training set fits the weights, the validation set chooses the hyper-parameters, and the test
set is used once, at the end, to report how well the model does on data that it has never seen.
"""

import torch
from torch import Tensor


def split_indices(
    n: int, train_fraction: float = 0.7, val_fraction: float = 0.15
) -> tuple[Tensor, Tensor, Tensor]:
    """Shuffle the indices 0 to n - 1 and return them in three parts: (train, val, test).

    train has round(n * train_fraction) indices, val has round(n * val_fraction), and test has
    the rest. Every index is in exactly one part, and is as likely to land there as any other.

    The fractions are positive and add up to less than 1. Each part is a 1-D tensor of
    integers, in any order. Any source of randomness will do.
    """
    order = torch.randperm(n)
    train_end = round(n * train_fraction)
    val_end = train_end + round(n * val_fraction)
    return order[:train_end], order[train_end:val_end], order[val_end:]


def channel_statistics(images: Tensor) -> tuple[Tensor, Tensor]:
    """Return (mean, std) of each channel, taken over all images and all pixels at once.

    std = sqrt(mean of (value - mean)^2). Dividing by the count minus 1 is also accepted.

    images is (N, C, H, W), with at least two values per channel. mean and std are (C,).
    """
    return images.mean(dim=(0, 2, 3)), images.std(dim=(0, 2, 3), correction=0)


def normalize_images(images: Tensor, mean: Tensor, std: Tensor) -> Tensor:
    """Subtract each channel's given mean, then divide by its given standard deviation.

    images is (N, C, H, W). mean and std are (C,), and std is positive. They come from the
    training set, so they need not be the statistics of these images.
    The result has the shape of images.
    """
    return (images - mean[:, None, None]) / std[:, None, None]


def classification_accuracy(scores: Tensor, y: Tensor) -> float:
    """Return the fraction of examples, from 0 to 1, whose highest score is at their label.

    scores is (N, C), with values of any size and no ties within a row. y is (N,) integer labels
    from 0 to C - 1.
    """
    right = scores.argmax(dim=1) == y
    return int(right.sum()) / len(right)
