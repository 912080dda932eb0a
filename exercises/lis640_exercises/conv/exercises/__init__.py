"""The arithmetic of a convolution, and its two passes."""

# In teaching order.
# isort: off
from .sizes import (
    conv_output_size,
    same_padding,
    receptive_field,
    conv_parameters,
    conv_multiply_adds,
    linear_parameters,
)
from .layers import conv2d_forward, conv2d_backward, merge_conv_layers

__all__ = [
    "conv_output_size",
    "same_padding",
    "receptive_field",
    "conv_parameters",
    "conv_multiply_adds",
    "linear_parameters",
    "conv2d_forward",
    "conv2d_backward",
    "merge_conv_layers",
]
