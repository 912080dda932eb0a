"""Convolution and pooling as a student writes them, with loops. Mistakes are edits of these."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

Kernel = Sequence[int]


def conv_forward(x: Tensor, w: Tensor, b: Tensor, stride: int = 1, padding: int = 0) -> Tensor:
    padded = _padded(x, padding, 0)
    out = _blank(x, len(w), w.shape[2:], stride, padding)
    for i, j, window in _windows(x, w.shape[2:], stride, padding):
        out[:, :, i, j] = (padded[window][:, None] * w).sum(dim=(2, 3, 4)) + b
    return out


def conv_backward(
    grad_out: Tensor, x: Tensor, w: Tensor, stride: int = 1, padding: int = 0
) -> tuple[Tensor, Tensor, Tensor]:
    padded = _padded(x, padding, 0)
    dpadded, dw = torch.zeros_like(padded), torch.zeros_like(w)
    for i, j, window in _windows(x, w.shape[2:], stride, padding):
        grad = grad_out[:, :, i, j, None, None, None]
        dpadded[window] += (grad * w).sum(dim=1)
        dw += (grad * padded[window][:, None]).sum(dim=0)
    return _unpadded(dpadded, x, padding), dw, grad_out.sum(dim=(0, 2, 3))


def max_forward(x: Tensor, kernel: Kernel, stride: int, padding: int = 0) -> Tensor:
    padded = _padded(x, padding, -torch.inf)
    out = _blank(x, x.shape[1], kernel, stride, padding)
    for i, j, window in _windows(x, kernel, stride, padding):
        out[:, :, i, j] = padded[window].amax(dim=(2, 3))
    return out


def max_backward(
    grad_out: Tensor, x: Tensor, kernel: Kernel, stride: int, padding: int = 0
) -> Tensor:
    padded = _padded(x, padding, -torch.inf)
    dpadded = torch.zeros_like(padded)
    for i, j, window in _windows(x, kernel, stride, padding):
        wins = padded[window] == padded[window].amax(dim=(2, 3), keepdim=True)
        grad = grad_out[:, :, i, j, None, None]
        dpadded[window] += wins * grad
    return _unpadded(dpadded, x, padding)


def avg_forward(x: Tensor, kernel: Kernel, stride: int, padding: int = 0) -> Tensor:
    padded = _padded(x, padding, 0)
    out = _blank(x, x.shape[1], kernel, stride, padding)
    for i, j, window in _windows(x, kernel, stride, padding):
        out[:, :, i, j] = padded[window].mean(dim=(2, 3))
    return out


def avg_backward(
    grad_out: Tensor, x: Tensor, kernel: Kernel, stride: int, padding: int = 0
) -> Tensor:
    dpadded = torch.zeros_like(_padded(x, padding, 0))
    for i, j, window in _windows(x, kernel, stride, padding):
        dpadded[window] += grad_out[:, :, i, j, None, None] / (kernel[0] * kernel[1])
    return _unpadded(dpadded, x, padding)


def _windows(x: Tensor, kernel: Kernel, stride: int, padding: int) -> Iterator[Any]:
    """Each place in the output, with the index of its window in the padded image."""
    kh, kw, out_height, out_width = _sizes(x, kernel, stride, padding)
    for i in range(out_height):
        for j in range(out_width):
            top, left = i * stride, j * stride
            yield i, j, (..., slice(top, top + kh), slice(left, left + kw))


def _sizes(x: Tensor, kernel: Kernel, stride: int, padding: int) -> tuple[int, int, int, int]:
    _, _, height, width = x.shape
    kh, kw = kernel
    out_height = (height - kh + 2 * padding) // stride + 1
    out_width = (width - kw + 2 * padding) // stride + 1
    return kh, kw, out_height, out_width


def _blank(x: Tensor, channels: int, kernel: Kernel, stride: int, padding: int) -> Tensor:
    _, _, out_height, out_width = _sizes(x, kernel, stride, padding)
    size = len(x), channels, out_height, out_width
    return torch.zeros(*size)


def _padded(x: Tensor, padding: int, fill: float) -> Tensor:
    return F.pad(x, [padding] * 4, value=fill)


def _unpadded(dpadded: Tensor, x: Tensor, padding: int) -> Tensor:
    height, width = x.shape[2:]
    return dpadded[:, :, padding : padding + height, padding : padding + width]
