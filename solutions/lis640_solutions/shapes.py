"""The arithmetic of layers: output sizes, receptive fields, parameters and operations.

A linear layer from a 3 x 32 x 32 image to 6 maps of 28 x 28 has 14,455,392 parameters. A
convolution with 6 filters of 5 x 5 gives the same shape with 456, because each filter is small
and is shared by every position. This module needs no torch.
"""

from collections.abc import Sequence


def conv_output_size(size: int, kernel: int, stride: int = 1, padding: int = 0) -> int:
    """Return the output's length along one axis: floor((size - kernel + 2*padding) / stride) + 1.

    All are integers, and so is the result. Padding is added on both sides, and the kernel
    fits in the padded input. The stride need not divide evenly: leftover inputs are dropped.
    """
    return (size - kernel + 2 * padding) // stride + 1


def same_padding(kernel: int) -> int:
    """Return the padding, on each side, that makes the output as large as the input.

    The kernel size is odd and the stride is 1. The result is an integer.
    """
    if kernel % 2 != 1:
        raise ValueError(f"no equal padding keeps the size with the even kernel size {kernel}")
    return kernel // 2


def receptive_field(kernels: Sequence[int], strides: Sequence[int]) -> int:
    """Return how many input pixels, along one axis, one output of a stack of layers spans.

    kernels and strides list one or more layers, first layer first. Start from 1 pixel. Each
    layer adds (kernel - 1) times the product of the strides of all the layers before it.
    """
    field, jump = 1, 1
    for kernel, stride in zip(kernels, strides, strict=True):
        field += (kernel - 1) * jump
        jump *= stride
    return field


def conv_parameters(in_channels: int, out_channels: int, kernel: int, bias: bool = True) -> int:
    """Return the number of learnable values in a convolution layer.

    It has out_channels filters. Each is kernel x kernel, spans every input channel, and has
    one bias if bias is True.
    """
    return out_channels * (in_channels * kernel * kernel + bias)


def conv_multiply_adds(
    in_channels: int, out_channels: int, kernel: int, out_height: int, out_width: int
) -> int:
    """Return the number of multiply-adds that a convolution layer spends on one image.

    The output is out_channels x out_height x out_width, and each filter is kernel x kernel
    and spans every input channel. A multiplication with its addition counts once, and biases
    do not count.
    """
    outputs = out_channels * out_height * out_width
    return outputs * in_channels * kernel * kernel


def linear_parameters(in_features: int, out_features: int, bias: bool = True) -> int:
    """Return the number of learnable values in a linear (fully connected) layer.

    Each output has a weight for every input, and one bias if bias is True.
    """
    return out_features * (in_features + bias)


def pool_output_shape(
    shape: Sequence[int], kernel: Sequence[int], stride: int, padding: int = 0
) -> tuple[int, int, int, int]:
    """Return the shape (N, C, H_out, W_out) that pooling makes of an input of shape (N, C, H, W).

    kernel is (height, width), and fits in the padded input. The stride and the padding (on
    each side) apply to both axes. Leftover rows and columns are dropped.
    """
    n, channels, height, width = shape
    out_height = conv_output_size(height, kernel[0], stride, padding)
    out_width = conv_output_size(width, kernel[1], stride, padding)
    return n, channels, out_height, out_width
