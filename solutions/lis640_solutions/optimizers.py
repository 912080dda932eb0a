"""Optimizers: rules that turn a gradient into new weights.

Each step is a function from the old weights and state to the new ones. State starts at zero.

Plain SGD zigzags across steep directions, crawls along flat ones, and stalls where the gradient
vanishes. Momentum averages out the zigzag and rolls on. AdaGrad and RMSProp give each weight a
step size of its own: smaller where it is steep, larger where it is flat. Adam does both.
"""

import math

from torch import Tensor


def make_minibatches(x: Tensor, batch_size: int) -> list[Tensor]:
    """Return a list of the minibatches of x: its rows in order, batch_size at a time.

    x is (N, ...) with N >= 1, and batch_size >= 1. Every row is used once, without shuffling,
    so the last minibatch may be smaller. A batch_size of N or more gives one full batch.
    """
    return [x[start : start + batch_size] for start in range(0, len(x), batch_size)]


def sgd_step(w: Tensor, grad: Tensor, lr: float) -> Tensor:
    """Return the weights after one step of gradient descent: w - lr * grad.

    w and grad have the same shape, which may be any.
    """
    return w - lr * grad


def momentum_step(
    w: Tensor, grad: Tensor, v: Tensor, lr: float, rho: float = 0.9
) -> tuple[Tensor, Tensor]:
    """Return (w, v) after one step of SGD with momentum, in the summing form.

    v = rho * v + grad
    w = w - lr * v

    All tensors have the same shape. v starts at zero, and 0 <= rho < 1.
    """
    v = rho * v + grad
    return w - lr * v, v


def momentum_average_step(
    w: Tensor, grad: Tensor, v: Tensor, lr: float, beta: float = 0.9
) -> tuple[Tensor, Tensor]:
    """Return (w, v) after one step of SGD with momentum, in the moving-average form.

    v = beta * v + grad * (1 - beta)
    w = w - lr * v

    All tensors have the same shape. v starts at zero, and 0 <= beta < 1.
    """
    v = beta * v + (1 - beta) * grad
    return w - lr * v, v


def adagrad_step(
    w: Tensor, grad: Tensor, grad_squared: Tensor, lr: float, eps: float = 1e-7
) -> tuple[Tensor, Tensor]:
    """Return (w, grad_squared) after one step of AdaGrad.

    grad_squared = grad_squared + grad^2
    w = w - lr * grad / (sqrt(grad_squared) + eps)

    All tensors have the same shape. grad_squared starts at zero. eps > 0 is outside the root.
    """
    grad_squared = grad_squared + grad * grad
    return w - lr * grad / (grad_squared.sqrt() + eps), grad_squared


def rmsprop_step(
    w: Tensor, grad: Tensor, grad_squared: Tensor, lr: float, decay: float = 0.99, eps: float = 1e-7
) -> tuple[Tensor, Tensor]:
    """Return (w, grad_squared) after one step of RMSProp.

    grad_squared = decay * grad_squared + (1 - decay) * grad^2
    w = w - lr * grad / (sqrt(grad_squared) + eps)

    All tensors have the same shape. grad_squared starts at zero, and 0 <= decay < 1.
    eps > 0 is outside the root.
    """
    grad_squared = decay * grad_squared + (1 - decay) * grad * grad
    return w - lr * grad / (grad_squared.sqrt() + eps), grad_squared


def adam_uncorrected_step(
    w: Tensor,
    grad: Tensor,
    m: Tensor,
    v: Tensor,
    lr: float,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-7,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return (w, m, v) after one step of Adam without bias correction.

    m = beta1 * m + grad * (1 - beta1)
    v = beta2 * v + (1 - beta2) * grad^2
    w = w - lr * m / (sqrt(v) + eps)

    All tensors have the same shape. m and v start at zero, and both betas are in [0, 1).
    eps > 0 is outside the root.
    """
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad * grad
    return w - lr * m / (v.sqrt() + eps), m, v


def adam_step(
    w: Tensor,
    grad: Tensor,
    m: Tensor,
    v: Tensor,
    t: int,
    lr: float,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-7,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return (w, m, v) after step number t of Adam. The first step has t = 1.

    m = beta1 * m + grad * (1 - beta1)
    v = beta2 * v + (1 - beta2) * grad^2
    m_hat = m / (1 - beta1^t)
    v_hat = v / (1 - beta2^t)
    w = w - lr * m_hat / (sqrt(v_hat) + eps)

    Return m and v, not m_hat and v_hat. All tensors have the same shape. m and v start at
    zero, and both betas are in [0, 1). eps > 0 is outside the root. (Moving both corrections
    into lr, which adds eps to sqrt(v) instead, is right too.)
    """
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad * grad
    # Averages that start at zero are too small at first, by exactly these factors.
    m_hat = m / (1 - beta1**t)
    v_hat = v / (1 - beta2**t)
    return w - lr * m_hat / (v_hat.sqrt() + eps), m, v


def step_decay(lr: float, epoch: int, every: int, factor: float = 0.1) -> float:
    """Return the learning rate at this epoch: lr * factor^floor(epoch / every).

    lr is the starting rate. Epochs count from 0, every >= 1, and 0 < factor <= 1.
    """
    return lr * factor ** (epoch // every)


def cosine_decay(lr: float, epoch: int, total_epochs: int) -> float:
    """Return the learning rate at this epoch: lr * (1 + cos(pi * epoch / total_epochs)) / 2.

    lr is the starting rate. 0 <= epoch <= total_epochs, and total_epochs >= 1.
    """
    return lr * (1 + math.cos(math.pi * epoch / total_epochs)) / 2
