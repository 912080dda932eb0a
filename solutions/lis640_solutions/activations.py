"""Activation functions: the non-linear step between two layers, applied to each element.

A backward pass takes `grad_out`, the gradient of the loss with respect to the output, and
returns the gradient with respect to the input. By the chain rule, that is `grad_out` times the
activation's derivative at `x`. The `formulas` module proves each derivative.

ReLU is the usual first choice: it is cheap, and its slope does not fade for large inputs as
sigmoid's and tanh's do. A ReLU whose input is always negative gets no gradient and is "dead".
Leaky ReLU cures that with a small slope below zero.
"""

import torch
from torch import Tensor


def sigmoid_forward(x: Tensor) -> Tensor:
    """Return sigmoid(x) = 1 / (1 + exp(-x)) for each element, a value between 0 and 1.

    x has any shape, and |x| <= 30.
    """
    return torch.reciprocal(1 + torch.exp(-x))


def sigmoid_backward(grad_out: Tensor, x: Tensor) -> Tensor:
    """Return dx = grad_out * s * (1 - s), where s = sigmoid(x).

    x is the input of the forward pass: any shape, |x| <= 30. grad_out has the same shape.
    """
    s = sigmoid_forward(x)
    return grad_out * s * (1 - s)


def tanh_forward(x: Tensor) -> Tensor:
    """Return tanh(x) = (exp(x) - exp(-x)) / (exp(x) + exp(-x)), a value between -1 and 1.

    It applies to each element. x has any shape, and |x| <= 30.
    """
    # The same function, written as a stretched sigmoid, never divides infinity by infinity.
    return 2 * sigmoid_forward(2 * x) - 1


def tanh_backward(grad_out: Tensor, x: Tensor) -> Tensor:
    """Return dx = grad_out * (1 - tanh(x)^2).

    x is the input of the forward pass: any shape, |x| <= 30. grad_out has the same shape.
    """
    t = tanh_forward(x)
    return grad_out * (1 - t * t)


def relu_forward(x: Tensor) -> Tensor:
    """Return max(0, x) for each element.

    x has any shape, and |x| <= 30.
    """
    return x.clamp(min=0)


def relu_backward(grad_out: Tensor, x: Tensor) -> Tensor:
    """Return dx: grad_out where x > 0, and 0 where x < 0. At exactly 0, either will do.

    x is the input of the forward pass: any shape, |x| <= 30. grad_out has the same shape.
    """
    return torch.where(x > 0, grad_out, 0.0)


def leaky_relu_forward(x: Tensor, alpha: float = 0.01) -> Tensor:
    """Return x where x > 0, and alpha * x elsewhere.

    x has any shape, |x| <= 30, and 0 <= alpha < 1.
    """
    return torch.where(x > 0, x, alpha * x)


def leaky_relu_backward(grad_out: Tensor, x: Tensor, alpha: float = 0.01) -> Tensor:
    """Return dx: grad_out where x > 0, and alpha * grad_out where x < 0. At 0, either will do.

    x is the input of the forward pass: any shape, |x| <= 30. grad_out has the same shape,
    and 0 <= alpha < 1.
    """
    return torch.where(x > 0, grad_out, alpha * grad_out)
