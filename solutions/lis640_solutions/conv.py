"""Convolution: a small filter slides over the image, and takes a dot product at each place.

The einsum letters are n for the image, c for the input channel, f for the filter, i and j for
the place in the output, and u and v for the place in the filter. The `shapes` module has the
arithmetic of sizes, receptive fields, parameters and operations.
"""

import torch
from torch import Tensor

from .windows import add_windows, cut_windows


def conv2d_forward(x: Tensor, w: Tensor, b: Tensor, stride: int = 1, padding: int = 0) -> Tensor:
    """Return the convolution of the images x with the filters w, of shape (N, F, H_out, W_out).

    x is (N, C, H, W), w is (F, C, KH, KW), and b is (F,). Neither images nor filters need be
    square. First add `padding` zeros (0 or more) on all four sides of x. Then out[n, f, i, j]
    is b[f] plus the sum of w[f] times the window of image n whose top left corner is at
    (i * stride, j * stride). The filter is not flipped.
    H_out = floor((H - KH + 2*padding) / stride) + 1, and W_out likewise.
    """
    windows = cut_windows(x, w.shape[2:], stride, padding)
    return torch.einsum("ncijuv,fcuv->nfij", windows, w) + b[:, None, None]


def conv2d_backward(
    grad_out: Tensor, x: Tensor, w: Tensor, stride: int = 1, padding: int = 0
) -> tuple[Tensor, Tensor, Tensor]:
    """Return (dx, dw, db), the gradients of the loss for conv2d_forward(x, w, b, stride, padding).

    grad_out is (N, F, H_out, W_out), x is (N, C, H, W), and w is (F, C, KH, KW). Neither images
    nor filters need be square, padding may be 0, and the stride need not divide evenly.
    dx has the shape of x (without padding), dw that of w, and db is (F,). Nothing is averaged.
    """
    windows = cut_windows(x, w.shape[2:], stride, padding)
    dwindows = torch.einsum("nfij,fcuv->ncijuv", grad_out, w)
    dx = add_windows(dwindows, x.shape[2:], stride, padding)
    dw = torch.einsum("nfij,ncijuv->fcuv", grad_out, windows)
    db = grad_out.sum(dim=(0, 2, 3))
    return dx, dw, db


def merge_conv_layers(w1: Tensor, b1: Tensor, w2: Tensor, b2: Tensor) -> tuple[Tensor, Tensor]:
    """Return (w, b), the one convolution that equals (w1, b1) followed directly by (w2, b2).

    All three have stride 1 and no padding. w1 is (M, C, KH1, KW1), b1 is (M,), w2 is
    (F, M, KH2, KW2), and b2 is (F,). So w is (F, C, KH1 + KH2 - 1, KW1 + KW2 - 1), and b is (F,).
    """
    # Each weight of the second filter lays down a copy of the first filter at its own offset.
    copies = torch.einsum("fmij,mcuv->fcijuv", w2, w1)
    size = (w1.shape[2] + w2.shape[2] - 1, w1.shape[3] + w2.shape[3] - 1)
    return add_windows(copies, size, stride=1, padding=0), w2.sum(dim=(2, 3)) @ b1 + b2
