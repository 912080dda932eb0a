"""Autograd: torch records each operation, then applies the chain rule to the record backwards.

Backpropagation only computes gradients. Updating the weights is a separate step.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


class Sigmoid(torch.autograd.Function):
    """The sigmoid as an operation that autograd can use: y = Sigmoid.apply(x).

    y = 1 / (1 + exp(-x)), element by element. x has any shape, and |x| <= 30.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        """Return y, and keep what backward needs with ctx.save_for_backward."""
        y = 1 / (1 + torch.exp(-x))
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx: Any, grad_out: Tensor) -> Tensor:
        """Return the gradient of the loss for x, given grad_out, its gradient for y."""
        (y,) = ctx.saved_tensors
        dx: Tensor = grad_out * y * (1 - y)
        return dx


class LeakyReLU(torch.autograd.Function):
    """Leaky ReLU as an operation that autograd can use: y = LeakyReLU.apply(x, alpha).

    y = x where x > 0, and alpha * x elsewhere. x has any shape, and alpha is a plain number
    with 0 <= alpha < 1. At exactly 0 either slope will do.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, alpha: float) -> Tensor:
        """Return y, and keep on ctx what backward needs."""
        ctx.save_for_backward(x)
        ctx.alpha = alpha
        return torch.where(x > 0, x, alpha * x)

    @staticmethod
    def backward(ctx: Any, grad_out: Tensor) -> tuple[Tensor, None]:
        """Return one gradient per argument of forward: the one for x, and None for alpha."""
        (x,) = ctx.saved_tensors
        return torch.where(x > 0, grad_out, ctx.alpha * grad_out), None


def numerical_gradient(f: Callable[[Tensor], Tensor], x: Tensor, h: float) -> Tensor:
    """Estimate the gradient of f at x by central differences, one element at a time.

    grad[i] = (f(x with h added to element i) - f(x with h taken from element i)) / (2 * h)

    f takes a tensor with the shape of x and returns one number. x has any shape, and h > 0.
    The result has the shape of x. A good h is 1e-5 in float64, and 1e-2 in float32.
    """
    grad = x.new_zeros(x.numel())
    for i in range(x.numel()):
        step = x.new_zeros(x.numel())
        step[i] = h
        step = step.reshape(x.shape)
        grad[i] = (f(x + step) - f(x - step)) / (2 * h)
    return grad.reshape(x.shape)


def train_two_layer_net(
    x: Tensor, y: Tensor, w1: Tensor, w2: Tensor, lr: float, steps: int
) -> tuple[Tensor, Tensor, list[float]]:
    """Train a two-layer network by gradient descent, and return (w1, w2, losses).

    prediction = relu(x @ w1) @ w2
    loss = mean of (prediction - y)^2 over all N * M elements

    Each step computes the loss on all of x, gets both gradients from autograd, and moves each
    weight by -lr times its gradient. losses has one number per step: the loss before that
    step's update. w1 and w2 are returned as they are after the last update.

    x is (N, D), y is (N, M), w1 is (D, H), w2 is (H, M), and steps >= 1.
    The weights arrive as plain tensors, which do not yet require gradients.
    """
    w1 = w1.detach().clone().requires_grad_()
    w2 = w2.detach().clone().requires_grad_()
    losses = []
    for _ in range(steps):
        prediction = (x @ w1).clamp(min=0) @ w2
        loss = ((prediction - y) ** 2).mean()
        losses.append(loss.item())
        loss.backward()
        with torch.no_grad():  # the update is no part of the network: do not record it
            for w in (w1, w2):
                assert w.grad is not None
                w -= lr * w.grad
                w.grad.zero_()  # backward adds to .grad; it does not overwrite it
    return w1.detach(), w2.detach(), losses
