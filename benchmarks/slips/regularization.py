"""Sample answers for the topic regularization, with slips."""

import torch


def l1_penalty(w, strength):
    penalty = strength * w.abs().sum()
    dw = strength * torch.sign(w)
    # slip: dw = torch.sign(w)
    # slip: dw = strength * torch.ones_like(w)
    return penalty, dw


def l2_penalty(w, strength):
    squares = torch.sum(w * w)
    # slip: squares = torch.norm(w)
    return 0.5 * strength * squares, strength * w
    # slip: return strength * squares, strength * w
    # slip: return 0.5 * strength * squares, 2 * strength * w


def dropout_forward(x, p, training):
    if not training:
        return x, None
    keep = torch.rand_like(x) >= p
    # slip: keep = torch.rand_like(x) < p
    out = x * keep / (1 - p)
    # slip: out = x * keep
    # slip: out = x * keep / p
    return out, keep


def dropblock_forward(x, p, block_size, training):
    if not training:
        return x, None
    N, C, H, W = x.shape
    b = block_size
    rows = H - b + 1
    cols = W - b + 1
    gamma = p * H * W / (b * b * rows * cols)
    # slip: gamma = p / (b * b)
    corners = torch.rand(N, C, rows, cols) < gamma
    mask = torch.ones_like(x)
    for n, c, i, j in corners.nonzero().tolist():
        mask[n, c, i : i + b, j : j + b] = 0
        # slip: mask[n, :, i : i + b, j : j + b] = 0
    scale = mask.numel() / mask.sum().clamp(min=1)
    # slip: scale = 1 / (1 - p)
    # slip: scale = mask.sum() / mask.numel()
    return x * mask * scale, mask
