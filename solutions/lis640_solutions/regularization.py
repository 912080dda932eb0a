"""Regularization: ways to keep a model from memorising its training data.

A penalty adds a term to the loss that prefers small weights. Dropout and DropBlock switch off
random parts of the network while it trains, so that no feature can be relied on alone.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def l1_penalty(w: Tensor, strength: float) -> tuple[Tensor, Tensor]:
    """Return (penalty, dw): the L1 penalty of the weights, and its gradient.

    penalty = strength * (sum of |w| over every element)

    w has any shape and strength >= 0. penalty is one number; dw has the shape of w.
    |w| has no derivative at exactly 0: any slope from -1 to 1 will do there.
    """
    return strength * w.abs().sum(), strength * w.sign()


def l2_penalty(w: Tensor, strength: float) -> tuple[Tensor, Tensor]:
    """Return (penalty, dw): the L2 penalty of the weights, and its gradient.

    penalty = strength / 2 * (sum of w^2 over every element)

    w has any shape and strength >= 0. penalty is one number; dw has the shape of w.
    """
    return strength / 2 * (w * w).sum(), strength * w


def dropout_forward(x: Tensor, p: float, training: bool) -> tuple[Tensor, Tensor]:
    """Return (out, mask) of inverted dropout.

    In training, each element of x is dropped (set to 0) with probability p, independently of
    the others and afresh on every call. The survivors are divided by 1 - p, which keeps the
    expected value of every element. At test time out equals x.

    x has any shape and 0 <= p < 1. mask has the shape of x and is nonzero exactly where the
    element was kept: boolean, 0/1 or already scaled. At test time the mask is not used, and
    may be None. Any source of randomness will do.
    """
    if not training:
        return x, torch.ones_like(x, dtype=torch.bool)
    mask = torch.rand(x.shape, device=x.device) >= p
    return x * mask / (1 - p), mask


def dropblock_forward(
    x: Tensor, p: float, block_size: int, training: bool
) -> tuple[Tensor, Tensor]:
    """Return (out, mask) of DropBlock, which drops whole squares of a feature map.

    In training, with b = block_size, a b x b square fits at (H - b + 1) * (W - b + 1) places
    in each channel of each image. Each of those squares is dropped (set to 0), independently
    of the others and afresh on every call, with probability

        gamma = p * H * W / (b^2 * (H - b + 1) * (W - b + 1))

    so that about a fraction p of the elements go (a little less, as squares may overlap).
    The survivors are multiplied by (number of elements of x) / (number kept), one factor for
    the whole batch. At test time out equals x.

    x is (N, C, H, W), 0 <= p < 1, and b, odd or even, is from 1 to min(H, W). mask has the
    shape of x and is nonzero exactly where the element was kept. At test time the mask is not
    used, and may be None. Any source of randomness will do.
    """
    if not training:
        return x, torch.ones_like(x, dtype=torch.bool)
    n, channels, height, width = x.shape
    rows, columns = height - block_size + 1, width - block_size + 1
    gamma = p * height * width / (block_size**2 * rows * columns)
    corners = torch.rand(n, channels, rows, columns, device=x.device) < gamma
    # Max-pooling grows each chosen top-left corner into its whole square.
    padded = F.pad(corners.to(x.dtype), [block_size - 1] * 4)
    mask = F.max_pool2d(padded, block_size, stride=1) == 0
    share_kept = mask.mean(dtype=torch.promote_types(x.dtype, torch.float32))
    return torch.where(mask, x / share_kept, 0), mask
