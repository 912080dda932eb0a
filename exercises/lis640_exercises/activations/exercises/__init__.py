"""Sigmoid, tanh, ReLU and Leaky ReLU."""

# In teaching order.
# isort: off
from .smooth import sigmoid_forward, sigmoid_backward, tanh_forward, tanh_backward
from .rectifiers import relu_forward, relu_backward, leaky_relu_forward, leaky_relu_backward

__all__ = [
    "sigmoid_forward",
    "sigmoid_backward",
    "tanh_forward",
    "tanh_backward",
    "relu_forward",
    "relu_backward",
    "leaky_relu_forward",
    "leaky_relu_backward",
]
