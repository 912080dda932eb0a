"""k nearest neighbours: give a point the label that is commonest among the points near it.

The method is non-parametric. It has no weights to train, and keeps the whole training set.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor


def pairwise_distances(x_test: Tensor, x_train: Tensor) -> Tensor:
    """Return the Euclidean (L2) distance from every test point to every training point.

    distances[i, j] = sqrt(sum over d of (x_test[i, d] - x_train[j, d])^2)

    x_test is (N_test, D) and x_train is (N_train, D); no two points are the same.
    The result is (N_test, N_train).
    """
    # Squares overflow 16 bits, and far from the origin their rounding would swamp the distances.
    centre = x_train.mean(dim=0, dtype=torch.promote_types(x_test.dtype, torch.float32))
    a, b = x_test - centre, x_train - centre
    # |a - b|^2 = |a|^2 - 2 a.b + |b|^2, which needs no (N_test, N_train, D) array.
    squared = (a * a).sum(dim=1, keepdim=True) - 2 * a @ b.T + (b * b).sum(dim=1)
    return squared.clamp(min=0).sqrt().to(x_test.dtype)


def nearest_neighbor(distances: Tensor, y_train: Tensor) -> Tensor:
    """Return, for each test point, the label of the training point that is closest to it.

    distances is (N_test, N_train), with no ties within a row. y_train is (N_train,) integer
    labels from 0 up. A distance can be of any size. The result is (N_test,).
    """
    return y_train[distances.argmin(dim=1)]


def knn_predict(distances: Tensor, y_train: Tensor, k: int) -> Tensor:
    """Return, for each test point, the commonest label among its k nearest training points.

    A tied vote goes to the smallest label.

    distances is (N_test, N_train), with no ties within a row. y_train is (N_train,) integer
    labels from 0 up, and k is from 1 to N_train. A distance can be of any size.
    The result is (N_test,).
    """
    nearest = distances.topk(k, dim=1, largest=False).indices
    votes = F.one_hot(y_train[nearest].long()).sum(dim=1)
    return votes.argmax(dim=1)  # of equal counts, argmax gives the first


def choose_k(
    distances: Tensor, y_train: Tensor, y_val: Tensor, candidates: Sequence[int]
) -> tuple[int, list[float]]:
    """Return (best_k, accuracies): try each candidate k on the validation set.

    accuracies[i] is the fraction of the validation points, from 0 to 1, that knn_predict
    labels rightly with k = candidates[i]. best_k is the candidate with the highest accuracy;
    of several that are equally good, the smallest.

    distances is (N_val, N_train), with no ties within a row. y_train is (N_train,) and y_val
    is (N_val,). candidates is a list of different integers from 1 to N_train, in any order.
    """
    accuracies = []
    for k in candidates:
        right = knn_predict(distances, y_train, k) == y_val
        accuracies.append(int(right.sum()) / len(right))
    best = [k for k, score in zip(candidates, accuracies, strict=True) if score == max(accuracies)]
    return min(best), accuracies
