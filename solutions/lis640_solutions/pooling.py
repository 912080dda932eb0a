"""Pooling: shrink each channel by keeping the maximum or the mean of every window.

It has no parameters, and it leaves the number of channels as it is.
"""

import math

import torch
from torch import Tensor

from .windows import add_windows, cut_windows


def max_pool_forward(x: Tensor, kernel: tuple[int, int], stride: int, padding: int = 0) -> Tensor:
    """Return the largest value of each window, of shape (N, C, H_out, W_out).

    x is (N, C, H, W), and kernel is (height, width). Windows move by `stride` along both axes,
    and may overlap. `padding`, from 0 to half the kernel, is added on all four sides and never
    wins, even over negative values of any size.
    H_out = floor((H - kernel height + 2*padding) / stride) + 1, and W_out likewise.
    """
    return cut_windows(x, kernel, stride, padding, fill=-math.inf).amax(dim=(4, 5))


def max_pool_backward(
    grad_out: Tensor, x: Tensor, kernel: tuple[int, int], stride: int, padding: int = 0
) -> Tensor:
    """Return dx, of the shape of x, for max_pool_forward(x, kernel, stride, padding).

    Each window passes its gradient to its largest input; a tie may go either way. Windows may
    overlap. grad_out is (N, C, H_out, W_out), x is (N, C, H, W), and kernel is (height, width).
    `padding`, from 0 to half the kernel, never wins, even over negative values of any size.
    """
    windows = cut_windows(x, kernel, stride, padding, fill=-math.inf).flatten(4)
    winners = windows.argmax(dim=4, keepdim=True)
    dwindows = torch.zeros_like(windows).scatter(4, winners, grad_out[..., None])
    return add_windows(dwindows.unflatten(4, kernel), x.shape[2:], stride, padding)


def avg_pool_forward(x: Tensor, kernel: tuple[int, int], stride: int, padding: int = 0) -> Tensor:
    """Return the mean of each window, of shape (N, C, H_out, W_out).

    x is (N, C, H, W), and kernel is (height, width). Windows move by `stride` along both axes,
    and may overlap. `padding` zeros, from 0 to half the kernel, are added on all four sides
    and count in the mean.
    H_out = floor((H - kernel height + 2*padding) / stride) + 1, and W_out likewise.
    """
    return cut_windows(x, kernel, stride, padding).mean(dim=(4, 5))


def avg_pool_backward(
    grad_out: Tensor, x: Tensor, kernel: tuple[int, int], stride: int, padding: int = 0
) -> Tensor:
    """Return dx, of the shape of x, for avg_pool_forward(x, kernel, stride, padding).

    Each window shares its gradient equally among its cells, padding included. Windows may
    overlap. grad_out is (N, C, H_out, W_out), x is (N, C, H, W), kernel is (height, width),
    and `padding` is from 0 to half the kernel.
    """
    share = grad_out / (kernel[0] * kernel[1])
    dwindows = share[..., None, None].expand(*share.shape, *kernel)
    return add_windows(dwindows, x.shape[2:], stride, padding)
