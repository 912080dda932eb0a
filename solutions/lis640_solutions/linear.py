"""The linear layer, the linear classifier, and the two-layer network built from them.

A batch holds one sample per row: N samples of D features. A linear classifier scores each of M
classes with one column of weights, so its boundaries are flat and it separates only linearly
separable data. Stacking linear layers does not help (`merge_linear_layers`); an activation
between them does (`two_layer_forward`).

Backpropagation only computes gradients. An optimizer then uses them to update the weights.
"""

import torch
from torch import Tensor

from .activations import relu_backward, relu_forward
from .losses import cross_entropy_loss


def linear_forward(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
    """Return the scores x @ w + b, of shape (N, M).

    x is (N, D) with one sample per row, w is (D, M), and b is (M,).
    """
    return x @ w + b


def linear_backward(grad_out: Tensor, x: Tensor, w: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return (dx, dw, db), the gradients of the loss for the layer out = x @ w + b.

    grad_out is (N, M), x is (N, D), and w is (D, M). Each gradient has the shape of its
    variable: dx is (N, D), dw is (D, M), and db is (M,). Samples add up; nothing is averaged.
    """
    dx = grad_out @ w.T
    dw = x.T @ grad_out
    db = grad_out.sum(dim=0)
    return dx, dw, db


def linear_predict(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
    """Return the class of each sample, of shape (N,): the index of its highest score.

    The scores are x @ w + b, where x is (N, D), w is (D, M), and b is (M,). They can be of
    any size, and none tie.
    """
    return linear_forward(x, w, b).argmax(dim=1)


def pick_best_weights(x: Tensor, y: Tensor, candidates: Tensor) -> int:
    """Return the index of the candidate weights with the best mean cross-entropy loss.

    x is (N, D), y holds the N right classes as integers, and candidates is (K, D, M).
    Candidate k gives the scores x @ candidates[k], with no bias. They lie between -52 and 52,
    so a loss can be above 100. No losses tie.
    """
    losses = [cross_entropy_loss(x @ w, y)[0] for w in candidates]
    return int(torch.stack(losses).argmin())


def merge_linear_layers(w1: Tensor, b1: Tensor, w2: Tensor, b2: Tensor) -> tuple[Tensor, Tensor]:
    """Return (w, b) such that x @ w + b equals (x @ w1 + b1) @ w2 + b2 for every x.

    w1 is (D, H), b1 is (H,), w2 is (H, M), and b2 is (M,). So w is (D, M), and b is (M,).
    """
    return w1 @ w2, b1 @ w2 + b2


def two_layer_forward(x: Tensor, w1: Tensor, b1: Tensor, w2: Tensor, b2: Tensor) -> Tensor:
    """Return the scores relu(x @ w1 + b1) @ w2 + b2, of shape (N, M).

    x is (N, D), w1 is (D, H), b1 is (H,), w2 is (H, M), and b2 is (M,).
    """
    hidden = relu_forward(linear_forward(x, w1, b1))
    return linear_forward(hidden, w2, b2)


def two_layer_backward(
    grad_out: Tensor, x: Tensor, w1: Tensor, b1: Tensor, w2: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """Return (dx, dw1, db1, dw2, db2) for the network scores = relu(x @ w1 + b1) @ w2 + b2.

    grad_out is (N, M), x is (N, D), w1 is (D, H), b1 is (H,), and w2 is (H, M). Each gradient
    has the shape of its variable. Samples add up; nothing is averaged.
    """
    z = linear_forward(x, w1, b1)
    dhidden, dw2, db2 = linear_backward(grad_out, relu_forward(z), w2)
    dz = relu_backward(dhidden, z)
    dx, dw1, db1 = linear_backward(dz, x, w1)
    return dx, dw1, db1, dw2, db2
