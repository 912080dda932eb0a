import random

import numpy as np
import torch


def l1_penalty(W, reg):
    total = 0
    for value in W.flatten():
        total += abs(value)
    return reg * total, reg * torch.where(W >= 0, 1.0, -1.0)


def l2_penalty(W, reg):
    return 0.5 * reg * np.sum(W.numpy() ** 2), reg * W


def dropout_forward(x, p, train):
    if not train:
        return x, None
    mask = torch.zeros(x.numel())
    for i in range(x.numel()):
        if random.random() >= p:
            mask[i] = 1
    mask = mask.reshape(x.shape)
    return x * mask / (1 - p), mask


def dropblock_forward(x, p, b, train):
    if not train:
        return x, None
    N, C, H, W = x.shape
    gamma = p * H * W / (b * b * (H - b + 1) * (W - b + 1))
    mask = torch.ones(x.shape)
    for n, c, i, j in np.ndindex(N, C, H - b + 1, W - b + 1):
        if torch.rand(1).item() < gamma:
            mask[n, c, i : i + b, j : j + b] = 0
    return x * mask * mask.numel() / mask.sum(), mask
