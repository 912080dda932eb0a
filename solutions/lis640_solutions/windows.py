"""Sliding windows, which convolution and pooling share.

Both cut an image into windows and make one number of each. Going backward, both work out a
gradient for each window and add it back where the window came from.
"""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor


def cut_windows(
    x: Tensor, kernel: Sequence[int], stride: int, padding: int, fill: float = 0.0
) -> Tensor:
    """Return every window of x (N, C, H, W) as (N, C, H_out, W_out, KH, KW), padded with `fill`."""
    padded = F.pad(x, [padding] * 4, value=fill)
    return padded.unfold(2, kernel[0], stride).unfold(3, kernel[1], stride)


def add_windows(windows: Tensor, size: Sequence[int], stride: int, padding: int) -> Tensor:
    """Add each window into its place in an image of size (H, W), and drop the padding.

    This is the backward pass of `cut_windows`: a pixel in several windows gets their sum.
    """
    n, channels, out_height, out_width, height, width = windows.shape
    columns = windows.permute(0, 1, 4, 5, 2, 3)
    columns = columns.reshape(n, channels * height * width, out_height * out_width)
    return F.fold(columns, (size[0], size[1]), (height, width), stride=stride, padding=padding)
