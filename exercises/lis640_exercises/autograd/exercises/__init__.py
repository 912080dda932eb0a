"""Custom autograd functions, numerical gradients and the manual training loop."""

# In teaching order.
# isort: off
from .functions import sigmoid, leaky_relu
from .numerical import numerical_gradient
from .loop import train_two_layer_net

__all__ = ["sigmoid", "leaky_relu", "numerical_gradient", "train_two_layer_net"]
