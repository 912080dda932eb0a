"""Sample answers for the topic regularization, with slips."""

import torch


def l1_penalty(w, strength):
    penalty = strength * w.abs().sum()
    # slip: penalty = strength * w.sum().abs()
    dw = strength * torch.sign(w)
    # slip: dw = torch.sign(w)
    return penalty, dw


def l2_penalty(w, strength):
    squares = torch.sum(w * w)
    # slip: squares = torch.norm(w)
    penalty = 0.5 * strength * squares
    # slip: penalty = strength * squares
    grad = strength * w
    # slip: grad = 2 * strength * w
    return penalty, grad


def dropout_forward(x, p, training):
    if not training:
        return x, None
        # slip: return x
    noise = torch.rand_like(x)
    # slip: noise = torch.randn_like(x)
    keep = noise >= p
    # slip: keep = noise < p
    out = x * keep / (1 - p)
    # slip: out = x * keep
    return out, keep


def dropblock_forward(x, p, block_size, training):
    if not training:
        return x, None
    N, C, H, W = x.shape
    b = block_size
    rows = H - b + 1
    cols = W - b + 1
    gamma = p * H * W / (b * b * rows * cols)
    # slip: gamma = p * H * W / (b * rows * cols)
    corners = torch.rand(N, C, rows, cols) < gamma
    # slip: corners = torch.rand(N, C, rows, cols) < p
    mask = torch.ones_like(x)
    for n, c, i, j in corners.nonzero().tolist():
        mask[n, c, i : i + b, j : j + b] = 0
        # slip: mask[n, :, i : i + b, j : j + b] = 0
    scale = mask.numel() / mask.sum().clamp(min=1)
    # slip: scale = 1 / (1 - p)
    return x * mask * scale, mask
