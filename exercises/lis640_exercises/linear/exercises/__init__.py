"""The linear layer, the linear classifier and the two-layer network."""

# In teaching order.
# isort: off
from .layer import linear_forward, linear_backward, linear_predict, pick_best_weights
from .networks import merge_linear_layers, two_layer_forward, two_layer_backward

__all__ = [
    "linear_forward",
    "linear_backward",
    "linear_predict",
    "pick_best_weights",
    "merge_linear_layers",
    "two_layer_forward",
    "two_layer_backward",
]
